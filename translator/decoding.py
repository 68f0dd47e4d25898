"""Bytes as text, for every reader of people's files."""

import chardet

from translator.errors import InputError


def encoding_of(content: bytes) -> str | None:
    """None for what is no text."""
    # A terminal's colours and DOS's end mark would pass for binary data, and code or formulas for HZ or UTF-7.
    text = content.replace(b"\x1b[", b"  ").replace(b"\x1a", b" ")
    found = chardet.detect(
        text, max_bytes=len(text) + 1, prefer_superset=True, compat_names=False, exclude_encodings=["hz", "utf-7"]
    )["encoding"]
    return "utf-8" if found and not found.startswith("utf") and _is_mostly_utf8(content) else found


def _is_mostly_utf8(content: bytes) -> bool:
    """Then a few bytes are damaged. Read in an old encoding, which has a letter for each, all the rest would be."""
    text = content.decode(errors="replace")
    return b"\x1b" not in content and 4 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore"))


def decode(content: bytes, name: str) -> tuple[str, str]:
    """The text, without a byte order mark, and its encoding."""
    if not (encoding := encoding_of(content)):
        raise InputError(f"{name} is no text file.")
    try:
        return content.decode(encoding), encoding
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name} is {encoding.upper()} text, but is damaged or cut short on line {line}.") from None
