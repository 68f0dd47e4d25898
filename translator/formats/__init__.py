"""A string or a file as segments with inline marks, and back. One module for each format."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Literal

from translator.errors import InputError
from translator.formats import html, markdown, text
from translator.formats.segments import Parsed

Format = Literal["text", "markdown", "html"]
_PARSERS: dict[str, Callable[[str], Parsed]] = {"text": text.parse, "markdown": markdown.parse, "html": html.parse}
_BY_SUFFIX: dict[str, Format] = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
}


def parser_for(format: str | None) -> Callable[[str], Parsed]:
    if parser := _PARSERS.get(format or "text"):
        return parser
    raise InputError(f"Unknown format {format!r}. Use one of {', '.join(_PARSERS)}.")


def suffix_for(format: str) -> str:
    parser_for(format)
    return next((suffix for suffix, own in _BY_SUFFIX.items() if own == format), ".txt")


def format_of(file: PurePath) -> Format:
    return _BY_SUFFIX.get(file.suffix.lower(), "text")
