"""The options of every command that reads a table."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import typer

from svdlab.choices import Role
from svdlab.cli.option_groups import option_group

if TYPE_CHECKING:
    from svdlab.formats.tables import TableOptions


def _table_options(
    *,
    encoding: Annotated[str | None, typer.Option(help="The table's encoding, such as cp1251 or shift_jis.")] = None,
    separator: Annotated[str | None, typer.Option(help="comma, semicolon, tab, spaces, none, or the sign.")] = None,
    decimal: Annotated[Literal["point", "comma", ".", ","] | None, typer.Option(help="The decimal mark.")] = None,
    header: Annotated[bool | None, typer.Option(help="Whether the first row names the columns.")] = None,
    row_names: Annotated[bool | None, typer.Option(help="Whether the first column names the rows.")] = None,
    skip_rows: Annotated[int | None, typer.Option(min=0, help="How many rows lie above the table.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet, or the array of a MAT or NPZ file.")] = None,
    transpose: Annotated[bool, typer.Option("--transpose", help="Swap rows and columns.")] = False,
    text_column: Annotated[list[str] | None, typer.Option(help="A column to read as text. May be repeated.")] = None,
    missing: Annotated[list[str] | None, typer.Option(help="What stands for a missing value. May be repeated.")] = None,
    role: Annotated[list[str] | None, typer.Option(help=f"COLUMN=ROLE, one of {', '.join(get_args(Role))}.")] = None,
) -> "TableOptions":
    from svdlab.formats.tables.options import DECIMAL_MARKS, SEPARATORS, TableOptions

    roles: list[Any] = [given.rpartition("=")[::2] for given in role or ()]
    return TableOptions(
        encoding=encoding,
        separator=separator and (SEPARATORS | {"\\t": "\t", "space": " "}).get(separator, separator),
        decimal=decimal and DECIMAL_MARKS.get(decimal, decimal),
        header=header,
        row_names=row_names,
        skip_rows=skip_rows,
        sheet=sheet,
        transpose=transpose,
        text_columns=tuple(text_column or ()),
        missing=tuple(missing or ()),
        roles=tuple(roles),
    )


reads_table = option_group("options", _table_options)
