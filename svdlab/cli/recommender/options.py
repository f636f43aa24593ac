"""What several of the recommender's commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from svdlab.choices.recommender import Meaning, RatingsLayout
from svdlab.cli.option_groups import option_group

if TYPE_CHECKING:
    from svdlab.formats.ratings.arrangement import RatingColumns
    from svdlab.formats.source import Source

UserColumn = Annotated[str | None, typer.Option(help="The users' column, by name or by place from 1.")]
ItemColumn = Annotated[str | None, typer.Option(help="The items' column.")]
Names = Annotated[Path | None, typer.Option(help="A table of item ids with their names, categories or stock.")]
Repeats = Annotated[bool, typer.Option("--repeats", help="Let lists hold what their user has had.")]


def _rating_columns(
    *,
    layout: Annotated[RatingsLayout | None, typer.Option(help="A row for each rating, user or basket.")] = None,
    user_column: UserColumn = None,
    item_column: ItemColumn = None,
    rating_column: Annotated[str | None, typer.Option(help="The column of ratings or counts, or none.")] = None,
    time_column: Annotated[str | None, typer.Option(help="The column of times, or none.")] = None,
    order_column: Annotated[str | None, typer.Option(help="The column of order numbers, or none.")] = None,
    values: Annotated[Meaning | None, typer.Option(help="What the values mean.")] = None,
) -> "RatingColumns":
    from svdlab.formats.ratings.arrangement import RatingColumns

    return RatingColumns(layout, user_column, item_column, rating_column, time_column, order_column, values)


reads_columns = option_group("overrides", _rating_columns)


def optional_source(path: Path | None) -> "Source | None":
    from svdlab.formats.source import Source

    return Source.from_path(path) if path else None


def in_words(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
