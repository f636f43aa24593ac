"""A result as one HTML file that needs no network."""

import base64
from pathlib import Path

import jinja2
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from svdlab import __version__
from svdlab.figures.content import Block, Description, Illustration, Listing
from svdlab.formats.images.writing import preview_png
from svdlab.jobs.steps import StepRunner, run_directly
from svdlab.wording import counted

WEB = Path(__file__).with_name("web")
LISTED_ROWS, LISTED_COLUMNS, LISTED_INPUTS = 50, 10, 20
# The width of a printed page's text, in CSS pixels. Charts are drawn at this width, so that they print as they look.
PAGE_WIDTH = 700


def report_html(described: Description, *, run: StepRunner = run_directly) -> bytes:
    sections = {title: list(map(_row, section(run))) for title, section in described.sections.items()}
    return _render("report.html", described, sections=sections, plotly=Markup(get_plotlyjs())).encode(errors="replace")


def summary_html(described: Description) -> str:
    """Write the headlines, the notes and the methods alone, as a notebook shows a result."""
    return _render("summary.html", described)


def _render(template: str, described: Description, **parts: object) -> str:
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(WEB), autoescape=True, trim_blocks=True)
    facts = {"version": __version__, "listed_inputs": LISTED_INPUTS, "page_width": PAGE_WIDTH}
    return templates.get_template(template).render(result=described, **facts, **parts)


def _row(row: Block | list[Block]) -> list[Markup]:
    blocks = row if isinstance(row, list) else [row]
    return [_block(block, alone=len(blocks) == 1) for block in blocks]


def _block(block: Block, alone: bool) -> Markup:
    match block:
        case Illustration():
            data = base64.b64encode(preview_png(block.pixels)).decode()
            picture = '<figure><img src="data:image/png;base64,{0}" alt="{1}"><figcaption>{1}</figcaption></figure>'
            return Markup(picture).format(data, block.caption)
        case Listing():
            rows, columns = block.frame.shape
            cut = f"This is the start of a table of {rows:,} rows and {counted(columns, 'column')}."
            is_cut = rows > LISTED_ROWS or columns > LISTED_COLUMNS
            table = block.html(LISTED_ROWS, LISTED_COLUMNS)
            return Markup('<div class="wide"><h3>{}</h3>{}<p class="caption">{}</p></div>').format(
                block.title, table, cut * is_cut
            )
        case Markup():
            return block
        case str():
            return Markup('<p class="caption">{}</p>').format(block)
    figure = go.Figure(block).update_layout(template="plotly_white", width=PAGE_WIDTH if alone else PAGE_WIDTH // 2 - 6)
    chart = figure.to_html(full_html=False, include_plotlyjs=False, auto_play=False, config={"displayModeBar": False})
    return Markup('<div class="chart">{}</div>').format(Markup(chart))
