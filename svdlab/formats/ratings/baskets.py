"""Baskets, written one to a line."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, pairwise

from svdlab.errors import AmbiguousInput, InputError
from svdlab.formats.bundles import gunzipped
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.ratings.headings import headed_roles
from svdlab.formats.ratings.unpacking import first_lines
from svdlab.formats.source import Source
from svdlab.formats.tables import Table, TableOptions, file_kind, read_table
from svdlab.formats.tables.layout import skipped
from svdlab.formats.text import read_text
from svdlab.progress import Progress, silent
from svdlab.wording import quoted

SAMPLE_LINES = 500
SEPARATORS = "\t;,|"
# In baskets, hardly a line has a gap or names an item twice. In a grid of ratings, most lines do.
ODD_LINES = 0.1
# Among fewer baskets than this, one whose items are in no other is not unusual.
ENOUGH_BASKETS = 20
MOST_TITLE_LINES = 5


def read_baskets(
    source: Source,
    options: TableOptions,
    is_sure: bool,
    *,
    limits: Limits = COMMAND_LIMITS,
    progress: Progress = silent,
) -> Table | None:
    """Read baskets as a table of basket and item. None if the file does not look like baskets, unless `is_sure`."""
    source.check(limits)
    text = gunzipped(source, limits)
    if file_kind(text) != "text":
        if is_sure:
            raise InputError(f"Baskets are read from text, one to a line: save {source.name} as CSV.")
        return None
    try:
        start = read_text(first_lines(text), options.encoding)
        separator = options.separator or _separator(start.splitlines())
        rows = list(islice(_rows(start, separator, options.skip_rows), SAMPLE_LINES))
    except (InputError, csv.Error):  # the table reader will say why
        return None
    sample = list(filter(None, rows))
    titles, first = _lines_above(sample, options)
    if not (is_sure or _look_like_baskets(sample, first)):
        return None
    has_ids = _start_with_ids(sample[first:])
    if titles and titles == first and not (has_ids and sample[first][0].isdecimal()):
        _require_gap_below_title(source.name, rows, titles)
    writer, count = csv.writer(lines := io.StringIO(), quoting=csv.QUOTE_ALL), 0
    writer.writerow(["basket", "item"])
    with text.parsing("baskets"):
        baskets = filter(None, _rows(read_text(text, options.encoding), separator, options.skip_rows))
        for number, cells in enumerate(islice(baskets, first, None), 1):
            limits.check("ratings", count := count + len(cells) - has_ids, f"{source.name}, as far as it was read,")
            writer.writerows((cells[0] if has_ids else number, item) for item in cells[has_ids:] if item)
    listed = Source(text.name, lines.getvalue().encode(), source.is_sample)
    as_written = TableOptions(row_names=False, missing=options.missing)
    table = read_table(listed, as_written, keep_text=list, limits=limits, progress=progress)
    return replace(table, options=options, notes=(*skipped("Above", sample[:titles]), *table.notes))


def _separator(lines: list[str]) -> str:
    """Choose the sign that most lines have. Spaces separate only where no other does, since names hold them."""
    counts = {sign: sum(sign in line for line in lines) for sign in SEPARATORS}
    sign = max(counts, key=counts.__getitem__)
    return sign if counts[sign] > ODD_LINES * len(lines) else " "


def _rows(text: str, separator: str, skip_rows: int | None) -> Iterator[list[str]]:
    """Yield each line's cells, less the empty ones at its end. Comments and Excel's “sep=” line have none."""
    rows: Iterable[list[str]] = csv.reader(io.StringIO(text, newline=""), delimiter=separator[0], skipinitialspace=True)
    for row in islice(rows, skip_rows, None):
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        yield [] if cells and f"{cells[0]} ".startswith(("# ", "sep=", "```")) else cells


def _require_gap_below_title(name: str, rows: list[list[str]], titles: int) -> None:
    """Ask about what may be a title or a basket of rare items, unless an empty line sets it apart from the baskets."""
    places = [at for at, cells in enumerate(rows) if cells]
    gaps = [below - above for above, below in pairwise(places[titles - 1 :])]
    if gaps[0] <= min(gaps[1:], default=1):
        raise AmbiguousInput(
            f"{name} starts with {quoted(', '.join(rows[places[0]]))}, which is in no other basket.",
            {"a title": ("skip_rows", places[titles]), "a basket": ("skip_rows", 0)},
        )


def _lines_above(lines: list[list[str]], options: TableOptions) -> tuple[int, int]:
    """Count the lines of a likely title, and all lines above the first basket, which may include a line of headings.

    A title has words, and shares no cell with another line. Hardly any basket is like that.
    """
    counts = Counter(cell for cells in lines for cell in set(cells))
    is_apart = [
        all(counts[cell] == 1 for cell in cells if cell) and any(map(str.isalpha, "".join(cells))) for cells in lines
    ]
    titles = [*is_apart, False].index(False)
    if titles > MOST_TITLE_LINES or options.skip_rows is not None:
        titles = 0
    for at, cells in enumerate(lines[: titles + 1]):
        if options.header is not False and _are_headings(cells) and (is_apart[at] or not at):
            return at, at + 1
    is_phrase = all(len(cells) == 1 and " " in cells[0] for cells in lines[:titles])
    stands_out = titles < len(lines) and not any(is_apart[titles:]) and (is_phrase or len(lines) >= ENOUGH_BASKETS)
    titles = titles if stands_out else 0
    return titles, max(titles, int(bool(options.header)))


def _are_headings(cells: list[str]) -> bool:
    return any(re.fullmatch(r"(?i)(item|product|article)[ _]?(\(?s\)?|0?1)|basket", cell) for cell in cells)


def _look_like_baskets(lines: list[list[str]], first: int) -> bool:
    """Tell whether the lines from `first` on have several lengths, and unlike a table's, the same items anywhere."""
    if any(
        len(headed_roles(cells).keys() - {"title"}) > 1 and not _are_headings(cells) for cells in lines[: first or 1]
    ):
        return False  # the headings of a list
    lines = lines[first:]
    if not any(cell.isdecimal() for cells in lines for cell in cells):  # only a grid of numbers has meaning in gaps
        lines = [list(filter(None, cells)) for cells in lines]
    widths = [len(cells) for cells in lines]
    if len(set(widths)) < 2 or max(map(widths.count, set(widths))) > 0.8 * len(lines):
        return False
    if sum("" in cells or len(set(cells)) < len(cells) for cells in lines) > ODD_LINES * len(lines):
        return False
    items = [cell for cells in lines for cell in cells[1:]]
    has_decimals = any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in items)
    if has_decimals or all(re.fullmatch(r"\d|10", cell) for cell in items):
        return False  # ratings
    baskets = [cells[1:] for cells in lines] if _start_with_ids(lines) else lines
    first_items = {basket[0] for basket in baskets if basket}
    return not first_items.isdisjoint(item for basket in baskets for item in basket[1:])


def _start_with_ids(lines: list[list[str]]) -> bool:
    """Tell whether each line starts with its own number or name: one that no other line has, in any place."""
    firsts = [cells[0] for cells in lines]
    if len(lines) < 5 or len(set(firsts)) < len(firsts):
        return False
    counts_up = firsts == [str(number + (firsts[0] != "0")) for number in range(len(firsts))]
    return counts_up or set(firsts).isdisjoint(cell for cells in lines for cell in cells[1:])
