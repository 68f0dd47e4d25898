"""Numbers and codes, which a model may reformat but not change."""

import unicodedata
from collections import Counter

import regex

_GROUPED = r"\d{1,3}(?P<sep>[.,' \u00a0\u202f\u2009٬’])\d{3}(?:(?P=sep)\d{3})*+(?!\d)"
NUMBER = regex.compile(
    rf"(?P<minus>(?<![^\s(\[:=])[-−])?(?P<whole>{_GROUPED}|\d++)"
    r"(?:(?:[.,:٫]|[ \u00a0]?h[ \u00a0]?(?=\d\d(?!\d)))(?P<part>\d++))?"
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
    r"(?!\d{1,3}(?:[. ]\d{3})++(?![.\d]\d| \d))\d++(?P<joint>[-./])\d++(?:(?P=joint)\d++)++",
    r"\d++-0\d++|\d{3}-\d{4}|\d{4}(?: \d{4}){2,}+|\d++(?::\d\d){2}",
)
CODE = regex.compile(rf"(?<![\p{{Lu}}\p{{Ll}}\d])(?:{'|'.join(_CODES)})(?![\p{{Lu}}\p{{Ll}}\d])")

_MYRIADS = regex.compile(r"\d ?[万萬億亿兆千만억조천]|(?i:lakh|crore)|लाख|करोड़")
_AFTERNOON = regex.compile(r"(?i)\d ?[ap]\.? ?m\b|[上下]午|晚上|午[前後]|오[전후]")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


def number_key(match: regex.Match[str]) -> str:
    """The number without its format: 1,000.5 and 1.000,5 are both "1000.5"."""
    parts = filter(None, (match["whole"], match["part"]))
    digits = ".".join("".join(str(unicodedata.digit(char)) for char in part if char.isdigit()) for part in parts)
    return f"-{digits}" if match["minus"] else digits


def numbers_in(text: str) -> Counter[str]:
    return Counter(number_key(match) for match in NUMBER.finditer(text))


def is_converted(key: str, source: str, output: str) -> bool:
    """Whether a number of the source is in the output under another convention, where its digits would be wrong."""
    others = numbers_in(output) - numbers_in(source)
    whole, _, part = key.partition(".")
    if _MYRIADS.search(source) or _MYRIADS.search(output):  # 300万 is 3 million.
        return any(_significant(other) == _significant(key) for other in others)
    if not whole.isdigit() or len(whole) > 4:
        return False
    if int(whole) <= 24 and (_AFTERNOON.search(source) or _AFTERNOON.search(output)):  # 3 pm is 15:00.
        hours = {f"{hour:0{size}}" for hour in (int(whole) % 12, int(whole) % 12 + 12) for size in (1, 2)}
        minutes = {f".{part}"} if part.strip("0") else {"", ".00"}
        if any(hour + minute in others for hour in hours for minute in minutes):
            return True
    if regex.search(rf"\b{whole}(?<=\d{{3}}0)(?:'?s|er|-[хе])", source):  # The 1990s are les années 90.
        return whole[2:] in others
    # The 19th century is le XIXe siècle.
    roman = "X" * (int(whole) // 10) + _ROMAN_UNITS[int(whole) % 10] if 1 < int(whole) < 40 and not part else None
    return bool(roman and regex.search(rf"\b{roman}(?:e|ème)?\b", output) and not regex.search(rf"\b{roman}\b", source))


def has_invented_number(source: str, output: str) -> bool:
    """Digits can stand for a word ("May", "twenty"), but hardly three or more significant ones."""
    if _AFTERNOON.search(source + output) or _MYRIADS.search(source + output) or not (given := numbers_in(source)):
        return False
    return any(len(_significant(key)) > 2 for key in numbers_in(output) - given)


def _significant(key: str) -> str:
    return key.replace(".", "").strip("-0")
