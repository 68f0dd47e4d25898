import os
import re
import subprocess
import sys

import pytest

from tests.support.models import ANSWER, BRIDGED, DIRECT, ENGLISH, QUESTION, SPANISH, VIA_SPANISH
from translator.engine.onnx.decoder import OnnxDecoder
from translator.errors import InputError, NoRouteError, TranslatorError, UnknownLanguageError
from translator.translation.route import FAILED


@pytest.mark.parametrize("engine", ["onnxruntime", "transformers"])
def test_both_routes_keep_sentences_and_layout(german_french_hub, make_translator, engine):
    result = make_translator(engine=engine).compare(f" {QUESTION}\n\n{ANSWER}\n", target="French")
    assert (result.source.language, result.target) == ("de", "fr")
    assert result.direct.text == " {}\n\n{}\n".format(*DIRECT)
    assert result.bridged.text == " {}\n\n{}\n".format(*BRIDGED)
    assert (result.direct.english, result.bridged.english) == (None, " {}\n\n{}\n".format(*ENGLISH))
    for route in (result.direct, result.bridged):
        assert [sentence.source for sentence in route.sentences] == [QUESTION, ANSWER]
        assert route.seconds > 0


def test_one_route_fetches_only_its_own_model(german_french_hub, make_translator):
    assert make_translator().compare(QUESTION, target="fr", route="direct").text == DIRECT[0]
    assert {model for _, model, _ in german_french_hub.requests} == {"opus-mt-de-fr"}


def test_the_bridge_is_any_language(learnt):
    bridged = learnt.compare(f"{QUESTION}\n{ANSWER}", "fr", via="Spanish").bridged
    assert (bridged.via, bridged.english) == ("es", None)
    assert (bridged.intermediate, bridged.text) == ("\n".join(SPANISH), "\n".join(VIA_SPANISH))
    assert [step.card.name for step in learnt.route("de", "fr", via="es").bridged.steps] == [
        "opus-mt-de-es",
        "opus-mt-es-fr",
    ]
    assert learnt.translate(QUESTION, "fr", via="es").text in (DIRECT[0], VIA_SPANISH[0])
    usual = learnt.compare(QUESTION, "fr").to_dict()["bridged"]
    assert [usual[field] for field in ("via", "intermediate", "english")] == ["en", ENGLISH[0], ENGLISH[0]]
    assert learnt.compare("12", "fr", "de", via="es").bridged.via == "es"


@pytest.mark.parametrize(("via", "cause"), [("de-AT", "German is the source"), ("ja", "German straight into Japanese")])
def test_a_chosen_bridge_that_cannot_be_is_never_passed_over_in_silence(starter, via, cause):
    result = starter.compare(QUESTION, "fr", via=via)
    assert (bool(result.direct), result.bridged, cause in result.notes[0]) == (True, None, True)
    with pytest.raises(UnknownLanguageError):
        starter.compare(QUESTION, "fr", via="Spanisch!")


def test_with_english_at_one_end_there_is_a_bridge_only_through_another_language(starter):
    result = starter.compare(QUESTION, "en")
    assert (result.text, result.bridged, result.notes) == (result.direct.text, None, ())
    assert [step.target for step in starter.compare(QUESTION, "en", via="fr").bridged.steps] == ["fr", "en"]
    with pytest.raises(NoRouteError, match="English is the target"):
        starter.compare(QUESTION, "en", route="bridged")


def test_a_sentence_longer_than_the_model_s_positions_is_translated_whole(starter):
    clauses = [f"Tom has {number} books" for number in range(120, 240)]
    (sentence,) = starter.translate(" and ".join(clauses), "de", "en").direct.sentences
    numbers = list(map(int, re.findall(r"\d+", sentence.text)))
    assert set(numbers) >= set(range(120, 240))
    assert len(numbers) == 120 or sentence.warnings  # A number that the model adds must be flagged.


def test_each_of_many_texts_has_its_own_language(starter):
    texts = ["Ich habe einen Hund.", "", "J'ai un chien et un chat.", "Ich bin müde."]
    results = starter.compare_many(texts, "en")
    assert [result.source.language for result in results] == ["de", None, "fr", "de"]
    assert [result.text for result in results] == [starter.compare(text, "en").text for text in texts]
    assert len({result.text for result in results} - set(texts)) == 3


def test_a_text_in_the_target_language_is_not_lost_beside_one_that_cannot_be_served(starter):
    italian = "Ieri sera abbiamo mangiato una pizza."
    kept, refused = starter.compare_many([QUESTION, italian], "de")
    assert (kept.text, kept.error, refused.text, type(refused.error)) == (QUESTION, None, italian, NoRouteError)
    with pytest.raises(NoRouteError, match="Italian"):
        starter.compare_many(["", italian], "de")


def test_unknown_languages_and_unreachable_pairs_are_named(make_translator):
    translator = make_translator()
    with pytest.raises(UnknownLanguageError, match="'Frensh'"):
        translator.compare(QUESTION, "Frensh")
    with pytest.raises(NoRouteError, match=r"into Quechua.*TRANSLATOR_MODELS"):
        translator.compare(QUESTION, "qu")


UNTOUCHED = """
import atexit, ctypes, logging, os, signal, sys, threading
def state():
    handlers = logging.root.handlers[:], signal.getsignal(signal.SIGINT)
    return dict(os.environ), threading.active_count(), handlers, sys.getswitchinterval()
before, calls, register = state(), [], atexit.register
atexit.register = lambda hook, *a, **k: calls.append(hook.__module__) or register(hook, *a, **k)
sys.addaudithook(lambda event, given: event == "ctypes.dlsym" and calls.append(given[1]))
from translator import Settings, Translator
t = Translator(Settings(home=sys.argv[1]))
t.route("de", "fr", via="es")
print(state() == before, [call for call in calls if call.startswith(("translator", "mall"))], os.listdir(sys.argv[1]))
print({"torch", "transformers", "gradio", "onnxruntime"} & set(sys.modules))
"""


def test_importing_building_and_planning_change_nothing_and_reach_nobody(hub, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    output = subprocess.check_output([sys.executable, "-c", UNTOUCHED, tmp_path], text=True, env=environment)
    assert (output.splitlines(), hub.requests) == (["True [] []", "set()"], [])


@pytest.mark.parametrize("text", ["", "4711 🎉", "https://example.org/hello-there", "```\nprint('good morning')\n```"])
@pytest.mark.parametrize("source", [None, "de"])
def test_text_without_words_needs_no_model(hub, make_translator, text, source):
    translator = make_translator()
    assert translator.compare(text, "fr", source).text == text
    assert (hub.requests, translator._library.store.entries()) == ([], [])


def test_text_in_the_target_language_comes_back_with_a_note(starter):
    result = starter.compare(QUESTION, "de")
    assert (result.text, result.direct, result.notes) == (
        QUESTION,
        None,
        ("The text is already in German, so it is left as it is.",),
    )


def test_a_source_that_is_clearly_wrong_is_noted(starter):
    assert "set to French, but the text looks like German" in starter.compare(QUESTION, "en", "fr").notes[0]


@pytest.mark.parametrize("model_source", ["auto", "starter"])
def test_a_language_that_no_available_model_serves_is_refused_by_name(hub, make_translator, model_source):
    hub.status["*"] = 403
    with pytest.raises(TranslatorError, match="Italian"):
        make_translator(model_source=model_source).compare("Ieri sera abbiamo mangiato una pizza.", "fr")


def test_a_doubtful_line_follows_the_lines_around_it(starter):
    assert starter.detect("Tom!").language != "de"
    lines = [QUESTION, ANSWER, "Ich habe einen Hund.", "Wir essen Brot.", "Tom!", "J'ai un chien et un chat."]
    assert [result.source.language for result in starter.compare_many(lines, "en")] == ["de"] * 5 + ["fr"]


def test_half_a_character_and_misshapen_choices_are_named(starter):
    with pytest.raises(InputError, match="half a character"):
        starter.compare("Hallo \ud83d", "fr")
    for models in ({"direct": "starter"}, {"bridge": ["starter"]}):
        with pytest.raises(InputError, match="as lists"):
            starter.compare(QUESTION, "fr", models=models)


def test_a_doubtful_guess_without_a_model_gives_way_to_a_close_runner_up(starter):
    assert starter.detect("Está cansado").language == "pt"
    result = starter.compare("Está cansado", "en")
    assert (result.source.language, result.notes) == (
        "es",
        ("Read as Spanish. It may be Portuguese, which no model serves.",),
    )


def test_a_sentence_that_the_model_fails_on_is_flagged_and_fails_no_other(
    german_french_hub, make_translator, monkeypatch, caplog
):
    translator, encode = make_translator(), OnnxDecoder.encode
    with translator._library.open(step := translator.route("de", "fr").direct.steps[0]) as model:
        poisoned = model.search(step, ANSWER).item.source

    def with_nan(decoder, sources):
        rows = encode(decoder, sources)
        if poisoned in sources:
            decoder._arrivals[sources.index(poisoned) - len(sources)][0].fill(float("nan"))
        return rows

    monkeypatch.setattr(OnnxDecoder, "encode", with_nan)
    route = translator.compare(f"{QUESTION} {ANSWER}", "fr", "de", route="direct").direct
    assert (route.text, route.warnings) == (f"{DIRECT[0]} {ANSWER}", (f"Sentence 2: {FAILED}",))
    with pytest.raises(TranslatorError, match="fault of its own"):
        translator.compare(ANSWER, "fr", "de", route="direct")
    assert ("FloatingPointError" in caplog.text, ANSWER in caplog.text) == (True, False)
    monkeypatch.setattr(OnnxDecoder, "encode", encode)
    assert translator.compare(ANSWER, "fr", "de", route="direct").text == DIRECT[1]
