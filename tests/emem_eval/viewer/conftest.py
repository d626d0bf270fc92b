import re
import shutil

import pytest

QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("there is no Chromium on PATH")
    playwright.expect.set_options(timeout=60_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser):
    """Any error in a script, and anything that the page's policy blocks, fails the test."""
    errors = []
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(120_000)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        yield page
    assert not [error for error in errors if not re.search("ERR_(CONNECTION|EMPTY)", str(error))]  # `play` has ended.


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect
