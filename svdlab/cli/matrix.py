"""`svdlab decompose`, `solve`, `complete` and `split`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from svdlab.choices import MATRIX_SUFFIXES, TABLE_SUFFIXES
from svdlab.cli.console import AsJson, Report, Scheduler, command_outputs, print_result
from svdlab.cli.table_options import reads_table
from svdlab.errors import InputError
from svdlab.formats.outputs import Output

if TYPE_CHECKING:
    from svdlab.core.ranks import Spectrum
    from svdlab.formats.tables import TableOptions

commands = typer.Typer()

SHOWN_VALUES = 20

MatrixFile = Annotated[Path, typer.Argument(help="CSV, TSV, TXT, XLSX, XLS, ODS, Parquet, NPY, NPZ, MAT or MTX.")]
Basis = Annotated[Path | None, typer.Option(help="An orthonormal basis of it, as columns.")]


@commands.command()
@reads_table
def decompose(
    matrix: MatrixFile,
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

    asked = one_rule({"fixed": rank, "energy": energy, "error": error, "noise": noise or None})
    factors = Output(output, is_folder=True) if scheduler else Output(output, MATRIX_SUFFIXES)
    if scheduler:
        from svdlab.jobs import distributed

        distributed.check_request(matrix, output, options, {"--approximation": approximation, "--report": report})
    with command_outputs("Decomposing", [factors, Output(approximation, MATRIX_SUFFIXES)], report, [matrix]) as run:
        if scheduler:
            spectrum, kept, notes = distributed.decompose(matrix, asked, scheduler, run.drafts[0], run.progress)
            norms = {"spectral": spectrum.values[0], "frobenius": spectrum.norm, "nuclear": spectrum.values.sum()}
        else:
            table = read_table(matrix, options, allow_complex=True, progress=run.progress)
            result = job.analyse(table, asked, progress=run.progress)
            found, kept, notes = result.decomposition, result.rank, list(result.notes)
            spectrum, norms = found.spectrum, found.norms
            for draft, write in zip(run.drafts, (job.factors_file, job.approximation_file), strict=True):
                if draft:
                    draft.write_bytes(write(found, kept, draft.suffix))
            if report:
                from svdlab.figures.matrix import describe

                run.write_report(describe(result))
    print_result(_summary(matrix.name, spectrum, kept), _facts(spectrum, kept) | {"norms": norms}, as_json, notes)


@commands.command()
@reads_table
def solve(
    matrix: MatrixFile,
    right: Annotated[Path, typer.Argument(help="The right-hand sides, one in each column.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The solution: .csv .xlsx .npz .mat")] = None,
    rank: Annotated[int | None, typer.Option(help="Keep only this many singular values.")] = None,
    gcv: Annotated[bool, typer.Option("--gcv", help="Choose the rank by generalised cross-validation.")] = False,
    pseudoinverse: Annotated[Path | None, typer.Option(help="The pseudoinverse, in the same formats.")] = None,
    column_space: Basis = None,
    null_space: Basis = None,
    row_space: Basis = None,
    left_null_space: Basis = None,
    right_sheet: Annotated[str | None, typer.Option(help="The sheet or array of the right-hand sides.")] = None,
    report: Report = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """The least-squares solution of the least norm. The table options apply to the matrix."""
    import numpy as np

    from svdlab.core.matrix.least_squares import Subspace
    from svdlab.formats.tables import TableOptions, read_table
    from svdlab.formats.tables.factors import write_matrix
    from svdlab.jobs.matrix import solving as job

    if gcv and rank is not None:
        raise InputError("Choose the rank in one way, not by both --rank and --gcv.")
    paths = output, pseudoinverse, column_space, null_space, row_space, left_null_space
    with command_outputs("Solving", [Output(path, MATRIX_SUFFIXES) for path in paths], report, [matrix, right]) as run:
        table = read_table(matrix, options, allow_complex=True, progress=run.progress)
        right_table = read_table(right, TableOptions(sheet=right_sheet), allow_complex=True)
        result = job.solve(table, right_table, "gcv" if gcv else rank, progress=run.progress)
        solution, inverse, *bases = run.drafts
        if solution:
            solution.write_bytes(write_matrix(result.solution, solution.suffix))
        if inverse:
            inverse.write_bytes(write_matrix(job.pseudoinverse(result), inverse.suffix))
        for draft, subspace in zip(bases, get_args(Subspace), strict=True):
            if draft:
                draft.write_bytes(write_matrix(job.basis(result, subspace), draft.suffix))
        if report:
            from svdlab.figures.matrix.solving import describe

            run.write_report(describe(result))
    values = result.solution.values
    values = values[:, 0] if values.shape[1] == 1 else values
    facts = {"solution": values.real, "residual": result.residual, "rank": result.rank}
    facts |= {"suggested_rank": result.suggested_rank}
    facts |= {"solution_imaginary": values.imag} if np.iscomplexobj(values) else {}
    shown = np.array2string(values, separator=", ", threshold=SHOWN_VALUES, formatter={"all": "{:.7g}".format})
    suggested = result.suggested_rank or result.rank
    advice = f"; if the data is noisy, try --rank {suggested}" if suggested < result.rank else ""
    summary = f"Solution: {shown}\nResidual {result.residual:.7g} at rank {result.rank}{advice}"
    print_result(summary, facts, as_json, result.notes)


@commands.command()
@reads_table
def complete(
    matrix: MatrixFile,
    output: Annotated[Path, typer.Option("--output", "-o", help="The completed matrix: .csv .xlsx .npz .mat")],
    rank: Annotated[int | None, typer.Option(help="By default, the one that predicts hidden cells best.")] = None,
    report: Report = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """Fill a matrix's empty cells from a low-rank model. Known cells stay exactly."""
    from svdlab.formats.tables import read_table
    from svdlab.formats.tables.factors import write_in_table
    from svdlab.jobs.matrix import completion as job

    with command_outputs("Completing", [Output(output, MATRIX_SUFFIXES)], report, [matrix]) as run:
        table = read_table(matrix, options, progress=run.progress)
        result = job.complete(table, rank, progress=run.progress)
        run.draft.write_bytes(write_in_table(table, result.matrix, run.draft.suffix))
        if report:
            from svdlab.figures.matrix.completion import describe

            run.write_report(describe(result))
    filled, error = int(result.gaps.sum()), "unknown" if result.error is None else f"{result.error:.4g}"
    summary = f"Filled {filled:,} of {result.gaps.size:,} cells at rank {result.rank}. Error to expect: {error}"
    print_result(summary, {"rank": result.rank, "holdout_error": result.error, "filled": filled}, as_json, result.notes)


@commands.command()
@reads_table
def split(
    matrix: MatrixFile,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The suspect cells, as a table.")] = None,
    repaired: Annotated[Path | None, typer.Option(help="The matrix with the suspect cells replaced.")] = None,
    low_rank: Annotated[Path | None, typer.Option(help="The low-rank part.")] = None,
    sparse: Annotated[Path | None, typer.Option(help="The sparse part.")] = None,
    report: Report = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """Find gross errors, by splitting a matrix into low rank plus sparse."""
    from svdlab.formats.tables import read_table, write_table
    from svdlab.formats.tables.factors import write_in_table
    from svdlab.jobs.matrix.gross_errors import find_gross_errors

    parts = [Output(path, MATRIX_SUFFIXES) for path in (repaired, low_rank, sparse)]
    with command_outputs("Splitting", [Output(output, TABLE_SUFFIXES), *parts], report, [matrix]) as run:
        table = read_table(matrix, options, progress=run.progress)
        result = find_gross_errors(table, progress=run.progress)
        if output:
            run.draft.write_bytes(write_table(result.suspects, run.draft.suffix))
        for draft, part in zip(run.drafts[1:], (result.repaired, result.low_rank, result.sparse), strict=True):
            if draft:
                draft.write_bytes(write_in_table(table, part, draft.suffix))
        if report:
            from svdlab.figures.matrix.gross_errors import describe

            run.write_report(describe(result))
    suspects = result.suspects
    lines = [f"Suspect cells: {len(suspects):,} of {result.matrix.values.size:,}"]
    if not suspects.empty:
        lines.append(suspects.head(SHOWN_VALUES).to_string(index=False))
    print_result("\n".join(lines), {"suspects": suspects.to_dict("records")}, as_json, result.notes)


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
        lines.append(f"Rank {kept} keeps {energy:.3%} of the energy, with a relative error of {100 * error:.5g}%")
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
