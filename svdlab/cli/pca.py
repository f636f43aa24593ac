"""`svdlab pca`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from svdlab.choices import TABLE_SUFFIXES
from svdlab.choices.observations import Method, Rotation
from svdlab.cli.console import AsJson, Report, Scheduler, command_outputs, print_result
from svdlab.cli.observation_options import PreparationOptions, advice, prepares_table
from svdlab.cli.table_options import reads_table
from svdlab.formats.outputs import Output

if TYPE_CHECKING:
    from svdlab.formats.tables import TableOptions

commands = typer.Typer()

SHOWN_COMPONENTS = 15


@commands.command()
@reads_table
@prepares_table
def pca(
    table: Annotated[Path, typer.Argument(help="A table. With --scheduler, a folder of Parquet files or a NPY file.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The scores: .csv .xlsx .parquet; with --scheduler, a folder.")
    ] = None,
    loadings: Annotated[Path | None, typer.Option(help="Where to write the loadings.")] = None,
    reconstruction: Annotated[Path | None, typer.Option(help="Where to write the table rebuilt at --rank.")] = None,
    outliers: Annotated[Path | None, typer.Option(help="Where to write which rows are outliers.")] = None,
    method: Annotated[Method, typer.Option(help="ca for counts, mca for categories, famd for mixed tables.")] = "pca",
    rank: Annotated[int | None, typer.Option(min=1, help="Compute only the first components.")] = None,
    rotate: Annotated[Rotation | None, typer.Option(help="Rotate the first --rank components.")] = None,
    supplementary_row: Annotated[
        list[str] | None, typer.Option(help="A row to show but not fit, by its name. May be repeated.")
    ] = None,
    colour: Annotated[str | None, typer.Option(help="The column that colours the report's points.")] = None,
    shape: Annotated[str | None, typer.Option(help="The column that gives the report's points their shapes.")] = None,
    scheduler: Scheduler = None,
    report: Report = None,
    as_json: AsJson = False,
    *,
    preparing: PreparationOptions,
    options: "TableOptions",
) -> None:
    """Principal components of a table, or its CA, MCA or FAMD."""
    from svdlab.core.pca.components import pca_of
    from svdlab.core.ranks import RankRule
    from svdlab.formats.tables import read_table
    from svdlab.jobs import pca as job
    from svdlab.jobs.notes import lowered_rank
    from svdlab.jobs.observations import marked_by
    from svdlab.jobs.pca import tables

    scores = Output(output, is_folder=True) if scheduler else Output(output, TABLE_SUFFIXES)
    outputs = [scores, *(Output(path, TABLE_SUFFIXES) for path in (loadings, reconstruction, outliers))]
    if scheduler:
        from svdlab.jobs import distributed

        files = {"--reconstruction": reconstruction, "--outliers": outliers, "--report": report}
        own = {"--method": method != "pca", "--rotate": rotate, "--supplementary-row": supplementary_row}
        marks = {"--colour": colour, "--shape": shape}
        distributed.check_request(table, output, options, {**preparing.in_memory, **files, **own, **marks})
    with command_outputs("PCA", outputs, report, [table, preparing.annotations]) as run:
        scores_draft, loadings_draft, rebuilt_draft, outliers_draft = run.drafts
        how = preparing.preparation(method=method, supplementary_rows=tuple(supplementary_row or ()))
        if scheduler:
            fit = partial(pca_of, rank=rank, scale=how.scale)
            model, names, notes = distributed.pca(table, how.columns, fit, scheduler, scores_draft, run.progress)
            notes += lowered_rank(RankRule("fixed", rank or 1), len(model.eigenvalues))
        else:
            read = read_table(table, options, progress=run.progress)
            analysis = job.analyse(read, marked_by(how, read, colour, shape), rank, progress=run.progress)
            analysis = job.rotate(analysis, rotate, job.kept_components(analysis)) if rotate else analysis
            model, data, count = analysis.model, analysis.data, len(analysis.model.eigenvalues)
            names, notes = list(data.columns), [*advice(data), *analysis.notes]
            if scores_draft:
                scores_draft.write_bytes(
                    tables.scores_file(model, data, count, scores_draft.suffix, analysis.supplementary)
                )
            if rebuilt_draft:
                rebuilt_draft.write_bytes(tables.reconstruction_file(model, data, count, rebuilt_draft.suffix))
            if outliers_draft:
                kept = job.kept_components(analysis)
                outliers_draft.write_bytes(tables.outliers_file(analysis, kept, outliers_draft.suffix))
            if report:
                from svdlab.figures.pca import describe_as_usual

                run.write_report(describe_as_usual(analysis, colour, shape))
        if loadings_draft:
            loadings_draft.write_bytes(
                tables.loadings_file(model, names, len(model.eigenvalues), loadings_draft.suffix)
            )
    shown = tables.eigenvalue_table(model)[:SHOWN_COMPONENTS].rename_axis(None)
    standardised = ", standardised" * (how.scale is True and method == "pca")
    print_result(
        f"{table.name}: {model.count:,} rows, {len(names):,} columns{standardised}\n"
        + shown.to_string(formatters=["{:.6g}".format, "{:.2%}".format, "{:.2%}".format]),
        {"rows": model.count, "columns": names, "eigenvalues": model.eigenvalues, "explained": model.explained},
        as_json,
        notes,
    )
