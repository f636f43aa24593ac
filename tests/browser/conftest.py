import os

import pytest

from tests.browser import driving


@pytest.fixture(scope="session")
def browser():
    if not driving.CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not on the PATH")
    assert driving.CHROMIUM, "CI must have Chromium"
    # A test ends before V8's optimising compilers have paid for themselves.
    with driving.chromium("--js-flags=--max-opt=1") as browser:
        yield browser


@pytest.fixture(scope="session")
def url(browser):
    with driving.served() as (_, url):
        yield url


@pytest.fixture(scope="session")
def idle_tabs():
    """Tabs that earlier tests have left. They open a page in half the time of a new one."""
    return []


@pytest.fixture
def visit(browser, url, idle_tabs):
    """Open a page as a new visitor, who must ask no other host for anything."""
    visitors = {}

    def visit(path="", **screen):
        if idle_tabs and not screen:
            (visitor := idle_tabs.pop()).open(path)
        else:
            visitor = driving.Visitor(browser, url, path, **screen)
        visitors[visitor] = screen
        return visitor

    yield visit
    outside = [asked for visitor in visitors for asked in visitor.outside]
    for visitor, screen in visitors.items():
        if screen:
            visitor.close()
        else:
            visitor.leave()
            idle_tabs.append(visitor)
    assert not outside
