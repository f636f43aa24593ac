"""A class of visitors: 30 moving sliders at once, six large uploads at once, and memory after 50 visits."""

import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, capped_server, megabytes
from benchmarks.inputs import FILES, photo
from benchmarks.protocol import visiting
from svdlab.ui.catalogue import JOBS
from tests.browser.driving import SETTLED, Visitor, chromium, served

VISITORS, MOVES = 30, 12
THINKING_SECONDS = 2, 6
KEEP_SECONDS = 10  # how long files outlive a visit here, so that the count need not wait 15 minutes


def sliding(url, number, moves):
    rng, seconds = random.Random(number), []
    with visiting(url, JOBS[number % len(JOBS)].name) as visit:
        slider = (visit.all("slider") or visit.all("number_input"))[0]  # the live rank has a box on the server's side
        state = visit.state_of(slider)
        for _ in range(moves):
            time.sleep(rng.uniform(*THINKING_SECONDS))
            step = rng.randrange(min(round((slider.max - slider.min) / slider.step) + 1, 40))
            if not visit.all("slider"):
                state.double_value = slider.min + step
            elif slider.options:
                state.string_array_value.data[:] = [slider.options[step]]
            else:
                state.double_array_value.data[:] = [round(slider.min + step * slider.step, 6)]
            start = time.perf_counter()
            visit.rerun()
            seconds.append(time.perf_counter() - start)
            if visit.errors:
                raise RuntimeError(visit.errors)
    return seconds


def a_class():
    with capped_server(1000) as (url, peak), ThreadPoolExecutor(VISITORS) as pool:
        for number in range(len(JOBS)):
            sliding(url, number, 0)
        seconds = np.concatenate(list(pool.map(lambda number: sliding(url, number, MOVES), range(VISITORS))))
        task = f"{VISITORS} visitors move a slider every 2 to 6 s"
        yield Row(f"{task}: median", np.median(seconds), remark=f"{len(seconds)} of {VISITORS * MOVES} answered")
        yield Row(f"{task}: 95th percentile", np.percentile(seconds, 95), remark=f"{peak():.0f} MB")


def six_photos(folder):
    uploads = {width: folder / f"{width}.jpg" for width in range(4001, 4007)}
    for width, path in uploads.items():
        path.write_bytes(photo(width, 3000))
    with served() as (server, url), chromium() as browser:
        pages = {width: Visitor(browser, url, "compress").page for width in uploads}
        start, peak = time.perf_counter(), 0
        for width, page in pages.items():
            page.locator("input[type=file]").set_input_files(uploads[width])
        for width, page in pages.items():
            while not (page.get_by_text(f"{width} × 3000").count() and page.evaluate(SETTLED)):
                peak = max(peak, megabytes(server.pid))
                page.wait_for_timeout(100)
        yield Row("Six 12 MP uploads at once", time.perf_counter() - start, remark=f"{peak:.0f} MB")


def fifty_visits():
    files = {page: {name: next(iter(sizes.values()))()} for page, (name, sizes) in FILES.items()}
    with served(SVDLAB_KEEP_SECONDS=str(KEEP_SECONDS)) as (server, url), chromium() as browser:
        # Each page's libraries and samples load once and stay, so they are in before the count starts.
        for entry in JOBS:
            Visitor(browser, url, entry.name).close()
        for visit in range(1, 51):
            page = JOBS[visit % len(JOBS)].name
            visitor = Visitor(browser, url, page)
            visitor.upload(files[page])
            visitor.close()
            if visit in (5, 50):
                time.sleep(KEEP_SECONDS + 5)
                yield Row(f"After {visit} visits with uploads", remark=f"{megabytes(server.pid):.0f} MB")


def run(data):
    yield from a_class()
    with tempfile.TemporaryDirectory() as scratch:
        yield from six_photos(Path(scratch))
    yield from fifty_visits()
