"""A file on its way in or out, for the page and for the API."""

import re
from pathlib import PureWindowsPath
from urllib.parse import quote

from fastapi import Response

from translator.errors import InputError
from translator.formats import kinds
from translator.translation.file import SourceFile

MOST_FILE_CHARACTERS = 3_000_000  # About a thousand pages.
_LONGEST_STEM = 120


def checked_name(given: str) -> str:
    """Without the folders that some clients send, or anything that could steer a terminal or a header."""
    path = PureWindowsPath(re.sub(r"[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff:]", "", given))
    name = path.stem[:_LONGEST_STEM] + path.suffix[:20] or "The file"
    kinds.check_name(name, kinds.suffix_of(name))
    return name


def check_length(name: str, characters: int) -> None:
    if characters > MOST_FILE_CHARACTERS:
        raise InputError(
            f"{name} has {characters:,} characters of text, and the server takes {MOST_FILE_CHARACTERS:,}. "
            "Split it, or use `translator translate --input FILE`."
        )


def memory_for(file: SourceFile) -> int:
    """Roughly what it takes, in bytes, once both routes have translated it."""
    markup = sum(len(part) for part in file.parsed.parsed.parts if isinstance(part, str))
    return len(file.content) + 2 * markup + 100 * len(file.text.text)


def attachment(name: str, content: bytes) -> Response:
    """Never shown in the browser, where a translated page's scripts would run as ours."""
    plain = re.sub(r"[^\w. -]", "_", name, flags=re.ASCII)
    headers = {
        "Content-Disposition": f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}",
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(content, media_type="application/octet-stream", headers=headers)
