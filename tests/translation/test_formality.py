import json
import re

import pytest

from tests.support.models import QUESTION
from translator.errors import InputError
from translator.results import Sentence
from translator.text.politeness import address_in
from translator.translation import formality

LETTER = "Where do you live? You are very kind. I know your brother. Can you help me? Do you have a dog?"
# Independent of the product's rules.
PRONOUNS = {
    "cs": (r"vás|vám|vaš\w+|váš|jste|\w+te", r"tě|ti|tv\w+|jsi|(?!váš)\w+š"),
    "de": (r"Sie|Ihnen|Ihr\w*", r"[dD]u|dich|dir|dein\w*"),
    "es": (r"usted|su", r"[tT][uú]|te|[eE]res|[pP]uedes|[tT]ienes|vives"),
    "fr": (r"[vV]ous|votre|\w+ez", r"[tT]u|te|ton|ta"),
    "ru": (r"[вВ]ы|вас|ваш\w*", r"[тТ]ы|тебя|тво\w+"),
}


def addresses(text, language):
    patterns = zip(("formal", "informal"), PRONOUNS[language], strict=True)
    return {address for address, pattern in patterns if re.search(rf"\b(?:{pattern})\b", text)}


@pytest.mark.parametrize("target", PRONOUNS)
@pytest.mark.parametrize("wanted", ["formal", "informal"])
def test_the_address_that_is_asked_for_is_used_on_both_routes(starter, target, wanted):
    result = starter.compare(LETTER, target, "en", via="de" if target == "fr" else "fr", formality=wanted)
    assert addresses(result.direct.text, target) == addresses(result.bridged.text, target) == {wanted}


def test_by_default_a_text_is_consistent_and_off_leaves_it_to_the_models(starter):
    raw = {target: starter.compare(LETTER, target, "en", formality="off").text for target in ("de", "fr", "ru")}
    assert any(len(addresses(text, target)) == 2 for target, text in raw.items())
    for target, text in raw.items():
        result = starter.compare(LETTER, target, "en")
        assert len(addresses(result.text, target)) == 1
        assert any(sentence.readdressed for sentence in result.direct.sentences) == (result.text != text)


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("Wo wohnen Sie? Haben Sie einen Hund? Ich kenne Ihren Bruder. Ich danke Ihnen.", "formal"),
        ("Wo wohnst du? Hast du einen Hund? Ich kenne deinen Bruder. Du bist sehr nett.", "informal"),
    ],
)
def test_by_default_the_bridge_keeps_the_sources_address_too(starter, text, address):
    assert addresses(starter.compare(text, "fr", "de").bridged.text, "fr") == {address}


def test_among_du_a_misread_they_is_not_made_into_tu(starter):
    result = starter.compare("Kannst du mir helfen? Sie haben ein Auto.", "fr", "de")
    assert [route.sentences[1].readdressed for route in (result.direct, result.bridged)] == [None, None]


def test_a_dialogue_keeps_both_addresses(starter):
    result = starter.compare("Wo wohnst du? Wo wohnen Sie?", "fr", "de")
    assert [address_in(sentence.text, "fr") for sentence in result.bridged.sentences] == ["informal", "formal"]


def test_sentences_that_address_nobody_stay(starter):
    text = "They are tired. She knows their names. This is a good theory. Perez has two apples."
    for target in PRONOUNS:
        versions = {starter.compare(text, target, "en", formality=own).text for own in ("off", "formal", "informal")}
        assert len(versions) == 1


def test_what_cannot_be_honoured_is_said(starter, learnt):
    assert "cannot be set for English" in " ".join(starter.compare("Wo bist du?", "en", formality="formal").warnings)
    assert learnt.compare(QUESTION, "fr", "de", formality="Formal").warnings == ()
    with pytest.raises(InputError, match="formal, informal"):
        starter.compare("Hallo", "fr", formality="polite")

    (step,) = starter.compare("Hello.", "de", "en").direct.steps
    several, wish = Sentence("What do you guys think?", "Was denken Sie?"), formality.Wish("informal", "de", True, ())
    with starter._library.open(step) as model:
        (left,) = starter._shared.scheduler.finish([formality.addressed(several, wish, [step], model, starter._shared)])
    assert (left.text, left.warnings) == (several.text, ("This could not be made informal: it says “Sie”.",))


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ('You said "I love you".', "Du sagtest „Ich liebe dich“.", "Sie sagten „Ich liebe dich“."),
        ("She told her son: I love you.", "Sie sagte ihrem Sohn: Ich liebe dich.", None),
        ("You like the soupe du jour.", "Sie mögen die Suppe du jour, die er kocht und isst.", None),
    ],
)
def test_unasked_what_others_say_and_what_is_copied_stays(starter, source, text, expected):
    (step,) = starter.compare("Hello.", "de", "en").direct.steps
    given = Sentence(source, text), formality.Wish("formal", "de", False, ()), [step]
    with starter._library.open(step) as model:
        (result,) = starter._shared.scheduler.finish([formality.addressed(*given, model, starter._shared)])
    assert (result.text, result.warnings) == (expected or text, ())


def test_a_prefix_of_the_other_address_wins_with_a_warning(starter):
    result = starter.compare("Do you have time?", "de", "en", formality="formal", prefix="Hast du\ud800")
    assert (result.text[:7], "The prefix is not formal" in " ".join(result.warnings)) == ("Hast du", True)


def test_the_command_sets_it_for_text_and_files(command, tmp_path):
    given = "translate", "--to", "fr", "--from", "en", "--formality", "informal"
    result = json.loads(command(*given, "--json", LETTER, TRANSLATOR_MODEL_SOURCE="starter").stdout)
    assert addresses(result["text"], "fr") == {"informal"}
    (page := tmp_path / "a.html").write_text(f"<p><b>{LETTER}</b></p>")
    written = command(*given, "--input", page, TRANSLATOR_MODEL_SOURCE="starter").stdout
    assert (addresses(written, "fr"), written[:6]) == ({"informal"}, "<p><b>")
