"""What can be seen to be wrong with a translation. The same function judges every candidate, and `Translator.check`."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import regex

from translator.languages import script_of
from translator.text import cldr
from translator.text.characters import LETTER, NOT_LETTERS, UNSPACED, weight
from translator.text.numbers import CODE, UNIT, loosely
from translator.text.quantities import changed_numbers
from translator.text.spans import ORNAMENT, find_spans

EMPTY = "The model gave no translation, so this sentence is left as it is."
LOOP = "The model repeated itself here."
TOO_LONG = "This is far longer than its source; the model may have invented text."
TOO_SHORT = "This is far shorter than its source; the model may have left something out."
NUMBERS = "The numbers here differ from those in the source."
MISSING = "An address, a name, a code or a symbol of the source is missing here."
UNTRANSLATED = "This seems to be still in the source's language."
# Where a person wrote the sentence.
FOR_PEOPLE = {
    EMPTY: "This has no words.",
    LOOP: "This repeats itself.",
    TOO_LONG: "This is far longer than its source.",
    TOO_SHORT: "This is far shorter than its source.",
}

_REPEAT = re.compile(r"(.{1,60}?)\1\1+")  # The standard module is several times as quick at this.
_SIGN_OF_VERBATIM = regex.compile(r"[/@{%$`<]|\bwww")
_SHORTEST_LOOP = 9  # Letters in all. Below this, repeats are ordinary: "ha ha ha", "III".
_WORD = regex.compile(rf"[{UNSPACED}]{{1,2}}|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]++", regex.V1)
# Not signs that a translator may put into words, as in ~5 and 50+; nor emoji and ornaments, which no model is shown.
_SYMBOL = regex.compile(
    r"(?<!\S)[|~^+=<>×÷±*](?![\w=<>]|\.[<>])|(?<!\S)#(?! ?\d)"
    r"|[©®™\\]|[[\p{So}←-⇿]--[°№℃℉\p{Extended_Pictographic}\p{Regional_Indicator}]]",
    regex.V1,
)
_ORNAMENT = regex.compile(ORNAMENT)
_LETTERS_A_CHARACTER = {r"\p{Han}": 3.5, r"[\p{Hiragana}\p{Katakana}ー]": 1.5, r"\p{Hangul}": 2.5}
_IS_NAME = regex.compile(r"^\p{L}|-\p{L}")  # Of codes: A-1138 and 2.7.1-rc1, but not 35GB.
_LATIN_NAME = regex.compile(r"\p{Latin}{3,}+")


@dataclass(frozen=True)
class Fault:
    warning: str
    culprits: tuple[str, ...] = ()  # The parts of the source that the translation lacks.


def check(source: str, output: str, languages: tuple[str, str]) -> list[Fault]:
    """The gravest first; none where the translation is sound."""
    if not LETTER.search(output) and not regex.search(r"\d", output):
        return [Fault(EMPTY)] if LETTER.search(source) else []
    faults = [Fault(warning)] if (warning := _wrong_shape(source, output)) else []
    spans = find_spans(source) if _SIGN_OF_VERBATIM.search(source) else []
    kept = list(filter(_is_verbatim, (source[span.start : span.end] for span in spans if span.role == "word")))
    lost = [span for span in kept if span not in output]
    prose, translated = (_without(kept, text) for text in (source, output))
    if numbers := changed_numbers(prose, translated, languages):
        faults.append(Fault(NUMBERS, tuple(numbers)))
    if lost := lost + _lost_signs(prose, translated, languages):
        faults.append(Fault(MISSING, tuple(lost)))
    if languages[0] != languages[1] and _is_untranslated(prose, translated):
        faults.append(Fault(UNTRANSLATED))
    return faults


def _wrong_shape(source: str, output: str) -> str | None:
    written = _repetition(output)
    if written and written > 2 * (given := _repetition(source, shortest=3)) + bool(given):
        return LOOP
    if _is_padded(source, output) or _length(output) > _longest_plausible(source):
        return TOO_LONG
    return TOO_SHORT if _length(output) < 0.45 * _length(source) - 8 else None


def _length(text: str) -> float:
    """In letters of an alphabet."""
    extra = (len(regex.findall(script, text)) * (letters - 1) for script, letters in _LETTERS_A_CHARACTER.items())
    return len(text) if text.isascii() else len(text) + sum(extra)


def _is_verbatim(span: str) -> bool:
    """What looks like a file's name may be two sentences without a space, and a row of dots is no name."""
    return bool(_SIGN_OF_VERBATIM.search(span) and regex.search(r"[\p{L}\d]", span))


def _without(spans: list[str], text: str) -> str:
    """And with plain letters and digits for full-width ones."""
    for span in dict.fromkeys(spans):
        text = text.replace(span, " ")
    return regex.sub(
        r"[\uff01-\uff0b\uff0d-\uff5e\uffe0-\uffe6]++", lambda wide: unicodedata.normalize("NFKC", wide[0]), text
    )


def _lost_signs(source: str, output: str, languages: tuple[str, str]) -> list[str]:
    folded = unicodedata.normalize("NFKC", output).casefold()
    signs = _SYMBOL.findall(_ORNAMENT.sub(" ", source))
    lost = [sign for sign in signs if output.count(sign) != source.count(sign)]
    for sign in regex.findall(rf"[\p{{Sc}}°]|(?<=\d ?){UNIT}", source):
        words = cldr.sign_words(sign, languages[1]) | {sign.casefold()}
        if len(words) > 1 and not any(_has_word(folded, word) for word in words):
            lost.append(sign)
    for code in (match[0] for match in CODE.finditer(source) if _IS_NAME.search(match[0])):
        if not loosely(code, in_any_script=script_of(languages[1]) != "Latn").search(output):
            lost.append(code)
    if script_of(languages[0]) != "Latn" and 2 * len("".join(_LATIN_NAME.findall(source))) < weight(source):
        letters = NOT_LETTERS.sub("", folded)
        lost += [name for name in _LATIN_NAME.findall(source) if name.casefold() not in letters]
    return lost


def _has_word(text: str, word: str) -> bool:
    """With any ending. In Chinese, Japanese and Korean a name's last character says what kind it is."""
    if weight(word) > len(word) or not word.isalpha():
        return word[-1] in text
    if len(word) < 3:
        return bool(regex.search(rf"(?<!\p{{Ll}}){word}s?(?!\p{{Ll}})", text))
    return bool(regex.search(rf"(?<!\p{{Ll}}){regex.escape(word[:3])}", text) or (len(word) > 4 and word[:5] in text))


def _is_untranslated(source: str, output: str) -> bool:
    """Names stay as they are, so a text is judged by its other words, or by being the very same throughout."""
    given, written = _WORD.findall(source), _WORD.findall(output)
    ordinary = [word for word in written if not word[0].isupper()]
    if given == written:
        return len(written) > 3 or (len(written) > 1 and bool(ordinary))
    known = set(given)
    return len(ordinary) > 3 and sum(word in known for word in ordinary) > 0.8 * len(ordinary)


def without_loops(output: str) -> str:
    """The last repair: say each repeated stretch once."""
    return regex.sub(r"(\P{N}{2,60}?)\1{2,}+", r"\1", output)


def _is_padded(source: str, output: str) -> bool:
    """A word or two made into a sentence, as in "milk is milk"."""
    given, written = source.casefold().split(), regex.findall(r"[\w-]+", output.casefold())
    if (
        weight(source) > min(24, len(source))
        or len(given) > 2
        or len(set(given)) < len(given)
        or weight(output) < 1.8 * weight(source)
    ):
        return False
    repeats = Counter(word for word in written if len(word) > 3)
    is_inflated = len(output.split()) > 2 * len(given) + 1 and weight(output) > 3 * weight(source)
    return (is_inflated or max(repeats.values(), default=0) > 1) and not regex.search(
        r"\p{Terminal_Punctuation}", source
    )


def _longest_plausible(source: str) -> int:
    length = _length(source) + min(12, _length(source) - len(source))  # Four characters can be a whole proverb.
    return round(max(2.1 * length, min(2.6 * length, length + 70))) + (14 if length < 40 else 0)


def _repetition(text: str, shortest: int = _SHORTEST_LOOP) -> int:
    """How often a stretch stands in a row, or a run of four words in a text that is largely repeats; else 0."""
    words = NOT_LETTERS.sub(" ", text.casefold()).split()
    repeats = _REPEAT.finditer(" ".join([*words, ""]))
    in_a_row = (len(m[0]) // len(m[1]) for m in repeats if weight(m[0].replace(" ", "")) >= shortest)
    phrases = Counter(zip(words, words[1:], words[2:], words[3:], strict=False))
    is_largely_repeats = len(phrases) < 0.7 * phrases.total() or shortest < _SHORTEST_LOOP
    return max([0, *in_a_row, *(count for count in phrases.values() if count > 2 and is_largely_repeats)])
