import pytest

ENGLISH = "Dear Tom, this is the letter that I got from my sister yesterday, and I cannot read it at all."
GERMAN = "Ich habe heute leider keine Zeit für dich."
FRENCH = "Je ne sais pas où est mon chien."
FINNISH = "En tiedä, missä koirani on tänään."


def english(starter, text):
    return starter.translate(text, "en").text


@pytest.mark.parametrize("source", [None, "de"])
def test_only_the_foreign_paragraph_is_translated(starter, source):
    result = starter.translate(f"{ENGLISH}\r\n\r\n> {GERMAN}\r\n\r\n{ENGLISH}\r\n", "en", source)
    assert result.text == f"{ENGLISH}\r\n\r\n> {english(starter, GERMAN)}\r\n\r\n{ENGLISH}\r\n"
    assert result.source.language == "de"
    assert "2 paragraphs are in English, and left unchanged." in result.notes


def test_a_paragraph_that_no_model_serves_is_named_and_fails_nothing(starter):
    result = starter.translate(text := f"{ENGLISH} {ENGLISH}\n\n{FINNISH}", "en")
    assert result.text == text
    assert "One paragraph is in Finnish, and left unchanged." in result.notes


def test_a_third_language_is_named_where_the_source_is_set(starter):
    result = starter.translate(f"{GERMAN} {GERMAN} {GERMAN}\n\n{FRENCH}", "en", "de")
    assert "One paragraph is in French, and read as German." in result.notes


def test_a_source_that_is_set_to_the_target_is_believed(starter):
    assert starter.translate(text := f"{ENGLISH}\n\n{GERMAN}", "en", "en").text == text


def test_an_address_does_not_make_a_text_foreign(starter):
    text = f"{ENGLISH}\n\n{ENGLISH}\n\nBundesministerium für Wirtschaft und Energie\nScharnhorststraße 34\n10115 Berlin"
    assert english(starter, text) == text


def test_the_lines_around_a_quotation_are_translated(starter):
    result = starter.translate(
        f"{GERMAN}\n\n{GERMAN}\n\nBitte lies das:\n{ENGLISH} {ENGLISH}\nWas denkst du?", "en", "de"
    )
    assert [sentence.source for sentence in result.direct.sentences][2:] == ["Bitte lies das:", "Was denkst du?"]
