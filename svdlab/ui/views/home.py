"""The home page: a place for any file, and a card for each page."""

from pathlib import Path

import streamlit as st

from svdlab.ui import shell
from svdlab.ui.catalogue import JOBS, page_of
from svdlab.ui.routing import suitable_pages
from svdlab.ui.runner import run
from svdlab.ui.sources import MAIN, open_on, remove_files, uploader
from svdlab.ui.text import literal

FORMATS = "A picture, a video, a table, a matrix, ratings or documents; or a file that svdlab saved."


def show() -> None:
    st.html(Path(__file__).with_suffix(".css"))
    if sources := uploader("Open any file, and svdlab picks the page that suits it", FORMATS, MAIN, many=True):
        remove_files()
        with shell.showing_errors():
            names = run("Looking at the file", suitable_pages, sources)
            open_on(next(page for page in JOBS if page.name == names[0]), sources, names)
    with st.container(horizontal=True):
        for page in JOBS:
            with st.container(border=True, width=280, height="stretch", key=f"card-{page.name}"):
                st.image(page.picture, output_format="PNG", alt=f"A result on the page {page.title}")
                st.page_link(page_of(page), label=f"**{literal(page.title)}**")
                st.caption(page.purpose)
    st.markdown(
        "Any matrix is a sum of simple layers, $A = \\sum_i \\sigma_i u_i v_i^\\top$, and the first few often hold "
        "what matters. Each page opens on a sample that shows this."
    )
