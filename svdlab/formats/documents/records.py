"""Files with a text in each row: tables, JSON Lines and plain lines."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from svdlab.core.writing_systems import UNSPACED
from svdlab.errors import InputError
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.text import read_text
from svdlab.wording import left_out, listed

if TYPE_CHECKING:
    from svdlab.formats.tables import Table, TableOptions

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")
ID_NAMES = ("_id", "id", "docid", "doc_id", "docno", "document_id", "qid", "query_id", "query-id", "编号")
TITLE_NAMES = ("title", "subject", "headline", "标题")
TEXT_NAMES = ("text", "abstract", "body", "content", "contents", "query", "正文", "内容", "摘要")
MORE_NAMES = ("question", "description", "summary", "passage", "answer", "keywords", "tags", "关键词")
QUERY_NAMES = ("query", "question")
LONGEST_FIELD = 200  # characters: a column with longer cells is prose, which nobody filters by
MOST_FIELDS = 50
_LEADING_ID = re.compile(r"\s*(?:([^\s]+)\t|([A-Za-z_-]*\d+)[:.]?\s)\s*(.+)")


@dataclass(frozen=True)
class TextColumns:
    """Which column or key holds the id, and which the text. Left empty, they are found by their names."""

    id: str | None = None
    text: tuple[str, ...] = ()
    of_queries: bool = False  # then an answer beside a question must stay out of it


@dataclass(frozen=True)
class Origin:
    """The file that a document came from. `folder` starts with the folder that was given, which `file` leaves out."""

    file: str
    folder: str
    has_pages: bool = False


@dataclass(frozen=True, eq=False)
class Records:
    """Texts with their ids, where an id is empty if the file gives none.

    `fields` has the other columns, to filter by, with a cell for each text.
    """

    ids: list[str]
    texts: list[str]
    notes: tuple[str, ...] = ()
    fields: Mapping[str, list[str]] = field(default_factory=dict)
    origins: Sequence[Origin] = ()


def line_records(text: str, may_have_ids: bool = False) -> Records:
    """Take each line for a text. Where ids may be given, every line starts with one, before a tab, colon or space."""
    lines = [line for line in re.split(r"[\r\n\f]+", text) if line.strip()]
    starts = [_LEADING_ID.fullmatch(line) for line in lines] if may_have_ids else []
    found = [(start[1] or start[2], start[3]) for start in starts if start]
    if len(found) == len(lines) == len(dict(found)) > 0 and (len(lines) > 1 or "\t" in text):
        return Records([name for name, _ in found], [line for _, line in found])
    return Records([""] * len(lines), lines)


def json_records(source: Source, columns: TextColumns, encoding: str | None, limits: Limits) -> Records:
    """An object on each line, or one list of objects, which may stand within an object."""
    text = read_text(source, encoding)
    decoder = json.JSONDecoder(parse_int=_Number, parse_float=_Number, strict=False)
    rows: list[Any] = []
    at = _after_space(text, 0)
    while at < len(text):
        try:
            value, at = decoder.raw_decode(text, at)
        except (json.JSONDecodeError, RecursionError) as error:
            line = text.count("\n", 0, at) + 1
            raise InputError(f"In {source.name}, the JSON from line {line} on is not valid: mend it.") from error
        rows += value if isinstance(value, list) else [value]
        limits.check("documents", len(rows), f"{source.name}, as far as it was read,")
        at = _after_space(text, at)
    del text
    rows = [row if isinstance(row, dict) else {"text": row} for row in _unwrapped(rows)]
    keys = dict.fromkeys(key for row in rows for key in row)
    with_words = [key for key in keys if any(_has_words(row.get(key)) for row in rows)]
    id_columns, text_columns, notes = _choose_columns(source.name, list(keys), with_words, columns)
    cells = {
        key: [_as_text(row.get(key)) for row in rows]
        for key in dict.fromkeys([*id_columns, *text_columns, *islice(keys, MOST_FIELDS)])
    }
    return _records(len(rows), id_columns, text_columns, cells, notes)


def table_records(source: Source, columns: TextColumns, options: "TableOptions", limits: Limits) -> Records:
    table = text_table(source, options, limits)
    if options.header is None and not (columns.id or columns.text) and _has_text_for_header(table):
        found = table_records(source, columns, replace(options, header=False), limits)
        return replace(found, notes=("The first row is a sentence, so it is a text and no header.", *found.notes))
    limits.check("documents", table.shape[0], source.name)
    frame = table.frame.drop(columns=[name for name, role in options.roles if role == "left-out"], errors="ignore")
    cells = {name: column.astype("str").fillna("").tolist() for name, column in frame.items()}
    columns = replace(columns, id=columns.id or next((name for name, role in options.roles if role == "name"), None))
    names = [str(name) for name in cells]
    with_words = [name for name in names if any(map(str.isalpha, "".join(cells[name][:1000])))]
    may_be_id = not _called(names, ID_NAMES) and not _called(names[:1], TITLE_NAMES + TEXT_NAMES)
    if columns.id is None and may_be_id and set(with_words) - {names[0]} and _are_ids(cells[names[0]]):
        columns = replace(columns, id=names[0])
    id_columns, text_columns, notes = _choose_columns(source.name, names, with_words, columns)
    return _records(table.shape[0], id_columns, text_columns, cells, table.notes + notes)


def _has_text_for_header(table: "Table") -> bool:
    """Tell a first text from a heading, by its length. In a wide table, long headings are a survey's questions."""
    names = [str(name) for name in table.frame.columns]
    is_long = (
        len(name.split()) > 3 or re.search(f"[{UNSPACED}]{{8}}", name) for name in names if name[-1:] not in "?？"
    )
    return bool(table.how.header) and len(names) <= 2 and not _called(names, ID_NAMES + TEXT_NAMES) and any(is_long)


def text_table(source: Source, options: "TableOptions", limits: Limits) -> "Table":
    """Every cell as it is written, so that 007 stays 007."""
    from svdlab.formats.tables import read_table

    return read_table(source, replace(options, row_names=False), keep_text=list, limits=limits)


class _Number(str):
    """A JSON number as it is written."""


def _after_space(text: str, at: int) -> int:
    while text[at : at + 1].isspace():
        at += 1
    return at


def _unwrapped(rows: list[Any]) -> list[Any]:
    """Find the documents within one object: the list in {"data": [{…}, {…}]}, or the texts in {id: text}."""
    if len(rows) != 1 or not isinstance(rows[0], dict) or _called(rows[0], TEXT_NAMES):
        return rows
    lists = [value for value in rows[0].values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) == 1:
        return lists[0]
    values = list(rows[0].values())
    is_one_document = _called(rows[0], (*ID_NAMES, *TITLE_NAMES, *MORE_NAMES)) or len(values) < 2
    if is_one_document or not all(type(value) is type(values[0]) and type(value) in (str, dict) for value in values):
        return rows
    return [{**(text if isinstance(text, dict) else {"text": text}), "_id": name} for name, text in rows[0].items()]


def _has_words(value: object) -> bool:
    return type(value) in (str, list) or (isinstance(value, dict) and any(map(str.isalpha, _as_text(value))))


def _as_text(value: object) -> str:
    """Write a JSON value as text. A list or an object gives all the texts within it, at any depth."""
    if isinstance(value, list | dict):
        texts, waiting = list[str](), list[object]([value])
        while waiting:
            if isinstance(part := waiting.pop(), list | dict):
                waiting += reversed(part.values() if isinstance(part, dict) else part)
            elif isinstance(part, str):
                texts.append(part)
        return "\n".join(texts)
    if isinstance(value, bool):
        return json.dumps(value)
    return str(value) if isinstance(value, str) else ""


def _are_ids(cells: Sequence[str]) -> bool:
    """Distinct codes with a digit in them. A column of plain words is text, which people search for."""
    return len(set(cells)) == len(cells) and all(re.fullmatch(r"(?=.*\d)[!-~]{1,64}", cell) for cell in cells)


def _called(names: Iterable[str], usual: Sequence[str]) -> list[str]:
    by_case = {name.lower().replace(" ", "_"): name for name in names}
    return [by_case[name] for name in usual if name in by_case]


def _choose_columns(
    file: str, names: list[str], with_words: list[str], columns: TextColumns
) -> tuple[list[str], list[str], tuple[str, ...]]:
    """Choose the column of ids, if any, and those of text: by name, or else all with words. A note names the rest."""
    for name in filter(None, (columns.id, *columns.text)):
        if name not in names:
            raise InputError(f"{file} has no column “{name}”: choose from {listed(names)}.")
    id_columns = [columns.id] if columns.id else _called(names, ID_NAMES)[:1]
    body = _called(names, TEXT_NAMES)
    usual = [*_called(names, TITLE_NAMES), *body] if body else [name for name in with_words if name not in id_columns]
    if columns.of_queries:
        usual = _called(names, QUERY_NAMES)[:1] or usual
    elif body:
        usual += _called(with_words, MORE_NAMES)
    if not (text_columns := list(columns.text) or usual):
        raise InputError(f"{file} has no column of text: name one, or read the file as a term × document matrix.")
    left = (
        []
        if columns.text or columns.of_queries
        else [name for name in with_words if name not in id_columns + text_columns]
    )
    return id_columns, text_columns, left_out(left, "not searched")


def _records(
    count: int, id_columns: list[str], text_columns: list[str], cells: Mapping[Any, list[str]], notes: tuple[str, ...]
) -> Records:
    texts = ["\n".join(filter(None, row)) for row in zip(*(cells[part] for part in text_columns), strict=True)]
    others = islice((name for name in cells if name not in id_columns and name.lower() not in TEXT_NAMES), MOST_FIELDS)
    fields = {name: cells[name] for name in others if 0 < max(map(len, cells[name]), default=0) <= LONGEST_FIELD}
    return Records(
        [name.strip() for name in cells[id_columns[0]]] if id_columns else [""] * count, texts, notes, fields
    )
