"""The documents in any mixture of files."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from svdlab.errors import InputError, LimitError
from svdlab.formats.bundles import unzipped
from svdlab.formats.documents import records
from svdlab.formats.documents.files import file_text
from svdlab.formats.documents.pdf import is_pdf
from svdlab.formats.documents.records import Origin, Records, TextColumns
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.source import Source
from svdlab.formats.tables.options import AUTOMATIC, TableOptions
from svdlab.progress import Progress, stage
from svdlab.wording import listed, unique_names

FORMATS = (
    "TXT, Markdown, HTML, PDF, DOCX, mail, or a zip of them; a table or JSON Lines with a column of text; "
    "a term × document matrix; or a saved index."
)


@dataclass(frozen=True)
class DocumentOptions:
    """With `lines`, each line of a text file is a document. The encoding in `table` holds for all files."""

    columns: TextColumns = field(default_factory=TextColumns)
    lines: bool = False
    table: TableOptions = AUTOMATIC

    @classmethod
    def of(cls, table: TableOptions, id_column: str | None, lines: bool) -> "DocumentOptions":
        """Take a table's `text_columns` for the columns to index."""
        return cls(TextColumns(id_column, table.text_columns), lines, replace(table, text_columns=()))


def read_documents(
    sources: Sequence[Source],
    reading: DocumentOptions,
    limits: Limits,
    progress: Progress,
    *,
    other_files: Set[str] = frozenset(),
    first_row: int = 1,
) -> Records:
    """Read documents, with distinct ids. A file that cannot be read is named in the notes, unless it is the only one.

    A row without an id gets its number, after its file's name if there are several files, `other_files` included.
    """
    faults: list[str] = []
    files = _files(sources, limits, faults)
    ids, texts, notes, characters = list[str](), list[str](), list[str](), 0
    fields: dict[str, list[str]] = {}
    origins: list[Origin] = []
    is_one_of_many = len(files) > 1 or bool(other_files - {file.name for file in files})
    for done, file in enumerate(files):
        progress(done, len(files))
        try:
            found = _read(file, reading, limits, stage(progress, done / len(files), (done + 1) / len(files)))
        except LimitError:
            raise
        except InputError as error:
            faults.append(str(error))
            continue
        except OSError as error:
            faults.append(f"{file.name} cannot be opened: {error.strerror}.")
            continue
        prefix = f"{file.name}:" if is_one_of_many else ""
        for name, cells in found.fields.items():
            fields[name] = _padded(fields.get(name, []), len(ids))
            fields[name] += cells
        origins += [Origin(file.name, _folder(file), is_pdf(file) and not reading.lines)] * len(found.ids)
        ids += [name or f"{prefix}{row}" for row, name in enumerate(found.ids, first_row)]
        texts += found.texts
        notes += [f"{file.name}: {note}" for note in found.notes]
        subject = "The collection" if prefix else file.name
        limits.check("documents", len(ids), subject)
        # A Chinese character makes two terms, and takes several times a letter's memory.
        characters += sum(len(text if text.isascii() else text.encode(errors="replace")) for text in found.texts)
        limits.check("text_bytes", characters, subject)
    if not ids:
        raise InputError(faults[0] if faults else "There are no documents there: choose files that hold text.")
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        ids = unique_names(ids)
        notes.append(f"Repeated ids are told apart by (2), (3) and so on: {listed(repeated)}.")
    fields = {name: _padded(cells, len(ids)) for name, cells in fields.items()}
    return Records(ids, texts, (*(f"Skipped: {fault}" for fault in faults), *notes), fields, origins)


def original_files(sources: Sequence[Source], *, limits: Limits = COMMAND_LIMITS) -> dict[str, Source]:
    """List the files, out of their zips, under the ids that they have as documents."""
    files = _files(sources, limits, [])
    return dict(zip(unique_names([file.name for file in files]), files, strict=True))


def _padded(cells: list[str], count: int) -> list[str]:
    cells += [""] * (count - len(cells))
    return cells


def _folder(file: Source) -> str:
    parts = PurePosixPath(file.name).parts
    if isinstance(file.content, Path):
        parts = file.content.parts[-len(parts) - 1 :]
    return "/".join(part for part in parts[:-1] if part not in ("/", ".."))


def _files(sources: Sequence[Source], limits: Limits, faults: list[str]) -> list[Source]:
    """A zip that does not open is one unreadable file, like any other. The limits hold for the rest together."""
    try:
        return unzipped(sources, limits)
    except LimitError:
        raise
    except InputError as error:
        if len(sources) > 1:
            return unzipped([source for source in sources if _files([source], limits, faults)], limits)
        faults.append(str(error))
        return []


def _read(file: Source, reading: DocumentOptions, limits: Limits, progress: Progress) -> Records:
    if not file.size:
        return Records([file.name], [""])
    file.check(limits)
    if file.suffix in records.JSON_SUFFIXES:
        return records.json_records(file, reading.columns, reading.table.encoding, limits)
    if file.suffix in records.TABLE_SUFFIXES:
        return records.table_records(file, reading.columns, reading.table, limits)
    text = file_text(file, reading.table.encoding, limits, progress)
    return records.line_records(text, reading.columns.of_queries) if reading.lines else Records([file.name], [text])
