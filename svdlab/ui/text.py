"""Users' words as plain text on the page."""

import re


def literal(text: str) -> str:
    """Escape text for labels, captions, alerts and all else that Streamlit reads as Markdown."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
    # Links, emoji and icons are found after the escapes are gone, so an invisible word joiner breaks them up.
    return re.sub(r"(:(?=\S)|@|www(?=\\\.)|<(?=\\-)|-(?=\\[->]))", "\\1\u2060", escaped, flags=re.IGNORECASE)
