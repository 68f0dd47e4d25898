"""The page keeps up: with typing, with long texts, and with other visitors."""

import json
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.models import ANSWER, BRIDGED, DIRECT, ENGLISH, QUESTION
from tests.support.page import RECORD_TRAFFIC, columns_of
from translator.cancellation import Cancellation
from translator.errors import BusyError
from translator.evaluation.studies.quick_votes import QuickVotes
from translator.web import admission
from translator.web.translate.page import Handlers

DOG = "Ich habe einen Hund."


def document(word, count=200):
    return " ".join(f"Ich habe {number} {word}." for number in range(2, count + 2))


def is_working(translator):
    return bool(translator._shared.scheduler._callers)


def test_translation_follows_typing_and_only_sentences_that_differ_get_a_tick(learnt, visit):
    page = visit(learnt, {"from": "de"})
    page.text.press_sequentially(QUESTION, delay=20)
    page.expect_columns(DIRECT[:1], BRIDGED[:1])
    first_id = page.tab.locator(".sentences").get_attribute("id")
    page.text.fill(text := f"{ANSWER} {QUESTION}")
    chosen = page.tab.locator(".cell:has(.recommended) .sentence")
    expect(chosen).to_have_count(2)
    assert " ".join(chosen.all_text_contents()) == page.copied("Copy recommended") == learnt.compare(text, "fr").text
    assert page.tab.locator(".sentences").last.get_attribute("id") == first_id

    same = {
        "direct": {"kind": "direct", "models": ["opus-mt-de-en"]},
        "bridged": {"kind": "direct", "models": ["opus-mt-de-en"]},
    }
    twins = visit(learnt, {"to": "en", "text": QUESTION, "models": json.dumps(same)})
    expect(twins.tab.get_by_role("button", name="Copy recommended")).to_be_enabled()
    expect(twins.results).to_contain_text("Both translations are the same")
    expect(twins.tab.locator(".recommended")).to_have_count(0)


def test_copy_just_after_an_edit_gives_the_new_text_s_translation(learnt, visit, batches):
    batches.release(3)
    page = visit(learnt, {"from": "de", "text": QUESTION})
    page.expect_columns(DIRECT[:1], BRIDGED[:1])
    page.tab.evaluate("navigator.clipboard.writeText('')")
    page.text.fill(ANSWER)
    page.press("Copy: Direct")
    batches.release(100)
    assert page.clipboard() == DIRECT[1]


def test_a_view_that_answers_an_older_request_is_not_shown(learnt, visit, monkeypatch):
    """The older request is held back until the newer one has been answered, and nothing cancels it."""
    go_on, views = threading.Event(), Handlers._views
    monkeypatch.setattr(Handlers, "_supersede", lambda *_: Cancellation())

    def late(handlers, visit, *given):
        assert visit.text != QUESTION or go_on.wait(60)
        yield from views(handlers, visit, *given)

    monkeypatch.setattr(Handlers, "_views", late)
    page = visit(learnt, {"from": "de", "to": "en"})
    page.tab.evaluate(RECORD_TRAFFIC)
    page.translate(QUESTION)
    page.translate(ANSWER)
    page.expect_columns(ENGLISH[1:], [])
    go_on.set()
    page.wait_until(lambda: "close_stream" in page.tab.evaluate("traffic").partition(ENGLISH[0])[2])
    assert (page.copied("Copy: Direct"), page.sentences("direct").all_inner_texts()) == (ENGLISH[1], [ENGLISH[1]])


def test_of_two_requests_the_older_is_cancelled_whichever_arrives_first(learnt, store):
    handlers, page = Handlers(learnt, QuickVotes(store.database, str), None, None), SimpleNamespace(session_hash="page")
    cancellations = [handlers._supersede(page, number) for number in (1, 3, 2)]
    assert [cancellation.is_cancelled for cancellation in cancellations] == [True, False, True]


def test_a_word_that_a_phone_s_keyboard_leaves_in_composition_is_translated(starter, visit):
    page = visit(starter, {"from": "de", "to": "en"})
    page.text.press_sequentially("Ich habe einen ")
    composing = {"text": "Hund.", "selectionStart": 5, "selectionEnd": 5}
    page.tab.context.new_cdp_session(page.tab).send("Input.imeSetComposition", composing)
    page.expect_columns(*columns_of(starter.compare(DOG, "en")))


def test_half_a_typed_sentence_downloads_nothing(german_french_hub, make_translator, visit):
    translator = make_translator()
    page = visit(translator)
    page.text.fill("Wo ist")
    expect(page.results).to_contain_text("Go on typing")
    assert {method for method, _, _ in german_french_hub.requests} <= {"HEAD"}
    page.text.fill(QUESTION)
    page.expect_columns(DIRECT[:1], BRIDGED[:1])
    page.text.fill(ANSWER)
    page.expect_columns(DIRECT[1:], BRIDGED[1:])


def test_a_long_text_fills_in_and_its_work_is_dropped_once_it_is_replaced(starter, visit, batches):
    page = visit(starter, {"from": "de", "to": "en", "text": document("Katzen")})
    batches.release(1)
    expect(page.sentences("direct").first).to_be_visible()
    assert 0 < page.sentences("direct").count() < 200 == page.tab.locator(".cell.direct").count()
    assert page.tab.locator(".board").get_attribute("data-labelled")
    page.text.fill("")
    expect(page.tab.locator(".placeholder")).to_be_visible()
    page.wait_until(lambda: not is_working(starter))


def test_closing_the_page_drops_its_work(starter, visit, batches):
    page = visit(starter, {"from": "de", "to": "en", "text": document("Pferde")})
    page.wait_until(lambda: is_working(starter))
    page.tab.goto("about:blank")
    page.wait_until(lambda: not is_working(starter))


def test_a_full_server_says_so_and_still_takes_a_sentence(starter, visit, batches, monkeypatch):
    monkeypatch.setattr(admission, "_MOST_LONG_TEXTS", 1)
    first = visit(starter, {"from": "de", "to": "en", "text": document("Bücher")})
    first.wait_until(lambda: is_working(starter))
    second = visit(first.address, {"from": "de", "to": "en", "text": document("Äpfel")})
    expect(second.results.get_by_role("alert")).to_contain_text("busy with long texts")
    second.translate(DOG)
    expect(second.results.get_by_role("alert")).to_have_count(0)
    batches.release(10_000)
    second.expect_columns(*columns_of(starter.compare(DOG, "en")))


def test_places_are_counted_and_given_back():
    gate = admission.Admission()
    with ExitStack() as held:
        for _ in range(6):
            held.enter_context(gate.place(50_000))
        with pytest.raises(BusyError, match="long texts"):
            held.enter_context(gate.place(1_001))
        for _ in range(admission.MOST_TEXTS - 6):
            held.enter_context(gate.place(30))
        with pytest.raises(BusyError, match="in a moment"):
            held.enter_context(gate.place(30))
    with gate.place(50_000):
        pass
