"""`svdlab pca`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from svdlab.choices import TABLE_SUFFIXES
from svdlab.cli.console import AsJson, Report, Scheduler, command_outputs, print_result
from svdlab.cli.observation_options import ColumnsOption, ImputeOption, ScaleOption, column_names
from svdlab.cli.table_options import reads_table
from svdlab.formats.outputs import Output

if TYPE_CHECKING:
    from svdlab.formats.tables import TableOptions

commands = typer.Typer()

SHOWN_COMPONENTS = 15


@commands.command()
@reads_table
def pca(
    table: Annotated[Path, typer.Argument(help="A table. With --scheduler, a folder of Parquet files or a NPY file.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The scores: .csv .xlsx .parquet; with --scheduler, a folder.")
    ] = None,
    loadings: Annotated[Path | None, typer.Option(help="Where to write the loadings.")] = None,
    reconstruction: Annotated[Path | None, typer.Option(help="Where to write the table rebuilt at --rank.")] = None,
    columns: ColumnsOption = None,
    rank: Annotated[int | None, typer.Option(min=1, help="Compute only the first components.")] = None,
    scale: ScaleOption = True,
    impute: ImputeOption = False,
    scheduler: Scheduler = None,
    report: Report = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """Principal components of a table."""
    from svdlab.core.pca.components import pca_of
    from svdlab.core.ranks import RankRule
    from svdlab.formats.tables import read_table
    from svdlab.jobs import pca as job
    from svdlab.jobs.notes import lowered_rank
    from svdlab.jobs.observations import Preparation

    scores = Output(output, is_folder=True) if scheduler else Output(output, TABLE_SUFFIXES)
    outputs = [scores, Output(loadings, TABLE_SUFFIXES), Output(reconstruction, TABLE_SUFFIXES)]
    if scheduler:
        from svdlab.jobs import distributed

        in_memory = {"--impute": impute, "--reconstruction": reconstruction, "--report": report}
        distributed.check_request(table, output, options, in_memory)
    with command_outputs("PCA", outputs, report, [table]) as run:
        scores_draft, loadings_draft, rebuilt_draft = run.drafts
        if scheduler:
            fit = partial(pca_of, rank=rank, scale=scale)
            model, names, notes = distributed.pca(
                table, column_names(columns), fit, scheduler, scores_draft, run.progress
            )
            notes += lowered_rank(RankRule("fixed", rank or 1), len(model.eigenvalues))
        else:
            read, preparation = (
                read_table(table, options, progress=run.progress),
                Preparation(column_names(columns), scale, impute),
            )
            analysis = job.analyse(read, preparation, rank, progress=run.progress)
            model, names, notes = analysis.model, list(analysis.data.columns), list(analysis.notes)
            for draft, write in (scores_draft, job.scores_file), (rebuilt_draft, job.reconstruction_file):
                if draft:
                    draft.write_bytes(write(model, analysis.data, len(model.eigenvalues), draft.suffix))
            if report:
                from svdlab.figures.pca import describe_as_usual

                run.write_report(describe_as_usual(analysis))
        if loadings_draft:
            loadings_draft.write_bytes(job.loadings_file(model, names, len(model.eigenvalues), loadings_draft.suffix))
    shown = job.eigenvalue_table(model)[:SHOWN_COMPONENTS].rename_axis(None)
    print_result(
        f"{table.name}: {model.count:,} rows, {len(names):,} columns{', standardised' if scale else ''}\n"
        + shown.to_string(formatters=["{:.6g}".format, "{:.2%}".format, "{:.2%}".format]),
        {"rows": model.count, "columns": names, "eigenvalues": model.eigenvalues, "explained": model.explained},
        as_json,
        notes,
    )
