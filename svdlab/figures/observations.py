"""What the descriptions of PCA and clustering share: how the table was prepared."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from svdlab.core.pca.preprocessing import WINDOW
from svdlab.figures.imputation import ILIN_RAIKO
from svdlab.figures.recipe import call, table_flags, table_keywords
from svdlab.formats.source import Source
from svdlab.jobs.observations import Observations
from svdlab.jobs.observations.names import find_rows
from svdlab.wording import counted, listed

ANDERS_HUBER = (
    "Anders, S. and Huber, W. (2010). Differential expression analysis for sequence count data. "
    "Genome Biology 11, R106."
)
SAVITZKY_GOLAY = (
    "Savitzky, A. and Golay, M. J. E. (1964). Smoothing and differentiation of data by simplified least squares "
    "procedures. Analytical Chemistry 36, 1627–1639."
)
NORMALISED = {
    "total": "Each observation was scaled to the mean total.",
    "median-ratio": "Each observation was divided by its median of ratios (Anders and Huber, 2010).",
    "snv": "Each observation was centred and scaled to unit variance (standard normal variate).",
}
SCALED = {
    True: " and scaled to unit variance",
    False: "",
    "pareto": " and divided by the root of its deviation (Pareto)",
}


def input_files(data: Observations) -> list[Source]:
    sheet = data.preparation.sheet
    return list(filter(None, [data.table.source, sheet.source if sheet else None])) if data.table.source else []


def preparation_flags(data: Observations) -> dict[str, Any]:
    """Return the options of `svdlab pca` and `svdlab cluster` that prepare the table in the same way."""
    how = data.preparation
    return table_flags(data.table.options) | {
        "columns": _comma_separated(how.columns),
        **how.steps.given,
        "scale": None if how.scale else False,
        "pareto": how.scale == "pareto" or None,
        "impute": how.impute or None,
        "annotations": how.sheet.source.name if how.sheet and how.sheet.source else None,
        "groups": how.groups if how.groups == "names" else _comma_separated(how.groups),
        "supplementary": how.supplementary or None,
        "leave_out": how.leave_out or None,
    }


def estimator_keywords(data: Observations) -> dict[str, Any]:
    how = data.preparation
    return {"scale": how.scale, **how.steps.given} if how.method == "pca" else {}


def reading_lines(data: Observations) -> list[str]:
    """Return the Python that makes `table` of the file, if there is one."""
    how, table = data.preparation, data.table
    if not table.source:
        return []
    keywords, aside = table_keywords(table.options), how.leave_out + how.supplementary_rows
    if how.method != "pca":
        line = f"table = {call('svdlab.read_table', table.source.name, **keywords)}[{data.recoding.sources}]"
        if aside:
            line += f".drop(index={table.frame.index[find_rows(table, aside)].tolist()})"
        if codes := [name for name in data.recoding.levels if name in table.numeric_columns]:
            line += f".astype({dict.fromkeys(codes, 'category')})"
        return [f"{line}.dropna()"]
    if unused := [name for name in how.supplementary if name in table.numeric_columns]:
        keywords["roles"] = keywords.get("roles", {}) | dict.fromkeys(unused, "left-out")
    columns = how.columns and [name for name in how.columns if name not in unused]
    given = {"columns": columns, "impute": how.impute or None, "label": how.label if how.label in table.frame else None}
    given["leave_out"] = list(aside) or None
    return [f"table = {call('svdlab.read_observations', table.source.name, **given, **keywords)}"]


def preparation_sentence(data: Observations) -> str:
    how, steps, rows, total = data.preparation, data.preparation.steps, len(data.rows), data.table.shape[0]
    aside = len(find_rows(data.table, how.leave_out + how.supplementary_rows))
    order, window = "first" if steps.derivative == 1 else "second", steps.window or WINDOW
    sentences = {
        f"The data were {counted(rows, 'observation')} of {counted(data.variable_count, 'variable')}.": True,
        f"We left out {listed(how.leave_out)}.": how.leave_out,
        f"Supplementary, and so not fitted, were {listed(how.supplementary + how.supplementary_rows)}.": (
            how.supplementary + how.supplementary_rows
        ),
        f"Rows with missing values were left out ({total - rows - aside:,} of {total:,}).": rows + aside < total,
        "Missing values were imputed from a variational low-rank model (Ilin and Raiko, 2010).": how.impute,
        NORMALISED.get(steps.normalise or "", ""): steps.normalise,
        f"Variables with a mean under {steps.min_mean or 0:g} were left out.": steps.min_mean,
        "Values were transformed to log₂(x + 1).": steps.log,
        f"We took the {order} derivative over {window} points (Savitzky and Golay, 1964).": steps.derivative,
        f"Of {len(data.recoding.numeric):,} variables, the {len(data.columns):,} most variable were kept.": steps.top,
        f"Each variable was centred{SCALED[how.scale]}.": how.method == "pca",
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def cited(data: Observations) -> list[str]:
    how = data.preparation
    papers = {
        ILIN_RAIKO: how.impute,
        ANDERS_HUBER: how.steps.normalise == "median-ratio",
        SAVITZKY_GOLAY: how.steps.derivative,
    }
    return [paper for paper, is_used in papers.items() if is_used]


def _comma_separated(names: Sequence[str] | None) -> str | None:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names or ())
    return line.getvalue() or None
