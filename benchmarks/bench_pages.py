"""Every page in Chromium: from a click, a slider or an upload until the page has run and its pictures have loaded.

Set PAGES to a list of names to time only those.
"""

import os
import tempfile
import time
from pathlib import Path

from benchmarks.harness import Row, megabytes
from benchmarks.inputs import FILES
from svdlab.ui.catalogue import JOBS
from tests.browser.driving import Visitor, chromium, served

# Notes when the visitor last acted, when the page last stopped running, and when the wipe got a new picture.
STOPWATCH = """() => {
  const watch = window.watch = {acted: 0, ran: 0, pictured: 0, loaded: 0}
  const app = document.querySelector('[data-testid="stApp"]')
  for (const kind of ["pointerup", "change"]) addEventListener(kind, () => watch.acted = performance.now(), true)
  new MutationObserver(() => watch.ran = performance.now()).observe(app, {attributeFilter: ["data-test-script-state"]})
  document.addEventListener("load", event => {
    watch.loaded = performance.now()
    if (event.target.closest?.('.st-key-wipe')) watch.pictured = watch.loaded
  }, true)
}"""
# Moves the live rank from end to end and back, by a stop each frame. Returns the new pictures a second.
DRAG = """async canvas => {
  const input = document.querySelector(".rank-slider input")
  let pictures = 0
  const observer = new MutationObserver(() => pictures++)
  observer.observe(canvas, {attributeFilter: ["data-rank"]})
  const start = performance.now(), last = Number(input.max)
  for (let step = 0; step <= 2 * last; step++) {
    input.value = last - Math.abs(last - step)
    input.dispatchEvent(new Event("input"))
    await new Promise(requestAnimationFrame)
  }
  observer.disconnect()
  return 1000 * pictures / (performance.now() - start)
}"""
# A single click varies too much, so on the samples the median of this many counts.
ROUNDS = 3
VIEWS = {"compress": ["Smallest file", "Denoise"]}


def timed(visitor, task, act):
    # Without a graphics card, a playing video would take a core from the server.
    visitor.page.evaluate("document.querySelectorAll('video').forEach(video => video.pause())")
    act()
    visitor.settle()
    watch = visitor.page.evaluate("watch")
    pictured = watch["pictured"] - watch["acted"]
    remark = "; ".join([*([f"picture after {pictured:.0f} ms"] if pictured > 0 else []), *visitor.errors])
    return Row(task, max(max(watch["ran"], watch["loaded"]) - watch["acted"], 0) / 1000, remark=remark)


def sliders(visitor, title, scope):
    """Each is dragged a little."""
    page = visitor.page
    for live in scope.locator('.st-key-live-rank input[type="range"]').all():
        for canvas in scope.locator("canvas[data-rank]").all():
            yield Row(f"{title}: live rank, dragged", remark=f"{canvas.evaluate(DRAG):.0f} frames a second")
        yield timed(visitor, f"{title}: live rank, until the server has caught up", live.click)
    for slider in scope.get_by_test_id("stSlider").locator("visible=true").all():
        thumb = slider.get_by_role("slider").first.locator("xpath=../..")
        thumb.scroll_into_view_if_needed()
        box, track = thumb.bounding_box(), slider.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + track["width"] * (-0.08 if x > track["x"] + 0.3 * track["width"] else 0.08), y, steps=2)
        yield timed(visitor, f"{title}: slider “{slider.locator('label').first.inner_text()}”", page.mouse.up)


def choices(visitor, title):
    """Each option of the sidebar's choices, from the default, and then each tab."""
    page = visitor.page
    for name in page.get_by_test_id("stSidebar").get_by_role("radio", checked=False).all_inner_texts():
        option = page.get_by_role("radio", name=name, exact=True).first
        group = page.get_by_role("radiogroup").filter(has=option).first
        default = group.get_by_role("radio", checked=True).inner_text()
        yield timed(visitor, f"{title}: choice “{name}”", option.click)
        group.get_by_role("radio", name=default, exact=True).click()
        visitor.settle()
    for at, name in list(enumerate(page.get_by_role("tab").all_inner_texts()))[1:]:
        yield timed(visitor, f"{title}: tab “{name}”", page.get_by_role("tab").nth(at).click)


def everything(visitor, title):
    page = visitor.page
    yield from sliders(visitor, title, page)
    for button in page.get_by_test_id("stDownloadButton").locator("visible=true").all():
        label, start = button.inner_text().split("\n")[-1], time.perf_counter()
        visitor.download(label)
        yield Row(f"{title}: download “{label}”", time.perf_counter() - start)
    for at, name in list(enumerate(page.get_by_role("tab").all_inner_texts()))[1:]:
        yield timed(visitor, f"{title}: tab “{name}”", page.get_by_role("tab").nth(at).click)
        yield from sliders(visitor, title, page.get_by_role("tabpanel"))


def with_upload(visitor, name, title, path):
    files = visitor.page.locator("input[type=file]").first
    yield timed(visitor, f"{title}: upload", lambda: (files.set_input_files(path), visitor.uploaded()))
    yield from everything(visitor, title)
    for view in VIEWS.get(name, ()):
        yield timed(visitor, f"{title}: view “{view}”", visitor.page.get_by_role("radio", name=view).click)
        yield from everything(visitor, f"{title}, {view}")


def on_samples(browser, entries):
    """Start a server, and visit every page twice. The second visit also tries each setting."""
    start = time.perf_counter()
    with served() as (_, url):
        yield Row("Server starts to listen", time.perf_counter() - start)
        for state in "cold", "warm":
            visitor = Visitor(browser, url)
            visitor.page.evaluate(STOPWATCH)
            visitor.page.wait_for_timeout(1000)  # a look at the home page
            for entry in entries:
                link = visitor.page.get_by_role("link", name=entry.title).first
                yield timed(visitor, f"Move to {entry.title}, {state} server", link.click)
                if state == "warm":
                    yield from sliders(visitor, f"{entry.title}, sample", visitor.page)
                    yield from choices(visitor, f"{entry.title}, sample")
            visitor.close()


def on_uploads(browser, entries):
    with tempfile.TemporaryDirectory() as scratch, served() as (server, url):
        for entry in entries:
            file_name, sizes = FILES[entry.name]
            for size, make in sizes.items():
                (path := Path(scratch, file_name)).write_bytes(make())
                visitor = Visitor(browser, url, entry.name)
                visitor.page.evaluate(STOPWATCH)
                yield from with_upload(visitor, entry.name, f"{entry.title}, {size}", path)
                yield Row(f"{entry.title}, {size}: the server then holds", remark=f"{megabytes(server.pid):.0f} MB")
                visitor.close()


def run(data):
    entries = [entry for entry in JOBS if entry.name in os.environ.get("PAGES", entry.name)]
    with chromium() as browser:
        rounds = [list(on_samples(browser, entries)) for _ in range(ROUNDS)]
        for rows in zip(*rounds, strict=True):
            yield sorted(rows, key=lambda row: row.seconds or 0)[ROUNDS // 2]
        yield from on_uploads(browser, entries)
