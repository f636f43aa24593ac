"""What a page hands over: its report, and its charts as files."""

import io
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
from PIL import Image
from playwright.sync_api import expect

NAME = "<img src=x onerror=alert(1)>"
TABLE = f"name,{NAME},b,c\n" + "".join(f"=row {n},{n * n % 17},{n * 5 % 11},{n % 7}\n" for n in range(1500))


def saved(page, kind):
    page.get_by_role("button", name="Save", exact=True).first.click()
    page.get_by_label("Width, cm").fill("10.16")
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name=kind).click()
    return Path(download.value.path()).read_bytes()


def test_a_chart_saves_as_vectors_at_print_resolution_and_as_numbers_on_white_from_the_dark_theme(visit):
    visitor = visit("pca", theme="dark")
    visitor.upload({"t.csv": TABLE.encode()})
    drawing = ElementTree.fromstring(saved(visitor.page, "SVG"))
    assert len(drawing.findall(".//{*}path[@class='point']")) == 1500
    assert not drawing.findall(".//{*}image")
    picture = Image.open(io.BytesIO(saved(visitor.page, "PNG")))
    assert (picture.width, picture.convert("RGBA").getpixel((0, 0))) == (4 * 300, (255, 255, 255, 255))
    numbers = pd.read_csv(io.BytesIO(saved(visitor.page, "CSV")))
    assert len(numbers) == 1500 and numbers["label"].str.startswith("'=row").all()


def test_a_report_works_with_no_network_keeps_text_as_text_and_prints(visit, browser, tmp_path):
    visitor = visit("pca")
    visitor.upload({"t.csv": TABLE.encode()})
    visitor.page.get_by_text("Methods, command and Python").click()
    expect(visitor.page.get_by_test_id("stCode").first).to_contain_text("svdlab pca t.csv")
    (report := tmp_path / "report.html").write_bytes(visitor.download("Report"))
    with browser.new_context(offline=True) as offline:
        page = offline.new_page()
        page.goto(report.as_uri())
        expect(page.locator(".js-plotly-plot .main-svg").first).to_be_visible()
        expect(page.get_by_text(NAME).first).to_be_attached()
        expect(page.locator("img[src=x]")).to_have_count(0)
        assert saved(page, "SVG").startswith(b"<svg")
        assert page.pdf().startswith(b"%PDF")
