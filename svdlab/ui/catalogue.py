"""The pages: what the navigation, the home page and the refusals say about each."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Entry:
    """`name` is the script in pages/, and the URL. `command` does the same job with higher limits."""

    name: str
    title: str
    icon: str
    purpose: str
    command: str = ""

    @property
    def picture(self) -> Path:
        return Path(__file__).with_name("cards") / f"{self.name}.png"


HOME = Entry("home", "Home", "home", "See what the singular value decomposition does to your own data.")
JOBS = (
    Entry(
        "compress",
        "Upload & Compress",
        "image",
        "Keep a picture's strongest layers, make it smaller than JPEG, or take its noise out.",
        "svdlab compress",
    ),
    Entry(
        "recommender",
        "Recommender",
        "recommend",
        "Predict ratings and list what each user will like, with the reasons.",
        "svdlab recommend",
    ),
    Entry(
        "search",
        "LSI Search",
        "search",
        "Find documents by meaning as well as by word, in English and Chinese.",
        "svdlab search",
    ),
    Entry("pca", "PCA", "scatter_plot", "Find the few directions in which a table varies most.", "svdlab pca"),
    Entry(
        "background",
        "Background",
        "movie",
        "Separate what moves from what stays, in a video from a fixed camera.",
        "svdlab background",
    ),
    Entry("clustering", "Clustering", "bubble_chart", "Find groups of any shape in a table.", "svdlab cluster"),
    Entry(
        "matrix",
        "Matrix",
        "grid_on",
        "Decompose any matrix, and check a textbook step by step.",
        "svdlab decompose",
    ),
)
