"""Where to cut a sentence that has to be cut."""

import regex

from translator.text.characters import UNSPACED

# The best kind of boundary first. Each matches just before the second part.
_CLAUSE_BOUNDARIES = (
    r"[.!?;…] ++|[。！？；]",
    r": ++|：| [-–—] ++",
    r", ++|[，、،] *+",
)
_OTHER_BOUNDARIES = (
    r"(?<!\d) ++| ++(?!\d)",
    rf"\p{{Hiragana}}(?=[\p{{Han}}\p{{Katakana}}])|[了的是和在](?=[{UNSPACED}])",
    r"(?![\d.,]\d|[เ-ไ])\X",
    r"(?s).",
)


def clause_boundary(text: str) -> int | None:
    return _nearest_to_middle(text, _CLAUSE_BOUNDARIES)


def best_boundary(text: str) -> int:
    """An index strictly inside a text of two or more characters, near enough the middle that halving ends soon."""
    return _nearest_to_middle(text, _CLAUSE_BOUNDARIES + _OTHER_BOUNDARIES) or len(text) // 2


def _nearest_to_middle(text: str, boundaries: tuple[str, ...]) -> int | None:
    margin = max(1, len(text) // 6)
    for boundary in boundaries:
        places = [
            match.end() for match in regex.finditer(boundary, text) if margin <= match.end() <= len(text) - margin
        ]
        if places:
            return min(places, key=lambda place: abs(2 * place - len(text)))
    return None
