"""The reader. It opens as a dialog over the hits, so that they keep their query and their scroll position."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import streamlit as st

from svdlab.core.search.scoring import Scorer
from svdlab.core.search.vocabulary import Query
from svdlab.figures.search.reader import page_html, text_html
from svdlab.formats.documents.loading import original_files
from svdlab.formats.search_index import Collection
from svdlab.formats.source import Source
from svdlab.jobs.search.reader import Place, Reader, open_document
from svdlab.ui import layout, settings
from svdlab.ui.runner import run
from svdlab.ui.settings import PRIVATE, page_key
from svdlab.ui.shell import showing_errors
from svdlab.ui.text import literal

SIMILAR_TAB, SIMILAR = "More like this", f"{PRIVATE}similar"
_HERE = Path(__file__).parent
# Without `html` it listens for clicks on hits, and with it, it shows a part of a document.
_component = st.components.v2.component(
    "reader",
    css=(_HERE / "reader.css").read_text(encoding="utf-8"),
    js=(_HERE / "reader.js").read_text(encoding="utf-8"),
    isolate_styles=False,
)


@dataclass
class Reading:
    """What the visitor reads, and where. It holds only the collection's hash, so that the collection can be freed."""

    collection: int
    column: int
    place: Place | None = None


def open_at(collection: Collection, column: int) -> None:
    st.session_state[page_key("reading")] = Reading(hash(collection), column)


def show(collection: Collection, scorer: Scorer, query: Query, sources: tuple[Source, ...]) -> None:
    """Open the document whose hit was clicked, if any."""
    clicked = _component(key="hit_clicks", data={}, on_column_change=lambda: None).get("column")
    if isinstance(clicked, int) and 0 <= clicked < len(collection.texts):
        open_at(collection, clicked)
    reading = st.session_state.get(page_key("reading"))
    if not reading or reading.collection != hash(collection):
        return
    document = int(collection.owners[reading.column])
    reader = run("Opening the document", open_document, collection, scorer, query, reading.column)
    files = run("Finding the file", original_files, sources)
    file = files.get(collection.ids[document]) or files.get(collection.files[document])
    dialog = st.dialog(literal(collection.ids[document]) or "Document", width="large", on_dismiss=_close)
    dialog(_read)(reader, reading, document, file)


def _read(reader: Reader, reading: Reading, document: int, file: Source | None) -> None:
    place, unit = reading.place or reader.start, "Page" if reader.has_pages else "Part"
    key = page_key("reader_part")

    def step(direction: int) -> None:
        reading.place = reader.next_match(place, direction)

    def turn() -> None:
        reading.place = reader.start_of(st.session_state[key])

    with st.container(horizontal=True, vertical_alignment="bottom"):
        for label, icon, direction in ("Previous match", "arrow_upward", -1), ("Next match", "arrow_downward", 1):
            is_off = not len(reader.candidates)
            st.button(label, icon=f":material/{icon}:", on_click=step, args=(direction,), disabled=is_off)
        if reader.parts > 1:
            st.session_state[key] = reader.part_at(place)
            st.number_input(f"{unit} (of {reader.parts:,})", 1, reader.parts, key=key, on_change=turn, width=150)
        has_picture = file is not None and reader.has_pages
        as_picture = has_picture and not st.toggle("Text only", key=page_key("reader_text"), persist_state="session")
    with showing_errors():
        shown = page_html(reader, place, file) if file and as_picture else text_html(reader, place)
        _component(key="reader_text", data={"html": str(shown)})
    if reader.related_terms:
        st.caption(literal(f"Matches are orange. Related words are blue: {', '.join(reader.related_terms)}."))
    if reader.has_pages and not file:
        st.caption("To see the page itself, upload this PDF beside the index.")
    with st.container(horizontal=True):
        is_done = st.button("Back to the hits", icon=":material/arrow_back:")
        if st.button(SIMILAR_TAB, icon=":material/search:"):
            settings.reset_on_change([SIMILAR], reading.collection)
            settings.remember(SIMILAR, document)
            settings.remember("tab", SIMILAR_TAB, is_text=True)
            is_done = True
        if file:
            layout.download("Original", PurePosixPath(file.name).name, file.read)
    if is_done:
        _close()
        st.rerun()


def _close() -> None:
    st.session_state.pop(page_key("reading"), None)
