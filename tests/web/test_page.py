import re
import socket
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.models import ANSWER, ARABIC, BRIDGED, DIRECT, ENGLISH, QUESTION
from translator.errors import InputError
from translator.web.examples import EXAMPLES
from translator.web.server import launch, listening_host

BOTH = f"{QUESTION} {ANSWER}"


def test_a_german_text_appears_by_both_routes(german_french_hub, make_translator, visit):
    page = visit(make_translator())
    expect(page.source).to_have_value("Detect")
    page.translate(BOTH)
    page.expect_columns(DIRECT, BRIDGED)
    expect(page.status).to_contain_text("Detected German")
    expect(page.tab.locator(".english span")).to_have_text(list(ENGLISH))
    expect(page.tab.locator(".cell mark")).to_have_text(["est", "se trouve", "fatiguée", "fatigué"])
    assert "underline" in page.tab.locator(".cell mark").first.evaluate("e => getComputedStyle(e).textDecorationLine")
    expect(page.head("bridged").locator(".model")).to_have_text(["opus-mt-de-en", "opus-mt-en-fr"])
    expect(page.head("direct")).to_contain_text(re.compile(r"\d+(\.\d)? m?s.*chrF \d\d\.\d on", re.S))
    left, right = (page.sentences(slot).last.bounding_box() for slot in ("direct", "bridged"))
    assert left["y"] == right["y"]

    page.press("Copy: Via English")
    assert page.clipboard() == " ".join(BRIDGED)
    page.press("Copy link")
    assert dict(parse_qsl(urlsplit(page.clipboard()).query)) == {"from": "de", "to": "fr", "text": BOTH}
    assert "Bushaltestelle" not in page.tab.evaluate("JSON.stringify([localStorage, sessionStorage, location.href])")


def test_a_column_fills_while_the_other_downloads_and_then_fails(german_french_hub, make_translator, visit):
    gate = german_french_hub.hold("opus-mt-en-fr")
    page = visit(make_translator(), {"to": "fr", "from": "de", "text": QUESTION})
    expect(page.sentences("direct")).to_have_text([DIRECT[0]])
    expect(page.head("bridged")).to_contain_text(re.compile(r"Downloading opus-mt-en-fr.* MB"))
    gate.set()
    page.expect_columns(DIRECT[:1], BRIDGED[:1])

    german_french_hub.status["opus-mt-en-ROMANCE"] = 403
    page.tab.get_by_label("Model for English to French").select_option(label="opus-mt-en-ROMANCE (group, to download)")
    expect(page.head("bridged").get_by_role("alert")).to_contain_text("refused opus-mt-en-ROMANCE")
    page.expect_columns(DIRECT[:1], [])


def test_an_older_result_never_covers_a_newer_one(german_french_hub, make_translator, visit):
    gate = german_french_hub.hold("opus-mt-de-fr")
    translator = make_translator()
    page = visit(translator, {"to": "fr", "text": QUESTION})
    expect(page.sentences("bridged")).to_have_text([BRIDGED[0]])
    page.pick(page.target, "English")
    page.expect_columns(ENGLISH[:1], [])
    gate.set()
    translator.translate(QUESTION, "fr")
    page.tab.wait_for_timeout(1500)
    assert page.sentences("direct").all_inner_texts() == [ENGLISH[0]]


def test_from_english_the_other_column_offers_a_group_model(german_french_hub, tiny, make_translator, visit):
    german_french_hub.publish(tiny("opus-mt-en-roa"), tiny("opus-mt-en-ROMANCE"))
    page = visit(make_translator(), {"to": "fr", "from": "en", "text": ENGLISH[0]})
    page.expect_columns(BRIDGED[:1], [])
    expect(page.head("bridged")).to_contain_text("English is the source")
    page.press("(group, to download)")
    page.expect_columns(BRIDGED[:1], ["Où est le bus ?"])
    expect(page.head("bridged").locator("h2")).to_have_text("Second model")
    assert page.tab.evaluate("document.activeElement.closest('.head.bridged') !== null")
    page.tab.get_by_label("Model for English to French").last.select_option(
        label="opus-mt-en-ROMANCE (group, to download)"
    )
    page.expect_columns(BRIDGED[:1], ["Où est la station de bus ?"])
    expect(page.head("bridged").locator("code")).to_have_text(">>fr<<")
    page.press("Copy link")
    recipient = visit(page.address, dict(parse_qsl(urlsplit(page.clipboard()).query)))
    recipient.expect_columns(BRIDGED[:1], ["Où est la station de bus ?"])
    page.press("Close")
    page.expect_columns(BRIDGED[:1], [])


def test_without_a_direct_model_the_column_says_so(make_translator, visit):
    page = visit(make_translator(), {"to": "mt", "from": "ko", "text": "안녕하세요"})
    expect(page.head("direct")).to_contain_text("No model translates Korean straight into Maltese")
    expect(page.head("direct").get_by_label("Second model")).to_be_attached()


def test_right_to_left_on_a_dark_phone(hub, tiny, make_translator, visit):
    hub.publish(tiny("opus-mt-de-ar"))
    phone = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"}
    page = visit(make_translator(), {"to": "Arabic", "text": QUESTION}, **phone)
    page.expect_columns([ARABIC], [])
    expect(page.sentences("direct")).to_have_css("direction", "rtl")
    expect(page.tab.locator(".board")).to_have_css("background-color", "rgb(30, 33, 32)")
    assert page.tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_examples_differ_and_swap_turns_them_round(starter, visit):
    page = visit(starter)
    for example in EXAMPLES:
        page.press(example.point)
        expected = starter.compare(example.text, example.target)
        assert expected.source.language == example.source
        page.expect_columns(*([s.text for s in route.sentences] for route in (expected.direct, expected.bridged)))
        expect(page.results).to_contain_text("The marked words differ")
    expect(page.tab.get_by_role("button", name="Copy recommended")).to_be_enabled()
    page.press("Swap languages")
    expect(page.text).to_have_value(expected.text)
    expect(page.source).to_have_value("French")
    expect(page.target).to_have_value("German")
    expect(page.sentences("direct").first).to_have_attribute("lang", "de")

    page.text.fill("Une phrase que je viens de taper.")
    page.press("Swap languages")
    expect(page.source).to_have_value("German")
    expect(page.text).to_have_value("Une phrase que je viens de taper.")


def test_the_keyboard_alone_is_enough_and_targets_are_those_reached(starter, visit):
    page = visit(starter)
    keys = page.tab.keyboard
    expect(page.text).to_be_focused()
    keys.type("Ich habe einen Hund.")
    keys.press("Shift+Tab")
    keys.press("ArrowDown")
    expect(page.tab.get_by_role("option")).to_have_text(
        [re.compile(name) for name in ("Czech", "English", "French", "German", "Russian", "Spanish")]
    )
    keys.type("spa")
    keys.press("Enter")
    page.expect_columns(["Tengo un perro."], ["Tengo un perro."])
    page.pick(page.source, "German")
    expect(page.status).not_to_contain_text("Detected")
    page.target.click()
    expect(page.tab.locator("#target").get_by_role("option")).to_have_count(5)


def test_the_search_finds_the_language_that_is_meant(make_translator, visit):
    page = visit(make_translator())
    meant = {
        "ger": "German",
        "es": "Spanish",
        "Francais": "French",
        "中文": "Chinese",
        "farsi": "Persian",
        "pt_BR": "Portuguese (Brazil)",
        "zulu": "Zulu",
        "zzz": "Zulu",
    }
    for typed, name in meant.items():
        page.target.fill(typed)
        page.target.press("Enter")
        expect(page.target).to_have_value(name)


def test_own_text_survives_swaps_examples_and_a_reload(starter, visit):
    mine = "Ich habe einen Hund."
    page = visit(starter, {"to": "fr", "text": mine})
    expect(page.tab.locator(".summary")).to_be_visible()
    for expected in ("J'ai un chien.", mine):
        page.press("Swap languages")
        expect(page.text).to_have_value(expected)
    page.press("Gender")
    page.press("Restore my text")
    expect(page.text).to_have_value(mine)
    expect(page.target).to_have_value("French")

    page.pick(page.target, "Spanish")
    page.text.fill("Ich habe einen Hund.")
    page.tab.reload()
    page.expect_columns(["Tengo un perro."], ["Tengo un perro."])
    page.text.fill("")
    expect(page.tab.locator(".placeholder")).to_be_visible()


def test_doubt_and_a_wrong_source_are_corrected_in_one_click(starter, visit):
    page = visit(starter, {"to": "en", "text": "De nada"})
    expect(page.status).to_contain_text("Perhaps Spanish")
    page.status.get_by_role("button", name="Portuguese").click()
    expect(page.results.get_by_role("alert")).to_contain_text("translates from Portuguese")
    page.pick(page.source, "Spanish")
    page.translate("Ich habe einen Hund.")
    expect(page.status).to_contain_text("This looks like German, not Spanish")
    page.press("Translate from German")
    page.expect_columns(["I have a dog."], [])
    page.pick(page.source, "Detect")
    page.translate("12345")
    expect(page.status).to_contain_text("No language detected")


def test_layout_is_shown_and_copied_and_a_flag_stands_by_its_sentence(starter, visit):
    page = visit(starter, {"from": "de", "to": "en", "text": "- Ich habe einen Hund.\n\n```\nx = 1\n```\n我是学生。"})
    expect(page.sentences("direct")).to_have_text(["- I have a dog.", "``` x = 1 ``` 我是学生。"])
    expect(page.tab.locator(".cell.direct").last.locator(".flag")).to_contain_text("cannot spell")
    page.press("Copy: Direct")
    assert page.clipboard() == "- I have a dog.\n\n```\nx = 1\n```\n我是学生。"


def test_text_stays_text(starter, visit):
    hostile = 'Bonjour <img src=x onerror="window.ran=1"> ${window.ran=1} {{value}} `x` \'</p> @children'
    page = visit(starter, {"from": "fr", "to": "fr", "text": hostile})
    expect(page.tab.locator(".sentence")).to_have_text(hostile)
    page.pick(page.target, "German")
    expect(page.tab.locator(".summary")).to_be_visible()
    page.press("Copy link")
    assert dict(parse_qsl(urlsplit(page.clipboard()).query))["text"] == hostile
    assert page.tab.evaluate("[window.ran, document.querySelector('#results img')]") == [None, None]


def test_mistakes_are_named_and_the_text_stays(make_translator, visit):
    page = visit(make_translator(), {"to": "<b>Frensh", "text": QUESTION})
    alert = page.results.get_by_role("alert")
    expect(alert).to_contain_text("Unknown language '<b>Frensh'")
    expect(page.text).to_have_value(QUESTION)
    page.translate("Hallo " * 10_000)
    expect(alert).to_contain_text("has 60,000 characters, and the page takes 50,000")
    assert len(page.text.input_value()) == 60_000
    quechua = visit(page.address, {"to": "qu", "text": QUESTION})
    expect(quechua.results.get_by_role("alert")).to_contain_text("into Quechua")


def test_serve_labels_the_starter_when_the_hub_refuses_and_logs_no_text(hub, command, visit):
    hub.status["*"] = 403
    server = command("serve", wait=False)
    try:
        address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline().decode())[0]
        page = visit(address, {"to": "fr", "text": "Ich habe einen Hund."})
        page.expect_columns(["J'ai un chien."], ["J'ai un chien."])
        expect(page.results.locator(".notice")).to_contain_text(re.compile("starter model.*models download"))
        assert page.tab.evaluate("window.gradio_config.analytics_enabled") is False
    finally:
        server.kill()
        logs = b"".join(server.communicate())
    assert b"Hund" not in logs


def test_it_listens_on_loopback_unless_told_otherwise_or_on_a_space(monkeypatch):
    for variable in ("SYSTEM", "SPACE_ID"):
        monkeypatch.delenv(variable, raising=False)
    assert (listening_host(None), listening_host("::1")) == ("127.0.0.1", "::1")
    monkeypatch.setenv("SYSTEM", "spaces")
    assert listening_host(None) == "0.0.0.0"


def test_a_taken_port_is_named(starter):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        launch(starter, port=taken.getsockname()[1])
