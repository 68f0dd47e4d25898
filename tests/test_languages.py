from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from translator.errors import UnknownLanguageError
from translator.languages import is_right_to_left, language_name, parse_language, tag_of_code


@pytest.mark.parametrize(
    ("tag", "spellings"),
    [
        ("de", ["de", "deu", "ger", "DE", " German ", "german", "Deutsch", "allemand", "de-DE", "de_Latn"]),
        ("zh", ["zh", "zho", "cmn", "cmn_Hans", "zh-CN", "zhs", "Chinese", "Mandarin"]),
        ("zh-Hant", ["zh-Hant", "zh_hant", "cmn_Hant", "zht", "Traditional Chinese", "Chinese (Traditional)"]),
        ("pt-BR", ["pt-BR", "pt_br", "pob", "Brazilian Portuguese", "Portuguese (Brazil)"]),
        ("es-AR", ["es_AR", "ES-ar"]),
        ("nb", ["nb", "no", "nob", "nor", "Norwegian", "nb_NO"]),
        ("tl", ["tl", "tgl", "fil", "Tagalog"]),
        ("fa", ["fa", "fas", "pes", "Farsi", "Persian"]),
        ("he", ["he", "iw", "heb"]),
        ("yue", ["yue", "zh_yue", "Cantonese"]),
    ],
)
def test_every_spelling_gives_one_tag(tag, spellings):
    assert {parse_language(spelling) for spelling in spellings} == {tag}


@pytest.mark.parametrize("given_text", ["xx", "", "und", "mul", "jap", "x-foo", "qaa", "Elvish!", "../de", "d" * 5000])
def test_what_is_no_language_is_refused_by_name(given_text):
    with pytest.raises(UnknownLanguageError, match="translator languages") as refusal:
        parse_language(given_text)
    assert given_text[:20] in str(refusal.value)


def test_a_misspelt_name_is_not_taken_for_the_language_it_begins_with():
    with pytest.raises(UnknownLanguageError, match="Did you mean"):
        parse_language("Malayalm")


def test_every_code_of_the_catalogue_has_a_stable_tag_and_its_own_name(catalogue):
    cards = catalogue.models.values()
    tags = {tag_of_code(code) for card in cards for code in card.source_codes + card.target_codes}
    assert all(parse_language(tag) == tag for tag in tags)
    names = [language_name(tag) for tag in tags]
    assert len(set(names)) == len(names) > 1000
    assert not [name for name in names if "Unknown" in name]


def test_direction_follows_the_script():
    assert all(map(is_right_to_left, ["ar", "he", "fa", "ur", "ku-Arab"]))
    assert not any(map(is_right_to_left, ["de", "zh", "ku", "ar-Latn"]))


@given(st.text(max_size=12) | st.from_regex(r"[a-zA-Z]{1,4}([-_][a-zA-Z0-9]{1,5}){0,3}", fullmatch=True))
def test_any_input_is_refused_or_gives_a_fixed_point(text):
    tag = None
    with suppress(UnknownLanguageError):
        tag = parse_language(text)
    assert tag is None or (parse_language(tag) == tag and language_name(tag))
