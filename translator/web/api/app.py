"""The API's routes, and their documentation."""

import asyncio
from functools import cache
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import BaseRoute, Route
from starlette.types import Receive, Scope, Send

from translator import __version__
from translator.cancellation import Cancellation
from translator.errors import TranslatorError
from translator.web.api import shapes
from translator.web.api.calls import Calls, Given, Work
from translator.web.api.fields import read_fields
from translator.web.failures import explain
from translator.web.render import render

_PATHS = ["translate", "compare", "detect", "languages", "health", "docs", "openapi.json", "spec"]
_PATHS += ["translate_file", "suggest", "frontend/settings"]  # LibreTranslate has these, and we say that we do not.
_FAILURES = {
    400: "A field or a needed key is missing, a field is wrong, no model serves the pair, or the request is over 3 MB.",
    403: "The key is wrong.",
    429: "Too many requests or downloads. `Retry-After` has the seconds to wait.",
    503: "The server is busy, or the hub did not give a model.",
}


def routes(calls: Calls) -> list[BaseRoute]:
    """Any origin may call these. Clients join addresses with a slash too many, at either end."""
    app = _build(calls)

    async def with_plain_path(scope: Scope, receive: Receive, send: Send) -> None:
        await app({**scope, "path": "/" + scope["path"].strip("/")}, receive, send)

    allowed = {"allow_methods": ["GET", "POST"], "allow_headers": ["Authorization"], "expose_headers": ["Retry-After"]}
    api = CORSMiddleware(with_plain_path, ["*"], max_age=1_728_000, **allowed)  # type: ignore[arg-type]
    return [Route(form.format(path), api) for path in _PATHS for form in ("/{}", "/{}/", "//{}")]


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


def _build(calls: Calls) -> FastAPI:
    app = FastAPI(
        title="Side-by-Side Translator",
        version=__version__,
        description="LibreTranslate's clients work with it. Send fields as JSON, as a form, or in the query.",
        docs_url=None,  # FastAPI's own pages load their scripts from a third party.
        redoc_url=None,
    )
    for kind in (TranslatorError, HTTPException, ValidationError):
        app.add_exception_handler(kind, explain)
    answers = calls.answers
    listed = cache(lambda: JSONResponse([language.model_dump() for language in answers.languages()]).body)

    async def answer(request: Request, shape: type[Given], work: Work[Given]) -> Any:
        fields, cancellation = await read_fields(request), Cancellation()
        leaving = asyncio.ensure_future(request.receive())  # After the body, it brings only the client's leaving.
        leaving.add_done_callback(lambda _: cancellation.cancel())
        try:
            return await calls.answer(request, fields, shape, work, cancellation)
        finally:
            leaving.cancel()

    @app.post("/translate", response_model_exclude_none=True, **_documented(shapes.TranslateRequest))
    async def translate(request: Request) -> shapes.Translated:
        """The recommended translation. Each text of an array is detected on its own."""
        reply: shapes.Translated = await answer(request, shapes.TranslateRequest, answers.translate)
        return reply

    @app.post("/compare", response_model=dict[str, Any] | list[dict[str, Any]], **_documented(shapes.CompareRequest))
    async def compare(request: Request) -> Any:
        """Both routes, as `translator translate --json` gives them: `source`, `target`, the recommended `text`,
        `notes`, and `direct` and `bridged`, each with `text`, `via`, `intermediate`, `steps` and `sentences`."""
        return await answer(request, shapes.CompareRequest, answers.compare)

    @app.post("/detect", response_model=list[shapes.Detected], **_documented(shapes.DetectRequest))
    async def detect(request: Request) -> Any:
        """Up to three languages, the likeliest first. For an array, the likeliest of each text."""
        return await answer(request, shapes.DetectRequest, answers.detect)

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
    return app
