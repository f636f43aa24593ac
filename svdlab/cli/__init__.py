"""The `svdlab` command. Each command imports its job when it runs, so that the others cost it nothing."""

import io
import signal
import sys

import typer

from svdlab import host
from svdlab.cli import background, clustering, codec, compress, denoise, matrix, pca, recommender, search, serve
from svdlab.errors import InputError

app = typer.Typer(
    help="A workbench for the singular value decomposition. With no command, it starts the app.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in serve, compress, codec, denoise, matrix, pca, clustering, recommender, search, background:
    app.add_typer(module.commands)


@app.callback()
def _configure(context: typer.Context) -> None:
    if context.invoked_subcommand != "serve":  # the app does this for itself
        host.configure_command()


def main() -> None:
    # Ending by an exception lets a command remove its unfinished files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe's encoding lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(sys.argv[1:] or ["serve"], prog_name="svdlab")
    except (InputError, OSError) as error:
        print(f"svdlab: {error}", file=sys.stderr)
        sys.exit(2)
