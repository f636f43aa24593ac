"""`svdlab recommend fit`, `predict`, `top`, `similar` and `evaluate`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from svdlab.choices import TABLE_SUFFIXES
from svdlab.choices.recommender import (
    FACTORS,
    RANKER_RANK,
    TEXTBOOK_ENERGY,
    Meaning,
    RatingsLayout,
    RecommenderName,
    RelatedBy,
    Similarity,
    SplitKind,
)
from svdlab.cli.console import AsJson, Report, command_outputs, print_result
from svdlab.cli.option_groups import option_group
from svdlab.cli.table_options import reads_table
from svdlab.formats.outputs import Output

if TYPE_CHECKING:
    from svdlab.formats.source import Source
    from svdlab.formats.tables import TableOptions
    from svdlab.jobs.recommender.rules import Rules

commands = typer.Typer()
recommend = typer.Typer(help="Predict ratings, and list what each user will like.", no_args_is_help=True)
commands.add_typer(recommend, name="recommend")

RatingsArgument = Annotated[Path, typer.Argument(help="Ratings or orders: a list, a grid, baskets, or a zip.")]
ModelFile = Annotated[Path, typer.Argument(help="A model that `fit` saved.")]
TableFile = Annotated[Path, typer.Option("--output", "-o", help="A .csv, .tsv, .xlsx or .parquet file.")]
LayoutOption = Annotated[RatingsLayout | None, typer.Option(help="A row for each rating, user or basket.")]
UserColumn = Annotated[str | None, typer.Option(help="The users' column, by name or by place from 1.")]
ItemColumn = Annotated[str | None, typer.Option(help="The items' column.")]
RatingColumn = Annotated[str | None, typer.Option(help="The column of ratings or counts, or none.")]
TimeColumn = Annotated[str | None, typer.Option(help="The column of times, or none.")]
OrderColumn = Annotated[str | None, typer.Option(help="The column of order numbers, or none.")]
Names = Annotated[Path | None, typer.Option(help="A table of item ids with their names, categories or stock.")]
Length = Annotated[int, typer.Option("-n", help="How long each list is.")]
Explain = Annotated[bool, typer.Option("--explain", help="Add a column that says why.")]
Repeats = Annotated[bool, typer.Option("--repeats", help="Let lists hold what their user has had.")]
By = Annotated[RelatedBy | None, typer.Option(help="What relates items. Orders, if the model has any.")]
Values = Annotated[Meaning | None, typer.Option(help="What the values mean.")]


@dataclass(frozen=True)
class RuleOptions:
    """The options that say which items a list may hold."""

    exclude: Annotated[Path | None, typer.Option(help="A table of items or categories to leave out.")] = None
    exclude_item: Annotated[list[str] | None, typer.Option(help="An item to leave out. May be repeated.")] = None
    exclude_category: Annotated[list[str] | None, typer.Option(help="A category to leave out. May be repeated.")] = None
    in_stock: Annotated[bool, typer.Option("--in-stock", help="Keep to what the items' column of stock has.")] = False
    stock: Annotated[Path | None, typer.Option(help="Keep to what this table has in stock.")] = None

    def read(self) -> "Rules":
        from svdlab.jobs.recommender.rules import Rules

        items, categories = tuple(self.exclude_item or ()), tuple(self.exclude_category or ())
        return Rules(items, categories, _source(self.exclude), self.in_stock, _source(self.stock))


takes_rules = option_group("ruling", RuleOptions)


@recommend.command()
@reads_table
def fit(
    ratings: RatingsArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model, a .npz file.")],
    names: Names = None,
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
    order_column: OrderColumn = None,
    values: Values = None,
    report: Report = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """Fit a model to ratings, purchases or clicks, and save it."""
    from svdlab.core.ranks import one_rule
    from svdlab.core.recommender.methods import RecommenderMethod, blend_of
    from svdlab.formats.ratings.arrangement import RatingColumns
    from svdlab.formats.ratings.models import write_model
    from svdlab.formats.source import Source
    from svdlab.jobs.recommender import fitting
    from svdlab.jobs.recommender.titles import method_title
    from svdlab.jobs.recommender.verdicts import repeats_hint, verdict

    rule = one_rule({"fixed": rank, "energy": energy})
    chosen = RecommenderMethod(method, similarity, rule, factors)
    overrides = RatingColumns(layout, user_column, item_column, rating_column, time_column, order_column, values)
    with command_outputs("Fitting", [Output(output, (".npz",))], report, [ratings, names]) as run:
        source, titles = Source.from_path(ratings), _source(names)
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
    lines = [f"{output}: {method_title(chosen)}; {_in_words(counts)}.{read_as}", *verdict(model, repeats=False)]
    notes = *data.notes, *model.notes, *([f"{hint} To allow them, give `top` --repeats."] if hint else [])
    print_result("\n".join(lines), facts, as_json, notes)


@recommend.command()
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


@recommend.command()
@takes_rules
def top(
    model: ModelFile,
    output: TableFile,
    user: Annotated[list[str] | None, typer.Option(help="Only this user's list. May be repeated.")] = None,
    items: Annotated[list[str] | None, typer.Option(help="A basket, in place of a user: ids or names, as A,B.")] = None,
    n: Length = 10,
    by_rating: Annotated[bool, typer.Option("--by-rating", help="Re-order the best 100 by predicted rating.")] = False,
    repeats: Repeats = False,
    by: By = None,
    names: Names = None,
    explain: Explain = False,
    report: Report = None,
    as_json: AsJson = False,
    *,
    ruling: RuleOptions,
) -> None:
    """List the best items for each user, or for a basket."""
    from svdlab.formats.source import Source
    from svdlab.formats.tables import write_table
    from svdlab.jobs.recommender import fitting, related
    from svdlab.jobs.recommender.rules import apply_rules

    with command_outputs(
        "Making the lists", [Output(output, TABLE_SUFFIXES)], report, [model, names, ruling.exclude, ruling.stock]
    ) as run:
        file = Source.from_path(model)
        fitted, rules = fitting.open_model(file, _source(names)), ruling.read()
        allowed = apply_rules(fitted.data, rules)
        answer = related.for_users_or_basket(
            fitted,
            user,
            items,
            n,
            by_rating=by_rating,
            repeats=repeats,
            by=by,
            allowed=allowed,
            explain=explain,
            progress=run.progress,
        )
        run.draft.write_bytes(write_table(answer.table, output.suffix))
        if report:
            from svdlab.figures.recommender import ListSettings, RatingsFile, describe

            basket = tuple(items or ())
            lists = ListSettings(
                user[0] if user else None, n, by_rating, repeats, rules, "basket" if items else "user", basket, by
            )
            run.write_report(describe(fitted, RatingsFile(file, names=_source(names)), lists))
    facts = {**({} if items else {"users": answer.table["user"].nunique()}), "rows": len(answer.table)}
    print_result(f"{output}: {_in_words(facts)}", facts, as_json, fitted.data.notes + answer.notes)


@recommend.command()
@takes_rules
def similar(
    model: ModelFile,
    output: TableFile,
    item: Annotated[list[str] | None, typer.Option(help="Only this item, by id or name. May be repeated.")] = None,
    n: Length = 10,
    by: By = None,
    names: Names = None,
    explain: Explain = False,
    report: Report = None,
    as_json: AsJson = False,
    *,
    ruling: RuleOptions,
) -> None:
    """List, for each item, what is bought with it or is similar to it."""
    from svdlab.formats.source import Source
    from svdlab.formats.tables import write_table
    from svdlab.jobs.recommender import fitting, related
    from svdlab.jobs.recommender.rules import apply_rules

    with command_outputs(
        "Comparing items", [Output(output, TABLE_SUFFIXES)], report, [model, names, ruling.exclude, ruling.stock]
    ) as run:
        file = Source.from_path(model)
        fitted, rules = fitting.open_model(file, _source(names)), ruling.read()
        allowed = apply_rules(fitted.data, rules)
        answer = related.similar(fitted, item, n, by=by, allowed=allowed, explain=explain, progress=run.progress)
        run.draft.write_bytes(write_table(answer.table, output.suffix))
        if report:
            from svdlab.figures.recommender import ListSettings, RatingsFile, describe

            lists = ListSettings(n=n, rules=rules, kind="similar", items=tuple(item or ()), by=by)
            run.write_report(describe(fitted, RatingsFile(file, names=_source(names)), lists))
    facts = {"items": answer.table["item"].nunique(), "rows": len(answer.table)}
    print_result(f"{output}: {_in_words(facts)}", facts, as_json, fitted.data.notes + answer.notes)


@recommend.command()
@reads_table
def evaluate(
    ratings: RatingsArgument,
    split: Annotated[
        SplitKind | None, typer.Option(help="Which fifth to hide. By time for orders, else random.")
    ] = None,
    repeats: Repeats = False,
    method: Annotated[list[str] | None, typer.Option(help="Only this method, as `fit` names it. Repeatable.")] = None,
    layout: LayoutOption = None,
    user_column: UserColumn = None,
    item_column: ItemColumn = None,
    rating_column: RatingColumn = None,
    time_column: TimeColumn = None,
    order_column: OrderColumn = None,
    values: Values = None,
    report: Report = None,
    as_json: AsJson = False,
    *,
    options: "TableOptions",
) -> None:
    """Score the methods side by side, on ratings that they have not seen."""
    from svdlab.formats.ratings.arrangement import RatingColumns
    from svdlab.formats.source import Source
    from svdlab.jobs.recommender import evaluating, fitting

    overrides = RatingColumns(layout, user_column, item_column, rating_column, time_column, order_column, values)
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


def _source(path: Path | None) -> "Source | None":
    from svdlab.formats.source import Source

    return Source.from_path(path) if path else None


def _in_words(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
