"""The Upload & Compress page, which has a view for each of three features."""

import streamlit as st

from svdlab.formats.source import Source
from svdlab.formats.svdz import is_svdz
from svdlab.jobs.pictures import open_picture
from svdlab.ui import settings
from svdlab.ui.runner import run
from svdlab.ui.settings import as_titled
from svdlab.ui.views import codec, compress, denoise, picture_comparison

VIEWS = {"Rank k": compress.show, "Smallest file": codec.show, "Denoise": denoise.show}


def show(source: Source) -> None:
    picture = run("Opening the picture", open_picture, source)
    if is_svdz(source):
        picture_comparison.opened_svdz(picture, source)
        return
    with st.sidebar:
        view = settings.choice("View", as_titled(VIEWS), "view")
    VIEWS[view](picture, source)
