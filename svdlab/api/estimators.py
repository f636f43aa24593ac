"""What the scikit-learn estimators share."""

from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from svdlab.api.inputs import FilePath, is_path, tell
from svdlab.api.tables import read_observations
from svdlab.core.arrays import Array
from svdlab.core.pca.preprocessing import Steps, preprocess
from svdlab.formats.source import Source
from svdlab.formats.tables import Table, read_table
from svdlab.formats.tables.options import TableOptions
from svdlab.formats.tables.table import frame_of
from svdlab.jobs.observations import Observations
from svdlab.jobs.observations.preparation import Preparation
from svdlab.jobs.observations.recoding import Recoding

GROUPS = "(group)"  # the column for groups that are given beside the data


class TableEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator that takes a table's path wherever it takes an array."""

    def _validated(self, X: Any, *, reset: bool, **checks: Any) -> Array:
        """Check the input as scikit-learn does, but take a DataFrame's columns by name in any order."""
        names = None if reset else getattr(self, "feature_names_in_", None)
        if is_path(X):
            X = self._read(X, None if names is None else list(names))
        labels = list(X.columns) if isinstance(X, pd.DataFrame) else None
        if reset:
            self._labels = labels  # scikit-learn keeps them only if they are all text
        elif labels and self._labels and labels != self._labels and set(labels) == set(self._labels):
            X = X[self._labels]
        values: Array = validate_data(self, X, reset=reset, **{"dtype": np.float64, **checks})
        return values

    def _read(self, path: FilePath, columns: list[str] | None) -> Any:
        if columns is None:
            return read_observations(path)
        table = read_table(path)
        tell(table.notes)
        return pd.DataFrame(table.numbers(columns, gaps=False), columns=columns)

    def _observations(self, X: Any, values: Array, how: Preparation, groups: Any = None) -> Observations:
        """Prepare validated values for the jobs, with the names of their rows and columns."""
        names = getattr(self, "feature_names_in_", None)
        frame = frame_of(values) if names is None else pd.DataFrame(values, columns=names, copy=False)
        columns, has_names = tuple(frame.columns.tolist()), isinstance(X, pd.DataFrame)
        frame = frame.set_axis(X.index) if has_names else frame
        frame = frame if groups is None else frame.assign(**{GROUPS: np.asarray(groups, str)})
        table = Table("the data", frame, TableOptions(row_names=has_names), source=Source.of(X) if is_path(X) else None)
        values, preprocessor = preprocess(values, how.steps)
        recoding, labels = Recoding(columns, {}, preprocessor), tuple(frame.columns[len(columns) :])
        return Observations(table, recoding.names, np.arange(len(values)), values, (), labels, how, recoding)

    def _preparation(self, **more: Any) -> Preparation:
        """Collect the parameters that `PCA` and `SpectralClustering` share."""
        steps = {step.name: getattr(self, step.name) for step in fields(Steps)}
        return Preparation.of(self.prepare, scale=self.scale, **steps, **more)
