"""Which items a list may hold."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.errors import InputError
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.ratings import cells
from svdlab.formats.ratings.headings import detail_column, headed_roles, may_rate
from svdlab.formats.ratings.products import IN_STOCK, OUT_OF_STOCK, is_in_stock, rows_in_stock
from svdlab.formats.ratings.reading import NamedRatings
from svdlab.formats.source import Source
from svdlab.formats.tables import Table, TableOptions, read_table
from svdlab.formats.tables.options import NO_SEPARATOR
from svdlab.jobs.recommender.finding import items_called
from svdlab.wording import listed, quoted

# A wider table is searched for its ids in this many columns.
SEARCHED_COLUMNS = 100


@dataclass(frozen=True)
class Rules:
    """What no list may hold: these items and categories, those in the table `exclude`, and what is not in stock.

    `in_stock` goes by the model's own column of stock, and `stock` by a table.
    """

    items: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    exclude: Source | None = None
    in_stock: bool = False
    stock: Source | None = None


NO_RULES = Rules()


@dataclass(frozen=True, eq=False)
class Allowed:
    """Marks the items that the rules let through. Without rules, `items` is None."""

    items: Array | None = None
    notes: tuple[str, ...] = ()


EVERYTHING = Allowed()


def apply_rules(data: NamedRatings, rules: Rules, *, limits: Limits = COMMAND_LIMITS) -> Allowed:
    if rules == NO_RULES:
        return EVERYTHING
    allowed, notes = np.ones(len(data.items), bool), list[str]()
    allowed[items_called(data, rules.items)] = False
    if rules.categories:
        allowed &= ~_in_categories(data, rules.categories)
    if rules.exclude:
        allowed &= ~_named_in(rules.exclude, data, notes, limits, by_stock=False)
    if rules.stock:
        allowed &= _named_in(rules.stock, data, notes, limits, by_stock=True)
    elif rules.in_stock:
        if data.stock is None:
            raise InputError("These items have no column of stock: give a table of what is in stock.")
        allowed &= is_in_stock(data.stock)
    if not allowed.any():
        raise InputError("The rules leave no item to recommend: exclude less, or check the stock.")
    return Allowed(allowed, tuple(notes))


def categories_of(data: NamedRatings) -> "pd.Series[str]":
    """List each item's categories, indexed by its place. A cell may hold several, as in “Comedy|Drama”."""
    if data.categories is None:
        return pd.Series([], dtype="str")
    each = pd.Series(data.categories)
    each = each.str.split("|").explode().astype("str").str.strip() if each.str.contains(r"\|").any() else each
    return each[each != ""]


def _in_categories(data: NamedRatings, wanted: tuple[str, ...]) -> Array:
    known = categories_of(data)
    if known.empty:
        raise InputError("These items have no categories: add a column called category, or a table of items with one.")
    keys, marked = known.str.lower(), np.zeros(len(data.items), bool)
    for name in wanted:
        if not (members := (keys == _key(pd.Index([name], dtype="str"))[0]).to_numpy()).any():
            near = known[keys.str.contains(name.lower().strip(), regex=False)]
            choices = listed((known if near.empty else near).value_counts().index.tolist())
            raise InputError(f"There is no category {quoted(name)}: choose from {choices}.")
        marked[known.index[members]] = True
    return marked


def _named_in(source: Source, data: NamedRatings, notes: list[str], limits: Limits, *, by_stock: bool) -> Array:
    """Mark the items that a table names by id, name or category. `by_stock` skips the rows that have no stock."""
    names = pd.concat([pd.Series(data.items if data.titles is None else data.titles), categories_of(data)])
    keys = _key(pd.Index(names, dtype="str"))
    table, column = _naming_column(source, data.items, keys, limits)
    codes, written = cells.ids(table, column)
    if by_stock and (stock := detail_column("stock", table.frame.columns.tolist()) or _amount_column(table, column)):
        codes = codes[rows_in_stock(table, stock)]
    written = written[np.unique(codes[codes >= 0])]
    if not by_stock and (category := detail_column("category", table.frame.columns.tolist())):
        kinds, texts = cells.ids(table, category)  # a row with a category and no item stands for all of that
        written = written.union(texts[np.unique(kinds[(codes < 0) & (kinds >= 0)])])
    notes += table.notes
    marked, others = cells.is_among(data.items, written), written[~cells.is_among(written, data.items)]
    marked[names.index[cells.is_among(keys, _key(others))]] = True
    if len(unknown := others[~cells.is_among(_key(others), keys)]):
        notes.append(f"{source.name} names what the model does not have: {listed(unknown.tolist())}.")
    return marked


def _naming_column(source: Source, ids: "pd.Index[str]", keys: "pd.Index[str]", limits: Limits) -> tuple[Table, str]:
    """Read a table, and find its column of items: the one whose heading says so, or else that names the most."""

    def read(separator: str | None, header: bool) -> Table:
        options = TableOptions(separator=separator, header=header, row_names=False)
        return read_table(source, options, keep_text=list, limits=limits)

    def known(texts: "pd.Index[str]") -> tuple[int, int]:
        """Count the texts that are ids, and those that are names or categories."""
        return int(cells.is_among(texts, ids).sum()), int(cells.is_among(_key(texts), keys).sum())

    found: list[tuple[tuple[bool, int, int], Table, str]] = []
    for separator in None, NO_SEPARATOR:  # a name with a space or a comma in it is not two cells
        try:
            table = read(separator, False)
            first = cells.plain_ids(pd.Index(table.frame.iloc[0].dropna().astype("str")))
            if table.shape[0] == 1 and max(known(first)) > 1:  # a list typed on one line
                table = replace(table, cells=pd.DataFrame({"item": first}))
            elif table.shape[0] > 1 and not any(known(first)):
                table = read(separator, True)
        except InputError:
            if separator is not None and not found:
                raise
            continue
        headings = table.frame.columns.tolist()[:SEARCHED_COLUMNS]
        for name in headings:
            by_id, by_name = known(cells.ids(table, name)[1])
            is_headed = name == headed_roles(headings).get("item") and by_id + by_name > 0
            found.append(((is_headed, by_id + by_name, by_id), table, name))
        if any(merit[0] for merit, *_ in found):  # a heading settles it
            break
    merit, table, column = max(found, key=lambda each: each[0])
    if not any(merit):
        raise InputError(f"{source.name} names no item or category of the model: list ids such as {quoted(ids[0])}.")
    return table, column


def _amount_column(table: Table, key: str) -> str | None:
    """Find a stock table's column of amounts where no heading says “stock”.

    It is a quantity, or holds only words such as “sold out”, or is the table's only column of numbers.
    """
    names = table.frame.columns.tolist()
    if count := headed_roles(names).get("count"):
        return count
    for name in names[:SEARCHED_COLUMNS]:
        words = cells.ids(table, name)[1].str.lower()
        if name != key and len(words) and words.str.fullmatch(f"{IN_STOCK}|{OUT_OF_STOCK}").all():
            return name
    others = [
        name for name in names if name != key and may_rate(name) and cells.numeric_sample(table, name) is not None
    ]
    return others[0] if len(others) == 1 else None


def _key(texts: "pd.Index[str]") -> "pd.Index[str]":
    """Write names so that they compare equal in any case and spacing."""
    return cells.plain_ids(texts).str.strip().str.lower()
