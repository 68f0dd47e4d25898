import json
import os
import shutil
import threading
from contextlib import ExitStack
from functools import cache

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.annotating import PLATFORM
from tests.support.page import OWNER_KEY, Page
from tests.support.studies import store_at
from translator.engine.batches import SearchBatch
from translator.web.server import Server


@pytest.fixture(scope="session")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("there is no Chromium on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture(scope="session")
def shared_server():
    """One server for each of the translators that last the whole session."""
    with ExitStack() as running:
        yield cache(lambda translator: running.enter_context(Server(translator, owner_key=OWNER_KEY)))


@pytest.fixture
def address_of(request, shared_server):
    with ExitStack() as running:

        def address(translator, host=None):
            lasting = (request.getfixturevalue(name) for name in ("starter", "learnt") if name in request.fixturenames)
            if translator in lasting:
                return shared_server(translator).address
            return running.enter_context(Server(translator, host, owner_key=OWNER_KEY)).address

        yield address


@pytest.fixture(scope="session")
def profile(browser):
    """One for each kind of device, since Gradio's scripts load far sooner from a warm cache."""
    permissions = ["clipboard-read", "clipboard-write"]
    return cache(lambda device: browser.new_context(permissions=permissions, **json.loads(device)))


@pytest.fixture
def visit(profile, address_of):
    """Opens the page of a translator, or of an address. No test may see a script error or a foreign request."""
    pages = []

    def open_page(translator, query=None, **context):
        address = translator if isinstance(translator, str) else address_of(translator)
        tab = profile(json.dumps(context)).new_page()
        pages.append(Page(tab, address, query or {}))
        return pages[-1]

    yield open_page
    for page in pages:
        storage = {"origin": page.address.rstrip("/"), "storageTypes": "local_storage"}
        page.tab.context.new_cdp_session(page.tab).send("Storage.clearDataForOrigin", storage)
        page.tab.close()
    assert [trouble for page in pages for trouble in page.troubles] == []


@pytest.fixture
def serve(address_of):
    """An HTTP client of a translator's server."""
    with ExitStack() as clients:
        yield lambda *given: clients.enter_context(httpx2.Client(base_url=address_of(*given), timeout=120))


@pytest.fixture
def batches(monkeypatch):
    """Lets the engine's batches begin only as the test allows."""
    allowed, begin = threading.Semaphore(0), SearchBatch.__init__

    def held(batch, backend):
        assert allowed.acquire(timeout=60)
        begin(batch, backend)

    monkeypatch.setattr(SearchBatch, "__init__", held)
    yield allowed
    allowed.release(10_000)


@pytest.fixture(scope="module")
def server(starter, shared_server):
    return shared_server(starter)


@pytest.fixture
def address(server):
    return server.address


@pytest.fixture
def store(starter):
    store = store_at(starter.settings.home)
    yield store
    for study in store.summaries():
        store.delete(study.name)


@pytest.fixture
def open_tab(browser, address):
    """Opens a judging page in a browser of its own. No test may see a script error or a foreign request."""
    tabs, troubles = [], []

    def open_(url, **context):
        tab = browser.new_context(**context).new_page()
        tab.route(f"{PLATFORM}**", lambda route: route.fulfill(body="The platform"))
        tab.on("pageerror", lambda error: troubles.append(str(error)))
        tab.on("request", lambda r: r.url.startswith((address, PLATFORM, "blob:")) or troubles.append(r.url))
        if "viewport" not in context:  # The pause after each vote is for the phone's double click.
            tab.add_init_script("const wait = setTimeout; setTimeout = (then, ms) => wait(then, ms < 500 ? 0 : ms);")
        tab.responses = []
        tab.on("response", lambda response: tab.responses.append(response))
        tab.goto(url)
        tabs.append(tab)
        return tab

    yield open_
    for tab in tabs:
        tab.context.close()
    assert troubles == []
