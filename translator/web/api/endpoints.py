"""`/compare` and `/detect` for `gradio_client` and MCP. Their docstrings are what those clients show."""

from collections.abc import Callable
from typing import Any

import gradio as gr
from gradio.events import api
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from translator.cancellation import Cancellation
from translator.errors import TranslatorError
from translator.web.api.calls import Calls, Given
from translator.web.api.shapes import CompareRequest, DetectRequest
from translator.web.failures import message_of

_FILLED_IN: Any = None  # Gradio passes the request.


def build(calls: Calls) -> None:
    async def answer(request: gr.Request, shape: type[Given], work: Callable[..., Any], **fields: Any) -> Any:
        try:
            return await calls.answer(request, fields, shape, work, Cancellation())
        except (TranslatorError, HTTPException, ValidationError) as error:
            raise gr.Error(message_of(error), print_exception=False) from None

    async def compare(
        text: str,
        target: str,
        source: str = "auto",
        via: str = "",
        route: str = "both",
        api_key: str = "",
        format: str = "text",
        glossary: dict[str, str] | None = None,
        formality: str = "auto",
        memory: dict[str, str] | None = None,
        prefix: str = "",
        request: gr.Request = _FILLED_IN,
    ) -> dict[str, Any]:
        """Translate a text directly and through a bridge language, and recommend the better sentences.

        Languages are codes or names. `via` is the bridge's, English if empty. `route` is both, direct or bridged.
        `format` is text, markdown or html. `glossary` has terms and the translations that they must get, and
        `memory` whole sentences. `formality` is auto, formal, informal or off. The translation begins with `prefix`.
        """
        fields = {"q": text, "target": target, "source": source, "via": via, "route": route, "api_key": api_key}
        controls = {"format": format, "glossary": glossary, "formality": formality, "memory": memory, "prefix": prefix}
        result: dict[str, Any] = await answer(request, CompareRequest, calls.answers.compare, **fields, **controls)
        return result

    async def detect(text: str, api_key: str = "", request: gr.Request = _FILLED_IN) -> list[dict[str, Any]]:
        """Name the language of a text: up to three guesses, the likeliest first, with a confidence from 0 to 100."""
        return list(map(dict, await answer(request, DetectRequest, calls.answers.detect, q=text, api_key=api_key)))

    for endpoint in (compare, detect):
        # MCP calls a queued function through loopback, which would make all its users one visitor.
        api(endpoint, api_name=endpoint.__name__, queue=False, concurrency_limit=None)
