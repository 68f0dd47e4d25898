from difflib import SequenceMatcher

import pytest
from hypothesis import given
from hypothesis import strategies as st

from translator.text.politeness import Addressee, address_in, addressee_in, addresses_of, prevailing
from translator.text.readdressing import Wording, readdress

# Informal, and formal.
PAIRS = {
    "cs": [
        ("Máš čas na tvůj úkol?", "Máte čas na váš úkol?"),
        ("Řekl jsi, že tě to baví.", "Řekl jste, že vás to baví."),
        ("Zavolej mi zítra.", "Zavolejte mi zítra."),
    ],
    "de": [
        ("Kannst du dir das vorstellen?", "Können Sie sich das vorstellen?"),
        ("Du weißt, dass ich dich und deinen Sohn mag.", "Sie wissen, dass ich Sie und Ihren Sohn mag."),
        ("Bitte nimm Platz, wenn du müde bist.", "Bitte nehmen Sie Platz, wenn Sie müde sind."),
        ("Alles, was du tun musst ist das.", "Alles, was Sie tun müssen ist das."),
        ("Du hast dich geirrt.", "Sie haben sich geirrt."),
        ("Ich frage, ob du es herunterlädst.", "Ich frage, ob Sie es herunterladen."),
    ],
    "es": [
        ("¿Tú tienes tu billete?", "¿Usted tiene su billete?"),
        ("Quiero hablar contigo.", "Quiero hablar con usted."),
        ("¿Dónde vives?", "¿Dónde vive?"),
        ("Toma el tren.", "Tome el tren."),
    ],
    "fr": [
        ("Je t'enverrai tes clés si tu veux.", "Je vous enverrai vos clés si vous voulez."),
        ("Te souviens-tu de moi ?", "Vous souvenez-vous de moi ?"),
        ("Assieds-toi, s'il te plaît.", "Asseyez-vous, s'il vous plaît."),
        ("Tu ne vas pas au rendez-vous chez toi ?", "Vous n'allez pas au rendez-vous chez vous ?"),
        ("N'oublie pas ton idée.", "N'oubliez pas votre idée."),
    ],
    "it": [
        ("So che tu hai ragione.", "So che Lei ha ragione."),
        ("Vengo con te.", "Vengo con Lei."),
        ("Dove abiti?", "Dove abita?"),
        ("Ecco il tuo libro.", "Ecco il Suo libro."),
    ],
    "nl": [
        ("Waar woon je?", "Waar woont u?"),
        ("Ben je klaar met je werk?", "Bent u klaar met uw werk?"),
        ("Je kunt het zelf doen, alsjeblieft.", "U kunt het zelf doen, alstublieft."),
    ],
    "pt": [("Tu tens o teu bilhete?", "Você tem o seu bilhete?"), ("Onde moras?", "Onde mora?")],
    "pt-BR": [("Você gosta de café?", "O senhor gosta de café?"), ("Preciso de você.", "Preciso do senhor.")],
    "ru": [
        ("Ты знаешь, где твоя книга?", "Вы знаете, где ваша книга?"),
        ("Ты был прав.", "Вы были правы."),
        ("Скажи мне, что у тебя есть.", "Скажите мне, что у вас есть."),
    ],
}


def readdressed(text, language, wanted, likelihood, addressee=Addressee.SOMEONE, kept=()):
    work = readdress(Wording.of(text, language), wanted, addressee=addressee, kept=kept)
    try:
        versions = next(work)
        while True:
            versions = work.send(list(map(likelihood, versions)))
    except StopIteration as end:
        return end.value


@pytest.mark.parametrize(("language", "informal", "formal"), [(own, *pair) for own in PAIRS for pair in PAIRS[own]])
def test_the_rules_offer_the_right_words_in_both_directions(language, informal, formal):
    """The judge knows the answer, so this tests what the rules offer it. translation/ has tests with a model."""
    for text, wanted, expected in ((informal, "formal", formal), (formal, "informal", informal)):

        def likelihood(version, expected=expected):
            return 1_000 * SequenceMatcher(None, version, expected).ratio()

        assert readdressed(text, language, wanted, likelihood) == expected
        assert readdressed(expected, language, wanted, likelihood) is None


def test_markup_code_and_kept_words_stay():
    text = "<b>Tu</b> as ton `tu as` et <i>ton</i> Ton Café."
    changed = readdressed(text, "fr", "formal", len, kept=[(len(text) - 9, len(text) - 1)])
    assert changed == "<b>Vous</b> avez votre `tu as` et <i>votre</i> Ton Café."


def test_a_doubtful_word_stays_where_the_source_addresses_nobody_or_the_model_objects():
    text = "Sie sind müde."
    assert readdressed(text, "de", "informal", lambda _: 0, Addressee.NOBODY) is None
    assert readdressed(text, "de", "informal", lambda version: -20 * (version != text)) is None
    assert (
        readdressed(text, "de", "informal", lambda version: -20 * (version != text), Addressee.ALONE) == "Du bist müde."
    )
    assert [addressee_in([(text, "en")]) for text in ("They are.", "They know you.", "You are.")] == [0, 2, 3]
    assert addressee_in([("你好", "zh")]) == Addressee.UNKNOWN


WORDS = sorted({word for pairs in PAIRS.values() for pair in pairs for word in " ".join(pair).split()})


@given(
    st.lists(st.sampled_from([*WORDS, "<b>", "</b>", "12", "İ", "\n"]), max_size=8),
    st.sampled_from(list(PAIRS)),
    st.booleans(),
)
def test_nothing_but_words_is_ever_changed(words, language, is_formal):
    text = " ".join(words)
    changed = readdressed(text, language, "formal" if is_formal else "informal", len) or text
    assert [char for char in changed if char in "<>/12?.\0"] == [char for char in text if char in "<>/12?."]


@pytest.mark.parametrize(
    ("language", "text", "address"),
    [
        ("fr", "Venez ici.", "formal"),
        ("fr", "M. Sanchez a changé de ton à Suez.", None),
        ("es", "No existe un día triste.", None),
        ("ru", "Это лишь начало.", None),
        ("ru", "Он на сайте и в интернете.", None),
        ("ru", "Что ты знаешь?", "informal"),
        ("de", "Sie ist bei euch.", None),
        ("de", "Der Cirque du Soleil kommt.", None),
        ("de", "Die Tour du monde beginnt.", None),
        ("de", "Wir sahen Ihre Majestät.", None),
        ("fr", "Il s'est tu pendant deux rendez-vous.", None),
        ("fr", "Leur ton agressif surprend.", None),
        ("cs", "Všichni ti studenti odešli.", None),
        ("it", "Ho sei libri.", None),
        ("pt", "Você está bem?", None),
        ("ja", "元気ですか", None),
    ],
)
def test_only_forms_of_address_count(language, text, address):
    assert address_in(text, language) == address


def test_a_sentence_goes_by_its_text_unless_that_is_mixed_or_it_speaks_to_several():
    assert addresses_of(["Wo bist du?", "Komm!", "Kommt ihr mit?"], "de") == ["informal", "informal", None]
    assert addresses_of(["Wo bist du?", "Komm!", "Wo sind Sie?"], "de") == ["informal", None, "formal"]
    assert addresses_of(["Смотрите.", "Дом."], "ru") == ["formal", None]
    assert addresses_of(["Er rief: „Wo bist du?“", "Komm!"], "de") == ["informal", None]
    assert addresses_of(["Wo bist du?", "Wartet hier."], "de") == ["informal", None]
    assert addresses_of(["¿Tienes tu coche?", "Siéntese, señora."], "es") == ["informal", None]
    assert addresses_of(["Wo sind Sie?", "Sagten Sie „für dich“?"], "de") == ["formal", None]
    assert [prevailing(own) for own in ([None], ["informal", "formal"], ["informal"])] == [None, "formal", "informal"]
