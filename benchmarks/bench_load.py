"""A class of visitors: 30 moving sliders at once, six large uploads at once, and memory after 50 visits."""

import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from benchmarks.harness import Row, capped_server, megabytes
from benchmarks.inputs import FILES, photo
from svdlab.ui.catalogue import JOBS
from tests.browser.driving import SETTLED, Visitor, chromium, served

VISITORS, MOVES = 30, 12
THINKING_SECONDS = 2, 6
KEEP_SECONDS = 10  # how long files outlive a visit here, so that the count need not wait 15 minutes


def rerun(socket, request):
    """Streamlit's own protocol, since 30 browsers would take the cores from the server. Returns the first slider."""
    socket.send(request.SerializeToString())
    sliders = []
    while (reply := ForwardMsg.FromString(socket.recv(timeout=120))).WhichOneof("type") != "script_finished":
        element = reply.delta.new_element
        if element.HasField("exception") or (element.HasField("alert") and element.alert.format == element.alert.ERROR):
            raise RuntimeError(element)
        sliders += [element.slider] if element.HasField("slider") else []
    return sliders[0]


def sliding(url, number, moves):
    rng, request, seconds = random.Random(number), BackMsg(), []
    request.rerun_script.page_name = JOBS[number % len(JOBS)].name
    with connect(f"{url.replace('http', 'ws')}/_stcore/stream", subprotocols=["streamlit"], max_size=None) as socket:
        slider = rerun(socket, request)
        state = request.rerun_script.widget_states.widgets.add(id=slider.id)
        for _ in range(moves):
            time.sleep(rng.uniform(*THINKING_SECONDS))
            step = rng.randrange(min(round((slider.max - slider.min) / slider.step) + 1, 40))
            if slider.options:
                state.string_array_value.data[:] = [slider.options[step]]
            else:
                state.double_array_value.data[:] = [round(slider.min + step * slider.step, 6)]
            start = time.perf_counter()
            rerun(socket, request)
            seconds.append(time.perf_counter() - start)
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
