"""Reads a request's fields from JSON, a form or the query."""

import json
import re
from collections.abc import AsyncGenerator, Iterable
from typing import Any
from urllib.parse import parse_qsl

from fastapi import Request
from starlette.formparsers import MultiPartException, MultiPartParser

from translator.errors import InputError
from translator.formats import kinds
from translator.web.admission import MOST_BYTES
from translator.web.api.shapes import SentFile

_MOST_FIELDS = 100
_AROUND_A_FILE = 100_000  # Bytes, for the form's other fields.
# Subtitle Edit writes its JSON by hand: with no comma before the key, and with tabs unescaped.
_BEFORE_A_KEY = re.compile(rb'("target": "[\w-]+")(?= "api_key": )')


async def read_fields(request: Request, *, has_file: bool = False) -> dict[str, Any]:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if has_file and kind != "multipart/form-data":
        raise InputError("Send the file as the field `file` of a multipart form.")
    body = await _body(request, kinds.MOST_BYTES + _AROUND_A_FILE if has_file else MOST_BYTES)
    query = _url_encoded(request.scope["query_string"])
    if kind.endswith(("/json", "+json")):
        try:
            fields = json.loads(_BEFORE_A_KEY.sub(rb"\1,", body), object_pairs_hook=_each_once, strict=False)
        except (ValueError, RecursionError):
            raise InputError("The body is not valid JSON.") from None
        if not isinstance(fields, dict):
            raise InputError("The body must be a JSON object.")
        return _each_once([*query, *fields.items()])
    form = await _multipart(request, body, has_file) if kind == "multipart/form-data" else _url_encoded(body)
    fields = _each_once([*query, *form])
    if isinstance(text := fields.get("q"), str):  # Browsers send a text area's lines with CRLF.
        fields["q"] = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n") or text
    return fields


async def _body(request: Request, most: int) -> bytes:
    """Too large is a 400, since LibreTranslate's clients know no 413."""
    body, too_large = bytearray(), f"The request is over {most // 10**6} MB. Send less at once."
    if int(request.headers.get("content-length", 0)) > most:
        raise InputError(too_large)
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            raise InputError(too_large)
    return bytes(body)


def _url_encoded(content: bytes) -> list[tuple[str, str]]:
    """`curl -d` sends UTF-8 unescaped, which Starlette would read as Latin-1."""
    try:
        return parse_qsl(content.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MOST_FIELDS)
    except UnicodeDecodeError:
        raise InputError("The form is not in UTF-8, or has a % that is not escaped.") from None
    except ValueError:
        raise InputError(f"The form has over {_MOST_FIELDS} fields. Escape each & in the text.") from None


async def _multipart(request: Request, body: bytes, has_file: bool) -> list[tuple[str, Any]]:
    async def stream() -> AsyncGenerator[bytes, None]:
        yield body

    parser = MultiPartParser(
        request.headers, stream(), max_files=int(has_file), max_fields=_MOST_FIELDS, max_part_size=MOST_BYTES
    )
    parser.spool_max_size = len(body)  # Or a large file would be written to the disk.
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise InputError(error.message) from None
    return [
        (name, given if isinstance(given, str) else SentFile(given.filename or "", await given.read()))
        for name, given in form.multi_items()
    ]


def _each_once(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for given, value in pairs:
        if fields.setdefault(name := "q" if given == "text" else given, value) != value:
            remedy = "For several texts, send q as an array in JSON." if name == "q" else "Give it once."
            raise InputError(f"{name[:40]} is given more than once. {remedy}")
    return fields
