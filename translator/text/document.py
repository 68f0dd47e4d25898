"""A text as gap, sentence, gap, ..., gap. Only sentences are translated, so the layout survives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex
import sentencex

from translator.languages import ENGLISH, base_language, script_of
from translator.text.characters import INVISIBLE, QUOTES, normal_view
from translator.text.layout import BESIDE, OPENER, WORD, has_words, mask, prose_runs
from translator.text.splitting import best_boundary
from translator.text.wrapping import unwrap, wrap_like

_LONGEST_SENTENCE = 5_000  # Characters. It bounds the work that is done on a sentence as a whole.
_LOOKAHEAD = 40
_SET_CLOSE = {"Hans", "Hant", "Hani", "Jpan"}
# The splitter keeps a whole quotation in one piece, and a model given several sentences drops some.
_FOR_SPLITTER = str.maketrans(
    {WORD: "X", "…": ".", **dict.fromkeys(f"{OPENER}{BESIDE}{QUOTES}()（）\u00a0\u202f", " ")}
)
_TRAILING = regex.compile(rf"(?:[”」』)）’]|(?<![。！？])[\"“»«'](?!\p{{Lu}})|{BESIDE}|\s++(?:{BESIDE}++|»)(?!\S))*+")
_INVISIBLE_BEFORE = regex.compile(rf"(?r){INVISIBLE}*", regex.V1)
_TITLE = regex.compile(r"(?r)\b(?:Dr|Prof|Mrs?|Ms|Mme|Mlle|St|Sra?|Srta|Ing|Mgr)\.$")
_LAST_TOKEN = regex.compile(r"(?r)(?<![\w'’])(\p{L}{1,2})\.$")


@dataclass(frozen=True)
class Document:
    gaps: tuple[str, ...]  # One more than there are sentences. Either end may be empty.
    sentences: tuple[str, ...]  # As written: with the gaps, they give the text back exactly.

    @property
    def unwrapped(self) -> list[str]:
        return [unwrap(sentence) for sentence in self.sentences]

    def join(self, translations: Sequence[str], language: str) -> str:
        """The text with translations in place of its sentences, spaced as `language` spaces them."""
        spacing = {" ": "", "  ": ""} if script_of(language) in _SET_CLOSE else {"": " ", "\u3000": " "}
        parts = [self.gaps[0]]
        for index, (source, text) in enumerate(zip(self.sentences, translations, strict=True), start=1):
            gap = self.gaps[index]
            is_between_sentences = index < len(self.sentences) and (
                gap == "" or not text[-1:].isascii() or gap == "\u3000"
            )
            parts += [wrap_like(source, text), spacing.get(gap, gap) if is_between_sentences else gap]
        return "".join(parts)


def split_text(text: str, language: str) -> Document:
    seen, places = normal_view(text)
    gaps, sentences, position = [], [], 0
    for offset, run in prose_runs(mask(seen)):
        for start, end in _sentences(run, base_language(language)):
            first, last = places[offset + start], places[offset + end]
            invisible = _INVISIBLE_BEFORE.match(text, position, first)
            first = invisible.start() if invisible else first
            gaps.append(text[position:first])
            sentences.append(text[first:last])
            position = last
    return Document((*gaps, text[position:]), tuple(sentences))


def _sentences(run: str, language: str) -> Iterator[tuple[int, int]]:
    if not has_words(run):
        return
    start = 0
    # A window at a time: the splitter takes quadratic time on some input, and a sentence must end somewhere.
    while start < len(run):
        window = run[start : start + _LONGEST_SENTENCE]
        ends = sorted({end for end in _sentence_ends(window, language) if end > 0})
        if start + len(window) == len(run):
            ends.append(len(window))
        else:
            ends = [end for end in ends if end < len(window) - _LOOKAHEAD] or [_forced_end(run, start)]
        for first, last in pairwise([0, *ends]):
            yield from _trimmed(run, start + first, start + last)
        start += ends[-1]


def _forced_end(run: str, start: int) -> int:
    cut = start + best_boundary(run[start : start + _LONGEST_SENTENCE])
    while cut < len(run) and run[cut - 1] == run[cut] and run[cut] in (WORD, OPENER, BESIDE):
        cut += 1
    return cut - start


def _sentence_ends(run: str, language: str) -> Iterator[int]:
    simplified = run.translate(_FOR_SPLITTER)
    for piece in sentencex.get_sentence_boundaries(language, simplified):
        stop = piece["start_index"] + len(simplified[piece["start_index"] : piece["end_index"]].rstrip())
        trailing = _TRAILING.match(run, stop)
        end = trailing.end() if trailing else stop
        if _is_real_end(run[max(0, stop - 8) : stop], run[stop:end], run[end : end + _LOOKAHEAD], language):
            yield end


def _is_real_end(ending: str, trailing: str, following: str, language: str) -> bool:
    """The splitter's known slips: file.name, M. Martin, "Why?" she asked."""
    if following.lstrip()[:1] in (",", ";", "，", "、") or (trailing and following.startswith(("と", "って"))):
        return False
    if ending[-1:].isascii() and BESIDE not in trailing and regex.match(r"[\p{Lu}\p{Ll}\p{N}\p{P}]", following):
        return False
    if _TITLE.search(ending):
        return False
    abbreviation = _LAST_TOKEN.search(ending)
    if following.lstrip()[:1].islower():
        is_short_form = abbreviation and (len(abbreviation[1]) == 1 or not abbreviation[1].isascii())
        return not (is_short_form or trailing.strip(f"{BESIDE} ") or ending.endswith(("…", "..")))
    return not (abbreviation and language != ENGLISH and len(abbreviation[1]) == 1 and abbreviation[1].isupper())


def _trimmed(run: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The piece without its outer space, if it has words."""
    piece = run[start:end]
    if has_words(piece):
        yield end - len(piece.lstrip()), start + len(piece.rstrip())
