"""Facts about characters that several stages need."""

import unicodedata
from collections.abc import Sequence

import regex

# Insides of character classes.
CJK = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
UNSPACED = CJK + r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
WIDE_PUNCTUATION = r"\u3001-\u303f\uff01-\uff0f\uff1a-\uff20"
LINE_BREAKS = r"\n\r\v\f\x85\u2028\u2029"
QUOTES = '"“”„«»「」『』'

LETTER = regex.compile(r"\p{L}")
# Joiners spell words in Arabic and Indic scripts, and build emoji; beside an alphabet's letter they mean nothing.
INVISIBLE = (
    r"(?:\x1b(?!\[)|[\x00-\x08\x0e-\x1a\x7f\u00ad\u034f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
    r"|(?<![\p{L}\p{M}\p{So}\p{Sk}\p{Extended_Pictographic}--\p{Lu}\p{Ll}\p{Han}])[\u200c\u200d])"
)
_INVISIBLE = regex.compile(INVISIBLE, regex.V1)
_ABNORMAL = regex.compile(rf"(?P<invisible>{INVISIBLE})|\P{{M}}[\p{{M}}\u1160-\u11ff]+", regex.V1)
# Composing sorts a run of marks in quadratic time. No writing needs more in a row than this (UAX 15, stream-safe text).
_MANY_MARKS = regex.compile(r"(\p{M}{30})")
_BREAKING_SPACE = regex.compile(r"[^\S\u00a0\u202f]++")
NOT_LETTERS = regex.compile(r"[^\p{L}\p{M}]++")
UNSPACED_OR_HANGUL = regex.compile(rf"[{UNSPACED}\p{{Hangul}}]")  # Words in these run on into what follows.
_SYLLABLE = regex.compile(rf"[{CJK}\p{{Hangul}}]")
_SETS_CLOSE = regex.compile(rf"[{CJK}{WIDE_PUNCTUATION}]")


def normalise(text: str) -> str:
    """The text as a model should read it: composed, and without invisible characters."""
    return "".join(unicodedata.normalize("NFC", part) for part in _MANY_MARKS.split(_INVISIBLE.sub("", text)))


def on_one_line(text: str) -> str:
    """With single spaces. No-break spaces stay."""
    return _BREAKING_SPACE.sub(" ", text).strip()


def normal_view(text: str) -> tuple[str, Sequence[int]]:
    """The text as it looks, and where each of its characters, and its end, lie in the original."""
    if normalise(text) == text:
        return text, range(len(text) + 1)
    parts, places, position = [], list[int](), 0
    for match in _ABNORMAL.finditer(text):
        seen = "" if match["invisible"] else normalise(match[0])
        parts += [text[position : match.start()], seen]
        places += [*range(position, match.start()), *[match.start()] * len(seen)]
        position = match.end()
    return "".join(parts) + text[position:], [*places, *range(position, len(text) + 1)]


def weight(text: str) -> int:
    """A length that compares across scripts: a Chinese, Japanese or Korean character says about three letters."""
    return len(text) + 2 * len(_SYLLABLE.findall(text))


def width(text: str) -> int:
    """The columns that a text takes in a terminal."""
    return len(text) + len(_SYLLABLE.findall(text))


def space_between(left: str, right: str) -> str:
    """What joins two parts of a sentence."""
    is_close = not left or not right or _SETS_CLOSE.match(left[-1]) or _SETS_CLOSE.match(right[0])
    return "" if is_close else " "
