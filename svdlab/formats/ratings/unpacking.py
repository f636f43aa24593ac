"""Finding the ratings, and the table of items, in a zip of several tables."""

from svdlab.errors import InputError
from svdlab.formats.bundles import unzipped
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.ratings.headings import detail_column, headed_roles
from svdlab.formats.source import Source
from svdlab.formats.tables import TableOptions, file_kind, read_table
from svdlab.wording import listed

# The ratings and the item names in the zips of MovieLens.
MOVIELENS = {"ratings.csv": "movies.csv", "ratings.dat": "movies.dat", "u.data": "u.item"}

SAMPLE_BYTES = 50_000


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


def _base(file: Source) -> str:
    return file.name.rpartition("/")[2]


def first_lines(text: Source) -> Source:
    """Cut a text file down to enough lines to tell what it holds."""
    start = text.start(SAMPLE_BYTES)
    is_utf16 = start.startswith((b"\xff\xfe", b"\xfe\xff"))
    return Source(text.name, start if is_utf16 or text.size <= SAMPLE_BYTES else start[: start.rfind(b"\n") + 1])


def _roles(file: Source, limits: Limits) -> set[str]:
    """Name the roles that a file's headings show. One that is no table has none."""
    try:
        table = read_table(
            first_lines(file) if file_kind(file) == "text" else file, TableOptions(row_names=False), limits=limits
        )
    except InputError:
        return set()
    names = [] if table.is_sparse else table.frame.columns.tolist()
    return {*headed_roles(names), *(detail for detail in ("order", "category") if detail_column(detail, names))}
