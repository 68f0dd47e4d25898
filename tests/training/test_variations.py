import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from translator.training.casual import casually
from translator.training.copying import with_copying


@given(st.integers(0, 10**6))
def test_a_copied_item_is_the_same_on_both_sides(seed):
    english, german = with_copying("Ask Tom about it.", "Frag Tom danach.", random.Random(seed))
    assert english.split()[1] == german.split()[1] != "Tom"
    english, russian = with_copying("Ask {him}.", "Спроси.", random.Random(seed))
    assert english.replace("Ask {him}.", "") == russian.replace("Спроси.", "") != ""


def test_symbols_are_among_what_is_copied():
    chance = random.Random(1)
    assert set("&/@%") <= set("".join(with_copying("Go.", "Geh.", chance)[1] for _ in range(300)))


@pytest.mark.parametrize(
    ("pair", "forms"),
    [
        (("Où es-tu ?", "¿Dónde estás?"), {("Où es-tu", "Dónde estás"), ("où es-tu", "dónde estás")}),
        (
            ("TV is dull.", "Телевизор скучен!"),
            {("TV is dull", "Телевизор скучен"), ("TV is dull", "телевизор скучен")},
        ),
        (("İyi mi?", "هل هو جيد؟"), {("İyi mi", "هل هو جيد"), ("iyi mi", "هل هو جيد")}),
        (("Stop. Now.", "Halt, sofort!"), {("Stop. Now.", "Halt, sofort!")}),
        (('He said "no."', "Er verneinte."), {('He said "no."', "Er verneinte.")}),
        (("?", "Wie?"), {("?", "Wie?")}),
    ],
)
def test_a_casual_pair_loses_its_end_marks_on_both_sides_or_on_neither(pair, forms):
    assert {casually(*pair, random.Random(seed)) for seed in range(20)} == forms
