"""What a recommender's results hold: its lists, its predictions, and the scores of the methods."""

from collections.abc import Callable
from typing import Any

from svdlab.figures.content import EXPLORER, Description, Headline, Listing, Section
from svdlab.figures.recipe import Recipe, call, command, table_flags, table_keywords
from svdlab.figures.recommender import sections, summary
from svdlab.figures.recommender.request import ListSettings, RatingsFile, lists_recipe, model_recipe
from svdlab.formats.ratings.models import RecommenderModel
from svdlab.formats.ratings.reading import NamedRatings
from svdlab.formats.source import Source
from svdlab.jobs.recommender.serving import ResultTable
from svdlab.jobs.recommender.verdicts import verdict
from svdlab.jobs.steps import StepRunner

__all__ = ["ListSettings", "RatingsFile", "describe", "describe_evaluation", "describe_predictions"]


def describe(model: RecommenderModel, file: RatingsFile | None, lists: ListSettings) -> Description:
    parts: dict[str, Callable[[StepRunner], Section]] = {}
    if lists.kind == "user":
        parts["For a user"] = lambda run: sections.for_user(model, lists, run)
    if lists.kind == "basket":
        parts["For a basket"] = lambda run: [sections.top_list(model, sections.basket_list(model, lists, run), lists.n)]
    parts["Similar items"] = lambda run: sections.similar_items(model, lists, run)
    parts[EXPLORER] = lambda run: sections.explorer(model, run)
    notes = *verdict(model, lists.repeats), *model.data.notes, *model.notes
    headlines, recipe = summary.headlines(model, lists.repeats), lists_recipe(model, file, lists)
    return Description("Recommendations", headlines, notes, parts, *summary.methods(model, lists), recipe)


def describe_predictions(
    model: RecommenderModel, file: RatingsFile, pairs: Source, flags: dict[str, Any], answer: ResultTable
) -> Description:
    table = answer.table.rename(columns=str.capitalize)
    headlines = [
        Headline("Predictions", f"{len(table):,}", "One for each row of the pairs."),
        Headline("Mean predicted rating", f"{table['Rating'].mean():.3g}", "Baselines included."),
        *summary.data_headlines(model.data)[:2],
    ]
    recipe = model_recipe(model, file, "predict", [pairs], flags, call("model.predict", pairs.name), (pairs.name,))
    parts = {"Predictions": lambda _: [Listing(table, digits="%.2f", index=False)]}
    methods = summary.methods(model, ListSettings())
    return Description("Predicted ratings", headlines, answer.notes, parts, *methods, recipe)


def describe_evaluation(
    data: NamedRatings, file: RatingsFile, names: tuple[str, ...], by_time: bool, repeats: bool, answer: ResultTable
) -> Description:
    table, source, split = answer.table, file.source.name, "time" if by_time else "random"
    best = table.sort_values("ndcg", ascending=False, kind="stable")["method"].iloc[0]
    headlines = [Headline("Best lists", best, "The method with the highest NDCG."), *summary.data_headlines(data)]
    shared = {"split": split, "repeats": repeats or None, **file.overrides.as_options()}
    flags = table_flags(file.options) | shared | {"method": names or None}
    python = call(
        "svdlab.Recommender.evaluate", source, methods=list(names) or None, **shared, **table_keywords(file.options)
    )
    recipe = Recipe(file.inputs, flags, [command("recommend evaluate", [source], flags)], [f"result = {python}"])
    hidden = "the latest fifth of each user's" if by_time else "a random fifth"
    methods = (
        f"{summary.data_sentence(data)} Each method was fitted without {hidden}, and scored on those. Lists were "
        f"drawn from all items{'' if repeats else ' that were new to their user'}."
    )
    parts = {"Methods side by side": lambda _: sections.scores(data, table, by_time)}
    return Description("Recommenders compared", headlines, (*data.notes, *answer.notes), parts, methods, [], recipe)
