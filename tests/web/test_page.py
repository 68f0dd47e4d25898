import re
import socket

import pytest
from playwright.sync_api import expect

from tests.support.models import ANSWER, ARABIC, BRIDGED, DIRECT, ENGLISH, QUESTION, SPANISH, VIA_SPANISH
from tests.support.page import PHONE, columns_of
from translator.errors import InputError
from translator.web.examples import EXAMPLES
from translator.web.server import Server

BOTH = f"{QUESTION} {ANSWER}"


def test_a_german_text_appears_by_both_routes(learnt, visit):
    page = visit(learnt)
    expect(page.source).to_have_value("Detect")
    page.translate(BOTH)
    page.expect_columns(DIRECT, BRIDGED)
    expect(page.status).to_contain_text("Detected German")
    expect(page.tab.locator(".intermediate span")).to_have_text(list(ENGLISH))
    expect(page.tab.locator(".cell mark")).to_have_text(["est", "se trouve", "fatiguée", "fatigué"])
    assert "underline" in page.tab.locator(".cell mark").first.evaluate("e => getComputedStyle(e).textDecorationLine")
    expect(page.models("bridged")).to_have_text(["opus-mt-de-en", "opus-mt-en-fr"])
    expect(page.results).to_contain_text(re.compile(r"\d+(\.\d)? m?s.*chrF \d\d\.\d on", re.S))
    left, right = (page.sentences(slot).last.bounding_box() for slot in ("direct", "bridged"))
    assert left["y"] == right["y"]

    assert page.copied("Copy: Via English") == " ".join(BRIDGED)
    assert page.link() == {"from": "de", "to": "fr", "text": BOTH}
    assert "Bushaltestelle" not in page.tab.evaluate("JSON.stringify([localStorage, location.href])")


def test_a_text_with_markup_can_be_read_as_its_format_which_a_reload_keeps(learnt, visit):
    page = visit(learnt)
    choice = page.tab.get_by_label("Read the text as")
    page.translate(QUESTION)
    expect(page.sentences("direct")).to_have_count(1)
    expect(choice).to_be_hidden()
    page.translate(f'<p title="{ANSWER}">{QUESTION}</p>')
    choice.select_option("html")
    for _ in range(2):
        expect(page.sentences("direct")).to_have_text([f'<p title="{DIRECT[1]}">', f"{DIRECT[0]}</p>"])
        page.tab.reload()
    expect(choice).to_have_value("html")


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


def test_the_heading_chooses_the_bridge_which_a_link_and_a_reload_keep(learnt, visit):
    page = visit(learnt, {"text": BOTH})
    page.tab.get_by_label("Bridge language").select_option(label="Spanish")
    page.expect_columns(DIRECT, VIA_SPANISH)
    expect(page.head("bridged").locator("h2")).to_have_text("Via Spanish")
    expect(page.tab.locator(".intermediate [lang=es]")).to_have_text(list(SPANISH))
    assert page.link() == {"from": "de", "to": "fr", "via": "es", "text": BOTH}
    page.reload()
    page.expect_columns(DIRECT, VIA_SPANISH)
    visit(learnt, page.link()).expect_columns(DIRECT, VIA_SPANISH)
    page = visit(learnt, {"via": "German", "text": BOTH})
    page.expect_columns(DIRECT, BRIDGED)
    expect(page.results).to_contain_text("German is the source or the target")


def test_a_bridge_that_leaves_no_route_at_all_can_be_given_up(make_translator, visit):
    page = visit(make_translator(), {"from": "ko", "to": "mt", "via": "qu", "text": "안녕하세요"})
    expect(page.results.get_by_role("alert")).to_contain_text("even through Quechua")
    page.press("Go back to English")
    expect(page.head("bridged").locator("h2")).to_have_text("Via English")


def test_a_lone_route_has_the_full_width_until_a_related_bridge_is_taken(starter, visit):
    page = visit(starter, {"to": "fr", "text": ENGLISH[0]})
    page.expect_columns(*columns_of(starter.compare(ENGLISH[0], "fr")))
    assert page.tab.locator(".cell").bounding_box()["width"] > 0.99 * page.tab.locator(".board").bounding_box()["width"]
    page.press("A bridge through Spanish")
    page.expect_columns(*columns_of(starter.compare(ENGLISH[0], "fr", via="es")))
    assert page.link()["via"] == "es"
    page.translate(QUESTION)
    expect(page.head("bridged").locator("h2")).to_have_text("Via English")
    page.translate(ENGLISH[0])
    page.press("Close")
    expect(page.results).to_contain_text("English is the source")


def test_from_english_the_other_column_offers_a_group_model(german_french_hub, tiny, make_translator, visit):
    german_french_hub.publish(tiny("opus-mt-en-roa"), tiny("opus-mt-en-ROMANCE"))
    page = visit(make_translator(), {"to": "fr", "from": "en", "text": ENGLISH[0]})
    page.expect_columns(BRIDGED[:1], [])
    expect(page.results).to_contain_text("English is the source")
    page.press("(group, to download)")
    page.expect_columns(BRIDGED[:1], ["Où est le bus ?"])
    expect(page.head("bridged").locator("h2")).to_have_text("Second model")
    assert page.tab.evaluate("document.activeElement.matches('#results select')")
    page.tab.get_by_label("Model for English to French").last.select_option(
        label="opus-mt-en-ROMANCE (group, to download)"
    )
    page.expect_columns(BRIDGED[:1], ["Où est la station de bus ?"])
    expect(page.tab.locator(".steps.bridged code")).to_have_text(">>fr<<")
    recipient = visit(page.address, page.link())
    recipient.expect_columns(BRIDGED[:1], ["Où est la station de bus ?"])
    page.press("Close")
    page.expect_columns(BRIDGED[:1], [])


def test_without_a_direct_model_the_page_says_so(make_translator, visit):
    page = visit(make_translator(), {"to": "mt", "from": "ko", "text": "안녕하세요"})
    expect(page.results).to_contain_text("No model translates Korean straight into Maltese")
    expect(page.tab.get_by_label("Bridge language")).to_be_attached()


def test_right_to_left_on_a_dark_phone(hub, tiny, make_translator, visit):
    hub.publish(tiny("opus-mt-de-ar"))
    phone = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"}
    page = visit(make_translator(), {"to": "Arabic", "text": QUESTION}, **phone)
    page.expect_columns([ARABIC], [])
    expect(page.sentences("direct")).to_have_css("direction", "rtl")
    expect(page.tab.locator(".board")).to_have_css("background-color", "rgb(30, 33, 32)")
    assert page.tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_on_a_phone_the_translation_comes_first_and_the_models_fold_away(starter, visit):
    page = visit(starter, **PHONE)
    page.press("Gender")
    expect(page.sentences("bridged")).to_be_in_viewport(ratio=1)
    assert page.tab.evaluate("scrollY") == 0
    expect(page.models("direct")).to_be_hidden()
    page.tab.get_by_text("Models", exact=True).click()
    page.translate("Ich habe einen Hund.\n" * 12)
    expect(page.sentences("direct")).to_have_count(12)
    expect(page.sentences("direct").first).to_be_in_viewport(ratio=1)
    expect(page.models("direct")).to_be_visible()


def test_each_example_fills_the_form_and_is_translated(starter, visit):
    page = visit(starter)
    for example in EXAMPLES:
        page.press(example.point)
        expected = starter.compare(example.text, example.target)
        assert expected.source.language == example.source
        page.expect_columns(*columns_of(expected))


def test_the_keyboard_alone_is_enough_and_targets_are_those_reached(starter, visit):
    page = visit(starter)
    keys = page.tab.keyboard
    expect(page.text).to_be_focused()
    keys.type("Ich habe einen Hund.")
    keys.press("Shift+Tab")
    keys.press("ArrowDown")
    expect(page.tab.locator("#target").get_by_role("option")).to_have_text(
        [re.compile(name) for name in ("Czech", "English", "French", "German", "Russian", "Spanish")]
    )
    keys.type("spa")
    keys.press("Enter")
    page.expect_columns(*columns_of(starter.compare("Ich habe einen Hund.", "es")))
    page.pick(page.source, "German")
    expect(page.status).not_to_contain_text("Detected")
    page.target.click()
    expect(page.tab.locator("#target").get_by_role("option")).to_have_count(5)
    page.text.focus()
    keys.press("Tab")
    for name in ("Add a file", "Glossary"):
        expect(page.tab.get_by_role("button", name=name)).to_be_focused()
        keys.press("Tab")
    expect(page.tab.get_by_label("Politeness")).to_be_focused()
    keys.press("Tab")
    expect(page.tab.get_by_label("Judge blind")).to_be_focused()
    expect(page.tab.get_by_label("Judge blind")).to_have_css("outline-style", "solid")


def test_the_search_finds_the_language_that_is_meant_time_after_time(learnt, visit):
    page = visit(learnt)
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
    page.pick(page.target, "Spanish")
    for typed, name in meant.items():
        page.tab.keyboard.type(typed)
        page.tab.keyboard.press("Enter")
        expect(page.target).to_have_value(name)
    page.target.click()
    page.tab.keyboard.type("fre")
    expect(page.target).to_have_value("fre")


def test_a_paragraph_that_is_left_in_its_language_is_shown_and_named(starter, visit):
    kept = "Dear Tom, this is the letter that I got from my sister yesterday."
    page = visit(starter, {"to": "en", "text": f"{kept}\n\nIch habe heute keine Zeit für dich."})
    expect(page.results).to_contain_text("One paragraph is in English, and left unchanged.")
    expect(page.results).to_contain_text(kept)


def test_doubt_and_a_wrong_source_are_corrected_in_one_click(starter, visit):
    page = visit(starter, {"to": "en", "text": "Está cansado"})
    expect(page.status).to_contain_text("Perhaps Spanish")
    page.status.get_by_role("button", name="Portuguese").click()
    expect(page.results.get_by_role("alert")).to_contain_text("translates from Portuguese")
    page.pick(page.source, "Spanish")
    page.translate("Ich habe einen Hund.")
    expect(page.status).to_contain_text("This looks like German, not Spanish")
    page.press("Translate from German")
    page.expect_columns(*columns_of(starter.compare("Ich habe einen Hund.", "en")))
    page.pick(page.source, "Detect")
    page.translate("12345")
    expect(page.status).to_contain_text("No language detected")


def test_layout_is_shown_and_copied_and_a_flag_stands_by_its_sentence(starter, visit):
    dog = starter.translate("Ich habe einen Hund.", "en").text
    page = visit(starter, {"from": "de", "to": "en", "text": "- Ich habe einen Hund.\n\n```\nx = 1\n```\n我是学生。"})
    expect(page.sentences("direct")).to_have_text([f"- {dog}", "``` x = 1 ``` 我是学生。"])
    expect(page.tab.locator(".cell.direct").last.locator(".flag")).to_contain_text("cannot spell")
    assert page.copied("Copy: Direct") == f"- {dog}\n\n```\nx = 1\n```\n我是学生。"


def test_text_stays_text(starter, visit):
    hostile = 'Bonjour <img src=x onerror="window.ran=1"> ${window.ran=1} {{value}} `x` \'</p> @children'
    page = visit(starter, {"from": "fr", "to": "fr", "text": hostile})
    expect(page.tab.locator(".sentence")).to_have_text(hostile)
    page.pick(page.target, "German")
    expect(page.tab.locator(".summary")).to_be_visible()
    assert page.link()["text"] == hostile
    assert page.tab.evaluate("[window.ran, document.querySelector('#results img')]") == [None, None]


def test_mistakes_are_named_and_the_text_stays(learnt, visit):
    page = visit(learnt, {"to": "<b>Frensh", "text": QUESTION})
    alert = page.results.get_by_role("alert")
    expect(alert).to_contain_text("Unknown language '<b>Frensh'")
    expect(page.text).to_have_value(QUESTION)
    page.translate("Hallo " * 10_000)
    expect(alert).to_contain_text("has 60,000 characters, and the page takes 50,000")
    assert len(page.text.input_value()) == 60_000
    quechua = visit(page.address, {"to": "qu", "text": QUESTION})
    expect(quechua.results.get_by_role("alert")).to_contain_text("into Quechua")


def test_the_starter_is_labelled_when_the_hub_refuses(hub, make_translator, visit):
    hub.status["*"] = 403
    page = visit(make_translator(), {"text": QUESTION})
    expect(page.results.locator(".notice")).to_contain_text(re.compile("starter model.*models download"))
    assert page.tab.evaluate("window.gradio_config.analytics_enabled") is False


def test_it_listens_on_loopback_unless_on_a_space(make_translator):
    for on_space, host in ((False, "127.0.0.1"), (True, "0.0.0.0")):
        with Server(make_translator(on_space=on_space)) as server:
            assert server.host == host


def test_a_taken_port_is_named(starter):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        Server(starter, port=taken.getsockname()[1])
