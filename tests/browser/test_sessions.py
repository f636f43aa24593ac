"""A visitor's work outlives a bad network, and the page says so when it has not."""

import time

from playwright.sync_api import expect

from tests.browser.driving import PATIENCE, Visitor, served
from tests.browser.relay import Relay

TABLE = b"secret height,weight,age\n" + b"".join(b"%d,%d,%d\n" % (n * n % 17, n * 5 % 11, n % 7) for n in range(23))


def reconnect(visitor, relay, server, after_seconds=0):
    app = visitor.page.get_by_test_id("stApp")
    relay.cut()
    expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED")
    visitor.page.wait_for_timeout(1000 * after_seconds)
    relay.target = server
    expect(app).to_have_attribute("data-test-connection-state", "CONNECTED")
    visitor.settle()


def test_after_a_cut_the_file_is_still_in_use_and_downloads_work(browser, url):
    with Relay(url) as relay:
        visitor = Visitor(browser, relay.url, "pca")
        visitor.upload({"mine.csv": TABLE})
        reconnect(visitor, relay, url)
        visitor.sees("mine.csv: 23 rows")
        assert b"secret height" in visitor.download("Report")
        visitor.close()


def test_an_expired_file_is_said_to_be_gone_and_after_a_restart_an_upload_works(browser, url):
    with served(SVDLAB_KEEP_SECONDS="0.5") as (server, brief), Relay(brief) as relay:
        visitor = Visitor(browser, relay.url, "pca")
        visitor.upload({"mine.csv": TABLE})
        reconnect(visitor, relay, brief, after_seconds=2)
        visitor.sees("Your file is not on the server")
        expect(visitor.page.get_by_text("mine.csv")).to_have_count(0)

        visitor.upload({"again.csv": TABLE})
        visitor.sees("again.csv: 23 rows")
        server.kill()
        reconnect(visitor, relay, url)
        visitor.sees("Your file is not on the server")
        visitor.upload({"third.csv": TABLE})
        visitor.sees("third.csv: 23 rows")
        assert b"secret height" in visitor.download("Report")
        visitor.close()


def test_back_returns_to_the_page_before_with_its_settings(visit):
    visitor = visit("compress")
    visitor.click("Grey", "radio")
    visitor.click("Clustering", "link")
    visitor.click("Textbook", "radio")
    visitor.page.go_back()
    expect(visitor.page.locator("h1")).to_have_text("Upload & Compress")
    expect(visitor.page.get_by_role("radio", name="Grey")).to_be_checked()
    assert "graph" not in visitor.page.url
    visitor.page.go_forward()
    expect(visitor.page.get_by_role("radio", name="Textbook")).to_be_checked()


ENDLESS_JOB = """
import os, pathlib, svdlab.ui.routing
def endless(sources, *, progress):
    try:
        while True:
            progress(1, 2)
    finally:
        pathlib.Path(os.environ["STOPPED"]).touch()
svdlab.ui.routing.suitable_pages = endless
"""


def test_a_job_holds_nobody_up_and_stops_when_its_visitor_leaves(browser, tmp_path):
    stopped = tmp_path / "stopped"
    with served(ENDLESS_JOB, STOPPED=str(stopped)) as (_, url):
        busy, other = Visitor(browser, url), Visitor(browser, url, "matrix")
        busy.page.locator("input[type=file]").set_input_files({"name": "a.csv", "mimeType": "", "buffer": TABLE})
        expect(busy.page.get_by_test_id("stProgress")).to_be_visible()
        expect(busy.page.get_by_role("img", name="A result on the page PCA")).to_be_hidden()
        other.upload({"small.csv": TABLE})
        other.sees("small.csv: 23 rows")
        assert not stopped.exists()
        busy.close()
        for _ in range(PATIENCE // 100):
            time.sleep(0 if stopped.exists() else 0.1)
        assert stopped.exists()
        other.close()
