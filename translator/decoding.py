"""Bytes as text, for every reader of people's files."""

import chardet

from translator.errors import InputError


def encoding_of(content: bytes) -> str | None:
    """None for what is no text. Two seven-bit encodings are ruled out, since code and formulas can look like them."""
    found = chardet.detect(
        content, max_bytes=len(content) + 1, prefer_superset=True, compat_names=False, exclude_encodings=["hz", "utf-7"]
    )
    return found["encoding"]


def decode(content: bytes, name: str) -> tuple[str, str]:
    """The text, without a byte order mark, and its encoding."""
    if not (encoding := encoding_of(content)):
        raise InputError(f"{name} is no text file.")
    try:
        return content.decode(encoding), encoding
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is cut short or damaged at byte {error.start:,}.") from None
