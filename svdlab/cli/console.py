"""What all commands share: options, progress, outputs and printing."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from svdlab.formats.outputs import Output, writing
from svdlab.progress import Progress, silent

if TYPE_CHECKING:
    from svdlab.figures.content import Description

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of the summary.")]
Scheduler = Annotated[str | None, typer.Option(help="Work in parts on Dask: local, or a scheduler's address.")]

Report = Annotated[Path | None, typer.Option(help="Also write a report, as one .html file.")]


@contextmanager
def showing_progress(label: str) -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def print_result(summary: str, facts: Mapping[str, object], as_json: bool, notes: Iterable[str] = ()) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)
    text = json.dumps(facts, default=lambda array: array.tolist()) if as_json else summary
    encoding = sys.stdout.encoding or "utf-8"  # a pipe on Windows may lack the user's own letters
    print(text.encode(encoding, "backslashreplace").decode(encoding))


@contextmanager
def command_outputs(
    label: str, outputs: Sequence[Output], report: Path | None, inputs: Sequence[Path | None]
) -> Iterator["CommandRun"]:
    """Check the outputs, show progress, and put the files in place together if the block succeeds."""
    with writing([*outputs, Output(report, (".html", ".htm"))], inputs) as drafts, showing_progress(label) as progress:
        yield CommandRun(drafts[:-1], drafts[-1], progress)


@dataclass(frozen=True)
class CommandRun:
    """Where a running command writes its outputs, and reports its progress."""

    drafts: list[Path | None]
    report: Path | None
    progress: Progress

    @property
    def draft(self) -> Path:
        """The place of the first output, for a command that always has one."""
        assert self.drafts[0]
        return self.drafts[0]

    def write_report(self, described: "Description") -> None:
        from svdlab.figures.report import report_html

        assert self.report
        self.report.write_bytes(report_html(described))
