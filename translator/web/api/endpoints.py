"""`/compare` and `/detect` for `gradio_client` and MCP. Their docstrings are what those clients show."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gradio as gr
from gradio.events import api
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from translator.errors import TranslatorError
from translator.web.api.calls import Calls
from translator.web.api.shapes import CompareRequest, DetectRequest
from translator.web.failures import message_of


def build(calls: Calls) -> None:
    async def compare(
        text: str,
        target: str,
        source: str = "auto",
        via: str = "",
        route: str = "both",
        api_key: str = "",
        request: gr.Request = None,  # type: ignore[assignment]  # Gradio fills it in.
    ) -> dict[str, Any]:
        """Translate a text directly and through a bridge language, and recommend the better sentences.

        Args:
            text: The text to translate.
            target: The language to translate into, as a code or a name.
            source: The text's language, or auto to detect it.
            via: The bridge's language. English if empty.
            route: both, direct or bridged.
            api_key: Needed only where the server has one.
        """
        fields = {"q": text, "target": target, "source": source, "via": via, "route": route, "api_key": api_key}
        with _explained():
            comparison: dict[str, Any] = await calls.answer(request, fields, CompareRequest, calls.answers.compare)
        return comparison

    async def detect(text: str, api_key: str = "", request: gr.Request = None) -> list[dict[str, Any]]:  # type: ignore[assignment]
        """Name the language of a text: up to three guesses, the likeliest first, with a confidence from 0 to 100.

        Args:
            text: The text.
            api_key: Needed only where the server has one.
        """
        with _explained():
            found = await calls.answer(request, {"q": text, "api_key": api_key}, DetectRequest, calls.answers.detect)
        return [guess.model_dump() for guess in found]

    for endpoint in (compare, detect):
        # MCP calls a queued function through loopback, which would make all its users one visitor.
        api(endpoint, api_name=endpoint.__name__, queue=False, concurrency_limit=None)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (TranslatorError, HTTPException, ValidationError) as error:
        raise gr.Error(message_of(error), print_exception=False) from None
