"""The language that a column's label or a file's name stands for."""

import re
from collections.abc import Collection
from contextlib import suppress

from translator.errors import UnknownLanguageError
from translator.languages import base_language, parse_language

# Each is some language's code too.
_NOT_LANGUAGES = {
    "txt", "tsv", "csv", "tab", "dev", "src", "ref", "tgt", "trg", "doc", "log", "sgm", "xml", "url", "key", "tag",
}  # fmt: skip


def language_of_label(label: str, known: Collection[str] | None = None) -> str | None:
    """Nearly any three letters are some language's code, so `known` narrows them to those that have models."""
    with suppress(UnknownLanguageError):
        tag = parse_language(label)
        if label.strip().lower() not in _NOT_LANGUAGES and (known is None or base_language(tag) in known):
            return tag
    return None


def language_of_file(name: str, known: Collection[str]) -> str | None:
    """From names such as de.txt, newstest.de, deu_Latn.devtest and test_de.txt."""
    if name.startswith(".") or name.lower().endswith((".md", ".json")):
        return None
    parts = name.split(".")[::-1]
    endings = [re.split(r"[-_ ]", part)[-1] for part in parts]
    found = (language_of_label(part, known) for part in (*parts, *(ending for ending in endings if len(ending) == 2)))
    return next(filter(None, found), None)
