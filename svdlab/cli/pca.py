"""`svdlab pca`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from svdlab.cli.console import AsJson, Scheduler, report, showing_progress, writing_all
from svdlab.cli.observation_options import Columns, Impute, Scale, column_names
from svdlab.cli.table_options import reads_table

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
    columns: Columns = None,
    rank: Annotated[int | None, typer.Option(min=1, help="Compute only the first components.")] = None,
    scale: Scale = True,
    impute: Impute = False,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """Principal components of a table."""
    from svdlab.core.pca.components import pca_of
    from svdlab.core.ranks import RankRule
    from svdlab.formats.source import Source
    from svdlab.formats.tables import read_table
    from svdlab.jobs import pca as job
    from svdlab.jobs.observations import observe

    with writing_all([output, loadings, reconstruction], table) as drafts, showing_progress("PCA") as progress:
        scores_draft, loadings_draft, rebuilt_draft = drafts
        if scheduler:
            from svdlab.jobs import distributed

            distributed.check_request(table, output, options, {"--impute": impute, "--reconstruction": reconstruction})
            fit = partial(pca_of, rank=rank, scale=scale)
            model, names, notes = distributed.pca(table, column_names(columns), fit, scheduler, scores_draft, progress)
        else:
            read = read_table(Source.from_path(table), options, progress=progress)
            data = observe(read, column_names(columns), impute=impute, progress=progress)
            model = job.analyse(data, rank, scale=scale, progress=progress).model
            names, notes = list(data.columns), [*read.notes, *data.notes]
            for draft, write in (scores_draft, job.scores_file), (rebuilt_draft, job.reconstruction_file):
                if draft:
                    draft.write_bytes(write(model, data, len(model.eigenvalues), draft.suffix))
        if loadings_draft:
            loadings_draft.write_bytes(job.loadings_file(model, names, len(model.eigenvalues), loadings_draft.suffix))
    shown = job.eigenvalue_table(model)[:SHOWN_COMPONENTS].rename_axis(None)
    report(
        f"{table.name}: {model.count:,} rows, {len(names):,} columns{', standardised' if scale else ''}\n"
        + shown.to_string(formatters=["{:.6g}".format, "{:.2%}".format, "{:.2%}".format]),
        {"rows": model.count, "columns": names, "eigenvalues": model.eigenvalues, "explained": model.explained},
        as_json,
        [*notes, *RankRule("fixed", rank or 1).notes(len(model.eigenvalues))],
    )
