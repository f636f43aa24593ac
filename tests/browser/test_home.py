from playwright.sync_api import expect

from svdlab.ui.catalogue import JOBS


def test_home_shows_each_job_and_each_page_fits_a_phone(visit):
    expect(visit().page.get_by_test_id("stMain").get_by_role("img", name="A result")).to_have_count(len(JOBS))
    for entry in JOBS:
        visitor = visit(entry.name, width=390, height=800, theme="dark")
        expect(visitor.page.locator(".js-plotly-plot").nth(1)).to_be_attached()
        assert visitor.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
        assert not visitor.errors
        visitor.close()
