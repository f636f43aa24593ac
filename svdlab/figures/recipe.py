"""How to get a result again: its inputs and settings, as a command and as Python."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from svdlab.formats.source import Source
from svdlab.formats.tables.options import AUTOMATIC, SEPARATORS, TableOptions

Options = Mapping[str, Any]


@dataclass(frozen=True)
class Recipe:
    """`commands` and `python` are lines. Data that came from memory has no `inputs`, and so no commands."""

    inputs: Sequence[Source]
    settings: Options
    commands: Sequence[str]
    python: Sequence[str]

    @property
    def script(self) -> str:
        return "\n".join(["import svdlab", "", *self.python])


def command(name: str, files: Sequence[object], options: Options) -> str:
    """Write a command for a POSIX shell. None leaves an option out, and a tuple repeats it."""
    words = [*name.split(), *(f"./{file}" if str(file).startswith("-") else str(file) for file in files)]
    for option, values in options.items():
        flag = "-" * min(len(option), 2) + option.replace("_", "-")
        for value in values if isinstance(values, tuple) else [values]:
            if isinstance(value, bool):
                words.append(flag if value else f"--no-{flag[2:]}")
            elif value is not None:
                words += [f"{flag}={value}"] if str(value).startswith("-") and len(option) > 1 else [flag, str(value)]
    return shlex.join(["svdlab", *words])


def call(function: str, *arguments: object, **options: object) -> str:
    """Write a call in Python. None leaves an option out."""
    named = [f"{name}={value!r}" for name, value in options.items() if value is not None]
    return f"{function}({', '.join([*map(repr, arguments), *named])})"


class _Variable(str):
    def __repr__(self) -> str:
        return str(self)


class PathLiteral(str):
    def __repr__(self) -> str:
        return f"Path({str(self)!r})"


def data_argument(inputs: Sequence[Source], variable: str, paths: Sequence[str] = ()) -> list[object]:
    """Return the argument that names the input in Python: a file, a list of files, or else a variable."""
    names = list(paths) or [source.name for source in inputs]
    return [names if len(names) > 1 else names[0] if names else _Variable(variable)]


def table_keywords(options: TableOptions) -> dict[str, Any]:
    """Return the table options that were set, as Python takes them."""
    given = {field.name: getattr(options, field.name) for field in fields(options)}
    given = {name: value for name, value in given.items() if value != getattr(AUTOMATIC, name)}
    return given | ({"roles": dict(options.roles)} if options.roles else {})


def table_flags(options: TableOptions) -> dict[str, Any]:
    """Return the same as the commands take them."""
    flags = table_keywords(options)
    if "separator" in flags:
        flags["separator"] = {sign: name for name, sign in SEPARATORS.items()}.get(
            flags["separator"], options.separator
        )
    flags["text_column"] = flags.pop("text_columns", None)
    flags["role"] = tuple(f"{name}={role}" for name, role in flags.pop("roles", {}).items()) or None
    return flags
