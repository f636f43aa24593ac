"""The table widget: a preview, how the file was read, each column's role, and the means to change them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from svdlab.choices import Role
from svdlab.errors import InputError
from svdlab.formats.source import Source
from svdlab.formats.tables import AUTOMATIC, Table, file_kind, read_table, sheet_names
from svdlab.formats.tables.options import DECIMAL_MARKS, SEPARATORS, TableOptions
from svdlab.formats.tables.roles import TEXT, ColumnRole
from svdlab.ui import layout, questions, settings
from svdlab.ui.runner import run
from svdlab.ui.settings import PRIVATE, current, page_key, url_bound
from svdlab.ui.text import literal
from svdlab.wording import counted

PREVIEW_ROWS, PREVIEW_COLUMNS, EDITED_COLUMNS = 50, 40, 2000
YES_OR_NO = {True: "yes", False: "no"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "mac_roman": "Mac Roman",
    "gb18030": "Chinese, GBK",
    "big5": "Chinese, Big5",
    "cp932": "Japanese",
    "cp949": "Korean",
}
# Each option that is a menu: its label, its choices, and the kinds of file that it applies to.
MENUS: dict[str, tuple[str, Mapping[Any, str], tuple[str, ...]]] = {
    "encoding": ("Encoding", ENCODINGS, ("text",)),
    "separator": ("Separator", {sign: name for name, sign in SEPARATORS.items()}, ("text",)),
    "decimal": ("Decimal mark", {sign: name for name, sign in DECIMAL_MARKS.items()}, ("text", "workbook", "parquet")),
    "row_names": ("Row names", YES_OR_NO, ("text", "workbook", "parquet")),
    "header": ("Header", YES_OR_NO, ("text", "workbook")),
}
ROLES: dict[Role, str] = {"name": "Names", "group": "Groups", "time": "Times", "left-out": "Left out"}
LISTS = f"missing{PRIVATE}", f"text_columns{PRIVATE}"
Read = Callable[[TableOptions], Table]


def open_table(source: Source, name: str = "table", read: Read | None = None, *, as_matrix: bool = False) -> Table:
    """Read `source`, in a folded box that shows how.

    A page's second table needs a `name` of its own. `read` takes the place of `read_table`, for a job that has its
    own way to call that.
    """
    read = read or (lambda options: run("Reading the table", read_table, source, options))
    box = st.container()
    questions.concerning(name)
    with box:
        sheet = _pick_sheet(source, name)
    settings.reset_on_change(
        (f"{name}_{part}" for part in (*MENUS, *LISTS, "skip_rows", "transpose", "roles", "values")), (source, sheet)
    )
    options, in_file = _options(name, sheet), None
    try:
        in_file = read(replace(options, transpose=False))
        options = replace(options, roles=_chosen_roles(name, in_file))
        table = read(options)
    except InputError:
        _box(box, source, name, options, in_file, None, as_matrix)
        raise
    _box(box, source, name, options, in_file, table, as_matrix)
    return table


def _box(
    place: DeltaGenerator,
    source: Source,
    name: str,
    options: TableOptions,
    in_file: Table | None,
    table: Table | None,
    as_matrix: bool,
) -> None:
    # The box is drawn anew whenever its title changes, so it must stay open while the visitor is making changes.
    is_open = table is None or replace(options, sheet=None) != AUTOMATIC
    title = literal(f"{source.name}: {_summary(table) if table else 'how to read it'}")
    with place:
        box = layout.folded(title, key=page_key(f"{name} {title} {is_open}"), expanded=is_open, icon=":material/table:")
    if not box:
        return
    with box:
        _controls(name, file_kind(source), options, in_file)
        if in_file and not in_file.is_sparse:
            _role_editor(name, in_file, in_file.matrix_roles if as_matrix else in_file.roles)
        if table:
            _preview(table)


def _pick_sheet(source: Source, name: str) -> str | None:
    settings.reset_on_change([f"{name}_sheet"], source)
    sheets = run("Opening the file", sheet_names, source)
    return (
        sheets[settings.menu("Sheet or array", dict(enumerate(sheets)), f"{name}_sheet")] if len(sheets) > 1 else None
    )


def _options(name: str, sheet: str | None) -> TableOptions:
    chosen: dict[str, Any] = {part: current(f"{name}_{part}", None, MENUS[part][1].__contains__) for part in MENUS}
    missing, text_columns = (tuple(current(f"{name}_{part}", list[str]())) for part in LISTS)
    skip_rows, transpose = current(f"{name}_skip_rows", None, _is_count), current(f"{name}_transpose", False)
    return TableOptions(
        **chosen, skip_rows=skip_rows, sheet=sheet, transpose=transpose, text_columns=text_columns, missing=missing
    )


def _is_count(value: object) -> bool:
    return type(value) is int and value >= 0


def _controls(name: str, kind: str, options: TableOptions, table: Table | None) -> None:
    found = table.how if table else AUTOMATIC
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for part, (label, choices, kinds) in MENUS.items():
            if kind in kinds:
                value = getattr(found, part)
                automatic = "automatic" if value is None else f"automatic: {choices.get(value, value)}"
                settings.optional(label, choices, f"{name}_{part}", automatic, width=190)
        if kind in ("text", "workbook"):
            automatic = "automatic" if found.skip_rows is None else f"automatic: {found.skip_rows}"
            bound = url_bound(f"{name}_skip_rows", None, _is_count)
            st.number_input("Rows to skip", 0, None, None, placeholder=automatic, width=190, **bound)
        bound, hint = url_bound(f"{name}_{LISTS[0]}", list[str]()), "Type one, such as -999"
        st.multiselect("Also missing", options.missing, placeholder=hint, accept_new_options=True, width=190, **bound)
        if suspects := list(dict.fromkeys([*options.text_columns, *(table.faults if table else ())])):
            st.multiselect("Read as text", suspects, width=190, **url_bound(f"{name}_{LISTS[1]}", list[str]()))
        st.toggle("Transpose", **url_bound(f"{name}_transpose", False))


def _roles_by_place(name: str) -> dict[str, Role]:
    return current(f"{name}_roles", dict[str, Role](), lambda roles: set(roles.values()) <= set(get_args(Role)))


def _chosen_roles(name: str, table: Table) -> tuple[tuple[str, Role], ...]:
    """Return the roles that the visitor set. The link holds them by the columns' places, from 1."""
    chosen = {} if table.is_sparse else _roles_by_place(name)
    places = (int(place) for place in chosen if place.isdecimal() and 1 <= int(place) <= table.shape[1])
    return tuple((str(table.frame.columns[place - 1]), chosen.get(str(place), "measure")) for place in places)


def _role_editor(name: str, table: Table, found: Mapping[str, ColumnRole]) -> None:
    """List the columns of each role but the measures. Adding a column to a list, or taking it off, changes its role."""
    names, chosen = list(found), dict(_chosen_roles(name, table))
    places = [at for at, column in enumerate(names) if at < EDITED_COLUMNS or found[column].role != "measure"]

    def change(key: str, role: Role, before: list[int]) -> None:
        after: list[int] = st.session_state[key]
        removed = {
            str(at + 1): "measure" if names[at] in table.numeric_columns else "left-out"
            for at in before
            if at not in after
        }
        settings.remember(
            f"{name}_roles", _roles_by_place(name) | removed | {str(at + 1): role for at in after if at not in before}
        )

    def title(at: int) -> str:
        role, reason = found[names[at]]
        return names[at] if role == "measure" or reason == TEXT else f"{names[at]} ({reason})"

    titles = {at: title(at) for at in places}
    for column, (role, label) in zip(st.columns(len(ROLES)), ROLES.items(), strict=True):
        key = page_key(f"{name} {role}{settings.menu_name(titles)}")
        st.session_state[key] = members = [at for at in places if chosen.get(names[at], found[names[at]].role) == role]
        on_change = partial(change, key, role, members)
        column.multiselect(
            label,
            places,
            format_func=titles.__getitem__,
            key=key,
            on_change=on_change,
            placeholder="none",
            select_all=False,
        )
    st.caption("Every other column is a measure.")


def _preview(table: Table) -> None:
    corner = table.corner(PREVIEW_ROWS, PREVIEW_COLUMNS)
    # A categorical column would send all its categories to the browser.
    plain = corner.astype(dict.fromkeys(corner.select_dtypes("category"), "str"))
    st.dataframe(plain, height=min(36 * len(corner) + 38, 250), hide_index=not table.how.row_names)
    if corner.shape != table.shape:
        st.caption(f"These are the first {len(corner)} rows and {counted(corner.shape[1], 'column')}.")


def _summary(table: Table) -> str:
    """Give the table's size, and whatever is not usual in how it was read."""
    how, encoding = table.how, table.how.encoding or "utf-8"
    facts = {
        f"read as {ENCODINGS.get(encoding, encoding)} text": not encoding.startswith("utf"),
        f"separated by {MENUS['separator'][1].get(how.separator, how.separator)}": how.separator not in (None, ",", ""),
        "decimal comma": how.decimal == ",",
        f"{counted(how.skip_rows or 0, 'row')} skipped above": how.skip_rows,
        "sparse": table.is_sparse,
        "transposed": how.transpose,
    }
    size = f"{counted(table.shape[0], 'row')} × {counted(table.shape[1], 'column')}"
    return f"{', '.join([size, *(fact for fact, holds in facts.items() if holds)])}. Preview, columns and options"
