import os

import pytest

from tests.browser import driving


@pytest.fixture(scope="session")
def browser():
    if not driving.CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not on the PATH")
    assert driving.CHROMIUM, "CI must have Chromium"
    with driving.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def url(browser):
    with driving.served() as (_, url):
        yield url


@pytest.fixture
def visit(browser, url):
    """Open a page as a new visitor, who must ask no other host for anything."""
    visitors = []

    def visit(path="", **screen):
        visitors.append(driving.Visitor(browser, url, path, **screen))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.close()
        assert not visitor.outside
