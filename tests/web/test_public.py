"""A server that strangers can reach."""

import re
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.models import ANSWER, BRIDGED, DIRECT, QUESTION
from tests.support.studies import make_study, store_at
from translator import Settings
from translator.errors import TooFastError
from translator.web.limits import Limits

NO_WORDS = {"q": "1", "source": "de", "target": "fr"}


@pytest.mark.parametrize(
    ("host", "setting", "is_limited"),
    [("127.0.0.1", "off", False), ("0.0.0.0", "auto", True), ("0.0.0.0", "off", False), ("localhost", "on", True)],
)
def test_limits_are_on_beyond_loopback_and_a_claimed_address_does_not_lift_them(
    make_translator, serve, host, setting, is_limited
):
    client = serve(make_translator(rate_limits=setting, translations_a_minute=2), host)
    replies = [client.post("translate", json=NO_WORDS, headers={"x-forwarded-for": f"8.8.8.{n}"}) for n in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429 if is_limited else 200]
    assert (0 < int(replies[-1].headers.get("retry-after", 0)) <= 60) == is_limited
    assert client.get("health").status_code == 200


def test_on_loopback_the_limits_begin_with_the_first_request_through_a_proxy(make_translator, serve):
    client = serve(make_translator(translations_a_minute=2))

    def statuses(**headers):
        return [client.post("translate", json=NO_WORDS, headers=headers).status_code for _ in range(3)]

    assert statuses() == [200] * 3
    assert (
        statuses(**{"x-forwarded-for": "192.0.2.1"})
        == statuses(**{"x-forwarded-for": "192.0.2.1, 192.0.2.2"})
        == [200, 200, 429]
    )


def test_a_proxy_that_sets_no_header_is_known_by_its_old_http(make_translator, serve, monkeypatch):
    address = serve(make_translator(translations_a_minute=2)).base_url
    monkeypatch.setattr(HTTPConnection, "_http_vsn_str", "HTTP/1.0")

    def status(method, path):
        with closing(HTTPConnection(address.host, address.port)) as connection:
            connection.request(method, path)
            return connection.getresponse().status

    assert [status("POST", f"/translate?{urlencode(NO_WORDS)}") for _ in range(3)] == [200, 200, 429]
    assert status("GET", "/metrics") == 401


@pytest.mark.parametrize(
    ("forwarded", "visitor"),
    [
        ("8.8.8.8", "8.8.8.8"),
        ("1.1.1.1, 8.8.8.8, 10.0.0.7", "8.8.8.8"),
        ("nonsense, 2a00:1450:1:2:3:4:5:6", "2a00:1450:1:2::/64"),
        ("1.1.1.1, 203.0.113.9", "203.0.113.9"),
        ("", "10.0.0.1"),
    ],
)
def test_on_a_space_the_visitor_is_the_address_that_its_proxy_adds(monkeypatch, forwarded, visitor):
    request = SimpleNamespace(client=SimpleNamespace(host="10.0.0.1"), headers={"x-forwarded-for": forwarded}, scope={})
    assert Limits(Settings(), is_public=True).visitor(request) == "10.0.0.1"
    monkeypatch.setenv("SPACE_ID", "someone/translator")
    assert Limits(Settings(), is_public=True).visitor(request) == visitor


def test_one_visitor_cannot_take_every_place_or_another_s_allowance():
    limits = Limits(Settings(translations_a_minute=4), is_public=True)
    with ExitStack() as held:
        for _ in range(3):
            held.enter_context(limits.translation("greedy", 2_000))
        with pytest.raises(TooFastError, match="under way"):
            held.enter_context(limits.translation("greedy", 2_000))
        held.enter_context(limits.translation("greedy", 20))
        with pytest.raises(TooFastError, match="too fast"):
            held.enter_context(limits.translation("greedy", 20))
        held.enter_context(limits.translation("other", 200_000))
        with pytest.raises(TooFastError, match="under way"):
            held.enter_context(limits.translation("other", 2_000))
        held.enter_context(limits.translation("third", 50_000))


def test_new_downloads_are_limited_and_models_on_disk_go_on(german_french_hub, make_translator, serve):
    client = serve(make_translator(rate_limits="on", downloads_an_hour=1))

    def ask(route):
        return client.post("compare", json={"q": QUESTION, "target": "fr", "route": route})

    assert [ask(route).status_code for route in ("direct", "bridged", "direct")] == [200, 429, 200]
    assert re.search(r"downloaded many.*60 minutes", ask("bridged").json()["error"])
    assert german_french_hub.downloads("opus-mt-de-en") == []


def test_joining_and_voting_are_limited_and_raters_at_one_address_do_not_share_a_limit(make_translator, serve):
    translator = make_translator(rate_limits="on", votes_a_minute=2)
    store = store_at(translator.settings.home)
    client, link = serve(translator), make_study(store)
    joins = [client.post(f"rate/{link}/join", json={"name": "Kim"}) for _ in range(3)]
    assert [reply.status_code for reply in joins] == [200, 200, 429]
    for reply in joins[:2]:
        token = {"authorization": f"Bearer {reply.json()['token']}"}
        client.post(f"rate/{link}/standing", headers=token)
        votes = [client.post(f"rate/{link}/vote", json={"number": n, "choice": "a"}, headers=token) for n in (1, 2, 3)]
        assert [vote.status_code for vote in votes] == [200, 200, 429]
    assert len(store.load("study").votes) == 4
    assert [client.post(f"rate/{link}/standing", headers=token).status_code for _ in range(10)] == [200] * 9 + [429]


def test_on_the_page_a_vote_that_comes_too_fast_can_be_cast_again_and_translating_is_limited(
    german_french_hub, make_translator, visit
):
    page = visit(
        make_translator(rate_limits="on", votes_a_minute=1, translations_a_minute=2), {"blind": 1, "text": QUESTION}
    )
    page.press("Tie")
    expect(page.results).to_contain_text("Your vote is stored")
    page.press("Translate")
    page.press("Tie")
    expect(page.results.get_by_role("alert")).to_contain_text("too fast, and was not stored")
    expect(page.tab.locator("[data-ballot]")).to_have_count(4)
    page.press("Translate")
    expect(page.results.get_by_role("alert")).to_contain_text("translations too fast")


def test_what_one_visitor_sent_spares_another_no_work(learnt, visit, serve, searched):
    """Or a quick answer would tell that someone has sent this very sentence."""
    work = []
    for _ in range(2):
        page = visit(learnt, {"from": "de", "text": QUESTION})
        page.expect_columns(DIRECT[:1], BRIDGED[:1])
        work.append(len(searched))
        serve(learnt).post("compare", json={"q": QUESTION, "target": "fr"})
        work.append(len(searched))
    page.translate(f"{QUESTION} {ANSWER}")
    page.expect_columns(DIRECT, BRIDGED)
    assert [*work, len(searched)] == [3, 6, 9, 12, 15]


def test_visitors_can_read_no_file_and_name_no_path(german_french_hub, make_translator, tiny, serve, visit):
    translator = make_translator()
    make_study(store_at(translator.settings.home))
    client = serve(translator)
    files = [translator.settings.home / "studies.sqlite3", Path("README.md").resolve(), "README.md"]
    paths = [f"gradio_api/file={file}" for file in files] + ["ui/%2e%2e/server.py", "static/%2e%2e/%2e%2e/routes.py"]
    assert {client.get(path).status_code for path in paths} <= {403, 404}
    named = f'{{"direct": {{"kind": "direct", "models": ["{tiny("opus-mt-de-fr")}"]}}}}'
    page = visit(str(client.base_url), {"from": "de", "to": "fr", "models": named, "text": QUESTION})
    expect(page.results.get_by_role("alert")).to_contain_text("Unknown model")


def test_a_space_without_a_lasting_folder_translates_asks_no_third_party_and_says_how_to_switch_rating_on(
    german_french_hub, make_translator, visit, monkeypatch
):
    monkeypatch.setenv("SPACE_ID", "someone/translator")
    monkeypatch.setenv("SYSTEM", "spaces")
    monkeypatch.setenv("GRADIO_SERVER_NAME", "127.0.0.1")
    page = visit(make_translator(), {"blind": 1, "text": QUESTION})
    page.expect_columns(DIRECT[:1], BRIDGED[:1])
    expect(page.tab.get_by_label("Judge blind")).to_be_disabled()
    assert float(page.tab.locator("#blind").evaluate("label => getComputedStyle(label).opacity")) < 0.6
    expect(page.tab.locator("#rating-off")).to_contain_text("TRANSLATOR_LASTING_FOLDER")
    page.tab.get_by_role("link", name="Studies").click()
    expect(page.tab.locator("main")).to_contain_text("Rating is off")
