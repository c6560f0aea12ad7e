import json

import pytest
from playwright.sync_api import expect

from tests.browser import CHROMIUM, chromium, dashboard_address
from tests.nodes.dashboard.witness import Testimony

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium on the PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a graph's dashboard in a new tab. No script may fail, and nothing may come from elsewhere."""
    faults = []
    context = browser.new_context(viewport={"width": 700, "height": 500})
    context.set_default_timeout(60_000)

    def visit(launched):
        address, page = dashboard_address(launched), context.new_page()
        page.sent = []

        def overhear(text):
            if '"drive"' in text:
                page.sent.append(json.loads(text[2:])[1])

        page.on("websocket", lambda socket: socket.on("framesent", overhear))
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(address)
        expect(page.locator("#connection")).to_have_text("Live")
        return page

    with context:
        yield visit
    assert not faults


@pytest.fixture
def commands(tmp_path):
    return Testimony(tmp_path)
