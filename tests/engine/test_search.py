"""What the search can be asked for, on each back end."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.models import DIRECT, QUESTION, answer
from translator.engine.batches import search_all
from translator.engine.constraints import Constraints
from translator.engine.onnx import decoder
from translator.routing.cards import ModelCard
from translator.routing.routes import Step

SISTER, DOG = "Meine Schwester hat ein neues Auto gekauft.", "Ich habe einen Hund."


@pytest.fixture(scope="module", params=["int8", "transformers"])
def model(request, starters):
    return starters[request.param]


@pytest.fixture(scope="module")
def search(model, to_french):
    def run(text, *, with_attention=False, is_wide=False, **rules):
        constraints = Constraints(**rules) if rules else None
        options = {"constraints": constraints, "with_attention": with_attention, "is_wide": is_wide}
        return answer(model.search(to_french, text, **options))

    return run


def contains(pieces, phrase):
    return any(pieces[start : start + len(phrase)] == phrase for start in range(len(pieces)))


def test_scoring_a_translation_gives_what_the_search_gave_it(model, search, to_french):
    best = search(SISTER, with_attention=True)[0]
    targets = [best.pieces[:-1], model.target("Il pleut beaucoup.")]
    same, unrelated = answer(model.score(to_french, SISTER, targets, with_attention=True))
    assert same.pieces == best.pieces
    assert same.log_probs == pytest.approx(best.log_probs, abs=0.05)
    assert np.allclose(same.attention, best.attention, atol=0.02)
    assert sum(unrelated.log_probs) < sum(same.log_probs) - 10


def test_attention_finds_a_word_s_counterpart(model, search, to_french):
    best = search(SISTER, with_attention=True)[0]
    source = model.tokenizer.encode(SISTER, to_french.token)
    written = [model.tokenizer.target_pieces[piece] for piece in best.pieces]
    assert np.allclose(best.attention.sum(axis=2), 1, atol=1e-4)
    assert source[best.attention[written.index("▁voiture"), -1, 1:-1].argmax() + 1] == "▁Auto"


def test_a_prefix_is_kept_and_the_rest_follows_from_it(model, search):
    free = model.text(search(SISTER)[0])
    best = search(SISTER, prefix=model.target("Oui, ma"))[0]
    assert (free.startswith("Oui, ma"), model.text(best).startswith("Oui, ma ")) == (False, True)
    assert len(set(model.text(best).split()[2:]) & set(free.split())) >= 2
    assert (best.is_complete, len(best.log_probs)) == (True, len(best.pieces))


def test_a_banned_phrase_is_avoided_though_its_first_word_is_free(model, search):
    first, second = model.text(search(SISTER)[0]).split()[1:3]
    found = search(SISTER, banned=(model.target(f"{first} {second}"),), is_wide=True)
    assert not [one for one in found if f"{first} {second} " in model.text(one)]
    assert [one for one in found if first in model.text(one)]


def test_a_required_phrase_stands_in_the_sentence_and_is_not_appended(model, search):
    best = search("Ich habe gestern einen Hund im Park gesehen.", required=(model.target("petit chien"),))[0]
    before, _, after = model.text(best).partition("petit chien")
    assert (best.is_complete, len(before.split()) > 1, len(after.split()) > 1) == (True, True, True)


WORDS = ["chien", "un", "J'ai", "maison rouge", "Ouagadougou", "de la", "chat", "."]


@settings(max_examples=15)
@given(words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=5, unique=True), cut=st.integers(0, 3))
def test_any_phrases_are_banned_and_required_together(model, search, words, cut):
    required, banned = (tuple(map(model.target, some)) for some in (words[:cut], words[cut:]))
    for found in search(DOG, required=required, banned=banned):
        assert all(contains(found.pieces, phrase) for phrase in required)
        assert not any(contains(found.pieces, phrase) for phrase in banned)


def test_constraints_hold_for_their_own_sentence_of_a_batch(model, to_french):
    plain = model.search(to_french, DOG).item
    usual, added = search_all(model.backend, [plain])[0][0].pieces[-3:-2], model.target("Ouagadougou")
    rules = [Constraints(banned=(usual,)), None, Constraints(required=(added,))]
    banned, free, required = (
        b[0].pieces for b in search_all(model.backend, [replace(plain, constraints=r) for r in rules])
    )
    assert [contains(pieces, usual) for pieces in (banned, free)] == [False, True]
    assert [contains(pieces, added) for pieces in (banned, free, required)] == [False, False, True]


def test_a_piece_that_the_output_layer_lacks_can_be_forced_and_scored(tiny, load_converted):
    model, step = (
        load_converted(tiny("opus-mt-de-fr"), "int8"),
        Step(ModelCard("tiny", ("de",), ("fr",), None), "de", "fr"),
    )
    name = model.tokenizer.vocabulary["▁Bushaltestelle"]
    assert not model.backend._model.is_in_output[name]
    for rules in (Constraints(prefix=(name,)), Constraints(required=((name,),))):
        best = answer(model.search(step, QUESTION, constraints=rules))[0]
        assert "Bushaltestelle" in model.text(best)
        assert -40 < best.log_probs[best.pieces.index(name)] < -3
    plain, forced = answer(model.score(step, QUESTION, [model.target(DIRECT[0]), (name,)]))
    assert (plain.log_probs[0] > -0.1, forced.log_probs[0] < -3) == (True, True)


def test_what_is_not_asked_for_is_not_computed(starters, to_french, monkeypatch):
    asked, call = set(), decoder.OnnxDecoder._call

    def noting(self, inputs, outputs):
        asked.update([*outputs, inputs["best"].item()])
        return call(self, inputs, outputs)

    monkeypatch.setattr(decoder.OnnxDecoder, "_call", noting)
    monkeypatch.delattr(decoder._Prediction, "log_probs_of")
    monkeypatch.delattr(decoder._Prediction, "attention")
    assert answer(starters["int8"].search(to_french, SISTER))[0].attention is None
    assert asked == {"log_probs", "columns", "hidden", 5}


def test_hypotheses_far_behind_are_left_to_a_wide_search(starters, to_french):
    model = starters["int8"]
    narrow, wide = (answer(model.search(to_french, DOG, is_wide=is_wide)) for is_wide in (False, True))
    assert (len(narrow), len(wide), narrow[0].pieces) == (1, 4, wide[0].pieces)


def test_avoiding_repeats_allows_no_three_pieces_twice(model, search):
    text = "Ich habe einen Hund, ich habe einen Hund und ich habe einen Hund."

    def repeats(found):
        triples = [found.pieces[start : start + 3] for start in range(len(found.pieces) - 2)]
        return len(triples) - len(set(triples))

    assert repeats(search(text)[0]) > 0 == repeats(search(text, avoids_repeats=True)[0])


def test_an_empty_phrase_and_a_prefix_past_the_positions_are_refused(model, search):
    with pytest.raises(ValueError, match="phrase is empty"):
        search(DOG, required=((),))
    with pytest.raises(ValueError, match="do not fit 512 positions"):
        search(DOG, prefix=model.target("chien") * 600)
