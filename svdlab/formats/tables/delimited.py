"""Tables in text. The first and last rows give the layout, and pandas' parser reads all that lies between."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import islice, zip_longest

import pandas as pd

from svdlab.errors import InputError
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.tables.columns import assemble, kept_as_text
from svdlab.formats.tables.dialect import Dialect, find_dialect
from svdlab.formats.tables.layout import FOOTNOTE_ROWS, Layout, find_layout, first_rows, footnotes
from svdlab.formats.tables.literals import typed_matrix
from svdlab.formats.tables.numbers import decimal_mark
from svdlab.formats.tables.options import SPACES, KeepText, TableOptions
from svdlab.formats.tables.table import Table
from svdlab.formats.text import read_text
from svdlab.progress import Progress

CHUNK_CELLS = 500_000

# The parser takes these as gaps, so that their columns need no second look.
USUAL_GAPS = ["", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "NULL", "null", "-", "?"]


def read_delimited(
    source: Source, options: TableOptions, keep_text: KeepText | None, limits: Limits, progress: Progress
) -> Table:
    name = source.name
    text, options = _plain_text(source, options)
    dialect = find_dialect(name, text, options)
    how, text = replace(options, separator=dialect.separator), dialect.prepared(text)
    limits.check("cells", text.count(dialect.delimiter, 0, text.find("\n") % (len(text) + 1)) // 2, name)
    rows = dialect.rows(text)
    head = first_rows(rows, options.skip_rows)
    layout = find_layout(name, head, how)
    end, notes = _end_of_table(text, dialect, layout)
    layout = replace(layout, notes=layout.notes + notes)

    kept = kept_as_text(name, layout, options, keep_text)
    numeric = layout.numeric - kept - ({layout.left} if layout.row_names else set())
    columns = enumerate(zip_longest(*head[layout.body :], fillvalue=""))
    mark = options.decimal or decimal_mark(name, (cells for at, cells in columns if at in numeric), how.separator)
    body = _Body(name, text, _start_of_row(text, dialect, layout.body), end, dialect, layout)
    body.check_size(limits)
    cells = body.read(max(map(len, head[layout.body :]), default=0), numeric, mark or ".", progress)
    if not mark and any(kind.kind == "f" and (cells[at] % 1 > 0).any() for at, kind in cells.dtypes.items()):
        mark = "."
    return assemble(name, cells, layout, how, kept, mark)


def _plain_text(source: Source, options: TableOptions) -> tuple[str, TableOptions]:
    """The text with one kind of line end, and the options that the text itself settles."""
    text, encoding = read_text(source, options.encoding)
    options = replace(options, encoding=encoding)
    if "\0" in text:
        raise InputError(f"{source.name} is not a text table: name its encoding, or save it as CSV in UTF-8.")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.rstrip("\x1a")  # the end-of-file mark of DOS
    if hint := re.match(r'"?sep=(.)"?[,;\t]*(?=\n)', text):
        text = text[hint.end() :]
        options = replace(options, separator=hint[1] if options.separator is None else options.separator)
    if options.separator is None and (typed := typed_matrix(source.name, text)) is not None:
        return typed, replace(options, separator=",", decimal=".", header=bool(options.header))
    return text, options


def _start_of_row(text: str, dialect: Dialect, row: int) -> int:
    breaks = sum(1 + sum(cell.count("\n") for cell in cells) for cells in islice(dialect.rows(text), row))
    start = 0
    for _ in range(breaks):
        start = text.find("\n", start) + 1 or len(text)
    return start


def _end_of_table(text: str, dialect: Dialect, layout: Layout) -> tuple[int, tuple[str, ...]]:
    starts, rows = [len(text)], []
    while starts[-1] and len(rows) < FOOTNOTE_ROWS:
        start = text.rfind("\n", 0, starts[-1] - 1) + 1
        line = text[start : starts[-1]]
        if dialect.quote and line.count(dialect.quote) % 2:  # the end of a cell of several lines
            break
        starts.append(start)
        rows.append([cell.strip() for cell in next(dialect.rows(line), [])])
    count, notes = footnotes(rows[::-1], layout)
    return starts[count], notes


class _Body:
    """The text between the header and the footnotes."""

    def __init__(self, name: str, text: str, start: int, end: int, dialect: Dialect, layout: Layout) -> None:
        self.name, self.dialect, self.layout, self.width = name, dialect, layout, len(layout.names)
        self.text = text[start:end]
        if not self.text or self.text.isspace():
            raise InputError(f"{name} has no rows of data: check the file, and whether it has a header.")
        if "#" in self.text and '"' not in self.text and layout.left in layout.numeric:
            self.text = re.sub(r"(?m)^# .*", "", self.text)

    def check_size(self, limits: Limits) -> None:
        if len(self.text) * self.width > limits.cells:
            lines = self.text.count("\n") + (not self.text.endswith("\n"))
            limits.check("cells", lines * self.width, self.name)

    def read(self, widest: int, numeric: Collection[int], mark: str, progress: Progress) -> pd.DataFrame:
        try:
            cells = self._parse(max(widest, self.width), numeric, mark, progress)
        except pd.errors.ParserError as error:
            if "EOF inside string" in str(error):
                raise InputError(f"A quote in {self.name} is never closed: close it, or remove it.") from error
            self._check_rows()
            self.text = re.sub(rf"(?m)[ {re.escape(self.dialect.delimiter)}]+$", "", self.text)
            return self._parse(self.width, numeric, mark, progress)
        # The parser fills short rows with gaps, which would hide cells that have slipped into the wrong column.
        last = cells[self.width - 1]
        if cells.iloc[:, self.width :].notna().any(axis=None) or (last.isna().any() and not self._is_even(len(cells))):
            self._check_rows()
        return cells.iloc[:, : self.width]

    def _parse(self, width: int, numeric: Collection[int], mark: str, progress: Progress) -> pd.DataFrame:
        dialect, data = self.dialect, io.BytesIO(self.text.encode())
        size, left = len(self.text), self.layout.left
        reader = pd.read_csv(
            data,
            sep=r"\s+" if dialect.separator == SPACES else dialect.delimiter,
            quotechar=dialect.quote or '"',
            quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
            escapechar=dialect.escape,
            skipinitialspace=True,
            decimal=mark,
            names=range(width),
            dtype={at: "str" for at in range(width) if at not in numeric},
            # The first column keeps its NA, so that a row of gaps is not taken for an empty row.
            na_values={at: USUAL_GAPS if at in numeric and at != left else [""] for at in range(width)},
            keep_default_na=False,
            skip_blank_lines=False,
            low_memory=False,
            chunksize=max(CHUNK_CELLS // width, 2000),
        )
        chunks = []
        for chunk in reader:
            chunks.append(chunk)
            progress(data.tell(), size)
        cells = pd.concat(chunks)
        cells.index = pd.RangeIndex(self.layout.body + 1, self.layout.body + 1 + len(cells))
        return cells

    def _is_even(self, rows: int) -> bool:
        """A quick proof that every row is as long as the others."""
        plain = self.dialect.separator != SPACES and '"' not in self.text
        return plain and self.text.count(self.dialect.delimiter) == rows * (self.width - 1)

    def _check_rows(self) -> None:
        needed = max(self.layout.named | self.layout.numeric, default=self.width - 1) + 1
        for number, row in enumerate(self.dialect.rows(self.text), self.layout.body + 1):
            if len(row) != self.width and "".join(row[self.width if len(row) >= needed else 0 :]).strip():
                raise InputError(
                    f"In {self.name}, row {number} has {len(row)} {'cell' if len(row) == 1 else 'cells'} where "
                    f"the others have {self.width}: mend that row, or set the separator."
                )
