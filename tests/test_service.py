import subprocess
import sys
import threading

import pytest

from tests.support.models import ANSWER, BRIDGED, DIRECT, ENGLISH, QUESTION
from translator.engine.onnx.decoder import OnnxDecoder
from translator.errors import InputError, NoRouteError, TranslatorError, UnknownLanguageError
from translator.pipeline import FAILED
from translator.progress import Progress
from translator.running import run_side_by_side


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


def test_with_english_at_one_end_there_is_no_bridge(starter):
    result = starter.compare("Ich habe einen Hund.", "en")
    assert (result.text, result.bridged, result.notes) == ("I have a dog.", None, ())
    with pytest.raises(NoRouteError, match="English is the target"):
        starter.compare(QUESTION, "en", route="bridged")


def test_a_sentence_longer_than_the_model_s_positions_is_translated_whole(starter):
    text = "I have a dog and " * 130 + "a cat"
    assert starter.translate(text, "de", "en").text.count("Hund") > 60


def test_each_of_many_texts_has_its_own_language(starter):
    results = starter.compare_many(["Ich habe einen Hund.", "", "J'ai un chien et un chat.", "Ich bin müde."], "en")
    assert [result.source.language for result in results] == ["de", None, "fr", "de"]
    assert [result.text for result in results] == ["I have a dog.", "", "I have a dog and a cat.", "I'm tired."]


def test_unknown_languages_and_unreachable_pairs_are_named(make_translator):
    translator = make_translator()
    with pytest.raises(UnknownLanguageError, match="'Frensh'"):
        translator.compare(QUESTION, "Frensh")
    with pytest.raises(NoRouteError, match=r"into Quechua.*TRANSLATOR_MODELS"):
        translator.compare(QUESTION, "qu")


def test_translating_imports_neither_torch_nor_gradio(starter):
    program = (
        "import sys; from translator import Settings, Translator;"
        "t = Translator(Settings(home=sys.argv[1], model_source='starter'));"
        "print(t.translate('Ich habe einen Hund.', 'en').text, {'torch', 'transformers', 'gradio'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", program, starter.settings.home], text=True)
    assert output == "I have a dog. set()\n"


def test_abandoned_translating_stops():
    resume, ended, windows = threading.Event(), threading.Event(), []

    def task(report, _):
        try:
            for window in range(5):
                report(Progress("Translating", window, 5, is_pause=True))
                windows.append(window)
                resume.wait(30)
        finally:
            ended.set()

    states = run_side_by_side([task])
    while not next(states)[0].progress:
        pass
    states.close()
    resume.set()
    assert ended.wait(30)
    assert windows == [0]


@pytest.mark.parametrize("text", ["", "4711 🎉", "https://example.org/hello-there", "```\nprint('good morning')\n```"])
@pytest.mark.parametrize("source", [None, "de"])
def test_text_without_words_needs_no_model(hub, make_translator, text, source):
    translator = make_translator()
    assert translator.compare(text, "fr", source).text == text
    assert (hub.requests, translator.library.store.entries()) == ([], [])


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


def test_a_fault_of_ours_in_one_route_leaves_the_other_and_logs_no_text(caplog):
    def broken(*_):
        raise ValueError(QUESTION)

    *_, (failed, done) = run_side_by_side([broken, lambda *_: ["result"]])
    assert ("ValueError" in str(failed.error), done.translations) == (True, ("result",))
    assert "ValueError" in caplog.text
    assert QUESTION not in caplog.text


def test_a_doubtful_guess_without_a_model_gives_way_to_a_close_runner_up(starter):
    assert starter.detect("De nada").language == "pt"
    result = starter.compare("De nada", "en")
    assert (result.source.language, result.notes) == (
        "es",
        ("Read as Spanish. It may be Portuguese, which no model serves.",),
    )


def test_a_sentence_that_the_model_fails_on_is_flagged_and_fails_no_other(
    german_french_hub, make_translator, monkeypatch, caplog
):
    translator, encode = make_translator(), OnnxDecoder.encode
    with translator.library.open(step := translator.route("de", "fr").direct.steps[0]) as model:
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
