"""Whether a sentence is about a woman or a man. English loses that: "my friend" is mon amie as well as mon ami."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import regex

from translator.text.grammar import grammar_of
from translator.text.grammar.endings import Endings

Gender = Literal["feminine", "masculine"]
_WORD = regex.compile(r"\p{L}+")


@dataclass(frozen=True)
class Contrast:
    words: tuple[str, str]  # One word, as each of two texts has it.
    genders: tuple[Gender, Gender]


def gender_in(text: str, language: str) -> Gender | None:
    """None where it shows neither, or both, or where the language's signs are not known."""
    feminine, masculine = (bool(signs.search(text)) for signs in grammar_of(language).gender_signs.values())
    return None if feminine == masculine else "feminine" if feminine else "masculine"


def loses_feminine(source: str, translation: str, languages: tuple[str, str]) -> bool:
    """Whether a woman has become a man."""
    sides: tuple[tuple[str, str, Gender], ...] = (
        (source, languages[0], "feminine"),
        (translation, languages[1], "masculine"),
    )
    return all(_persons(*side) and gender_in(*side[:2]) == side[2] for side in sides)


def contrast_in_gender(first: str, second: str, language: str, source: Gender | None) -> Contrast | None:
    """Between two translations of one sentence, whose source may show a gender."""
    if pair := _pair_in(first, second, language, is_about_a_person=bool(source)):
        return Contrast(pair, ("masculine", "feminine"))
    if pair := _pair_in(second, first, language, is_about_a_person=bool(source)):
        return Contrast((pair[1], pair[0]), ("feminine", "masculine"))
    one, other = gender_in(first, language), gender_in(second, language)
    if one and other and one != other and (ours := _persons(first, language, one)):  # In other words altogether.
        return (
            Contrast((min(ours), min(theirs)), (one, other)) if (theirs := _persons(second, language, other)) else None
        )
    return None


def _persons(text: str, language: str, gender: Gender) -> set[str]:
    """The words that show it. Not pronouns, since those also stand for things."""
    grammar = grammar_of(language)
    words = {sign[0].lower() for sign in grammar.gender_signs[gender].finditer(text)}
    return {word for word in words if not grammar.gendered_words.lists(word)}


def _pair_in(masculine: str, feminine: str, language: str, *, is_about_a_person: bool) -> tuple[str, str] | None:
    """Words also differ in gender where they only agree with unlike nouns for one thing, and that does not count."""
    grammar, written = grammar_of(language), (_WORD.findall(masculine), _WORD.findall(feminine))
    his, hers = ([word.lower() for word in own] for own in written)
    his_own, her_own = Counter(his) - Counter(hers), Counter(hers) - Counter(his)

    def pairs_by(table: Endings) -> list[tuple[int, int]]:
        wanted = ((at, form) for at, word in enumerate(his) if word in his_own for form in table.forms_of(word))
        return [(at, other) for at, form in wanted if form in her_own for other, own in enumerate(hers) if own == form]

    determiners = pairs_by(grammar.determiners)
    words = [pair for pair in pairs_by(grammar.gendered_words) if pair not in determiners]
    if not words:
        return None

    def is_alike(one: int, other: int) -> bool:
        return his[one : one + 1] == hers[other : other + 1] or (one, other) in words or (one, other) in determiners

    persons = _persons(masculine, language, "masculine") | _persons(feminine, language, "feminine")
    has_other_noun = any(not is_alike(one + 1, other + 1) for one, other in determiners)
    for one, other in reversed(words):
        is_pronoun = grammar.gendered_words.lists(his[one])
        is_in_place = is_pronoun or (
            is_alike(one - 1, other - 1) and is_alike(one + 1, other + 1) and not has_other_noun
        )
        is_noun = (one - 1, other - 1) in determiners and is_alike(one + 1, other + 1)
        if {his[one], hers[other]} & persons or is_noun or (is_about_a_person and is_in_place):
            return written[0][one], written[1][other]
    return None
