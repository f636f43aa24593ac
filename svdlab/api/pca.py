"""`svdlab.PCA`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from svdlab.api.estimators import GROUPS, TableEstimator
from svdlab.api.inputs import FilePath, is_path, tell
from svdlab.api.results import write_report
from svdlab.api.tables import read_observations
from svdlab.choices.observations import Method, Normalisation, Preset, Rotation, Scaling
from svdlab.core.arrays import Array
from svdlab.core.ranks import RankRule
from svdlab.formats.tables import Table, TableOptions, read_table
from svdlab.jobs import pca as job
from svdlab.jobs.observations import Observations, colour_column, observe
from svdlab.jobs.pca.tables import column_table, component_names

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from svdlab.figures.content import Description


class PCA(TransformerMixin, TableEstimator):  # type: ignore[misc]
    """Principal component analysis, exact under any offset. Variances have the divisor n − 1.

    Parameters
    ----------
    n_components : int or float, optional
        How many components, or between 0 and 1 the share of the variance to explain. By default, all.
    scale : bool or "pareto", optional
        Scale each variable to unit variance, as is done unless a preset says otherwise.
    method : "pca", "ca", "mca" or "famd"
        CA is for a table of counts, MCA for categories, and FAMD for both numbers and categories. Their divisor is n.
    rotate : "varimax", optional
    prepare : "counts" or "spectra", optional
        A preset for `scale` and the steps below, each of which overrules it.
    normalise : "total", "median-ratio" or "snv", optional
    min_mean : float, optional
        Leave out variables with a lower mean.
    log : bool, optional
        Take log₂(x + 1).
    derivative, window : int, optional
        The order and the window of a Savitzky–Golay derivative.
    top : int, optional
        Keep this many variables, of the largest variance.

    Attributes
    ----------
    components_ : array of shape (n_components_, n_features_in_)
    explained_variance_, explained_variance_ratio_, singular_values_ : arrays of shape (n_components_,)
    mean_, scale_ : arrays of shape (n_features_in_,)
        Like `components_`, these have an entry for each variable that is kept, or for each category.
    loadings_ : DataFrame
        The loadings by variable, or the coordinates of the categories.
    """

    def __init__(
        self,
        n_components: float | None = None,
        scale: Scaling | None = None,
        *,
        method: Method = "pca",
        rotate: Rotation | None = None,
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
        self.n_components, self.scale, self.method, self.rotate = n_components, scale, method, rotate

    def fit(self, X: Any, y: object = None) -> Self:
        """Find the components of X, which is an array, a DataFrame or a path."""
        asked = self.n_components
        rule = None if asked is None else RankRule("energy" if 0 < asked < 1 else "fixed", asked)
        if (how := self._preparation(method=self.method)).method == "pca":
            data = self._observations(X, self._validated(X, reset=True, ensure_min_samples=2), how)
        else:
            table = _table(X)
            data = observe(table, how if is_path(X) else replace(how, columns=tuple(table.frame.columns)))
            tell(data.notes)
        analysis = job.fit(data, int(asked or 0) or None)
        rank = (rule and rule.rank(analysis.model.spectrum)) or len(analysis.model.eigenvalues)
        self._model = model = job.rotate(analysis, self.rotate, rank).model
        self._principal, self._recoding, self._columns = analysis.model, data.recoding, data.columns
        self.n_components_ = rank = min(rank, len(model.eigenvalues))
        self.components_, self.singular_values_ = model.loadings[:, :rank].T, model.spectrum.values[:rank]
        self.explained_variance_, self.explained_variance_ratio_ = model.eigenvalues[:rank], model.explained[:rank]
        self.mean_, self.scale_, self.n_samples_ = model.mean, model.scale, model.count
        return self

    @property
    def loadings_(self) -> pd.DataFrame:
        return column_table(self._model, self._columns, self.n_components_)

    def fit_transform(self, X: Any, y: object = None) -> Any:
        """Fit, and return the scores."""
        X = read_observations(X) if is_path(X) and self.method == "pca" else X
        return self.fit(X).transform(X)

    def transform(self, X: Any) -> Array:
        """Return the scores of X, of shape (n_samples, n_components_). A missing or new category gives a row of NaN."""
        check_is_fitted(self)
        if self.method == "pca":
            return self._model.scores(self._recoding.preprocessor(self._validated(X, reset=False)), self.n_components_)
        data = self._recoded(_table(X))
        return data.in_all_rows(pd.DataFrame(self._model.scores(data.values, self.n_components_))).to_numpy()

    def inverse_transform(self, X: Any) -> Array:
        """Rebuild rows from their scores, as they were after any preparation and before centring."""
        check_is_fitted(self)
        return self._model.reconstruction(check_array(X))

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Return PC1, PC2 and so on."""
        check_is_fitted(self)
        return np.array(component_names(self._model, self.n_components_), object)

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
        if self.method == "pca":
            X = read_observations(X) if is_path(X) else X
            data = self._observations(X, self._validated(X, reset=False), self._preparation(), groups)
        else:
            data = self._recoded(_table(X, groups))
        principal = job.Analysis(data, self._principal)
        analysis = job.Analysis(data, self._model, principal=principal) if self.rotate else principal
        colour = colour_column(data.table) if groups is None else GROUPS
        return describe(Maps(analysis, colour), self.n_components_)

    def _recoded(self, table: Table) -> Observations:
        return job.recoded(table, np.arange(table.shape[0]), self._recoding, self._preparation(method=self.method))


def _table(X: Any, groups: Any = None) -> Table:
    """Take a path, or data in memory with all its columns. Those of the type `category` count as text."""
    if is_path(X):
        table = read_table(X)
    else:
        frame = pd.DataFrame(X).rename(columns=str).infer_objects()
        frame = frame.astype(dict.fromkeys(frame.select_dtypes(object, exclude="str"), "str"))
        table = Table("the data", frame, TableOptions(header=True, row_names=True))
    return table if groups is None else replace(table, cells=table.frame.assign(**{GROUPS: np.asarray(groups, str)}))
