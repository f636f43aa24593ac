"""`svdlab cluster`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from svdlab.cli.console import AsJson, report, showing_progress, writing
from svdlab.cli.observation_options import Columns, Impute, Scale, column_names
from svdlab.cli.table_options import reads_table

if TYPE_CHECKING:
    from svdlab.formats.tables import TableOptions

commands = typer.Typer()


@commands.command()
@reads_table
def cluster(
    table: Annotated[Path, typer.Argument(help="A table with a row for each point.")],
    clusters: Annotated[int, typer.Option(min=1, max=200, help="How many clusters to find.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The table with its clusters: .csv .xlsx .parquet")],
    columns: Columns = None,
    scale: Scale = True,
    impute: Impute = False,
    label: Annotated[str | None, typer.Option(help="A column of true groups, to score against.")] = None,
    sigma: Annotated[float | None, typer.Option(help="Use the textbook's graph, with this σ.")] = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """Spectral clustering of a table's rows."""
    from svdlab.formats.source import Source
    from svdlab.formats.tables import read_table
    from svdlab.jobs import clustering as job
    from svdlab.jobs.observations import label_column, observe

    with writing(output, table) as draft, showing_progress("Clustering") as progress:
        read = read_table(Source.from_path(table), options, progress=progress)
        label = label or (None if columns else label_column(read))
        data = observe(read, column_names(columns), impute=impute, label=label, progress=progress)
        points = job.to_points(data, scale=scale)
        modes = job.find_modes(points, sigma, clusters, progress=progress)
        found = job.cluster(points, modes, clusters)
        scores = {"silhouette": found.silhouette, "ari": job.agreement(found, label) if label else None}
        draft.write_bytes(job.clusters_file(found, output.suffix))
    sizes = found.sizes
    fewer = [f"The table has room for only {len(sizes)} clusters."] if len(sizes) < clusters else []
    report(
        f"{output}: {len(sizes)} clusters of {', '.join(map(str, sizes))} rows"
        + "".join(f"; {name} {score:.3f}" for name, score in scores.items() if score is not None)
        + f"\nThe spectrum suggests: {', '.join(map(str, modes.suggested_counts)) or 'nothing'}",
        {
            "rows": len(data.rows),
            "columns": data.columns,
            "sizes": sizes,
            "suggested": modes.suggested_counts,
            **scores,
        },
        as_json,
        [*read.notes, *data.notes, *fewer],
    )
