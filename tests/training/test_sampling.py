import copy
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from translator.training.sampling import Sampler, probabilities, weighted

SIZES = {("en", "de"): 8_100, ("fr", "de"): 1_900, ("en", "cs"): 400, ("de", "en"): 100}


class Numbered:
    """Each source says which direction and rows it is."""

    sizes, mean_target_length = SIZES, 5

    def get(self, direction, rows):
        return np.array([list(SIZES).index(direction), *rows]), np.zeros(sum(2 + row % 7 for row in rows))


def sampler(temperature=2, by="pair", seed=1, batch_tokens=200, joined=0):
    return Sampler(Numbered(), probabilities(SIZES, temperature, by), batch_tokens, seed, joined=joined, longest=20)


def draw(sampler, batches):
    return [tuple(source.tolist()) for _ in range(batches) for source, _ in sampler.next_batch()]


@pytest.mark.parametrize(
    ("temperature", "by", "weights"),
    [
        (1, "pair", [8_100, 1_900, 400, 100]),
        (2, "pair", [90, 1_900**0.5, 20, 10]),
        (1_000, "pair", [1, 1, 1, 1]),
        (2, "target", [81, 19, 20, 10]),
    ],
)
def test_the_drawn_frequencies_follow_the_temperature(temperature, by, weights):
    drawn = Counter(source[0] for source in draw(sampler(temperature, by), 1_000))
    assert [drawn[index] / drawn.total() for index in range(4)] == pytest.approx(
        np.divide(weights, sum(weights)), abs=0.01
    )


def test_a_weight_multiplies_a_directions_share():
    shares = {("en", "de"): 0.2, ("de", "en"): 0.2, ("fr", "de"): 0.6}
    assert weighted(shares, {"en-de": 7.5, "fr-de": 0.5}) == pytest.approx([0.75, 0.1, 0.15])


def test_no_row_comes_again_before_the_others_of_its_direction():
    drawing, drawn = sampler(), []
    while drawing.position.pool < 2:
        last = draw(drawing, 1)
        drawn += last
    counts = Counter(drawn[: -len(last)])
    for index, size in enumerate(SIZES.values()):
        times = [counts[index, row] for row in range(size)]
        assert max(times) - min(times) == 1


@settings(max_examples=20)
@given(st.integers(0, 250), st.integers(0, 9))
def test_the_order_depends_on_the_seed_and_resumes_from_any_position(stop, seed):
    whole, resumed = (sampler(seed=seed, batch_tokens=40, joined=0.2) for _ in range(2))
    draw(whole, stop)
    resumed.go_to(copy.deepcopy(whole.position))
    assert draw(resumed, 120) == draw(whole, 120) != draw(sampler(seed=seed + 1, batch_tokens=40), 120)


def test_batches_go_by_tokens_and_joined_examples_fit():
    drawing = sampler(joined=0.3)
    batches = [drawing.next_batch() for _ in range(300)]
    padded = [len(batch) * max(len(target) for _, target in batch) for batch in batches]
    assert max(padded) <= 200 < 1.1 * sum(len(target) for batch in batches for _, target in batch) / 300
    assert 8 < max(len(target) for batch in batches for _, target in batch) <= 20
