"""Rows of totals, subtotals and means. One is left out only if its figures bear that out."""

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
# With \w or \s in it, pandas would match this in Python and take fifteen times as long.
_LABEL = f"[ \t\u00a0\u3000]*({TOTAL}|({_OTHER_SUMMARY})([ :].{{0,20}})?)[ \t\u00a0\u3000]*"

LABEL_COLUMNS, CHECKED_COLUMNS = 3, 20
# Published figures are rounded, so that their sum is a little off.
ROUNDING = 5e-3


def adds_up(figures: Array, sums: Array, tolerance: float = ROUNDING) -> Array:
    return np.asarray(np.isclose(figures, sums, tolerance, 0) | np.isnan(figures))


def totals_rows(body: pd.DataFrame) -> tuple[list[int], list[int]]:
    """Return the numbers of the rows that summarise others, and of those that are only called so."""
    if len(body) < 3:
        return [], []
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
