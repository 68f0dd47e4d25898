"""Examples written as people type in a hurry. In a corpus, nearly every sentence has its capital and its end mark."""

import random
import unicodedata

import regex

_ONE_SENTENCE = regex.compile(r"[¿¡]?(?P<words>[^¿¡\p{Sentence_Terminal}]+)(?<!\s)\s?\p{Sentence_Terminal}")
_END_MARK = regex.compile(r"[¿¡]|\s?\p{Sentence_Terminal}$")
_LATIN_ACCENT = regex.compile(r"(?<=\p{Latin})\p{M}+")


def casually(first: str, second: str, chance: random.Random) -> tuple[str, str]:
    """Both sides lose their end mark, and half the time their capital. Several sentences stay as they are."""
    one, other = _ONE_SENTENCE.fullmatch(first), _ONE_SENTENCE.fullmatch(second)
    if not (one and other):
        return first, second
    if chance.random() < 0.5:
        return one["words"], other["words"]
    return _without_capital(one["words"]), _without_capital(other["words"])


def as_typed(source: str, target: str, chance: random.Random) -> tuple[str, str]:
    """A word or phrase in one of the ways that people type it. Only the source is misspelt."""
    ending = chance.random()
    is_bare_question = source.endswith("?") and " " not in source.rstrip("? ")  # "Hello?" is not "Hello".
    if ending < 0.5 and not is_bare_question:
        source, target = _END_MARK.sub("", source), _END_MARK.sub("", target)
    elif ending < 0.6 and not source.endswith("?"):
        source, target = f"{_END_MARK.sub('', source)}.", f"{_END_MARK.sub('', target)}."
    case = chance.random()
    if case < 0.3:
        source = source.lower()
    elif case < 0.8:
        source, target = source[:1].upper() + source[1:], target[:1].upper() + target[1:]
    if chance.random() < 0.1:
        source = unicodedata.normalize("NFC", _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", source)))
    return source, target


def _without_capital(text: str) -> str:
    return text if text[1:2].isupper() else text[0].lower()[0] + text[1:]  # İ would gain a second dot.
