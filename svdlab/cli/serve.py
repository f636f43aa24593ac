"""`svdlab serve`."""

from pathlib import Path
from typing import Annotated

import typer

from svdlab.host import configure_process

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[str | None, typer.Option(help="Address to listen on. [default: 127.0.0.1]")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="[default: the first free from 8501]")] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
) -> None:
    """Start the app."""
    configure_process()
    from streamlit.web import cli

    package = Path(__file__).parents[1]
    script = next(path for path in (package / "_app/app.py", package.parent / "app.py") if path.exists())
    settings = {"address": host, "port": port, "headless": None if browser else "true"}
    flags = [f"--server.{name}={value}" for name, value in settings.items() if value]
    if host in ("0.0.0.0", "::"):  # Streamlit would ask another host for this machine's public address
        flags.append("--browser.serverAddress=localhost")
    cli.main(["run", str(script), *flags])
