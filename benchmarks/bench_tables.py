"""The table reader and writer beside pandas, and `svdlab decompose` from file to values."""

import io
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Row, command, timed
from svdlab.formats.source import Source
from svdlab.formats.tables import TableOptions, read_table, write_csv, write_xlsx

PANDAS_SVD = "import sys, numpy, pandas; numpy.linalg.svd(pandas.read_csv(sys.argv[1]), full_matrices=False)"


def run(data: Path | None) -> Iterator[Row]:
    rng = np.random.default_rng(0)

    def numbers(rows: int, columns: int) -> pd.DataFrame:
        return pd.DataFrame(rng.standard_normal((rows, columns)).round(6)).add_prefix("x")

    frame = numbers(265_000, 20)
    clean = write_csv(frame)[3:]
    yield reading("clean CSV", clean)
    yield reading("clean CSV with accents", "é".encode() + clean)
    yield reading("German CSV", clean.translate(bytes.maketrans(b",.", b";,")), sep=";", decimal=",")
    yield reading("CSV of 5,000 columns", write_csv(numbers(1_000, 5_000))[3:])
    yield reading("small CSV", write_csv(numbers(150, 5))[3:])

    ratings = pd.DataFrame({name: rng.integers(1, top, 10**6) for name, top in (("u", 6000), ("i", 4000), ("r", 6))})
    content = write_csv(ratings)[3:]
    ours, _ = timed(lambda: read_table(Source("r.csv", content), TableOptions(row_names=False), keep_text=first_two))
    theirs, _ = timed(lambda: pd.read_csv(io.BytesIO(content), dtype={"u": str, "i": str}))
    yield Row("Read a million ratings, ids as text", ours, "pandas.read_csv", theirs)

    part = frame[:50_000]
    yield Row("Write a million cells as CSV", timed(lambda: write_csv(part))[0], "pandas", timed(part.to_csv, 1)[0])
    for shape in (500_000, 20), (100, 100_000):
        large = pd.DataFrame(rng.standard_normal(shape))
        yield Row(f"Write ten million cells as CSV, {shape[0]:,} × {shape[1]:,}", timed(partial(write_csv, large))[0])
    workbook = write_xlsx({"Data": frame[:10_000]})
    ours, _ = timed(lambda: read_table(Source("t.xlsx", workbook)))
    yield Row("Read 200,000 cells of XLSX", ours, "pandas", timed(lambda: pd.read_excel(io.BytesIO(workbook)), 1)[0])

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clean.csv")
        path.write_bytes(clean)
        (ours, memory), (theirs, _) = (
            command("decompose", path),
            command("-c", PANDAS_SVD, path, program=sys.executable),
        )
        yield Row("svdlab decompose, 265,000 × 20 CSV", ours, "pandas and NumPy", theirs, f"{memory:.0f} MB")


def reading(what: str, content: bytes, **dialect: str) -> Row:
    ours, table = timed(lambda: read_table(Source("table.csv", content)))
    theirs, frame = timed(lambda: pd.read_csv(io.BytesIO(content), **dialect))
    assert np.array_equal(table.numbers(), frame)
    return Row(f"Read a {what}, {len(content) / 1e6:.3g} MB", ours, "pandas.read_csv", theirs)


def first_two(names: Sequence[str]) -> Sequence[str]:
    return names[:2]
