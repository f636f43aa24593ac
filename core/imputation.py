"""Filling gaps from a low-rank model, fitted to the known cells by variational Bayes (Ilin and Raiko, 2010).

A row is x = mean + Lz + noise. Each column has a noise level of its own, so the columns' units do not matter.
"""

from dataclasses import dataclass

import numpy as np

from svdlab.core.arrays import Array
from svdlab.core.engine import right_singular_vectors
from svdlab.progress import Progress, silent, stage

FIRST_RANK, MOST_RANK = 8, 100
# The largest m·n·k², which is a round's work, and (m + n)·k², which is its memory.
MOST_WORK, MOST_MOMENTS = 2e10, 1.5e7
# A long table is fitted on this many rows, and on more until each column has this many known cells.
FITTED_ROWS, FITTED_A_COLUMN = 10_000, 100
BLOCK_NUMBERS = 2_000_000
# A tenth of the known cells is hidden at a time, until this many have been.
FOLDS, ENOUGH_HIDDEN = 10, 400
LEAST_GAIN = 1.02  # a higher rank must lower the squared error by this factor
# A fit ends at this mean change of the noise's logarithm in a round, or after this many rounds.
ROUGH_FIT, FULL_FIT = (1e-2, 25), (1e-3, 150)
# Noise variances, as shares of a column's. Starting low keeps weak components from being taken for noise.
FIRST_NOISE, LEAST_NOISE = 0.01, 1e-12
SHARED_NOISE_CELLS = 2  # each column's noise is drawn towards the common one, as if by this many cells


@dataclass(frozen=True, eq=False)
class Factors:
    """Each standardised column's `loadings`, with its mean last, their second `moments`, and its `noise` variance."""

    loadings: Array
    moments: Array
    noise: Array

    @property
    def rank(self) -> int:
        return int(self.loadings.shape[1]) - 1

    def scores(self, cells: Array, known: Array) -> tuple[Array, Array]:
        """Return the mean and covariance of each row's z. `cells` has 0 where `known` has."""
        sums = _masked_sums(known, self.moments / self.noise[:, None, None])
        covariance = np.linalg.inv(sums[:, :-1, :-1] + np.eye(self.rank))
        target = cells @ (self.loadings[:, :-1] / self.noise[:, None]) - sums[:, :-1, -1]
        return np.einsum("ijk,ik->ij", covariance, target), covariance


@dataclass(frozen=True, eq=False)
class Holdout:
    """Root mean square errors on `count` hidden known cells.

    `by_rank` is for the ranks 0, 1, 2, …, in deviations of each column, and `errors` the same in the table's units.
    """

    count: int
    by_rank: Array
    errors: Array

    @property
    def best_rank(self) -> int:
        return int(np.argmax(self.by_rank**2 <= LEAST_GAIN * self.by_rank.min() ** 2 + 100 * LEAST_NOISE))


@dataclass(frozen=True, eq=False)
class Imputer:
    """A fitted model. `holdout` is None if too few cells are known to hide any."""

    mean: Array
    scale: Array
    factors: Factors
    holdout: Holdout | None

    @property
    def rank(self) -> int:
        return self.factors.rank

    def fill(self, values: Array, *, progress: Progress = silent) -> Array:
        """Return a copy with each NaN filled. Each row is filled by itself, and known cells stay exactly."""
        filled, loadings = np.array(values, float), self.factors.loadings
        rows, step = np.flatnonzero(np.isnan(values).any(axis=1)), BLOCK_NUMBERS // max(self.rank**2, len(loadings)) + 1
        for start in range(0, len(rows), step):
            progress(start, len(rows))
            block = filled[rows[start : start + step]]
            known = ~np.isnan(block)
            scores, _ = self.factors.scores(np.where(known, (block - self.mean) / self.scale, 0), 1.0 * known)
            estimates = (scores @ loadings[:, :-1].T + loadings[:, -1]) * self.scale + self.mean
            filled[rows[start : start + step]] = np.where(known, block, estimates)
        return filled


def fit_imputer(values: Array, rank: int | None = None, *, progress: Progress = silent) -> Imputer:
    """Fit to a table with NaN for its missing cells. No column may be empty.

    Without a `rank`, the one that predicts hidden known cells best is taken. One that is too high is lowered.
    """
    values = _fitted_rows(values)
    known, mean, (m, n) = ~np.isnan(values), np.nanmean(values, axis=0), values.shape
    cells = np.where(known, values - mean, 0)
    largest = np.maximum(np.abs(cells).max(axis=0), np.finfo(float).tiny)  # so that no square overflows
    scale = np.maximum(largest * np.sqrt(np.square(cells / largest).sum(axis=0) / known.sum(axis=0)), 1e-300)
    cells /= scale
    affordable = int(np.sqrt(min(MOST_WORK / (m * n), MOST_MOMENTS / (m + n))))
    most = min(m - 1, n - 1, MOST_RANK, max(affordable, FIRST_RANK))
    ceiling = min(rank or FIRST_RANK, most)
    while True:
        holdout = _hold_out(cells, known, scale, ceiling, stage(progress, 0, 0.7))
        if rank or not holdout or ceiling == most or holdout.best_rank < ceiling - ceiling // FIRST_RANK:
            break
        ceiling = min(2 * ceiling, most)
    chosen = ceiling if rank else holdout.best_rank if holdout else min(1, most)
    return Imputer(mean, scale, _fit(cells, 1.0 * known, chosen, FULL_FIT, stage(progress, 0.7, 1)), holdout)


def impute_missing(values: Array, *, progress: Progress = silent) -> tuple[Array, int]:
    """Return a copy with each NaN filled from the other columns, and the rank that was used."""
    imputer = fit_imputer(values, progress=stage(progress, 0, 0.9))
    return imputer.fill(values, progress=stage(progress, 0.9, 1)), imputer.rank


def _fitted_rows(values: Array) -> Array:
    """Sample the rows of a long table, with enough of those in which a rarely known column is known."""
    if len(values) <= FITTED_ROWS:
        return values
    order = np.random.default_rng(0).permutation(len(values))
    rows, rest = order[:FITTED_ROWS], order[FITTED_ROWS:]
    rare = np.flatnonzero(np.sum(~np.isnan(values[rows]), axis=0) < FITTED_A_COLUMN)
    more = (rest[~np.isnan(values[rest, column])][:FITTED_A_COLUMN] for column in rare)
    sample: Array = values[np.unique(np.concatenate([rows, *more]))]
    return sample


def _hold_out(cells: Array, known: Array, scale: Array, ceiling: int, progress: Progress) -> Holdout | None:
    """Fit at the `ceiling` without some known cells, and predict those from ever more of the components."""
    places = np.flatnonzero(known & (known.sum(axis=1, keepdims=True) > 1) & (known.sum(axis=0) > 1))
    count, squares = 0, np.zeros((2, ceiling + 1))
    for hidden in np.array_split(np.random.default_rng(0).permutation(places), FOLDS):
        if count >= ENOUGH_HIDDEN or not len(hidden):
            break
        seen = 1.0 * known
        seen.flat[hidden] = 0
        shown = cells * seen
        factors = _fit(shown, seen, ceiling, ROUGH_FIT, progress)
        scores, loadings = factors.scores(shown, seen)[0], factors.loadings
        rows, columns = np.divmod(hidden, cells.shape[1])
        errors, units = cells[rows, columns] - loadings[columns, -1], np.square(scale[columns] / scale.max())
        axes = np.linalg.eigh(loadings[:, :-1].T @ loadings[:, :-1])[1].T[::-1]
        for rank in range(ceiling + 1):
            if rank:
                errors -= (scores @ axes[rank - 1])[rows] * (loadings[:, :-1] @ axes[rank - 1])[columns]
            squares[:, rank] += errors @ errors, errors**2 @ units
        count += len(hidden)
    return Holdout(count, np.sqrt(squares[0] / count), np.sqrt(squares[1] / count) * scale.max()) if count else None


def _fit(cells: Array, known: Array, rank: int, end: tuple[float, int], progress: Progress) -> Factors:
    """Alternate between the rows' scores and the columns' loadings, each with its uncertainty."""
    (m, n), counts, squares = cells.shape, known.sum(axis=0), np.einsum("ij,ij->j", cells, cells)
    loadings, ridge = np.zeros((n, rank + 1)), LEAST_NOISE * np.eye(rank)
    if rank and squares.any():
        values, vectors = right_singular_vectors(cells, rank, 0.05)
        loadings[:, :-1] = vectors.T * values / np.sqrt(m * known.mean())
    factors = Factors(loadings, _outer(loadings), np.full(n, FIRST_NOISE))
    settled, most_rounds = end
    for done in range(most_rounds):
        progress(done, done + 10)
        scores, covariance = factors.scores(cells, known)
        # Centring and whitening the scores leaves the model as it is, and saves most of the rounds.
        scores -= scores.mean(axis=0)
        root = np.linalg.cholesky(scores.T @ scores / m + covariance.mean(axis=0))
        whiten, prior = np.linalg.inv(root), np.eye(rank + 1) * LEAST_NOISE
        prior[:-1, :-1] = np.linalg.inv(root.T @ factors.moments[:, :-1, :-1].mean(axis=0) @ root + ridge)
        scores = np.column_stack([scores @ whiten.T, np.ones(m)])
        row_moments = _outer(scores)
        row_moments[:, :-1, :-1] += whiten @ covariance @ whiten.T

        sums, target, noise = _masked_sums(known.T, row_moments), cells.T @ scores, factors.noise[:, None, None]
        prior[-1, -1] = 1 / m  # next to nothing, but it keeps a column without cells at its mean
        inverse = np.linalg.inv(sums + noise * prior)
        loadings = np.einsum("ijk,ik->ij", inverse, target)
        moments = _outer(loadings) + noise * inverse
        left = np.maximum(squares - 2 * np.sum(loadings * target, axis=1) + np.einsum("ijk,ijk->i", moments, sums), 0)
        shared = (left + SHARED_NOISE_CELLS * left.sum() / counts.sum()) / (counts + SHARED_NOISE_CELLS)
        before, factors = factors, Factors(loadings, moments, np.maximum(shared, LEAST_NOISE))
        if np.abs(np.log(factors.noise / before.noise)).mean() < settled:
            break
    return factors


def _outer(rows: Array) -> Array:
    products: Array = rows[:, :, None] * rows[:, None, :]
    return products


def _masked_sums(mask: Array, matrices: Array) -> Array:
    """Sum the symmetric `matrices` that each row of the mask picks, by one product on their upper triangles."""
    side = matrices.shape[1]
    rows, columns = np.triu_indices(side)
    place = np.empty((side, side), int)
    place[rows, columns] = place[columns, rows] = np.arange(len(rows))
    sums: Array = (mask @ matrices[:, rows, columns]).take(place, axis=1)
    return sums
