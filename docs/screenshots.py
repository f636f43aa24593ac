"""Take the README's screenshot and the home page's pictures again: `python -m docs.screenshots`."""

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
    "recommender": ("Similar items", CHART, 1400),
    "search": ("Hits", '[role="tabpanel"]:visible ol', 950),
    "pca": ("Scores", CHART, 1400),
    "background": ("Frame by frame", '[role="tabpanel"]:visible [data-testid="stHorizontalBlock"]', 1400),
    "clustering": ("Clusters", CHART, 1400),
    "matrix": ("Factors", CHART, 1400),
}

# Without a background, and with grey text, one picture suits both themes.
BARE = """
:not(mark) { background-color: transparent !important; color: #888 !important }
.bg, .modebar, .infolayer, .gridlayer, .zerolinelayer, svg text, li:nth-child(n + 4) { display: none }
[data-testid="stHorizontalBlock"]:has(img) { display: grid; grid-template-columns: 1fr 1fr; width: 600px }
[data-testid="stColumn"]:has(img) { width: auto }
[data-testid="stImageCaption"] { display: none }
"""

with served() as (_, url), chromium() as browser:
    visitor = Visitor(browser, url, "compress?compress_rank=20", 1400, 1330)
    visitor.page.screenshot(path=Path(__file__).with_name("compress.jpg"), quality=88)
    for entry in JOBS:
        tab, part, width = PARTS[entry.name]
        visitor = Visitor(browser, url, entry.name + "?compress_rank=12" * (entry.name == "compress"), width, 1300)
        visitor.click(tab)
        visitor.page.add_style_tag(content=BARE)
        visitor.settle()
        shot = Image.open(io.BytesIO(visitor.page.locator(part).first.screenshot(omit_background=True))).convert("RGBA")
        ImageOps.pad(shot.crop(shot.getbbox()), CARD).save(entry.picture, optimize=True)
        visitor.close()
