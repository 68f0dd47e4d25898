"""What every call meets, over HTTP, from `gradio_client` or by MCP: the key, the limits, and a thread."""

import math
import secrets
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any, TypeVar
from urllib.parse import quote

import anyio
from fastapi import Request
from starlette.exceptions import HTTPException

from translator.cancellation import Cancellation
from translator.errors import InputError, as_translator_error
from translator.service import Translator
from translator.web.admission import MOST_TEXTS
from translator.web.api.answers import Answers
from translator.web.api.fields import read_fields
from translator.web.api.shapes import DetectRequest, FileRequest, TranslatedFile
from translator.web.files.shelf import KeptFile, Shelf
from translator.web.judging.app import bearer
from translator.web.limits import CHARACTERS_A_TRANSLATION, Limits

Given = TypeVar("Given", bound=DetectRequest)
Work = Callable[[Given, Cancellation], Any]


class Calls:
    def __init__(self, translator: Translator, limits: Limits, shelf: Shelf) -> None:
        self.shelf, self._on_space = shelf, translator.settings.on_space
        self.answers, self._limits, self._key = Answers(translator), limits, translator.settings.api_key
        self._threads = anyio.CapacityLimiter(MOST_TEXTS)  # Apart from those that serve raters.

    async def answer(
        self, request: Any, fields: dict[str, Any], shape: type[Given], work: Work[Given], cancellation: Cancellation
    ) -> Any:
        """`request` is Starlette's or Gradio's. The call keeps its place until its thread has ended."""
        self._check_key(fields.get("api_key") or bearer(request))
        given = shape.model_validate(fields)
        characters = sum(map(len, given.texts))
        count = max(1, math.ceil(characters / CHARACTERS_A_TRANSLATION))
        with self._limits.translation(self._limits.visitor(request), characters, count):
            return await self._in_a_thread(lambda: work(given, cancellation))

    async def read_upload(self, request: Request) -> dict[str, Any]:
        with self._limits.transfer(self._limits.visitor(request)):
            return await read_fields(request, has_file=True)

    async def answer_file(self, request: Request, fields: dict[str, Any], cancellation: Cancellation) -> TranslatedFile:
        """Only the translation is kept, under an address that nobody can guess."""
        self._check_key(fields.get("api_key") or bearer(request))
        given, visitor = FileRequest.model_validate(fields), self._limits.visitor(request)
        with self._limits.file(visitor) as count:
            name, content, reply = await self._in_a_thread(
                lambda: self.answers.translate_file(given, count, cancellation)
            )
        key = self.shelf.put(KeptFile(name, content, self._limits.limited(visitor)))
        # A Space's proxy speaks HTTP to us.
        base = request.base_url.replace(scheme="https") if self._on_space else request.base_url
        return TranslatedFile(translatedFileUrl=f"{base}download_file/{key}/{quote(name, safe='')}", **reply)

    async def _in_a_thread(self, work: Callable[[], Any]) -> Any:
        try:
            return await anyio.to_thread.run_sync(work, limiter=self._threads)
        except CancelledError:
            raise HTTPException(400, "The client has left.") from None
        except Exception as error:
            raise as_translator_error(error) from None

    def _check_key(self, given: object) -> None:
        if self._key and not given:
            raise InputError("This server needs an api_key. Ask its owner for it.")
        if self._key and not secrets.compare_digest(ascii(given), ascii(self._key.get_secret_value())):
            raise HTTPException(403, "That is not this server's api_key.")
