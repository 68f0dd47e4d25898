"""SubRip and WebVTT. Only the cues' words are touched, since a library would write ids and settings anew."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from translator.formats.files import FileError, ParsedFile, TextFile, Wanted
from translator.formats.segments import Parsed, Part
from translator.formats.subtitle_flow import TAG, WORD_TIME, Flow, Line
from translator.text.characters import LETTER

_TIME = r"(?:\d++:)?\d++:\d++(?:[.,:]\d++)?"
_TIMING = re.compile(rf"(?:\A|(?<=[\r\n]))[ \t]*+({_TIME})[ \t]*+--?>[ \t]*+({_TIME})[^\r\n]*+")
_LINE = re.compile(r"[^\r\n]++")
_BLANK_LINE = re.compile(r"\r\n\r\n|\n\n|\r\r(?!\n)")
_ID = regex.compile(r"(?r)(?<=[\r\n])[ \t\ufeff]*+\d++\s*+")
_SPEAKER = re.compile(r"[-–—>]|<v[ .]|[A-Z][A-Z .]++:|[\[(♪]")
_ENDS_A_SENTENCE = regex.compile(r"(?r)[\p{Sentence_Terminal}…:♪)\]][\p{Pe}\p{Pf}\"'”“]*$")
_TRAILS_OFF = regex.compile(r"(?r)(?:\.\.\.|…)$")
_ELLIPSIS = re.compile(r"(?:\.\.\.|…) ?")
# Of one sentence. Speech without punctuation must end somewhere.
_LONGEST_PAUSE_SECONDS, _MOST_CUES, _MOST_LINES = 2.5, 6, 24


@dataclass(frozen=True)
class _Placed:
    """A line, and what tells whether it goes on from the last."""

    line: Line
    raw: str
    times: tuple[float, float]
    words: str  # Without tags.


def read(content: bytes, suffix: str, wanted: Wanted) -> ParsedFile:
    file = TextFile(content)
    source, is_vtt = file.text, file.text.lstrip().startswith("WEBVTT")
    if not (timings := list(_TIMING.finditer(source))) and source.strip() and not is_vtt:
        raise FileError("has no cues, with times such as 00:01:02,500 --> 00:01:04,000. Is it a subtitle file?")
    lines = [line for number in range(len(timings)) for line in _lines(source, timings, number, is_vtt)]
    parts, position = list[Part](), 0
    for flow in _flows(lines):
        parts += [source[position : flow[0].start], Flow(source, flow, is_vtt)]
        position = flow[-1].end
    parts.append(source[position:])
    left = [part for part in parts if isinstance(part, str)]
    if wanted.target and is_vtt:
        parts[0] = re.sub(r"(?m)^(Language: *)[\w-]+", rf"\g<1>{wanted.target}", str(parts[0]), count=1)
    return file.read_as(Parsed(parts, left))


def _lines(source: str, timings: Sequence[re.Match[str]], number: int, is_vtt: bool) -> Iterator[_Placed]:
    start, end = timings[number].end(), timings[number + 1].start() if number + 1 < len(timings) else len(source)
    if is_vtt and (blank := _BLANK_LINE.search(source, start, end)):
        end = blank.start()
    elif not is_vtt and end < len(source) and (next_id := _ID.match(source, start, end)):
        end = next_id.start()
    times = _seconds(timings[number][1]), _seconds(timings[number][2])
    for found in _LINE.finditer(source, start, end):
        words = TAG.sub("", found[0]).strip()
        yield _Placed(Line.inside(source, *found.span(), cue=number), found[0].lstrip(), times, words)


def _seconds(time: str) -> float:
    whole, fraction = re.split("[.,]", time + ".0")[:2]
    return sum(int(part[:9]) * 60**power for power, part in enumerate(whole.split(":")[::-1])) + float(f"0.{fraction}")


def _flows(lines: Sequence[_Placed]) -> Iterator[list[Line]]:
    """The lines that must be translated together, since a sentence runs from each into the next."""
    ends = [line.words for line, following in pairwise(lines) if line.line.cue != following.line.cue]
    is_punctuated = 2 * sum(bool(_ENDS_A_SENTENCE.search(words)) for words in ends) >= len(ends)
    flow: list[_Placed] = []
    for line in lines:
        is_full = flow and (line.line.cue - flow[0].line.cue >= _MOST_CUES or len(flow) >= _MOST_LINES)
        if flow and (is_full or not _runs_on(flow[-1], line, is_punctuated)):
            yield [placed.line for placed in flow]
            flow = []
        flow += [line] if LETTER.search(line.words) or (flow and line.words) else []
    if flow:
        yield [placed.line for placed in flow]


def _runs_on(last: _Placed, line: _Placed, is_punctuated: bool) -> bool:
    is_new_cue, pause = last.line.cue != line.line.cue, line.times[0] - last.times[1]
    if not line.words or _SPEAKER.match(line.words) or _SPEAKER.match(line.raw):
        return False
    if is_new_cue and (not -0.1 <= pause <= _LONGEST_PAUSE_SECONDS or WORD_TIME.search(last.raw + line.raw)):
        return False
    resumed = _ELLIPSIS.match(line.words)
    first = line.words[resumed.end() if resumed else 0 :][:1]
    if _TRAILS_OFF.search(last.words):
        return bool(resumed) and not first.isupper()
    if _ENDS_A_SENTENCE.search(last.words):
        return False
    return not first.isupper() or is_punctuated or last.words.endswith(",")
