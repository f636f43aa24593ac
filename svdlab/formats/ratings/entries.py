"""The entries of a list or a grid: a user, an item and a value each."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.errors import AmbiguousInput, InputError
from svdlab.formats.ratings import cells
from svdlab.formats.ratings.arrangement import RatingColumns, numbers_the_rows
from svdlab.formats.tables import Table
from svdlab.formats.tables.roles import ColumnRole, notes_on
from svdlab.wording import counted, left_out, quoted

UNRATED_CODES = (-9999, -999, -99, -9, -1, 99, 999, 9999)
# A code can be told from a scale only if that shows a few levels. Zeros are suspect if they far outnumber low ratings.
FEWEST_LEVELS, FEWEST_ZEROS, ZEROS_PER_LOW_RATING = 4, 10, 4


@dataclass(frozen=True)
class Entries:
    """`users` and `items` are places in `user_ids` and `item_ids`, or −1 for an empty cell."""

    users: Array
    user_ids: "pd.Index[str]"
    items: Array
    item_ids: "pd.Index[str]"
    values: Array
    times: Array | None = None
    notes: tuple[str, ...] = ()


def usable_entries(table: Table, found: RatingColumns, may_ask: bool) -> tuple[Entries, Array]:
    """Read the entries, and mark those that count. With `may_ask`, zeros of unclear meaning are asked about."""
    entries = _from_grid(table, found) if found.layout == "grid" else _from_list(table, found)
    values, notes = entries.values, list(entries.notes)
    if not found.are_counts:
        values, unrated = _without_unrated(table, values, may_ask and found.layout == "list")
        notes += unrated
    gaps = {"no user": entries.users < 0, "no item": entries.items < 0, "no value": np.isnan(entries.values)}
    notes += [f"Skipped, with {cause}: {counted(gap.sum(), 'row')}." for cause, gap in gaps.items() if gap.any()]
    kept = (entries.users >= 0) & (entries.items >= 0) & ~np.isnan(values)
    if found.are_counts and (values <= 0).any():
        returned = _net_counts(entries) <= 0
        kept &= ~returned
        notes.append(
            f"Returns and zeros ({counted((values <= 0).sum(), 'row')}) are added to the purchases. That leaves "
            f"nothing of {counted(returned.sum(), 'row')}."
        )
    return replace(entries, notes=tuple(notes)), kept


def _net_counts(entries: Entries) -> Array:
    """Return, for each entry, the sum of all counts of its user and item."""
    pairs = pd.factorize(entries.users.astype(np.int64) * (len(entries.item_ids) + 1) + entries.items)[0]
    return np.bincount(pairs, np.nan_to_num(entries.values))[pairs]


def _without_unrated(table: Table, values: Array, may_ask: bool) -> tuple[Array, list[str]]:
    """Empty the cells that hold a code for “not rated”. Where zeros may be such a code or ratings, ask."""
    levels, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if len(levels) < FEWEST_LEVELS:
        return values, []
    for code, rest in (levels[-1], levels[:-1]), (levels[0], levels[1:]):
        gap, span = min(abs(code - rest[0]), abs(code - rest[-1])), rest[-1] - rest[0]
        if code in UNRATED_CODES and (gap > span or (code == -1 and rest[0] >= 1)):
            note = f"{code:g} lies far outside the ratings, and is read as “not rated”."
            return np.where(values == code, np.nan, values), [note]
    low_ratings = counts[(levels > 0) & (levels <= levels[-1] / 2)].sum()
    most_zeros = max(ZEROS_PER_LOW_RATING * low_ratings, counts.sum() / 10, FEWEST_ZEROS)
    if may_ask and levels[0] == 0 and counts[0] > most_zeros:
        raise AmbiguousInput(
            f"In {table.name}, {counts[0]:,} ratings are 0 and few others are low, so 0 may stand for “not rated”.",
            {"“not rated”": ("missing", ("0",)), "the lowest rating": ("values", "ratings")},
        )
    return values, []


def _from_list(table: Table, found: RatingColumns) -> Entries:
    assert found.user and found.item
    values = cells.numbers(table, found.rating) if found.rating else np.ones(table.shape[0])
    times = cells.times(table, found.time) if found.time else None
    notes: tuple[str, ...] = ()
    if found.time and times is None:
        notes = (f"{quoted(found.time)} cannot be read as times, and is left out.",)
    elif found.time and cells.is_day_unclear(table, found.time):
        notes = (f"Dates in {quoted(found.time)} are read with the month first: if wrongly, write them as 2024-01-31.",)
    return Entries(*cells.ids(table, found.user), *cells.ids(table, found.item), values, times, notes)


def _from_grid(table: Table, found: RatingColumns) -> Entries:
    """Collect the ratings in a grid. 0 is “not rated”, unless empty cells say that.

    Users and items with no names are numbered from 0.
    """
    if table.is_sparse:
        grid = table.matrix().values.tocoo()
        rated = grid.data != 0
        user_ids, item_ids = (_numbered(size) for size in table.shape)
        return Entries(grid.row[rated], user_ids, grid.col[rated], item_ids, grid.data[rated].astype(float))
    unused = {name: role for name, role in table.roles.items() if role.role == "left-out" and role.reason != "empty"}
    if (first := table.frame.columns[0]) != found.user and table.how.header and numbers_the_rows(table, first):
        unused[first] = ColumnRole("name", "row numbers")
    others = [name for name in table.frame.columns if name != found.user and name not in unused]
    plain = set(table.numeric_columns)
    names = [name for name in others if name in plain or cells.numeric_sample(table, name) is not None]
    if not names:
        raise InputError(f"{table.name}, read as {found}, has no column of numbers: check the layout.")
    as_text, as_numbers = [name for name in names if name not in plain], [name for name in names if name in plain]
    parts = [cells.numbers(table, name) for name in as_text]
    values = np.column_stack([*parts, table.numbers(as_numbers)] if as_numbers else parts)
    empty = np.isnan(values)
    has_gaps = empty[~empty.all(axis=1)][:, ~empty.all(axis=0)].any()
    rows, places = np.nonzero(~empty & ((values != 0) | (has_gaps and not found.are_counts)))
    columns = pd.Index(names).get_indexer(pd.Index(as_text + as_numbers))[places]
    if found.user:
        users, user_ids = cells.ids(table, found.user)
    else:
        users, user_ids = pd.factorize(pd.Index(table.row_names or _numbered(len(values))))
    notes = [*left_out(pd.Index(others).difference(names).tolist(), "text"), *notes_on(unused)]
    if has_gaps and (values == 0).any() and not found.are_counts:
        notes.append("The grid has empty cells, so its zeros are ratings.")
    item_ids = pd.Index(names) if table.how.header else _numbered(len(names))
    return Entries(users[rows], user_ids, columns, item_ids, values[rows, places], None, tuple(notes))


def _numbered(count: int) -> "pd.Index[str]":
    return pd.RangeIndex(count).astype("str")
