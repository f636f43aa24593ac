"""The errors that users can mend. Pages and commands show their message, and no traceback."""

import shlex
from collections.abc import Mapping
from typing import Any


class InputError(ValueError):
    """Bad input. The message is one sentence that names the file, the cause and the way out."""


class LimitError(InputError):
    """Input past one of the stated limits."""


class AmbiguousInput(InputError):
    """Input with several plausible readings, each of which one option settles.

    `readings` maps a description of each to that option's name, as Python spells it, and value.
    """

    def __init__(self, question: str, readings: Mapping[str, tuple[str, object]]) -> None:
        def flag(name: str, value: object) -> str:
            name, word = name.replace("_", "-"), {".": "point", ",": "comma"}.get(str(value), value)
            if isinstance(value, tuple):
                return " ".join(f"--{name} {shlex.quote(str(each))}" for each in value)
            return f"--{'' if value else 'no-'}{name}" if isinstance(value, bool) else f"--{name} {word}"

        ways = (f"{flag(*option)} for {reading}" for reading, option in readings.items())
        super().__init__(f"{question} Give {', or '.join(ways)}.")
        self.question, self.readings = question, readings

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.question, self.readings)


class InputNote(UserWarning):
    """What the library skipped, left out or guessed. Pages and commands show the same as notes."""
