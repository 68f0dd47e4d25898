"""Where sentences end in a run of masked prose: sentencex's boundaries, with its known slips put right."""

import regex
import sentencex

from translator.languages import ENGLISH
from translator.text.characters import QUOTES
from translator.text.layout import BESIDE, OPENER, WORD

LOOKAHEAD = 40  # The characters after an end that can decide it.

# The splitter keeps a whole quotation in one piece, and a model given several sentences drops some.
_FOR_SPLITTER = str.maketrans(
    {WORD: "X", "…": ".", **dict.fromkeys(f"{OPENER}{BESIDE}{QUOTES}()（）\u00a0\u202f", " ")}
)
_TRAILING = regex.compile(rf"(?:[”」』)）’]|(?<![。！？])[\"“»«'](?!\p{{Lu}})|{BESIDE}|\s++(?:{BESIDE}++|»)(?!\S))*+")
_AFTER_END_IN_CHAT = regex.compile(r"(?<=\p{L}{2}[.!?]+ +)\p{Ll}")
# "No" before a word, abbreviations that close a list, and single capitals before a word too short for a name.
_MISSED_END = regex.compile(
    r"(?:\b(?:no(?=\. \p{Lu}\p{Ll}*+\b)|etc|usw|atd|apod|т\. ?[дп])\.(?= \p{Lu})"
    r"|\w (?:\p{Lu}|St)\.(?= \p{Lu}\p{Ll}{1,2} ))"
)
_MISSING_SPACE = regex.compile(r"(?<!\S)\p{Ll}{2,}+[.!?](?=\p{Lu}\p{Ll}*+[ ,'’])")
_TITLE = regex.compile(r"(?r)\b(?:Dr|Prof|Mrs?|Ms|Mme|Mlle|St|Sra?|Srta|Ing|Mgr|[\p{Arabic}\p{Devanagari}]\p{M}*)\.$")
_LONE_LETTER = regex.compile(r"(?r)(?<![\w'’°])(\p{L})\.$")
_DOTTED_ORDINALS = {
    "bs",
    "cs",
    "da",
    "de",
    "et",
    "fi",
    "hr",
    "hu",
    "is",
    "lv",
    "nb",
    "nn",
    "pl",
    "sk",
    "sl",
    "sr",
    "tr",
}
_GERMAN_ORDINAL = regex.compile(
    r"(?ri)\b(?:d(?:e[mnrs]|ie|as)|[aiv]o?m|zu[mr]|beim|ins|(?:[dkms]?ein|ihr|unser|eu?r|jed|dies)(?:e[mnrs]?)?)"
    r" \d{1,3}\.$"
)


def sentence_ends(run: str, language: str) -> list[int]:
    simplified = run.translate(_FOR_SPLITTER)
    if simplified.lstrip()[:1].islower():  # Typed without capitals, which the splitter takes as signs of a start.
        simplified = _AFTER_END_IN_CHAT.sub(lambda letter: letter[0].upper()[0], simplified)
    ends = {match.end() for pattern in (_MISSED_END, _MISSING_SPACE) for match in pattern.finditer(simplified)}
    for piece in sentencex.get_sentence_boundaries(language, simplified):
        stop = piece["start_index"] + len(simplified[piece["start_index"] : piece["end_index"]].rstrip())
        trailing = _TRAILING.match(run, stop)
        end = trailing.end() if trailing else stop
        if end and _is_real_end(run[max(0, stop - 20) : stop], run[stop:end], run[end : end + LOOKAHEAD], language):
            ends.add(end)
    return sorted(ends)


def _is_real_end(ending: str, trailing: str, following: str, language: str) -> bool:
    """Not in: file.name, M. Martin, im 19. Jahrhundert, "Why?" she asked."""
    if regex.match(r"\s*+(?:[,;，、]|[—–] ?\p{Ll})", following) or (trailing and following.startswith(("と", "って"))):
        return False
    if ending[-1:].isascii() and BESIDE not in trailing and regex.match(r"[\p{Lu}\p{Ll}\p{N}\p{P}]", following):
        return False
    if _TITLE.search(ending) or (language == "de" and _GERMAN_ORDINAL.search(ending)):
        return False
    letter = _LONE_LETTER.search(ending)
    if following.lstrip()[:1].islower():
        is_ordinal = language in _DOTTED_ORDINALS and regex.search(r"(?r)\b\d{1,3}\.$", ending)
        return not (letter or is_ordinal or trailing.strip(f"{BESIDE} ") or ending.endswith(("…", "..")))
    return not (letter and language != ENGLISH and letter[1].isupper())
