"""Missing values: which rows and columns to drop for them, or how to fill them."""

from itertools import compress

import numpy as np

from svdlab.core.arrays import Array
from svdlab.errors import InputError
from svdlab.formats.tables import Table
from svdlab.jobs.observations.preparation import Preparation
from svdlab.progress import Progress
from svdlab.wording import left_out, quoted


def has_missing_values(table: Table) -> bool:
    return bool(table.frame[table.with_role("measure")].isna().any(axis=None))


def dropped_rows_note(rows: int, kept: int) -> str:
    return f"Rows left out for their missing values: {rows - kept:,} of {rows:,}."


def without_gaps(
    table: Table, gaps: Array, columns: list[str], how: Preparation, notes: list[str]
) -> tuple[Array, Array]:
    """Choose the rows and the columns to keep, as two masks."""
    kept = np.ones(len(columns), bool) if how.impute or how.columns else _fullest_columns(gaps)
    reason = "missing in too many rows; imputing keeps them" if how.method == "pca" else "missing in too many rows"
    notes += left_out(list(compress(columns, ~kept)), reason)
    whole: Array = ~np.asarray(gaps.all(axis=1) if how.impute else gaps[:, kept].any(axis=1))
    worst = quoted(columns[int(np.argmax(gaps.sum(axis=0) * kept))])
    if whole.sum() < 2:
        raise InputError(f"{table.name} has under two rows without missing values: leave out {worst}, or impute.")
    if not whole.all():
        advice = " That is most of the table: leave that column out, or impute." if whole.mean() < 0.5 else ""
        notes.append(f"{dropped_rows_note(len(whole), int(whole.sum()))} Most are missing in {worst}.{advice}")
    return whole, kept


def _fullest_columns(gaps: Array) -> Array:
    """Keep all columns if most rows are complete. If not, keep the fullest ones, as many as leave the most cells."""
    (count, width), order = gaps.shape, np.argsort(gaps.sum(axis=0), kind="stable")
    first_gaps = np.where(gaps.any(axis=1), gaps[:, order].argmax(axis=1), width)
    complete, widths = count - np.cumsum(np.bincount(first_gaps, minlength=width))[:width], np.arange(1, width + 1)
    cells = np.where((complete > count / 2) & (widths > 1), complete * widths, 0)
    return np.asarray(np.argsort(order) <= (width if cells[-1] or not cells.any() else cells.argmax()))


def imputed(values: Array, notes: list[str], progress: Progress) -> Array:
    """Fill the missing cells. A column without negative values gets none, so that its logarithm can be taken."""
    from svdlab.core.imputation import impute_missing

    if not (missing := int(np.isnan(values).sum())):
        return values
    filled, rank = impute_missing(values, progress=progress)
    notes.append(f"Missing cells filled from a model of rank {rank}: {missing:,}.")
    return np.asarray(np.maximum(filled, np.where(np.nanmin(values, axis=0) < 0, -np.inf, 0)))
