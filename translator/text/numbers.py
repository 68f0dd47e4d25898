"""Finds numbers and codes. A number is read by one language's conventions, and written by another's."""

import unicodedata
from dataclasses import dataclass
from decimal import Decimal

import regex

from translator.text import cldr

_DASH = r"–(?![^–\n]{0,200}\p{L}–(?!\w))"  # Not the first of a pair, as Spanish sets them: –20 en total–.
_SIGN = rf"(?P<minus>(?<![^\s(\[:=])(?<![\d%] )(?:[-−]|{_DASH})(?=\p{{Sc}}?[.,]?\d))?(?P<currency>(?<=[-−–])\p{{Sc}})?"
_SPACED = r"\d{1,3}+(?:[ \u00a0\u202f\u2009'’]\d{3}(?!\d))++"
NUMBER = regex.compile(
    rf"{_SIGN}(?P<body>(?:{_SPACED}|\d++|(?<![^\s(\-−–\p{{Sc}}])(?=[.,]\d))(?:[.,:٫٬]\d++)*+)(?<=\d)"
)

_CODE_TAIL = r"[A-Za-z0-9]*+(?:[-./:](?:[A-Za-z]*\d[A-Za-z0-9]*+|[A-Z]++\b))*+"
_CODES = (
    r"[A-Z]{2}\d\d(?: [A-Z\d]{4}){3,7}+(?: [A-Z\d]{1,3}\b)?",  # An IBAN.
    # A-1138, v2.0.1 and 3D, but not 3rd, 10km or mid-1990s, whose letters want translating.
    rf"(?:(?:[A-Z]{{1,10}}-){{1,4}}\d|[A-Za-z]{{1,20}}\d|\d{{1,20}}-?[A-Z](?![a-z])|0x[\da-fA-F]|\d++e-?\d){_CODE_TAIL}",
    rf"(?:\d{{1,20}}[a-z]{{1,4}}\d(?!\d\b)|[A-Za-z]{{1,10}}-(?!(?:19|20)\d\d(?!\d))\d{{3}}){_CODE_TAIL}",
    r"[A-Z](?:\+\+|#)|[A-Z]{1,4}&[A-Z]{1,4}",
    # Telephone and serial numbers, versions and dates: their groups mean nothing apart.
    r"(?:\+\d{1,3}[ -]?|\((?=\d{2,5}\))|(?=0\d++[ /]\d\d))(?:\(?\d{1,8}+\)?[ ./-]?){1,7}(?<=\d{2})(?<=[\d ()./+-]{7})",
    r"(?!\d{1,3}(?:[. ]\d{3})++(?![.\d]\d| \d))\d++(?P<joint>[-./])\d++(?:(?P=joint)\d++)++(?:-[a-z]{1,8}\d++)?",
    r"\d++-0\d++|\d{3}-\d{4}|\d{4}(?: \d{4}){2,}+|\d++(?::\d\d){2}",
)
CODE = regex.compile(rf"(?<![\p{{Lu}}\p{{Ll}}\d])(?:{'|'.join(_CODES)})(?![\p{{Lu}}\p{{Ll}}\d])")

UNIT = r"(?:[kcmµn]m|[kmµ]g|[md][lL]|[kMGT]B|[kMG]?Hz|[kMG]Wh?)(?![\p{L}\d])"
_MOST_DIGITS = 24  # Past this it is an identifier, and no amount.


@dataclass(frozen=True)
class Number:
    start: int
    end: int
    text: str
    groups: tuple[str, ...]  # Its runs of digits, in ASCII.
    separators: str
    is_negative: bool
    values: frozenset[Decimal]  # Without the sign. None for a date or a version; two where a language's regions differ.
    scale: int  # Of the word after it, as in "3 million".

    @property
    def digits(self) -> str:
        return "".join(self.groups)


def find_numbers(text: str, language: str) -> list[Number]:
    numbers = []
    for match in NUMBER.finditer(text):
        body = "".join(str(unicodedata.decimal(char, char)) for char in match["body"]).replace("٫", ".")
        groups, separators = tuple(regex.split(r"\D", body)), regex.sub(r"\d", "", body)
        marks = {"."} if "٫" in match[0] else cldr.decimal_marks(language)
        values = frozenset(v for mark in marks if (v := _value(groups, separators, mark)) is not None)
        scale = cldr.scale_at(text, match.end(), language)
        numbers.append(Number(*match.span(), match[0], groups, separators, bool(match["minus"]), values, scale))
    return numbers


def written_for(number: Number, language: str) -> str:
    """With the same digits, and the language's separators. A date or a version stays as it is."""
    if len(number.values) != 1 or not number.separators:
        return number.text
    (value,) = number.values
    decimal, group = cldr.separators(language)
    groups, has_fraction = number.groups, value.as_tuple().exponent != 0
    whole = group.join(groups[: -1 if has_fraction else None]) or "0"
    sign = regex.split(r"[.,]?\d", number.text)[0]
    return sign + whole + (decimal + groups[-1] if has_fraction else "")


def loosely(code: str, *, in_any_script: bool = False) -> regex.Pattern[str]:
    """Matches the code in any letter case, with or without spaces and hyphens between its parts."""
    parts = regex.findall(r"\p{L}+|\d+|[^\s\p{Pd}]", code)
    patterns = (r"\p{L}{1,12}" if in_any_script and part.isalpha() else regex.escape(part) for part in parts)
    return regex.compile(r"(?<!\d)" + r"[\s\p{Pd}]{0,3}".join(patterns) + r"(?!\d)", regex.IGNORECASE)


def _value(groups: tuple[str, ...], separators: str, decimal_mark: str) -> Decimal | None:
    """Only the likes of 1,234 depend on the language. Elsewhere the shape tells the decimal mark."""
    if ":" in separators or sum(map(len, groups)) > _MOST_DIGITS:
        return None
    last = separators[-1:]
    could_be_grouped = len(groups[-1]) == 3 and 1 <= len(groups[0]) <= 3 and not groups[0].startswith("0")
    is_only = last in (".", ",") and separators.count(last) == 1
    has_fraction = is_only and (len(separators) > 1 or last == decimal_mark or not could_be_grouped)
    whole = groups[:-1] if has_fraction else groups
    # India groups by twos, up to the last three digits.
    if len(whole) > 1 and (len(whole[-1]) != 3 or len(whole[0]) > 3 or any(len(g) not in (2, 3) for g in whole[1:])):
        return None
    return Decimal(f"{''.join(whole) or 0}.{groups[-1] if has_fraction else ''}")
