"""An HTML page or fragment as passages to translate, and the way back. Its markup stays as it was written."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import count, groupby

from translator.text.html_tokens import Token, tokenize

_SPACE = re.compile(r"[ \t\r\n\f]+")
_PLACEHOLDERS = {
    "open": "<{0} {1}>",
    "close": "</{0} {1}>",
    "point": "<img {1}/>",
    "break": " <img {1}/>",
    "kept": "<code>{1}</code>",
}


class Page:
    def __init__(self, source: str) -> None:
        tokens = tokenize(source)
        seen = html.unescape(source).lower()
        self._mark = next(mark for length in count(1) if not re.search(rf"[ >]{(mark := 'k' * length)}\d", seen))
        self._raw: list[str] = []  # What each placeholder is for.
        self._parts: list[tuple[str, str | None]] = []  # As written, and as a passage where it has text.
        for _, group in groupby(tokens, lambda token: token.role == "block"):
            run = list(group)
            has_text = any(token.role == "text" and token.raw.strip() for token in run)
            self._parts.append(("".join(token.raw for token in run), self._passage(run) if has_text else None))
        self.passages = [passage for _, passage in self._parts if passage]

    def join(self, translations: Sequence[str]) -> str:
        remaining = iter(translations)
        return "".join(self._restore(raw, passage, next(remaining)) if passage else raw for raw, passage in self._parts)

    def _passage(self, run: list[Token]) -> str:
        """On one line, with short tags in place of the real ones, whose attributes may hold anything."""
        return _SPACE.sub(" ", "".join(self._placeholders(run))).strip(" ")

    def _placeholders(self, run: list[Token]) -> Iterator[str]:
        for role, group in groupby(run, lambda token: token.role):
            for token in [Token("".join(token.raw for token in group), role)] if role in ("kept", "point") else group:
                if token.role == "text":
                    yield html.unescape(token.raw)
                    continue
                name = token.name if re.fullmatch(r"[a-z]{1,12}", token.name) else "span"
                yield _PLACEHOLDERS[token.role].format(name, f"{self._mark}{len(self._raw)}")
                self._raw.append(token.raw)

    def _restore(self, raw: str, passage: str, translation: str) -> str:
        if translation == passage:
            return raw
        parts = re.split(rf"</?[a-z]+ {self._mark}(\d+)/?>|<code>{self._mark}(\d+)</code>", translation)
        texts = [html.escape(text, quote=False).replace("\xa0", "&nbsp;") for text in parts[::3]]
        markup = [self._raw[int(tag or kept)] for tag, kept in zip(parts[1::3], parts[2::3], strict=True)]
        before, after = raw[: len(raw) - len(raw.lstrip(" \t\r\n\f"))], raw[len(raw.rstrip(" \t\r\n\f")) :]
        return before + "".join(text + tag for text, tag in zip(texts, [*markup, ""], strict=True)) + after
