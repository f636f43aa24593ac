"""Whether a table of ratings is a list or a grid, and which column is which. docs/recommender.md states the rules."""

from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
import pandas as pd

from svdlab.choices.recommender import Meaning, RatingsLayout
from svdlab.core.arrays import Array
from svdlab.errors import AmbiguousInput, InputError
from svdlab.formats.ratings import cells
from svdlab.formats.ratings.headings import (
    WIDEST_LIST,
    IdColumns,
    column_called,
    columns_headed_as,
    detail_column,
    may_rate,
    roles_by_name,
)
from svdlab.formats.tables import Table
from svdlab.formats.tables.table import unnamed
from svdlab.wording import LISTED_NAMES, listed, quoted

NONE = "none"
ROLES = ("user", "item", "rating", "time", "order")
AS_GRID = {"a grid with a column for each item": ("layout", "grid")}

# A number up to the first may be a rating or an id. One from the second on is a time, in seconds or as 20240131.
HIGHEST_RATING, EARLIEST_TIME = 10, 10_000_000

# The levels of a scale from 0 to 10 in half steps.
MOST_LEVELS = 21

# In fewer rows than this, all ids may be the same, or all different, by chance.
ENOUGH_ROWS = 40


@dataclass(frozen=True)
class RatingColumns:
    """How a table holds its ratings.

    Columns go by name or by place from 1. None leaves a choice to the reader, and “none” says that there is no such
    column.
    """

    layout: RatingsLayout | None = None
    user: str | None = None
    item: str | None = None
    rating: str | None = None
    time: str | None = None
    order: str | None = None
    meaning: Meaning | None = None

    @property
    def id_columns(self) -> IdColumns:
        return IdColumns(self.user, self.item)

    def as_options(self) -> dict[str, str | None]:
        """Return these choices under the names that the commands and the library give them."""
        columns = {f"{role}_column": getattr(self, role) for role in ROLES}
        return {"layout": self.layout, **columns, "values": self.meaning}

    def __str__(self) -> str:
        if self.layout == "grid":
            return f"a grid with a row for each user and a column for each item{', of counts' * self.are_counts}"
        roles = {"user": self.user, "item": self.item, "count" if self.are_counts else "rating": self.rating}
        roles |= {"time": self.time, "order": None if self.order == self.user else self.order}
        shown = [f"{role} {quoted(name)}" for role, name in roles.items() if name]
        return f"a list with {', '.join(shown)}{'' if self.rating else ' and no ratings'}"

    @property
    def are_counts(self) -> bool:
        return self.meaning == "counts"


DETECTED = RatingColumns()


def detect_columns(table: Table, overrides: RatingColumns = DETECTED) -> tuple[RatingColumns, tuple[str, ...]]:
    """Fill in what the overrides leave open, with a note on what had to be guessed."""
    if table.is_sparse:
        return RatingColumns("grid", meaning=overrides.meaning or "ratings"), ()
    names = table.frame.columns.tolist()
    headings = _filled_columns(table) if table.how.header else []
    named = roles_by_name(headings)
    named |= {role: name for name, role in table.options.roles if role == "time"}
    chosen_roles = _chosen_roles(table, overrides)
    order = chosen_roles.pop("order", detail_column("order", headings))
    if order and "item" in named and order not in chosen_roles.values():
        named.setdefault("user", order)  # with no customers, each order stands for one
    layout, doubt = overrides.layout or _evident_layout(table, named, order, chosen_roles), ""
    if not layout:
        layout = "list" if _looks_like_list(table) else "grid"
        if len(names) + bool(table.how.header) > 2 and len(names) <= 4:
            doubt = f"If it is a {'grid' if layout == 'list' else 'list'}, set the layout."
    if layout == "grid":
        user = chosen_roles["user"] if "user" in chosen_roles else _grid_users(table, named.get("user"))
        found = RatingColumns("grid", user, meaning=overrides.meaning or "ratings")
    else:
        roles = {role: name for role, name in named.items() if name not in chosen_roles.values()}
        if "rating" not in roles and "count" in roles:
            roles["rating"] = roles["count"]
        roles_given: dict[str, str | None] = {**roles, **chosen_roles}
        for role in sorted(roles.keys() & {"user", "item"} - chosen_roles.keys()):
            _require_plausible_ids(table, role, roles[role], headings)
        found = _list_columns(table, roles_given, order)
        found = replace(found, meaning=overrides.meaning or _meaning(table, found.rating, named))
        if found.are_counts and order not in (found.item, found.rating, found.time):
            found = replace(found, order=order)
        guessed = {found.user, found.item, found.rating} - {None, *roles_given.values()}
        if guessed and (table.how.header or (found.rating in guessed and found.are_counts)):
            doubt = "If that is wrong, set the columns, or what the values mean."
        elif found.time and not table.how.header and found.time != names[0]:
            doubt = ""  # no grid has a column of times among its items
    return found, (f"{table.name} is read as {found}. {doubt}",) if doubt else ()


def _filled_columns(table: Table) -> list[str]:
    """Leave out the empty columns. An export has one for SKUs or customers even if the shop keeps none."""
    empty = {name for name, role in table.roles.items() if role.reason == "empty"}
    return [name for name in table.frame.columns if name not in empty]


def _chosen_roles(table: Table, overrides: RatingColumns) -> dict[str, str | None]:
    names, chosen_roles = table.frame.columns.tolist(), {}
    for role in ROLES:
        if (wanted := getattr(overrides, role)) is not None:
            chosen_roles[role] = column_called(wanted, names)
            if not chosen_roles[role] and wanted != NONE:
                raise InputError(f"{table.name} has no column {quoted(wanted)}: choose from {listed(names)}.")
    if len(chosen := [name for role, name in chosen_roles.items() if name and role != "order"]) > len(set(chosen)):
        raise InputError(f"One column of {table.name} has two roles: choose a different one for each.")
    return chosen_roles


def _readings(table: Table, role: str, columns: list[str]) -> dict[str, tuple[str, object]]:
    """Offer each column for a role. It goes by its place, since a page's link holds nothing from the file."""
    places = {name: str(place) for place, name in enumerate(table.frame.columns, 1)}
    return {f"{role}s in {quoted(name)}": (f"{role}_column", places[name]) for name in columns[:LISTED_NAMES]}


def _require_plausible_ids(table: Table, role: str, column: str, headings: list[str]) -> None:
    """Ask if a heading's ids never repeat or never change, as `item_id` does where it numbers a shop's order lines."""
    rows, columns = table.shape[0], columns_headed_as(role, headings)
    if len(columns) < 2 or rows < ENOUGH_ROWS or (count := table.frame[column].nunique()) not in (1, rows):
        return
    if others := [name for name in columns if 1 < table.frame[name].nunique() < rows]:
        raise AmbiguousInput(
            f"In {table.name}, {quoted(column)} is {'the same' if count == 1 else 'different'} in every row, so it "
            f"may not hold the {role}s.",
            _readings(table, role, [*others, column]),
        )


def _grid_users(table: Table, headed: str | None) -> str | None:
    """Find a grid's column of users. One that mostly repeats, such as a survey's “anonymous”, would merge its rows."""
    column, names = headed or _row_names(table), table.frame.columns.tolist()
    if not column or 2 * _repeats(table, [column]) <= table.shape[0]:
        return column
    if numbers_the_rows(table, names[0]):
        return str(names[0])
    texts = [name for name in names[:WIDEST_LIST] if name == column or cells.numeric_sample(table, name) is None]
    raise AmbiguousInput(
        f"{table.name} is read as a grid, but most rows repeat another's {quoted(column)}.",
        {"a user in each row": ("user_column", NONE), **_readings(table, "user", texts), "a list": ("layout", "list")},
    )


def _evident_layout(
    table: Table, named: dict[str, str], order: str | None, chosen_roles: dict[str, str | None]
) -> RatingsLayout | None:
    if chosen_roles.get("item") or chosen_roles.get("rating"):
        return "list"
    if table.how.row_names:
        return "grid"
    # “Film” may head a grid's first column, and “Book” any other.
    if {"user", "item"} <= named.keys() and (table.shape[1] <= 4 or _repeats(table, [named["user"]])):
        return "list"
    if table.shape[1] > WIDEST_LIST:
        return "grid"
    buyer = named.get("user", order)
    if buyer and ("count" in named or table.shape[1] <= 4) and 2 * _repeats(table, [buyer]) > table.shape[0]:
        return "list"
    return "list" if "rating" in named or {"item", "count"} <= named.keys() else None


def _looks_like_list(table: Table) -> bool:
    names, width = table.frame.columns.tolist(), table.shape[1]
    if width < 2:
        raise InputError(f"{table.name} has one column, and ratings need a user and an item: check the separator.")
    first, second, *rest = columns = [cells.numeric_sample(table, name) for name in names]
    if second is None or cells.are_codes_in(table, names[1]):
        is_one_row_each = not _repeats(table, names[:1]) and not _repeats(table, names[1:2])
        return not (is_one_row_each and sum(column is not None for column in rest) > 2)
    if not _are_ids(second):
        return _misplaced_ratings(table) is not None
    if table.how.header and _row_names(table) and not _repeats(table, names[:1]):
        return names[0] == unnamed(0) and _ids_stand_out(columns[1:])  # a list with row numbers
    if first is None:
        return width == 2 or bool(_repeats(table, names[:1]))
    if width == 2:
        return not table.how.header or max(first.max(), second.max()) > HIGHEST_RATING
    if _misplaced_ratings(table) or any(column is None or _are_times(column) for column in columns[2:]):
        return True
    if table.how.header and _row_names(table) and 2 * _repeats(table, names[:1]) >= table.shape[0]:
        return True  # ids by their heading, and a grid would have each once
    if not _are_ids(first) or (_row_names(table) and table.shape[0] > HIGHEST_RATING):
        return False
    if max(first.max(), second.max()) > HIGHEST_RATING:
        return width <= 4 or _ids_stand_out(columns)
    in_order = (np.diff(first) >= 0).all() or (np.diff(second) >= 0).all()
    is_full = all(column is not None and (column > 0).all() for column in columns)
    return width == 3 and not _repeats(table, names[:2]) and bool(in_order or is_full)


def _ids_stand_out(columns: list[Array | None]) -> bool:
    """Whether the first two are whole numbers far above the others, whereas a grid's columns share one scale."""
    ids = [column.max() for column in columns[:2] if column is not None and _are_ids(column)]
    rest = [np.nan_to_num(column).max() for column in columns[2:] if column is not None and not _are_times(column)]
    return len(ids) == 2 and bool(rest) and max(ids) > max(HIGHEST_RATING, 2 * max(rest))


def _row_names(table: Table) -> str | None:
    """A grid's first column, if it names the users."""
    names = table.frame.columns.tolist()
    if table.how.row_names or len(names) < 2:
        return None
    texts = [name for name in names[:3] if (found := cells.numeric_sample(table, name)) is None or _are_times(found)]
    if texts:
        return str(next((name for name in texts if not _is_time(table, name)), texts[0]))
    if table.how.header and (not may_rate(names[0]) or "user" in roles_by_name(names[:1])):
        return str(names[0])
    first, second = cells.numeric_sample(table, names[0]), cells.numeric_sample(table, names[1])
    assert first is not None and second is not None
    stands_out = first.max() > max(HIGHEST_RATING, np.nan_to_num(second).max()) or (np.diff(first) == 1).all()
    names_users = _are_ids(first) and len(first) > 5 and stands_out and not _repeats(table, names[:1])
    return str(names[0]) if names_users else None


def _list_columns(table: Table, roles: dict[str, str | None], orders: str | None) -> RatingColumns:
    """Roles that no heading or option gives go by position. Beside known users, a column of `orders` comes last."""
    if not (roles or table.how.header) and (order := _misplaced_ratings(table)):
        roles = dict(zip(("user", "item", "rating"), order, strict=True))
    taken = [name for role, name in roles.items() if role != "title"]
    free = [name for name in _filled_columns(table) if name not in taken]
    free.sort(key=lambda name: name == orders and "user" in roles)
    lacking = sum(not roles.get(role) for role in ("user", "item"))
    if table.how.header and 0 < lacking < len(free) and numbers_the_rows(table, free[0]):
        free.pop(0)
    if 0 < lacking < len(free) and "time" not in roles and _is_date(table, free[0]):
        roles = roles | {"time": free.pop(0)}
    if 0 < lacking < len(free) and table.how.header:
        _require_evident_ids(table, roles, free, orders)
    user, item = (roles.get(role) or (free.pop(0) if free else None) for role in ("user", "item"))
    if not (user and item):
        raise InputError(f"{table.name} needs a column of users and one of items: check the separator and the columns.")
    time = roles.get("time", None if table.how.header else next((n for n in free if _is_time(table, n)), None))
    numeric = [name for name in free if cells.numeric_sample(table, name) is not None and not _is_time(table, name)]
    candidates = [name for name in numeric if may_rate(name)] if table.how.header else numeric[:1]
    if "rating" not in roles and len(candidates) > 1:
        raise AmbiguousInput(
            f"Any of {listed(candidates)} may hold the ratings in {table.name}.",
            _readings(table, "rating", candidates) | {"no ratings": ("rating_column", NONE)} | AS_GRID,
        )
    return RatingColumns("list", user, item, roles.get("rating", next(iter(candidates), None)), time)


def _require_evident_ids(table: Table, roles: dict[str, str | None], free: list[str], orders: str | None) -> None:
    """Ask which column holds the users or the items, where neither a heading nor the order of the columns tells."""
    lacking = [role for role in ("user", "item") if not roles.get(role)]
    guesses = free[: len(lacking)]
    guessed = roles | dict(zip(lacking, guesses, strict=True))
    places = table.frame.columns.get_indexer(pd.Index([guessed.get(role) for role in ROLES[:3]]))
    is_in_place = (np.diff(places) == 1).all() or all(
        places[ROLES.index(role)] == ROLES.index(role) for role in lacking
    )
    if is_in_place and not (orders and orders in (roles.get("user"), *guesses)):
        return
    fitting = [
        name
        for name in free[:WIDEST_LIST]
        if (name != orders or "user" in lacking) and not _is_date(table, name)
        if (values := cells.numeric_sample(table, name)) is None or _are_ids(values)
    ]
    # Numbers in the last place may be the ratings.
    has_ratings = "rating" not in roles and bool(fitting) and cells.numeric_sample(table, fitting[-1]) is not None
    if len(fitting) > len(lacking) + has_ratings or (fitting and fitting[: len(lacking)] != guesses):
        raise AmbiguousInput(
            f"No heading in {table.name} shows which column holds the {lacking[0]}s.",
            _readings(table, lacking[0], [*fitting, guesses[0]]) | AS_GRID,
        )


def numbers_the_rows(table: Table, column: str) -> bool:
    return column.lower() in (unnamed(0), "unnamed: 0", "id", "index", "row") and not _repeats(table, [column])


def _misplaced_ratings(table: Table) -> tuple[str, ...] | None:
    """User, item and rating, where the ratings come first or second: only the other two tell the rows apart."""
    names = table.frame.columns[:3].tolist()
    if len(names) < 3 or not 2 * MOST_LEVELS < table.shape[0] < 5 * _repeats(table, names[:2]):
        return None
    for user, item, rating in permutations(names):
        values, *others = (cells.numeric_sample(table, name) for name in (rating, user, item))
        fits = all(column is None or (_are_ids(column) and not _are_times(column)) for column in others)
        if fits and values is not None and names.index(user) < names.index(item) and rating != names[2]:
            is_scale = not _are_ids(values) or len(np.unique(values)) <= MOST_LEVELS
            if is_scale and 20 * _repeats(table, [user, item]) < table.shape[0]:
                return user, item, rating
    return None


def _meaning(table: Table, column: str | None, named: dict[str, str]) -> Meaning:
    """Unnamed values are counts if they are positive, and the largest is far above most."""
    if column is None or column == named.get("count"):
        return "counts"
    if column == named.get("rating") or (values := cells.numeric_sample(table, column)) is None:
        return "ratings"
    values = values[np.isfinite(values)]
    has_long_tail = len(values) and values.min() > 0 and np.quantile(values, 0.99) > 4 * np.quantile(values, 0.75)
    return "counts" if has_long_tail else "ratings"


def _repeats(table: Table, columns: list[str]) -> int:
    """Count the rows that repeat an earlier one in these columns."""
    return int(table.frame.duplicated(columns).sum())


def _are_ids(values: Array) -> bool:
    """Whole numbers, with hardly a gap."""
    present = values[np.isfinite(values)]
    return len(present) >= 0.98 * len(values) and not (present % 1).any() and bool((present >= 0).all())


def _are_times(values: Array) -> bool:
    return bool(np.mean(values >= EARLIEST_TIME) > 0.9)


def _is_time(table: Table, column: str) -> bool:
    if (values := cells.numeric_sample(table, column)) is not None:
        return _are_times(values)
    return _is_date(table, column)


def _is_date(table: Table, column: str) -> bool:
    if cells.numeric_sample(table, column) is not None:
        return False
    first = cells.ids(table, column)[1][:20]
    return bool(first.str.contains(r"\d[-/. ].*\d\d").all()) and cells.dates(first) is not None
