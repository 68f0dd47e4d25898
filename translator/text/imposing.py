"""Makes a translation use a glossary's terms, each in the place of the model's own words for it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import regex

from translator.text.characters import LETTER
from translator.text.placement import Markup
from translator.text.rounds import Work
from translator.text.template import SLOT, Slot
from translator.text.terms import WORD, Extent, Term, in_its_number, pattern_for, places_of, without_ending

# For a source, its sound translations that have the first phrases and none of the second, the best first.
Search = Callable[[str, tuple[str, ...], tuple[str, ...]], Work[list[str]]]
_FIRST_SLOT = 0xFF000  # Past those of any sentence.
_FURTHEST, _MOST_ADDED = 2, 2  # Words: how far a term may stand from its place, and what it may bring along.
_MOST_AT_ONCE = 4
_LEAST_SHARE, _LEAST_SHARE_IF_LONG, _MOST_MORE_LETTERS = 0.3, 0.5, 5  # Chosen on news, with t5-small.
_MOST_REWORDED = 0.4  # Of the other words. Past that, the term has derailed the model.


@dataclass(frozen=True)
class Placed:
    term: Term
    extent: Extent  # Of the words that the translation has for it.
    share: float  # Of those words' attention, on the term. It is low where the model left the term out.

    @property
    def is_found(self) -> bool:
        return self.share >= _LEAST_SHARE

    @property
    def is_alone(self) -> bool:
        """As against a compound, which says more than the term."""
        is_long = self.extent[1] - self.extent[0] > len(self.term.written) + _MOST_MORE_LETTERS
        return self.share >= (_LEAST_SHARE_IF_LONG if is_long else _LEAST_SHARE)


def locate(source: str, text: str, terms: Sequence[Term], slots: Mapping[str, Slot]) -> Work[list[Placed]]:
    """Each occurrence in the source is enclosed as markup would be, and that is placed in the translation."""
    found = sorted(
        ((at.span(), term) for term in terms for at in pattern_for(term.written).finditer(source)), key=_order
    )
    parts, position, own, pairs = list[str](), 0, dict(slots), list[tuple[Term, str, str, Extent]]()
    for (start, end), term in found:
        if start >= position:
            opener, closer = chr(_FIRST_SLOT + 2 * len(pairs)), chr(_FIRST_SLOT + 2 * len(pairs) + 1)
            own |= {opener: Slot("", "open", closer), closer: Slot("", "close", opener)}
            parts, position = [*parts, source[position:start], opener, source[start:end], closer], end
            pairs.append((term, opener, closer, (start, end)))
    if not pairs:
        return []
    markup = Markup("".join(parts) + source[position:], own)
    marked, links = (yield from markup.place(text)), markup.links

    def place(mark: str) -> int:
        return sum(char in slots or char not in own for char in marked[: marked.index(mark)])

    def placed(term: Term, extent: Extent, in_source: Extent) -> Placed:
        if not links:
            return Placed(term, extent, 0)
        inside = [index for index, unit in enumerate(links.units) if _overlaps(unit, [extent])]
        return Placed(term, extent, float(links.to(*in_source)[inside].sum() / (links.totals[inside].sum() + 1e-9)))

    return [placed(term, (place(opener), place(closer)), span) for term, opener, closer, span in pairs]


def _order(found: tuple[Extent, Term]) -> Extent:
    return found[0][0], -found[0][1]


def impose(
    source: str, text: str, terms: Sequence[Term], slots: Mapping[str, Slot], language: str, search: Search | None
) -> Work[str]:
    """The search lets the sentence agree with the terms. Where it fails, they replace words that are surely theirs."""
    counts = {term: len(pattern_for(term.written).findall(source)) for term in terms if term.wanted}
    lacking = [term for term, count in counts.items() if len(places_of(term, text, language)) < count]
    if not lacking:
        return text
    located = yield from locate(source, text, [term for term in counts if counts[term]], slots)
    wrong = [p for p in located if p.term in lacking and not _overlaps(p.extent, places_of(p.term, text, language))]
    if not wrong:
        return text
    for attempt in _attempts(source, text, wrong, language) if len(wrong) <= _MOST_AT_ONCE else ():
        for candidate in (yield from search(*attempt)) if search else ():
            keeps_all = all(places_of(term, candidate, language) for term in counts if counts[term])
            if keeps_all and _are_in_place(wrong, text, candidate, language):
                return candidate
    for placed in sorted((own for own in wrong if own.is_alone), key=lambda own: own.extent, reverse=True):
        start, end = placed.extent
        # A number or a placeholder among the replaced words stays.
        rest = "".join(f" {kept}" for kept in regex.findall(rf"{SLOT.pattern}|\d[\d.,]*(?<=\d)", text[start:end]))
        text = text[:start] + _cased(placed, text, language) + rest + text[end:]
    return text


def _attempts(
    source: str, text: str, wrong: Sequence[Placed], language: str
) -> Iterator[tuple[str, tuple[str, ...], tuple[str, ...]]]:
    """A model that reads the term in its source copies it to the right place, and mostly knows its gender."""
    required = tuple(dict.fromkeys(without_ending(_cased(placed, text, language), language) for placed in wrong))
    switched = source
    for placed in wrong:
        switched = _cased(placed, text, language).join(pattern_for(placed.term.written).split(switched))
    yield switched, (), ()
    yield switched, required, ()
    if all(placed.is_found for placed in wrong):
        yield source, required, tuple(filter(None, (_own_word(placed, text) for placed in wrong)))


def _overlaps(extent: Extent, others: Sequence[Extent]) -> bool:
    return any(start < extent[1] and extent[0] < end for start, end in others)


def _cased(placed: Placed, text: str, language: str) -> str:
    wanted, start = in_its_number(placed.term, language), placed.extent[0]
    opens_the_sentence = not LETTER.search(text, 0, start) and text[start : start + 1].isupper()
    return wanted[:1].upper() + wanted[1:] if opens_the_sentence and wanted.islower() else wanted


def _own_word(placed: Placed, text: str) -> str | None:
    """The model's main word for it, which it would else write beside the term. Not if that is needed elsewhere."""
    word = max(regex.findall(r"\w+", text[slice(*placed.extent)]), key=len, default="")
    is_needed = text.count(word) > 1 or word.lower() in (placed.term.wanted or "").lower()
    return None if is_needed else word


def _are_in_place(wrong: Sequence[Placed], before: str, after: str, language: str) -> bool:
    """A model that does not believe in a term would rather append it, and leave the sentence as it was."""
    old, new = list(WORD.finditer(before)), list(WORD.finditer(after))
    changes = SequenceMatcher(None, [w[0] for w in old], [w[0] for w in new], autojunk=False).get_opcodes()

    def indices(words: Sequence[regex.Match[str]], extent: Extent) -> list[int]:
        return [index for index, word in enumerate(words) if _overlaps(word.span(), [extent])] or [0]

    growth = replaced = 0
    for placed in wrong:
        own = indices(old, placed.extent)
        changed = [(j1, j2) for tag, i1, i2, j1, j2 in changes if i1 <= own[0] < i2 and tag != "equal"]
        places = [indices(new, extent) for extent in places_of(placed.term, after, language, is_forced=True)]
        own = own if placed.is_found else []
        if not places or (
            own and not any(start - _FURTHEST <= at[0] <= end + _FURTHEST for start, end in changed for at in places)
        ):
            return False
        growth, replaced = growth + len(places[0]) - len(own), replaced + len(own)
    reworded = sum(i2 - i1 for tag, i1, i2, _, _ in changes if tag != "equal") - replaced
    if reworded > max(3 * len(wrong), _MOST_REWORDED * (len(old) - replaced)):
        return False
    return -2 * _MOST_ADDED <= len(new) - len(old) - growth <= min(_MOST_ADDED, len(old) - replaced)
