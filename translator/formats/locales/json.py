"""A JSON locale file. Its values are replaced where they stand, so that keys, order and spacing stay."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from translator.formats.files import FileError, Left, ParsedFile, TextFile, Wanted
from translator.formats.locales.icu import Icu, has_choice
from translator.formats.locales.messages import PLACEHOLDER, Message
from translator.formats.locales.plurals import CATEGORIES, Form, are_alike, categories_of
from translator.formats.segments import Parsed, Part

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rf"(?:(?P<key>{_STRING})\s*+:\s*+)?(?:(?P<text>{_STRING})|(?P<sign>[\[\]{{}}])|[\w.+-]++)")
_PLURAL_KEY = re.compile(rf"(.*[_.]|)({'|'.join(CATEGORIES)})")
_BAR = re.compile(r"(\s*+\|\s*+)(?![^{}]*\})")  # vue-i18n's, between plural forms.
_IDENTIFIER = re.compile(r"[a-z]{2,3}[-_][A-Z][A-Za-z]{1,3}|ltr|rtl|[a-z]++(?:[A-Z][a-z]++)++")
_DATE_PATTERN = re.compile(
    r"(?=.*(?:MM|YY|yy|mm|DD|dd))(?:(?:Do|[Yy]{1,4}|M{1,4}|[Dd]{1,4}|[Hh]{1,2}|mm?|ss?|[ESLZ]{1,4}|[AaT])\b|\[[^\]]*+\]|'[^']*+'|\W)++"
)
_NOT_MESSAGES = "as notes and settings, which are no messages"


@dataclass
class _Container:
    """An object or an array."""

    is_metadata: bool
    strings: list[tuple[str, re.Match[str]]] = field(default_factory=list)  # With their keys.


def read(content: bytes, suffix: str, wanted: Wanted) -> ParsedFile:
    file, left = TextFile(content, is_utf8=True), Left()
    try:
        json.loads(source := file.text)
    except json.JSONDecodeError as error:
        raise FileError(f"is not valid JSON: {error.msg.lower()}, at line {error.lineno}.") from None
    except (RecursionError, ValueError):
        raise FileError("is nested too deeply, or has a number that is too long.") from None
    reader = _Reader(source, wanted.target, left)
    edits = sorted((edit for container in _containers(source) for edit in reader.edits(container)), key=lambda e: e[:2])
    parts, position = list[Part](), 0
    for start, end, own in edits:
        parts += [source[position:start], *own]
        position = end
    return file.read_as(Parsed([*parts, source[position:]]), left.notes)


def _containers(source: str) -> Iterator[_Container]:
    opened = [_Container(False)]
    for token in _TOKEN.finditer(source):
        key = json.loads(token["key"] or '""')
        if token["text"]:
            opened[-1].strings.append((key, token))
        elif token["sign"] in ("{", "["):
            is_extension = key == "placeholders" and "content" in source[token.end() : token.end() + 200]
            opened.append(_Container(opened[-1].is_metadata or key.startswith("@") or is_extension))
        elif token["sign"]:
            yield opened.pop()
    yield opened[0]


class _Reader:
    def __init__(self, source: str, target: str | None, left: Left) -> None:
        self._source, self._target, self._left = source, target, left
        self._is_ascii = source.isascii() and "\\u" in source  # Then its maker escapes all else.
        self._icu = Icu(target, self._message, self._escape)
        self._categories = categories_of(target) if target else {}

    def _escape(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=self._is_ascii)[1:-1]

    def _message(self, text: str) -> Message:
        return Message(text, escape=self._escape)

    def edits(self, container: _Container) -> Iterator[tuple[int, int, list[Part]]]:
        texts = {key: json.loads(token["text"]) for key, token in container.strings}
        # As browser extensions and FormatJS have it, the message stands beside notes about it.
        only = next((key for key in ("message", "defaultMessage") if key in texts), None)
        is_annotated = only and texts.keys() <= {only, "description", "id"} and len(texts) > 1
        for key, token in container.strings:
            text, (start, end) = json.loads(token["text"]), token.span("text")
            if key == "@@locale":
                yield start + 1, end - 1, [self._target.replace("-", "_") if self._target else text]
            elif container.is_metadata or key.startswith(("@", "$")) or (is_annotated and key != only):
                self._left.add(_NOT_MESSAGES, text)
            elif _DATE_PATTERN.fullmatch(text):
                self._left.add("as patterns of dates", text)
            elif self._categories and (forms := self._forms(key, texts)):
                yield start + 1, end - 1, [forms.get(key) or self._message(text)]
                if key.endswith("other"):
                    yield token.start(), token.start(), self._added(token, forms, texts)
            elif not _IDENTIFIER.fullmatch(text) and not re.search("[\ud800-\udfff]", text):
                yield start + 1, end - 1, self._value(text, token["text"][1:-1])

    def _value(self, text: str, raw: str) -> list[Part]:
        if self._target and not has_choice(text) and len(pieces := _BAR.split(text)) > 1:
            return [self._escape(piece) if index % 2 else self._message(piece) for index, piece in enumerate(pieces)]
        if isinstance(message := self._icu.message(text), Message):
            message.source = [raw]
        return [message]

    def _forms(self, key: str, texts: Mapping[str, str]) -> dict[str, Form]:
        """By their keys, for i18next's `file_one` and `file_other`, and for Rails's `one` and `other`."""
        stem = found[1] if (found := _PLURAL_KEY.fullmatch(key)) else None
        if stem is None or f"{stem}one" not in texts or f"{stem}other" not in texts:
            return {}
        singular, plural = texts[f"{stem}one"], texts[f"{stem}other"]
        if not (are_alike(singular, plural) or PLACEHOLDER.search(plural)):  # Such as "Step one" and "Something else".
            return {}
        own = {stem + name for name in CATEGORIES if name not in ("one", "other")} & texts.keys()
        wanted = {stem + name: samples for name, samples in self._categories.items() if stem + name not in own}
        return {name: Form(singular, plural, samples, self._message) for name, samples in wanted.items()}

    def _added(self, token: re.Match[str], forms: Mapping[str, Form], texts: Mapping[str, str]) -> list[Part]:
        """The forms that the source lacks, spaced as their neighbour is."""
        before = self._source[max(0, token.start() - 200) : token.start()]
        indent, colon = before[len(before.rstrip()) :], self._source[token.end("key") : token.start("text")]
        missing = (key for key in forms if key not in texts)
        return [part for key in missing for part in (f'"{self._escape(key)}"{colon}"', forms[key], f'",{indent}')]
