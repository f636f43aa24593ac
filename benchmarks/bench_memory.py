"""The heaviest uploads, on a server that is told that it has 2.7 GB and is killed if it takes more."""

import io
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pandas as pd

from benchmarks.harness import Row, capped_server
from benchmarks.inputs import photo, table
from benchmarks.protocol import visiting
from svdlab.formats.tables.writing import write_table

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


def trial(task):
    page, count, name, make = TRIALS[task]
    content = make()
    with capped_server(CAP_MEGABYTES) as (url, peak), ExitStack() as stack, ThreadPoolExecutor(count) as pool:
        visits, start = [stack.enter_context(visiting(url, page)) for _ in range(count)], time.perf_counter()
        list(pool.map(lambda visit: visit.upload(name, content), visits))
        seconds, refusals = time.perf_counter() - start, Counter(error for visit in visits for error in visit.errors)
        remark = "; ".join([f"{peak():.0f} MB", *(f"{told} told: {error}" for error, told in refusals.items())])
    return Row(f"{task}, {len(content) / 1e6:.0f} MB", seconds, remark=remark)


def run(data):
    return map(trial, TRIALS)
