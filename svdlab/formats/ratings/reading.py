"""From a table to ratings with their ids, and the tables that go with them: item names, and pairs to predict."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from svdlab.core.arrays import Array
from svdlab.core.recommender.ratings import Ratings
from svdlab.errors import AmbiguousInput, InputError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.ratings import cells
from svdlab.formats.ratings.arrangement import DETECTED, RatingColumns, detect_columns
from svdlab.formats.ratings.products import by_item, line_columns, product_columns
from svdlab.formats.tables import Table
from svdlab.formats.tables.roles import notes_on
from svdlab.wording import counted, left_out, listed, quoted

# Their squares must fit in single precision.
LARGEST_VALUE = 1e15
UNRATED_CODES = (-9999, -999, -99, -9, -1, 99, 999, 9999)
# A code can be told from a scale only if that shows a few levels. Zeros are suspect if they far outnumber low ratings.
FEWEST_LEVELS, FEWEST_ZEROS, ZEROS_IN_A_PILE = 4, 10, 4


@dataclass(frozen=True, eq=False)
class NamedRatings:
    """Ratings with the ids of their rows and columns.

    `titles`, `categories` and `stock` each have a text for every item, or are None.
    """

    ratings: Ratings
    users: "pd.Index[str]"
    items: "pd.Index[str]"
    titles: "pd.Index[str] | None" = None
    categories: "pd.Index[str] | None" = None
    stock: "pd.Index[str] | None" = None
    found: RatingColumns = DETECTED
    notes: tuple[str, ...] = ()

    @cached_property
    def labels(self) -> "pd.Index[str]":
        """A different text for each item: its title, with its id where titles repeat."""
        if self.titles is None:
            return self.items
        return self.titles.where(~self.titles.duplicated(keep=False), self.titles + " [" + self.items + "]")


def read_ratings(table: Table, overrides: RatingColumns = DETECTED, *, limits: Limits = COMMAND_LIMITS) -> NamedRatings:
    """Collect a table's ratings with their ids.

    `table` must have been read with `keep_text=overrides.id_columns`, or 007 and 7 are one id.
    """
    unwanted = [name for name, role in table.options.roles if role == "left-out"]
    table = replace(table, cells=table.frame.drop(columns=unwanted, errors="ignore")) if unwanted else table
    found, doubts = detect_columns(table, overrides)
    entries = _from_grid(table, found) if found.layout == "grid" else _from_list(table, found)
    notes, values = [*table.notes, *doubts, *entries.notes], entries.values
    if not found.are_counts:
        values, unrated = _without_unrated(table, values, is_asked=overrides.meaning is None and found.layout == "list")
        notes += unrated
    gaps = {"no user": entries.users < 0, "no item": entries.items < 0, "no value": np.isnan(entries.values)}
    notes += [f"Skipped, with {cause}: {counted(gap.sum(), 'row')}." for cause, gap in gaps.items() if gap.any()]
    gaps["no value"] = np.isnan(values)
    if found.are_counts and (values <= 0).any():
        gaps["returned"] = _net_counts(entries) <= 0
        notes.append(
            f"Returns and zeros ({counted((values <= 0).sum(), 'row')}) are added to the purchases. That leaves "
            f"nothing of {counted(gaps['returned'].sum(), 'row')}."
        )
    kept = ~np.logical_or.reduce(list(gaps.values()))
    if not (count := int(kept.sum())):
        raise InputError(f"{table.name}, read as {found}, holds no ratings: check the layout and the columns.")
    limits.check("ratings", count, table.name)
    if np.abs(values := values[kept]).max() > LARGEST_VALUE:
        raise InputError(f"{table.name} has a rating beyond {LARGEST_VALUE:.0e}: check which column holds the ratings.")
    users, user_ids = _in_use(entries.users[kept], entries.user_ids)
    items, item_ids = _in_use(entries.items[kept], entries.item_ids)
    times = None if entries.times is None else entries.times[kept]
    orders = _orders(users, cells.ids(table, found.order)[0][kept]) if found.order else None
    ratings = Ratings.of(users, items, values, times, orders, are_counts=found.are_counts)
    if repeats := count - ratings.matrix.nnz:
        rule = "they add up" if found.are_counts else "the later row counts" if times is None else "the latest counts"
        notes.append(f"The same user and item come again in {counted(repeats, 'row')}: {rule}.")
    for ids in user_ids, item_ids:
        lower = ids.str.lower()
        if not lower.equals(ids) and (twins := lower.duplicated(keep=False)).any():
            notes.append(
                f"These ids differ only by case, and count as different: {listed(sorted(ids[twins], key=str.lower))}."
            )
    found = replace(found, time=None if times is None else found.time, order=None if orders is None else found.order)
    data = NamedRatings(ratings, user_ids, item_ids, found=found, notes=tuple(notes))
    if not found.item:
        return data
    columns = line_columns(table, found.item, [found.user, found.order, found.rating])
    return _described(data, table, found.item, columns, entries.times)


def with_products(data: NamedRatings, table: Table) -> NamedRatings:
    """Give the items their names, categories and stock. `table` must have been read with `keep_text=product_texts`."""
    columns = product_columns(table.frame.columns.tolist())
    key = columns.pop("key")
    if not columns:
        raise InputError(f"{table.name} needs a column of item ids and one of names: check the separator.")
    unlisted = int(np.sum(cells.ids(table, key)[1].get_indexer(data.items) < 0))
    if unlisted == len(data.items):
        raise InputError(
            f"No id in the column {quoted(key)} of {table.name} is an item, such as {quoted(data.items[0])}: "
            "put the items' ids first, and their names second."
        )
    note = (f"{table.name} has no row for {counted(unlisted, 'item')}.",) if unlisted else ()
    return replace(_described(data, table, key, columns), notes=data.notes + note)


def _described(
    data: NamedRatings, table: Table, key: str, columns: dict[str, str], times: Array | None = None
) -> NamedRatings:
    """Add these details of the items. Where the table is silent, what was known stays, and an id stands for a name."""
    details: dict[str, Any] = {}
    for detail, column in columns.items():
        texts, known = by_item(table, key, column, data.items, times), getattr(data, detail)
        known = data.items if known is None and detail == "titles" else known
        details[detail] = texts if known is None else texts.where(texts != "", known)
    return replace(data, **details)


def _orders(users: Array, numbers: Array) -> Array | None:
    """Give each line the code of its order, or −1. None if no order has two lines. Numbers may restart by user."""
    codes = pd.factorize(users.astype(np.int64) * (int(numbers.max()) + 2) + numbers)[0].astype(np.int32)
    codes[numbers < 0] = -1
    return codes if np.bincount(codes + 1)[1:].max(initial=0) > 1 else None


def read_pairs(table: Table, overrides: RatingColumns = DETECTED) -> pd.DataFrame:
    """The columns `user` and `item`, as categoricals, with a row for each of the table's."""
    found, _ = detect_columns(table, replace(overrides, layout="list", rating="none", time="none"))
    assert found.user and found.item
    columns = {"user": cells.ids(table, found.user), "item": cells.ids(table, found.item)}
    return pd.DataFrame({role: pd.Categorical.from_codes(*column) for role, column in columns.items()})


@dataclass(frozen=True)
class _Entries:
    users: Array
    user_ids: "pd.Index[str]"
    items: Array
    item_ids: "pd.Index[str]"
    values: Array
    times: Array | None = None
    notes: tuple[str, ...] = ()


def _net_counts(entries: _Entries) -> Array:
    """Return, for each entry, the sum of all counts of its user and item."""
    pairs = pd.factorize(entries.users.astype(np.int64) * (len(entries.item_ids) + 1) + entries.items)[0]
    return np.bincount(pairs, np.nan_to_num(entries.values))[pairs]


def _without_unrated(table: Table, values: Array, is_asked: bool) -> tuple[Array, list[str]]:
    """Empty the cells that hold a code for “not rated”. Where zeros may be such a code or ratings, ask."""
    levels, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if len(levels) < FEWEST_LEVELS:
        return values, []
    for code, rest in (levels[-1], levels[:-1]), (levels[0], levels[1:]):
        gap, span = min(abs(code - rest[0]), abs(code - rest[-1])), rest[-1] - rest[0]
        if code in UNRATED_CODES and (gap > span or (code == -1 and rest[0] >= 1)):
            return np.where(values == code, np.nan, values), [
                f"{code:g} lies far outside the ratings, and is read as “not rated”."
            ]
    is_low = (levels > 0) & (levels <= levels[-1] / 2)
    if (
        is_asked
        and levels[0] == 0
        and counts[0] > max(ZEROS_IN_A_PILE * counts[is_low].sum(), counts.sum() / 10, FEWEST_ZEROS)
    ):
        raise AmbiguousInput(
            f"In {table.name}, {counts[0]:,} ratings are 0 and few others are low, so 0 may stand for “not rated”.",
            {"“not rated”": ("missing", ("0",)), "the lowest rating": ("values", "ratings")},
        )
    return values, []


def _from_list(table: Table, found: RatingColumns) -> _Entries:
    assert found.user and found.item
    values = cells.numbers(table, found.rating) if found.rating else np.ones(table.shape[0])
    times = cells.times(table, found.time) if found.time else None
    notes: tuple[str, ...] = ()
    if found.time and times is None:
        notes = (f"{quoted(found.time)} cannot be read as times, and is left out.",)
    elif found.time and cells.is_day_unclear(table, found.time):
        notes = (f"Dates in {quoted(found.time)} are read with the month first: if wrongly, write them as 2024-01-31.",)
    return _Entries(*cells.ids(table, found.user), *cells.ids(table, found.item), values, times, notes)


def _from_grid(table: Table, found: RatingColumns) -> _Entries:
    """Collect the ratings in a grid. 0 is “not rated”, unless empty cells say that.

    Users and items with no names are numbered from 0.
    """
    if table.is_sparse:
        grid = table.matrix().values.tocoo()
        rated = grid.data != 0
        user_ids, item_ids = (_numbered(size) for size in table.shape)
        return _Entries(grid.row[rated], user_ids, grid.col[rated], item_ids, grid.data[rated].astype(float))
    totals = {name: role for name, role in table.roles.items() if role.role == "left-out" and role.reason != "empty"}
    others = [name for name in table.frame.columns if name != found.user and name not in totals]
    plain = set(table.numeric_columns)
    names = [name for name in others if name in plain or cells.numeric_sample(table, name) is not None]
    if not names:
        raise InputError(f"{table.name}, read as {found}, has no column of numbers: check the layout.")
    blocks = [name for name in names if name not in plain], [name for name in names if name in plain]
    values = np.column_stack(
        [*(cells.numbers(table, n) for n in blocks[0]), *map(table.numbers, filter(None, blocks[1:]))]
    )
    empty = np.isnan(values)
    has_gaps = empty[~empty.all(axis=1)][:, ~empty.all(axis=0)].any()
    rows, places = np.nonzero(~empty & ((values != 0) | (has_gaps and not found.are_counts)))
    columns = pd.Index(names).get_indexer(pd.Index(blocks[0] + blocks[1]))[places]
    if found.user:
        users, user_ids = cells.ids(table, found.user)
    else:
        users, user_ids = pd.factorize(pd.Index(table.row_names or _numbered(len(values))))
    notes = [*left_out(pd.Index(others).difference(names).tolist(), "text"), *notes_on(totals)]
    if has_gaps and (values == 0).any() and not found.are_counts:
        notes.append("The grid has empty cells, so its zeros are ratings.")
    item_ids = pd.Index(names) if table.how.header else _numbered(len(names))
    return _Entries(users[rows], user_ids, columns, item_ids, values[rows, places], None, tuple(notes))


def _numbered(count: int) -> "pd.Index[str]":
    return pd.RangeIndex(count).astype("str")


def _in_use(codes: Array, ids: "pd.Index[str]") -> tuple[Array, "pd.Index[str]"]:
    """The ids that occur, u2 before u10, so that the order of a file's rows and columns changes nothing."""
    used = np.flatnonzero(np.bincount(codes, minlength=len(ids)))
    keys = pa.table({"stem": ids.str.rstrip("0123456789"), "length": ids.str.len(), "id": ids}).take(used)
    order = used[pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names]).to_numpy()]
    places = np.empty(len(ids), np.int32)
    places[order] = np.arange(len(order))
    return places[codes], ids[order]
