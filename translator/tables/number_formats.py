"""A cell's value as its number format shows it, with English separators and names: a file does not say its reader's."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext

from babel.dates import format_datetime
from babel.numbers import format_decimal
from openpyxl.utils.escape import unescape

# In a number format: a currency, quoted text, an escaped character, and what only sets colours or spacing.
_LITERAL = re.compile(r'\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].')
_DATE_PART = re.compile(r"(?i)'[^']*'|(?<=h:)m+|m+(?=:s)|am/pm|([ymdhs])\1*")


def shown(value: object, number_format: str | None) -> str:
    form = (number_format or "General").partition(";")[0]
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, form)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        clock = f"{minutes // 60}:{minutes % 60:02d}" if "h" in form.lower() else str(minutes)
        return clock + f":{seconds:02d}" * ("s" in form.lower())
    if isinstance(value, date | time):
        pattern = _LITERAL.sub(lambda found: f"'{text}'" if (text := _text(found).replace("'", "''")) else "", form)
        moment = datetime.combine(date.min, value) if isinstance(value, time) else value
        return format_datetime(moment, _DATE_PART.sub(lambda part: _in_ldml(part, pattern), pattern), locale="en")
    return str(unescape(str(value)))  # Excel writes a carriage return as _x000D_.


def _text(literal: re.Match[str]) -> str:
    return "".join(filter(None, literal.groups()))


def _number(value: float, form: str) -> str:
    """Babel writes the digits. What stands around and between them is put there as the format has it."""
    masked = _LITERAL.sub(lambda found: "x" * len(_text(found)), form)
    if not (digits := re.search(r"[0#.](?:.*[0#])?(,*)", masked)) or "/" in masked or not re.search("[0#]", masked):
        return f"{value:.15g}"
    plain, pattern = _LITERAL.sub(_text, form), digits[0].rstrip(",")
    size = abs(Decimal(f"{value:.15g}")) * 100 ** masked.count("%") / 1_000 ** len(digits[1])
    with localcontext(rounding=ROUND_HALF_UP):
        if re.fullmatch(r"[0#,.]+([Ee][+-]?0+)?", pattern):
            body = format_decimal(size, pattern.upper(), "en")
        else:  # As in a telephone number. The first place takes what is left over.
            rest = list(f"{size:.0f}".zfill(pattern.count("0")))
            places = list(enumerate(pattern, digits.start()))[:0:-1]
            tail = [(rest.pop() if rest else "") if mark in "0#" else plain[at] for at, mark in places]
            body = "".join(rest + tail[::-1])
    return f"{'-' * (value < 0)}{plain[: digits.start()]}{body}{plain[digits.end() :]}".strip()


def _in_ldml(part: re.Match[str], pattern: str) -> str:
    letter, count = (part[1] or "").lower(), len(part[0])
    if not letter:  # A literal, minutes, or the half of the day.
        return part[0] if part[0][0] == "'" else "a" if "/" in part[0] else part[0].lower()
    hour = "h" if "am/pm" in pattern.lower() else "H"
    return {"m": "M", "h": hour, "d": "E" if count > 2 else "d"}.get(letter, letter) * count
