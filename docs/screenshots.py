"""Take the README's animation and the home page's pictures again: `python -m docs.screenshots`."""

import io
from pathlib import Path

from PIL import Image, ImageOps

from svdlab.ui.catalogue import JOBS
from tests.browser.driving import Visitor, chromium, served

CARD = 480, 300
CHART = '[role="tabpanel"]:visible .js-plotly-plot'

# By page: the tab to open, the part to take, and the window's width.
PARTS = {
    "compress": ("Before and after", ".st-key-wipe", 1400),
    "recommender": ("Similar items", CHART, 900),
    "search": ("Hits", '[role="tabpanel"]:visible ol', 950),
    "pca": ("Scores", CHART, 1000),
    "background": ("Frame by frame", '[role="tabpanel"]:visible [data-testid="stHorizontalBlock"]', 1400),
    "clustering": ("Clusters", CHART, 1400),
    "matrix": ("Factors", CHART, 1400),
}

# Without a background, and with grey text, one picture suits both themes.
BARE = """
:not(mark) { background-color: transparent !important; color: #888 !important }
.bg, .modebar, .save-chart, .infolayer, .gridlayer, .zerolinelayer, svg text, li:nth-child(n + 4) { display: none }
[data-testid="stHorizontalBlock"]:has(img) { display: grid; grid-template-columns: 1fr 1fr; width: 600px }
[data-testid="stColumn"]:has(img) { width: auto }
[data-testid="stImageCaption"] { display: none }
"""


def dragging(page):
    """Yield the page as the rank's slider is dragged from its start."""
    box = page.get_by_role("slider", name="Rank k").bounding_box()
    page.mouse.move(box["x"] + 2, middle := box["y"] + box["height"] / 2)
    page.mouse.down()
    for share in 0, 0.02, 0.04, 0.07, 0.11, 0.17, 0.25, 0.35, 0.5, 0.7:
        page.mouse.move(box["x"] + 2 + share * box["width"], middle)
        page.wait_for_timeout(300)
        yield Image.open(io.BytesIO(page.screenshot()))
    page.close()


with served() as (_, url), chromium() as browser:
    first, *rest = dragging(Visitor(browser, url, "compress", 1400, 1330).page)
    first.save(Path(__file__).with_name("live-rank.webp"), save_all=True, append_images=rest, duration=400, quality=70)
    for entry in JOBS:
        tab, part, width = PARTS[entry.name]
        visitor = Visitor(browser, url, entry.name + "?compress_rank=12" * (entry.name == "compress"), width, 1300)
        visitor.click(tab)
        visitor.page.add_style_tag(content=BARE)
        visitor.settle()
        shot = Image.open(io.BytesIO(visitor.page.locator(part).first.screenshot(omit_background=True))).convert("RGBA")
        ImageOps.pad(shot.crop(shot.getbbox()), CARD).save(entry.picture, optimize=True)
        visitor.close()
