"""The requests that other programs send, as their source has them. docs/api.md names the versions."""

import json
import re
import shutil

import pytest
from fastapi import FastAPI
from starlette.testclient import TestClient

from translator.formats.kinds import SUFFIXES
from translator.web.api import app
from translator.web.api.calls import Calls
from translator.web.files.shelf import Shelf
from translator.web.limits import Limits

DOG = "Ich habe einen Hund."
STARTER = {"cs", "de", "en", "es", "fr", "ru"}
JSON = {"content-type": "application/json"}


@pytest.fixture
def api(starter, serve):
    return serve(starter)


@pytest.fixture
def api_with(make_translator):
    """The API alone, which starts far sooner than the whole server."""

    def start(**settings):
        translator = make_translator(**settings)
        calls = Calls(translator, Limits(translator.settings, is_public=False), Shelf())
        return TestClient(FastAPI(routes=app.routes(calls), openapi_url=None))

    return start


def pairs(client):
    """As Mastodon reads them."""
    reply = client.get("languages", headers=JSON)
    assert len(reply.content) < 500_000
    return {language["code"]: set(language["targets"]) - {language["code"]} for language in reply.json()}


def test_with_opus_mt_the_list_is_small_and_keeps_the_rare_language_that_is_on_disk(api_with, hub, tiny, tmp_path):
    hub.folders["opus-mt-en-de"] = tiny("opus-mt-de-en")
    shutil.copytree(tiny("opus-mt-de-en"), tmp_path / "models" / "opus-mt-en-niu")
    client = api_with(models=tmp_path / "models")
    listed, asked = pairs(client), len(hub.requests)
    assert {"ja", "sk", "ga", "ceb", "zh-Hans", "zh-Hant", "pt-BR", "niu"} <= listed["de"]
    assert set().union(*listed.values()) <= listed.keys()
    assert pairs(client) == listed
    assert len(hub.requests) == asked < 10


@pytest.mark.parametrize("status", [403, 503])
def test_without_the_hub_only_models_on_disk_count_and_never_with_the_starter(api_with, hub, tiny, tmp_path, status):
    hub.status["*"] = status
    for pair in ("fi-en", "en-it"):
        shutil.copytree(tiny("opus-mt-de-en"), tmp_path / "models" / f"opus-mt-{pair}")
    listed = pairs(api_with(models=tmp_path / "models"))
    assert listed.keys() == STARTER | {"fi", "it"}
    assert (listed["fi"], listed["de"], listed["it"]) == ({"en", "it"}, STARTER - {"de"}, set())


def test_the_list_follows_what_the_hub_gives(api_with, hub, tiny, monkeypatch):
    monkeypatch.setattr(app, "_LIST_SECONDS", 1e-6)
    client = api_with(model_source="hub")
    hub.folders["t5-small"] = tiny("opus-mt-de-en")
    listed = pairs(client)
    assert ("de" in listed["en"], listed["de"], "ja" in listed) == (True, set(), False)
    hub.status["*"] = 403
    assert pairs(client) == {}


def test_the_starter_alone_asks_the_hub_nothing(api_with, hub):
    assert (pairs(api_with(model_source="starter")).keys(), hub.requests) == (STARTER, [])


@pytest.mark.parametrize("source", ["de", "auto"])
def test_mastodon_gets_a_post_with_its_warning_poll_and_pictures(api, source):
    kept = [
        '<span class="h-card"><a href="https://a.example/@hund" class="u-url mention">@<span>hund</span></a></span>',
        '<span translate="no">:mein_hund:</span>',
        '<a href="https://a.example/hund"><span class="invisible">https://</span><span>a.example/hund</span></a>',
        '<a href="https://a.example/tags/Hund" class="mention hashtag" rel="tag">#<span>Hund</span></a>',
    ]
    post = "<p>{} Ich habe einen Hund {} und eine Katze.<br />Hier ist das Bild: {}</p><p>{}</p>".format(*kept)
    texts = [post, "Ich bin müde &lt;3", "Pizza", ""]  # The last is a picture with no description.
    reply = api.post(
        "translate", json={"q": texts, "source": source, "target": "en", "format": "html", "api_key": None}
    )
    assert reply.status_code == 200, reply.text
    post, warning, option, description = reply.json()["translatedText"]
    assert [post.count(part) for part in (*kept, "Katze", "Bild")] == [1, 1, 1, 1, 0, 0]
    assert ("&lt;3" in warning, "müde" in warning, bool(option), description) == (True, False, True, "")
    if source == "auto":
        assert reply.json()["detectedLanguage"][0]["language"] == "de"


def test_dialect_accepts_the_server_and_translates(api, starter):
    assert api.get("spec").json()["info"]["title"] == "LibreTranslate"
    assert api.get("openapi.json").json()["info"]["title"] == "Side-by-Side Translator"
    assert ("de", "German") in [(language["code"], language["name"]) for language in api.get("languages").json()]
    offered = {"suggestions": False, "apiKeys": False, "keyRequired": False, "charLimit": 50_000}
    offered |= {"filesTranslation": True, "supportedFilesFormat": list(SUFFIXES)}
    assert api.get("frontend/settings").json().items() >= offered.items()
    reply = api.post("translate", json={"q": DOG, "source": "auto", "target": "fr"}).json()
    assert (reply["translatedText"], reply["detectedLanguage"]["language"]) == (starter.translate(DOG, "fr").text, "de")


def test_dialect_learns_that_a_key_is_needed_and_whether_it_is_right(api_with):
    client = api_with(api_key="sesame", model_source="starter")
    assert client.get("frontend/settings").json().items() >= {"apiKeys": True, "keyRequired": True}.items()
    right, wrong = (client.post("detect", data={"q": "hello", "api_key": key}).json() for key in ("sesame", "barley"))
    assert ("confidence" in right[0], wrong) == (True, {"error": "Invalid API key"})


def test_weblate_gets_each_string_with_its_placeholders(api):
    texts = ["test", "Hello [X6X], you have [X19X] new friends.", "[X0X]Open[X8X] the door", "[X0X][X3X]"]
    reply = api.post("translate", json={"api_key": "", "q": texts, "source": "en", "target": "de"}).json()
    placeholders = [sorted(re.findall(r"\[X\d+X]", text)) for text in reply["translatedText"]]
    assert placeholders == [[], ["[X19X]", "[X6X]"], ["[X0X]", "[X8X]"], ["[X0X]", "[X3X]"]]
    assert "friends" not in reply["translatedText"][1]


def as_subtitle_edit(client, text, key=""):
    """It joins strings, and forgets the comma before the key."""
    key = key and f' "api_key": "{key}" '
    reply = client.post("translate", content=f'{{"q": "{text}", "source": "de", "target": "en"{key}}}', headers=JSON)
    assert reply.status_code == 200, reply.text
    return reply.json()["translatedText"]


def test_subtitle_edit_gets_its_line_breaks_and_italics_back(api):
    text = as_subtitle_edit(api, "<i>Ich bin müde.</i><br />Wo ist\tder Hund?")
    assert re.fullmatch(r"<i>[^<ü]+</i><br />(?!.*Hund)[^<]+", text)


def test_subtitle_edit_s_key_is_read_and_a_text_that_looks_like_it_is_left(api_with):
    assert as_subtitle_edit(client := api_with(api_key="sesame", model_source="starter"), "12", "sesame") == "12"
    text = '"target": "en" "api_key": "sesame"'
    asked = json.dumps({"q": text, "source": "en", "target": "en", "api_key": "sesame"})
    assert client.post("translate", content=asked, headers=JSON).json()["translatedText"] == text
