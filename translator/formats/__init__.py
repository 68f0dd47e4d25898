"""A string or a file as segments with inline marks, and back. One module for each format."""

from collections.abc import Callable
from importlib import import_module
from pathlib import PurePath
from typing import Literal, get_args

from translator.errors import InputError
from translator.formats.segments import Parsed

Format = Literal["text", "markdown", "html"]  # Each is a module, imported when it is needed.
_BY_SUFFIX: dict[str, Format] = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
}


def parser_for(format: str | None) -> Callable[[str], Parsed]:
    if (name := format or "text") not in get_args(Format):
        raise InputError(f"Unknown format {format!r}. Use one of {', '.join(get_args(Format))}.")
    parse: Callable[[str], Parsed] = import_module(f"translator.formats.{name}").parse
    return parse


def suffix_for(format: str) -> str:
    parser_for(format)
    return next((suffix for suffix, own in _BY_SUFFIX.items() if own == format), ".txt")


def format_of(file: PurePath) -> Format:
    return _BY_SUFFIX.get(file.suffix.lower(), "text")
