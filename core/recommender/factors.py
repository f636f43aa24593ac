"""Predicted ratings: latent factors and biases, fitted to the observed ratings alone by variational Bayes.

A standardised rating is y = aᵤ + bᵢ + pᵤ·qᵢ + noise. Users and items are treated alike: each has a column x = [p, a] of
means, and one of variances. The noise and the priors are learnt too, so there is no regularisation to tune (Lim and
Teh 2007). The prior's mean is a regression on who rated what, which tells much where ratings are few.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from svdlab.choices.recommender import FACTORS, RANKER_RANK
from svdlab.core.arrays import Array, Matrix
from svdlab.core.engine import right_singular_vectors
from svdlab.core.parallel import WORKERS, in_parallel, single_threaded_blas
from svdlab.core.recommender.ratings import Ratings, pattern, row_counts, unit_rows, with_values
from svdlab.core.recommender.threads import THREAD_RATINGS
from svdlab.progress import Progress, silent, stage

SWEEPS = 20
PROFILE_RANK, PROFILE_RIDGE = 32, 3

# While the factors are small, everything looks like noise and they would shrink to zero. So the noise is fixed for
# the first sweeps, and the prior's variance has a floor.
FIRST_NOISE, FIXED_NOISE_SWEEPS, LEAST_PRIOR_VARIANCE = 0.3, 6, 0.06
FIRST_BIAS_VARIANCE, LEAST_VARIANCE = 0.15, 1e-3

# Rows are updated in blocks that are short enough to stay in the cache.
BLOCK_ROWS = 2048

# The moments of more rows than this are not held at once, since they would take most of the memory.
HELD_ROWS = 130_000

# From the SVD of who rated what, two rows for each item: what it adds to its raters' profiles, and its own profile.
Profiles = tuple[Array, Array]


@dataclass(frozen=True, eq=False)
class LatentFactors:
    """Fitted factors. `items` and `variances` have a column [q, b] for each item, and one for an unknown item.

    A user's prior mean is `prior` times their features, which are made from `profiles` and `centre`. Counts below the
    `fewest` seen are taken as that, since the regression says nothing of them. `regularisation` is the noise over the
    prior's variance.
    """

    mean: float
    deviation: float
    items: Array
    variances: Array
    profiles: Array
    centre: Array
    fewest: int
    prior: Array
    regularisation: Array

    @classmethod
    def fit(
        cls, ratings: Ratings, factors: int = FACTORS, progress: Progress = silent, shared: Profiles | None = None
    ) -> "LatentFactors":
        """Fit the factors. Several fits to the same ratings can use one set of `shared` profiles."""
        matrix, rng = ratings.matrix, np.random.default_rng(0)
        mean, deviation = float(matrix.data.mean()), float(matrix.data.std()) or 1.0
        by_user = with_values(matrix, ((matrix.data - mean) / deviation).astype(np.float32))
        profiles, item_profiles = shared or find_profiles(ratings, stage(progress, 0, 0.2))
        users = _Side(by_user, _features(row_counts(matrix), pattern(matrix) @ profiles), factors, rng)
        items = _Side(by_user.T.tocsr(), _features(ratings.item_counts, item_profiles), factors, rng)
        noise = FIRST_NOISE
        with single_threaded_blas():
            for sweep in range(1, SWEEPS + 1):
                error = users.update(items, noise)
                items.update(users, noise, measure=False)
                if sweep >= FIXED_NOISE_SWEEPS:
                    noise = max(error / matrix.nnz, LEAST_VARIANCE)
                progress(0.2 + 0.8 * sweep / SWEEPS, 1)
        least_rated, no_profile = items.counts.min(keepdims=True), np.zeros_like(item_profiles[:1])
        unknown = items.prior @ _features(least_rated, no_profile, items.centre)
        means, variances = np.hstack([items.means, unknown]), np.column_stack([items.variances, items.prior_variance])
        fewest, regularisation = int(users.counts.min()), noise / users.prior_variance
        return cls(mean, deviation, means, variances, profiles, users.centre, fewest, users.prior, regularisation)

    @cached_property
    def _moments(self) -> tuple[Array, Array]:
        return _moments(self.items[:, :-1], self.variances[:, :-1])

    def fold_in(self, histories: Matrix) -> Array:
        """Each user's row [p, a], given their ratings."""
        standard = with_values(histories, ((histories.data - self.mean) / self.deviation).astype(np.float32))
        rated = pattern(histories)
        z, products = self._moments
        gram, target = _normal_equations(standard @ z, rated @ products)
        expected = self.prior @ _features(row_counts(histories).clip(self.fewest), rated @ self.profiles, self.centre)
        target = (target + self.regularisation[:, None] * expected).T.astype(float)
        return np.linalg.solve(gram.T + np.diag(self.regularisation.astype(float)), target[..., None])[..., 0]

    def predictor(self, histories: Matrix) -> Callable[[Array, Array], Array]:
        def predict(rows: Array, items: Array) -> Array:
            user, item = self.fold_in(histories)[rows], self.items.T[items]
            standard = np.einsum("ij,ij->i", user[:, :-1], item[:, :-1]) + user[:, -1] + item[:, -1]
            return np.asarray(self.mean + self.deviation * standard)

        return predict


class _Side:
    """The users, or the items, while they are fitted."""

    def __init__(self, standard: Matrix, features: Array, factors: int, rng: np.random.Generator) -> None:
        size, self.counts, self.sums = standard.shape[0], row_counts(standard), standard.sum(axis=1)
        self.energy = float(np.square(standard.data).sum(dtype=float))
        self.features, self.centre = features, features[1:].mean(axis=1)
        features[2:, ~features[2:].any(axis=0)] = self.centre[1:, None]  # a missing profile counts as the average
        features[1:] -= self.centre[:, None]
        ridge = self.features @ self.features.T + PROFILE_RIDGE * np.eye(len(self.features))
        self.inverse = np.linalg.inv(ridge).astype(np.float32)
        self.means = np.vstack([0.1 * rng.standard_normal((factors, size), np.float32), np.zeros(size, np.float32)])
        self.variances, self.expected = np.zeros_like(self.means), np.zeros_like(self.means)
        self.prior = np.zeros((factors + 1, len(self.features)), np.float32)
        self.least_prior_variance = np.array([LEAST_PRIOR_VARIANCE] * factors + [LEAST_VARIANCE], np.float32)
        self.prior_variance = np.array([LEAST_PRIOR_VARIANCE] * factors + [FIRST_BIAS_VARIANCE], np.float32)
        self.standard, self.is_large = standard, standard.nnz >= THREAD_RATINGS
        threads = WORKERS if self.is_large else 1
        shares = np.searchsorted(standard.indptr, np.arange(threads) * (standard.nnz // threads))
        cuts = np.unique([*shares, *range(0, size, BLOCK_ROWS), size])
        self.blocks = [(rows, standard[rows], pattern(standard[rows])) for rows in (slice(*c) for c in pairwise(cuts))]

    def update(self, other: "_Side", noise: float, *, measure: bool = True) -> float:
        """One Gauss–Seidel pass over the factors, then the prior. With `measure`, return the expected squared error."""
        regularisation, is_summed = noise / self.prior_variance, len(other.counts) > max(HELD_ROWS, len(self.counts))
        z, products = other.summed_moments() if is_summed else _moments(other.means, other.variances)

        def improve(block: tuple[slice, Matrix, Matrix]) -> float:
            rows, standard, rated = block
            sums = (z[rows], products[rows]) if is_summed else (standard @ z, rated @ products)
            gram, target = _normal_equations(*sums)
            means, diagonal = self.means[:, rows], np.einsum("jjn->jn", gram)
            precision = diagonal + regularisation[:, None]
            right_side = target + regularisation[:, None] * (self.expected[:, rows] - means)
            for j in range(len(means)):
                means[j] += (right_side[j] - np.einsum("kn,kn->n", gram[j], means)) / precision[j]
            self.variances[:, rows] = variances = noise / precision
            if not measure:
                return 0.0
            misfit = np.einsum("jkn,kn->jn", gram, means) - 2 * target
            return float(np.sum(means * misfit + variances * diagonal, dtype=float))

        error = sum(in_parallel(improve, self.blocks) if self.is_large else map(improve, self.blocks))
        self.prior = self.means @ self.features.T @ self.inverse
        np.matmul(self.prior, self.features, out=self.expected)
        squares = np.array([miss @ miss for miss in map(np.subtract, self.means, self.expected)])
        self.prior_variance = np.maximum(
            squares / len(self.counts) + self.variances.mean(axis=1), self.least_prior_variance
        )
        bias, bias_variance = other.means[-1].astype(float), other.variances[-1]
        return error + self.energy + float(np.sum(other.counts * (bias**2 + bias_variance) - 2 * bias * other.sums))

    def summed_moments(self) -> tuple[Array, Array]:
        """Sum these rows' moments over the ratings of each row of the other side, a part at a time."""
        z_sums, product_sums = np.zeros((2, 1), np.float32)
        for start in range(0, len(self.counts), HELD_ROWS):
            rows = slice(start, start + HELD_ROWS)
            (z, products), part = _moments(self.means[:, rows], self.variances[:, rows]), self.standard[rows].T
            z_sums, product_sums = z_sums + part @ z, product_sums + pattern(part) @ products
        return z_sums, product_sums


def find_profiles(ratings: Ratings, progress: Progress = silent) -> Profiles:
    """Describe each item by the SVD of who rated what, with busy users and popular items weighted down."""
    rated, item_weights = pattern(ratings.matrix), ratings.item_counts.clip(1).astype(np.float32) ** -0.25
    rated.data *= item_weights[rated.indices] * np.repeat(row_counts(rated).clip(1) ** -0.5, row_counts(rated))
    rank = ratings.affordable_item_rank(PROFILE_RANK, PROFILE_RANK / RANKER_RANK)
    values, vt = right_singular_vectors(rated, rank, 0.05, progress=progress)
    vectors = np.ascontiguousarray(vt.T, np.float32)
    return vectors * item_weights[:, None], vectors * values.astype(np.float32)


def _features(counts: Array, profiles: Array, centre: Array | None = None) -> Array:
    """Make a column of features each: 1, the centred log of the count, and the centred direction of the profile."""
    centre = np.zeros(profiles.shape[1] + 1, np.float32) if centre is None else centre
    features = np.empty((2 + profiles.shape[1], len(counts)), np.float32)
    features[0], features[1] = 1, np.log1p(counts) - centre[0]
    for start in range(0, len(counts), BLOCK_ROWS):  # in blocks, to keep the intermediate arrays small
        block = profiles[start : start + BLOCK_ROWS]
        features[2:, start : start + BLOCK_ROWS] = (unit_rows(block) - centre[1:]).T * block.any(axis=1)
    return features


def _moments(means: Array, variances: Array) -> tuple[Array, Array]:
    """Rows z = [q, 1], and rows of the upper triangle of E[zzᵀ] followed by z·b."""
    width, places = len(means), _triangle(len(means))
    all_z, all_products = (np.empty((means.shape[1], size), np.float32) for size in (width, places.max() + 1 + width))
    for start in range(0, len(all_z), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        z = np.vstack([means[:-1, rows], np.ones_like(means[-1, rows])])
        products = np.empty((all_products.shape[1], z.shape[1]), np.float32)
        for j in range(width):
            np.multiply(z[j], z[j:], out=products[places[j, j] : places[j, -1] + 1])
        products[np.diag(places)[:-1]] += variances[:-1, rows]
        products[-width:] = z * means[-1, rows]
        all_z[rows], all_products[rows] = z.T, products.T
    return all_z, all_products


def _normal_equations(z_sums: Array, product_sums: Array) -> tuple[Array, Array]:
    """G = Σ E[zzᵀ] and h = Σ z(y − b), with the rows along the last axis, from Σ zy and the summed products."""
    width, sums = z_sums.shape[1], np.ascontiguousarray(product_sums.T)
    return sums[_triangle(width)], z_sums.T - sums[-width:]


@cache
def _triangle(width: int) -> Array:
    """For each entry of a symmetric matrix, its place in the packed upper triangle."""
    places, upper = np.zeros((width, width), int), np.triu_indices(width)
    places[upper] = places.T[upper] = np.arange(len(upper[0]))
    return places
