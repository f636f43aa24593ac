"""As the manual of 0.1.0 has it. Never change it: users have programs like it."""

import numpy as np

from svdlab.core import svd

matrix = np.random.default_rng(0).standard_normal((2000, 500))
result = svd(matrix, k=10, tol=0.01)
print(result.u.shape, result.s[:3], result.vt.shape, result.product().shape)
