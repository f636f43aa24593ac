"""The text between a table's header and its footnotes, through pandas' parser, in blocks and on several cores."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from svdlab.core.parallel import in_parallel
from svdlab.errors import InputError
from svdlab.formats.tables.dialect import Dialect
from svdlab.formats.tables.layout import Layout
from svdlab.formats.tables.options import SPACES
from svdlab.progress import Progress

WIDE, VERY_WIDE = 100, 2000
BLOCK_CHARACTERS = 1_000_000

# Each block costs some time for each column, so those of wide tables are longer.
BLOCK_CHARACTERS_A_COLUMN = 5_000

# The parser can take these as gaps, so that their columns need not be read cell by cell.
USUAL_GAPS = ["", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "NULL", "null", "-", "?"]


@dataclass(frozen=True)
class Body:
    """The UTF-8 in `text[start:end]`, whose columns at `numeric` should be numbers with this decimal `mark`."""

    name: str
    text: bytes
    start: int
    end: int
    dialect: Dialect
    layout: Layout
    numeric: Collection[int]
    mark: str

    @property
    def width(self) -> int:
        return len(self.layout.names)

    def cells(self, progress: Progress) -> pd.DataFrame:
        """Parse the cells, by position and by the file's row numbers. Refuses rows of another length than the rest."""
        try:
            cells = self._parsed(progress)
        except pd.errors.ParserError as error:
            if "EOF inside string" in str(error):
                raise InputError(f"A quote in {self.name} is never closed: close it, or remove it.") from error
            self._check_rows()  # which leaves only rows that end in spare separators
            mark = re.escape(self.dialect.delimiter)
            text = re.sub(rf"(?m)(?<![ {mark}])[ {mark}]+$".encode(), b"", self._own_text)
            return replace(self, text=text, start=0, end=len(text))._parsed(progress)
        # The parser fills short rows with gaps, which would hide cells that have slipped into the wrong column.
        if cells[self.width - 1].isna().any() and not self._is_even(len(cells)):
            self._check_rows()
        return cells

    @property
    def _own_text(self) -> bytes:
        return self.text[self.start : self.end]

    def _parsed(self, progress: Progress) -> pd.DataFrame:
        cells = pd.concat(in_parallel(self._block, list(pairwise(self._cuts())), progress))
        cells.index = pd.RangeIndex(self.layout.body + 1, self.layout.body + 1 + len(cells))
        return cells

    def _cuts(self) -> Iterator[int]:
        """Cut the text into blocks, at line ends that are not inside quotes."""
        text, quote = self.text, self.dialect.quote.encode()
        size = max(BLOCK_CHARACTERS, BLOCK_CHARACTERS_A_COLUMN * self.width)
        has_quotes, at, is_inside = bool(quote) and quote in text, self.start, False
        yield at
        while not self.dialect.escape and (cut := text.find(b"\n", at + (not is_inside) * size, self.end - 1) + 1):
            is_inside ^= has_quotes and text.count(quote, at, cut) % 2 == 1
            at = cut
            if not is_inside:
                yield cut
        yield self.end

    def _block(self, span: tuple[int, int]) -> pd.DataFrame:
        dialect, columns = self.dialect, range(self.width)
        # The parser takes the width from the first row, and would make an index of a long one's spare cells.
        dummy_row = dialect.delimiter.join("0" * self.width) + "\n"
        data = dummy_row.encode() + self.text[span[0] : span[1]]
        parse: Callable[..., Any] = partial(
            pd.read_csv,
            sep=r"\s+" if dialect.separator == SPACES else dialect.delimiter,
            quotechar=dialect.quote or '"',
            quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
            escapechar=dialect.escape,
            skipinitialspace=True,
            decimal=self.mark,
            header=None,
            dtype={at: "str" for at in columns if at not in self.numeric} or None,
            keep_default_na=False,
            skip_blank_lines=False,
            low_memory=False,
        )
        plain = self._plain_numbers(data) if self.width > VERY_WIDE else None
        if plain is not None:
            parse = partial(parse, usecols=np.setdiff1d(columns, plain.columns).tolist())
        block: pd.DataFrame = parse(io.BytesIO(data), na_values=[""])
        # The first column keeps its NA, so that a row of gaps is not taken for an empty row.
        failed = {at for at, kind in block.dtypes.items() if kind.kind not in "iuf" and at in self.numeric}
        if failed := failed - {self.layout.left}:
            block = parse(io.BytesIO(data), na_values={at: USUAL_GAPS if at in failed else [""] for at in columns})
        # Copying joins the columns into one array, without which each later step is slow on a wide table.
        block = block.copy() if self.width > WIDE else block
        return (block if plain is None else pd.concat([block, plain], axis=1).sort_index(axis=1)).iloc[1:]

    def _plain_numbers(self, data: bytes) -> pd.DataFrame | None:
        """Read the numbers past the first columns in one piece, as pandas spends more on a column than on its cells.

        Return None if any needs pandas: a gap, a decimal comma, a long id, or a row of another length.
        """
        delimiter, rows = self.dialect.delimiter, data.count(b"\n") + (not data.endswith(b"\n"))
        columns = sorted(at for at in self.numeric if WIDE <= at < self.width)
        is_even = self.dialect.separator != SPACES and data.count(delimiter.encode()) == rows * (self.width - 1)
        if not is_even or self.mark != "." or self.dialect.escape or self.width - 1 not in columns:
            return None
        try:
            quote = self.dialect.quote or None
            values = np.loadtxt(io.BytesIO(data), float, None, delimiter, usecols=columns, ndmin=2, quotechar=quote)
        except (TypeError, ValueError):
            return None
        is_exact = len(values) == rows and values.min() > -1e15 and values.max() < 1e15
        return pd.DataFrame(values, columns=columns, copy=False) if is_exact else None

    def _is_even(self, rows: int) -> bool:
        """Tell by counting separators that all rows are equally long. False means that this cannot tell."""
        if self.dialect.separator == SPACES or b'"' in self.text:
            return False
        return self.text.count(self.dialect.delimiter.encode(), self.start, self.end) == rows * (self.width - 1)

    def _check_rows(self) -> None:
        needed = max(self.layout.named | self.layout.numeric, default=self.width - 1) + 1
        for number, row in enumerate(self.dialect.rows(self._own_text), self.layout.body + 1):
            if len(row) != self.width and "".join(row[self.width if len(row) >= needed else 0 :]).strip():
                raise InputError(
                    f"In {self.name}, row {number} has {len(row)} {'cell' if len(row) == 1 else 'cells'} where "
                    f"the others have {self.width}: mend that row, or set the separator."
                )
