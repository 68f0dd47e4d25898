"""Tells a hard-wrapped paragraph from a list, an address or a poem, and wraps a translation like its source."""

from bisect import bisect_left
from collections.abc import Sequence

import regex

from translator.text.characters import LINE_BREAKS, UNSPACED, WIDE_PUNCTUATION, width
from translator.text.spans import find_spans

_NARROWEST, _WIDER_THAN_LISTS, _WIDER_THAN_VERSE, _WIDEST = 20, 40, 56, 160  # Columns.
_FULL = 0.8  # A line is full if the next word would take it past this share of the widest line.

_BREAK = regex.compile(rf"(?<!\s)\s*?[{LINE_BREAKS}]\s*+(?:>(?!>[\w-]+<<)\s*+)*+")
_CLOSERS = r"[\p{Pe}\p{Pf}\p{Pi}\"'\p{Co}\s]{0,30}$"
_ENDS_SENTENCE = regex.compile(rf"(?r)[\p{{Sentence_Terminal}}:…]{_CLOSERS}")
_ENDS_IN_PUNCTUATION = regex.compile(rf"(?r)[\p{{Terminal_Punctuation}}…–—]{_CLOSERS}")
_ENDS_IN_LOWER_CASE = regex.compile(r"(?r)(?<!\S)\p{Ll}+$")
_STARTS_ANEW = regex.compile(r"[\p{P}\p{Co}]*+[\p{Lu}\d]")
_CLOSE_SET = rf"[{UNSPACED}{WIDE_PUNCTUATION}]"
# Not before what would begin a Markdown list or quote, nor before closing punctuation.
_BREAKABLE = regex.compile(
    rf"(?<=\S) (?=[\p{{L}}\p{{Ps}}\p{{Pi}}\"¿¡](?![.)] )|\d++(?![.)] ))|(?<={_CLOSE_SET})(?=\p{{Lo}})"
)


def wrapped_breaks(lines: Sequence[str], prose: Sequence[str]) -> set[int]:
    """The lines of a paragraph that run on into the next. `prose` is each line without its markers."""
    widest, breaks = max(width(line.rstrip()) for line in lines), range(len(lines) - 1)
    if not breaks or not _NARROWEST <= widest <= _WIDEST:
        return set()

    def is_full(index: int) -> bool:
        following = prose[index + 1].split(maxsplit=1)[0] if not regex.match(_CLOSE_SET, prose[index + 1]) else "__"
        return width(lines[index].rstrip()) + 1 + width(following) > _FULL * widest and not lines[index].endswith("  ")

    full = {index for index in breaks if is_full(index)}
    # Short lines before and after, such as a greeting and a signature, do not count against the lines between.
    inside = range(min(full, default=0), max(full, default=-1) + 1)
    open_ended = [index for index in inside if not _ENDS_SENTENCE.search(prose[index])]
    if not open_ended or sum(index in full for index in open_ended) < _FULL * len(open_ended):
        return set()
    block = prose[inside[0] : inside[-1] + 2]
    return full if _reads_as_prose(block, [index - inside[0] for index in open_ended], widest) else set()


def _reads_as_prose(lines: Sequence[str], open_ended: Sequence[int], widest: int) -> bool:
    """For full lines, of which those at `open_ended` do not end a sentence."""
    pauses = sum(bool(_ENDS_IN_PUNCTUATION.search(line)) for line in lines[:-1])
    if widest < _WIDER_THAN_VERSE and len(lines) > 2 and 2 * pauses >= len(lines):
        return False
    carries_on = any(not _STARTS_ANEW.match(lines[index + 1]) for index in open_ended)
    if carries_on and _STARTS_ANEW.match(lines[0]):  # A list's items would all begin alike.
        return True
    if not any(regex.search(r"\p{Sentence_Terminal}", line) for line in lines):
        return carries_on and widest >= _WIDER_THAN_VERSE
    if carries_on:
        return (
            widest >= _WIDER_THAN_LISTS or len(open_ended) == 1 or any(regex.search(r"[.!?,] ", line) for line in lines)
        )
    # Each line begins with a capital: verse, unless they are names, German nouns, or all capitals.
    hangs = any(_ENDS_IN_LOWER_CASE.search(lines[index]) or lines[index].isupper() for index in open_ended)
    return hangs and (widest >= _WIDER_THAN_VERSE or (widest >= _WIDER_THAN_LISTS and not pauses))


def unwrap(sentence: str) -> str:
    """The sentence on one line."""

    def joint(match: regex.Match[str]) -> str:
        sides = sentence[max(0, match.start() - 1) : match.start()], sentence[match.end() : match.end() + 1]
        if sides[0] == "-" and sentence[max(0, match.start() - 2)].isalpha():
            return "\u00ad" if sides[1].islower() else ""
        return "" if all(regex.match(_CLOSE_SET, side) for side in sides) else " "

    return _BREAK.sub(joint, sentence).replace("-\u00ad", "")


def wrap_like(source: str, translation: str) -> str:
    """Put the source's line breaks, with their indentation and quote marks, at the same shares of the translation."""
    breaks = list(_BREAK.finditer(source))
    if not breaks:
        return translation
    inside_spans = {place for span in find_spans(translation) for place in range(span.start + 1, span.end)}
    places = [match for match in _BREAKABLE.finditer(translation) if match.start() not in inside_spans]
    if len(places) < len(breaks):
        places = [
            match for match in regex.finditer(r"(?<=\S) (?=\S)", translation) if match.start() not in inside_spans
        ]
    starts = [place.start() for place in places]
    parts, position, free = [], 0, 0
    for number, line_break in enumerate(breaks[: len(places)]):
        wanted = line_break.start() * len(translation) / len(source)
        after = bisect_left(starts, wanted)
        nearest = min({max(0, after - 1), min(after, len(starts) - 1)}, key=lambda index: abs(starts[index] - wanted))
        free = max(free, min(nearest, len(places) - (len(breaks) - number)))
        parts += [translation[position : starts[free]], line_break[0]]
        position, free = places[free].end(), free + 1
    return "".join(parts) + translation[position:]
