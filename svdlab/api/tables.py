"""Tables as DataFrames."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from svdlab.api.inputs import FilePath, tell
from svdlab.errors import InputError
from svdlab.formats import tables
from svdlab.formats.tables.numbers import as_text
from svdlab.formats.tables.options import DECIMAL_MARKS, SEPARATORS, TableOptions
from svdlab.jobs.observations import observe
from svdlab.jobs.observations.preparation import Preparation
from svdlab.wording import listed


def read_table(path: FilePath, **options: Any) -> pd.DataFrame:
    """Read a table as the app does: titles, decimal commas, encodings and the like are recognised.

    Parameters
    ----------
    path : path
        CSV, TSV, TXT, XLSX, XLS, ODS, Parquet, NPY, NPZ, MAT or Matrix Market.
    **options
        The table options: `encoding`, `separator`, `decimal`, `header`, `row_names`, `skip_rows`, `sheet`,
        `transpose`, `text_columns`, `missing`, and `roles` as a dictionary.

    Returns
    -------
    DataFrame
        With the row names as its index. What was skipped is told by an `InputNote` warning.
    """
    table = tables.read_table(path, table_options(options))
    tell([*table.notes, *map(str, table.faults.values())])
    return table.frame


def read_observations(
    path: FilePath,
    *,
    columns: Sequence[str] | None = None,
    impute: bool = False,
    label: str | None = None,
    leave_out: Sequence[str] = (),
    **options: Any,
) -> pd.DataFrame:
    """Read the numbers that PCA and clustering use: no ids, groups, constant columns or missing values.

    Parameters
    ----------
    path : path
    columns : list of str, optional
        The variables. By default, all columns of measurements.
    impute : bool
        Fill missing values, in place of dropping their rows.
    label : str, optional
        A column of groups, to leave out.
    leave_out : list of str
        Rows to leave out before anything is imputed, by name or as "row 7".
    **options
        As for `read_table`.

    Returns
    -------
    DataFrame of shape (observations, variables)
    """
    table = tables.read_table(path, table_options(options))
    chosen = None if columns is None else _names(columns) or None
    data = observe(table, Preparation(chosen, impute=impute, label=label, leave_out=_names(leave_out)))
    tell([*table.notes, *data.notes])
    return pd.DataFrame(data.values, table.frame.index[data.rows], list(data.columns))


def table_options(options: Mapping[str, Any]) -> TableOptions:
    known = TableOptions.__dataclass_fields__
    if unknown := [name for name in options if name not in known]:
        raise InputError(f"There is no table option {listed(unknown)}: choose from {', '.join(known)}.")

    def hashable(name: str, value: Any) -> Any:
        if name == "roles":
            return tuple(dict(value).items())
        if isinstance(known[name].default, tuple):
            return tuple(map(str, np.atleast_1d(value)))
        if name in ("header", "row_names") and not isinstance(value, bool | np.bool_ | None):
            raise InputError(f"{name} is True or False, not {value!r}: to start further down, give skip_rows.")
        if name in ("separator", "decimal"):
            return (SEPARATORS if name == "separator" else DECIMAL_MARKS).get(value, value)
        return str(value) if name == "sheet" and value is not None else value

    return TableOptions(**{name: hashable(name, value) for name, value in options.items()})


def _names(one_or_more: Any) -> tuple[str, ...]:
    return tuple(map(as_text, one_or_more if pd.api.types.is_list_like(one_or_more) else [one_or_more]))
