"""Fair turns: how long a small job takes beside heavy ones, and how soon those stop when their visitor leaves."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
from websockets import ConnectionClosed

from benchmarks.bench_memory import workbook
from benchmarks.harness import Row
from benchmarks.inputs import documents, matrix, photo, ratings, table
from benchmarks.protocol import visiting
from svdlab.core.yuv import Grid
from svdlab.samples.clips import cloud, make_video
from tests.browser.driving import served

WORKING_SECONDS = 3  # from the upload until its visitor leaves
IDLE_SHARE, STEP_SECONDS = 0.1, 0.2

# The page, its settings, the file's name, and what makes it.
HEAVY = {
    "24 MP at rank 1500": ("compress", {"rank": 1500}, "photo.jpg", lambda: photo(6000, 4000)),
    "24 MP as AVIF": ("compress", {"view": "Smallest file", "file": "AVIF"}, "photo.jpg", lambda: photo(6000, 4000)),
    "Denoising 24 MP": ("compress", {"view": "Denoise"}, "photo.jpg", lambda: photo(6000, 4000)),
    "A 71 MB workbook": ("pca", {}, "book.xlsx", workbook),
    "Rank 2,500 of 3,000²": ("matrix", {"rank": 2500}, "matrix.csv", lambda: matrix(3000, 3000)),
    "Clustering a million rows": ("clustering", {}, "table.csv", lambda: table(10**6, 10)),
    "Two million ratings": ("recommender", {}, "ratings.csv", lambda: ratings(2 * 10**6)),
    "45,000 documents": ("search", {}, "corpus.jsonl", lambda: documents(45_000)),
    "Robust PCA of a clip": (
        "background",
        {"method": "rpca"},
        "clip.mp4",
        lambda: make_video(cloud, 1500, Grid(360, 640)),
    ),
}


def small_job(url, rows):
    with visiting(url, "pca") as visit:
        content, start = table(rows, 4), time.perf_counter()
        visit.upload("small.csv", content)
        return time.perf_counter() - start


def seconds_until_idle(server):
    start, server = time.perf_counter(), psutil.Process(server.pid)
    while server.cpu_percent(STEP_SECONDS) > 100 * IDLE_SHARE or server.children():
        pass
    return time.perf_counter() - start - STEP_SECONDS


def run(data):
    with served() as (server, url), ThreadPoolExecutor(1) as pool:
        small_job(url, 50)
        for task, (page, settings, name, make) in HEAVY.items():
            content, answers = make(), []
            with visiting(url, page, settings) as visit:
                heavy, start = pool.submit(visit.upload, name, content), time.perf_counter()
                while time.perf_counter() - start < WORKING_SECONDS:
                    answers.append(small_job(url, 51 + len(answers)))
                was_done = heavy.done()
            stopped = "it had ended" if was_done else f"it stopped {seconds_until_idle(server):.1f} s after leaving"
            with suppress(ConnectionClosed):
                heavy.result()
            yield Row(f"The slowest small job beside: {task}", max(answers), remark=stopped)
