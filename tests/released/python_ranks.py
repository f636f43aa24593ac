"""As the manual of 0.1.0 has it. Never change it: users have programs like it."""

import numpy as np

from svdlab.core import svd
from svdlab.core.ranks import RankRule, Spectrum

matrix = np.diag([10.0, 5, 2, 0.1])
spectrum = Spectrum.of(matrix, svd(matrix).s)
print(spectrum.energy, spectrum.errors, RankRule("energy", 0.9).rank(spectrum))
