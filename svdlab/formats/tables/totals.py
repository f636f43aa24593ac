"""Rows of totals, subtotals, means and other statistics. One is left out only if its figures bear that out."""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from svdlab.core.arrays import Array
from svdlab.formats.tables.numbers import is_number, rough_value

Column: TypeAlias = "pd.Series[Any]"

_SUM = (
    r"sub-?totals?|sous-total|totals?|totale[sn]?|totaal|totalt|sum|summa|suma|soma|somme|[a-zäöüß]*summe|"
    r"gesamt[a-zäöüß]*|insgesamt|razem|ogółem|celkem|yhteensä|toplam|i alt|итого|всего|합계|소계"
)
_SUM_UNSPACED = "合计|总计|小计|合計|總計|総計|小計"
TOTAL = rf"(.{{0,30}}[ _(])?({_SUM})([ _:.)*].{{0,30}})?|.{{0,20}}({_SUM_UNSPACED}).{{0,3}}"
_OTHER_SUMMARY = "all|overall|mean|average|mittelwert|durchschnitt|moyenne|promedio|平均值?"
# What may stand beside the mean below a table, by its label. Each gets the known figures of one column.
_STATISTICS: dict[str, Callable[[Array], Any]] = {
    r"s\.?d\.?|st(an)?d(ard|\.)? ?(dev(iation|\.)?|abw(eichung|\.)?)?|st\.? ?dev(\.s)?": lambda x: x.std(ddof=1),
    r"s\.?e\.?m?|standard error": lambda x: x.std(ddof=1) / len(x) ** 0.5,
    r"var(iance)?": lambda x: x.var(ddof=1),
    r"min(imum|\.)?": np.min,
    r"max(imum|\.)?": np.max,
    r"median": np.median,
    r"n|count": len,
}
# With \w or \s in it, pandas would match this in Python and take fifteen times as long.
_LABEL = f"[ \t\u00a0\u3000]*({TOTAL}|({_OTHER_SUMMARY})([ :].{{0,20}})?)[ \t\u00a0\u3000]*"

LABEL_COLUMNS, CHECKED_COLUMNS = 3, 20
# Published figures are rounded, so that their sum is a little off. A deviation often has only one or two digits.
ROUNDING, SPREAD_ROUNDING = 5e-3, 0.06


def adds_up(figures: Array, sums: Array, tolerance: float = ROUNDING) -> Array:
    return np.asarray(np.isclose(figures, sums, tolerance, 0) | np.isnan(figures))


def totals_rows(body: pd.DataFrame) -> tuple[list[int], list[int]]:
    """Return the numbers of the rows that summarise others, and of those that are only called so."""
    if len(body) < 3:
        return [], []
    if statistics := _statistics_rows(body):
        totals, only_called_so = totals_rows(body.drop(index=statistics))
        if totals:
            return sorted(totals + statistics), only_called_so
    labelled, is_unlabelled_end = _labelled(body), pd.isna(body.iloc[-1, 0]) and not is_number(str(body.iloc[1, 0]))
    candidates = np.union1d(labelled, [len(body) - 1]) if is_unlabelled_end else labelled
    if not len(candidates):
        return [], []
    figures = body.iloc[:, :CHECKED_COLUMNS].apply(_rough).to_numpy()
    data = np.nan_to_num(figures)
    data[candidates] = 0
    running = np.vstack([np.zeros(data.shape[1]), np.cumsum(data, axis=0)])
    known = ~np.isnan(np.delete(figures, candidates, axis=0))
    mean, edges, found = running[-1] / np.maximum(known.sum(axis=0), 1), [0, *candidates, len(body)], []
    for before, row, after in zip(edges, edges[1:], edges[2:], strict=False):
        filled = ~np.isnan(figures[row]) & known.any(axis=0)
        blocks = running[row] - running[before], running[after] - running[row], running[-1]
        if row in labelled:  # some columns may hold shares or means, which do not add up
            agreeing = [adds_up(figures[row], sums) | adds_up(figures[row], mean) for sums in blocks]
            needed = 2 if filled.sum() == 2 else filled.sum() / 2
            holds = any(agrees[filled].sum() >= needed for agrees in agreeing)
        else:
            holds = adds_up(figures[row], running[-1], 1e-9)[filled].all()
        # Figures stand right of their label. What stands left of it is an id, such as 3 after 1 and 2.
        after_label = np.arange(len(filled)) > np.argmax(np.isnan(figures[row]))
        if holds and figures[row, filled & after_label].any():
            found.append(row)
    return body.index[found].tolist(), body.index[np.setdiff1d(labelled, found)].tolist()


def _statistics_rows(body: pd.DataFrame) -> list[int]:
    """Find the deviations, extremes and the like beside the mean in a table's last rows, if each figure agrees."""
    formulas, end, has_mean = dict[int, Callable[[Array], Any]](), len(body), False
    for cell in body.iloc[: -2 * len(_STATISTICS) : -1, 0].tolist():
        label = str(cell).strip(" :").lower()
        formula = next((formula for name, formula in _STATISTICS.items() if re.fullmatch(name, label)), None)
        if not (formula or re.fullmatch(_LABEL, label)):
            break
        end, has_mean = end - 1, has_mean or bool(re.match(_OTHER_SUMMARY, label))
        formulas |= {end: formula} if formula else {}
    if not (formulas and has_mean):
        return []
    columns = [x for x in body.iloc[:, 1:CHECKED_COLUMNS].apply(_rough).to_numpy().T if np.isfinite(x[:end]).sum() > 2]
    found = []
    for row, formula in formulas.items():
        pairs = [(x[row], formula(x[:end][np.isfinite(x[:end])])) for x in columns if np.isfinite(x[row])]
        tolerance = ROUNDING if formula in (np.min, np.max, len) else SPREAD_ROUNDING
        if pairs and all(adds_up(figure, computed, tolerance) for figure, computed in pairs):
            found.append(row)
    return body.index[found].tolist()


def _labelled(body: pd.DataFrame) -> Array:
    """Find the positions of the rows that are called a total in one of the first columns."""
    called = np.zeros(len(body), bool)
    for _, column in body.iloc[:, :LABEL_COLUMNS].items():
        if column.dtype.kind not in "iuf":
            cells = column if isinstance(column.dtype, pd.CategoricalDtype) else column.astype("str")
            called |= cells.str.fullmatch(_LABEL, case=False, na=False).to_numpy(bool)
    return np.flatnonzero(called)


def _rough(column: Column) -> Column:
    if column.dtype.kind in "iuf":
        return column.astype(float)
    codes, distinct = pd.factorize(column)
    return pd.Series(np.array([*(rough_value(str(cell)) for cell in distinct), np.nan])[codes], column.index)
