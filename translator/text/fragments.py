"""Models begin and end any fragment like a sentence. These give a translation its source's edges instead."""

import regex

from translator.languages import script_of
from translator.text.template import Vocabulary

FINAL_PUNCTUATION = regex.compile(r"(?r)\s*[\p{Terminal_Punctuation}…]+$")
_NARROW = str.maketrans("，、；：،", ",,;:,")
_ADDED_FULL_STOP = regex.compile(r"(?<=\w{3}|\p{Co}|\p{Han})(?<!\b(?:etc|usw|atd|ecc|Inc|Ltd))[.。]$")
_WITHOUT_FULL_STOPS = {"Thai", "Laoo"}

# What touches a span stays with it: the rest of 3-1, the "s" of 1990s, brackets and punctuation.
_TOUCHES_BEFORE = regex.compile(r"(?r)[\p{Ps}\p{Pi}\"'¿¡-]*(?:\p{Co}[-–/:.]?)*$")
_TOUCHES_AFTER = regex.compile(
    r"(?:[-–/:.]?\p{Co})*+(?:\p{Ll}{1,3}\b)?(?: ?[\p{Terminal_Punctuation}%]|[\p{Pe}\p{Pf}\"'-])*+"
)


def cut_around(text: str, index: int) -> tuple[str, str, str]:
    """The words before the span at `index`, the span with what touches it, and the words after."""
    start = match.start() if (match := _TOUCHES_BEFORE.search(text[:index])) else index
    end = match.end() if (match := _TOUCHES_AFTER.match(text, index + 1)) else index + 1
    return text[:start].strip(), text[start:end], text[end:].strip()


def beginning_like(source: str, output: str, vocabulary: Vocabulary) -> str:
    """A word that the vocabulary knows best with its capital keeps it."""
    if not source[:1].isupper() and not source.startswith(("¿", "¡")):
        output = output.lstrip("¿¡")
    word = regex.match(r"\p{Lu}\p{Ll}*+(?!\p{Lu})", output)
    if not word or source[:1].isupper() or word[0] == "I":
        return output
    is_common = vocabulary.count(word[0].lower()) <= vocabulary.count(word[0])
    return word[0].lower() + output[word.end() :] if is_common else output


def ending_like(source: str, output: str) -> str:
    """For a part that another follows."""
    wanted = _final_punctuation(source)
    if not output or (wanted and wanted == _final_punctuation(output)):
        return output
    return FINAL_PUNCTUATION.sub("", output, count=1) + wanted.replace("。", ".")


def line_ending_like(source: str, output: str, language: str) -> str:
    """For a whole title, list item or line of verse. A real sentence's ending is the model's to choose."""
    if source.endswith((":", ",", ";")):
        return ending_like(source, output)
    is_open = regex.search(r"(?r)[\w\p{Co}]$", source) and script_of(language) not in _WITHOUT_FULL_STOPS
    return _ADDED_FULL_STOP.sub("", output) if is_open else output


def _final_punctuation(text: str) -> str:
    found = FINAL_PUNCTUATION.search(text)
    return found[0].strip().translate(_NARROW) if found else ""
