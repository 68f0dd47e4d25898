import weakref
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pytest

from tests.support.models import ANSWER, BRIDGED, DIRECT, ENGLISH, QUESTION
from translator.cancellation import Cancellation
from translator.models.cache import SentenceCache
from translator.models.loaded import LoadedModel
from translator.models.pool import OVERHEAD_BYTES

ROOM_FOR_TWO = 2 * OVERHEAD_BYTES // 10**6 + 5


def step(translator, source, target):
    return translator.route(source, target).direct.steps[0]


def test_the_least_recently_used_model_is_freed(german_french_hub, make_translator):
    translator = make_translator(memory_mb=ROOM_FOR_TWO)
    engines = {}
    for pair in [("de", "fr"), ("de", "en"), ("de", "fr"), ("en", "fr")]:
        with translator._library.open(step(translator, *pair)) as model:
            engines[pair] = weakref.ref(model.backend)
    assert translator._library.pool.loaded() == ["opus-mt-de-fr.int8.v2", "opus-mt-en-fr.int8.v2"]
    assert [pair for pair, engine in engines.items() if engine() is None] == [("de", "en")]


def test_callers_at_once_are_served_with_no_room_in_memory_or_on_disk(german_french_hub, make_translator):
    translator = make_translator(memory_mb=0, disk_mb=0)
    with ThreadPoolExecutor(6) as callers:
        results = list(callers.map(lambda _: translator.compare(QUESTION, "fr", "de"), range(12)))
    assert {(result.direct.text, result.bridged.text) for result in results} == {(DIRECT[0], BRIDGED[0])}
    assert translator._library.pool.loaded() == []


def test_the_disk_budget_holds_once_models_are_idle(german_french_hub, make_translator):
    translator = make_translator(memory_mb=0, disk_mb=0)
    translator.compare(QUESTION, "fr", "de", route="direct")
    translator.translate(QUESTION, "en", "de")
    assert [entry.model for entry in translator._library.store.entries()] == ["Helsinki-NLP/opus-mt-de-en"]


def test_a_sentence_is_translated_once_and_never_written_down(german_french_hub, make_translator, monkeypatch):
    seen, search = [], LoadedModel.search

    def noting(model, step, text, **options):
        seen.append(text)
        return search(model, step, text, **options)

    monkeypatch.setattr(LoadedModel, "search", noting)
    translator = make_translator()
    translator.compare(f"{QUESTION} {QUESTION}", "fr", "de", route="bridged")
    assert translator.translate(f"{QUESTION} {ANSWER}", "en", "de").text == " ".join(ENGLISH)
    assert seen == [QUESTION, ENGLISH[0], ANSWER]
    files = [path for path in translator.settings.home.rglob("*") if path.is_file()]
    assert files
    assert not [path for path in files if QUESTION.encode() in path.read_bytes()]


def test_the_cache_is_bounded_by_its_text_and_keeps_scopes_apart():
    cache, long = SentenceCache(characters=1_000), "a" * 800
    for text in ("b", "c", long):
        cache.put("one", text, text.upper())
    assert [cache.get("one", text) for text in ("b", "c", long)] == [None, None, long.upper()]
    cache.put("one", long * 2, "too large")
    assert (cache.get("two", long), cache.get("one", long * 2)) == (None, None)


def test_a_request_that_is_given_up_stops_waiting_for_another_s_download(german_french_hub, make_translator):
    gate, translator = german_french_hub.hold("opus-mt-de-fr"), make_translator()
    with ThreadPoolExecutor(1) as other:
        downloading = other.submit(translator.compare, QUESTION, "fr", "de", route="direct")
        assert german_french_hub.half_sent.wait(60)
        cancellation, seen = Cancellation(), []

        def give_up(progress):
            seen.append(progress.label)
            cancellation.cancel()

        with (
            pytest.raises(CancelledError),
            translator._library.open(step(translator, "de", "fr"), give_up, cancellation),
        ):
            pass
        assert (seen[0], downloading.done()) == ("Downloading opus-mt-de-fr", False)
        gate.set()
        assert downloading.result().text == DIRECT[0]


def test_a_text_is_served_while_another_s_model_downloads(german_french_hub, make_translator):
    gate, translator = german_french_hub.hold("opus-mt-de-fr"), make_translator()
    with ThreadPoolExecutor(1) as other:
        downloading = other.submit(translator.compare, QUESTION, "fr", "de", route="direct")
        assert german_french_hub.half_sent.wait(60)
        served = translator.compare(QUESTION, "fr", "de", route="bridged").text, downloading.done()
        gate.set()
    assert served == (BRIDGED[0], False)
