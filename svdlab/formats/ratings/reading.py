"""From a table to ratings with their ids, and the tables that go with them: item names, and pairs to predict."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from svdlab.core.arrays import Array
from svdlab.core.recommender.ratings import Ratings
from svdlab.errors import InputError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.ratings import cells
from svdlab.formats.ratings.arrangement import DETECTED, RatingColumns, detect_columns
from svdlab.formats.ratings.entries import usable_entries
from svdlab.formats.ratings.gaps import with_ids_filled
from svdlab.formats.ratings.products import by_item, line_columns, product_columns, rows_in_stock
from svdlab.formats.tables import Table
from svdlab.wording import counted, listed, quoted

# Their squares must fit in single precision.
LARGEST_VALUE = 1e15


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
    table = with_ids_filled(table, found)
    entries, kept = usable_entries(table, found, may_ask=overrides.meaning is None)
    notes = [*table.notes, *doubts, *entries.notes]
    if not (count := int(kept.sum())):
        raise InputError(f"{table.name}, read as {found}, holds no ratings: check the layout and the columns.")
    limits.check("ratings", count, table.name)
    if np.abs(values := entries.values[kept]).max() > LARGEST_VALUE:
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
            named = listed(sorted(ids[twins], key=str.lower))
            notes.append(f"These ids differ only by case, and count as different: {named}.")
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

    def count_unlisted(column: str) -> int:
        return int(np.sum(cells.ids(table, column)[1].get_indexer(data.items) < 0))

    # A shop's table of products has ids and SKUs, and its orders may go by either.
    if count_unlisted(key) == len(data.items) and table.frame.columns[0] not in columns.values():
        key = min(key, table.frame.columns[0], key=count_unlisted)
    unlisted = count_unlisted(key)
    if unlisted == len(data.items):
        raise InputError(
            f"No id in the column {quoted(key)} of {table.name} is an item, such as {quoted(data.items[0])}: "
            "put the items' ids first, and their names second."
        )
    note = (f"{table.name} has no row for {counted(unlisted, 'item')}.",) if unlisted else ()
    order = None
    if "stock" in columns:  # with a row for each location, an item is in stock if any of them has it
        with suppress(InputError):  # cells that cannot be read are named when the stock is used
            order = rows_in_stock(table, columns["stock"])
    return replace(_described(data, table, key, columns, order), notes=data.notes + note)


def _described(
    data: NamedRatings, table: Table, key: str, columns: dict[str, str], order: Array | None
) -> NamedRatings:
    """Add these details of the items. Where the table is silent, what was known stays, and an id stands for a name."""
    details: dict[str, Any] = {}
    for detail, column in columns.items():
        texts, known = by_item(table, key, column, data.items, order), getattr(data, detail)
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


def _in_use(codes: Array, ids: "pd.Index[str]") -> tuple[Array, "pd.Index[str]"]:
    """Renumber the ids that occur, sorted with u2 before u10, so that the order of a file's rows changes nothing."""
    used = np.flatnonzero(np.bincount(codes, minlength=len(ids)))
    keys = pa.table({"stem": ids.str.rstrip("0123456789"), "length": ids.str.len(), "id": ids}).take(used)
    order = used[pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names]).to_numpy()]
    places = np.empty(len(ids), np.int32)
    places[order] = np.arange(len(order))
    return places[codes], ids[order]
