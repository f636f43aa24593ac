"""Writing files safely: all of them or none, and never over an input or another of the user's files."""

import errno
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from svdlab.errors import InputError


@dataclass(frozen=True)
class Output:
    """A file to write, whose ending must be one of `suffixes` if those are given, or a folder to write into.

    `outdated` lists files of an earlier run, which go once the new ones are in place.
    """

    path: Path | None
    suffixes: Collection[str] = ()
    is_folder: bool = False
    outdated: Sequence[Path] = ()


@contextmanager
def writing(outputs: Sequence[Output], inputs: Sequence[Path | None] = ()) -> Iterator[list[Path | None]]:
    """Yield a scratch path for each output that has a path. They take the outputs' places if the block succeeds.

    Enter this before the work, so that an output which cannot be written is refused at once.
    """
    wanted = {output.path: output for output in outputs if output.path}
    read = [path for path in inputs if path and path.exists()]
    if len({path.resolve() for path in wanted}) < sum(output.path is not None for output in outputs):
        raise InputError("Two outputs have the same name: give each its own.")
    for path, output in wanted.items():
        _check(path, output, read)
    with ExitStack() as stack, _naming_the_cause(list(wanted)):
        drafts = {path: stack.enter_context(_scratch(path)) for path in wanted}
        yield [output.path and drafts[output.path] for output in outputs]
        moves = [move for path, draft in drafts.items() for move in _moves(draft, path.resolve())]
        for _, target in moves:
            _check_file(target, read)
        for draft, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        _remove(
            {old.resolve() for output in outputs for old in output.outdated} - {target for _, target in moves}, read
        )


def save(path: str | os.PathLike[str], content: bytes) -> None:
    """Write one file, whole or not at all."""
    with writing([Output(Path(path))]) as (draft,):
        assert draft
        draft.write_bytes(content)


def _check(path: Path, output: Output, inputs: Sequence[Path]) -> None:
    if not path.resolve().parent.is_dir():
        raise InputError(f"The folder of {path} does not exist: make it first.")
    if not output.is_folder:
        _check_file(path, inputs)
    elif path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file: choose another name.")
    elif any(path.exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path} would replace the input {path.name}: choose another name for the output.")
    if output.suffixes and path.suffix.lower() not in output.suffixes:
        raise InputError(f"svdlab cannot write {path.name} here: end the name in {', '.join(output.suffixes)}.")


def _check_file(path: Path, inputs: Sequence[Path]) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder: choose another name.")
    if blocking := next((parent for parent in path.parents if parent.is_file()), None):
        raise InputError(f"{blocking} is a file, and a folder of that name is needed: choose another output.")
    for other in inputs if path.exists() else ():
        if path.samefile(other):
            raise InputError(f"{path} would replace the input {other.name}: choose another name for the output.")


@contextmanager
def _scratch(path: Path) -> Iterator[Path]:
    """Make a place beside the output, on the same disk, so that one rename moves a finished file."""
    with tempfile.TemporaryDirectory(dir=path if path.is_dir() else path.resolve().parent, prefix=".svdlab-") as folder:
        yield Path(folder, "new" + path.suffix)


def _moves(draft: Path, target: Path) -> list[tuple[Path, Path]]:
    """Pair each file with its place. A folder is merged file by file, so that what else it holds stays."""
    if not draft.is_dir():
        return [(draft, target)]
    return [(file, target / file.relative_to(draft)) for file in draft.rglob("*") if file.is_file()]


def _remove(files: Collection[Path], inputs: Sequence[Path]) -> None:
    kept = {path.resolve() for path in inputs}
    for file in files:
        if file not in kept:
            file.unlink(missing_ok=True)
    for folder in {file.parent for file in files}:
        if not any(folder.iterdir()):
            folder.rmdir()


@contextmanager
def _naming_the_cause(paths: Sequence[Path]) -> Iterator[None]:
    names = " and ".join(map(str, paths))
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise InputError(f"The disk is full, so {names} cannot be written: free some space.") from error
        if error.errno in (errno.EACCES, errno.EROFS) and ".svdlab-" in str(error.filename):
            raise InputError(f"There is no permission to write {names}: choose another folder.") from error
        raise
