import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not program:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, here):
    """Opens a file offline. The test fails if the page asks for anything, or has an error."""
    faults = []
    with browser.new_context(offline=True) as context:

        def visit(name):
            page, address = context.new_page(), (here / name).as_uri()
            page.on("request", lambda request: request.url == address or faults.append(request.url))
            page.on("console", lambda message: faults.append(message.text))
            page.on("pageerror", faults.append)
            page.goto(address)
            return page

        yield visit
    assert faults == []
