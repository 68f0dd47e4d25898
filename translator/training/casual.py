"""Examples written as people type in a hurry. In a corpus, nearly every sentence has its capital and its end mark."""

import random

import regex

_ONE_SENTENCE = regex.compile(r"[¿¡]?(?P<words>[^¿¡\p{Sentence_Terminal}]+)(?<!\s)\s?\p{Sentence_Terminal}")


def casually(first: str, second: str, chance: random.Random) -> tuple[str, str]:
    """Both sides lose their end mark, and half the time their capital. Several sentences stay as they are."""
    one, other = _ONE_SENTENCE.fullmatch(first), _ONE_SENTENCE.fullmatch(second)
    if not (one and other):
        return first, second
    if chance.random() < 0.5:
        return one["words"], other["words"]
    return _without_capital(one["words"]), _without_capital(other["words"])


def _without_capital(text: str) -> str:
    return text if text[1:2].isupper() else text[0].lower()[0] + text[1:]  # İ would gain a second dot.
