"""As the manual of 0.1.0 has it. Never change it: users have programs like it."""

from sklearn.datasets import load_wine

from svdlab.core.pca.components import pca

values = load_wine().data
model = pca(values)
print(model.eigenvalues[:3], model.scores(values, 2).shape)
