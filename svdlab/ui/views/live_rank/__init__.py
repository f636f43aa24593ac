"""A rank slider that the picture, the headlines and the charts' marks follow in the browser, while it is dragged."""

from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from svdlab.figures.compress import forecast_headlines
from svdlab.jobs import compress as job
from svdlab.jobs.compress import PictureDecomposition
from svdlab.ui import pictures, settings
from svdlab.ui.runner import run

SLIDER_KEY = "live-rank"
STOP_GROWTH = 1.04  # the slider's stops thin out, since the first layers change the picture most


def _text(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


# Two components, so that the factors stay in the browser's cache while the rank changes.
_slider = st.components.v2.component(
    "rank_slider",
    html="""<div class="rank-slider"><button type="button"></button>
<input type="range" min="0" aria-label="Rank k"><span aria-hidden="true"></span></div>""",
    css=_text("slider.css"),
    js=_text("slider.js"),
    isolate_styles=False,
)
_canvas = st.components.v2.component(
    "rank_canvas",
    html='<canvas role="img" aria-label="The picture at rank k"></canvas>',
    css="canvas { display: block; width: 100%; border-radius: 0.5rem; }",
    js=_text("canvas.js"),
)


def headlines() -> DeltaGenerator:
    """Return the container for the headlines that follow the slider."""
    return st.container(key="live-headlines")


def slider(decomposition: PictureDecomposition, rank: int) -> None:
    """Draw the slider at this rank. On release it sets the settings `rule` and `rank`."""
    highest = min(decomposition.layers.rank, job.PREVIEW_LAYERS)
    thinning = {min(round(STOP_GROWTH**power), highest) for power in range(200)}
    stops = sorted(thinning | {rank} | set(range(50, highest, 50)))
    data = {
        "rank": rank,
        "stops": stops,
        "headlines": forecast_headlines(decomposition.spectrum, stops),
        "answered": _release().get("time"),
    }
    _slider(data=data, key=SLIDER_KEY, on_release_change=_keep_rank)


def wipe(decomposition: PictureDecomposition) -> None:
    """Compare the original with the picture that the browser adds up from the preview's factors."""
    original = run("Making the preview", job.small_png, decomposition, None)
    factors = run("Making the preview", job.preview_factors, decomposition)
    pictures.wipe_to(original, lambda: _canvas(data=factors, key="live-picture"), "Original", "Rank k")


def _release() -> dict[str, Any]:
    """Return the rank and the time at which the slider was last let go."""
    return st.session_state.get(SLIDER_KEY, {}).get("release") or {}


def _keep_rank() -> None:
    if rank := _release().get("rank"):
        settings.remember("rule", None)
        settings.remember("rank", rank)
