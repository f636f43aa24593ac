"""How many cells a workbook spans. Its reader takes memory for all of them, out to the farthest that is filled."""

import re
import zipfile
from typing import IO
from xml.parsers import expat

BLOCK_BYTES = 4_000_000

_FILLED_CELL = re.compile(rb""" r=["']([A-Z]+)(\d+)["'][^>/]*>""")


def spanned_cells(archive: zipfile.ZipFile) -> int:
    """Count from the cells themselves, since the size that a sheet declares may be far too large or too small."""
    if "content.xml" in archive.namelist():
        return _OdsCounter().count(archive.open("content.xml"))
    sheets = filter(re.compile(r"xl/.*sheet[^/]*\.xml$").match, archive.namelist())
    return max((_xlsx_cells(archive.open(sheet)) for sheet in sheets), default=0)


def _xlsx_cells(sheet: IO[bytes]) -> int:
    height, width, rest = 0, 0, b""
    while block := sheet.read(BLOCK_BYTES):
        if found := _FILLED_CELL.findall(rest + block):
            height = max(height, *map(int, {number for _, number in found}))
            width = max(width, *map(_column_number, {letters for letters, _ in found}))
        rest = block[-200:]
    return height * width


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


class _OdsCounter:
    """Counts the cells of an ODS file, which writes equal rows or cells once and loads all its sheets together."""

    def __init__(self) -> None:
        self.earlier = self.row = self.column = self.height = self.width = 0

    def count(self, content: IO[bytes]) -> int:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.ParseFile(content)
        return self.earlier + self.height * self.width

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.earlier += self.height * self.width
            self.row = self.height = self.width = 0
        elif tag == "table:table-row":
            self.row, self.column = self.row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.column += int(attributes.get("table:number-columns-repeated", 1))
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                self.height, self.width = self.row, max(self.width, self.column)
