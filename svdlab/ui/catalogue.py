"""The pages: what the navigation, the home page and the refusals say about each."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st


@dataclass(frozen=True)
class PageInfo:
    """A page. `name` is its script in pages/ and its URL, and `command` does the same job with higher limits."""

    name: str
    title: str
    icon: str
    purpose: str
    command: str = ""

    @property
    def picture(self) -> Path:
        return Path(__file__).with_name("cards") / f"{self.name}.png"


HOME = PageInfo("home", "Home", "home", "See what the singular value decomposition does to your own data.")
JOBS = (
    PageInfo(
        "compress",
        "Upload & Compress",
        "image",
        "Keep a picture's strongest layers, make it smaller than JPEG, or take its noise out.",
        "svdlab compress",
    ),
    PageInfo(
        "recommender",
        "Recommender",
        "recommend",
        "What each customer will want, and what sells together.",
        "svdlab recommend",
    ),
    PageInfo(
        "search",
        "LSI Search",
        "search",
        "Find documents by meaning as well as by word, in English and Chinese.",
        "svdlab search",
    ),
    PageInfo("pca", "PCA", "scatter_plot", "Find the few directions in which a table varies most.", "svdlab pca"),
    PageInfo(
        "background",
        "Background",
        "movie",
        "Separate what moves from what stays, in a video or a few photos.",
        "svdlab background",
    ),
    PageInfo("clustering", "Clustering", "bubble_chart", "Find groups of any shape in a table.", "svdlab cluster"),
    PageInfo(
        "matrix",
        "Matrix",
        "grid_on",
        "Decompose any matrix, and check a textbook step by step.",
        "svdlab decompose",
    ),
)


def current_page() -> PageInfo:
    entry: PageInfo = st.session_state["page"]
    return entry


def page_of(entry: PageInfo) -> st.Page:
    return st.Page(f"pages/{entry.name}.py", title=entry.title, icon=f":material/{entry.icon}:", default=entry is HOME)
