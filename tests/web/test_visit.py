"""Nothing that a visitor typed or chose is lost: to a swap, an example, a reload or a dropped connection."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.models import ANSWER, BRIDGED, DIRECT, QUESTION

pytestmark = pytest.mark.slow

MINE = "Ich habe einen Hund und zwei Katzen."
ROMANCE = json.dumps({"bridged": {"kind": "bridged", "models": [None, "opus-mt-en-ROMANCE"]}})


def swap(page, starter, target):
    """Returns the text that the box then holds."""
    turned = starter.compare(page.text.input_value(), target).text
    page.press("Swap languages")
    expect(page.text).to_have_value(turned)
    return turned


def test_the_original_outlasts_swap_edit_swap_and_the_edit_is_kept_too(starter, visit):
    page = visit(starter)
    page.text.fill(MINE)
    french = swap(page, starter, "fr")
    page.expect_form(french, "French", "German")
    page.press("Swap languages")
    page.expect_form(MINE, "Detect", "French")

    swap(page, starter, "fr")
    page.text.fill(edited := f"{french} Merci beaucoup.")
    swap(page, starter, "de")
    page.press("Restore my text")
    page.expect_form(MINE, "Detect", "French")
    page.press("Restore my text")
    page.expect_form(edited, "French", "German")
    page.press("Restore my text")
    expect(page.text).to_have_value(MINE)


def test_every_text_outlasts_examples_and_a_reload(starter, visit):
    page = visit(starter, {"to": "es", "text": MINE})
    page.press("Gender")
    page.press("Politeness")
    page.text.fill(QUESTION)
    page.press("Gender")
    page.reload()
    page.press("Restore my text")
    expect(page.text).to_have_value(QUESTION)
    page.press("Gender")
    page.tab.get_by_label("Earlier texts").select_option(label=MINE)
    page.expect_form(MINE, "Detect", "Spanish")
    page.text.fill("Grüße, 你好")
    page.reload()
    page.expect_form("Grüße, 你好", "Detect", "Spanish")


def test_the_original_outlasts_a_dropped_connection_after_a_swap(starter, visit):
    page = visit(starter, {"text": MINE})
    french = swap(page, starter, "fr")
    expect(page.sentences("direct").first).to_have_attribute("lang", "de")
    page.tab.context.set_offline(True)
    page.translate(f"{french} Oui.")
    expect(page.status).to_contain_text("You are offline")
    page.tab.context.set_offline(False)
    expect(page.sentences("direct")).to_have_count(2)

    page.tab.route("**/queue/join*", lambda route: route.abort(), times=1)  # A drop that the browser does not notice.
    with page.tab.expect_event("load"):
        page.translate(longer := f"{french} Oui. Merci.")
    expect(page.sentences("direct")).to_have_count(3)
    page.expect_form(longer, "French", "German")
    page.press("Restore my text")
    expect(page.text).to_have_value(MINE)


def test_the_text_outlasts_a_new_history_entry_and_a_link_in_the_same_tab(starter, visit):
    """A frame gets a new entry whenever the page around it is loaded again."""
    page = visit(starter, {"to": "es"})
    page.translate(MINE)
    page.tab.get_by_role("link", name="API").click()
    page.tab.get_by_role("link", name="Translate").click()
    page.expect_form(MINE, "Detect", "Spanish")
    page.tab.goto(f"{page.address}?to=cs&text=Danke")
    page.expect_form("Danke", "Detect", "Czech")
    page.press("Restore my text")
    page.expect_form(MINE, "Detect", "Spanish")


def test_a_swap_during_a_translation_waits_for_it_and_an_edit_calls_it_off(learnt, visit, batches):
    page = visit(learnt, {"to": "en", "text": ANSWER})
    page.press("Swap languages")
    page.text.fill(QUESTION)
    expect(page.tab.locator("#swap")).to_have_attribute("aria-busy", "false")
    page.press("Swap languages")
    page.expect_form(QUESTION, "Detect", "English")
    batches.release(100)
    page.expect_form(learnt.compare(QUESTION, "en").text, "English", "German")


def test_a_swap_turns_only_the_languages_where_that_fits_the_text(learnt, visit):
    page = visit(learnt, {"from": "fr", "to": "de"})
    page.press("Swap languages")
    page.expect_form("", "German", "French")
    page.press("Swap languages")
    page.expect_form("", "French", "German")
    page.text.fill(QUESTION)
    page.press("Swap languages")
    page.expect_form(QUESTION, "German", "French")
    page.pick(page.target, "Japanese")
    page.press("Swap languages")
    expect(page.status).to_contain_text("no translation to swap in")
    page.expect_form(QUESTION, "German", "Japanese")


def test_models_from_a_link_without_a_source_and_from_the_page_outlast_a_reload(
    german_french_hub, tiny, make_translator, visit
):
    german_french_hub.publish(tiny("opus-mt-en-ROMANCE"))
    page = visit(make_translator(), {"to": "fr", "models": ROMANCE, "text": QUESTION})
    for _ in range(2):
        page.expect_columns(DIRECT[:1], ["Où est la station de bus ?"])
        page.reload()
    page.tab.get_by_label("Model for English to French").select_option(label="Choose automatically")
    for _ in range(2):
        page.expect_columns(DIRECT[:1], BRIDGED[:1])
        page.reload()


def test_a_link_with_an_unknown_model_says_so_and_leaves_the_choice_open(learnt, visit):
    page = visit(learnt, {"models": ROMANCE.replace("ROMANCE", "nonsense"), "text": QUESTION})
    expect(page.head("bridged").get_by_role("alert")).to_contain_text("Unknown model 'opus-mt-en-nonsense'")
    page.tab.get_by_label("Model for English to French").select_option(label="Choose automatically")
    expect(page.results.get_by_role("alert")).to_have_count(0)
    page.expect_columns(DIRECT[:1], BRIDGED[:1])
    expect(visit(learnt, {"models": ROMANCE[:20], "text": QUESTION}).results).to_contain_text("cut short")
