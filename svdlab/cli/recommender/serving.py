"""The commands that use a saved model: `predict`, `top` and `similar`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from svdlab.choices import TABLE_SUFFIXES
from svdlab.choices.recommender import RelatedBy
from svdlab.cli.console import AsJson, Report, command_outputs, print_result
from svdlab.cli.option_groups import option_group
from svdlab.cli.recommender.options import ItemColumn, Names, Repeats, UserColumn, in_words, optional_source
from svdlab.cli.table_options import reads_table
from svdlab.formats.outputs import Output

if TYPE_CHECKING:
    from collections.abc import Callable

    from svdlab.formats.tables import TableOptions
    from svdlab.jobs.recommender.serving import ResultTable

ModelFile = Annotated[Path, typer.Argument(help="A model that `fit` saved.")]
TableFile = Annotated[Path, typer.Option("--output", "-o", help="A .csv, .tsv, .xlsx or .parquet file.")]


@dataclass(frozen=True)
class ListOptions:
    """The options of `top` and `similar`."""

    model: ModelFile
    output: TableFile
    n: Annotated[int, typer.Option("-n", help="How long each list is.")] = 10
    by: Annotated[RelatedBy | None, typer.Option(help="What relates items. Orders, if the model has any.")] = None
    names: Names = None
    explain: Annotated[bool, typer.Option("--explain", help="Add a column that says why.")] = False
    exclude: Annotated[Path | None, typer.Option(help="A table of items or categories to leave out.")] = None
    exclude_item: Annotated[list[str] | None, typer.Option(help="An item to leave out. May be repeated.")] = None
    exclude_category: Annotated[list[str] | None, typer.Option(help="A category to leave out. May be repeated.")] = None
    in_stock: Annotated[bool, typer.Option("--in-stock", help="Keep to what the items' column of stock has.")] = False
    stock: Annotated[Path | None, typer.Option(help="Keep to what this table has in stock.")] = None
    report: Report = None
    as_json: AsJson = False


makes_lists = option_group("shared", ListOptions)


@reads_table
def predict(
    model: ModelFile,
    pairs: Annotated[Path, typer.Argument(help="A table of user, item.")],
    output: TableFile,
    explain: Annotated[bool, typer.Option("--explain", help="Add a column that marks the baselines.")] = False,
    user_column: UserColumn = None,
    item_column: ItemColumn = None,
    report: Report = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """Predict the rating of each pair. An unknown user or item gets a baseline."""
    from svdlab.formats.ratings.arrangement import RatingColumns
    from svdlab.formats.source import Source
    from svdlab.formats.tables import write_table
    from svdlab.jobs.recommender import fitting, serving

    with command_outputs("Predicting", [Output(output, TABLE_SUFFIXES)], report, [model, pairs]) as run:
        fitted, overrides = fitting.open_model(Source.from_path(model)), RatingColumns("list", user_column, item_column)
        asked, notes = fitting.open_pairs(Source.from_path(pairs), fitted, options, overrides)
        answer = serving.predict(fitted, asked, explain=explain, progress=run.progress)
        run.draft.write_bytes(write_table(answer.table, output.suffix))
        if report:
            from svdlab.figures.recipe import table_flags
            from svdlab.figures.recommender import RatingsFile, describe_predictions

            flags = {"user_column": user_column, "item_column": item_column, "explain": explain or None}
            files = RatingsFile(Source.from_path(model)), Source.from_path(pairs)
            run.write_report(describe_predictions(fitted, *files, table_flags(options) | flags, answer))
    print_result(f"{output}: predictions {len(asked):,}", {"rows": len(asked)}, as_json, notes + answer.notes)


@makes_lists
def top(
    user: Annotated[list[str] | None, typer.Option(help="Only this user's list. May be repeated.")] = None,
    items: Annotated[list[str] | None, typer.Option(help="A basket, in place of a user: ids or names, as A,B.")] = None,
    by_rating: Annotated[bool, typer.Option("--by-rating", help="Re-order the best 100 by predicted rating.")] = False,
    repeats: Repeats = False,
    *,
    shared: ListOptions,
) -> None:
    """List the best items for each user, or for a basket."""
    from svdlab.jobs.recommender.related import for_users_or_basket

    job = partial(for_users_or_basket, users=user, items=items, by_rating=by_rating, repeats=repeats)
    asked = {"kind": "basket", "items": tuple(items)} if items else {"user": user[0] if user else None}
    _write_lists(job, shared, None if items else "user", by_rating=by_rating, repeats=repeats, **asked)


@makes_lists
def similar(
    item: Annotated[list[str] | None, typer.Option(help="Only this item, by id or name. May be repeated.")] = None,
    *,
    shared: ListOptions,
) -> None:
    """List, for each item, what is bought with it or is similar to it."""
    from svdlab.jobs.recommender import related

    _write_lists(partial(related.similar, items=item), shared, "item", kind="similar", items=tuple(item or ()))


def _write_lists(job: "Callable[..., ResultTable]", given: ListOptions, owner: str | None, **settings: Any) -> None:
    """Write the lists that `job` makes. The column `owner` says whose each is, and `settings` are for the report."""
    from svdlab.formats.source import Source
    from svdlab.formats.tables import write_table
    from svdlab.jobs.recommender.fitting import open_model
    from svdlab.jobs.recommender.rules import Rules, apply_rules

    inputs = [given.model, given.names, given.exclude, given.stock]
    with command_outputs("Making the lists", [Output(given.output, TABLE_SUFFIXES)], given.report, inputs) as run:
        file, (names, exclude, stock) = Source.from_path(given.model), map(optional_source, inputs[1:])
        model = open_model(file, names)
        items, categories = tuple(given.exclude_item or ()), tuple(given.exclude_category or ())
        allowed = apply_rules(model.data, rules := Rules(items, categories, exclude, given.in_stock, stock))
        answer = job(model, n=given.n, by=given.by, allowed=allowed, explain=given.explain, progress=run.progress)
        run.draft.write_bytes(write_table(answer.table, given.output.suffix))
        if given.report:
            from svdlab.figures.recommender import ListSettings, RatingsFile, describe

            lists = ListSettings(n=given.n, rules=rules, by=given.by, **settings)
            run.write_report(describe(model, RatingsFile(file, names=names), lists))
    facts = ({f"{owner}s": answer.table[owner].nunique()} if owner else {}) | {"rows": len(answer.table)}
    print_result(f"{given.output}: {in_words(facts)}", facts, given.as_json, model.data.notes + answer.notes)
