"""The heaviest uploads, on a server that is told that it has 2.7 GB and is killed if it takes more."""

import io
import re
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Row, capped_server
from benchmarks.inputs import photo, table
from svdlab.formats.tables.writing import write_table
from tests.browser.driving import SETTLED, Visitor, chromium

CAP_MEGABYTES = 2700


def repeated_text():
    rng, file = np.random.default_rng(5), io.BytesIO()
    remarks = pd.Categorical.from_codes(rng.integers(300, size=2_000_000), [f"{n} {'text ' * 250}" for n in range(300)])
    frame = pd.DataFrame(rng.integers(50, size=(len(remarks), 3))).add_prefix("x").assign(remark=remarks)
    frame.to_parquet(file, store_schema=False)
    return file.getvalue()


def one_emoji():
    rows = (f"{n % 71},{n % 67},post {n} {'text ' * 35}\n" for n in range(1_000_000))
    return ("a,b,post\n1,2,🙂\n" + "".join(rows)).encode()


def workbook():
    return write_table(pd.DataFrame(np.random.default_rng(5).random((280_000, 20))).add_prefix("x"), ".xlsx")


def many_users():
    rng, count = np.random.default_rng(5), 2_000_000
    columns = {
        "user": np.arange(count) // 2,
        "item": rng.integers(5000, size=count),
        "rating": rng.integers(1, 6, count),
    }
    return pd.DataFrame(columns).to_csv(index=False).encode()


# What is tried: the page, the visitors who upload at once, the file's name, and what makes it.
TRIALS = {
    "Parquet with repeated text": ("pca", 1, "sales.parquet", repeated_text),
    "A CSV with one emoji": ("pca", 1, "posts.csv", one_emoji),
    "Too many JSON Lines": ("search", 1, "reviews.jsonl", lambda: b'{"text": "%s"}\n' % (b"fine " * 20) * 1_750_000),
    "A workbook": ("pca", 1, "book.xlsx", workbook),
    "Two million ratings by a million users": ("recommender", 1, "ratings.csv", many_users),
    "Eight visitors cluster a table": ("clustering", 8, "table.csv", lambda: table(300_000, 10)),
    "Twelve visitors with a 52 MP photo": ("compress", 12, "photo.jpg", lambda: photo(8300, 6225)),
}


def trial(task, browser, folder):
    page, count, name, make = TRIALS[task]
    (path := folder / name).write_bytes(make())
    with capped_server(CAP_MEGABYTES) as (url, peak):
        visitors, start = [Visitor(browser, url, page) for _ in range(count)], time.perf_counter()
        for visitor in visitors:
            visitor.page.locator("input[type=file]").first.set_input_files(path)
        for visitor in visitors:
            visitor.page.get_by_text(re.compile(f"Using {name}|is full|were put aside")).wait_for(timeout=0)
            visitor.page.wait_for_function(SETTLED, timeout=0)
        seconds, refusals = time.perf_counter() - start, [error for visitor in visitors for error in visitor.errors]
        for visitor in visitors:
            visitor.close()
        remark = "; ".join([f"{peak():.0f} MB", *(f"{refusals.count(error)} told: {error}" for error in set(refusals))])
    return Row(f"{task}, {path.stat().st_size / 1e6:.0f} MB", seconds, remark=remark)


def run(data):
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        for task in TRIALS:
            yield trial(task, browser, Path(scratch))
