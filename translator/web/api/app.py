"""The API's routes: reading a request in any of its forms, the key, the limits, and errors."""

import asyncio
import json
import math
import secrets
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import anyio
from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import ValidationError
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from translator import __version__
from translator.errors import InputError, TranslatorError
from translator.running import internal_error
from translator.service import Translator, Watch
from translator.web.admission import MOST_TEXTS
from translator.web.api import shapes
from translator.web.api.answers import Answers
from translator.web.failures import explain
from translator.web.judging.app import bearer
from translator.web.limits import Limits, visitor_of
from translator.web.render import render

PATHS = {"/translate", "/compare", "/detect", "/languages", "/health", "/docs", "/openapi.json", "/spec"}
PATHS |= {"/translate_file", "/suggest", "/frontend/settings"}  # LibreTranslate has these, and we say that we do not.
CORS_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Expose-Headers": "Authorization, Retry-After",
    "Access-Control-Allow-Credentials": "true",
    "Access-Control-Max-Age": "1728000",
}
_FAILURES = {
    400: "A field or a needed key is missing, a field is wrong, no model serves the pair, or the request is over 3 MB.",
    403: "The key is wrong.",
    429: "Too many requests or downloads. `Retry-After` has the seconds to wait.",
    503: "The server is busy, or the hub did not give a model.",
}
_CHARACTERS_A_TRANSLATION = 1_000  # For the rate limit.
Given = TypeVar("Given", bound=shapes.DetectRequest)


class _Calls:
    def __init__(self, translator: Translator, limits: Limits) -> None:
        self._limits, self._key = limits, translator.settings.api_key
        self._threads = anyio.CapacityLimiter(MOST_TEXTS)  # Apart from those that serve raters.

    async def answer(self, request: Request, shape: type[Given], work: Callable[[Given, Watch], Any]) -> Any:
        fields = await _fields(request)
        self._check_key(fields.get("api_key") or bearer(request))
        given = shape.model_validate(fields)
        characters = sum(map(len, given.texts))
        count = max(1, math.ceil(characters / _CHARACTERS_A_TRANSLATION))
        has_left = threading.Event()

        def watch(*_: object) -> None:
            if has_left.is_set():
                raise ClientDisconnect

        async def notice_leaving() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass
            has_left.set()

        with self._limits.translation(visitor_of(request), characters, count):
            leaving = asyncio.create_task(notice_leaving())
            try:
                return await anyio.to_thread.run_sync(work, given, watch, limiter=self._threads)
            except ClientDisconnect:
                raise HTTPException(400, "The client has left.") from None
            except TranslatorError:
                raise
            except Exception as error:  # The server would log its message, which could quote the text.
                raise internal_error(error) from None
            finally:
                leaving.cancel()

    def _check_key(self, given: object) -> None:
        if self._key and not given:
            raise InputError("This server needs an api_key. Ask its owner for it.")
        if self._key and not secrets.compare_digest(ascii(given), ascii(self._key.get_secret_value())):
            raise HTTPException(403, "That is not this server's api_key.")


async def _fields(request: Request) -> dict[str, Any]:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind.endswith(("/json", "+json")):
        try:
            fields = json.loads(await request.body())
        except (ValueError, RecursionError):
            raise InputError("The body is not valid JSON.") from None
        if not isinstance(fields, dict):
            raise InputError("The body must be a JSON object.")
        return fields
    async with request.form(max_files=0, max_fields=100, max_part_size=2**22) as form:
        fields = {**request.query_params, **form}
    if isinstance(text := fields.get("q"), str):  # Browsers send a text area's lines with CRLF.
        fields["q"] = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n") or text
    return fields


def _documented(shape: type[shapes.DetectRequest]) -> dict[str, Any]:
    schema = shape.model_json_schema()
    text = schema["properties"]["q"]
    in_forms = {**text["anyOf"][0], **{key: value for key, value in text.items() if key != "anyOf"}}
    form = {"schema": {**schema, "properties": {**schema["properties"], "q": in_forms}}}
    content = {"application/json": {"schema": schema}, "application/x-www-form-urlencoded": form}
    return {
        "openapi_extra": {"requestBody": {"required": True, "content": content | {"multipart/form-data": form}}},
        "responses": {status: {"model": shapes.Failure, "description": why} for status, why in _FAILURES.items()},
    }


def build(translator: Translator, limits: Limits) -> ASGIApp:
    app = FastAPI(
        title="Side-by-Side Translator",
        version=__version__,
        description="LibreTranslate's clients work with it. Send fields as JSON, as a form, or in the query.",
        docs_url=None,  # FastAPI's own pages load their scripts from a third party.
        redoc_url=None,
    )
    for kind in (TranslatorError, HTTPException, ValidationError):
        app.add_exception_handler(kind, explain)
    calls, answers = _Calls(translator, limits), Answers(translator)
    listed = cache(lambda: JSONResponse([language.model_dump() for language in answers.languages()]).body)

    @app.post("/translate", response_model_exclude_none=True, **_documented(shapes.TranslateRequest))
    async def translate(request: Request) -> shapes.Translated:
        """The recommended translation. Each text of an array is detected on its own."""
        reply: shapes.Translated = await calls.answer(request, shapes.TranslateRequest, answers.translate)
        return reply

    @app.post("/compare", response_model=dict[str, Any] | list[dict[str, Any]], **_documented(shapes.CompareRequest))
    async def compare(request: Request) -> Any:
        """Both routes with their models and sentences, as `translator translate --json` gives them."""
        return await calls.answer(request, shapes.CompareRequest, answers.compare)

    @app.post("/detect", response_model=list[shapes.Detected], **_documented(shapes.DetectRequest))
    async def detect(request: Request) -> Any:
        """Up to three languages, the likeliest first. For an array, the likeliest of each text."""
        return await calls.answer(request, shapes.DetectRequest, answers.detect)

    @app.post("/languages", response_model=list[shapes.Language], operation_id="languages_by_post")
    @app.get("/languages", response_model=list[shapes.Language])
    def languages() -> Response:
        """Each language, with those that it can be translated into."""
        return Response(listed(), media_type="application/json")

    @app.get("/health")
    async def health() -> shapes.Health:
        """Whether the server is up."""
        return shapes.Health(status="ok")

    app.get("/spec", include_in_schema=False)(lambda: app.openapi())
    app.get("/docs", include_in_schema=False)(lambda: HTMLResponse(render("api.html", spec=app.openapi())))
    return _for_any_origin(app)


def _for_any_origin(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(CORS_HEADERS)
            await send(message)

        await (Response(status_code=204) if scope["method"] == "OPTIONS" else app)(scope, receive, send_with_headers)

    return serve
