"""A sentence as one model can read it: each protected span becomes a single private-use character."""

import html
import unicodedata
from dataclasses import dataclass, replace
from typing import Protocol

import regex

from translator.languages import script_of
from translator.text.characters import LETTER, QUOTES, UNSPACED, normalise
from translator.text.marks import Role
from translator.text.numbers import CODE, NUMBER, UNIT
from translator.text.quantities import with_source_values
from translator.text.spans import Span, find_spans, pair_up

FIRST_SLOT = 0xF0000
SLOT = regex.compile(r"[\U000f0000-\U000ffffd]")

# OPUS-MT's training text had its typography flattened, so many vocabularies lack these.
_PLAIN = {**dict.fromkeys("“”„‟«»「」『』", '"'), **dict.fromkeys("‘’‚‹›´ʼ", "'"), **dict.fromkeys("‐‑", "-")}
# So had that of its `opus` series the marks of Chinese and Japanese (OPUS-MT-train, scripts/preprocess-spm.sh).
_PLAIN |= {wide: f"{narrow} " for wide, narrow in zip("。．、，：；？！", "..,,:;?!", strict=True)} | {
    "（": "(",
    "）": ")",
    "％": "%",
}
_LOOKALIKES = {"…": "...", "—": " - ", "–": " - ", "―": " - "}
_BRACKETS = {"(": ")", "[": "]", "（": "）", "【": "】", "《": "》"}
BRACKETED = regex.compile(r"(?<!\w)(?:\([^()]++\)|\[[^\[\]]++\])")  # Not an ending, as in "item(s)".
_WORD_OR_CHARACTER = regex.compile(rf"°[CF]\b|…++|—++|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]++|\X", regex.V1)
_CASED_WORD = regex.compile(r"[\p{Lu}\p{Ll}][\p{Lu}\p{Ll}\p{M}]*+")
_SHOUTED_RUN = regex.compile(r"(?<![\w-])\p{Lu}{2,}+(?:[ '’]\p{Lu}++)*(?![\w-])")
_LATIN_RUN = regex.compile(r"\p{Latin}[\p{Latin}\d]*+(?:[ .'&-]\p{Latin}[\p{Latin}\d]*+)*+")
_FOREIGN = r"[\p{L}--[\p{Latin}\p{Common}]][[\p{L}\p{M}]--\p{Latin}]*+"
_FOREIGN_RUN = regex.compile(rf"{_FOREIGN}(?: {_FOREIGN})*+", regex.V1)
_OPTIONAL_MARKS = regex.compile(r"[\u0300\u0301\u0591-\u05bd\u064b-\u0652]")  # Stress and vowel marks.
_AMOUNT = regex.compile(rf"{NUMBER.pattern}(?: ?{UNIT})?")
_SYMBOL = regex.compile(r"°[CF]\b|[\p{S}#@\\*_§]++")


class Vocabulary(Protocol):
    def can_spell(self, text: str) -> bool: ...

    def count(self, text: str) -> int:
        """The number of pieces."""


@dataclass(frozen=True)
class Slot:
    text: str
    role: Role
    partner: str | None = None
    shown: str = ""  # What the model is first given for it, to translate or copy. Empty where it cannot spell that.
    lookalike: str = ""  # What the model reads in place of punctuation that it lacks.
    shouts: bool = False  # With its partner, it encloses words to put in capitals.

    @property
    def is_numeric(self) -> bool:
        return bool(regex.fullmatch(r"[^\p{L}]*\d[^\p{L}]*|#|%\S*[dfiu]|\W*(?:\d|n|count|num\w*|total)\W*", self.text))


class Template:
    def __init__(
        self, sentence: str, vocabulary: Vocabulary, languages: tuple[str, str], *, hides_brackets: bool = False
    ) -> None:
        self.slots: dict[str, Slot] = {}
        self._vocabulary, self._languages, self._language = vocabulary, languages, languages[0]
        self._lost_its_capital = False
        text = self._cover_spans(sentence)
        text = CODE.sub(lambda code: self._checked(code[0]), text)
        self.is_shouted = len(letters := LETTER.findall(text)) > 1 and all(c.isupper() or c == "ß" for c in letters)
        text = self._true_case(text) if self.is_shouted else _SHOUTED_RUN.sub(self._cover_shouting, text)
        text = _AMOUNT.sub(self._cover_number, self._cover_other_scripts(text))
        text = self._cover_unbalanced(BRACKETED.sub(self._cover_brackets, text) if hides_brackets else text)
        text = self._cover_unspellable(text)
        text = _SYMBOL.sub(lambda symbol: self._checked(symbol[0]), text)
        self.text = self._merge_words(text)

    def fill(self, text: str) -> str:
        """A translated template with its capitals and spans put back."""
        language = self._languages[1]
        for opener, slot in self.slots.items():
            if slot.shouts and slot.role == "open":
                text = regex.sub(f"{opener}.*{slot.partner}", lambda match: _upper(match[0], language), text)
        if self._lost_its_capital:
            text = LETTER.sub(lambda letter: _upper(letter[0], language), text, count=1)
        text = _upper(text, language) if self.is_shouted else text
        return SLOT.sub(lambda mark: self.slots[mark[0]].text, text)

    def _add(self, slot: Slot) -> str:
        mark = chr(FIRST_SLOT + len(self.slots))
        self.slots[mark] = slot
        return mark

    def _checked(self, text: str) -> str:
        return self._add(Slot(text, "word", shown=text if self._vocabulary.can_spell(text) else ""))

    def _cover_number(self, number: regex.Match[str]) -> str:
        """Models know "-0.5" far better than "–.5"."""
        plain = regex.sub(r"(?<!\d)(?=[.,]\d)", "0", regex.sub(r"^[−–]", "-", number[0]))
        written = with_source_values(number[0], number[0], self._languages)
        return self._add(Slot(written, "word", shown=plain if self._vocabulary.can_spell(plain) else ""))

    def _join(self, opener: str, closer: str) -> None:
        self.slots[opener] = replace(self.slots[opener], role="open", partner=closer)
        self.slots[closer] = replace(self.slots[closer], role="close", partner=opener)

    def _cover_spans(self, sentence: str) -> str:
        spans = _without_empty_pairs([s for s in find_spans(sentence) if not _is_escaped_letter(sentence, s)], sentence)
        marks = [self._add(Slot(sentence[span.start : span.end], span.role)) for span in spans]
        for one, other in pair_up(spans).items():
            if one < other:
                self._join(marks[one], marks[other])
        edges = zip([0, *(span.end for span in spans)], [*(span.start for span in spans), None], strict=True)
        prose = [normalise(regex.sub(r"&#?\w{1,32};", lambda m: html.unescape(m[0]), sentence[a:b])) for a, b in edges]
        text = "".join(part + mark for part, mark in zip(prose, [*marks, ""], strict=True))
        return regex.sub(r"(?<=\p{L})[’`´](?=\p{L})", "'", regex.sub(r"\s++", " ", text))

    def _true_case(self, text: str) -> str:
        """Each word in the case that the vocabulary knows best, which restores names and German nouns."""

        count, (first, *more) = self._vocabulary.count, _CASED_WORD.findall(text) or [""]
        if not more and len(first) <= 3 and count(first) <= min(count(first.lower()), count(first.title())):
            return text  # OK, USA.

        def ordinary(word: regex.Match[str]) -> str:
            lower = _lower(word[0], self._language)
            if text[max(0, word.start() - 1) : word.start()] == "'":
                return lower
            is_pronoun = word[0] == "I" and self._language == "en"
            is_first = not LETTER.search(text, 0, word.start())
            title = word[0][0] + lower[1:]
            return title if is_pronoun or is_first else min(lower, title, key=self._vocabulary.count)

        return _CASED_WORD.sub(ordinary, text)

    def _cover_shouting(self, run: regex.Match[str]) -> str:
        """Capitals for stress, as against an acronym: the vocabulary has the word, but not in capitals."""
        count = self._vocabulary.count
        words = _CASED_WORD.findall(run[0])
        if not any(
            len(word) > 2 and min(count(word.lower()), count(word.title())) == 1 < count(word) for word in words
        ):
            return run[0]
        opener, closer = (self._add(Slot("", "point", shouts=True)) for _ in range(2))
        self._join(opener, closer)
        return opener + _CASED_WORD.sub(lambda word: min(word[0].lower(), word[0].title(), key=count), run[0]) + closer

    def _cover_other_scripts(self, text: str) -> str:
        latin = sum(len(run) for run in _LATIN_RUN.findall(text))
        foreign = sum(len(run) for run in _FOREIGN_RUN.findall(text))
        if script_of(self._language) == "Latn":
            return _FOREIGN_RUN.sub(lambda run: self._add(Slot(run[0], "word")), text) if latin else text
        is_mostly_latin = latin > 8 * foreign  # Serbian, for one, has both scripts.
        return text if is_mostly_latin else _LATIN_RUN.sub(lambda run: self._checked(run[0]), text)

    def _cover_brackets(self, match: regex.Match[str]) -> str:
        opener, closer = (self._add(Slot(match[0][side], "point")) for side in (0, -1))
        self._join(opener, closer)
        return opener + BRACKETED.sub(self._cover_brackets, match[0][1:-1]) + closer

    def _cover_unbalanced(self, text: str) -> str:
        """A quote or bracket whose partner lies in another sentence: the model would close it, or drop it."""
        lone: set[int] = set()
        quotes = [index for index, char in enumerate(text) if char in QUOTES]
        if len(quotes) % 2:
            lone.add(quotes[-1] if quotes[-1] > len(text) - 4 or quotes[0] > 0 else quotes[0])
        for opener, closer in _BRACKETS.items():
            if text.count(opener) != text.count(closer):
                lone |= {index for index, char in enumerate(text) if char in (opener, closer)}

        def cover(char: str) -> str:
            is_only_quote = char in QUOTES and len(quotes) == 1 and self._vocabulary.can_spell('"')
            return self._add(Slot(char, "point", lookalike='"' if is_only_quote else ""))

        return "".join(cover(char) if index in lone else char for index, char in enumerate(text))

    def _cover_unspellable(self, text: str) -> str:
        can_spell = self._vocabulary.can_spell
        open_brackets: list[str] = []

        def cover(match: regex.Match[str]) -> str:
            unit = match[0]
            if unit == " " or SLOT.match(unit) or can_spell(unit):
                return unit
            if unit in _PLAIN and can_spell(_PLAIN[unit]):
                return _PLAIN[unit]
            if (unmarked := _OPTIONAL_MARKS.sub("", unit)) != unit and can_spell(unmarked):
                return unmarked
            if not LETTER.search(text, 0, match.start()) and unit.istitle() and can_spell(unit.lower()):
                self._lost_its_capital = True
                return unit.lower()
            is_range = regex.fullmatch(r"\p{Co}.\p{Co}", text[max(0, match.start() - 1) : match.end() + 1])
            if not unicodedata.category(unit[0]).startswith("P") or unit in "#@%&*_\\§/" or is_range:
                return self._add(Slot(unit, "word"))
            mark = self._add(Slot(unit, "point", lookalike=_LOOKALIKES.get(unit[0], "")))
            if unit in _BRACKETS:
                open_brackets.append(mark)
            elif open_brackets and _BRACKETS[self.slots[open_brackets[-1]].text] == unit:
                self._join(open_brackets.pop(), mark)
            return mark

        return regex.sub(" {2,}", " ", _WORD_OR_CHARACTER.sub(cover, text)).rstrip()

    def _merge_words(self, text: str) -> str:
        """Neighbours such as "€" and "5", or the characters of a name, need only one placeholder between them."""
        words = "".join(mark for mark, slot in self.slots.items() if slot.role == "word")
        if not words:
            return text

        def merge(run: regex.Match[str]) -> str:
            slots = [self.slots[mark] for mark in SLOT.findall(run[0])]
            if all(slot.shown for slot in slots):
                return run[0]
            return self._add(Slot(SLOT.sub(lambda mark: self.slots[mark[0]].text, run[0]), "word"))

        return regex.sub(rf"[{words}](?:[ ./:-]?[{words}])++", merge, text)


def _without_empty_pairs(spans: list[Span], sentence: str) -> list[Span]:
    """A pair around no words, such as the link of a note's mark, is one point. Else it would be put around some."""
    done: list[Span] = []
    bare: list[int] = []  # The openers since the last word, by their places in `done`.
    for span in spans:
        if span.role == "word" or (done and sentence[done[-1].end : span.start].strip()):
            bare.clear()
        if span.role == "close" and bare and done[bare[-1]].pair == span.pair:
            first = bare.pop()
            done[first:] = [Span(done[first].start, span.end, "point")]
            continue
        bare = [*bare, len(done)] if span.role == "open" else bare if span.role == "point" else []
        done.append(span)
    return done


def _is_escaped_letter(sentence: str, span: Span) -> bool:
    """`&eacute;` and `&#39;` spell a word; `&lt;` must stay as it is."""
    written = sentence[span.start : span.end]
    meant = html.unescape(written) if written.startswith("&") else ""
    return len(meant) == 1 and (meant.isalpha() or meant in "'’")


def _lower(text: str, language: str) -> str:
    return (text.replace("I", "ı") if language in ("tr", "az") else text).replace("İ", "i").lower()


def _upper(text: str, language: str) -> str:
    return (text.replace("i", "İ") if language in ("tr", "az") else text).upper()
