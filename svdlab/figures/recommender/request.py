"""What was asked of a model, and how to ask it again as a command or in Python."""

from dataclasses import dataclass
from typing import Any, Literal

from svdlab.choices.recommender import RelatedBy
from svdlab.core.recommender.methods import factor_count, space_of
from svdlab.figures.recipe import Recipe, call, command, table_flags, table_keywords
from svdlab.formats.ratings.arrangement import DETECTED, RatingColumns
from svdlab.formats.ratings.models import RecommenderModel
from svdlab.formats.ratings.reading import NamedRatings
from svdlab.formats.saved import is_saved_file
from svdlab.formats.source import Source
from svdlab.formats.tables.options import AUTOMATIC, TableOptions
from svdlab.jobs.recommender.rules import NO_RULES, Rules


@dataclass(frozen=True)
class RatingsFile:
    """Where a model's ratings came from, and how they were read."""

    source: Source
    options: TableOptions = AUTOMATIC
    overrides: RatingColumns = DETECTED
    names: Source | None = None

    @property
    def inputs(self) -> list[Source]:
        return list(filter(None, [self.source, self.names]))

    def reading(self) -> dict[str, Any]:
        return {"names": self.names and self.names.name, **self.overrides.as_options()}


@dataclass(frozen=True)
class ListSettings:
    """Which lists are asked for, and how they are made. `items` is the basket, or the items to find similar ones to."""

    user: str | None = None
    n: int = 10
    by_rating: bool = False
    repeats: bool = False
    rules: Rules = NO_RULES
    kind: Literal["user", "basket", "similar"] = "user"
    items: tuple[str, ...] = ()
    by: RelatedBy | None = None

    def shown_user(self, data: NamedRatings) -> str:
        return self.user or data.users[0]


def lists_recipe(model: RecommenderModel, file: RatingsFile | None, lists: ListSettings) -> Recipe:
    rules = lists.rules
    tables = {"exclude": rules.exclude, "stock": rules.stock}
    shared: dict[str, Any] = {
        "n": lists.n,
        "in_stock": rules.in_stock or None,
        **{key: table and table.name for key, table in tables.items()},
    }
    if lists.kind == "user":
        shared |= {
            "user": lists.shown_user(model.data),
            "by_rating": lists.by_rating or None,
            "repeats": lists.repeats or None,
        }
    else:
        shared["by"] = lists.by
    items = "item" if lists.kind == "similar" else "items"
    several = {} if lists.kind == "user" else {items: lists.items}
    several |= {"exclude_item": rules.items, "exclude_category": rules.categories}
    flags = shared | {name: values for name, values in several.items() if values}
    keywords = shared | {name: list(values) for name, values in several.items() if values}
    name, method = ("similar", "similar") if lists.kind == "similar" else ("top", "recommend")
    return model_recipe(
        model, file, name, list(filter(None, tables.values())), flags, call(f"model.{method}", **keywords)
    )


def model_recipe(
    model: RecommenderModel,
    file: RatingsFile | None,
    name: str,
    tables: list[Source],
    flags: dict[str, Any],
    asking: str,
    arguments: tuple[str, ...] = (),
) -> Recipe:
    """Fit or open the model, and then run the command `name`, or the call `asking`, with these further tables."""
    method, space, asking = model.method, space_of(model.recommender), f"result = {asking}"
    fit = {
        "method": method.name,
        "similarity": method.similarity if method.is_textbook else None,
        "rank": space.vectors.shape[1] if space else None,
        "factors": factor_count(model.recommender),
    }
    if not file:
        return Recipe([], fit | flags, [], [f"model = {call('svdlab.Recommender', **fit)}.fit(ratings)", asking])
    source, inputs, output = file.source.name, file.inputs + tables, {"o": "list.csv"}
    if is_saved_file(file.source):
        names = {"names": file.reading()["names"]}
        listing = command(f"recommend {name}", [source, *arguments], names | flags | output)
        return Recipe(inputs, flags, [listing], [f"model = {call('svdlab.Recommender.load', source, **names)}", asking])
    fitting = table_flags(file.options) | file.reading() | fit
    fitted = (
        f"{call('svdlab.Recommender', **fit)}.{call('fit', source, **file.reading(), **table_keywords(file.options))}"
    )
    commands = [
        command("recommend fit", [source], fitting | {"o": "model.npz"}),
        command(f"recommend {name}", ["model.npz", *arguments], flags | output),
    ]
    return Recipe(inputs, fitting | flags, commands, [f"model = {fitted}", asking])
