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


def test_the_command_sets_it_for_text_and_files(command, tmp_path):
    given = "translate", "--to", "fr", "--from", "en", "--formality", "informal"
    result = json.loads(command(*given, "--json", LETTER, TRANSLATOR_MODEL_SOURCE="starter").stdout)
    assert addresses(result["text"], "fr") == {"informal"}
    (page := tmp_path / "a.html").write_text(f"<p><b>{LETTER}</b></p>")
    written = command(*given, "--input", page, TRANSLATOR_MODEL_SOURCE="starter").stdout
    assert (addresses(written, "fr"), written[:6]) == ({"informal"}, "<p><b>")
