"""Numbers and codes, which a model may reformat but not change."""

import unicodedata
from collections import Counter

import regex

_GROUPED = r"\d{1,3}(?P<sep>[.,' \u00a0\u202f\u2009٬’])\d{3}(?:(?P=sep)\d{3})*+(?!\d)"
# A date's parts are separate numbers, since their order may change.
NUMBER = regex.compile(
    rf"(?<=\d\.)\d{{1,2}}(?=\.\d)|\d{{1,2}}(?=\.\d{{1,2}}\.\d)"
    rf"|(?P<whole>{_GROUPED}|\d++)(?:(?:[.,:٫]|[ \u00a0]?h[ \u00a0]?(?=\d\d(?!\d)))(?P<part>\d++))?"
)
# A-1138, v2.0.1, 3D and 10.0.0.1, but not 3rd, 10km or mid-1990s, whose letters want translating.
CODE = regex.compile(
    r"(?<![\p{Lu}\p{Ll}\d])(?:"
    r"(?:[A-Z]{1,10}-\d|[A-Za-z]{1,20}\d|\d{1,20}-?[A-Z](?![a-z])|\d{1,20}[a-z]{1,4}\d(?!\d\b))[A-Za-z0-9]*+"
    r"(?:[-./:](?:[A-Za-z]*\d[A-Za-z0-9]*+|[A-Z]++\b))*+"
    r"|\d{1,3}(?:\.\d{1,3}){3}(?<!\.\d{3}\.\d{3}\.\d{3})"
    r")(?![\p{Lu}\p{Ll}\d])"
)


def number_key(match: regex.Match[str]) -> str:
    """The number without its format: 1,000.5 and 1.000,5 are both "1000.5"."""
    parts = [match["whole"], match["part"]] if match["whole"] else [match[0]]
    return ".".join("".join(str(unicodedata.digit(c)) for c in part if c.isdigit()) for part in parts if part)


def numbers_in(text: str) -> Counter[str]:
    return Counter(number_key(match) for match in NUMBER.finditer(text))
