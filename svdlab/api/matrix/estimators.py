"""`svdlab.TruncatedSVD` and `svdlab.LowRankImputer`."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassNamePrefixFeaturesOutMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.sparsefuncs import mean_variance_axis
from sklearn.utils.validation import check_array, check_is_fitted

from svdlab.api.estimators import TableEstimator
from svdlab.api.inputs import FilePath, tell
from svdlab.core.arrays import Array, is_sparse
from svdlab.core.engine import right_singular_vectors
from svdlab.core.imputation import fit_imputer
from svdlab.errors import InputError
from svdlab.formats.tables import read_table
from svdlab.formats.tables.roles import notes_on


class TruncatedSVD(ClassNamePrefixFeaturesOutMixin, TransformerMixin, TableEstimator):  # type: ignore[misc]
    """Projection on the leading singular vectors of a dense or sparse matrix, which is not centred.

    Parameters
    ----------
    n_components : int
    tol : float
        As for `svd`.

    Attributes
    ----------
    components_ : array of shape (n_components, n_features_in_)
    singular_values_, explained_variance_, explained_variance_ratio_ : arrays of shape (n_components,)
    """

    def __init__(self, n_components: int = 2, tol: float = 0.0) -> None:
        self.n_components, self.tol = n_components, tol

    def fit(self, X: Any, y: object = None) -> Self:
        """Find the leading right singular vectors of X, which is an array, a DataFrame or a path."""
        values = self._validated(X, reset=True, accept_sparse=("csr", "csc"))
        self.singular_values_, self.components_ = right_singular_vectors(values, self.n_components, self.tol)
        self._n_features_out = len(self.components_)
        self.explained_variance_ = np.var(values @ self.components_.T, axis=0)
        total = (mean_variance_axis(values, 0)[1] if is_sparse(values) else values.var(axis=0)).sum()
        self.explained_variance_ratio_ = self.explained_variance_ / (total or 1)
        return self

    def transform(self, X: Any) -> Array:
        """Return X·V, of shape (n_samples, n_components)."""
        check_is_fitted(self)
        return np.asarray(self._validated(X, reset=False, accept_sparse=("csr", "csc")) @ self.components_.T)

    def inverse_transform(self, X: Any) -> Array:
        """Return X·Vᵀ, the rank-k approximation of the rows."""
        check_is_fitted(self)
        return np.asarray(check_array(X) @ self.components_)

    def _read(self, path: FilePath, columns: list[str] | None) -> Any:
        table = read_table(path)
        matrix = table.matrix()
        tell([*table.notes, *matrix.notes])
        return pd.DataFrame(matrix.values, columns=list(matrix.column_names)) if matrix.column_names else matrix.values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class LowRankImputer(OneToOneFeatureMixin, TransformerMixin, TableEstimator):  # type: ignore[misc]
    """Fill missing values from a low-rank model (Ilin and Raiko, 2010). Known values stay exactly.

    Parameters
    ----------
    rank : int, optional
        By default the one that predicts hidden known values best.

    Attributes
    ----------
    rank_ : int
    """

    def __init__(self, rank: int | None = None) -> None:
        self.rank = rank

    def fit(self, X: Any, y: object = None) -> Self:
        """Fit to X, which is an array, a DataFrame or a path, with NaN for what is missing."""
        values = self._validated(X, reset=True, ensure_all_finite="allow-nan", ensure_min_samples=2)
        if (empty := np.isnan(values).all(axis=0)).any():
            raise InputError(f"Column {self.get_feature_names_out()[empty][0]} has no value at all: leave it out.")
        self._imputer = fit_imputer(values, self.rank)
        self.rank_ = self._imputer.rank
        return self

    def transform(self, X: Any) -> Array:
        """Return X with its missing values filled."""
        check_is_fitted(self)
        return self._imputer.fill(self._validated(X, reset=False, ensure_all_finite="allow-nan"))

    def _read(self, path: FilePath, columns: list[str] | None) -> Any:
        table = read_table(path)
        tell([*table.notes, *(() if columns else notes_on(table.roles))])
        columns = columns or table.with_role("measure")
        return pd.DataFrame(table.numbers(columns), columns=columns)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
