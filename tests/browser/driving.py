"""The app on loopback, and a visitor in Chromium. The benchmarks use these too."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

# The headless shell is Chromium without its windows and menus, and opens a tab sooner.
CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"])), None
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
PATIENCE = 60_000
SETTLED = """() => document.querySelector('[data-testid="stApp"]')?.dataset.testScriptState === 'notRunning'"""

# Notes when the page last talked to the server. Sliders and typed text wait for a pause before they do.
TRAFFIC = """
const traffic = window.traffic = {quietFrom: 0}
const note = (wait) => () => traffic.quietFrom = Math.max(traffic.quietFrom, performance.now() + wait)
addEventListener("keyup", note(350), true)
addEventListener("pointerup", note(150), true)
window.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given)
    this.addEventListener("message", note(80))
  }
  send(message) {
    note(300)()
    super.send(message)
    this.addEventListener("message", () => traffic.quietFrom = performance.now() + 80, {once: true})
  }
}"""
QUIET_PAGE = f"""() => performance.now() > traffic.quietFrom && ({SETTLED})()
  && !document.querySelector('[data-testid="stSkeleton"]')"""

# Without a graphics card, a turning spinner takes a quarter of a core from the server.
STILL_SPINNERS = '[data-testid*="Spinner"] *, [data-testid="stStatusWidget"] * { animation: none !important }'

expect.set_options(timeout=PATIENCE)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(port):
    for _ in range(1200):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise TimeoutError(f"nothing listens on {port}")


@contextlib.contextmanager
def served(setup="", **environment):
    """Yield the server's process and its URL. `setup` is Python that the process runs first."""
    port, script = free_port(), f"{setup}\nfrom svdlab.cli import main; main()"
    command = [sys.executable, "-c", script, "serve", "--port", str(port), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | environment) as server:
        try:
            wait_for_port(port)
            yield server, f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@contextlib.contextmanager
def chromium(*flags):
    options = [*QUIET, ONLY_LOOPBACK, "--disable-gpu", *flags]  # an emulated graphics card is slower than none
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=options) as browser:
        yield browser


class Visitor:
    """One tab in a browser of its own. `page` is Playwright's; `outside` lists requests to other hosts."""

    def __init__(self, browser, url, path="", width=1400, height=1000, theme="light", **context):
        self._url, self._asked = url, []
        screen = {"viewport": {"width": width, "height": height}, "color_scheme": theme}
        self.page = browser.new_context(**screen, **context).new_page()
        self.page.set_default_timeout(PATIENCE)
        self.page.add_init_script(TRAFFIC)
        self.page.on("request", lambda request: self._asked.append(request.url))
        self.open(path)

    def open(self, path):
        """Load a page, which starts a new session."""
        self.page.goto(f"{self._url}/{path}")
        self.page.wait_for_selector("h1")
        self.page.add_style_tag(content=STILL_SPINNERS)
        self.settle()

    @property
    def outside(self):
        return [asked for asked in self._asked if asked.startswith("http") and not asked.startswith(self._url)]

    def settle(self):
        """Wait until the page has answered whatever was done to it."""
        self.page.wait_for_timeout(50)
        self.page.wait_for_function(QUIET_PAGE, polling=20)

    def upload(self, files, uploader=0):
        """`files` maps names to bytes."""
        payload = [
            {"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()
        ]
        self.page.locator("input[type=file]").nth(uploader).set_input_files(payload)
        self.uploaded()
        self.settle()

    def uploaded(self):
        self.page.wait_for_timeout(100)
        expect(self.page.get_by_test_id("stFileChipIconSpinner")).to_have_count(0)

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def figure(self, label):
        """The locator of a headline figure's value."""
        return self.page.get_by_test_id("stMetric").filter(has_text=label).first.get_by_test_id("stMetricValue")

    def click(self, name, role="tab"):
        """A tab; or a `radio` of a segmented control, a `button` or a `link`."""
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def select(self, label, option):
        """A menu closes when the page scrolls under it, as it does while an expander opens, so that ends first."""
        menu = self.page.get_by_role("combobox", name=label)
        self.page.wait_for_function("!document.getAnimations().some(each => each.playState === 'running')")
        menu.scroll_into_view_if_needed()
        self.settle()
        menu.click()
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def slide(self, label, steps):
        slider = self.page.get_by_role("slider", name=label)
        for _ in range(abs(steps)):
            slider.press("ArrowRight" if steps > 0 else "ArrowLeft")
        self.settle()

    def download(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_test_id("stDownloadButton").filter(has_text=label).first.get_by_role("button").last.click()
        return Path(download.value.path()).read_bytes()

    @property
    def errors(self):
        return self.page.locator('[data-testid="stException"], [data-testid="stAlertContentError"]').all_inner_texts()

    def leave(self):
        """End the session, but keep the tab and its compiled scripts."""
        self.page.goto(f"{self._url}/_stcore/health")
        self._asked.clear()

    def close(self):
        self.page.context.close()
