"""`svdlab decompose`."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from svdlab.cli.console import AsJson, report, showing_progress, writing
from svdlab.cli.table_options import reads_table
from svdlab.errors import InputError

if TYPE_CHECKING:
    from svdlab.core.ranks import RankRule
    from svdlab.formats.tables import TableOptions
    from svdlab.jobs.matrix import Decomposition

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

    asked = _rule(rank, energy, error, noise)
    if output and approximation and output.resolve() == approximation.resolve():
        raise InputError(f"The factors and the approximation cannot both be {output}: name two files.")
    with ExitStack() as stack:
        drafts = [
            (stack.enter_context(writing(path, matrix)), check_suffix(path.suffix), write)
            for path, write in ((output, job.factors_file), (approximation, job.approximation_file))
            if path
        ]
        progress = stack.enter_context(showing_progress("Decomposing"))
        table = read_table(Source.from_path(matrix), options, progress=progress)
        named = table.matrix()
        rule = asked or RankRule("fixed", min(named.values.shape))
        result, kept = job.reach(rule, None, named, partial(job.decompose, named, progress=progress))
        for draft, suffix, write in drafts:
            draft.write_bytes(write(result, kept, suffix))
    notes = [*table.notes, *named.notes, *rule.notes(kept)]
    if result.spectrum.cuts_a_tie(kept):
        notes.append(
            f"Singular values {kept} and {kept + 1} are equal, so this approximation is not the only best one."
        )
    report(_summary(table.name, result, kept), _facts(result, kept), as_json, notes)


def _rule(rank: int | None, energy: float | None, error: float | None, noise: bool) -> "RankRule | None":
    from svdlab.core.ranks import RankRule, RuleKind

    values: dict[RuleKind, float | None] = {"fixed": rank, "energy": energy, "error": error, "noise": noise or None}
    rules = [RankRule(kind, value) for kind, value in values.items() if value is not None]
    if len(rules) > 1:
        raise InputError("Choose the rank in one way: --rank, --energy, --error or --noise.")
    return next(iter(rules), None)


def _summary(name: str, result: "Decomposition", kept: int) -> str:
    spectrum, named = result.spectrum, result.matrix
    names = " and ".join(side for side, has in (("column", named.column_names), ("row", named.row_names)) if has)
    values = ", ".join(f"{value:.7g}" for value in spectrum.values[: min(kept, SHOWN_VALUES)])
    lines = [
        f"{name}: {spectrum.shape[0]:,} × {spectrum.shape[1]:,}" + (f", with {names} names" if names else ""),
        f"Singular values: {values}" + (f", … ({kept:,} in all; --json lists them)" if kept > SHOWN_VALUES else ""),
    ]
    if result.matrix_rank is not None:
        lines.append(f"Rank {result.matrix_rank}, condition number {result.condition_number:.4g}")
    if kept < min(spectrum.shape):
        energy, error = spectrum.energy[kept - 1], spectrum.errors[kept - 1]
        lines.append(f"Rank {kept} keeps {energy:.3%} of the energy, with a relative error of {error:.3%}")
    return "\n".join(lines)


def _facts(result: "Decomposition", kept: int) -> dict[str, object]:
    spectrum, condition = result.spectrum, result.condition_number
    return {
        "shape": spectrum.shape,
        "singular_values": spectrum.values[:kept],
        "rank": kept,
        "energy": spectrum.energy[kept - 1],
        "relative_error": spectrum.errors[kept - 1],
        "matrix_rank": result.matrix_rank,
        "condition_number": None if condition == float("inf") else condition,
        "norms": result.norms,
    }
