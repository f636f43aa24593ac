"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

Command = Callable[..., None]


def option_group(parameter: str, collect: Callable[..., object]) -> Callable[[Command], Command]:
    """Make a decorator that gives a command the options of `collect`. Its `parameter` receives them as one value."""
    shared = inspect.signature(collect).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_options(**arguments: Any) -> None:
            collected = collect(**{name: arguments.pop(name) for name in shared})
            command(**arguments, **{parameter: collected})

        own = [each for name, each in inspect.signature(command).parameters.items() if name != parameter]
        parameters = [*own, *(each.replace(kind=each.KEYWORD_ONLY) for each in shared.values())]
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_options

    return decorate
