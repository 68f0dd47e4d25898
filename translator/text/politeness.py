"""How a text addresses its reader. English loses that: "you" links du to vous as readily as to tu."""

from typing import Literal

import regex

Address = Literal["formal", "informal"]


def _words(choices: str) -> regex.Pattern[str]:
    return regex.compile(rf"\b(?:{choices})\b", regex.IGNORECASE)


_FAMILIAR = {
    "cs": _words(
        r"ty(?= j|,)|tě|(?-i:ti)|tebe|tobě|tebou|tv(?:ůj|oj\w*|[áéý]\w{0,2}|ou)|jsi|nejsi|sis|ses|bys|\w{2,}[áíe]š"
    ),
    "de": _words(r"du|dich|dir|dein\w*"),
    "es": _words(
        r"t[uú]|tus|te|ti|tuy\w+|contigo|eres|estás|has|tienes|puedes|quieres|sabes|(?!(?:ex|cons|ins|res|as|pers|ch|tr)iste\b|(?:contr|desg)aste\b)\w{2,}[ai]ste"
    ),
    "fr": _words(r"tu|te|t(?=['’])|toi|(?<!\b(?:de|le|un|ce|son) )ton|ta|tes|tien(?:nes?)?"),
    "ru": _words(r"ты|теб[яе]|тобой|тво[йяеёию]\w{0,2}|(?!лишь)\w+[еёи]шь(?:ся)?"),
}
# Or plural, which French, Russian and Czech do not tell from it.
_POLITE = {
    "cs": _words(r"vy|vás|vám|vámi|váš|vaš\w+|\w{2,}te"),
    "de": _words(r"(?-i:(?<=[\w,] )(?:Sie|Ihnen|Ihr\w*))|eu(?:ch|er|re\w?)"),
    "es": _words(r"usted(?:es)?|vosotr[oa]s|os|vuestr\w+|\w+[áé]is"),
    "fr": _words(
        r"(?<!rendez-)vous|votre|vos|vôtres?|dites|faites|"
        r"(?!(?:ch|n|r|ass)ez\b|rendez-vous|(?<=\w |M\. )(?-i:\p{Lu}))\w+ez"
    ),
    "ru": _words(r"вы|вас|вам|вами|ваш\w*|\w+(?:[аеу]е|[иёйь])те(?:сь)?"),
}
# These also mean "she", "they" or "her".
_PERHAPS_POLITE = {"de": _words(r"(?-i:Sie|Ihnen)|ihr\w*")}
# Familiar, but for several, which other languages say with their polite forms.
_PLURAL = {"de": _words(r"eu(?:ch|er|re\w?)"), "es": _words(r"ustedes|vosotr[oa]s|os|vuestr\w+|\w+[áé]is")}
_NEEDS_NO_PRONOUN = {"es"}  # Its polite verbs are those of the third person.


def address_in(text: str, language: str) -> Address | None:
    """None where it addresses nobody, or in both ways, or where the language's forms are not known."""
    if language not in _POLITE:
        return None
    is_familiar, is_polite = bool(_FAMILIAR[language].search(text)), bool(_POLITE[language].search(text))
    if is_familiar == is_polite or (language in _PLURAL and _PLURAL[language].search(text)):
        return None
    return "formal" if is_polite else "informal"


def is_contrary(text: str, language: str, address: Address | None) -> bool:
    """Whether it has any form of the other kind."""
    others = _POLITE if address == "informal" else _FAMILIAR
    return bool(address and language in others and others[language].search(text))


def differ_in_politeness(pair: tuple[str, str], first: str, second: str) -> bool:
    """Told by pronouns and a few endings: good enough to sift a corpus, which can spare some sound pairs."""
    one, other = pair
    if not {one, other} <= _POLITE.keys():
        return False
    return _is_more_polite(first, one, second, other) or _is_more_polite(second, other, first, one)


def _is_more_polite(text: str, language: str, translation: str, target: str) -> bool:
    if _FAMILIAR[language].search(text):
        return False
    if _FAMILIAR[target].search(translation):
        return _may_be_polite(text, language)
    is_polite = bool(_POLITE[language].search(text))
    return is_polite and target not in _NEEDS_NO_PRONOUN and not _may_be_polite(translation, target)


def _may_be_polite(text: str, language: str) -> bool:
    return any(words[language].search(text) for words in (_POLITE, _PERHAPS_POLITE) if language in words)
