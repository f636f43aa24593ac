"""`svdlab.SpectralClustering`."""

from typing import TYPE_CHECKING, Any, Self

from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from svdlab.api.estimators import TableEstimator
from svdlab.api.inputs import tell
from svdlab.api.results import Reportable
from svdlab.choices.observations import Normalisation, Preset, Scaling
from svdlab.jobs import clustering as job

if TYPE_CHECKING:
    from svdlab.figures.content import Description


class SpectralClustering(ClusterMixin, TableEstimator, Reportable):  # type: ignore[misc]
    """Spectral clustering of up to millions of rows.

    Parameters
    ----------
    n_clusters : int, optional
        By default, the count that the spectrum suggests.
    sigma : float, optional
        Use the textbook's graph with a kernel of this width, in place of nearest neighbours.
    scale, prepare, normalise, min_mean, log, derivative, window, top
        As for `PCA`.

    Attributes
    ----------
    labels_ : array of shape (n_samples,)
        Each row's cluster, from 0.
    suggested_counts_ : list of int
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        scale: Scaling | None = None,
        sigma: float | None = None,
        *,
        prepare: Preset | None = None,
        normalise: Normalisation | None = None,
        min_mean: float | None = None,
        log: bool | None = None,
        derivative: int | None = None,
        window: int | None = None,
        top: int | None = None,
    ) -> None:
        self.prepare, self.normalise, self.min_mean, self.log = prepare, normalise, min_mean, log
        self.derivative, self.window, self.top = derivative, window, top
        self.n_clusters, self.scale, self.sigma = n_clusters, scale, sigma

    def fit(self, X: Any, y: object = None) -> Self:
        """Cluster the rows of X, which is an array, a DataFrame or a path."""
        data = self._observations(X, self._validated(X, reset=True, ensure_min_samples=2), self._preparation())
        self._result = job.cluster_observations(data, self.n_clusters, self.sigma)
        self.labels_ = self._result.clusters.labels - 1
        self.suggested_counts_ = self._result.eigenpairs.suggested_counts
        tell(self._result.notes)
        return self

    def _describe(self) -> "Description":
        from svdlab.figures.clustering import describe

        check_is_fitted(self)
        return describe(self._result)
