"""Tables in text. The first and last rows give the layout, and pandas' parser reads all that lies between."""

import io
import re
from dataclasses import replace
from itertools import islice, pairwise, zip_longest

import numpy as np

from svdlab.errors import InputError
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.tables.body import Body
from svdlab.formats.tables.columns import assemble, kept_as_text
from svdlab.formats.tables.dialect import Dialect, find_dialect, widest_row
from svdlab.formats.tables.footers import FOOTNOTE_ROWS, without_footer
from svdlab.formats.tables.layout import Layout, find_layout, first_rows
from svdlab.formats.tables.literals import may_be_typed, typed_matrix
from svdlab.formats.tables.numbers import are_codes, decimal_mark, rough_value
from svdlab.formats.tables.options import KeepText, TableOptions
from svdlab.formats.tables.table import Table, frame_of
from svdlab.formats.text import decode
from svdlab.progress import Progress

# Enough columns to show a decimal mark.
VOTING_COLUMNS = 200
SHORT_BYTES = 20_000

_CODE_NAME = re.compile(r"(?i)zip|plz|code|phone|isbn")


def read_delimited(
    source: Source, options: TableOptions, keep_text: KeepText | None, limits: Limits, progress: Progress
) -> Table:
    name, typed = source.name, None
    text, options = _plain_text(source, options)
    if text.startswith(b"# Created by Octave") and re.findall(rb"\n# type: (.*)", text) != [b"matrix"]:
        raise InputError(f"{name} is Octave's text, and holds other than one real matrix: save it with save -v7.")
    is_candidate = len(text) <= SHORT_BYTES or may_be_typed(text[:SHORT_BYTES].decode(errors="ignore"))
    if is_candidate and options.separator is None:
        limits.check("text_bytes", len(text), name)
        typed = typed_matrix(name, text.decode(), options.decimal)
    if typed is None:
        return _read_text(name, text, options, keep_text, limits, progress)
    text = "\n".join(map(",".join, typed.numbers)).encode()
    if b"j" in text:
        values = np.array([[complex(n if "j" in n else rough_value(n)) for n in row] for row in typed.numbers])
        limits.check("cells", values.size, name)
        table = Table(name, frame_of(values), replace(options, header=False, row_names=False))
    else:
        options = replace(options, separator=",", decimal=".", header=bool(options.header))
        table = _read_text(name, text, options, keep_text, limits, progress)
    return replace(table, typed=[cell for row in typed.entries for cell in row] if len(text) <= SHORT_BYTES else ())


def _read_text(
    name: str, text: bytes, options: TableOptions, keep_text: KeepText | None, limits: Limits, progress: Progress
) -> Table:
    dialect = find_dialect(name, text, options)
    how, text = replace(options, separator=dialect.separator), dialect.prepared(text)
    limits.check("sparse_side", widest_row(text, dialect), name)
    head = first_rows(dialect.rows(text), options.skip_rows)
    layout = find_layout(name, head, how)
    if b"#" in text and b'"' not in text and layout.left in layout.numeric:
        start = _start_of_row(text, dialect, layout.body)
        text = text[:start] + re.sub(rb"(?m)^# .*", b"", text[start:])
    start, (end, layout) = _start_of_row(text, dialect, layout.body), _end_of_table(text, dialect, layout)
    if start >= end:
        raise InputError(f"{name} has no rows of data: check the file, and whether it has a header.")
    _check_cells(name, text, start, end, dialect, layout, limits)

    kept = kept_as_text(name, layout, options, keep_text)
    numeric = layout.numeric - kept - ({layout.left} if layout.row_names else set())
    columns = dict(enumerate(islice(zip_longest(*head[layout.body :], fillvalue=""), VOTING_COLUMNS)))
    mark = options.decimal or decimal_mark(name, (columns[at] for at in columns if at in numeric), how.separator)
    # The parser would drop the zeros of 007 before anybody could see them.
    numeric -= {
        at for at in layout.named.intersection(columns) if _CODE_NAME.search(layout.names[at]) or are_codes(columns[at])
    }
    cells = Body(name, text, start, end, dialect, layout, numeric, mark or ".").cells(progress)
    if not mark and (cells.select_dtypes(float) % 1 > 0).any(axis=None):
        mark = "."
    return assemble(name, cells, layout, how, kept, mark)


def _check_cells(
    name: str, text: bytes, start: int, end: int, dialect: Dialect, layout: Layout, limits: Limits
) -> None:
    """Refuse too many cells. Each line is a row to the parser, unless it lies within quotes."""
    width = len(layout.names)
    if (end - start) * width > limits.cells:
        lines = text.count(b"\n", start, end - 1) + 1
        if lines * width > limits.cells and dialect.quote and dialect.quote.encode() in text:
            lines = sum(1 for _ in islice(dialect.rows(text), limits.cells // width + 1))
        limits.check("cells", lines * width, name)


def _plain_text(source: Source, options: TableOptions) -> tuple[bytes, TableOptions]:
    """Return the text with one kind of line end, and the options that the text itself settles.

    It stays in UTF-8: as a string, one emoji would make every character take four bytes.
    """
    pieces, encoding = decode(source, options.encoding)
    options, buffer, after_return = replace(options, encoding=encoding), io.BytesIO(), False
    for piece in pieces:
        whole, after_return = piece.removeprefix("\n") if after_return else piece, piece.endswith("\r")
        buffer.write(whole.encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n") if "\r" in whole else whole.encode())
    text = buffer.getvalue()
    if b"\0" in text:
        if re.search(rb"[\x01-\x08]|\0[^\0]\0[^\0]\0", text[:10_000]):
            raise InputError(f"{source.name} is not a text table: name its encoding, or save it as CSV in UTF-8.")
        text = text.replace(b"\0", b" ")  # the padding of fixed-width exports
    text = text.rstrip(b"\x1a")  # the end-of-file mark of DOS
    if fenced := re.fullmatch(rb"(?s)\s*```\w*(\n.*)```\s*", text):
        text = fenced[1]
    if hint := re.match(rb'"?sep=([\t -~])"?[,;\t]*(?=\n)', text):
        text = text[hint.end() :]
        options = replace(options, separator=hint[1].decode() if options.separator is None else options.separator)
    return text, options


def _start_of_row(text: bytes, dialect: Dialect, row: int) -> int:
    breaks = sum(1 + sum(cell.count("\n") for cell in cells) for cells in islice(dialect.rows(text), row))
    start = 0
    for _ in range(breaks):
        start = text.find(b"\n", start) + 1 or len(text)
    return start


def _end_of_table(text: bytes, dialect: Dialect, layout: Layout) -> tuple[int, Layout]:
    starts = [len(text)]
    while starts[-1] and len(starts) <= FOOTNOTE_ROWS:
        start = text.rfind(b"\n", 0, starts[-1] - 1) + 1
        if dialect.quote and text.count(dialect.quote.encode(), start, starts[-1]) % 2:  # a cell of several lines ends
            break
        starts.append(start)
    rows = ([cell.strip() for cell in next(dialect.rows(text[start:end]), [])] for end, start in pairwise(starts))
    count, layout = without_footer(rows, layout)
    return starts[count], layout
