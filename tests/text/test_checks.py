"""The check lets good translations pass, and objects to changed values."""

import gzip
import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from translator.text import checks
from translator.text.numbers import find_numbers, written_for
from translator.text.quantities import with_source_values


def warnings(pair, source, output):
    return [fault.warning for fault in checks.check(source, output, tuple(pair.split("-")))]


@pytest.mark.parametrize(
    ("pair", "source", "output"),
    [
        ("zh-en", "会议将于12月11日举行。", "The meeting will be held on December 11."),
        ("en-de", "It costs $2,000.", "Es kostet zweitausend Dollar."),
        ("en-fi", "He paid $2,000.", "Hän maksoi 2 000 dollaria."),
        ("de-en", "Wir waren 11 Leute.", "We were eleven people."),
        ("en-ru", "With 3 friends.", "С тремя друзьями."),
        ("en-de", "We meet at 9:30.", "Wir treffen uns um 09:30."),
        ("en-fr", "We meet at 3.30 pm.", "On se voit à 15 h 30."),
        ("en-de", "They won 2-1.", "Sie gewannen 2:1."),
        ("en-de", "It needs 35GB.", "Es braucht 35 GB."),
        ("en-ru", "An A4 sheet of 80 g and 30 cm.", "Лист А4 весом 80 г и длиной 30 см."),
        ("ja-en", "ＮＨＫは２０２０年に始めた。", "NHK began in 2020."),
        ("en-de", "No, no, no!", "Nein, nein, nein!"),
        ("ja-en", "約4億5000万ドルだ。", "It is about $450 million."),
        ("en-de", "It cost 3 billion euros.", "Es kostete 3 Milliarden Euro."),
        ("en-fi", "In the 19th century.", "1800-luvulla."),
        ("de-en", "Am 24.12.2020 kam er.", "He came on December 24, 2020."),
        ("en-de", "It is -5 degrees.", "Es sind minus 5 Grad."),
        ("en-hi", "It costs 100,000 rupees.", "इसकी कीमत 1,00,000 रुपये है।"),
        ("en-ar", "It is 2024.", "إنه عام ٢٠٢٤."),
        ("es-en", "Hay 1,500 personas.", "There are 1,500 people."),
        ("en-de", "Angela Merkel", "Angela Merkel"),
    ],
)
def test_a_good_translation_passes(pair, source, output):
    assert warnings(pair, source, output) == []


@pytest.mark.parametrize(
    ("pair", "source", "output", "warning"),
    [
        ("en-de", "I have 12 books.", "Ich habe 13 Bücher.", checks.NUMBERS),
        ("en-de", "I have 12 books.", "Ich habe Bücher.", checks.NUMBERS),
        ("en-de", "I have 2 books.", "Ich habe 7 Bücher.", checks.NUMBERS),
        ("de-en", "Es sind –12 °C.", "It is 12 °C.", checks.NUMBERS),
        ("en-fr", "The balance is -$250.", "Le solde est de 250$.", checks.NUMBERS),
        ("en-fr", "Pi is 3.142.", "Pi vaut 3142.", checks.NUMBERS),
        ("en-de", "Take .5 mg.", "Nimm 5 mg.", checks.NUMBERS),
        ("de-en", "Es kostet 1,759 Euro.", "It costs 1,759 euros.", checks.NUMBERS),
        ("en-de", "It is 1.5 m.", "Es sind 5,1 m.", checks.NUMBERS),
        ("en-de", "It cost 3 billion euros.", "Es kostete 3 Billionen Euro.", checks.NUMBERS),
        ("ja-en", "13万軒が停電した。", "13 million homes lost power.", checks.NUMBERS),
        ("en-de", "It is old.", "Es ist von 1847.", checks.NUMBERS),
        ("en-de", "Take 5 mg.", "Nimm 5 Münzen.", checks.MISSING),
        ("en-de", "It costs $20.", "Es kostet 20 Euro.", checks.MISSING),
        ("en-de", "Go to https://a.org/b now.", "Geh jetzt zu https://a.org/c.", checks.MISSING),
        ("en-de", "Order part A-1138 now.", "Bestelle jetzt Teil B-1138.", checks.MISSING),
        ("en-de", "I am very tired.", "I am very tired.", checks.UNTRANSLATED),
        (
            "de-fr",
            "Ich bin heute sehr müde und will schlafen.",
            "Heute bin ich sehr müde und will schlafen.",
            checks.UNTRANSLATED,
        ),
        ("zh-en", "我今天很累。", "我今天很累。", checks.UNTRANSLATED),
    ],
)
def test_a_fault_is_named(pair, source, output, warning):
    assert warnings(pair, source, output) == [warning]


@pytest.mark.parametrize(
    ("pair", "source", "output", "mended"),
    [
        ("de-en", "Es sind –12 °C.", "It is 12 °C.", "It is -12 °C."),
        ("en-de", "It is -$250.", "Es sind $250.", "Es sind -$250."),
        ("en-fr", "Pi is 3.142.", "Pi vaut 3142.", "Pi vaut 3,142."),
        ("de-en", "1,759 Euro für 2.500 Liter", "1,759 euros for 2.500 litres", "1.759 euros for 2,500 litres"),
        ("de-en", "Nur 1.759,50 Euro", "Only 1759,50 euros", "Only 1,759.50 euros"),
        ("en-de", "Take 2.5 mg.", "Nimm 2.5 mg.", "Nimm 2,5 mg."),
        ("en-de", "See Python 3.11, section 2.4.", "Siehe Python 3.11, Abschnitt 2.4.", None),
        ("de-en", "Um 9.30 auf 192.168.100.200.", "At 9:30 on 192.168.100.200.", None),
        ("en-de", "From 10 -12 people.", "Von 10 bis 12 Leuten.", None),
        ("en-ja", "1.5 million", "150万", None),
        ("en-de", "We meet at 10.30 in the park.", "Wir treffen uns um 10.30 im Park.", None),
        ("en-de", "Section 3.2 points to it.", "Abschnitt 3.2 verweist darauf.", None),
        ("en-de", "It took 2.5 hours.", "Es dauerte 2.5 Stunden.", "Es dauerte 2,5 Stunden."),
        ("de-en", "Er ist 1,80 m groß.", "He is 180 cm tall.", None),
        ("en-de", "1.2 km, or twelve minutes", "1,2 km oder 12 Minuten", None),
        ("en-de", "Use rgb(255,255,255).", "Nimm rgb(255,255,255).", None),
        ("de-en", "Lies Kapitel 1,2 und 3.", "Read chapters 1,2 and 3.", None),
        ("de-en", "Der Wert ist 1,2.", "The value is 1,2.", "The value is 1.2."),
        ("en-de", "It is -5 degrees.", "Es sind 5 Grad unter Null.", None),
        ("es-en", "Los niños –20 % en total– van.", "The children, 20 % in all, go.", None),
    ],
)
def test_copied_digits_get_their_value_back(pair, source, output, mended):
    assert with_source_values(source, output, tuple(pair.split("-"))) == (mended or output)


LANGUAGES = st.sampled_from(["en", "de", "fr", "cs", "ru", "ja", "hi", "fi"])


@given(st.integers(1, 10**10), st.integers(0, 4), st.booleans(), st.booleans(), LANGUAGES, LANGUAGES)
def test_a_number_keeps_its_value_through_any_languages(digits, places, is_grouped, is_negative, first, second):
    value = Decimal(digits).scaleb(-places)
    (english,) = find_numbers(f"{'-' * is_negative}{value:{',' * is_grouped}f}", "en")
    (between,) = find_numbers(written_for(english, first), first)
    (last,) = find_numbers(written_for(between, second), second)
    assert (last.values, last.is_negative) == ({value}, is_negative)


@given(st.text("0123456789.,:-–$ ٢万 mkg", max_size=30), st.text("0123456789.,:-–$ ٢万 mkg", max_size=30), LANGUAGES)
def test_a_text_has_its_own_numbers_and_mending_changes_no_digit(source, output, language):
    assert checks.NUMBERS not in warnings(f"{language}-{language}", f"a {source}", f"a {source}")
    mended = with_source_values(source, output, (language, "tlh"))
    assert [int(d) for d in re.findall("[1-9٢]", mended)] == [int(d) for d in re.findall("[1-9٢]", output)]


@pytest.mark.parametrize(
    ("source", "output"), [("He has 5 million.", "Er hat 500."), ("Just 2.5bn.", "Nur 25 Milliarden.")]
)
def test_the_same_digits_at_another_scale_are_another_number(source, output):
    assert checks.NUMBERS in warnings("en-de", source, output)


def test_the_check_is_public(starter):
    assert starter.check("I have 12 books.", "Ich habe 13 Bücher.", source="English", target="de") == [checks.NUMBERS]
    assert starter.check("I have 12 books.", "Ich habe zwölf Bücher.", source="en", target="de-AT") == []


def test_real_systems_output_passes(test_data):
    rates = []
    for path in (test_data / "corpora/outputs").glob("*.tsv.gz"):
        rows = [line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().split("\n")[1:-1:2]]
        rates.append(sum(bool(warnings(path.name[:5], *row)) for row in rows) / len(rows))
    assert (len(rates), sum(rates) / len(rates) < 0.008) == (17, True)


def test_a_garbled_second_copy_of_a_number_is_a_fault():
    (fault,) = checks.check("Ich habe 347 Hunde.", "I have 3400 dogs in 347.", ("de", "en"))
    assert fault.warning == checks.NUMBERS
