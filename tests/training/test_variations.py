import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from translator.text.politeness import differ_in_politeness
from translator.training.casual import as_typed, casually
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


def test_a_phrase_is_typed_in_many_ways_and_only_its_source_is_misspelt():
    typed = {as_typed("¡Buenos días!", "Guten Morgen!", random.Random(seed)) for seed in range(300)}
    assert {target for _, target in typed} == {"Guten Morgen!", "Guten Morgen.", "Guten Morgen"}
    assert {("buenos dias", "Guten Morgen"), ("Buenos días.", "Guten Morgen.")} < typed
    words = {as_typed("мой", "mon", random.Random(seed)) for seed in range(300)}
    assert words == {("мой", "mon"), ("Мой", "Mon"), ("мой.", "mon."), ("Мой.", "Mon.")}


def test_a_question_never_becomes_a_statement():
    typed = {as_typed("Ça va ?", "¿Qué tal?", random.Random(seed))[1] for seed in range(100)}
    assert typed == {"¿Qué tal?", "Qué tal"}
    assert {as_typed("Allô ?", "Hello?", random.Random(seed))[1] for seed in range(100)} == {"Hello?"}


@pytest.mark.parametrize(
    ("pair", "first", "second", "differ"),
    [
        ("de-fr", "Hast du Zeit?", "Avez-vous le temps ?", True),
        ("de-fr", "Sie sind nett.", "Tu es gentil.", True),
        ("de-fr", "Nehmen Sie Platz!", "Prends place !", True),
        ("de-fr", "Sie liebt dich.", "Elle t'aime.", False),
        ("de-fr", "Sie hat ein Rendezvous.", "Elle a un rendez-vous chez lui.", False),
        ("de-fr", "Habt ihr Zeit?", "Avez-vous le temps ?", False),
        ("de-es", "Haben Sie Zeit?", "¿Tiene tiempo?", False),
        ("de-es", "Haben Sie Zeit?", "¿Tienes tiempo?", True),
        ("cs-ru", "Máte čas?", "Ты знаешь?", True),
        ("cs-ru", "Máte čas?", "У вас есть время?", False),
        ("de-en", "Haben Sie Zeit?", "Do you have time?", False),
    ],
)
def test_a_pair_differs_in_politeness_where_only_one_side_is_polite(pair, first, second, differ):
    assert differ_in_politeness(tuple(pair.split("-")), first, second) == differ
