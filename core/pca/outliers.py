"""Limits on T² and Q that outliers cannot widen, so that a group of them does not mask itself."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from svdlab.core.arrays import Array
from svdlab.core.pca.components import PcaModel
from svdlab.core.pca.diagnostics import Distances
from svdlab.core.sampling import sample_rows

CONFIDENCE = 0.99
SUPPORT = 0.75  # the share of the rows that must be regular, as in ROBPCA
ROWS_A_COMPONENT = 10  # with fewer, a robust covariance takes too many regular rows for outliers
FITTED_ROWS, MOST_ROUNDS = 20_000, 30
GROSS = 4  # robust deviations, beyond which a row's Q does not count towards the limit


@dataclass(frozen=True, eq=False)
class OutlierLimits:
    """T² is measured from `centre`, after multiplying by `whitening`."""

    centre: Array
    whitening: Array
    t2_limit: float
    q_limit: float
    is_robust: bool

    def t2(self, scores: Array) -> Array:
        return _squared_distances(scores[:, : len(self.centre)], self.centre, self.whitening)


def outlier_limits(model: PcaModel, fitted: Distances) -> OutlierLimits:
    """Find the limits: T² by the F law around a robust centre, or in a small table by the beta law around the mean."""
    rank = min(fitted.scores.shape[1], model.spectrum.numerical_rank)
    count, deviations = model.count, np.sqrt(model.eigenvalues[:rank])
    scores, q = fitted.scores[sample_rows(count, FITTED_ROWS), :rank] / deviations, _q_limit(fitted.q)
    if len(scores) >= ROWS_A_COMPONENT * (rank + 1) and (robust := _reweighted_mcd(scores)):
        centre, whitening, limit = robust
        return OutlierLimits(centre * deviations, whitening / deviations[:, None], limit, q, True)
    beta = special.betaincinv(rank / 2, (count - rank - 1) / 2, CONFIDENCE) if count > rank + 1 else np.inf
    return OutlierLimits(np.zeros(rank), np.diag(1 / deviations), float((count - 1) ** 2 / count * beta), q, False)


def _reweighted_mcd(scores: Array) -> tuple[Array, Array, float] | None:
    """Concentrate from the median (Rousseeuw and Van Driessen, 1999), and then take back all regular rows.

    Return None if the regular rows lie in a plane, as tied values can.
    """
    rank, centred = scores.shape[1], scores - np.median(scores, axis=0)
    distances = np.square(centred / np.maximum(np.quantile(np.abs(centred), SUPPORT, axis=0), 1e-9)).sum(axis=1)
    limit, regular = np.inf, np.zeros(len(scores), bool)
    for share in SUPPORT, CONFIDENCE:
        # A normal sample that is cut at this share has this much of its variance left.
        shrinkage = special.chdtr(rank + 2, special.chdtri(rank, 1 - share)) / share
        for _ in range(MOST_ROUNDS):
            before, regular = regular, distances <= (np.quantile(distances, share) if share == SUPPORT else limit)
            centre, count = scores[regular].mean(axis=0), int(regular.sum())
            variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(scores[regular].T)) / shrinkage)
            if variances[0] < 1e-12 * max(variances[-1], 1e-6):
                return None
            whitening = axes / np.sqrt(variances)
            distances = _squared_distances(scores, centre, whitening)
            limit = rank * (count**2 - 1) / (count * (count - rank)) * special.fdtri(rank, count - rank, CONFIDENCE)
            if np.array_equal(before, regular):
                break
    return centre, whitening, float(limit)


def _q_limit(q: Array) -> float:
    """Fit a scaled χ² by the mean and variance of all but the gross values. The cube root of a χ² is near normal."""
    roots = np.cbrt(q)
    spread = 1.4826 * np.median(np.abs(roots - np.median(roots)))
    regular = q[roots <= np.median(roots) + GROSS * spread] if spread and len(q) >= 2 * ROWS_A_COMPONENT else q
    mean, variance = regular.mean(), regular.var(ddof=1)
    return float(variance / (2 * mean) * special.chdtri(2 * mean**2 / variance, 1 - CONFIDENCE)) if variance else np.inf


def _squared_distances(points: Array, centre: Array, whitening: Array) -> Array:
    return np.asarray(np.square((points - centre) @ whitening).sum(axis=1))
