"""Every column's role. Each rule below gives its reason, and the first one that applies decides."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from svdlab.choices import Role
from svdlab.formats.tables.totals import TOTAL, Column, adds_up
from svdlab.wording import left_out


class ColumnRole(NamedTuple):
    role: Role
    reason: str


MEASURE, TEXT, CHOSEN = ColumnRole("measure", "numbers"), "text", "as you chose"
# A few whole numbers may count 1, 2, 3 by chance. Without a header, they are more likely to be data.
COUNTED_ROWS, COUNTED_ROWS_WITHOUT_HEADER = 5, 20
TEXT_SAMPLE_ROWS = 1000
FIRST_YEAR, LAST_YEAR = 1000, 2200

_ID = (
    r"(?i:(.*[\W_])?(id|ids|zip|zipcode|postcode|isbn|pmid)"
    r"|entrez.*|(gene|sample|user|item|subject|patient)id|编号)|.*[a-z]I[dD]"
)
_COUNTER = r"(?i:index|no\.?|nr\.?|row|#|unnamed: 0|序号)"
GROUP_HEADING = re.compile(r"(?i:label|class|target|cluster|group|species)")
_YEAR = r"(?i:year|yr|jahr|ann[ée]e|a[ñn]o|anno|jaar|rok|год|年份?)"
_CALENDAR = r"(?i:month|day|monat|mois|mes|月份)"
_AXIS = (
    r"(?i:(wave ?length|wave ?number|raman shift|m/z|time|timestamp|date|datum"
    r"|波长|时间|日期)([ _]?[(\[].*|_\w{1,4})?|nm|cm-1)"
)
_GENOMIC = (
    r"(?i:(gene_|tx_|effective_|eff_)?(start|end|stop|length|width|strand|pos|position)|chr|chrom|chromosome|seqnames)"
)
_OF_GENES = re.compile(r"(?i)chr|chrom|chromosome|seqnames|(ensembl_)?(gene|transcript|target)[ _.]?(id|name|symbol)?")


class _Table(NamedTuple):
    """What the rules may look at, beside the column itself."""

    frame: pd.DataFrame
    numeric: Sequence[str]
    has_header: bool


def _are_whole(column: Column, table: _Table | None = None) -> bool:
    return not (column.dropna() % 1).any()


def _are_row_numbers(column: Column, table: _Table) -> bool:
    return _are_whole(column) and column.dropna().is_unique


def _are_groups(column: Column, table: _Table) -> bool:
    return _are_whole(column) and column.nunique() <= column.count() / 2


def _are_years(column: Column, table: _Table) -> bool:
    return _are_whole(column) and bool(column.dropna().between(FIRST_YEAR, LAST_YEAR).all())


def _are_days_or_months(column: Column, table: _Table) -> bool:
    return _are_whole(column) and bool(column.dropna().between(1, 31).all())


def _is_an_axis(column: Column, table: _Table) -> bool:
    """Tell an axis, which comes first and only rises or only falls, from a measured time."""
    in_order = column.is_monotonic_increasing or column.is_monotonic_decreasing
    return in_order and column.name == table.numeric[0] and len(table.numeric) > 1


def _annotates_genes(column: Column, table: _Table) -> bool:
    return any(_OF_GENES.fullmatch(str(name)) for name in (table.frame.index.name, *table.frame.columns[:10]))


def _is_a_total(column: Column, table: _Table) -> bool:
    """Tell whether two or more of the columns on one side of it, from the nearest on, add up to it."""
    rows = table.frame[:TEXT_SAMPLE_ROWS].select_dtypes("number")
    at, values = list(rows.columns).index(str(column.name)), rows.to_numpy(float)
    sums = (np.nancumsum(side, axis=1)[:, 1:] for side in (values[:, :at][:, ::-1], values[:, at + 1 :]))
    return any(adds_up(values[:, [at]], side).all(axis=0).any() for side in sums)


class _HeadingRule(NamedTuple):
    heading: str
    holds: Callable[[Column, _Table], bool]
    result: ColumnRole


# For columns of numbers: a heading that says what they are, if the numbers bear it out.
_HEADING_RULES = (
    _HeadingRule(_ID, _are_whole, ColumnRole("name", "ids")),
    _HeadingRule(_COUNTER, _are_row_numbers, ColumnRole("name", "row numbers")),
    _HeadingRule(GROUP_HEADING.pattern, _are_groups, ColumnRole("group", "groups")),
    _HeadingRule(_YEAR, _are_years, ColumnRole("time", "years")),
    _HeadingRule(_CALENDAR, _are_days_or_months, ColumnRole("time", "dates")),
    _HeadingRule(_AXIS, _is_an_axis, ColumnRole("time", "times or wavelengths")),
    _HeadingRule(_GENOMIC, _annotates_genes, ColumnRole("left-out", "gene annotations")),
    _HeadingRule(f"(?i:{TOTAL})", _is_a_total, ColumnRole("left-out", "sum of other columns")),
)
_ANY_HEADING = re.compile("|".join(rule.heading for rule in _HEADING_RULES))
ROW_NUMBERS = ColumnRole("name", "row numbers, by their values")


def assign_roles(
    frame: pd.DataFrame, numeric: Sequence[str], has_header: bool, chosen: Mapping[str, Role]
) -> dict[str, ColumnRole]:
    """Give each column its role. `numeric` are the columns of numbers, and `chosen` the roles that the user set."""
    table, is_numeric, names = _Table(frame, numeric, has_header), set(numeric), frame.columns.tolist()
    if chosen.keys() >= set(names):  # as in a transposed table
        return {name: MEASURE if chosen[name] == "measure" else ColumnRole(chosen[name], CHOSEN) for name in names}
    roles = {name: MEASURE if name in is_numeric else _role_of_text(frame[name]) for name in names}
    roles |= dict.fromkeys(_counting_columns(table), ROW_NUMBERS)
    for name in filter(_ANY_HEADING.fullmatch, numeric):
        fitting = (rule for rule in _HEADING_RULES if re.fullmatch(rule.heading, name))
        if frame[name].dtype.kind in "iuf":
            roles[name] = next((rule.result for rule in fitting if rule.holds(frame[name], table)), roles[name])
    roles |= dict.fromkeys(_empty_columns(frame), ColumnRole("left-out", "empty"))
    return roles | {name: ColumnRole(role, CHOSEN) for name, role in chosen.items() if name in roles}


def notes_on(roles: Mapping[str, ColumnRole]) -> tuple[str, ...]:
    """Name the columns that are not measures, by their reasons."""
    by_reason: dict[str, list[str]] = {}
    for name, (role, reason) in roles.items():
        if role != "measure":
            by_reason.setdefault(reason, []).append(name)
    return tuple(note for reason, names in by_reason.items() for note in left_out(names, reason))


def _role_of_text(column: Column) -> ColumnRole:
    cells = column.iloc[:: len(column) // TEXT_SAMPLE_ROWS + 1].dropna().astype("str")
    if cells.str.match(r"\d{4}-\d\d(-\d\d|$)|\d\d?[./-]\d\d?[./-]\d{2,4}\b").all():
        return ColumnRole("time", "dates")
    role: Role = "group" if cells.nunique() <= len(cells) / 2 else "name"
    # The user may take “<0.1” or “12 kg” for numbers, so these get a reason of their own.
    return ColumnRole(role, "text among its numbers" if cells.str.match(r"\W{0,2}\d").any() else TEXT)


def _counting_columns(table: _Table) -> Iterator[str]:
    """Find the columns that count the rows in ones, from 0 or 1."""
    if len(table.frame) >= (COUNTED_ROWS if table.has_header else COUNTED_ROWS_WITHOUT_HEADER):
        start = table.frame[:COUNTED_ROWS].select_dtypes("integer")
        values = start.to_numpy()
        for name in start.columns[np.isin(values[0], (0, 1)) & (np.diff(values, axis=0) == 1).all(axis=0)]:
            if (np.diff(table.frame[name]) == 1).all():
                yield name


def _empty_columns(frame: pd.DataFrame) -> list[str]:
    suspects = frame.columns[frame[:1].isna().to_numpy()[0]] if len(frame) > 2 else ()
    return [name for name in suspects if frame[name].isna().all()]
