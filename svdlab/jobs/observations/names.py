"""What a table's rows are called."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.errors import InputError
from svdlab.formats.tables import Table
from svdlab.formats.tables.numbers import as_text
from svdlab.wording import quoted


def own_names(table: Table) -> "pd.Series[Any] | None":
    """Find the row names, or else a column of names wherever it stands. Words come before ids."""
    if table.how.row_names:
        return table.frame.index.to_series()
    columns = sorted(table.with_role("name"), key=lambda name: table.frame[name].dtype.kind in "iuf")
    return table.frame[columns[0]] if columns else None


def row_names(table: Table, rows: Array) -> list[str]:
    """Name some rows. One without a name gets its number, and so does one whose name repeats."""
    numbers, names = table.row_numbers[rows], own_names(table)
    if names is None:
        return [f"row {number}" for number in numbers]
    chosen = names.iloc[rows]
    alike = names[names.isin(chosen)]
    repeats = chosen.isin(alike[alike.duplicated()])
    return [
        f"row {number}" if pd.isna(name) else as_text(name) + f" (row {number})" * repeated
        for name, number, repeated in zip(chosen.tolist(), numbers, repeats.tolist(), strict=True)
    ]


def find_rows(table: Table, names: Sequence[str]) -> Array:
    """Find the positions of rows by their own names, or by those that `row_names` gives."""
    own = own_names(table) if names else None
    texts, found = pd.Index([] if own is None else [as_text(cell) for cell in own.tolist()]), [np.empty(0, int)]
    for name in names:
        if name in texts:
            found.append(texts.get_indexer_for(pd.Index([name])))
        elif (number := re.fullmatch(r"(?s)(?:.* \()?row (\d{1,12})\)?", name)) and int(number[1]) in table.row_numbers:
            found.append(np.flatnonzero(table.row_numbers == int(number[1])))
        else:
            raise InputError(f"{table.name} has no row {quoted(name)}: give its name, or its number as in “row 7”.")
    return np.unique(np.concatenate(found))
