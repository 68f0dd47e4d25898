import pytest

from translator.text.translating import NOT_BEGUN

DOG = "Ich habe einen Hund und zwei Katzen."


def test_words_are_linked_through_the_bridge_and_past_markup(starter):
    bridged = starter.compare(source := "Ich habe 12 <b>Bücher</b> für Tom.", "fr", "de").bridged
    texts = [source, bridged.english, bridged.text]
    own, *later = starter.inspector().counterparts(bridged.steps, texts)
    assert [source[word.start : word.end] for word in own] == ["Ich", "habe", "12", "Bücher", "für", "Tom"]
    for text, words in zip(texts[1:], later, strict=True):
        links = {text[word.start : word.end]: word.sources for word in words}
        assert (2 in links["12"], 5 in links["Tom"], 5 in links["12"]) == (True, True, False)


def test_each_other_word_can_begin_the_rest(starter):
    direct = starter.compare(DOG, "fr", "de").direct
    first, second, *_ = direct.text.split()
    words = starter.inspector().next_words(direct.steps[0], DOG, f"{first} ")
    assert words[0] == second
    assert len(set(words)) == len(words) > 2
    for word in words:
        result = starter.compare(DOG, "fr", "de", prefix=f"{first} {word}")
        assert all(route.text.startswith(f"{first} {word}") for route in (result.direct, result.bridged))
    assert starter.compare(DOG, "fr", "de").direct.text == direct.text


@pytest.mark.parametrize("kept", ["https://example.org/a_b", "{name}", "1 200"])
def test_a_prefix_may_hold_what_is_hidden_from_the_model(starter, kept):
    text = starter.compare(f"Tom hat {kept} gestern gesehen.", "fr", "de", prefix=f"Hier, {kept}").direct.text
    assert (text.replace("\u202f", " ").startswith(f"Hier, {kept}"), text.count(kept[-3:])) == (True, 1)


def test_a_prefix_holds_for_the_first_sentence_sets_its_address_and_warns_where_it_cannot_be_written(starter):
    first, second = starter.compare("Sie sind nett, wissen Sie. Danke.", "fr", "de", prefix="Tu").direct.sentences
    assert (first.text[:3], "vous" in first.text, second.text[:2] == "Tu") == ("Tu ", False, False)
    assert NOT_BEGUN in starter.compare(DOG, "fr", "de", prefix="你好").direct.sentences[0].warnings
