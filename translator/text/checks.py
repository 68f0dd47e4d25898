"""What can be seen to be wrong with a translation without knowing either language."""

from collections import Counter

import regex

from translator.text.characters import LETTER, weight

EMPTY = "The model gave no translation, so this sentence is left as it is."
LOOP = "The model repeated itself here."
TOO_LONG = "This is far longer than its source; the model may have invented text."
TOO_SHORT = "This is far shorter than its source; the model may have left something out."
NUMBERS = "The numbers here differ from those in the source."

_REPEAT = regex.compile(r"(.{1,60}?)\1{2,}+", regex.S)
_SHORTEST_LOOP = 9  # Letters in all. Below this, repeats are ordinary: "ha ha ha", "III".
_NOT_LETTERS = regex.compile(r"[^\p{L}\p{M}]++")


def find_fault(source: str, output: str, *, is_complete: bool) -> str | None:
    if not LETTER.search(output) and not regex.search(r"\d", output):
        return EMPTY
    if _repetition(output) > 2 * _repetition(source) + (1 if _repetition(source) else 0):
        return LOOP
    if _is_padded(source, output):
        return TOO_LONG
    if not is_complete or weight(output) > _longest_plausible(source):
        return TOO_LONG
    if weight(output) < 0.45 * weight(source) - 8:
        return TOO_SHORT
    return None


def without_loops(source: str, output: str) -> str:
    """The last repair: say each repeated stretch once, and end where any real translation would have."""
    once = regex.sub(r"(\P{N}{2,60}?)\1{2,}+", r"\1", output)
    limit = _longest_plausible(source)
    if weight(once) <= limit:
        return once
    kept = once[: limit * len(once) // weight(once)]
    return kept.rpartition(" ")[0] or kept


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
    length = weight(source) + min(12, weight(source) - len(source))  # Four characters can be a whole proverb.
    return max(round(1.9 * length), min(round(2.6 * length), length + 60)) + (14 if length < 40 else 0)


def _repetition(text: str) -> int:
    """How often the most repeated stretch stands in a row, or a run of four words anywhere; 0 for ordinary text."""
    words = _NOT_LETTERS.sub(" ", text.casefold()).split()
    letters = "".join(words)
    in_a_row = (len(m[0]) // len(m[1]) for m in _REPEAT.finditer(letters) if weight(m[0]) >= _SHORTEST_LOOP)
    phrases = Counter(zip(words, words[1:], words[2:], words[3:], strict=False))
    return max([0, *in_a_row, *(count for count in phrases.values() if count > 2)])
