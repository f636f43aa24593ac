"""The options that `pca` and `cluster` share."""

import csv
from typing import Annotated

import typer

ColumnsOption = Annotated[
    str | None, typer.Option(help="The columns to use, as A,B. By default, all that hold measurements.")
]
ScaleOption = Annotated[bool, typer.Option(help="Standardise each column.")]
ImputeOption = Annotated[
    bool, typer.Option("--impute", help="Fill gaps by iterative SVD, in place of dropping their rows.")
]


def column_names(columns: str | None) -> tuple[str, ...] | None:
    """Split a list of names. One that holds a comma goes in double quotes."""
    return tuple(name.strip() for name in next(csv.reader([columns], skipinitialspace=True))) if columns else None
