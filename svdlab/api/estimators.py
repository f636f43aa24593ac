"""What the scikit-learn estimators share."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from svdlab.api.inputs import FilePath, is_path
from svdlab.api.tables import read_observations
from svdlab.core.arrays import Array
from svdlab.formats.source import Source
from svdlab.formats.tables import Table, read_table
from svdlab.formats.tables.options import TableOptions
from svdlab.formats.tables.table import frame_of
from svdlab.jobs.observations import Observations, Preparation


class TableEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator that takes a table's path wherever it takes an array."""

    def _validated(self, X: Any, *, reset: bool, **checks: Any) -> Array:
        """Check the input as scikit-learn does, but take a DataFrame's columns by name in any order."""
        names = None if reset else getattr(self, "feature_names_in_", None)
        if is_path(X):
            X = self._read(X, None if names is None else list(names))
        if names is not None and isinstance(X, pd.DataFrame) and set(X.columns) == set(names):
            X = X[names]
        values: Array = validate_data(self, X, reset=reset, **{"dtype": np.float64, **checks})
        return values

    def _read(self, path: FilePath, columns: list[str] | None) -> Any:
        if columns is None:
            return read_observations(path)
        table = read_table(path)
        return pd.DataFrame(table.numbers(columns, gaps=False), columns=columns)

    def _observations(self, X: Any, values: Array, scale: bool, groups: Any = None) -> Observations:
        """Wrap validated values for the jobs, with the names of their rows and columns."""
        names = getattr(self, "feature_names_in_", None)
        frame = frame_of(values) if names is None else pd.DataFrame(values, columns=names, copy=False)
        columns, has_names = tuple(frame.columns), isinstance(X, pd.DataFrame)
        frame = frame.set_axis(X.index) if has_names else frame
        frame = frame if groups is None else frame.assign(**{"(group)": np.asarray(groups, str)})
        table = Table("the data", frame, TableOptions(row_names=has_names), source=Source.of(X) if is_path(X) else None)
        return Observations(table, columns, np.arange(len(values)), values, (), (), Preparation(scale=scale))
