"""One request and its events, with any number of routes."""

import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.models import ANSWER, BRIDGED, DIRECT, QUESTION, VIA_SPANISH
from translator.cancellation import Cancellation
from translator.engine.batches import SearchBatch
from translator.errors import DownloadNeededError, NoRouteError
from translator.results import Detection
from translator.text.passage import split_text
from translator.translation import route
from translator.translation.request import RouteRequest, TranslationRequest
from translator.translation.source import SourceText

ROUTES = {"one": RouteRequest(), "two": RouteRequest(("en",)), "three": RouteRequest(("es",))}


def request_of(translator, text=QUESTION, routes=ROUTES, **options):
    return TranslationRequest(translator.read([text], "fr", "de"), routes, **options)


def events_of(translator, *given, **options):
    """And last the run, which then has its results."""
    with translator.run(request_of(translator, *given, **options)) as run:
        return [*run, run]


def test_each_route_names_its_models_and_ends_before_the_run_does(learnt):
    *events, last = events_of(learnt, routes=ROUTES | {"none": RouteRequest(("de",))}, recommends_at_once=True)
    assert (events[0].name, type(events[0].error)) == ("none", NoRouteError)
    for name in ROUTES:
        first, *between, final = (state for state in events if state.name == name)
        assert first.steps == final.steps == final.translations[0].steps
        assert not any(state.translations for state in (first, *between))
    (result,) = last.results
    texts = [translation.text for translation in result.translations.values()]
    assert (texts, list(result.errors)) == ([DIRECT[0], BRIDGED[0], VIA_SPANISH[0]], ["none"])
    assert result.recommended().text in texts


def test_a_route_of_three_steps(starter):
    (result,) = events_of(starter, routes={"long": RouteRequest(("es", "cs"))})[-1].results
    long = result.translations["long"]
    assert ([step.target for step in long.steps], long.via) == (["es", "cs", "fr"], "cs")
    assert long.text == starter.compare(long.intermediate, "fr", "cs", route="direct").text


def test_a_fault_of_ours_in_one_route_leaves_the_others_and_logs_no_text(learnt, monkeypatch, caplog):
    through_steps = route._through_steps

    def broken(source, steps, *given):
        if len(steps) == 1:
            raise ValueError(QUESTION)
        return through_steps(source, steps, *given)

    monkeypatch.setattr(route, "_through_steps", broken)
    (result,) = events_of(learnt)[-1].results
    assert (list(result.translations), "ValueError" in str(result.errors["one"])) == (["two", "three"], True)
    assert ("ValueError" in caplog.text, QUESTION in caplog.text) == (True, False)


def test_a_request_that_allows_no_download_makes_none(german_french_hub, make_translator):
    (result,) = events_of(make_translator(), routes={"one": RouteRequest()}, may_download=False)[-1].results
    assert type(result.errors["one"]) is DownloadNeededError
    assert {method for method, _, _ in german_french_hub.requests} == {"HEAD"}


def test_cancelling_wakes_the_caller_at_once_and_the_download_is_kept(german_french_hub, make_translator):
    gate, translator, cancellation = german_french_hub.hold("opus-mt-de-fr"), make_translator(), Cancellation()
    with ThreadPoolExecutor(1) as other:
        waiting = other.submit(
            translator.compare_many, [QUESTION], "fr", "de", route="direct", cancellation=cancellation
        )
        assert german_french_hub.half_sent.wait(60)
        cancellation.cancel()
        assert isinstance(waiting.exception(60), CancelledError)
    gate.set()
    assert translator.compare(QUESTION, "fr", "de", route="direct").text == DIRECT[0]
    assert german_french_hub.downloads("opus-mt-de-fr").count("model.safetensors") == 1


def test_leaving_a_run_stops_its_work(starter, searched):
    text, before = " ".join(f"Ich habe {number} Äpfel." for number in range(2, 2_000)), set(threading.enumerate())
    with starter.run(request_of(starter, text, {"one": RouteRequest()})) as run:
        assert next(event for event in run if event.sentences)
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
    assert 0 < len(searched) < 1_000


def test_a_sentence_is_reused_within_a_scope_and_never_across_scopes(learnt, searched):
    counts = []
    for scope in ("Kim", "Kim", "Lee"):
        events_of(learnt, ANSWER, cache_scope=(scope, __name__))
        counts.append(len(searched))
    assert counts == [5, 5, 10]


def test_the_same_sentence_from_two_people_at_once_is_worked_on_for_each(learnt, searched, monkeypatch):
    is_held, go_on, advance = threading.Event(), threading.Event(), SearchBatch.advance

    def held(batch):
        is_held.set()
        assert go_on.wait(60)
        return advance(batch)

    monkeypatch.setattr(SearchBatch, "advance", held)
    first, second = (request_of(learnt, routes={"one": RouteRequest()}, cache_scope=object()) for _ in range(2))
    with learnt.run(first) as one, learnt.run(second) as other:
        assert is_held.wait(60)
        go_on.set()
        assert [list(run)[-1].translations[0].text for run in (one, other)] == [DIRECT[0]] * 2
    assert len(searched) == len(set(searched)) == 2


SENTENCES = st.lists(st.sampled_from([QUESTION, ANSWER, "Danke schön.", "Wir essen Brot."]), max_size=6)


@given(SENTENCES, st.integers(0, 6))
def test_sentences_have_distinct_ids_that_another_sentence_does_not_change(sentences, place):
    def ids(parts):
        text = "\n\n".join(parts)
        return SourceText(text, Detection("de", 1), "fr", split_text(text, "de")).sentence_ids

    before, after = ids(sentences), ids([*sentences[:place], "Das ist neu.", *sentences[place:]])
    assert len(set(after)) == len(sentences) + 1
    assert [found for found in after if found in before] == before


@pytest.mark.parametrize(
    ("source", "target", "relatives"),
    [
        ("en", "de", {"nl", "af"}),
        ("cs", "en", {"pl", "sk"}),
        ("en", "fr", {"es", "it", "pt"}),
        ("en", "sv", {"da", "nb", "is"}),
    ],
)
def test_the_suggested_bridge_is_a_relative_and_every_offered_one_has_a_route(
    make_translator, source, target, relatives
):
    translator = make_translator()
    bridges = translator.coverage.bridges(source, target, source if target == "en" else target, None)
    assert bridges[0] in relatives
    assert all(translator.route(source, target, via=via).bridged for via in bridges)
