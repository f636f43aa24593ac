"""`svdlab decompose`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from svdlab.cli.console import AsJson, Scheduler, rank_rule, report, showing_progress, writing_all
from svdlab.cli.table_options import reads_table

if TYPE_CHECKING:
    from svdlab.core.ranks import Spectrum
    from svdlab.formats.tables import TableOptions

commands = typer.Typer()

SHOWN_VALUES = 20


@commands.command()
@reads_table
def decompose(
    matrix: Annotated[Path, typer.Argument(help="CSV, TSV, TXT, XLSX, XLS, ODS, Parquet, NPY, NPZ, MAT or MTX.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The factors: .csv .xlsx .npz .mat")] = None,
    approximation: Annotated[Path | None, typer.Option(help="The rank-k matrix, in the same formats.")] = None,
    rank: Annotated[int | None, typer.Option(help="Keep this many singular values.")] = None,
    energy: Annotated[float | None, typer.Option(help="Keep this share of the energy, such as 0.9.")] = None,
    error: Annotated[float | None, typer.Option(help="Stay within this relative error, such as 0.05.")] = None,
    noise: Annotated[bool, typer.Option("--noise", help="Keep the values above the noise threshold.")] = False,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """The singular values of a matrix, all of them unless told a rank, and its factors."""
    from svdlab.core.ranks import RankRule
    from svdlab.formats.source import Source
    from svdlab.formats.tables import read_table
    from svdlab.formats.tables.factors import check_suffix
    from svdlab.jobs import matrix as job

    asked = rank_rule(
        "Choose the rank in one way: --rank, --energy, --error or --noise.",
        {"fixed": rank, "energy": energy, "error": error, "noise": noise or None},
    )
    with writing_all([output, approximation], matrix) as drafts, showing_progress("Decomposing") as progress:
        if scheduler:
            from svdlab.jobs import distributed

            distributed.check_request(matrix, output, options, {"--approximation": approximation})
            spectrum, kept, notes = distributed.decompose(matrix, asked, scheduler, drafts[0], progress)
            norms = {"spectral": spectrum.values[0], "frobenius": spectrum.norm, "nuclear": spectrum.values.sum()}
        else:
            writers = zip(drafts, (job.factors_file, job.approximation_file), strict=True)
            files = [(draft, check_suffix(draft.suffix), write) for draft, write in writers if draft]
            table = read_table(Source.from_path(matrix), options, progress=progress)
            named = table.matrix()
            rule = asked or RankRule("fixed", min(named.values.shape))
            result, kept = job.decompose_by(named, rule, progress=progress)
            for draft, suffix, write in files:
                draft.write_bytes(write(result, kept, suffix))
            spectrum, norms, notes = result.spectrum, result.norms, [*table.notes, *named.notes]
    notes += asked.notes(kept) if asked else ()
    if spectrum.cuts_a_tie(kept):
        notes.append(f"Singular values {kept} and {kept + 1} are equal, so this is not the only best approximation.")
    report(_summary(matrix.name, spectrum, kept), _facts(spectrum, kept) | {"norms": norms}, as_json, notes)


def _summary(name: str, spectrum: "Spectrum", kept: int) -> str:
    values = ", ".join(f"{value:.7g}" for value in spectrum.values[: min(kept, SHOWN_VALUES)])
    lines = [
        f"{name}: {spectrum.shape[0]:,} × {spectrum.shape[1]:,}",
        f"Singular values: {values}" + (f", … ({kept:,} in all; --json lists them)" if kept > SHOWN_VALUES else ""),
    ]
    if spectrum.matrix_rank is not None:
        lines.append(f"Rank {spectrum.matrix_rank}, condition number {spectrum.condition_number:.4g}")
    if kept < min(spectrum.shape):
        energy, error = spectrum.energy[kept - 1], spectrum.errors[kept - 1]
        lines.append(f"Rank {kept} keeps {energy:.3%} of the energy, with a relative error of {error:.3%}")
    return "\n".join(lines)


def _facts(spectrum: "Spectrum", kept: int) -> dict[str, object]:
    condition = spectrum.condition_number
    return {
        "shape": spectrum.shape,
        "singular_values": spectrum.values[:kept],
        "rank": kept,
        "energy": spectrum.energy[kept - 1],
        "relative_error": spectrum.errors[kept - 1],
        "matrix_rank": spectrum.matrix_rank,
        "condition_number": None if condition == float("inf") else condition,
    }
