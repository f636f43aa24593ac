from playwright.sync_api import expect

from svdlab.ui.catalogue import JOBS
from tests.browser.test_sessions import TABLE


def test_home_shows_each_job_and_each_page_fits_a_phone(visit):
    visitor = visit(width=390, height=800, theme="dark")
    main = visitor.page.get_by_test_id("stMain")
    expect(main.get_by_role("img", name="A result")).to_have_count(len(JOBS))
    for entry in JOBS:
        main.get_by_role("link", name=entry.title).click()
        expect(visitor.page.locator("h1")).to_have_text(entry.title)
        visitor.settle()
        expect(visitor.page.locator(".js-plotly-plot").nth(1)).to_be_attached()
        assert main.evaluate("main => main.scrollWidth <= main.clientWidth")
        assert not visitor.errors
        visitor.page.go_back()


def test_a_file_opens_on_the_page_that_suits_it_and_the_others_are_offered(visit):
    visitor = visit()
    visitor.upload({"mine.csv": TABLE})
    expect(visitor.page.locator("h1")).to_have_text("PCA")
    visitor.sees("mine.csv: 23 rows")
    visitor.page.get_by_test_id("stSidebar").get_by_text("Matrix", exact=True).click()
    expect(visitor.page.locator("h1")).to_have_text("Matrix")
    visitor.sees("mine.csv: 23 rows")


def test_a_whole_card_is_a_link(visit):
    page = visit().page
    page.wait_for_function("window.Plotly")  # loaded ahead of the first chart
    picture = page.get_by_role("img", name="A result on the page PCA").bounding_box()
    page.mouse.click(picture["x"] + 20, picture["y"] + 20)
    expect(page.locator("h1")).to_have_text("PCA")
