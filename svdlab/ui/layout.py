"""The parts that every page is laid out from."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from svdlab.figures.content import EXPLORER, Block, Description, Headline, Illustration, Listing, Section
from svdlab.figures.report import report_html
from svdlab.ui import pictures
from svdlab.ui.runner import deferred, run
from svdlab.ui.settings import as_titled, menu, url_bound
from svdlab.ui.shell import showing_errors
from svdlab.ui.text import literal
from svdlab.wording import counted

# Writing a sheet of more cells would keep everybody else waiting for many seconds.
XLSX_CELLS = 1_000_000
XLSX_COLUMNS = 16_000
SHOWN_NOTES = 6
WRAPPED_ROWS, WRAPPED_COLUMNS = 50, 12


def headlines(*figures: Headline) -> None:
    """Three or four figures in a row, which wraps on a phone."""
    with st.container(horizontal=True):
        for figure in figures:
            st.metric(figure.label, literal(figure.value), help=figure.meaning, border=True)


def notes(texts: Iterable[str]) -> None:
    lines = list(dict.fromkeys(texts))
    if lines:
        st.info("  \n".join(map(literal, lines[:SHOWN_NOTES])))
    if rest := lines[SHOWN_NOTES:]:
        st.expander(counted(len(rest), "more note")).text("\n".join(rest))


def summary(described: Description) -> None:
    headlines(*described.headlines)
    notes(described.notes)


def draw(section: Section) -> None:
    for row in section:
        if not isinstance(row, list):
            _block(row, alone=True)
            continue
        for column, block in zip(st.columns(len(row)), row, strict=True):
            with column:
                _block(block, alone=False)


def chart(figure: go.Figure, **events: Any) -> None:
    """Draw a chart, whose title must be unique on its page."""
    st.plotly_chart(figure, **{"key": f"chart {figure.layout.title.text}", **events}, config={"displayModeBar": False})


def view(described: Description, title: str, controls: Callable[[], object] | None = None) -> Callable[[], None]:
    """Return a function that draws one section of a result, with its controls below it."""

    def show() -> None:
        draw(described.sections[title](run))
        if controls:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                controls()

    return show


def explorer(described: Description, title: str = EXPLORER) -> None:
    section(title)
    view(described, title)()


def _block(block: Block, alone: bool) -> None:
    match block:
        case Illustration():
            (pictures.fitted if alone else pictures.picture)(block.pixels, literal(block.caption))
        case Listing():
            _listing(block)
        case Markup():
            st.html(block)
        case str():
            st.caption(literal(block))
        case _:
            chart(block)


def _listing(listing: Listing) -> None:
    """Draw a small table as HTML, whose text wraps, and a large one as a grid that scrolls."""
    frame = listing.frame
    if listing.title:
        st.markdown(f"**{literal(listing.title)}**")
    if len(frame) <= WRAPPED_ROWS and frame.shape[1] <= WRAPPED_COLUMNS:
        st.html(listing.html(WRAPPED_ROWS, WRAPPED_COLUMNS))
        return
    floats = frame.select_dtypes(float).columns
    formats = {name: st.column_config.NumberColumn(format=listing.formats.get(name, listing.digits)) for name in floats}
    st.dataframe(frame, hide_index=not listing.index, column_config=formats)


def tabs(views: Mapping[str, Callable[[], object]], name: str = "tab") -> None:
    """Tabs of which only the open one runs. An error in it leaves the rest of the page standing."""
    bound = url_bound(name, next(iter(views)), views.__contains__)
    for tab, show in zip(st.tabs(list(views), **bound), views.values(), strict=True):
        if tab.open:
            with tab, showing_errors():
                show()


def folded(title: str, **style: Any) -> DeltaGenerator | None:
    """Draw an expander, and return it only while it is open.

    The browser would otherwise load the scripts of its hidden content, and draw that again on every click.
    """
    box = st.expander(title, on_change="rerun", **style)
    return box if box.open else None


def section(title: str) -> None:
    st.subheader(title, anchor=False)


@contextmanager
def downloads(described: Description | None = None) -> Iterator[None]:
    """Open the row of a page's `download` buttons. A described result adds its report, and how to repeat it."""
    section("Download")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        yield
        if described:
            stem = next((source.stem for source in described.recipe.inputs), "svdlab")
            meaning = (
                "One HTML file with the result, its charts, a methods paragraph and the settings. It prints to PDF."
            )
            download("Report", f"{stem}-report.html", deferred(report_html, described), help=meaning)
    if described:
        _methods([described.methods, *described.references], described.recipe.commands, described.recipe.script)


@st.fragment
def _methods(paragraphs: Sequence[str], commands: Sequence[str], script: str) -> None:
    if box := folded("Methods, command and Python", key="methods", icon=":material/code:"):
        box.markdown("\n\n".join(map(literal, paragraphs)))
        if commands:
            box.code("\n".join(commands), "bash", wrap_lines=True)
        box.code(script, "python", wrap_lines=True)


def download(label: str, file_name: str, data: bytes | Callable[[], bytes], **style: Any) -> None:
    """Offer a file. Pass `runner.deferred(job, …)` to make it only when it is asked for."""
    st.download_button(label, data, file_name, on_click="ignore", icon=":material/download:", **style)


def table_suffix(largest: tuple[int, int], kinds: Sequence[str] = ("CSV", "XLSX", "Parquet")) -> str:
    """The choice of format for a row of downloads, given the shape of the largest table among them."""
    if largest[0] * largest[1] > XLSX_CELLS or largest[1] >= XLSX_COLUMNS:
        kinds = [kind for kind in kinds if kind != "XLSX"]
    kind = menu("Format", as_titled(kinds), "format", label_visibility="collapsed", width=120)
    return f".{kind.lower()}"


def how_it_works(explain: Callable[[], object]) -> None:
    """The last part of a page: the formula, with this data's own numbers."""
    if box := folded("How it works", key="explanation", icon=":material/function:"):
        with box:
            explain()
