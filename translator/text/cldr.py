"""How languages write numbers, months, units and currencies, by Unicode's CLDR. One that it lacks has no such words."""

from contextlib import suppress
from functools import cache, lru_cache

import regex
from babel import Locale, UnknownLocaleError
from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import RbnfError

from translator.text.characters import UNSPACED_OR_HANGUL

_CLDR_NAMES = {"nb": "no", "tl": "fil"}


@cache
def _locale(language: str) -> Locale | None:
    with suppress(UnknownLocaleError, ValueError):
        return Locale.parse(language, sep="-", resolve_likely_subtags=False)
    return None


@cache
def separators(language: str) -> tuple[str, str]:
    """The decimal mark and the one between thousands, beside Western digits."""
    symbols = locale.number_symbols["latn"] if (locale := _locale(language)) else {}
    return symbols.get("decimal", "."), symbols.get("group", ",")


@cache
def decimal_marks(language: str) -> frozenset[str]:
    """Both, where that cannot be known: Spain and Latin America differ."""
    if not _locale(language):
        return frozenset(".,")
    return frozenset(separators(tag)[0] for tag in (language, f"{language}-419") if _locale(tag))


def scale_at(text: str, position: int, language: str) -> int:
    """What the word at this place multiplies by, such as "million" or 万; else 1."""
    pattern, scales = _scales(language)
    found = pattern.match(text, position)
    return scales[int(found.lastgroup[1:])] if found and found.lastgroup else 1


@cache
def _scales(language: str) -> tuple[regex.Pattern[str], list[int]]:
    words: dict[str, int] = {}
    for form in locale.compact_decimal_formats.values() if (locale := _locale(language)) else ():
        for amount, pattern in (item for plural in form.values() for item in plural.items()):
            word, zeros = (
                regex.sub(r"\s", " ", regex.sub(r"[0'.]", "", pattern.pattern)).strip(),
                pattern.pattern.count("0"),
            )
            if zeros and (len(word) > 2 or UNSPACED_OR_HANGUL.search(word)):  # A lone "m" is more often a metre.
                words.setdefault(word.casefold(), int(amount) // 10 ** (zeros - 1))
    ordered = sorted(words, key=len, reverse=True)
    choices = "|".join(f"(?P<w{index}>{_inflected(word)})" for index, word in enumerate(ordered)) or "(?!)"
    return regex.compile(rf"[\s-]?(?:{choices})", regex.IGNORECASE), [words[word] for word in ordered]


def _inflected(word: str) -> str:
    """A pattern for the word with any short ending."""
    if UNSPACED_OR_HANGUL.search(word):
        return regex.escape(word)
    return regex.escape(word[:-1]) + r"\p{L}{0,4}\b" if len(word) > 4 else regex.escape(word) + r"\b"


@lru_cache(maxsize=4096)
def spellings(number: int, language: str) -> frozenset[str]:
    """As a cardinal, an ordinal and a year, in every case and gender that CLDR has."""
    forms: set[str] = set()
    for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL, FormatPurpose.YEAR):
        with suppress(ValueError, RbnfError):  # The language has no such rules, or none for this number.
            forms |= (
                set(engine.format_number(number, purpose).text_by_ruleset.values())
                if (engine := _speller(language))
                else set()
            )
    return frozenset(forms)


@cache
def _speller(language: str) -> RbnfEngine | None:
    name = _CLDR_NAMES.get(language, language)
    return RbnfEngine.for_language(name) if name in RbnfEngine.get_supported_languages() else None


@cache
def month_names(month: int, language: str) -> frozenset[str]:
    contexts = locale.months.values() if (locale := _locale(language)) else ()
    names = (context[width].get(month, "") for context in contexts for width in ("wide", "abbreviated"))
    return frozenset(name.rstrip(".") for name in names if name and not regex.search(r"\d", name))


@cache
def unit_words(language: str) -> frozenset[str]:
    names = locale.unit_display_names.values() if (locale := _locale(language)) else ()
    return frozenset(name.casefold() for widths in names for name in widths.values())


@cache
def sign_words(sign: str, language: str) -> frozenset[str]:
    """What a currency's sign or a unit's symbol can be called."""
    english, locale = _locale("en"), _locale(language)
    assert english
    if not locale:
        return frozenset()
    codes = [code for code, own in english.currency_symbols.items() if own.removeprefix("CN") == sign]
    names = [name for code in codes for name in (code, locale.currencies.get(code, ""))]
    units = [
        unit for unit, own in english.unit_display_names.items() if sign.casefold() in map(str.casefold, own.values())
    ]
    for unit in ["angle-degree", "temperature-celsius"] if sign == "°" else units:
        names += locale.unit_display_names.get(unit, {}).values()
    return frozenset(word.casefold() for name in names for word in regex.findall(r"[\p{L}\p{M}]+", name))
