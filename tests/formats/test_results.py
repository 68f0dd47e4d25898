"""Formats through the whole translator."""

import pytest

from translator import TranslatorError
from translator.text.marks import MARK, mark_for

GERMAN, ENGLISH = "Ich habe heute leider keine Zeit für dich.", "We will meet again at the station tomorrow morning."
FRENCH, RUSSIAN = "Je ne sais pas où nous allons dîner ce soir.", "Я не знаю, где он сейчас живёт и работает."


@pytest.mark.parametrize(
    ("format", "text", "opener"),
    [
        ("html", "<p>Ich habe einen <b>Hund</b> &amp; eine Katze.</p>", "<b>"),
        ("markdown", "- Ich habe einen [Hund](a).", "](a)"),
    ],
)
def test_every_part_of_a_result_has_the_real_markup(starter, format, text, opener):
    result = starter.compare(text, "fr", format=format, alternatives=True)
    texts = [result.text, result.bridged.english, *result.direct.alternatives]
    texts += [
        own
        for route in (result.direct, result.bridged)
        for s in route.sentences
        for own in (s.source, s.text, *s.alternatives)
    ]
    assert result.source.language == "de"
    assert result.direct.alternatives
    assert all(own.count(opener) == 1 and not MARK.search(own) for own in texts)


def test_the_format_decides_what_is_code(starter):
    text = f"{GERMAN}\n\n    {GERMAN}\n"
    assert GERMAN not in starter.translate(text, "en").text
    result = starter.translate(text, "en", format="markdown")
    assert result.text.endswith(f"\n\n    {GERMAN}\n")
    assert result.text.count(GERMAN) == 1
    with pytest.raises(TranslatorError, match="Unknown format 'pdf'"):
        starter.translate(text, "en", format="pdf")


@pytest.mark.parametrize(
    ("format", "left"),
    [
        ("text", "```\n{}\n```"),
        ("text", '{{"a": "{}"}}'),
        ("markdown", "    {}"),
        ("markdown", "Sag `{}` nun."),
        ("html", "<pre>{}</pre>"),
        ("html", "<!-- {}"),
    ],
)
def test_prose_that_is_left_is_named_and_code_is_not(starter, format, left):
    def notes(inside):
        return starter.translate(f"{GERMAN}\n\n{left.format(inside)}", "en", "de", format=format).notes

    assert notes("Das bleibt hier so stehen") == (
        "Text in code or markup is left untranslated: “Das bleibt hier so stehen”.",
    )
    assert notes("sudo apt install python3-venv") == ()


def test_a_text_whose_only_prose_is_in_code_says_so(starter):
    assert "“Das bleibt hier so stehen”" in starter.translate("```\nDas bleibt hier so stehen\n```", "en").notes[-1]


def test_a_typed_character_that_looks_like_a_mark_stays(starter):
    for format in ("text", "markdown", "html"):
        assert (
            mark_for(7, "open")
            in starter.translate(f"Ich {mark_for(7, 'open')} habe Zeit.", "en", "de", format=format).text
        )


@pytest.mark.parametrize(("target", "route"), [("en", "both"), ("es", "both"), ("es", "bridged")])
def test_each_paragraph_is_translated_from_its_own_language(starter, target, route):
    paragraphs = [GERMAN, FRENCH, GERMAN.replace("heute", "morgen"), ENGLISH, f"{GERMAN} {GERMAN}", RUSSIAN]
    result = starter.compare("\n\n".join(paragraphs), target, route=route)
    assert result.source.language == "de"
    assert "One paragraph is in French, and translated from that." in result.notes
    for translation in filter(None, (result.direct, result.bridged)):
        french, english, russian = translation.text.split("\n\n")[1::2]
        own = "bridged" if translation.via else "direct"
        assert french == starter.compare(FRENCH, target, "fr", route=own).text
        assert russian == starter.compare(RUSSIAN, target, "ru", route=own).text
        assert english == starter.compare(ENGLISH, target, "en", route="direct").text


def test_a_paragraph_that_only_the_starter_serves_brings_its_label(german_french_hub, make_translator):
    result = make_translator().compare(f"{GERMAN} {GERMAN} {GERMAN}\n\n{RUSSIAN}", "fr", route="direct")
    assert result.direct.steps[0].model.endswith("opus-mt-de-fr")
    assert [sentence.language for sentence in result.direct.sentences] == [None, None, None, "ru"]
    assert any("starter" in warning for warning in result.direct.model_warnings)


def test_a_sentence_is_shown_without_the_untranslated_text_of_its_attributes(starter):
    result = starter.compare(f'Ich habe <img alt="{GERMAN}"> einen Hund.', "en", format="html")
    outer, inner = result.direct.sentences
    assert '<img alt="…">' in outer.text
    assert f'<img alt="{inner.text}">' in result.text
