"""What a user may say about how a table is read."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import get_args

from svdlab.choices import Role
from svdlab.errors import InputError

SPACES, ALIGNED, NO_SEPARATOR = " ", "  ", ""
SEPARATORS = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "spaces": SPACES,
    "two or more spaces": ALIGNED,
    "bar": "|",
    "::": "::",
    "none": NO_SEPARATOR,
}
DECIMAL_MARKS = {"point": ".", "comma": ","}

# From a table's column names to those of the columns that stay text.
KeepText = Callable[[Sequence[str]], Collection[str]]


@dataclass(frozen=True)
class TableOptions:
    """How to read a table. None leaves a choice to the reader, and `skip_rows` counts empty rows too."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    row_names: bool | None = None
    skip_rows: int | None = None
    sheet: str | None = None
    transpose: bool = False
    text_columns: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # what stands for a missing value, beside the usual words
    roles: tuple[tuple[str, Role], ...] = ()  # columns by name, with the roles that overrule the reader's

    def __post_init__(self) -> None:
        if self.decimal not in (None, *DECIMAL_MARKS.values()):
            raise InputError(f"The decimal mark is a point or a comma, not “{self.decimal}”.")
        if self.separator and self.separator in '"\r\n':
            raise InputError("A quote or a line break cannot be the separator: choose another.")
        if unknown := [role for _, role in self.roles if role not in get_args(Role)]:
            raise InputError(f"A column cannot have the role “{unknown[0]}”: choose from {', '.join(get_args(Role))}.")
        if (self.skip_rows or 0) < 0:
            raise InputError(f"The rows to skip are 0 or more, not {self.skip_rows}.")


AUTOMATIC = TableOptions()
