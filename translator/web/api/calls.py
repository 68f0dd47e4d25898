"""What every call meets, over HTTP, from `gradio_client` or by MCP: the key, the limits, and a thread."""

import math
import secrets
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any, TypeVar

import anyio
from starlette.exceptions import HTTPException

from translator.cancellation import Cancellation
from translator.errors import InputError, as_translator_error
from translator.service import Translator
from translator.web.admission import MOST_TEXTS
from translator.web.api.answers import Answers
from translator.web.api.shapes import DetectRequest
from translator.web.judging.app import bearer
from translator.web.limits import Limits

_CHARACTERS_A_TRANSLATION = 1_000  # For the rate limit.
Given = TypeVar("Given", bound=DetectRequest)
Work = Callable[[Given, Cancellation], Any]


class Calls:
    def __init__(self, translator: Translator, limits: Limits) -> None:
        self.answers, self._limits, self._key = Answers(translator), limits, translator.settings.api_key
        self._threads = anyio.CapacityLimiter(MOST_TEXTS)  # Apart from those that serve raters.

    async def answer(
        self, request: Any, fields: dict[str, Any], shape: type[Given], work: Work[Given], cancellation: Cancellation
    ) -> Any:
        """`request` is Starlette's or Gradio's. The call keeps its place until its thread has ended."""
        self._check_key(fields.get("api_key") or bearer(request))
        given = shape.model_validate(fields)
        characters = sum(map(len, given.texts))
        count = max(1, math.ceil(characters / _CHARACTERS_A_TRANSLATION))
        with self._limits.translation(self._limits.visitor(request), characters, count):
            try:
                return await anyio.to_thread.run_sync(work, given, cancellation, limiter=self._threads)
            except CancelledError:
                raise HTTPException(400, "The client has left.") from None
            except Exception as error:
                raise as_translator_error(error) from None

    def _check_key(self, given: object) -> None:
        if self._key and not given:
            raise InputError("This server needs an api_key. Ask its owner for it.")
        if self._key and not secrets.compare_digest(ascii(given), ascii(self._key.get_secret_value())):
            raise HTTPException(403, "That is not this server's api_key.")
