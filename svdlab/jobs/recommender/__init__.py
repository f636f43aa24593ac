"""The recommender's jobs: fitting, serving lists and predictions, and evaluating."""
