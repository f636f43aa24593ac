"""The parts that every page is laid out from."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import streamlit as st

from svdlab.ui.settings import linked
from svdlab.ui.shell import showing_errors
from svdlab.ui.text import literal

# Writing a sheet of more cells would keep everybody else waiting for many seconds.
XLSX_CELLS = 1_000_000
XLSX_COLUMNS = 16_000


class Headline(NamedTuple):
    label: str
    value: str
    meaning: str


def headlines(*figures: Headline) -> None:
    """Three or four figures in a row, which wraps on a phone."""
    with st.container(horizontal=True):
        for figure in figures:
            st.metric(figure.label, literal(figure.value), help=figure.meaning, border=True)


def notes(texts: Iterable[str]) -> None:
    if lines := [literal(text) for text in texts]:
        st.info("  \n".join(lines))


def tabs(views: Mapping[str, Callable[[], object]], name: str = "tab") -> None:
    """Tabs of which only the open one runs. An error in it leaves the rest of the page standing."""
    for tab, view in zip(st.tabs(list(views), **linked(name)), views.values(), strict=True):
        if tab.open:
            with tab, showing_errors():
                view()


def section(title: str) -> None:
    st.subheader(title, anchor=False)


@contextmanager
def downloads() -> Iterator[None]:
    """The row that holds a page's `download` buttons."""
    section("Download")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        yield


def download(label: str, file_name: str, data: bytes | Callable[[], bytes], *, help: str | None = None) -> None:
    """Pass `runner.deferred(job, …)` to make the file only when it is asked for."""
    st.download_button(label, data, file_name, on_click="ignore", icon=":material/download:", help=help)


def table_suffix(largest: tuple[int, int], kinds: Sequence[str] = ("CSV", "XLSX", "Parquet")) -> str:
    """The choice of format for a row of downloads, given the shape of the largest table among them."""
    if largest[0] * largest[1] > XLSX_CELLS or largest[1] >= XLSX_COLUMNS:
        kinds = [kind for kind in kinds if kind != "XLSX"]
    kind = st.selectbox("Format", kinds, label_visibility="collapsed", width=120, **linked("format"))
    return f".{kind.lower()}"


@contextmanager
def how_it_works() -> Iterator[None]:
    """The last part of a page: the formula, with this data's own numbers."""
    with st.expander("How it works", icon=":material/function:"):
        yield
