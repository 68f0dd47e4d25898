import json
import re
import shlex
import socket
import threading
from contextlib import ExitStack, contextmanager
from urllib.parse import urlencode, urlsplit
from urllib.request import urlopen

import httpx2
import pytest
from deep_translator import LibreTranslator
from libretranslatepy import LibreTranslateAPI
from playwright.sync_api import expect

from tests.support.models import ANSWER, BRIDGED, DIRECT, QUESTION, VIA_SPANISH
from translator.cancellation import Cancellation
from translator.engine.batches import SearchBatch
from translator.results import Detection
from translator.web.admission import Admission
from translator.web.api.answers import Answers

DOG = "Ich habe einen Hund."
ASKED = {"q": DOG, "source": "de", "target": "fr"}


@pytest.fixture(scope="module")
def api(starter, shared_server):
    with httpx2.Client(
        base_url=shared_server(starter).address, headers={"origin": "https://a.example"}, timeout=120
    ) as client:
        yield client


@pytest.fixture(scope="module")
def chien(starter):
    return starter.translate(DOG, "fr").text


def translated(api, **fields):
    reply = api.post("translate", json=ASKED | fields)
    assert reply.status_code == 200, reply.text
    return reply.json()


def test_libretranslatepy_works_by_changing_the_address(api, chien):
    client = LibreTranslateAPI(str(api.base_url))
    assert client.translate(DOG, "de", "fr") == client.translate(DOG, "auto", "fr") == chien
    assert client.detect(DOG)[0]["language"] == "de"
    assert {"code": "de", "name": "German", "targets": ["cs", "de", "en", "es", "fr", "ru"]} in client.languages()


def test_deep_translator_works_by_changing_the_address(api, chien):
    client = LibreTranslator(source="auto", target="fr", api_key="any", custom_url=str(api.base_url))
    assert client.translate(DOG) == chien


def test_fields_come_as_json_a_form_multipart_or_a_query(api, chien):
    parts = {name: (None, value) for name, value in (ASKED | {"format": "", "api_key": "", "alternatives": ""}).items()}
    ways = [{"json": ASKED}, {"data": ASKED}, {"files": parts}, {"params": ASKED}, {"params": ASKED, "data": {"a": 1}}]
    assert [api.post("translate", **way).json()["translatedText"] for way in ways] == [chien] * 5
    lines = ASKED | {"q": f"{DOG}\r\n\r\n{DOG}\r\n"}
    assert api.post("translate", data=lines).json()["translatedText"] == f"{chien}\n\n{chien}"
    assert api.post("translate/", json=lines).json()["translatedText"] == f"{chien}\r\n\r\n{chien}\r\n"
    assert api.post("languages").json() == api.get("languages").json()
    assert api.get("health").json() == {"status": "ok"}
    assert api.get("studies", follow_redirects=True).url.path == "/studies/"


def test_text_that_is_not_ascii_arrives_whole_however_it_is_sent(api):
    text, same = "Ich bin müde: 100% 疲れた", "source=de&target=de"
    form = {"content-type": "application/x-www-form-urlencoded"}
    ways = [
        {"content": f"q={text}&{same}".encode(), "headers": form},  # As `curl -d` sends it.
        {"content": f"{urlencode({'q': text})}&{same}", "headers": form},
        {"params": f"{urlencode({'q': text})}&{same}"},
        {"files": {"q": (None, text)}, "params": same},
    ]
    assert [api.post("translate", **way).json()["translatedText"] for way in ways] == [text] * 4
    refused = api.post("translate", content=f"q=müde&{same}".encode("latin-1"), headers=form)
    assert (refused.status_code, "UTF-8" in refused.text) == (400, True)


def test_a_second_text_is_refused_and_never_dropped(api):
    rest, as_json = {"source": "de", "target": "fr"}, {"content-type": "application/json"}
    ways = [
        {"data": rest | {"q": ["a", "b"]}},
        {"data": rest | {"q": "a"}, "params": {"q": "b"}},
        {"json": rest | {"q": "a", "text": "b"}},
        {"json": rest | {"q": "a"}, "params": {"q": "b"}},
        {"files": [("q", (None, "a")), ("q", (None, "b"))], "params": rest},
        {"content": '{"q": "a", "q": "b", "source": "de", "target": "fr"}', "headers": as_json},
    ]
    for way in ways:
        reply = api.post("translate", **way)
        assert (reply.status_code, "q is given more than once" in reply.text) == (400, True)


def test_the_comparison_s_notes_are_passed_on(api):
    assert "looks like German" in translated(api, source="es")["notes"][0]
    assert "looks like German" in translated(api, q=f"<p>{DOG}</p>", source="es", format="html")["notes"][0]
    notes = translated(api, q=[DOG, "", "Je suis très fatigué."], source="auto")["notes"]
    assert notes == ["Text 3: The text is already in French, so it is left as it is."]


def test_a_reply_has_only_what_was_asked_for_and_names_the_starter(api):
    reply = translated(api, source="DE", alternatives=-1)
    assert (list(reply), "starter" in reply["warnings"][0]) == (["translatedText", "warnings"], True)
    assert translated(api, target="de").keys() == {"translatedText", "notes"}
    nothing = {"translatedText": " 🎉", "detectedLanguage": {"confidence": 0, "language": "en"}}
    assert translated(api, q=" 🎉", source="auto").items() >= nothing.items()


def test_an_array_is_detected_item_by_item(api, starter):
    texts = [DOG, "Tengo un gato negro.", "", "Je suis très fatigué."]
    reply = translated(api, q=texts, source="auto", target="en", alternatives=1)
    assert [found["language"] for found in reply["detectedLanguage"]] == ["de", "es", "en", "fr"]
    assert reply["translatedText"] == [starter.translate(text, "en").text for text in texts]
    assert list(map(len, reply["alternatives"])) == [1, 1, 0, 1]
    assert [found["language"] for found in api.post("detect", json={"q": texts}).json()] == ["de", "es", "en", "fr"]
    unserved = api.post(
        "translate", json=ASKED | {"q": [DOG, "Ieri sera abbiamo mangiato una pizza."], "source": "auto"}
    )
    assert (unserved.status_code, re.match(r"Text 2: .*Italian", unserved.json()["error"]) is not None) == (400, True)


def test_alternatives_are_the_other_route_first(learnt, serve):
    reply = translated(serve(learnt), q=QUESTION, alternatives="1")
    assert {reply["translatedText"], *reply["alternatives"]} == {DIRECT[0], BRIDGED[0]}


def test_alternatives_differ_and_keep_what_is_protected(api):
    reply = translated(api, q=f"- {DOG}\n- Schreib mir an a@b.org, bitte.", alternatives=3)
    assert len({reply["translatedText"], *reply["alternatives"]}) == 4
    assert all(re.fullmatch(r"- .+\n- .*a@b\.org.*", text) for text in reply["alternatives"])


def test_html_keeps_its_markup_with_inline_tags_inside_their_sentence(api):
    kept = f"<script>say('{DOG}')</script><p translate=no>{DOG}</p>"
    source = f'<p title="{DOG}">Ich habe einen <a href="/a?b&amp;c">Hund</a>.</p>\n{kept}<li>Wo ist <code>ls -l</code>?'
    reply = translated(api, q=[source, "<hr>"], source="auto", format="html", alternatives=2)
    first, rest = reply["translatedText"][0].split("\n")
    assert re.fullmatch(r'<p title="[^"<]+">[^<]+ <a href="/a\?b&amp;c">\w+</a>[^<]+</p>', first)
    assert "Hund" not in first
    assert re.fullmatch(re.escape(kept) + r"<li>(?!Wo ).+<code>ls -l</code> ?\?", rest)
    assert (reply["translatedText"][1], reply["alternatives"][1]) == ("<hr>", [])
    assert [kept in other for other in reply["alternatives"][0]] == [True, True]
    assert reply["detectedLanguage"][0]["language"] == "de"


def test_compare_gives_what_the_command_does(api, starter):
    def timeless(result):
        return re.sub(r'"seconds": [\d.e-]+', "", json.dumps(result))

    reply = api.post("compare", json={"q": QUESTION, "target": "fr"}).json()
    assert timeless(reply) == timeless(starter.compare(QUESTION, "fr").to_dict())


def test_compare_takes_a_bridge(learnt, serve):
    bridged = serve(learnt).post("compare", data={"q": QUESTION, "target": "fr", "via": "es"}).json()["bridged"]
    assert (bridged["via"], bridged["text"]) == ("es", VIA_SPANISH[0])


def test_libretranslate_s_codes_are_read_and_written(learnt, serve):
    client = serve(learnt)
    listed = {language["code"]: language["targets"] for language in client.get("languages?all=true").json()}
    assert {"zh-Hans", "zh-Hant", "pt-BR", "de"} <= listed.keys() & set(listed["de"])
    assert "zh" not in listed
    assert client.post("detect", data={"q": "我今天很高兴见到你。"}).json()[0]["language"] == "zh-Hans"
    targets = [
        client.post("compare", json={"q": "1", "target": code}).json()["target"] for code in ("ZT", "pb", "zh-Hans")
    ]
    assert targets == ["zh-Hant", "pt-BR", "zh"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"q": ""}, "q is empty"),
        ({"q": []}, "q is empty"),
        ({"q": [1]}, "q: "),
        ({"q": "a" * 50_001}, "50,001 characters, and the limit is 50,000"),
        ({"q": ["a" * 50_000] * 5}, "200,000 characters in all"),
        ({"q": "Hallo \ud83d"}, "q: |half a character"),
        ({"source": None}, "source: "),
        ({"target": "auto"}, "Unknown language 'auto'"),
        ({"target": "../x"}, "Unknown language"),
        ({"target": "ja"}, "into Japanese"),
        ({"format": "pdf"}, "format: "),
        ({"alternatives": "many"}, "alternatives: "),
        ({"alternatives": True}, "alternatives: "),
        ({"q": "<![ x", "format": "html"}, "cannot be read"),
    ],
)
def test_a_mistake_is_a_400_that_names_it(api, fields, cause):
    reply = api.post("translate", content=json.dumps(ASKED | fields), headers={"content-type": "application/json"})
    assert (reply.status_code, list(reply.json())) == (400, ["error"])
    assert re.search(cause, reply.json()["error"])


def test_every_other_failure_has_the_same_shape_and_any_origin_may_read_it(api, monkeypatch, caplog):
    def broken(*_):
        raise ValueError(DOG)

    monkeypatch.setattr(Answers, "_compare", broken)
    as_json = {"content-type": "application/json"}
    replies = [
        *(api.post("translate", content=body, headers=as_json) for body in ("[]", "{", "[" * 100_000, b"\xff")),
        api.post("translate", content="x", headers={"content-type": "multipart/form-data"}),
        api.post("suggest"),
        api.get("translate"),
        api.post("translate", content=iter([b"x" * 10**6] * 4), headers=as_json),
        api.post("translate", json=ASKED),
    ]
    assert [reply.status_code for reply in replies] == [400] * 5 + [404, 405, 400, 500]
    assert {(*reply.json(), reply.headers["access-control-allow-origin"]) for reply in replies} == {("error", "*")}
    assert "over 3 MB" in replies[-2].text
    assert "Hund" not in caplog.text + replies[-1].text
    preflight = api.options(
        "translate", headers={"origin": "https://a.example", "access-control-request-method": "POST"}
    )
    assert (preflight.status_code, preflight.headers["access-control-allow-origin"]) == (200, "*")


def begin_request(api, path, length, body=b""):
    connection = socket.create_connection(("127.0.0.1", urlsplit(str(api.base_url)).port), timeout=30)
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(head.encode() + body)
    return connection


@pytest.mark.parametrize(("path", "status"), [("/translate", b"400"), ("/gradio_api/queue/join", b"413")])
def test_a_huge_request_is_refused_before_it_is_read(api, path, status):
    with begin_request(api, path, 10**10) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 " + status)


def test_the_longest_text_fits_in_the_address(api):
    with urlopen(f"{api.base_url}detect?{urlencode({'q': 'привет ' * 7_000})}", data=b"") as reply:
        assert json.load(reply)[0]["language"] == "ru"


def test_work_is_dropped_when_its_client_leaves(api, starter, monkeypatch):
    begun, cancelled, run = threading.Event(), threading.Event(), starter.run
    monkeypatch.setattr(starter, "run", lambda request: request.cancellation.on_cancel(cancelled.set) or run(request))
    monkeypatch.setattr(SearchBatch, "add", lambda *_: begun.set() or cancelled.wait(60))
    body = json.dumps(ASKED).encode()
    with begin_request(api, "/translate", len(body), body):
        assert (begun.wait(60), cancelled.is_set()) == (True, False)
    assert cancelled.wait(30)


def test_a_client_that_leaves_while_its_texts_are_read_keeps_its_place_until_that_stops(api, starter, monkeypatch):
    begun, cancelled, ended, read, each = (*(threading.Event() for _ in range(3)), [], Cancellation.each)
    place = Admission.place

    @contextmanager
    def noting(*given):
        with ExitStack() as at_the_end, place(*given):
            at_the_end.callback(ended.set)
            yield

    def slow(text):
        begun.set()
        assert cancelled.wait(60)
        read.append(ended.is_set())
        return Detection("de", 1)

    monkeypatch.setattr(Admission, "place", noting)
    monkeypatch.setattr(Cancellation, "each", lambda own, items: own.on_cancel(cancelled.set) or each(own, items))
    monkeypatch.setattr(starter._detector, "detect", slow)
    body = json.dumps(ASKED | {"q": [DOG] * 100, "source": "auto"}).encode()
    with begin_request(api, "/translate", len(body), body):
        assert begun.wait(60)
    assert (ended.wait(60), read) == (True, [False])


def test_a_key_guards_all_but_languages_and_health(make_translator, serve):
    client = serve(make_translator(api_key="sésame"))
    asked = {"q": "1", "source": "de", "target": "fr"}
    for path in ("translate", "detect", "compare"):
        keys = ({}, {"api_key": ""}, {"api_key": "sesame"}, {"api_key": ["sésame"]}, {"api_key": "sésame"})
        assert [client.post(path, json=asked | key).status_code for key in keys] == [400, 400, 403, 403, 200]
    assert [client.get(path).status_code for path in ("languages", "health")] == [200, 200]


def test_the_documentation_has_every_route_and_loads_nothing_from_elsewhere(api):
    spec, page = api.get("openapi.json").json(), api.get("docs").text
    routes = ["translate", "compare", "translate_file", "detect", "languages", "frontend/settings", "health"]
    assert list(spec["paths"]) == [f"/{route}" for route in routes]
    assert all(word in page for word in (*spec["paths"], "translatedText", "alternatives", "50,000"))
    assert "://" not in page


def test_the_documentation_marks_required_fields_and_its_examples_run(starter, browser, serve):
    client, tab = serve(starter), browser.new_page()
    tab.goto(f"{client.base_url}docs")
    translate = tab.locator("section", has_text="POST /translate").first
    expect(translate.locator("td", has_text="required")).to_have_text(
        [f"{name} required" for name in ("q", "source", "target")]
    )
    for example in tab.locator(".example").all():
        example.get_by_role("button", name="Run").click()
        expect(example.locator(".reply")).to_contain_text(re.compile("^200 "))
    translate.get_by_label("Example").fill(json.dumps({"q": f"{ANSWER}\n'1'", "source": "de", "target": "en"}))
    _, address, _, body = shlex.split(translate.locator(".command").text_content())
    assert (
        client.post(address, json=json.loads(body)).json()["translatedText"]
        == starter.translate(f"{ANSWER}\n'1'", "en", "de").text
    )
    tab.close()


def test_compare_takes_a_format(api):
    fields = {"q": f"{DOG}\n\n    {DOG}", "target": "fr", "route": "direct"}
    assert api.post("/compare", json=fields | {"format": "markdown"}).json()["text"].endswith(f"\n\n    {DOG}")
    assert DOG not in api.post("/compare", json=fields).json()["text"]


def test_alternatives_leave_the_paragraphs_that_are_in_the_target_language(api):
    kept = "We will meet again at the station tomorrow morning.\n\n"
    reply = translated(api, q=kept + "Ich habe heute keine Zeit.", source="auto", target="en", alternatives=2)
    assert [text.startswith(kept) for text in reply["alternatives"]] == [True, True]


def test_html_in_two_languages_keeps_what_is_in_the_target_language(api):
    kept = "<p>This is the letter that I got from my <b>sister</b> yesterday, and I cannot read it.</p>"
    reply = translated(api, q=kept + "<p>Ich habe heute keine Zeit.</p>", source="auto", target="en", format="html")
    assert reply["translatedText"].startswith(kept)
    assert "Zeit" not in reply["translatedText"]
