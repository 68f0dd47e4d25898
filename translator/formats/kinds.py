"""Chooses a file's reader by its name, and says so where the content is something else."""

import re
from importlib import import_module
from pathlib import PurePath

from translator.errors import InputError
from translator.formats.files import FileError, ParsedFile, Wanted

MOST_BYTES = 50_000_000
TABLES = (".csv", ".tsv")

# Each is imported when it is needed, so that typed text waits for none of their libraries.
_READERS = {
    **dict.fromkeys((".docx", ".pptx", ".xlsx"), "office.openxml"),
    **dict.fromkeys((".odt", ".odp", ".ods"), "office.opendocument"),
    ".pdf": "pdf",
    ".epub": "epub",
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html_file"),
    **dict.fromkeys((".md", ".markdown"), "markdown_file"),
    ".txt": "text",
    **dict.fromkeys((".srt", ".vtt"), "subtitles"),
    **dict.fromkeys((".po", ".pot"), "locales.po"),
    **dict.fromkeys((".xlf", ".xliff"), "locales.xliff"),
    **dict.fromkeys((".json", ".arb"), "locales.json"),
    **dict.fromkeys(TABLES, "csv"),
}
SUFFIXES = tuple(_READERS)
_ARCHIVES = (".docx", ".pptx", ".xlsx", ".odt", ".odp", ".ods", ".epub")
BINARY = (*_ARCHIVES, ".pdf")
_SYNONYMS = ({".html", ".htm"}, {".md", ".markdown"}, {".xlf", ".xliff"}, {".po", ".pot"})
_WRITTEN_AS = {".pdf": (".docx", ".md"), ".pot": (".po",)}
_SAVE_AS = {
    **dict.fromkeys((".doc", ".dot", ".docm", ".dotx", ".rtf", ".pages"), ".docx"),
    **dict.fromkeys((".xls", ".xlsb", ".xlsm", ".numbers"), ".xlsx"),
    **dict.fromkeys((".ppt", ".pps", ".ppsx", ".pptm"), ".pptx"),
    ".mo": ".po",
}
# Their keys and syntax would be translated along with their words.
_STRUCTURED = {
    ".ass", ".ftl", ".ini", ".jsonl", ".properties", ".resx", ".ssa", ".strings", ".tmx", ".toml", ".ts", ".yaml",
    ".yml",
}  # fmt: skip
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # Old Office files, and new ones with a password.
_SIGNATURES = {
    "a PDF": rb"\s{0,1000}%PDF-\d",
    "a zip archive": rb"PK\x03\x04|PK\x05\x06",
    "an RTF document": rb"\{\\rtf",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*",
}


def suffix_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def is_known(suffix: str) -> bool:
    """Whether it names a kind of file that is read, or refused, as more than plain text."""
    return suffix in _READERS or suffix in _SAVE_AS or suffix in _STRUCTURED


def known_or_text(suffix: str) -> str:
    """A name that says nothing of its kind is taken for plain text."""
    return suffix if is_known(suffix) else ".txt"


def are_alike(suffix: str, other: str) -> bool:
    return suffix == other or {suffix, other} in _SYNONYMS


def written_as(suffix: str) -> tuple[str, ...]:
    """The suffixes that a translation can have, the usual one first."""
    return _WRITTEN_AS.get(suffix, (suffix,))


def refusal(name: str, suffix: str) -> str | None:
    if suffix in _SAVE_AS:
        return f"{name} is a {suffix} file, which cannot be read. Save it as {_SAVE_AS[suffix]}."
    if suffix in _STRUCTURED:
        return f"{name} is a {suffix} file, whose keys would be translated too. Convert it to another kind."
    if suffix not in _READERS:
        return f"{name} is of a kind that cannot be read. These can: {' '.join(SUFFIXES)}."
    return None


def check_name(name: str, suffix: str) -> None:
    if cause := refusal(name, suffix):
        raise InputError(cause)


def check_size(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{name} is over {MOST_BYTES // 10**6} MB. Split it into smaller files.")


def read_file(name: str, content: bytes, wanted: Wanted, suffix: str | None = None) -> ParsedFile:
    """`suffix` overrules the name's."""
    suffix = suffix or suffix_of(name)
    check_name(name, suffix)
    check_size(name, len(content))
    try:
        _check_content(content, suffix)
        parsed: ParsedFile = import_module(f"translator.formats.{_READERS[suffix]}").read(content, suffix, wanted)
    except FileError as error:
        raise InputError(f"{name} {error}") from None
    return parsed


def _check_content(content: bytes, suffix: str) -> None:
    if content.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise FileError("has a password. Save a copy without one.")
        raise FileError("is an old Office file (.doc, .xls or .ppt). Open it, and save it as .docx, .xlsx or .pptx.")
    found = next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, content)), None)
    expected = "a zip archive" if suffix in _ARCHIVES else "a PDF" if suffix == ".pdf" else None
    if found == expected:
        return
    if not content:
        raise FileError("is empty.")
    if not found:
        is_page = re.search(rb"(?i)<!doctype html|<html", content[:1000])
        found = "a web page" if is_page else "something else" if b"\0" in content[:1000] else "plain text"
    raise FileError(f"is {found}, and no {suffix} file. Give it its right name, or save it again as {suffix}.")
