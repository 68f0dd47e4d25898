"""The page keeps up: with typing, with long texts, and with other visitors."""

import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.support.models import ANSWER, BRIDGED, DIRECT, QUESTION
from translator.engine.batches import SearchBatch
from translator.errors import BusyError
from translator.web import admission
from translator.web.board import View
from translator.web.turns import newest_only
from translator.web.visit import Run, Visit

DOG = "Ich habe einen Hund."


def document(word, count=200):
    return " ".join(f"Ich habe {number} {word}." for number in range(2, count + 2))


@pytest.fixture
def batches(monkeypatch):
    """Lets batches through only as the test allows."""
    allowed, begin = threading.Semaphore(0), SearchBatch.__init__

    def held(batch, backend):
        assert allowed.acquire(timeout=60)
        begin(batch, backend)

    monkeypatch.setattr(SearchBatch, "__init__", held)
    yield allowed
    allowed.release(10_000)


def wait_until(page, condition):
    for _ in range(300):
        if condition():
            return
        page.tab.wait_for_timeout(100)
    raise AssertionError("It did not come to pass.")


def test_translation_follows_typing_and_the_recommendation_follows_the_columns(starter, visit):
    page = visit(starter)
    page.text.press_sequentially(DOG, delay=20)
    page.expect_columns(["J'ai un chien."], ["J'ai un chien."])
    text = f"{DOG} Wo arbeiten Sie? Meine Schwester ist eine gute Lehrerin."
    page.text.fill(text)
    expected = starter.compare(text, "fr")
    chosen = page.tab.locator(".cell:has(.recommended) .sentence")
    expect(chosen).to_have_count(3)
    assert " ".join(chosen.all_text_contents()) == expected.text
    page.press("Copy recommended")
    assert page.clipboard() == expected.text


def test_a_word_that_a_phone_s_keyboard_leaves_in_composition_is_translated(starter, visit):
    page = visit(starter, {"from": "de", "to": "en"})
    page.text.press_sequentially("Ich habe einen ")
    composing = {"text": "Hund.", "selectionStart": 5, "selectionEnd": 5}
    page.tab.context.new_cdp_session(page.tab).send("Input.imeSetComposition", composing)
    page.expect_columns(["I have a dog."], [])


def test_blind_mode_has_no_trace_of_the_recommendation(german_french_hub, make_translator, visit):
    page = visit(make_translator(), {"from": "de", "text": QUESTION})
    expect(page.tab.locator(".recommended")).to_have_count(1)
    page.tab.get_by_label("Judge blind").check()
    expect(page.tab.locator(".ballot")).to_be_visible()
    page.tab.wait_for_timeout(500)
    assert "ecommended" not in page.results.inner_html()
    page.press("Tie")
    expect(page.results).to_contain_text("equally good")
    assert "ecommended" not in page.results.inner_html()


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
    wait_until(page, lambda: not starter.scheduler._jobs)


def test_closing_the_page_drops_its_work(starter, visit, batches):
    page = visit(starter, {"from": "de", "to": "en", "text": document("Pferde")})
    wait_until(page, lambda: starter.scheduler._jobs)
    page.tab.goto("about:blank")
    wait_until(page, lambda: not starter.scheduler._jobs)


def test_a_full_server_says_so_and_still_takes_a_sentence(starter, visit, batches, monkeypatch):
    monkeypatch.setattr(admission, "_MOST_LONG_TEXTS", 1)
    first = visit(starter, {"from": "de", "to": "en", "text": document("Bücher")})
    wait_until(first, lambda: starter.scheduler._jobs)
    second = visit(first.address, {"from": "de", "to": "en", "text": document("Äpfel")})
    expect(second.results.get_by_role("alert")).to_contain_text("busy with long texts")
    second.translate(DOG)
    expect(second.results.get_by_role("alert")).to_have_count(0)
    batches.release(10_000)
    second.expect_columns(["I have a dog."], [])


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


def views(*texts):
    yield from (View("", text) for text in texts)


def test_a_press_that_arrives_after_a_later_one_shows_nothing():
    visit = Visit()
    assert list(newest_only(visit, Run(2), views("new"))) == [View("", "new")]
    assert list(newest_only(visit, Run(1), views("old"))) == []


def test_a_newer_run_waits_for_the_view_that_is_being_sent(monkeypatch):
    visit, order = Visit(), []
    old = newest_only(visit, Run(1), views("old", "older still"))
    next(old)
    monkeypatch.setattr("translator.web.turns.time.sleep", lambda _: order.extend(["old is sent", *old]))
    order += list(newest_only(visit, Run(2), views("new")))
    assert order == ["old is sent", View("", "new")]
