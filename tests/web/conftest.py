import os
import shutil
from contextlib import ExitStack

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.page import OWNER_KEY, Page
from translator.web.server import launch


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("there is no Chromium on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def visit(browser):
    """Opens the page of a translator, or of an address. No test may see a script error or a foreign request."""
    servers, pages = [], []

    def open_page(translator, query=None, **context):
        address = translator
        if not isinstance(translator, str):
            server, address = launch(translator, owner_key=OWNER_KEY)
            servers.append(server)
        tab = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **context).new_page()
        pages.append(Page(tab, address, query or {}))
        return pages[-1]

    yield open_page
    for page in pages:
        page.tab.context.close()
    for server in servers:
        server.close(verbose=False)
    assert [trouble for page in pages for trouble in page.troubles] == []


@pytest.fixture
def serve(monkeypatch):
    """An HTTP client of a translator's server."""
    monkeypatch.setenv("FORWARDED_ALLOW_IPS", "")  # So that it is put back: a public server sets it.
    monkeypatch.delenv("FORWARDED_ALLOW_IPS")
    with ExitStack() as running:

        def start(translator, host=None):
            server, address = launch(translator, host)
            running.callback(server.close, verbose=False)
            return running.enter_context(httpx2.Client(base_url=address, timeout=120))

        yield start
