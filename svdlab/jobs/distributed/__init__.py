"""PCA and the SVD of a tall matrix larger than memory. Dask reduces its parts to a small summary for the core."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from svdlab.choices import MATRIX_SUFFIXES
from svdlab.core.arrays import Array
from svdlab.core.engine import svd
from svdlab.core.pca.components import PcaModel
from svdlab.core.pca.summary import Summary, triangular
from svdlab.core.ranks import RankRule, Spectrum
from svdlab.errors import InputError
from svdlab.formats.tables import AUTOMATIC, NamedMatrix, TableOptions, write_csv
from svdlab.formats.tables.factors import factor_frames
from svdlab.jobs.notes import lowered_rank, tied_values
from svdlab.jobs.observations import nothing_varies
from svdlab.jobs.observations.missing import dropped_rows_note
from svdlab.jobs.pca.tables import component_names
from svdlab.progress import Progress, stage
from svdlab.wording import left_out

try:
    from svdlab.jobs.distributed.parts import open_parts
    from svdlab.jobs.distributed.schedulers import connected
except ImportError as error:
    raise InputError("--scheduler needs Dask: in svdlab's folder, run pip install '.[distributed]'.") from error


def check_request(path: Path, output: Path | None, options: TableOptions, in_memory: Mapping[str, object]) -> None:
    """Refuse what cannot be done in parts. `in_memory` holds the command's options that need the whole table."""
    if asked := [name for name, value in {**in_memory, "A table option": options != AUTOMATIC}.items() if value]:
        raise InputError(f"{asked[0]} needs the table in memory: leave it out, or leave out --scheduler.")
    if output and (output.suffix.lower() in MATRIX_SUFFIXES or any(output.glob("*"))):
        raise InputError(f"With --scheduler the output comes in parts, so {output} must be a new or empty folder.")
    if output and output.resolve().is_relative_to(path.resolve()):
        raise InputError(f"{output} would become part of the input {path.name}: choose a folder outside it.")


def pca(
    path: Path,
    columns: Sequence[str] | None,
    fit: Callable[[Summary], PcaModel],
    scheduler: str,
    folder: Path | None,
    progress: Progress,
) -> tuple[PcaModel, list[str], list[str]]:
    """The model, its columns, and notes. Rows with gaps and constant columns are left out, as in memory."""
    parts = open_parts(path, columns)
    with connected(scheduler) as run:
        summary = parts.summary(run, stage(progress, 0, 0.5 if folder else 1))
        if summary.count < 2 or summary.constant.all():
            raise nothing_varies(parts.name)
        notes = list(left_out(np.compress(summary.constant, parts.columns).tolist(), "constant"))
        notes += [dropped_rows_note(parts.rows, summary.count)] if summary.count < parts.rows else []
        parts = replace(parts, columns=np.compress(~summary.constant, parts.columns).tolist())
        model = fit(summary.of_columns(~summary.constant))
        if folder:
            names = component_names(model)
            parts.write_products(model.scores, names, folder, run, stage(progress, 0.5, 1))
    return model, parts.columns, [*parts.notes, *notes]


def decompose(
    path: Path, rule: RankRule | None, scheduler: str, folder: Path | None, progress: Progress
) -> tuple[Spectrum, int, list[str]]:
    """The spectrum, the rank kept, and notes. The triangular factor has the matrix's values and V, and U = AVΣ⁻¹."""
    parts = open_parts(path, keep_row_numbers=True)
    width = len(parts.columns)
    with connected(scheduler) as run:
        summary = parts.summary(run, stage(progress, 0, 0.5 if folder else 1), gaps=False)
        triangle = triangular(summary.bordered(np.zeros(width))[:, 1:])
        factors = svd(triangle, parts.rows)
        spectrum = replace(Spectrum.of(triangle, factors.s), shape=(parts.rows, width))
        rank = (rule and rule.rank(spectrum)) or len(factors.s)
        notes = list(parts.notes)
        if folder:
            kept = factors.truncated(min(rank, spectrum.numerical_rank or 1))
            if len(kept.s) < rank:
                notes.append(f"The factors stop at rank {len(kept.s)}, since the further singular values are zero.")
            frames = factor_frames(kept, NamedMatrix(triangle, column_names=parts.columns))
            to_u = partial(_times, kept.vt.T / np.where(kept.s > 0, kept.s, 1))
            parts.write_products(to_u, list(frames["U"].columns), folder / "U", run, stage(progress, 0.5, 1))
            for name in "SV":
                (folder / f"{name}.csv").write_bytes(write_csv(frames[name], index=True))
    return spectrum, rank, [*notes, *lowered_rank(rule, rank), *tied_values(spectrum, rank)]


def _times(right: Array, left: Array) -> Array:
    return np.asarray(left @ right)
