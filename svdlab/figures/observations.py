"""What the descriptions of PCA and clustering share: how the table was prepared."""

import csv
import io
from typing import Any

from svdlab.figures.recipe import call, table_flags, table_keywords
from svdlab.jobs.observations import Observations
from svdlab.wording import counted


def preparation_flags(data: Observations) -> dict[str, Any]:
    """Return the options of `svdlab pca` and `svdlab cluster` that prepare the table in the same way."""
    how, columns = data.preparation, io.StringIO()
    csv.writer(columns, lineterminator="").writerow(how.columns or ())
    given = {"columns": columns.getvalue() or None, "scale": how.scale and None, "impute": how.impute or None}
    return table_flags(data.table.options) | given


def reading_lines(data: Observations) -> list[str]:
    """Return the Python that makes `table` of the file, if there is one."""
    how, source = data.preparation, data.table.source
    given = {"columns": how.columns and list(how.columns), "impute": how.impute or None, "label": how.label}
    keywords = given | table_keywords(data.table.options)
    return [f"table = {call('svdlab.read_observations', source.name, **keywords)}"] if source else []


def preparation_sentence(data: Observations) -> str:
    how, rows, total = data.preparation, len(data.rows), data.table.shape[0]
    dropped = f" Rows with missing values were left out ({total - rows:,} of {total:,})." if rows < total else ""
    imputed = " Missing values were imputed from a variational low-rank model (Ilin and Raiko, 2010)." * how.impute
    return (
        f"The data were {counted(rows, 'observation')} of {counted(len(data.columns), 'variable')}.{dropped}{imputed} "
        f"Each variable was centred{' and scaled to unit variance' * how.scale}."
    )
