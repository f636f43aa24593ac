"""The options that `pca` and `cluster` share."""

import csv
from typing import Annotated

import typer

Columns = Annotated[
    str | None, typer.Option(help="The columns to use, as A,B. By default, all that hold measurements.")
]
Scale = Annotated[bool, typer.Option(help="Standardise each column.")]
Impute = Annotated[bool, typer.Option("--impute", help="Fill gaps by iterative SVD, in place of dropping their rows.")]


def column_names(columns: str | None) -> list[str] | None:
    """A name that holds a comma goes in double quotes."""
    return [name.strip() for name in next(csv.reader([columns], skipinitialspace=True))] if columns else None
