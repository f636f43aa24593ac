"""The `svdlab` command. Each command imports its job when it runs, so that the others cost it nothing."""

import sys

import typer

from svdlab.cli import background, cluster, compress, decompose, denoise, pca, recommend, search, serve
from svdlab.errors import InputError

app = typer.Typer(
    help="A workbench for the singular value decomposition. With no command, it starts the app.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in serve, compress, denoise, decompose, pca, cluster, recommend, search, background:
    app.add_typer(module.commands)


def main() -> None:
    try:
        app(sys.argv[1:] or ["serve"], prog_name="svdlab")
    except (InputError, OSError) as error:
        print(f"svdlab: {error}", file=sys.stderr)
        sys.exit(2)
