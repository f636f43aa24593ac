"""The Matrix page's functions, and apart from them its estimators, which load scikit-learn."""
