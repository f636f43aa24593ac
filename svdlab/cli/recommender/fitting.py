"""The commands that read ratings: `fit` and `evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from svdlab.choices.recommender import FACTORS, RANKER_RANK, TEXTBOOK_ENERGY, RecommenderName, Similarity, SplitKind
from svdlab.cli.console import AsJson, Report, command_outputs, print_result
from svdlab.cli.recommender.options import Names, Repeats, in_words, optional_source, reads_columns
from svdlab.cli.table_options import reads_table
from svdlab.formats.outputs import Output

if TYPE_CHECKING:
    from svdlab.formats.ratings.arrangement import RatingColumns
    from svdlab.formats.tables import TableOptions

RatingsArgument = Annotated[Path, typer.Argument(help="Ratings or orders: a list, a grid, baskets, or a zip.")]


@reads_table
@reads_columns
def fit(
    ratings: RatingsArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model, a .npz file.")],
    names: Names = None,
    method: Annotated[RecommenderName, typer.Option(help="The default needs no tuning.")] = "latent",
    similarity: Annotated[Similarity, typer.Option(help="For item-based and svd-space.")] = "cosine",
    rank: Annotated[int | None, typer.Option(help=f"Of the ranker ({RANKER_RANK}), or of svd-space.")] = None,
    energy: Annotated[float | None, typer.Option(help=f"Sets the rank of svd-space ({TEXTBOOK_ENERGY}).")] = None,
    factors: Annotated[int, typer.Option(help="How many latent factors predict the ratings.")] = FACTORS,
    report: Report = None,
    as_json: AsJson = False,
    *,
    overrides: "RatingColumns",
    options: "TableOptions",
) -> None:
    """Fit a model to ratings, purchases or clicks, and save it."""
    from svdlab.core.ranks import one_rule
    from svdlab.core.recommender.methods import RecommenderMethod, blend_of
    from svdlab.formats.ratings.models import write_model
    from svdlab.formats.source import Source
    from svdlab.jobs.recommender import fitting
    from svdlab.jobs.recommender.titles import method_title
    from svdlab.jobs.recommender.verdicts import repeats_hint, verdict

    rule = one_rule({"fixed": rank, "energy": energy})
    chosen = RecommenderMethod(method, similarity, rule, factors)
    with command_outputs("Fitting", [Output(output, (".npz",))], report, [ratings, names]) as run:
        source, titles = Source.from_path(ratings), optional_source(names)
        data = fitting.open_ratings(source, options, overrides, titles, progress=run.progress)
        model = fitting.fit(data, chosen, progress=run.progress)
        run.draft.write_bytes(write_model(model))
        if report:
            from svdlab.figures.recommender import ListSettings, RatingsFile, describe

            run.write_report(describe(model, RatingsFile(source, options, overrides, titles), ListSettings()))
    blend = blend_of(model.recommender, repeats=False)
    counts = {"users": len(data.users), "items": len(data.items), "ratings": data.ratings.matrix.nnz}
    read_as = f"\nRead as {data.found}." if data.found.layout else ""
    facts = {**counts, "method": method, "read_as": vars(data.found)}
    facts |= {"repeat_share": data.ratings.repeat_share, "hold_out": vars(blend) if blend and blend.users else None}
    hint = repeats_hint(data.ratings, repeats=False)
    lines = [f"{output}: {method_title(chosen)}; {in_words(counts)}.{read_as}", *verdict(model, repeats=False)]
    notes = *data.notes, *model.notes, *([f"{hint} To allow them, give `top` --repeats."] if hint else [])
    print_result("\n".join(lines), facts, as_json, notes)


@reads_table
@reads_columns
def evaluate(
    ratings: RatingsArgument,
    split: Annotated[
        SplitKind | None, typer.Option(help="Which fifth to hide. By time for orders, else random.")
    ] = None,
    repeats: Repeats = False,
    method: Annotated[list[str] | None, typer.Option(help="Only this method, as `fit` names it. Repeatable.")] = None,
    report: Report = None,
    as_json: AsJson = False,
    *,
    overrides: "RatingColumns",
    options: "TableOptions",
) -> None:
    """Score the methods side by side, on ratings that they have not seen."""
    from svdlab.formats.source import Source
    from svdlab.jobs.recommender import evaluating, fitting

    with command_outputs("Evaluating", [], report, [ratings]) as run:
        source, names = Source.from_path(ratings), tuple(method or ())
        data = fitting.open_ratings(source, options, overrides, progress=run.progress)
        by_time = evaluating.splits_by_time(data, split)
        answer = evaluating.evaluate(data, names, by_time=by_time, repeats=repeats, progress=run.progress)
        if report:
            from svdlab.figures.recommender import RatingsFile, describe_evaluation

            file = RatingsFile(source, options, overrides)
            run.write_report(describe_evaluation(data, file, names, by_time, repeats, answer))
    table: Any = answer.table
    summary = table.rename(columns=evaluating.HEADINGS).to_string(index=False, na_rep="-", float_format="{:.3f}".format)
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    print_result(
        summary, {"split": "time" if by_time else "random", "methods": rows}, as_json, data.notes + answer.notes
    )
