"""The documents in any mixture of files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from svdlab.errors import InputError, LimitError
from svdlab.formats.bundles import unzipped
from svdlab.formats.documents import records
from svdlab.formats.documents.files import file_text
from svdlab.formats.documents.records import Records, TextColumns
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.tables.options import AUTOMATIC, TableOptions
from svdlab.progress import Progress, stage
from svdlab.wording import listed, unique_names

FORMATS = (
    "TXT, Markdown, HTML, PDF, DOCX, or a zip of them; a table or JSON Lines with a column of text; "
    "a term × document matrix; or a saved index."
)


@dataclass(frozen=True)
class DocumentOptions:
    """With `lines`, each line of a text file is a document. The encoding in `table` holds for all files."""

    columns: TextColumns = field(default_factory=TextColumns)
    lines: bool = False
    table: TableOptions = AUTOMATIC


def read_documents(sources: Sequence[Source], reading: DocumentOptions, limits: Limits, progress: Progress) -> Records:
    """Documents with distinct ids. A file that cannot be read is named in the notes, unless it is the only one."""
    faults: list[str] = []
    files = _files(sources, limits, faults)
    ids, texts, notes, characters = [], [], [], 0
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
        prefix = f"{file.name}:" if len(files) > 1 else ""
        ids += [name or f"{prefix}{row}" for row, name in enumerate(found.ids, 1)]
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
    return Records(ids, texts, (*(f"Skipped: {fault}" for fault in faults), *notes))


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
