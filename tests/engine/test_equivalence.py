"""In float32, both back ends give what transformers does. Beside others, a sentence gets what it gets alone."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import families, reference
from translator.engine.batches import Scoring, ScoringBatch, SearchBatch, search_all
from translator.engine.constraints import Constraints
from translator.engine.onnx.backend import OnnxBackend
from translator.engine.search import Search
from translator.models.families import family_of
from translator.models.families.layers import ACTIVATIONS

pytestmark = pytest.mark.slow

MODELS = [
    *((families.marian, activation) for activation in ACTIVATIONS),
    *((families.m2m100, activation) for activation in ("relu", "gelu", "swish")),
    (families.nllb, "relu"),
    *((families.t5, activation) for activation in ("relu", "gelu", "gated-relu", "gated-silu")),
    (families.madlad, "gated-gelu"),
    (families.bert, "gelu"),
]


@pytest.mark.parametrize(("build", "activation"), MODELS)
def test_search_scores_and_attention_equal_those_of_transformers(build, activation, tmp_path, load_converted):
    folder = families.random_checkpoint(tmp_path, build, activation, seed=MODELS.index((build, activation)))
    family = family_of(folder)
    model, tokenizer = family.load(folder, attn_implementation="eager"), family.tokenizer(folder)
    backends = [family.backend(model, tokenizer, tokenizer.writable())]
    if family.converts:
        backends.append(load_converted(folder, "float32").backend)
        assert isinstance(backends[-1], OnnxBackend)
    opening = tuple(tokenizer.target_vocabulary[piece] for piece in tokenizer.opening(tokenizer.sample_token))
    sources = st.lists(st.sampled_from(tokenizer.writable()), min_size=1, max_size=24).map(tuple)

    @settings(max_examples=4)
    @given(st.lists(st.tuples(sources, st.integers(4, 14), st.integers(1, 5)), min_size=1, max_size=3))
    def check(cases):
        searches = [Search(*case, opening=opening, with_attention=True) for case in cases]
        expected = [reference.generate(model, tokenizer, search) for search in searches]
        for backend in backends:
            beams = search_all(backend, searches)
            assert [[found.pieces for found in beam] for beam in beams] == expected
            batch = ScoringBatch(backend)
            batch.add(scorings := [Scoring(s.source, (s.source[::-1], ()), opening, True) for s in searches])
            scored = batch.advance()
            for search, scoring, beam in zip(searches, scorings, beams, strict=True):
                for found in (beam[0], beam[-1], *scored[scoring]):
                    log_probs, attention = reference.read(model, tokenizer, search.source, opening, found.pieces)
                    assert found.log_probs == pytest.approx(log_probs, abs=2e-4)
                    assert np.allclose(found.attention, attention, atol=1e-4)

    check()


SENTENCES = [
    "Guten Morgen!",
    "Wo ist die Bushaltestelle?",
    "Meine Schwester arbeitet seit drei Jahren in einem Krankenhaus.",
    "Ich habe gestern ein Buch gekauft, aber ich habe es noch nicht gelesen.",
    "Wir essen heute Abend bei meinen Eltern, weil der Zug zu spät kommt und Tom sein Auto verkauft hat.",
    "Warum?",
]


@pytest.mark.parametrize("beam_size", [1, 4])
def test_the_starter_translates_as_transformers_does(starters, to_french, beam_size):
    theirs = starters["transformers"]
    searches = [Search(theirs.search(to_french, text).item.source, 60, beam_size) for text in SENTENCES]
    expected = [reference.generate(theirs.backend.model, theirs.tokenizer, search) for search in searches]
    for name in ("float32", "transformers"):
        beams = search_all(starters[name].backend, searches)
        assert [[found.pieces for found in beam] for beam in beams] == expected
        assert all(beam[0].is_complete for beam in beams)


@pytest.fixture(scope="module", params=["int8", "float32", "t5"])
def backend(request, starters, load_converted, tmp_path_factory):
    if request.param != "t5":
        return starters[request.param].backend
    folder = families.random_checkpoint(tmp_path_factory.mktemp("t5"), families.t5, "gated-gelu", seed=1)
    backend = load_converted(folder, "int8").backend
    assert isinstance(backend, OnnxBackend)
    return backend


@settings(max_examples=8)
@given(seed=st.integers(0, 1_000))
def test_no_bit_of_a_result_depends_on_who_comes_and_goes_beside_it(backend, seed):
    chance = random.Random(seed)

    def pieces(most):
        return tuple(chance.choices(range(5, 60), k=chance.randint(1, most)))

    def any_search():
        rules = Constraints(pieces(3), (pieces(2),), (pieces(2),)) if chance.random() < 0.2 else None
        shape = pieces(chance.choice([6, 20, 90])), chance.randint(8, 40), chance.choice([1, 4, 4, 7])
        return Search(*shape, chance.random() < 0.5, constraints=rules)

    searches = [any_search() for _ in range(8)]
    batch, waiting, found, dropped = SearchBatch(backend), list(searches), {}, searches[1]
    batch.add([waiting.pop(0), waiting.pop(0)])
    batch.advance(), batch.advance(), batch.drop(dropped)
    while len(found) < len(searches) - 1:
        if waiting and (chance.random() < 0.3 or len(found) + len(waiting) == len(searches) - 1):
            batch.add([waiting.pop() for _ in range(min(len(waiting), chance.randint(1, 3)))])
        found |= batch.advance()
    assert found == {search: search_all(backend, [search])[0] for search in searches if search != dropped}

    def score(scorings):
        batch = ScoringBatch(backend)
        batch.add(scorings)
        return batch.advance()

    scorings = [Scoring(search.source, (pieces(30), pieces(4))) for search in searches[:4]]
    assert score(scorings) == {scoring: score([scoring])[scoring] for scoring in scorings}
