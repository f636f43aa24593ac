"""`svdlab decompose`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from svdlab.choices import MATRIX_SUFFIXES
from svdlab.cli.console import AsJson, Report, Scheduler, command_outputs, print_result
from svdlab.cli.table_options import reads_table
from svdlab.formats.outputs import Output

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
    report: Report = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """The singular values of a matrix, all of them unless told a rank, and its factors."""
    from svdlab.core.ranks import one_rule
    from svdlab.formats.tables import read_table
    from svdlab.jobs import matrix as job

    asked = one_rule(
        {"fixed": rank, "energy": energy, "error": error, "noise": noise or None},
    )
    factors = Output(output, is_folder=True) if scheduler else Output(output, MATRIX_SUFFIXES)
    if scheduler:
        from svdlab.jobs import distributed

        distributed.check_request(matrix, output, options, {"--approximation": approximation, "--report": report})
    with command_outputs("Decomposing", [factors, Output(approximation, MATRIX_SUFFIXES)], report, [matrix]) as run:
        if scheduler:
            spectrum, kept, notes = distributed.decompose(matrix, asked, scheduler, run.drafts[0], run.progress)
            norms = {"spectral": spectrum.values[0], "frobenius": spectrum.norm, "nuclear": spectrum.values.sum()}
        else:
            result = job.analyse(read_table(matrix, options, progress=run.progress), asked, progress=run.progress)
            found, kept, notes = result.decomposition, result.rank, list(result.notes)
            spectrum, norms = found.spectrum, found.norms
            for draft, write in zip(run.drafts, (job.factors_file, job.approximation_file), strict=True):
                if draft:
                    draft.write_bytes(write(found, kept, draft.suffix))
            if report:
                from svdlab.figures.matrix import describe

                run.write_report(describe(result))
    print_result(_summary(matrix.name, spectrum, kept), _facts(spectrum, kept) | {"norms": norms}, as_json, notes)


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
