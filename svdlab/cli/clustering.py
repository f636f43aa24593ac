"""`svdlab cluster`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from svdlab.choices import TABLE_SUFFIXES
from svdlab.choices.clustering import MOST_CLUSTERS
from svdlab.cli.console import AsJson, Report, command_outputs, print_result
from svdlab.cli.observation_options import PreparationOptions, advice, prepares_table
from svdlab.cli.table_options import reads_table
from svdlab.formats.outputs import Output

if TYPE_CHECKING:
    from svdlab.formats.tables import TableOptions

commands = typer.Typer()


@commands.command()
@reads_table
@prepares_table
def cluster(
    table: Annotated[Path, typer.Argument(help="A table with a row for each point.")],
    clusters: Annotated[int, typer.Option(min=1, max=MOST_CLUSTERS, help="How many clusters to find.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The table with its clusters: .csv .xlsx .parquet")],
    label: Annotated[str | None, typer.Option(help="A column of true groups, to score against.")] = None,
    sigma: Annotated[float | None, typer.Option(help="Use the textbook's graph, with this σ.")] = None,
    kmeans: Annotated[bool, typer.Option("--kmeans", help="Add a column of k-means' clusters.")] = False,
    profiles: Annotated[Path | None, typer.Option(help="Where to write each cluster's size and means.")] = None,
    report: Report = None,
    as_json: AsJson = False,
    *,
    preparing: PreparationOptions,
    options: "TableOptions",
) -> None:
    """Spectral clustering of a table's rows."""
    from svdlab.formats.tables import read_table
    from svdlab.jobs import clustering as job
    from svdlab.jobs.clustering.profiles import profiles_file
    from svdlab.jobs.observations import label_column

    outputs = [Output(output, TABLE_SUFFIXES), Output(profiles, TABLE_SUFFIXES)]
    with command_outputs("Clustering", outputs, report, [table, preparing.annotations]) as run:
        read = read_table(table, options, progress=run.progress)
        preparation = preparing.preparation(label=label or (None if preparing.columns else label_column(read)))
        result = job.cluster_table(read, preparation, clusters, sigma, progress=run.progress)
        run.draft.write_bytes(job.clusters_file(result.clusters, output.suffix, kmeans, progress=run.progress))
        if draft := run.drafts[1]:
            draft.write_bytes(profiles_file(result.clusters, draft.suffix))
        if report:
            from svdlab.figures.clustering import describe

            run.write_report(describe(result))
    found, suggested = result.clusters, result.eigenpairs.suggested_counts
    sizes, data, scores = found.sizes, found.points.data, {"silhouette": found.silhouette, "ari": found.ari}
    print_result(
        f"{output}: {len(sizes)} clusters of {', '.join(map(str, sizes))} rows"
        + "".join(f"; {name} {score:.3f}" for name, score in scores.items() if score is not None)
        + f"\nThe spectrum suggests: {', '.join(map(str, suggested)) or 'nothing'}",
        {"rows": len(data.rows), "columns": data.columns, "sizes": sizes, "suggested": suggested, **scores},
        as_json,
        [*advice(data), *result.notes],
    )
