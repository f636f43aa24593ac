"""`svdlab recommend fit`, `predict`, `top` and `evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from svdlab.choices import TABLE_SUFFIXES
from svdlab.choices.recommender import (
    FACTORS,
    RANKER_RANK,
    TEXTBOOK_ENERGY,
    Meaning,
    RatingsLayout,
    RecommenderName,
    Similarity,
)
from svdlab.cli.console import AsJson, Report, command_outputs, print_result, showing_progress
from svdlab.cli.table_options import reads_table
from svdlab.formats.outputs import Output

if TYPE_CHECKING:
    from svdlab.formats.tables import TableOptions

commands = typer.Typer()
recommend = typer.Typer(help="Predict ratings, and list what each user will like.", no_args_is_help=True)
commands.add_typer(recommend, name="recommend")

RatingsArgument = Annotated[Path, typer.Argument(help="A list of user, item, rating; a grid; or a zip of MovieLens.")]
ModelFile = Annotated[Path, typer.Argument(help="A model that `fit` saved.")]
TableFile = Annotated[Path, typer.Option("--output", "-o", help="A .csv, .tsv, .xlsx or .parquet file.")]
LayoutOption = Annotated[RatingsLayout | None, typer.Option(help="A row for each rating, or for each user.")]
UserColumn = Annotated[str | None, typer.Option(help="The users' column, by name or by place from 1.")]
ItemColumn = Annotated[str | None, typer.Option(help="The items' column.")]
RatingColumn = Annotated[str | None, typer.Option(help="The column of ratings or counts, or none.")]
TimeColumn = Annotated[str | None, typer.Option(help="The column of times, or none.")]
Values = Annotated[Meaning | None, typer.Option(help="What the values mean.")]


@recommend.command()
@reads_table
def fit(
    ratings: RatingsArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model, a .npz file.")],
    names: Annotated[Path | None, typer.Option(help="A table of item ids and their names.")] = None,
    method: Annotated[RecommenderName, typer.Option(help="The default needs no tuning.")] = "latent",
    similarity: Annotated[Similarity, typer.Option(help="For item-based and svd-space.")] = "cosine",
    rank: Annotated[int | None, typer.Option(help=f"Of the ranker ({RANKER_RANK}), or of svd-space.")] = None,
    energy: Annotated[float | None, typer.Option(help=f"Sets the rank of svd-space ({TEXTBOOK_ENERGY}).")] = None,
    factors: Annotated[int, typer.Option(help="How many latent factors predict the ratings.")] = FACTORS,
    layout: LayoutOption = None,
    user_column: UserColumn = None,
    item_column: ItemColumn = None,
    rating_column: RatingColumn = None,
    time_column: TimeColumn = None,
    values: Values = None,
    report: Report = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """Fit a model to ratings, purchases or clicks, and save it."""
    from svdlab.core.ranks import one_rule
    from svdlab.core.recommender.methods import RecommenderMethod
    from svdlab.formats.ratings.arrangement import RatingColumns
    from svdlab.formats.ratings.models import write_model
    from svdlab.formats.source import Source
    from svdlab.jobs.recommender import fitting
    from svdlab.jobs.recommender.titles import method_title

    rule = one_rule({"fixed": rank, "energy": energy})
    chosen = RecommenderMethod(method, similarity, rule, factors)
    overrides = RatingColumns(layout, user_column, item_column, rating_column, time_column, values)
    with command_outputs("Fitting", [Output(output, (".npz",))], report, [ratings, names]) as run:
        source, titles = Source.from_path(ratings), Source.from_path(names) if names else None
        data = fitting.open_ratings(source, options, overrides, titles, progress=run.progress)
        model = fitting.fit(data, chosen, progress=run.progress)
        run.draft.write_bytes(write_model(model))
        if report:
            from svdlab.figures.recommender import ListSettings, RatingsFile, describe

            run.write_report(describe(model, RatingsFile(source, options, overrides, titles), ListSettings()))
    counts = {"users": len(data.users), "items": len(data.items), "ratings": data.ratings.matrix.nnz}
    sizes = ", ".join(f"{name} {count:,}" for name, count in counts.items())
    read_as = f"\nRead as {data.found}." if data.found.layout else ""
    facts = {**counts, "method": method, "read_as": vars(data.found)}
    print_result(f"{output}: {method_title(chosen)}; {sizes}.{read_as}", facts, as_json, data.notes + model.notes)


@recommend.command()
@reads_table
def predict(
    model: ModelFile,
    pairs: Annotated[Path, typer.Argument(help="A table of user, item.")],
    output: TableFile,
    explain: Annotated[bool, typer.Option("--explain", help="Add a column that marks the baselines.")] = False,
    user_column: UserColumn = None,
    item_column: ItemColumn = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """Predict the rating of each pair. An unknown user or item gets a baseline."""
    from svdlab.formats.ratings.arrangement import RatingColumns
    from svdlab.formats.source import Source
    from svdlab.formats.tables import write_table
    from svdlab.jobs.recommender import fitting, serving

    with command_outputs("Predicting", [Output(output, TABLE_SUFFIXES)], None, [model, pairs]) as run:
        fitted, overrides = fitting.open_model(Source.from_path(model)), RatingColumns("list", user_column, item_column)
        asked, notes = fitting.open_pairs(Source.from_path(pairs), fitted, options, overrides)
        answer = serving.predict(fitted, asked, explain=explain, progress=run.progress)
        run.draft.write_bytes(write_table(answer.table, output.suffix))
    print_result(f"{output}: predictions {len(asked):,}", {"rows": len(asked)}, as_json, notes + answer.notes)


@recommend.command()
def top(
    model: ModelFile,
    output: TableFile,
    user: Annotated[list[str] | None, typer.Option(help="Only this user's list. May be repeated.")] = None,
    n: Annotated[int, typer.Option("-n", help="How long each list is.")] = 10,
    by_rating: Annotated[bool, typer.Option("--by-rating", help="Re-order the best 100 by predicted rating.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Add a column that says why.")] = False,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """List, for each user, the best items that they have not rated."""
    from svdlab.formats.source import Source
    from svdlab.formats.tables import write_table
    from svdlab.jobs.recommender import fitting, serving

    with command_outputs("Making the lists", [Output(output, TABLE_SUFFIXES)], report, [model]) as run:
        fitted = fitting.open_model(Source.from_path(model))
        answer = serving.top(fitted, user or None, n, by_rating=by_rating, explain=explain, progress=run.progress)
        run.draft.write_bytes(write_table(answer.table, output.suffix))
        if report:
            from svdlab.figures.recommender import ListSettings, RatingsFile, describe

            lists = ListSettings(user[0] if user else None, n, by_rating)
            run.write_report(describe(fitted, RatingsFile(Source.from_path(model)), lists))
    facts = {"users": answer.table["user"].nunique(), "rows": len(answer.table)}
    print_result(f"{output}: users {facts['users']:,}, rows {facts['rows']:,}", facts, as_json, answer.notes)


@recommend.command()
@reads_table
def evaluate(
    ratings: RatingsArgument,
    split: Annotated[Literal["random", "time"], typer.Option(help="Which fifth of the ratings to hide.")] = "random",
    method: Annotated[list[str] | None, typer.Option(help="Only this method, as `fit` names it. Repeatable.")] = None,
    layout: LayoutOption = None,
    user_column: UserColumn = None,
    item_column: ItemColumn = None,
    rating_column: RatingColumn = None,
    time_column: TimeColumn = None,
    values: Values = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """Score the methods side by side, on ratings that they have not seen."""
    from svdlab.formats.ratings.arrangement import RatingColumns
    from svdlab.formats.source import Source
    from svdlab.jobs.recommender import evaluating, fitting

    overrides = RatingColumns(layout, user_column, item_column, rating_column, time_column, values)
    with showing_progress("Evaluating") as progress:
        data = fitting.open_ratings(Source.from_path(ratings), options, overrides, progress=progress)
        answer = evaluating.evaluate(data, tuple(method or ()), by_time=split == "time", progress=progress)
    table: Any = answer.table
    summary = table.rename(columns=evaluating.HEADINGS).to_string(index=False, na_rep="-", float_format="{:.3f}".format)
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    print_result(summary, {"split": split, "methods": rows}, as_json, data.notes + answer.notes)
