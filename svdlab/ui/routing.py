"""Which pages suit a visitor's files."""

from svdlab.errors import InputError
from svdlab.formats.bundles import gunzipped, unzipped
from svdlab.formats.documents import records
from svdlab.formats.documents.files import DOCUMENT_SUFFIXES
from svdlab.formats.kinds import Family
from svdlab.formats.limits import COMMAND_LIMITS, Limits
from svdlab.formats.ratings.headings import roles_by_name
from svdlab.formats.saved import is_saved_file
from svdlab.formats.source import Source
from svdlab.formats.tables import Table, file_kind, read_table, sheet_names
from svdlab.formats.tables.options import TableOptions
from svdlab.formats.video import is_animated

TABLE_PAGES = ["pca", "clustering", "matrix", "recommender", "search"]
# On average, a cell of prose has at least this many characters.
PROSE_CHARACTERS = 40


def suitable_pages(sources: tuple[Source, ...], *, limits: Limits = COMMAND_LIMITS) -> list[str]:
    """Name the pages that can use these files, the best first."""
    if len(sources) > 1:
        return ["background"] if all(_family(source) in ("picture", "video") for source in sources) else ["search"]
    source = gunzipped(sources[0], limits)
    if is_saved_file(source):
        return ["search"] if b'"kind": "search index"' in source.start() else ["recommender"]
    match _family(source):
        case "picture":
            return ["background", "compress"] if is_animated(source) else ["compress"]
        case "video":
            return ["background"]
        case "document":
            return ["search"]
        case "other":
            raise source.not_a("a picture, a video, a table or a document that svdlab reads")
    if source.suffix == ".zip":
        return _for_zip(unzipped([source], limits), limits)
    if source.suffix in (*DOCUMENT_SUFFIXES, *records.JSON_SUFFIXES):
        return ["search"]
    return _for_table(source, limits)


def _family(source: Source) -> Family | None:
    return source.kind and source.kind.family


def _for_zip(files: list[Source], limits: Limits) -> list[str]:
    if 2 * sum(_family(file) in ("picture", "video") for file in files) > len(files):
        return ["background"]
    tables = sum(file.suffix in (*records.TABLE_SUFFIXES, ".dat", ".data") for file in files)
    return ["recommender", "search"] if 2 * tables >= len(files) else ["search", "recommender"]


def _for_table(source: Source, limits: Limits) -> list[str]:
    try:
        sheet = next(iter(sheet_names(source, limits=limits)), "") or None
        table = read_table(source, TableOptions(sheet=sheet, row_names=False), limits=limits)
    except InputError:  # the page will say why, or ask
        return ["search", *TABLE_PAGES[:-1]] if source.suffix == ".txt" else TABLE_PAGES
    best = "matrix" if table.is_sparse or file_kind(source) in ("npy", "npz", "mat", "mtx") else _best_for(table)
    return sorted(TABLE_PAGES, key=lambda page: page != best)


def _best_for(table: Table) -> str:
    texts = table.frame[table.text_columns][:100].astype("str")
    if table.how.header and {"user", "item"} <= roles_by_name(list(table.frame.columns)).keys():
        return "recommender"
    if not table.numeric_columns or any(texts[name].str.len().mean() > PROSE_CHARACTERS for name in texts.columns):
        return "search"
    return "pca" if table.how.header else "matrix"
