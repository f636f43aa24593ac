"""Guesses at what a table holds. The pages start from them, and the commands only mention them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from svdlab.choices.observations import Method, Preset
from svdlab.core.arrays import Array
from svdlab.core.sampling import sample_rows
from svdlab.formats.tables import Table
from svdlab.jobs.observations.names import own_names

MANY_VARIABLES = 100  # counts of genes and points of spectra come in hundreds or more
SAMPLED = 200
MOST_LEVELS = 10  # a column of numbers with no more values than this may be answers on a scale
_SPECTRAL_AXIS = re.compile(r"(?i)wave|raman|m/z|波长|nm|cm-1")


def observations_are_columns(table: Table) -> bool:
    """Tell genes × samples, or wavelengths × spectra: many named rows, under columns that are much alike."""
    if table.is_sparse or table.faults:
        return False
    measures = table.with_role("measure")
    if any(_are_groups([words.get(name, "") for name in measures]) for words in table.column_groups.values()):
        return True
    if len(measures) < 3 or table.shape[0] < max(MANY_VARIABLES, 2 * len(measures)):
        return False
    if any(map(_SPECTRAL_AXIS.match, [str(table.frame.index.name), *table.with_role("time")])):
        return True
    if own_names(table) is None or len(measures) < 4 or table.shape[0] < 5 * MANY_VARIABLES:
        return False
    part = table.frame[measures[:SAMPLED]].iloc[sample_rows(table.shape[0], 2000)].astype(float)
    sizes = part.abs().quantile(0.75)
    alike = part.rank().corr().to_numpy()[np.triu_indices(part.shape[1], 1)]
    return bool(sizes.max() < 10 * sizes.min() and np.median(np.nan_to_num(alike)) > 0.7)


def _are_groups(words: Sequence[str]) -> bool:
    """Tell the samples' groups from the variables' units: each group has several members, and no unit's signs."""
    return len(words) > 2 and min(Counter(words).values()) > 1 and not re.search(r"[/%°µ(\[]", "".join(words))


def transposed(table: Table) -> Table:
    return replace(table, options=replace(table.options, transpose=True)).transposed()


def preset_for(values: Array) -> Preset | None:
    """Recognise sequencing counts by whole numbers of very different sizes, and spectra by their smoothness."""
    if values.shape[1] < MANY_VARIABLES:
        return None
    rows = np.nan_to_num(values[sample_rows(len(values), min(SAMPLED, 1_000_000 // values.shape[1] + 3))])
    centred = rows - rows.mean(axis=0)
    near, far = (np.abs(centred[:, lag:] - centred[:, :-lag]).mean() for lag in (1, rows.shape[1] // 4))
    if near < 0.35 * far:
        return "spectra"
    means = rows.mean(axis=0)
    if rows.min() < 0 or not means.any() or np.mean(rows[rows > 0] % 1 == 0) < 0.5:
        return None
    low, high = np.percentile(means[means > 0], [10, 99])
    return "counts" if high > max(8 * low, 50) else None


def fitting_preset(table: Table) -> Preset | None:
    measures = table.with_role("measure")
    return preset_for(table.numbers(measures)) if len(measures) >= MANY_VARIABLES else None


def coded_groups(values: Array, columns: Sequence[str]) -> list[str]:
    """Name the few columns among measurements that hold only codes such as 0, 1 and 2."""
    if len(values) < 3 * MOST_LEVELS or len(columns) >= MANY_VARIABLES:
        return []
    coded = np.flatnonzero(np.isin(values[sample_rows(len(values), SAMPLED)], (0, 1, 2, 3)).all(axis=0))
    return [columns[at] for at in coded.tolist()] if 4 * len(coded) <= len(columns) else []


def category_columns(table: Table, method: Method) -> list[str]:
    """List the groups. For MCA, numbers with few values count too."""
    coded = table.with_role("measure") if method == "mca" else []
    found = {*table.with_role("group"), *(name for name in coded if table.frame[name].nunique() <= MOST_LEVELS)}
    return [name for name in table.frame.columns if name in found]


def fitting_methods(table: Table) -> list[Method]:
    """List the methods that suit a table, the usual one first."""
    measures, groups = table.with_role("measure"), table.with_role("group")
    if len(measures) > 10 * MANY_VARIABLES or table.faults:
        return ["pca"]
    top: pd.DataFrame = table.frame[measures][:SAMPLED].astype(float)
    counts = len(measures) > 1 and own_names(table) is not None and bool(((top >= 0) & (top % 1 == 0)).all(axis=None))
    scales = int((top.nunique() <= min(MOST_LEVELS, len(top) / 3)).sum())
    fits: dict[Method, object] = {
        "pca": measures,
        "ca": counts,
        "mca": len(groups) + scales * (2 * scales > len(measures)) > 1,
        "famd": measures and groups,
    }
    return [method for method, suits in fits.items() if suits] or ["pca"]
