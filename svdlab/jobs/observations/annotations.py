"""Groups from outside the table's columns: a sample sheet, the rows' names, or a typed list."""

import re
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from svdlab.errors import InputError
from svdlab.formats.tables import Table
from svdlab.formats.tables.numbers import as_text
from svdlab.jobs.observations.names import own_names
from svdlab.wording import counted, listed, unique_names

# A group for each row, or "names" for the rows' names without their replicate numbers.
Groups = tuple[str, ...] | Literal["names"] | None

MOST_NAMED_ROWS = 5000
_REPLICATE = re.compile(r"(?i)[\W_]*(?:(?<![a-z])(?:rep(?:licate)?|r)[\W_]*)?\d+$|[\W_]+[a-z]$")


@dataclass(frozen=True, eq=False)
class Annotations:
    """Further columns, with a row for each of the table's."""

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()


def annotate(table: Table, sheet: Table | None = None, groups: Groups = None) -> Annotations:
    frame, notes = _joined(table, sheet) if sheet else (pd.DataFrame(index=range(table.shape[0])), ())
    if groups:
        found = groups_in_names(table) if groups == "names" else list(groups)
        if not found:
            raise InputError(f"The names in {table.name} hold no groups, as control_1 and treated_1 would: type them.")
        if len(found) != len(frame):
            raise InputError(
                f"There are {counted(len(frame), 'observation')}, so give as many groups, not {len(found)}."
            )
        frame = pd.concat([pd.Series(found, name="group", dtype="str"), frame], axis=1)
    if frame.shape[1]:
        frame.columns = pd.Index(unique_names([*table.frame.columns, *frame.columns])[table.shape[1] :])
    return Annotations(frame.set_axis(table.frame.index), notes)


def groups_in_names(table: Table) -> list[str] | None:
    """Take the replicates' numbers off names such as control_1, if that leaves two or more groups."""
    if table.shape[0] > MOST_NAMED_ROWS or (names := own_names(table)) is None:
        return None
    stems = [_REPLICATE.sub("", as_text(name)) for name in names.tolist()]
    return stems if all(stems) and 2 <= len(set(stems)) <= len(stems) / 2 else None


def _joined(table: Table, sheet: Table) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Join by the sheet's column that holds the most names, or by order if either side has no names."""
    frame, names = sheet.frame.reset_index(drop=not sheet.how.row_names, allow_duplicates=True), own_names(table)
    frame.columns = pd.Index(unique_names([str(name) for name in frame.columns]))
    wanted = pd.Index([] if names is None else _keys(names))
    matches = {str(column): wanted.isin(_keys(cells)).sum() for column, cells in frame.items()}
    key = max(matches, key=matches.__getitem__)
    keys = pd.Index(_keys(frame[key]))
    if names is None or not wanted.isin(keys).any():
        if len(frame) != table.shape[0] or not (names is None or own_names(sheet) is None):
            such = f"its {counted(table.shape[0], 'row')} in order" if names is None else listed(_texts(names[:3]))
            raise InputError(f"{sheet.name} does not list the observations of {table.name}: it needs {such}.")
        return frame, (f"{sheet.name} was joined by the order of its rows, as there are no names to match.",)
    frame = frame.set_axis(keys)
    distinct = frame.drop(columns=key)[~frame.assign(**{key: keys}).duplicated().to_numpy()]
    if twice := _texts(frame[key][keys.isin(wanted.intersection(distinct.index[distinct.index.duplicated()]))]):
        raise InputError(f"{sheet.name} has rows that differ for {listed(sorted(set(twice)))}: keep one for each.")
    mismatches = {
        f"Not in {sheet.name}": _texts(names[~wanted.isin(keys)]),
        f"In {sheet.name}, but not in {table.name}": _texts(frame[key][~keys.isin(wanted)]),
    }
    notes = tuple(f"{title}: {listed(found)}." for title, found in mismatches.items() if found)
    return distinct[~distinct.index.duplicated()].reindex(wanted).reset_index(drop=True), notes


def _texts(cells: "pd.Series[Any]") -> list[str]:
    return [as_text(cell) for cell in cells.tolist()]


def _keys(cells: "pd.Series[Any]") -> list[str]:
    """Even out what R and spreadsheets do to names: case and punctuation, unless that is all that tells them apart."""
    texts = _texts(cells)
    keys = [re.sub(r"[\W_]", "_", text.strip()).casefold() for text in texts]
    return keys if len(set(keys)) == len(set(texts)) else texts
