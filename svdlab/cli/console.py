"""What all commands share: options, progress, reports and safe output."""

import json
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from svdlab.errors import InputError
from svdlab.progress import Progress, silent

if TYPE_CHECKING:
    from svdlab.core.ranks import RankRule, RuleKind

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of the summary.")]
Scheduler = Annotated[str | None, typer.Option(help="Work in parts on Dask: local, or a scheduler's address.")]


def rank_rule(conflict: str, values: "Mapping[RuleKind, float | None]") -> "RankRule | None":
    """The rule of the one option that was given, if any. `conflict` is the message for more than one."""
    from svdlab.core.ranks import RankRule

    given = [(kind, value) for kind, value in values.items() if value is not None]
    if len(given) > 1:
        raise InputError(conflict)
    return RankRule(*given[0]) if given else None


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


def report(summary: str, facts: Mapping[str, object], as_json: bool, notes: Iterable[str] = ()) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)
    text = json.dumps(facts, default=lambda array: array.tolist()) if as_json else summary
    encoding = sys.stdout.encoding or "utf-8"  # a pipe on Windows may lack the user's own letters
    print(text.encode(encoding, "backslashreplace").decode(encoding))


@contextmanager
def writing(output: Path, *inputs: Path) -> Iterator[Path]:
    """A scratch path that becomes `output` if the block succeeds. Enter it first, to refuse before the work.

    If the block makes a folder there, each of its entries takes its place in the folder `output`.
    """
    _refuse_to_replace(output, inputs)
    folder = output.resolve().parent
    if not folder.is_dir():
        raise InputError(f"The folder of {output} does not exist: make it first.")
    with tempfile.TemporaryDirectory(dir=output if output.is_dir() else folder, prefix=".svdlab-") as scratch:
        draft, replaced = Path(scratch, "new" + output.suffix), Path(scratch, "old")
        yield draft
        if not (draft.is_dir() and output.is_dir()):
            if output.exists() and draft.is_dir() != output.is_dir():
                raise InputError(f"{output} is a {'folder' if output.is_dir() else 'file'}: choose another name.")
            draft.replace(output.resolve())
            return
        entries = list(draft.iterdir())
        for entry in entries:
            _refuse_to_replace(output / entry.name, inputs, or_hold=True)
        replaced.mkdir()
        for entry in entries:
            if (output / entry.name).is_dir():
                (output / entry.name).replace(replaced / entry.name)
            entry.replace(output / entry.name)


@contextmanager
def writing_all(outputs: Sequence[Path | None], *inputs: Path) -> Iterator[list[Path | None]]:
    """`writing` for each of a command's optional outputs."""
    places = [output.resolve() for output in outputs if output]
    if len(set(places)) < len(places):
        raise InputError("Two outputs have the same name: give each its own.")
    with ExitStack() as stack:
        yield [output and stack.enter_context(writing(output, *inputs)) for output in outputs]


def _refuse_to_replace(output: Path, inputs: Iterable[Path], *, or_hold: bool = False) -> None:
    for path in inputs:
        holds = or_hold and path.resolve().is_relative_to(output.resolve())
        if output.exists() and path.exists() and (holds or output.samefile(path)):
            raise InputError(f"{output} would replace the input {path.name}: choose another name for the output.")
