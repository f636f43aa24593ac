"""The `svdlab` command. Each command imports its job when it runs, so that the others cost it nothing."""

import importlib
import pkgutil
import sys

import typer

from svdlab.errors import InputError

app = typer.Typer(
    help="A workbench for the singular value decomposition. With no command, it starts the app.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in pkgutil.iter_modules(__path__):
    if commands := getattr(importlib.import_module(f"{__name__}.{module.name}"), "commands", None):
        app.add_typer(commands)


def main() -> None:
    try:
        app(sys.argv[1:] or ["serve"], prog_name="svdlab")
    except (InputError, OSError) as error:
        print(f"svdlab: {error}", file=sys.stderr)
        sys.exit(2)
