"""As the manual of 0.1.0 has it. Never change it: users have programs like it."""

from sklearn.datasets import make_moons

from svdlab.core.clustering.graphs import default_graph
from svdlab.core.clustering.labels import spectral_labels
from svdlab.core.clustering.modes import lowest_modes

modes = lowest_modes(default_graph(make_moons(500, noise=0.05, random_state=0)[0]), 20)
print(modes.suggested_counts, spectral_labels(modes, 2)[:10])
