"""Pictures on the page, pixel for pixel: by itself `st.image` would make a JPEG, and falsify a comparison."""

from collections.abc import Callable, Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from svdlab.core.arrays import Array
from svdlab.formats.images.writing import preview_png
from svdlab.jobs.pictures import Preview

_handle = st.components.v2.component(
    "wipe",
    html="""
<div class="line"></div><span class="left"></span><span class="right"></span>
<input type="range" min="0" max="100" step="0.1" value="50" aria-label="Wipe between the two pictures">
""",
    css="""
input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: ew-resize;
        touch-action: pan-y; }
.line { position: absolute; inset-block: 0; left: var(--wipe, 50%); border-left: 2px solid white; margin-left: -1px;
        box-shadow: 0 0 3px black; }
.line::after { content: "‹ ›"; position: absolute; top: 50%; transform: translate(-50%, -50%); white-space: nowrap;
               padding: 4px 9px 6px; border-radius: 2em; background: white; color: black; box-shadow: 0 0 3px black; }
span { position: absolute; top: 8px; padding: 2px 8px; border-radius: 4px; background: #000a; color: white;
       font-size: 0.85rem; }
.left { left: 8px; }
.right { right: 8px; }
""",
    js="""
export default function ({ data, parentElement }) {
  const frame = parentElement.host.closest('.st-key-wipe')
  const input = parentElement.querySelector("input")
  parentElement.querySelector(".left").textContent = data.left
  parentElement.querySelector(".right").textContent = data.right
  input.oninput = () => frame.style.setProperty("--wipe", `${input.value}%`)
  input.oninput()
}
""",
)


def picture(pixels: Array, caption: str | None = None, *, actual_size: bool = False) -> None:
    """8-bit pixels, h × w or h × w × channels, at most 1460 wide."""
    st.image(preview_png(pixels), caption, "content" if actual_size else "stretch", output_format="PNG")


def fitted(pixels: Array, caption: str | None = None) -> None:
    with frame(pixels.shape[1] / pixels.shape[0]):
        picture(pixels, caption)


def wipe(previews: Mapping[str, Preview]) -> None:
    """Two pictures of one size, by label, with a line to drag between them."""
    (left, before), (right, after) = previews.items()
    wipe_to(before, lambda: _stretched(after), left, right)


def wipe_to(before: Preview, draw_after: Callable[[], object], left: str, right: str) -> None:
    """A wipe whose second picture is the one element that `draw_after` draws. `left` and `right` are the labels."""
    with frame(before.aspect, key="wipe"):
        _stretched(before)
        draw_after()
        _handle(data={"left": left, "right": right}, key="handle")


def _stretched(preview: Preview) -> None:
    st.image(preview.png, width="stretch", output_format="PNG")


def frame(aspect: float, key: str | None = None) -> DeltaGenerator:
    """A centred container, as wide as lets a picture of this width over height fit a laptop's screen."""
    width = max(round(min(1100, 540 * aspect)), 240)
    return st.container(horizontal_alignment="center").container(key=key, width=width)
