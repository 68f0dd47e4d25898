"""Makes a translation use a glossary's terms, each in the place of the model's own words for it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import regex

from translator.text.characters import LETTER
from translator.text.layout import BESIDE, OPENER, mask, prose_of
from translator.text.placement import Markup
from translator.text.rounds import Work
from translator.text.template import SLOT, Slot, Template, Vocabulary
from translator.text.terms import WORD, Extent, Term, extents_of, in_its_number, occurrences, places_of, without_ending

MISSING = "The glossary's “{}” could not be put in here."
UNFITTED = "The glossary's “{}” stands as it is listed, and may need another form or article."

# For a source, its sound translations that have the first phrases and none of the second, the best first.
Search = Callable[[str, tuple[str, ...], tuple[str, ...]], Work[list[str]]]
_FIRST_SLOT = 0xFF000  # Past those of any sentence.
_FIRST_SIGN, _MOST_SIGNS = 0xF700, 256  # Private characters, which stand for hidden terms.
_FURTHEST, _MOST_ADDED = 2, 2  # Words: how far a term may stand from its place, and what it may bring along.
_MOST_AT_ONCE = 4
_LOOSE_ELISION = regex.compile(r"\b[dlDL]['’] ")  # The model had begun another word.
_MOST_REWORDED = 0.4  # Of the other words. Past that, the term has derailed the model.
_LEAST_SHARE, _WHOLE_SHARE, _MOST_MORE_LETTERS = 0.3, 0.5, 5  # Chosen on news, with t5-small.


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
        return self.share >= (_WHOLE_SHARE if is_long else _LEAST_SHARE)


def hide(
    sentence: str, terms: Sequence[Term], template: Template, vocabulary: Vocabulary
) -> tuple[str, dict[int, str]]:
    """Terms that must stay, or that the model cannot read or write, as signs; and what each sign is to become."""
    masked, signs = mask(sentence), dict[int, str]()
    for (start, end), term in reversed(occurrences(terms, masked)):
        is_usable = extents_of(term.written, template.text) and vocabulary.can_spell(term.wanted or "")
        if term.wanted and (term.is_kept or not is_usable) and len(signs) < _MOST_SIGNS:
            signs[sign := _FIRST_SIGN + len(signs)] = term.wanted
            openers, others = (
                "".join(sentence[at] for at in range(start, end) if masked[at] == kind) for kind in (OPENER, BESIDE)
            )
            sentence = sentence[:start] + openers + chr(sign) + others + sentence[end:]
    return sentence, signs


def locate(source: str, text: str, terms: Sequence[Term], slots: Mapping[str, Slot]) -> Work[list[Placed]]:
    """Each occurrence in the source is enclosed as markup would be, and that is placed in the translation."""
    if not (found := occurrences(terms, source)):
        return []
    pairs = [(chr(_FIRST_SLOT + 2 * number), chr(_FIRST_SLOT + 2 * number + 1)) for number in range(len(found))]
    own = {mark: slot for a, b in pairs for mark, slot in ((a, Slot("", "open", b)), (b, Slot("", "close", a)))}
    for ((start, end), _), (opener, closer) in reversed(list(zip(found, pairs, strict=True))):
        source = source[:start] + opener + source[start:end] + closer + source[end:]
    markup = Markup(source, {**slots, **own})
    marked, links = (yield from markup.place(text)), markup.links

    def placed(term: Term, in_source: Extent, pair: tuple[str, str]) -> Placed:
        start, end = (sum(char not in own for char in marked[: marked.index(mark)]) for mark in pair)
        if not links:
            return Placed(term, (start, end), 0)
        inside = [index for index, unit in enumerate(links.units) if _overlaps(unit, [(start, end)])]
        share = links.to(*in_source)[inside].sum() / (links.totals[inside].sum() + 1e-9)
        return Placed(term, (start, end), float(share))

    return [placed(term, extent, pair) for (extent, term), pair in zip(found, pairs, strict=True)]


def impose(
    source: str, text: str, terms: Sequence[Term], slots: Mapping[str, Slot], language: str, search: Search | None
) -> Work[tuple[str, list[str]]]:
    """With its warnings. A search lets the sentence agree with the terms; else they replace words that are theirs."""
    present = [term for _, term in occurrences(terms, source) if term.wanted]
    counts = Counter(term.wanted for term in present)
    if all(len(places_of(term, text, language, in_compounds=False)) >= counts[term.wanted] for term in present):
        return text, []
    located = yield from locate(source, text, terms, slots)

    def is_right(placed: Placed) -> bool:
        """A compound will do where it stands for further words too."""
        places = places_of(placed.term, text, language, in_compounds=placed.share < _WHOLE_SHARE)
        return _overlaps(placed.extent, places) or len(places) >= counts[placed.term.wanted]

    if not (wrong := [placed for placed in located if placed.term.wanted and not is_right(placed)]):
        return text, []
    for attempt in _attempts(source, text, wrong, language) if len(wrong) <= _MOST_AT_ONCE else ():
        for candidate in (yield from search(*attempt)) if search else ():
            keeps_all = all(places_of(term, candidate, language) for term in present)
            if keeps_all and _are_in_place(wrong, text, candidate, language):
                plurals = (
                    own.term for own in wrong if own.term.adds_s and extents_of(own.term.wanted or "", candidate)
                )
                return candidate, [UNFITTED.format(term.wanted) for term in plurals]
    replaced = sorted((own for own in wrong if own.is_alone), key=lambda own: own.extent, reverse=True)
    for placed in replaced:
        start, end = placed.extent
        # A number or a placeholder among the replaced words stays.
        rest = "".join(f" {kept}" for kept in regex.findall(rf"{SLOT.pattern}|\d[\d.,]*(?<=\d)", text[start:end]))
        text = text[:start] + _cased(placed, text, language) + rest + text[end:]
    return text, [UNFITTED.format(placed.term.wanted) for placed in replaced]


def with_whole_terms(text: str, terms: Sequence[Term], slots: Mapping[str, Slot]) -> str:
    """Markup that fell inside a term moves to its edges."""
    for start, end in (extent for term in terms for extent in extents_of(term.wanted or "", text)):
        inside = [char for char in text[start:end] if char in slots and slots[char].role != "word"]
        openers = [mark for mark in inside if slots[mark].role == "open"]
        words = [char for char in text[start:end] if char not in inside]
        if inside[: len(openers)] == openers:  # Else two pairs meet there, and would come to overlap.
            text = text[:start] + "".join([*openers, *words, *(m for m in inside if m not in openers)]) + text[end:]
    return text


def warnings_on_missing(terms: Sequence[Term], text: str, language: str) -> list[str]:
    readable = f"{prose_of(text)} {text}"
    return [MISSING.format(term.wanted) for term in terms if term.wanted and not places_of(term, readable, language)]


def _attempts(
    source: str, text: str, wrong: Sequence[Placed], language: str
) -> Iterator[tuple[str, tuple[str, ...], tuple[str, ...]]]:
    """A model that reads the term in its source copies it to the right place, and mostly knows its gender."""
    forms, switched = {placed.term: _cased(placed, text, language) for placed in wrong}, source
    required = tuple(dict.fromkeys(without_ending(form, language) for form in forms.values()))
    for (start, end), term in reversed(occurrences(list(forms), source)):
        switched = switched[:start] + forms[term] + "".join(SLOT.findall(source, start, end)) + switched[end:]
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
    """A model that does not believe in a term would rather append it, or put a word of its own beside it."""
    old, new = list(WORD.finditer(before)), list(WORD.finditer(after))
    changes = SequenceMatcher(None, [w[0] for w in old], [w[0] for w in new], autojunk=False).get_opcodes()
    changes = [change for change in changes if change[0] != "equal"]

    def indices(words: Sequence[regex.Match[str]], extent: Extent) -> list[int]:
        return [index for index, word in enumerate(words) if _overlaps(word.span(), [extent])]

    added, replaced, has_new_neighbour = len(new) - len(old), 0, False
    for placed in wrong:
        own = indices(old, placed.extent) if placed.is_found else []
        near = [range(j1 - _FURTHEST, j2 + _FURTHEST + 1) for _, i1, i2, j1, j2 in changes if own and i1 <= own[0] < i2]
        places = (indices(new, extent) for extent in places_of(placed.term, after, language, in_compounds=False))
        if not (place := next((at for at in places if not own or any(at[0] in span for span in near)), None)):
            return False
        neighbours = (word[0] for word in (*new[max(0, place[0] - 1) : place[0]], *new[place[-1] + 1 : place[-1] + 2]))
        has_new_neighbour |= any(len(word) > 4 and word[:4] not in before for word in neighbours)
        added, replaced = added - len(place) + len(own), replaced + len(own)
    others, reworded = len(old) - replaced, sum(end - start for _, start, end, _, _ in changes) - replaced
    is_derailed = reworded > max(3 * len(wrong), _MOST_REWORDED * others) or (has_new_neighbour and added > 0)
    is_derailed |= bool(_LOOSE_ELISION.search(after)) and not _LOOSE_ELISION.search(before)
    return not is_derailed and -2 * _MOST_ADDED <= added <= min(_MOST_ADDED, others)
