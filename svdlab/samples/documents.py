"""A collection of English documents: the documentation strings of Python's own library."""

import importlib
import inspect
import json

from svdlab.samples import Sample
from svdlab.samples.textbook import TERMS_5X4, TERMS_18X9

MODULES = """
argparse ast asyncio base64 bisect calendar cmath codecs collections configparser contextlib copy csv dataclasses
datetime decimal difflib email.message email.utils enum filecmp fnmatch fractions ftplib functools glob gzip hashlib
heapq hmac html.parser http.client imaplib inspect io ipaddress itertools json locale logging mailbox math mimetypes os
os.path pathlib pickle platform poplib pprint queue random re sched secrets selectors shlex shutil signal smtplib socket
statistics string struct subprocess tarfile tempfile textwrap threading time timeit traceback unicodedata urllib.parse
urllib.request uuid warnings wave weakref xml.etree.ElementTree zipfile zlib
"""
SHORTEST = 100  # characters


def _docstrings() -> bytes:
    named: dict[str, str] = {}  # by text, so that one which several classes share is there once
    for module in MODULES.split():
        members = _public(module, importlib.import_module(module))
        methods = [pair for name, value in members if inspect.isclass(value) for pair in _public(name, value)]
        for name, value in members + methods:
            if isinstance(value.__doc__, str) and len(text := inspect.cleandoc(value.__doc__)) >= SHORTEST:
                named.setdefault(text, name)
    return "\n".join(json.dumps({"id": name, "text": text}) for text, name in named.items()).encode()


def _public(prefix: str, owner: object) -> list[tuple[str, object]]:
    """Functions and classes; of a module, those that it exports."""
    members = vars(owner)
    names = [name for name in members.get("__all__", members) if not name.startswith("_")]
    return [(f"{prefix}.{name}", members[name]) for name in sorted(set(names)) if callable(members.get(name))]


DOCSTRINGS = Sample(
    "Python's documentation",
    "The documentation strings of Python's standard library, by the Python Software Foundation.",
    "python_docstrings.jsonl",
    _docstrings,
)


# Each sample, and the query that it opens on.
FIRST_QUERIES = {DOCSTRINGS: "average", TERMS_18X9: "发热 高烧", TERMS_5X4: "1 3"}
