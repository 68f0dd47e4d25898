"""Finds the runs of prose in a text: what is left of it without code blocks, line markers and table rules."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from translator.text.characters import LETTER, LINE_BREAKS, normal_view
from translator.text.numbers import CODE
from translator.text.spans import find_spans
from translator.text.wrapping import wrapped_breaks

# In a masked text these stand, character for character, for what is not prose.
WORD, OPENER, BESIDE, BLOCK = "\U0010fff0", "\U0010fff1", "\U0010fff2", "\U0010fff3"

_LINE = regex.compile(rf"([^{LINE_BREAKS}]*+)(?:\r\n|[{LINE_BREAKS}]|\Z)")
_FENCE = regex.compile(r"[\s>]*+(?:(?:[-*+]|\d{1,3}[.)])\s++)?(`{3,}+(?=[^`]*+$)|~{3,}+|\$\$(?=\s*+$))(.*)")
_FRONT_MATTER = regex.compile(r"(---|\+\+\+)\r?\n[a-z][\w-]*+(?::| ?=)(?:.*+\n){1,100}?\1(?=\r?\n|\Z)")
_DIRECTIVE = r":{3,}+ ?[\w-]*+|(?:!!!|\?\?\?\+?) [a-z]++|\.\. [\w:-]{1,40}::"
_COUNTER = r"\d{1,3}(?:\.\d{1,3})*|[a-zA-H]|[ivx]{1,4}|[IVX]{1,4}"
_MARKER = (
    rf"(?:[-*+•◦▪‣–—]|\(?(?:{_COUNTER})[.)](?! \w\.)|\(?\p{{L}}\)|#{{1,6}}"
    rf"|{_DIRECTIVE}|\[!\w++\][+-]?|\[[ xX]\]|\[\^\w+\]:|\[\d[\d:./, -]{{3,25}}\])"
)
_TIGHT_MARKER = r"[•◦▪‣・]|\d{1,2}、|（\d{1,2}）|[-–—](?=\p{L}{2})|\d{1,2}[.)](?=\p{L}{2})"
_PREFIX = regex.compile(
    rf"(?P<quote>(?:\s*+>(?!>[\w-]+<<))*+)\s*+(?P<marker>{_MARKER}(?:\s++|$)|{_TIGHT_MARKER}|>\s++)*+"
)
_SYNTAX_LINES = (
    r"\s{0,3}\[[^\]^][^\]]*+\]:\s*+(?=\S*[/#<]|\S+\.\w)\S++(?:\s++[\"'(].*)?\s*",  # A link's definition.
    r"WEBVTT(?: - .*)?\s*|\s*+\d[\d:]++[.,]\d{3} --> \d++:.*",  # A subtitle's times.
    r"\s*+(?:\.\. [\w:-]{1,40}::|```++|~~~++)\s*+\S*+\s*",  # One word there is an argument; more are prose.
)
_SYNTAX_LINE = regex.compile("|".join(_SYNTAX_LINES))
_TABLE_RULE = regex.compile(r"[\s:-]*+\|[\s:|-]*+")
_WORD_FOR_SURE = regex.compile(r"\p{L}[\p{L}\p{M}]|[\p{Han}\p{Hangul}]")
_RUN = regex.compile(rf"[^{BLOCK}]++")
_CELL_BORDER = regex.compile(r"\t| {3,}+")


@dataclass(frozen=True)
class _Line:
    start: int  # Where its prose starts and ends.
    end: int
    content: str  # The whole line.
    quote_depth: int
    has_marker: bool
    stands_alone: bool


def mask(text: str) -> str:
    """The text at its own length, with placeholder characters over whatever is not prose."""
    text = _mask_blocks(text)
    parts, position = [], 0
    for span in find_spans(text):
        is_block = span.is_block or BLOCK in text[span.start : span.end]
        cover = BLOCK if is_block else {"word": WORD, "open": OPENER}.get(span.role, BESIDE)
        parts += [text[position : span.start], cover * (span.end - span.start)]
        position = span.end
    return "".join(parts) + text[position:]


def has_words(masked: str) -> bool:
    """Lone letters among digits or symbols are no words: 5 x 3, 20 °C."""
    rest = CODE.sub("0", masked)
    return bool(_WORD_FOR_SURE.search(rest) or (LETTER.search(rest) and not regex.search(r"[\p{N}\p{S}]", rest)))


def prose_of(text: str) -> str:
    """The words of a text, without anything that would mislead a detector."""
    masked = mask(normal_view(text)[0])
    masked = CODE.sub(" ", masked) if has_words(masked) else ""
    return regex.sub(rf"[\s{WORD}{BLOCK}]++", " ", masked.replace(OPENER, "").replace(BESIDE, " "))


def prose_runs(masked: str, *, is_wrapped: bool = False) -> Iterator[tuple[int, str]]:
    """Each run's start and text. In a hard-wrapped paragraph a run spans lines, with spaces over the breaks."""
    for paragraph in _paragraphs(masked):
        contents = [line.content for line in paragraph]
        if is_wrapped:
            joins = {index for index, content in enumerate(contents[:-1]) if not content.endswith("  ")}
        else:
            joins = wrapped_breaks(contents, [masked[line.start : line.end] for line in paragraph])
        start, parts = paragraph[0].start, []
        for index, line in enumerate(paragraph):
            parts.append(masked[line.start : line.end])
            following = paragraph[index + 1].start if index + 1 < len(paragraph) else line.end
            if index in joins:
                parts.append(" " * (following - line.end))
                continue
            run = "".join(parts)
            if len(parts) == 1:
                run = _mask_cell_borders(run, is_table_row=line.stands_alone and "|" in run)
            yield from ((start + match.start(), match[0]) for match in _RUN.finditer(run))
            start, parts = following, []


def _mask_blocks(text: str) -> str:
    """Covers front matter, fenced code and formulas, and lines that are all syntax."""
    front = _FRONT_MATTER.match(text)
    parts = [BLOCK * front.end() if front else ""]
    lines = list(_LINE.finditer(text, len(parts[0])))
    for line, is_fenced in zip(lines, _fenced([line[1] for line in lines]), strict=True):
        content = line[1]
        parts += [BLOCK * len(content) if is_fenced or _SYNTAX_LINE.fullmatch(content) else content]
        parts += [line[0][len(content) :]]
    return "".join(parts)


def _fenced(lines: list[str]) -> Iterator[bool]:
    """A fence that is never closed is ordinary text. In CommonMark it would hide all that follows."""
    fences = [_FENCE.fullmatch(line) for line in lines]
    last_closing = {marks[1]: index for index, marks in enumerate(fences) if marks and not marks[2].strip()}
    fence = ""
    for index, (line, marks) in enumerate(zip(lines, fences, strict=True)):
        if fence:
            yield True
            fence = "" if marks and marks[1].startswith(fence) and not marks[2].strip() else fence
            continue
        is_underline = set(line) == {"~"} and len(line) > 4
        if marks and not is_underline and any(c.startswith(marks[1]) and at > index for c, at in last_closing.items()):
            fence = marks[1]
        yield bool(fence)


def _mask_cell_borders(line: str, *, is_table_row: bool) -> str:
    line = line.replace("|", BLOCK) if is_table_row else line
    # Columns lined up with spaces begin with a capital or a digit; stray spaces inside a sentence do not.
    return _CELL_BORDER.sub(
        lambda gap: gap[0] if line[gap.end() : gap.end() + 1].islower() else BLOCK * len(gap[0]), line
    )


def _paragraphs(masked: str) -> Iterator[list[_Line]]:
    """Groups of lines that could be one wrapped paragraph."""
    group: list[_Line] = []
    for line in _lines(masked):
        last = group[-1] if group else None
        if last and (last.stands_alone or line.stands_alone or line.has_marker or line.quote_depth != last.quote_depth):
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def _lines(masked: str) -> Iterator[_Line]:
    matches = list(_LINE.finditer(masked))
    in_table = False
    for index, match in enumerate(matches):
        content = match[1]
        prefix = _PREFIX.match(content)
        assert prefix  # It can be empty.
        body = content[prefix.end() :].rstrip()
        is_heading = any(marker.startswith("#") for marker in prefix.captures("marker"))
        if is_heading:
            body = regex.sub(r"(?r)\s#+$", "", body)
        next_is_rule = index + 1 < len(matches) and _TABLE_RULE.fullmatch(matches[index + 1][1])
        in_table = "|" in body and bool(in_table or next_is_rule or (body[0] == body[-1] == "|"))
        is_prose = LETTER.search(body) or regex.search(r"[\d.]", body)
        stands_alone = is_heading or in_table or not is_prose or body.endswith("\\")
        start = match.start() + prefix.end()
        yield _Line(
            start,
            start + len(body.removesuffix("\\")),
            content,
            prefix["quote"].count(">"),
            bool(prefix["marker"]),
            stands_alone,
        )
