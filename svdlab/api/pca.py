"""`svdlab.PCA`."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from svdlab.api.estimators import TableEstimator
from svdlab.api.inputs import FilePath, is_path
from svdlab.api.results import write_report
from svdlab.api.tables import read_observations
from svdlab.core.arrays import Array
from svdlab.core.ranks import RankRule
from svdlab.jobs import pca as job
from svdlab.jobs.observations import colour_column

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from svdlab.figures.content import Description


class PCA(TransformerMixin, TableEstimator):  # type: ignore[misc]
    """Principal component analysis, exact under any offset. Variances have the divisor n − 1.

    Parameters
    ----------
    n_components : int or float, optional
        How many components, or between 0 and 1 the share of the variance to explain. By default, all.
    scale : bool
        Scale each variable to unit variance.

    Attributes
    ----------
    components_ : array of shape (n_components_, n_features_in_)
    explained_variance_, explained_variance_ratio_, singular_values_ : arrays of shape (n_components_,)
    mean_, scale_ : arrays of shape (n_features_in_,)
    """

    def __init__(self, n_components: float | None = None, scale: bool = True) -> None:
        self.n_components, self.scale = n_components, scale

    def fit(self, X: Any, y: object = None) -> Self:
        """Find the components of X, which is an array, a DataFrame or a path."""
        asked = self.n_components
        rule = None if asked is None else RankRule("energy" if 0 < asked < 1 else "fixed", asked)
        data = self._observations(X, self._validated(X, reset=True, ensure_min_samples=2), self.scale)
        self._model = model = job.fit(data, int(asked or 0) or None).model
        self.n_components_ = rank = (rule and rule.rank(model.spectrum)) or len(model.eigenvalues)
        self.components_, self.singular_values_ = model.loadings[:, :rank].T, model.spectrum.values[:rank]
        self.explained_variance_, self.explained_variance_ratio_ = model.eigenvalues[:rank], model.explained[:rank]
        self.mean_, self.scale_, self.n_samples_ = model.mean, model.scale, model.count
        return self

    def fit_transform(self, X: Any, y: object = None) -> Any:
        """Fit, and return the scores."""
        X = read_observations(X) if is_path(X) else X
        return self.fit(X).transform(X)

    def transform(self, X: Any) -> Array:
        """Return the scores of X, of shape (n_samples, n_components_)."""
        check_is_fitted(self)
        return self._model.scores(self._validated(X, reset=False), self.n_components_)

    def inverse_transform(self, X: Any) -> Array:
        """Rebuild rows in the table's own units from their scores."""
        check_is_fitted(self)
        return self._model.reconstruction(check_array(X))

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Return PC1, PC2 and so on."""
        check_is_fitted(self)
        return np.array(job.component_names(self.n_components_), object)

    def figures(self, X: Any, groups: Any = None) -> "dict[str, go.Figure]":
        """Return the PCA page's charts of the fitted rows X, by title. `groups` colours the rows."""
        return self._describe(X, groups).figures()

    def report(self, X: Any, path: FilePath, groups: Any = None) -> None:
        """Write the report on the fitted rows X, as one HTML file."""
        write_report(self._describe(X, groups), path)

    def _describe(self, X: Any, groups: Any) -> "Description":
        from svdlab.figures.pca import describe
        from svdlab.figures.pca.maps import Maps

        check_is_fitted(self)
        X = read_observations(X) if is_path(X) else X
        data = self._observations(X, self._validated(X, reset=False), self.scale, groups)
        return describe(Maps(job.Analysis(data, self._model), colour_column(data.table)), self.n_components_)
