"""TREC's files: judgements of relevance, and runs."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from svdlab.errors import InputError
from svdlab.formats.documents.records import text_table
from svdlab.formats.limits import Limits
from svdlab.formats.source import Source
from svdlab.formats.tables.options import SPACES, TableOptions

# Each query's documents and their grades, under their `trec_id`.
Judgements = dict[str, dict[str, int]]


def trec_id(name: str) -> str:
    """Escape white space, which separates a run's fields, as in a URL: a space is %20."""
    return re.sub(r"\s", lambda space: quote(space[0]), name)


def run_lines(query: str, hits: Iterable[tuple[str, float]], tag: str) -> str:
    """Write a query's hits. Nine digits keep all of a float32, so that trec_eval finds the same order."""
    return "".join(f"{query} Q0 {name} {rank} {score:.9g} {tag}\n" for rank, (name, score) in enumerate(hits, 1))


def read_judgements(source: Source, limits: Limits) -> Judgements:
    """TREC's query, 0, document and grade; BEIR's query, document and grade; or pairs that are all relevant."""
    # trec_eval parts fields at any white space, and some published files mix tabs and spaces.
    is_trec = re.match(rb"\s*\S+[ \t]+(0|Q0|[\d.]+)[ \t]+\S+[ \t]+-?\d+\s*?(\n|$)", source.start())
    table = text_table(source, TableOptions(header=False, separator=SPACES if is_trec else None), limits)
    rows = table.frame.astype("str").fillna("").to_numpy().tolist()
    if not 2 <= table.shape[1] <= 4:
        raise InputError(f"{source.name} has {table.shape[1]} columns: give a query, a document and a grade a row.")
    judgements: Judgements = {}
    for position, (query, *rest) in enumerate(rows):
        document, grade = rest[-2:] if len(rest) > 1 else (rest[0], "1")
        if re.fullmatch(r"[-+]?\d{1,9}(\.0*)?", grade):
            judgements.setdefault(trec_id(query), {})[trec_id(document)] = int(float(grade))
        elif position:  # the first row may be a header
            where = table.place(position, str(table.frame.columns[-1]))
            raise InputError(f"In {source.name}, {where} is no grade: put a whole number there.")
    return judgements
