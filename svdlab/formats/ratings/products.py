"""What tables say about items: their names, categories and stock, and lists of them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.errors import InputError
from svdlab.formats.ratings import cells
from svdlab.formats.ratings.headings import detail_column, headed_roles
from svdlab.formats.tables import Table
from svdlab.formats.tables.numbers import is_missing, read_number
from svdlab.wording import quoted

IN_STOCK = "yes|y|true|x|in ?stock|in_stock|low stock|available|ja|oui|s[ií]|是"
OUT_OF_STOCK = "no|n|false|out[ _]?of[ _]?stock|sold ?out|(un|not )available|discontinued|(on)?backorder|nein|non|否"


def product_columns(names: Sequence[str]) -> dict[str, str]:
    """Choose, in a table of items, the column of ids as `key`, and those of `titles`, `categories` and `stock`."""
    named = headed_roles(names)
    ids = [name for name in names if name.lower() == "id"]
    keys = [named.get("item"), *ids] if "title" in named else [*ids, named.get("item")]  # “Product” may hold names
    key = next(filter(None, keys), names[0])
    details = {"categories": detail_column("category", names), "stock": detail_column("stock", names)}
    rest = [
        name for name in (named.get("title"), named.get("item"), *names) if name not in (None, key, *details.values())
    ]
    found = {"key": key, "titles": next(iter(rest), None), **details}
    return {role: name for role, name in found.items() if name}


def product_texts(names: Sequence[str]) -> list[str]:
    """For the table reader: the columns of a table of items that stay as they are written."""
    return list(product_columns(names).values())


def line_columns(table: Table, item: str, taken: Sequence[str | None]) -> dict[str, str]:
    """Find the columns of a list of ratings that describe its items."""
    names = [name for name in table.frame.columns if name not in (item, *taken)]
    found = {
        "titles": headed_roles([item, *names]).get("title"),
        "categories": detail_column("category", names),
        "stock": detail_column("stock", names),
    }
    return {
        detail: name
        for detail, name in found.items()
        if name and name != item and (detail != "titles" or _describes(table, name, item))
    }


def by_item(table: Table, key: str, column: str, items: "pd.Index[str]", order: Array | None = None) -> "pd.Index[str]":
    """Return each item's cell in the last row that has one, by `order` if that is given; or else an empty text."""
    (keys, key_ids), (values, texts) = cells.ids(table, key), cells.ids(table, column)
    rows = np.flatnonzero((keys >= 0) & (values >= 0))
    rows = rows if order is None else rows[np.argsort(order[rows], kind="stable")]
    value_of = np.full(len(key_ids) + 1, -1)
    value_of[keys[rows]] = values[rows]
    return texts.append(pd.Index([""], dtype="str"))[value_of[key_ids.get_indexer(items)]]


def rows_in_stock(table: Table, column: str) -> Array:
    levels, texts = cells.ids(table, column)
    return np.asarray(np.append(is_in_stock(texts), False)[levels])


def is_in_stock(stock: "pd.Index[str]") -> Array:
    """Read cells of stock: a number above 0, or a word such as “yes”. An empty cell is not in stock."""
    codes, distinct = pd.factorize(stock.fillna(""))
    said_in, said_out = (distinct.str.lower().str.fullmatch(words) for words in (IN_STOCK, OUT_OF_STOCK))
    found = np.array(said_in)
    for at in np.flatnonzero(~(said_in | said_out)).tolist():
        if number := read_number(distinct[at], ".") or read_number(distinct[at], ","):
            found[at] = number.value > 0
        elif not is_missing(distinct[at]):
            raise InputError(f"The stock {quoted(distinct[at])} cannot be read: write a number, or yes or no.")
    return np.asarray(found[codes])


def _describes(table: Table, title: str, item: str) -> bool:
    """Whether the column goes with the item, unlike the title of a review or the name of a user."""
    pairs = table.frame[[item, title]].iloc[:100_000].dropna(subset=item).drop_duplicates()
    return bool(len(pairs) < 1.5 * pairs[item].nunique())
