import gc
import pickle
from dataclasses import asdict, replace
from itertools import pairwise

import pytest

from tests.support.models import ANSWER, BRIDGED, DIRECT, ENGLISH, QUESTION
from translator.cli.translate import translate
from translator.engine.batches import ScoringBatch
from translator.errors import ModelError
from translator.formats.text import parse
from translator.models.library import Library
from translator.results import Difference, Sentence
from translator.routing.routes import Route, Step, handicaps
from translator.translation.document import split_document
from translator.translation.jury import Jury
from translator.translation.sentence import surprise_at

DOG, WRONG = "J'ai un chien.", "Nous aimons la musique."


@pytest.fixture
def scored(monkeypatch):
    pairs, add = [], ScoringBatch.add

    def noting(batch, scorings):
        pairs.extend((scoring.source, target) for scoring in scorings for target in scoring.targets)
        add(batch, scorings)

    monkeypatch.setattr(ScoringBatch, "add", noting)
    return pairs


def jury(starter, text, *versions):
    rivals = {str(number): [version] for number, version in enumerate(versions)}
    return Jury([split_document(parse(text), "de")], rivals, "off", replace(starter._shared, scope=object()))


def recommend(starter, text, *versions):
    return jury(starter, text, *versions).recommended(0)


def as_if_written(starter, route, source, text, between=None, warnings=()):
    """With the surprise that the route's model has at it."""
    with starter._library.open(step := route.steps[-1]) as model:
        (surprise,) = starter._shared.scheduler.finish([surprise_at(model, step, between or source, text)])
    return Sentence(source, text, between, warnings, surprises=(surprise or 1,))


def trial(starter, direct, bridged, *, flagged=(), weak=None, source="Ich habe einen Hund.", english="I have a dog."):
    """Of candidates that are given, with the starter as the judge of both routes."""
    real = starter.compare("Hallo.", "fr", "de")
    rivals = []
    for route, text, between in ((real.direct, direct, None), (real.bridged, bridged, english)):
        steps = [replace(s, card=replace(s.card, weakness="is poor")) if text == weak else s for s in route.steps]
        sentence = as_if_written(starter, route, source, text, between, ("It loops.",) * (text in flagged))
        rivals.append(replace(route, text=text, sentences=(sentence,), steps=tuple(steps)))
    return jury(starter, source, *rivals)


def choose(*given, **options):
    return trial(*given, **options).recommended(0).text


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


@pytest.mark.parametrize(("source", "wanted"), [("Du bist meine Freundin.", 0), ("Du bist mein Freund.", 1)])
def test_the_version_that_keeps_the_sources_gender_wins_and_the_difference_is_named(starter, source, wanted):
    versions = ["Tu es mon amie.", "Tu es mon ami."]
    for order in (versions, versions[::-1]):
        verdict = trial(starter, *order, source=source, english="You are my friend.").verdict(0, 0)
        assert order[int(verdict.route)] == versions[wanted]
        assert verdict.reason == f"Keeps the source's {('feminine', 'masculine')[wanted]}"
        assert verdict.differences == (Difference("gender", tuple(text[10:-1] for text in order)),)


def test_each_kind_of_verdict(starter):
    def verdict(*versions, **options):
        found = trial(starter, *versions, **options).verdict(0, 0)
        return found.kind, found.reason

    assert verdict(DOG, WRONG) == ("better", "Both models prefer it")
    assert verdict(DOG, DOG) == ("same", "Both routes agree")
    assert verdict(DOG, DOG.replace(".", " !"), flagged=[DOG]) == ("better", "The other version failed a check")
    assert verdict(WRONG, "Il pleut depuis lundi.") == verdict(WRONG, WRONG) == ("neither", "Trust neither")
    # No model is shown an address, so these are exactly as likely.
    one, other = (DOG.replace("un", f"https://example.org/{name} un") for name in "ab")
    assert verdict(one, other) == ("too_close", "Too close to call")
    male = "Je suis étudiant."
    assert "seems masculine" in verdict(male, male, source="Ich bin Studentin.", english="I am a student.")[1]
    polite = trial(starter, "As-tu un chien ?", "Avez-vous un chien ?", source="Hast du einen Hund?").verdict(0, 0)
    assert polite.to_dict()["differences"] == [{"kind": "politeness", "words": ["tu", "vous"]}]


def test_confidence_tells_a_translation_from_a_wrong_word_and_from_an_invention(starter):
    def first(*versions):
        return trial(starter, *versions).translations["0"][0].sentences[0]

    right, wrong, invented = (first(text, DOG) for text in (DOG, "J'ai un piano.", "Je ne sais pas."))
    assert 1 > right.confidence > 0.8 > wrong.confidence > invented.confidence > 0
    assert (right.doubtful_words, wrong.doubtful_words) == ((), ("piano",))
    assert (right.is_doubtful, invented.is_doubtful) == (False, True)


def test_a_bad_rival_does_not_lower_a_sound_versions_confidence(starter):
    beside = trial(starter, DOG, "Il pleut depuis lundi.").translations["0"][0]
    alone = jury(starter, "Ich habe einen Hund.", beside).translations["0"][0]
    assert beside.sentences[0].confidence >= alone.sentences[0].confidence > 0.5


def test_a_fluent_sentence_that_owes_nothing_to_its_source_is_flagged_however_sure_its_model_was(learnt):
    """A model that has learnt two sentences by heart writes one of them, whatever it is given."""
    (invented,) = learnt.compare("Ich bin sehr mild.", "fr", "de", route="direct").direct.sentences
    assert (invented.text in DIRECT, invented.warnings, invented.surprises[0] < 0.1) == (True, (), True)
    assert invented.is_doubtful


def test_confidence_costs_nothing_until_it_is_read_and_then_only_that_of_its_part_of_a_long_text(starter, scored):
    result = starter.compare(" ".join(f"Tom hat {n} Äpfel." for n in range(2, 122)), "fr", "de", route="direct")
    assert (result.text, scored)[1] == []
    assert 0 < result.direct.sentences[-1].confidence < 1
    assert len(scored) == 3 * 20
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_a_poor_route_loses_to_a_weak_one_but_neither_by_rule_to_the_starter(starter):
    def route(model, *languages):
        return Route(tuple(Step(starter.models.card(model), *leg) for leg in pairwise(languages)))

    flan, t5 = "google/flan-t5-base", "google-t5/t5-small"
    assert handicaps([route(flan, "de", "fr"), route(flan, "de", "en"), route(t5, "en", "fr")]) == [2, 1, 0]
    assert handicaps([route("starter", "de", "fr"), route(flan, "de", "en", "fr")]) == [0, 0]


def test_a_weak_route_wins_only_against_a_failed_check(starter):
    assert choose(starter, DOG, WRONG, weak=DOG) == WRONG
    assert choose(starter, DOG, WRONG, weak=DOG, flagged=[WRONG]) == DOG


def test_models_do_not_score_markup_or_what_they_cannot_spell(starter, scored):
    wrong, dog = (text.replace(" ", f" https://example.org/{'x' * 2_000} ", 1) for text in (WRONG, DOG))
    assert choose(starter, wrong, dog) == dog
    assert max(len(pieces) for pair in scored for pieces in pair) < 20
    with starter._library.open(step := starter.compare("Hallo.", "fr", "de").direct.steps[0]) as model:
        task = surprise_at(model, step, "Ich habe einen Hund.", "我有一只狗。")
        assert starter._shared.scheduler.finish([task]) == [None]


def test_a_sentence_too_long_to_score_goes_by_its_own_model_alone(starter):
    result = trial(starter, "un chien et " * 300, DOG)
    assert result.verdict(0, 0).kind == "better"
    assert all(0 <= own[0].sentences[0].confidence <= 1 for own in result.translations.values())


def test_it_is_chosen_by_sentence_among_any_number_of_routes_and_keeps_the_layout(starter):
    source = "- Ich habe einen Hund.\n\n- Wir lieben Musik.\n"
    real = starter.compare(source, "fr", "de")

    def saying(route, text):
        return replace(
            route,
            sentences=tuple(as_if_written(starter, route, s.source, text, s.intermediate) for s in route.sentences),
        )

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
    learnt._shared.scores.__init__()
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
