"""Finding the table of ratings in what was given: a zip of several tables, or baskets written one to a line."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from svdlab.errors import InputError
from svdlab.formats.bundles import gunzipped, unzipped
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.ratings.headings import detail_column, headed_roles
from svdlab.formats.source import Source
from svdlab.formats.tables import TableOptions, file_kind, read_table
from svdlab.formats.text import read_text
from svdlab.wording import listed

# The ratings and the item names in the zips of MovieLens.
MOVIELENS = {"ratings.csv": "movies.csv", "ratings.dat": "movies.dat", "u.data": "u.item"}

SAMPLE_BYTES, SAMPLE_LINES = 50_000, 500
SEPARATORS = "\t;,|"
# In baskets, hardly a line has a gap or names an item twice. In a grid of ratings, most lines do.
ODD_LINES = 0.1


def unpack(source: Source, *, limits: Limits = COMMAND_LIMITS) -> tuple[Source, Source | None]:
    """Return the ratings or orders, and the table of items if `source` is a zip that holds that too."""
    if source.suffix != ".zip":
        return source, None
    source.check(limits)
    files = [file for file in unzipped([source], limits) if not _base(file).lower().startswith(("readme", "licen"))]
    if len(files) == 1:
        return files[0], None
    by_name = {_base(file): file for file in files}
    roles = {file: _roles(file, limits) for file in files}
    ratings = [by_name[name] for name in (*MOVIELENS, "ratings.txt") if name in by_name][:1]
    for who in "user", "order":
        ratings = ratings or [file for file in files if {who, "item"} <= roles[file]]
    if len(ratings) != 1:
        raise InputError(
            f"{source.name} has {'more than one' if ratings else 'no'} table whose headings name users and items, "
            f"among {listed([_base(file) for file in ratings or files])}: unpack it, and choose the file."
        )
    others = [file for file in files if not roles[file] & {"user", "order"} and roles[file] & {"title", "category"}]
    items = max(others, key=lambda file: ("item" in roles[file], len(roles[file])), default=None)
    return ratings[0], by_name.get(MOVIELENS.get(_base(ratings[0]), ""), items)


def baskets_as_list(
    source: Source, options: TableOptions, is_sure: bool, *, limits: Limits = COMMAND_LIMITS
) -> Source | None:
    """Rewrite baskets, one to a line, as a list of basket and item. None for any other kind of file."""
    source.check(limits)
    text = gunzipped(source, limits)
    if file_kind(text) != "text":
        if is_sure:
            raise InputError(f"Baskets are read from text, one to a line: save {source.name} as CSV.")
        return None
    try:
        start = read_text(_first_lines(text), options.encoding)
        separator = options.separator or _separator(start.splitlines())
        sample = list(islice(_baskets(start, separator, options.skip_rows), SAMPLE_LINES))
    except (InputError, csv.Error):  # the table reader will say why
        return None
    has_header = options.header or (options.header is None and bool(sample) and _are_headings(sample[0]))
    if not (is_sure or _look_like_baskets(sample, has_header)):
        return None
    has_ids = _start_with_ids(sample[has_header:])
    writer, count = csv.writer(lines := io.StringIO(), quoting=csv.QUOTE_ALL), 0
    writer.writerow(["basket", "item"])
    with text.parsing("baskets"):
        baskets = _baskets(read_text(text, options.encoding), separator, options.skip_rows)
        for number, cells in enumerate(islice(baskets, has_header, None), 1):
            limits.check("ratings", count := count + len(cells) - has_ids, f"{source.name}, as far as it was read,")
            writer.writerows((cells[0] if has_ids else number, item) for item in cells[has_ids:] if item)
    return Source(text.name, lines.getvalue().encode(), source.is_sample)


def _base(file: Source) -> str:
    return file.name.rpartition("/")[2]


def _first_lines(text: Source) -> Source:
    start = text.start(SAMPLE_BYTES)
    is_utf16 = start.startswith((b"\xff\xfe", b"\xfe\xff"))
    return Source(text.name, start if is_utf16 or text.size <= SAMPLE_BYTES else start[: start.rfind(b"\n") + 1])


def _roles(file: Source, limits: Limits) -> set[str]:
    """Name the roles that a file's headings show. One that is no table has none."""
    try:
        table = read_table(
            _first_lines(file) if file_kind(file) == "text" else file, TableOptions(row_names=False), limits=limits
        )
    except InputError:
        return set()
    names = [] if table.is_sparse else table.frame.columns.tolist()
    return {*headed_roles(names), *(detail for detail in ("order", "category") if detail_column(detail, names))}


def _separator(lines: list[str]) -> str:
    """Choose the sign that most lines have. Spaces separate only where no other does, since names hold them."""
    counts = {sign: sum(sign in line for line in lines) for sign in SEPARATORS}
    sign = max(counts, key=counts.__getitem__)
    return sign if counts[sign] > ODD_LINES * len(lines) else " "


def _baskets(text: str, separator: str, skip_rows: int | None) -> Iterator[list[str]]:
    """Yield each line's cells, less the empty ones at its end. Comments and Excel's “sep=” line are no baskets."""
    rows: Iterable[list[str]] = csv.reader(io.StringIO(text, newline=""), delimiter=separator[0], skipinitialspace=True)
    for row in islice(rows, skip_rows, None):
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not f"{cells[0]} ".startswith(("# ", "sep=", "```")):
            yield cells


def _are_headings(cells: list[str]) -> bool:
    return any(re.fullmatch(r"(?i)(item|product|article)[ _]?(\(?s\)?|0?1)|basket", cell) for cell in cells)


def _look_like_baskets(lines: list[list[str]], has_header: bool) -> bool:
    """Tell whether lines of several lengths hold the same items in any place, which a table's columns do not."""
    if not lines or (not has_header and len(headed_roles(lines[0]).keys() - {"title"}) > 1):
        return False
    lines = lines[has_header:]
    if not any(cell.isdecimal() for cells in lines for cell in cells):  # only a grid of numbers has meaning in gaps
        lines = [list(filter(None, cells)) for cells in lines]
    widths = [len(cells) for cells in lines]
    if len(set(widths)) < 2 or max(map(widths.count, set(widths))) > 0.8 * len(lines):
        return False
    if sum("" in cells or len(set(cells)) < len(cells) for cells in lines) > ODD_LINES * len(lines):
        return False
    items = [cell for cells in lines for cell in cells[1:]]
    if any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in items) or all(
        re.fullmatch(r"\d|10", cell) for cell in items
    ):
        return False  # ratings
    first = _start_with_ids(lines)
    return not {cells[first] for cells in lines if cells[first:]}.isdisjoint(
        c for cells in lines for c in cells[first + 1 :]
    )


def _start_with_ids(lines: list[list[str]]) -> bool:
    """Tell whether each line starts with its own number or name: one that no other line has, in any place."""
    firsts = [cells[0] for cells in lines]
    if len(lines) < 5 or len(set(firsts)) < len(firsts):
        return False
    counts_up = firsts == [str(number + (firsts[0] != "0")) for number in range(len(firsts))]
    return counts_up or set(firsts).isdisjoint(cell for cells in lines for cell in cells[1:])
