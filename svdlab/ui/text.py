"""Text for the page: users' words stay words, and numbers read the same everywhere."""

import html
import re


def literal(text: str) -> str:
    """For labels, captions, alerts and all else that Streamlit reads as Markdown."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
    # Links, emoji and icons are found after the escapes are gone, so an invisible word joiner breaks them up.
    return re.sub(r"(:(?=\S)|@|www(?=\\\.)|<(?=\\-)|-(?=\\[->]))", "\\1\u2060", escaped, flags=re.IGNORECASE)


def chart_text(text: object) -> str:
    """For ticks, legends and hover text, where Plotly renders tags and links."""
    return html.escape(str(text), quote=False)


def file_size(count: int) -> str:
    if count < 1000:
        return f"{count} bytes"
    return f"{count / 1e3:.3g} kB" if count < 999_500 else f"{count / 1e6:.3g} MB"


def size(across: int, by: int) -> str:
    return f"{across} × {by}" if max(across, by) < 100_000 else f"{across:,} × {by:,}"
