"""The table widget: a preview, how the file was read, and the means to change that."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import streamlit as st

from svdlab.errors import InputError
from svdlab.formats.source import Source
from svdlab.formats.tables import AUTOMATIC, Table, TableOptions, file_kind, read_table, sheet_names
from svdlab.formats.tables.options import DECIMAL_MARKS, SEPARATORS
from svdlab.ui.runner import run
from svdlab.ui.settings import page_key
from svdlab.ui.text import literal

PREVIEW_ROWS, PREVIEW_COLUMNS = 50, 40
YES_OR_NO = {"yes": True, "no": False}
ENCODINGS = {
    "UTF-8": "utf-8",
    "UTF-16": "utf-16",
    "Western": "cp1252",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Greek": "cp1253",
    "Turkish": "cp1254",
    "Mac Roman": "mac_roman",
    "Chinese, GBK": "gb18030",
    "Chinese, Big5": "big5",
    "Japanese": "cp932",
    "Korean": "cp949",
}


def open_table(source: Source, name: str = "table", read: Callable[[TableOptions], Table] | None = None) -> Table:
    """Read `source`, in a folded box that shows how.

    A page's second table needs a `name` of its own. `read` takes the place of `read_table`, for a job that has its
    own way to call that.
    """
    key, box = page_key(f"{name}_{source.digest[:12]}"), st.container()  # a new file starts with new choices
    sheets = run("Opening the file", sheet_names, source) if file_kind(source) != "text" else []
    if len(sheets) > 1:
        box.selectbox("Sheet or array", sheets, key=f"{key}_sheet", persist_state="session")
    chosen = {part: st.session_state.get(f"{key}_{part}") for part in TableOptions.__dataclass_fields__}
    options = TableOptions(
        encoding=ENCODINGS.get(chosen["encoding"] or ""),
        separator=SEPARATORS.get(chosen["separator"] or ""),
        decimal=DECIMAL_MARKS.get(chosen["decimal"] or ""),
        header=YES_OR_NO.get(chosen["header"] or ""),
        row_names=YES_OR_NO.get(chosen["row_names"] or ""),
        skip_rows=chosen["skip_rows"],
        sheet=chosen["sheet"] or (sheets[0] if len(sheets) > 1 else None),
        transpose=bool(chosen["transpose"]),
        text_columns=tuple(chosen["text_columns"] or ()),
    )
    try:
        table = read(options) if read else run("Reading the table", read_table, source, options)
    except InputError:
        with box:
            _box(source, key, options, None)
        raise
    with box:
        _box(source, key, options, table)
    return table


def _box(source: Source, key: str, options: TableOptions, table: Table | None) -> None:
    kind = file_kind(source)
    title = f"{literal(source.name)}: {_summary(table, kind) if table else 'how to read it'}"
    # The box is drawn anew whenever its title changes, so it must stay open while the visitor is making changes.
    changed = replace(options, sheet=None, row_names=None) != AUTOMATIC or st.session_state.get(f"{key}_row_names")
    with st.expander(title, table is None or bool(table.faults or changed), icon=":material/table:"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _controls(kind, key, _as_in_file(table.how) if table else AUTOMATIC)
        if suspects := [*options.text_columns, *(table.faults if table else ())]:
            st.multiselect("Read as text", suspects, key=f"{key}_text_columns", persist_state="session")
        if table:
            corner = table.corner(PREVIEW_ROWS, PREVIEW_COLUMNS)
            # A categorical column would send all its categories to the browser.
            plain = corner.astype(dict.fromkeys(corner.select_dtypes("category"), "str"))
            st.dataframe(plain, height=min(36 * len(corner) + 38, 250), hide_index=not table.how.row_names)
            if corner.shape != table.shape:
                st.caption(f"The first {len(corner)} rows and {corner.shape[1]} columns.")


def _controls(kind: str, key: str, found: TableOptions) -> None:
    def choose(label: str, part: str, choices: Mapping[str, object]) -> None:
        value = getattr(found, part)
        automatic = "automatic" if value is None else f"automatic: {_name_of(value, choices)}"
        st.selectbox(
            label, list(choices), None, key=f"{key}_{part}", placeholder=automatic, width=190, persist_state="session"
        )

    if kind == "text":
        choose("Encoding", "encoding", ENCODINGS)
        choose("Separator", "separator", SEPARATORS)
    if kind in ("text", "workbook", "parquet"):
        choose("Decimal mark", "decimal", DECIMAL_MARKS)
        choose("Row names", "row_names", YES_OR_NO)
    if kind in ("text", "workbook"):
        choose("Header", "header", YES_OR_NO)
        automatic = "automatic" if found.skip_rows is None else f"automatic: {found.skip_rows}"
        st.number_input(
            "Rows to skip",
            0,
            None,
            None,
            key=f"{key}_skip_rows",
            placeholder=automatic,
            width=190,
            persist_state="session",
        )
    st.toggle("Transpose", key=f"{key}_transpose", persist_state="session")


def _summary(table: Table, kind: str) -> str:
    how, parts = _as_in_file(table.how), [f"{table.shape[0]:,} rows × {table.shape[1]:,} columns"]
    if kind == "text":
        separator = _name_of(how.separator, SEPARATORS)
        parts += [str(how.encoding), f"separator {separator}", f"decimal {_name_of(how.decimal, DECIMAL_MARKS)}"]
    facts = {
        "sparse": table.is_sparse,
        "header": how.header,
        "row names": how.row_names,
        f"{how.skip_rows} skipped above": how.skip_rows,
        "transposed": how.transpose,
    }
    return literal(", ".join(parts + [fact for fact, holds in facts.items() if holds]))


def _as_in_file(how: TableOptions) -> TableOptions:
    """Transposing swaps the header and the row names, but the controls speak of the file."""
    header, row_names = (how.row_names, how.header) if how.transpose else (how.header, how.row_names)
    return replace(how, header=bool(header), row_names=bool(row_names))


def _name_of(value: object, choices: Mapping[str, object]) -> str:
    return next((name for name, choice in choices.items() if choice == value), str(value))
