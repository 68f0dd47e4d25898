"""A text as gap, sentence, gap, ..., gap. Only sentences are translated, so the layout survives."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from translator.languages import base_language, script_of
from translator.text.boundaries import LOOKAHEAD, sentence_ends
from translator.text.characters import INVISIBLE, normal_view
from translator.text.layout import BESIDE, OPENER, WORD, has_words, mask, prose_runs
from translator.text.splitting import best_boundary
from translator.text.wrapping import unwrap, wrap_like

_LONGEST_SENTENCE = 5_000  # Characters. It bounds the work that is done on a sentence as a whole.
_SET_CLOSE = {"Hans", "Hant", "Hani", "Jpan"}
_BLANK_LINE = regex.compile(r"\n[^\S\n]*+(?:>[^\S\n]*+)*+\n")
_INVISIBLE_BEFORE = regex.compile(rf"(?r){INVISIBLE}*", regex.V1)


@dataclass(frozen=True)
class Passage:
    gaps: tuple[str, ...]  # One more than there are sentences. Either end may be empty.
    sentences: tuple[str, ...]  # As written: with the gaps, they give the text back exactly.

    @property
    def unwrapped(self) -> list[str]:
        return [unwrap(sentence) for sentence in self.sentences]

    @property
    def paragraphs(self) -> list[range]:
        """The places of each one's sentences."""
        breaks = [index for index, gap in enumerate(self.gaps[1:-1], start=1) if _BLANK_LINE.search(gap)]
        return [range(start, stop) for start, stop in pairwise([0, *breaks, len(self.sentences)]) if start < stop]

    def leaving(self, places: Container[int]) -> "Passage":
        """With the sentences at these places made part of the gaps."""
        gaps, sentences = [[self.gaps[0]]], []
        for place, sentence in enumerate(self.sentences):
            if place in places:
                gaps[-1] += [sentence, self.gaps[place + 1]]
            else:
                sentences.append(sentence)
                gaps.append([self.gaps[place + 1]])
        return Passage(tuple(map("".join, gaps)), tuple(sentences))

    def join(self, translations: Sequence[str], language: str) -> str:
        """The text with translations in place of its sentences, spaced as `language` spaces them."""
        spacing = {" ": "", "  ": ""} if script_of(language) in _SET_CLOSE else {"": " ", "\u3000": " "}
        parts = [self.gaps[0]]
        for index, (source, text) in enumerate(zip(self.sentences, translations, strict=True), start=1):
            gap = self.gaps[index]
            is_between_sentences = index < len(self.sentences) and (
                gap == "" or not text[-1:].isascii() or gap == "\u3000"
            )
            is_respaced = is_between_sentences and not source.endswith(("\\n", "\\t"))  # An escape is a space itself.
            parts += [wrap_like(source, text), spacing.get(gap, gap) if is_respaced else gap]
        return "".join(parts)


def split_text(text: str, language: str, *, is_wrapped: bool = False) -> Passage:
    """`is_wrapped` says that line breaks are mere spaces. Otherwise that is told from the lines."""
    seen, places = normal_view(text)
    gaps, sentences, position = [], [], 0
    for offset, run in prose_runs(mask(seen), is_wrapped=is_wrapped):
        for start, end in _sentences(run, base_language(language)):
            first, last = places[offset + start], places[offset + end]
            invisible = _INVISIBLE_BEFORE.match(text, position, first)
            first = invisible.start() if invisible else first
            gaps.append(text[position:first])
            sentences.append(text[first:last])
            position = last
    return Passage((*gaps, text[position:]), tuple(sentences))


def _sentences(run: str, language: str) -> Iterator[tuple[int, int]]:
    if not has_words(run):
        return
    start = 0
    # A window at a time: the splitter takes quadratic time on some input, and a sentence must end somewhere.
    while start < len(run):
        window = run[start : start + _LONGEST_SENTENCE]
        ends = sentence_ends(window, language)
        if start + len(window) == len(run):
            ends.append(len(window))
        else:
            ends = [end for end in ends if end < len(window) - LOOKAHEAD] or [_forced_end(run, start)]
        for first, last in pairwise([0, *ends]):
            yield from _trimmed(run, start + first, start + last)
        start += ends[-1]


def _forced_end(run: str, start: int) -> int:
    cut = start + best_boundary(run[start : start + _LONGEST_SENTENCE])
    while cut < len(run) and run[cut - 1] == run[cut] and run[cut] in (WORD, OPENER, BESIDE):
        cut += 1
    return cut - start


def _trimmed(run: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The piece without its outer space, if it has words."""
    piece = run[start:end]
    if has_words(piece):
        yield end - len(piece.lstrip()), start + len(piece.rstrip())
