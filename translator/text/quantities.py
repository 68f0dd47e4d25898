"""Whether a translation has its source's numbers, in any form: digits, words, months, times or myriads."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property

import regex

from translator.text import cldr
from translator.text.characters import NOT_LETTERS, UNSPACED_OR_HANGUL
from translator.text.numbers import UNIT, Number, find_numbers, written_for

_LARGEST_SPELLED = 10**13
_MAY_BE_IMPLIED = {0, 1, 2}  # As in "a", "next", "both" and "twice".
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_NAMED_SCALES = (10**3, 10**5, 10**6, 10**7, 10**9, 10**12)  # With India's lakh and crore.
_SIGN_AFTER = regex.compile(rf"\s?([%‰°\p{{Sc}}]|{UNIT}|[mgl](?![\p{{L}}'’]))")
_NEXT = regex.compile(r"\s?(?P<word>\p{L}+)(?: (?P<number>\d{1,3}))?")
_MINUS = regex.compile(r"^[-−–]\p{Sc}?")


class _Side:
    def __init__(self, text: str, language: str) -> None:
        self.text, self.language, self.numbers = text, language, find_numbers(text, language)

    @cached_property
    def amounts(self) -> dict[Number, set[Decimal]]:
        """With their scales. In 1億2000万 each part stands for the sum."""
        amounts = {number: {value * number.scale for value in number.values} for number in self.numbers}
        run: list[Number] = []
        for number in self.numbers:
            continues = run and run[-1].scale > number.scale and number.start - run[-1].end <= 2
            run = [*run, number] if continues else [number]
            if len(run) > 1 and all(part.values for part in run):
                total = sum((min(part.values) * part.scale for part in run), Decimal())
                for part in run:
                    amounts[part].add(total)
        return amounts

    @cached_property
    def letters(self) -> str:
        return _letters(self.text)

    def sign_beside(self, number: Number) -> str:
        """Its currency or the symbol of its unit, if it has one."""
        around = self.text[max(0, number.start - 2) : number.start] + number.text
        sign = _SIGN_AFTER.match(self.text, number.end) or regex.search(r"(\p{Sc})\s?[.,]?\d", around)
        return sign[1] if sign else ""

    def has_in_digits(self, wanted: Number, own: "_Side") -> bool:
        return any(
            self.amounts[found] & own.amounts[wanted] or _is_same_but_for_scale(wanted, found)
            for found in self.numbers
            if found.is_negative or not wanted.is_negative or self._says_minus
        )

    def has_otherwise(self, wanted: Number, own: "_Side") -> bool:
        amounts = {*wanted.values, *own.amounts[wanted]}
        wholes = [int(amount) for amount in amounts if amount == int(amount)]
        if wanted.is_negative and not self._says_minus:
            return False
        if any(self._has_whole(whole, is_part=False) for whole in wholes):
            return True
        return _is_compound(wanted) and all(
            self._has_whole(int(group), is_part=True) or not int(group) for group in wanted.groups
        )

    @cached_property
    def _says_minus(self) -> bool:
        words = (
            _letters(minus).replace(_letters(one), "")
            for minus in cldr.spellings(-7, self.language)
            for one in cldr.spellings(7, self.language)
        )
        return any(word and word in self.letters for word in words)

    def _has_whole(self, whole: int, *, is_part: bool) -> bool:
        parts = {
            int(g) for n in self.numbers if _is_compound(n) or (is_part and not n.separators) for g in n.groups if g
        }
        plain = parts | {int(n.digits) for n in self.numbers if not n.separators and len(n.digits) < 5}
        if whole in parts or self._spells(whole):
            return True
        if 1 <= whole <= 12 and _mentions(cldr.month_names(whole, self.language), self.letters):
            return True
        if whole <= 24 and {whole + 12, whole - 12} & plain:  # 3 pm is 15:00.
            return True
        if (1900 <= whole < 2100 and whole % 100 in plain) or (whole < 100 and {1900 + whole, 2000 + whole} & plain):
            return True
        if whole % 100 == 0 and 0 < whole <= 2100 and self._has_century(whole // 100 + 1, plain):
            return True
        years = {year for year in plain if 1000 <= year <= 2100 and year % 10 == 0}  # As in "the 1880s".
        if any(whole in (year // 100 + 1, year % 100) for year in years) or (
            1000 < whole < 2100 and self._has_decade(whole, plain)
        ):
            return True
        return self._has_roman(whole)

    def _has_century(self, century: int, plain: set[int]) -> bool:
        """The 1800s are the 19th century."""
        return century > 10 and (century in plain or self._has_roman(century))

    def _has_decade(self, year: int, plain: set[int]) -> bool:
        return year % 10 == 0 and year % 100 > 10 and (year % 100 in plain or self._spells(year % 100))

    def _has_roman(self, whole: int) -> bool:
        roman = "X" * (whole // 10) + _ROMAN_UNITS[whole % 10] if 1 < whole < 40 else None
        return bool(roman and regex.search(rf"(?<!\p{{Lu}}){roman}(?!\p{{Lu}}|\p{{Ll}}{{4}})", self.text))

    def _spells(self, whole: int) -> bool:
        if whole >= _LARGEST_SPELLED:
            return False
        forms = set(cldr.spellings(whole, self.language))
        if whole >= 100:  # "A hundred" for "one hundred".
            forms |= {form.removeprefix(one) for form in forms for one in cldr.spellings(1, self.language)}
        return _mentions(forms, self.letters)


def changed_numbers(source: str, output: str, languages: tuple[str, str]) -> list[str]:
    """The source's numbers that the output lacks; failing those, the output's that the source does not explain."""
    if not regex.search(r"\d", source + output):
        return []
    ours, theirs = _Side(source, languages[0]), _Side(output, languages[1])
    unmatched = [number for number in ours.numbers if not theirs.has_in_digits(number, ours)]
    added = [n for n in theirs.numbers if not ours.has_in_digits(n, theirs) and not ours.has_otherwise(n, theirs)]
    lost = [
        n
        for n in unmatched
        if not theirs.has_otherwise(n, ours) and (added or not n.values or not n.values <= _MAY_BE_IMPLIED)
    ]
    given, written = (Counter(n.digits for n in side.numbers) for side in (ours, theirs))
    lost += [n for n in ours.numbers if len(n.digits) > 2 and written[n.digits] > given[n.digits]]  # Said twice.
    if lost or not added:
        return [number.text for number in lost]
    # A number that no word explains is suspect where one of the source's is gone, where it is too exact for a word, or
    # where it begins like one of the source's, as a garbled second copy does.
    beginnings = {digits[:2] for digits in given if len(digits) > 2}
    return [n.text for n in added if given - written or len(n.digits.strip("0")) > 2 or n.digits[:2] in beginnings]


def with_source_values(source: str, output: str, languages: tuple[str, str]) -> str:
    """Gives a number whose digits the model copied the sign, and the separators, that keep its value."""
    if not regex.search(r"\d", source):
        return output
    ours, theirs = _Side(source, languages[0]), _Side(output, languages[1])
    for found in reversed(theirs.numbers):
        same = [number for number in ours.numbers if number.digits.lstrip("0") == found.digits.lstrip("0")]
        if not same or len({(number.values, number.is_negative) for number in same}) > 1 or len(same[0].values) != 1:
            continue
        wanted = same[0]
        signs = ours.sign_beside(wanted), theirs.sign_beside(found)
        is_converted = all(signs) and signs[0] != signs[1]  # 1.80 m may have become 180 cm.
        if is_converted or (wanted.scale != found.scale and 1 not in (wanted.scale, found.scale)):
            continue
        is_misread = not any(
            wanted.values <= other.values or ours.amounts[wanted] & theirs.amounts[other] for other in theirs.numbers
        )
        is_misread &= ":" not in found.separators and wanted.scale == found.scale
        is_copied = bool(found.separators) and wanted.separators.endswith(found.separators)
        if is_misread or (is_copied and _is_an_amount(wanted, ours)):
            start = found.end - len(_MINUS.sub("", found.text))
            output = output[:start] + _MINUS.sub("", written_for(wanted, languages[1])) + output[found.end :]
        # Where the model put the unit into words, it may have done so with the sign: "5 degrees below zero".
        if wanted.is_negative and all(signs) and not theirs.has_in_digits(wanted, ours):
            before = regex.sub(
                r"(?r)[-−–]?\p{Sc}?$", lambda sign: "-" + sign[0].lstrip("-−–"), output[: found.start], count=1
            )
            output = before + output[found.start :]
    return output


def _is_an_amount(number: Number, side: _Side) -> bool:
    """Written by its language's conventions, and no version, section, time or list, which are the same everywhere."""
    decimal, group = cldr.separators(side.language)
    if not set(number.separators) <= {decimal, group} & {".", ","} or (
        number.separators == group and len(number.groups[1]) != 3
    ):
        return False
    is_round = number.text.endswith("000") or len(set(number.separators)) == 2
    if is_round or not number.groups[0] or number.scale > 1 or side.sign_beside(number):
        return True
    after = _NEXT.match(side.text, number.end)
    if number.separators == ",":  # But not the likes of "1,2 and 3".
        first, second = map(int, number.groups)
        return not (after and after["number"] and (second, int(after["number"])) == (first + 1, first + 2))
    # Short names of units are other words too, and so is any after a label: "Section 3.2 points to".
    is_labelled = regex.search(r"(?r)\p{Lu}\p{L}*\s$", side.text[max(0, number.start - 30) : number.start])
    word = after["word"].casefold() if after and not is_labelled else ""
    return len(word) > 3 and word in cldr.unit_words(side.language)


def _is_same_but_for_scale(one: Number, other: Number) -> bool:
    """One side's word for its scale may be unknown, as "bn" is."""
    if not one.values and not other.values:
        return [group.lstrip("0") for group in one.groups] == [group.lstrip("0") for group in other.groups]
    bare, scaled = sorted((one, other), key=lambda number: number.scale)
    amounts = {value * scaled.scale for value in scaled.values}
    return bare.scale == 1 < scaled.scale and any(
        value * scale in amounts for value in bare.values for scale in (scaled.scale, *_NAMED_SCALES)
    )


def _is_compound(number: Number) -> bool:
    """A date, a time or a list, whose parts a translation may write apart."""
    is_like_a_time = number.separators in (".", ",") and all(0 < len(group) <= 2 for group in number.groups)
    return not number.values or " " in number.separators or (is_like_a_time and len(number.groups[1]) == 2)


def _letters(text: str) -> str:
    return NOT_LETTERS.sub("", text.casefold())


def _mentions(words: Iterable[str], letters: str) -> bool:
    """With any ending, and inside a compound too."""
    stems = (
        word if len(word) < 5 or UNSPACED_OR_HANGUL.search(word) else word[: -1 - (len(word) > 6)]
        for word in map(_letters, words)
    )
    return any(stem and stem in letters for stem in stems)
