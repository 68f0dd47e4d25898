import gc
import pickle
from dataclasses import asdict, replace

import pytest

from tests.support.models import ANSWER, BRIDGED, DIRECT, ENGLISH, QUESTION
from translator.cli.translate import translate
from translator.engine.batches import ScoringBatch
from translator.errors import ModelError
from translator.formats.text import parse
from translator.models.library import Library
from translator.progress import silent
from translator.results import Sentence
from translator.routing.routes import Route
from translator.text.politeness import address_in
from translator.translation import recommendation
from translator.translation.document import split_document

DOG, WRONG = "J'ai un chien.", "Nous aimons la musique."


@pytest.fixture
def scored(monkeypatch):
    pairs, add = [], ScoringBatch.add

    def noting(batch, scorings):
        pairs.extend((scoring.source, target) for scoring in scorings for target in scoring.targets)
        add(batch, scorings)

    monkeypatch.setattr(ScoringBatch, "add", noting)
    return pairs


def recommend(starter, text, *versions):
    space = replace(starter._shared, scope=object())
    return recommendation.recommend(
        [split_document(parse(text), "de")], [[version] for version in versions], space, silent
    )[0]


def choose(starter, direct, bridged, *, flagged=(), weak=None, source="Ich habe einen Hund.", english="I have a dog."):
    """Among candidates that are given, with the starter as the judge of both routes."""
    real = starter.compare("Hallo.", "fr", "de")
    rivals = []
    for route, text, between in ((real.direct, direct, None), (real.bridged, bridged, english)):
        steps = [replace(s, card=replace(s.card, weakness="is poor")) if text == weak else s for s in route.steps]
        sentence = Sentence(source, text, between, ("It loops.",) * (text in flagged))
        rivals.append(replace(route, text=text, sentences=(sentence,), steps=tuple(steps)))
    return recommend(starter, source, *rivals).text


def test_the_translation_that_the_models_believe_wins_on_either_side(starter):
    assert choose(starter, DOG, WRONG) == choose(starter, WRONG, DOG) == DOG


def test_a_sentence_that_failed_a_check_loses_unless_both_did(starter):
    assert choose(starter, DOG, WRONG, flagged=[DOG]) == choose(starter, WRONG, DOG, flagged=[DOG]) == WRONG
    assert choose(starter, WRONG, DOG, flagged=[DOG, WRONG]) == DOG


@pytest.mark.parametrize(("source", "wanted"), [("Hast du einen Hund?", 0), ("Haben Sie einen Hund?", 1)])
def test_the_version_that_keeps_the_sources_politeness_wins_against_a_likelier_one(starter, source, wanted):
    versions = ["As-tu un chien ?", "Avez-vous un chien ?"]
    versions[wanted] = versions[wanted].replace("chien", "piano")
    for order in (versions, versions[::-1]):
        assert choose(starter, *order, source=source, english="Do you have a dog?") == versions[wanted]


@pytest.mark.parametrize(
    ("language", "text", "address"),
    [
        ("fr", "Venez ici.", "formal"),
        ("fr", "M. Sanchez a changé de ton à Suez.", None),
        ("es", "No existe un día triste.", None),
        ("ru", "Это лишь начало.", None),
        ("ru", "Что ты знаешь?", "informal"),
        ("de", "Sie ist bei euch.", None),
    ],
)
def test_only_forms_of_address_count(language, text, address):
    assert address_in(text, language) == address


def test_a_weak_route_wins_only_against_a_failed_check(starter):
    assert choose(starter, DOG, WRONG, weak=DOG) == WRONG
    assert choose(starter, DOG, WRONG, weak=DOG, flagged=[WRONG]) == DOG


def test_models_do_not_score_markup_or_what_they_cannot_spell(starter, scored):
    wrong, dog = (text.replace(" ", f" https://example.org/{'x' * 2_000} ", 1) for text in (WRONG, DOG))
    assert choose(starter, wrong, dog) == dog
    assert max(len(pieces) for pair in scored for pieces in pair) < 20
    scored.clear()
    assert (choose(starter, "我有一只狗。", DOG), scored) == ("我有一只狗。", [])


def test_a_sentence_too_long_to_score_goes_to_the_first_route(starter):
    long = "un chien et " * 300
    assert choose(starter, long, DOG) == long


def test_it_is_chosen_by_sentence_among_any_number_of_routes_and_keeps_the_layout(starter):
    source = "- Ich habe einen Hund.\n\n- Wir lieben Musik.\n"
    real = starter.compare(source, "fr", "de")

    def saying(route, text):
        return replace(route, sentences=tuple(replace(sentence, text=text) for sentence in route.sentences))

    best = recommend(
        starter, source, saying(real.direct, "Il pleut."), saying(real.direct, WRONG), saying(real.bridged, DOG)
    )
    assert best.text == f"- {DOG}\n\n- {WRONG}\n"


def test_it_costs_nothing_until_it_is_read_and_then_once(german_french_hub, make_translator, scored):
    translator = make_translator()
    for route in ("direct", "bridged"):
        assert (
            translator.compare(QUESTION, "fr", "de", route=route).text
            == {"direct": DIRECT, "bridged": BRIDGED}[route][0]
        )
    first, second = translator.compare_many([QUESTION, ANSWER], "fr", "de")
    assert ("Comparison(source=" in repr(first), DIRECT[0] in repr(first), scored) == (True, True, [])
    assert first.text in (DIRECT[0], BRIDGED[0])
    count = len(scored)
    assert second.text == translator.translate(ANSWER, "fr", "de").text
    assert len(scored) == count > 0


def test_a_result_can_be_pickled_and_outlives_its_translator_and_its_models(
    german_french_hub, make_translator, monkeypatch
):
    result = make_translator().compare(QUESTION, "fr", "de")
    gc.collect()

    def gone(*_):
        raise ModelError("It was removed.")

    monkeypatch.setattr(Library, "open", gone)
    copy = pickle.loads(pickle.dumps(result))
    assert (asdict(copy)["text"], copy.bridged.english) == (DIRECT[0], ENGLISH[0])


def test_the_command_scores_nothing_for_both_routes_and_warns_only_of_what_it_prints(
    starter, learnt, scored, monkeypatch, capsys
):
    monkeypatch.setattr("translator.cli.translate.Translator", lambda: learnt)
    learnt._shared.picks.__init__()
    translate(["fr"], ANSWER, route="both")
    direct, bridged = capsys.readouterr().out.splitlines()[1::3]
    assert (direct != bridged, scored) == (True, [])

    result = starter.compare("Hallo. Danke.", "fr", "de")

    def flagged(route, *numbers):
        sentences = [replace(s, warnings=("It loops.",) * (n in numbers)) for n, s in enumerate(route.sentences, 1)]
        return replace(route, sentences=tuple(sentences), model_warnings=())

    faulty = replace(result, direct=flagged(result.direct, 1, 2), bridged=flagged(result.bridged, 2))
    assert faulty.warnings == ("Sentence 2: It loops.",)


def test_beside_a_sound_route_the_weak_one_is_not_even_downloaded(german_french_hub, make_translator, monkeypatch):
    monkeypatch.setattr(Route, "is_weak", property(lambda route: len(route.steps) == 1))
    result = make_translator().translate(QUESTION, "fr", "de")
    assert (result.text, result.direct) == (BRIDGED[0], None)
