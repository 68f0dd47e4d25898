"""How a text addresses its reader. English loses that: "you" links du to vous as readily as to tu."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import regex

from translator.languages import base_language
from translator.text.characters import QUOTES
from translator.text.grammar import Grammar, Rule, grammar_of
from translator.text.grammar.endings import Lexicon, lexicon_of
from translator.text.links import Extent

Address = Literal["formal", "informal"]
Certainty = Literal["certain", "likely", "orders", "agreeing"]
Change = tuple[tuple[Extent, str], ...]  # A word's replacement, and that of its verb.
OTHER: dict[Address, Address] = {"formal": "informal", "informal": "formal"}
_TABLE = regex.compile(r"\{(\w+)\}")
_QUOTATION = regex.compile(rf"[{QUOTES}][^{QUOTES}]*+[{QUOTES}]|(?<=\w+ \w+ \w+ ?): .*+")
_SENTENCE_START = regex.compile(r"(?r)(?:^|[.!?:])[^\p{L}\p{N}]*$|[\"„“«¿¡] ?$")


@dataclass(frozen=True)
class Site:
    """A word that is, or may be, of the other address than the one that is wanted."""

    extent: Extent
    certainty: Certainty
    changes: Sequence[Change]  # To choose from.
    is_verb: bool  # Told by its ending, which a noun may have too.


def sites_in(text: str, language: str, wanted: Address, certainty: Certainty, *, is_quick: bool = False) -> list[Site]:
    """`is_quick` goes by the common words alone, which load in a tenth of the time."""
    grammar, changes, pronouns = grammar_of(language), dict[Extent, list[Change]](), set[Extent]()
    for rule in grammar.rules(wanted, certainty):
        for match in rule.pattern.finditer(text):
            is_verb = any(map(_TABLE.search, rule.choices))
            if is_verb and match[0].istitle() and not starts_sentence(text, match.start()):
                continue  # A name.
            pronouns |= set() if is_verb else {match.span()}
            lexicon = lexicon_of(base_language(language), "small" if is_quick else "large")
            changes.setdefault(match.span(), []).extend(_changes(match, rule, grammar, lexicon, wanted == "informal"))
    found = ((extent, list(dict.fromkeys(own))) for extent, own in sorted(changes.items()) if own)
    return [Site(extent, certainty, own, extent not in pronouns) for extent, own in found]


def starts_sentence(text: str, place: int) -> bool:
    return bool(_SENTENCE_START.search(text, 0, place))


def _changes(
    match: regex.Match[str], rule: Rule, grammar: Grammar, lexicon: Lexicon, is_back: bool
) -> Iterator[Change]:
    verbs: list[Change] = [()]
    for name, table in grammar.endings.items():
        if verb := (match.groupdict().get(name) or "").lower():
            forms = table.other_forms(verb, lexicon, is_backward=is_back) or table.regular_form(
                verb, is_backward=is_back
            )
            verbs = [((match.span(name), form),) for form in forms] or verbs
    for choice in rule.choices:
        if named := _TABLE.search(choice):
            forms = grammar.endings[named[1]].other_forms(match[0].lower(), lexicon, is_backward=is_back)
            words = [choice.replace(named[0], form) for form in forms]
        else:
            words = [match.expand(choice)]
        yield from (((match.span(), word), *verb) for word in words for verb in verbs)


def shows(text: str, language: str, address: Address) -> bool:
    """Whether it has any form that is surely of that kind."""
    return bool(sites_in(text, language, OTHER[address], "certain", is_quick=True))


def address_in(text: str, language: str) -> Address | None:
    """None where it addresses nobody, or in both ways, or where the language's forms are not known."""
    shown = [address for address in OTHER if shows(text, language, address)]
    return shown[0] if len(shown) == 1 else None


def is_contrary(text: str, language: str, address: Address | None) -> bool:
    return bool(address and shows(text, language, OTHER[address]))


def contrast_in_address(first: str, second: str, language: str) -> tuple[str, str] | None:
    """Where two translations address the reader differently, a word of each that shows it."""

    def word(text: str, address: Address) -> str | None:
        if sites := sites_in(text, language, OTHER[address], "certain", is_quick=True):
            return text[slice(*min(sites, key=lambda site: site.is_verb).extent)]
        hint = grammar_of(language).addresses.search(text)
        return hint[0] if hint and address == "formal" else None

    for one, other in OTHER.items():
        ours, theirs = word(first, one), word(second, other)
        if ours and theirs and not (word(first, other) and word(second, one)):
            return ours, theirs
    return None


def may_address(text: str, language: str) -> bool:
    return any(shows(text, language, address) for address in OTHER) or bool(grammar_of(language).addresses.search(text))


class Addressee(IntEnum):
    """What a source tells of whether it speaks to someone."""

    NOBODY, UNKNOWN, SOMEONE = range(3)
    ALONE = 3  # Someone, and it has no pronoun that could be taken for a polite one.


def addressee_in(versions: Iterable[tuple[str, str]]) -> Addressee:
    """From a sentence's texts, with their languages."""

    def told(text: str, language: str) -> Addressee | None:
        if may_address(text, language):
            return Addressee.SOMEONE if grammar_of(language).third_persons.search(text) else Addressee.ALONE
        return Addressee.NOBODY if grammar_of(language).has_pronouns_of_address else None

    return max((own for version in versions if (own := told(*version)) is not None), default=Addressee.UNKNOWN)


def is_to_several(text: str, language: str) -> bool:
    return bool(grammar_of(language).plural.search(text))


def quotations_in(text: str) -> list[Extent]:
    """Someone else speaks there, to someone else than the reader."""
    return [(0, len(text))] if _is_half_quoted(text) else [found.span() for found in _QUOTATION.finditer(text)]


def _is_half_quoted(text: str) -> bool:
    return sum(map(text.count, QUOTES)) % 2 == 1


def to_the_reader(sentences: Iterable[str]) -> Iterator[str]:
    """Each without its quotations, which may run over several."""
    is_quoted = False
    for sentence in sentences:
        is_half = _is_half_quoted(sentence)
        yield "" if is_quoted or is_half else _QUOTATION.sub(" ", sentence)
        is_quoted ^= is_half


def addresses_of(sentences: Sequence[str], language: str) -> list[Address | None]:
    """A sentence that does not show how it addresses the reader goes by the rest of its text, if that agrees."""
    own, grammar = [address_in(sentence, language) for sentence in sentences], grammar_of(language)
    spoken = list(to_the_reader(sentences)) if any(own) else []
    telling = [
        (text, address)
        for text, address in zip(spoken, own, strict=False)
        if address and shows(text, language, address)
    ]
    if len({address for _, address in telling}) != 1:
        return own
    text, common = telling[0]
    sites = sites_in(text, language, OTHER[common], "certain", is_quick=True)
    if len(telling) == len(sites) == 1 and sites[0].is_verb:  # One word's ending is too little to go by.
        return own

    def may_follow(text: str) -> bool:
        """Not if it has so much as an ending of the other kind, or may be polite or plural without showing it."""
        is_hidden = grammar.is_polite_in_third_person or grammar.plural_orders.search(text)
        is_other = any(rule.pattern.search(text) for rule in grammar.rules(common, "certain"))
        return bool(text) and not (is_other or is_to_several(text, language) or (common == "informal" and is_hidden))

    return [
        address or (common if sentence == text and may_follow(text) else None)
        for address, sentence, text in zip(own, sentences, spoken, strict=True)
    ]


def prevailing(addresses: Iterable[Address | None]) -> Address | None:
    """Where they are even, the polite one gives less offence."""
    counts = Counter(filter(None, addresses))
    return max(OTHER, key=counts.__getitem__) if counts else None


def differ_in_politeness(pair: tuple[str, str], first: str, second: str) -> bool:
    """Good enough to sift a corpus, which can spare some sound pairs."""
    one, other = pair
    if not all(grammar_of(language).marks_politeness for language in pair):
        return False
    return _is_more_polite(first, one, second, other) or _is_more_polite(second, other, first, one)


def _is_more_polite(text: str, language: str, translation: str, target: str) -> bool:
    def may_be_polite(text: str, language: str) -> bool:
        return may_address(text, language) or is_to_several(text, language)

    if shows(text, language, "informal"):
        return False
    if shows(translation, target, "informal"):
        return may_be_polite(text, language)
    needs_pronoun = not grammar_of(target).is_polite_in_third_person
    return needs_pronoun and shows(text, language, "formal") and not may_be_polite(translation, target)
