"""The API's routes, and their documentation."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, ValidationError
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
from translator.web.files.transfer import attachment
from translator.web.render import render

_PATHS = ["translate", "compare", "detect", "languages", "frontend/settings", "health", "docs", "openapi.json", "spec"]
_PATHS += ["translate_file", "download_file/{key}/{name}"]
_PATHS += ["suggest"]  # LibreTranslate has it, and we say that we do not.
_LIST_SECONDS = 60  # `/languages` has no rate limit, and making it asks the hub.
_FAILURES = {
    400: "A field or a needed key is missing, a field is wrong, no model serves the pair, or the request is too large.",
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


@contextmanager
def _until_left(request: Request) -> Iterator[Cancellation]:
    cancellation = Cancellation()
    leaving = asyncio.ensure_future(request.receive())  # After the body, it brings only the client's leaving.
    leaving.add_done_callback(lambda _: cancellation.cancel())
    try:
        yield cancellation
    finally:
        leaving.cancel()


def _documented(shape: type[BaseModel]) -> dict[str, Any]:
    form, content = {"schema": (schema := shape.model_json_schema())}, {}
    if text := schema["properties"].get("q"):
        in_forms = {**text["anyOf"][0], **{key: value for key, value in text.items() if key != "anyOf"}}
        form = {"schema": {**schema, "properties": {**schema["properties"], "q": in_forms}}}
        content = {"application/json": {"schema": schema}, "application/x-www-form-urlencoded": form}
    return {
        "openapi_extra": {"requestBody": {"required": True, "content": content | {"multipart/form-data": form}}},
        "responses": {status: {"model": shapes.Failure, "description": why} for status, why in _FAILURES.items()},
    }


def _as_json(languages: list[shapes.Language]) -> bytes:
    return bytes(JSONResponse([language.model_dump() for language in languages]).body)


def _build(calls: Calls) -> FastAPI:
    app = FastAPI(
        title="Side-by-Side Translator",
        version=__version__,
        description="LibreTranslate's clients work with it. Send fields as JSON, as a form, or in the query.",
        docs_url=None,  # FastAPI's own pages load their scripts from a third party.
        redoc_url=None,
    )
    for kind in (TranslatorError, HTTPException, ValidationError, RequestValidationError):
        app.add_exception_handler(kind, explain)
    # Dialect knows a wrong key by these very words.
    app.add_exception_handler(403, lambda *_: JSONResponse({"error": "Invalid API key"}, 403))
    answers = calls.answers
    known = cache(lambda: _as_json(answers.all_languages()))
    served, listing = lru_cache(1)(lambda _period: _as_json(answers.languages())), asyncio.Lock()

    async def answer(request: Request, shape: type[Given], work: Work[Given]) -> Any:
        fields = await read_fields(request)
        with _until_left(request) as cancellation:
            return await calls.answer(request, fields, shape, work, cancellation)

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

    @app.post("/translate_file", response_model_exclude_none=True, **_documented(shapes.FileRequest))
    async def translate_file(request: Request) -> shapes.TranslatedFile:
        """A file, translated as a whole. The reply comes when it is done, and says where to get it."""
        fields = await calls.read_upload(request)
        with _until_left(request) as cancellation:
            return await calls.answer_file(request, fields, cancellation)

    @app.get("/download_file/{key}/{name}", include_in_schema=False)
    async def download_file(key: str) -> Response:
        file = calls.shelf.get(key)
        return attachment(file.name, file.content)

    @app.post("/detect", response_model=list[shapes.Detected], **_documented(shapes.DetectRequest))
    async def detect(request: Request) -> Any:
        """Up to three languages, the likeliest first. For an array, the likeliest of each text."""
        return await answer(request, shapes.DetectRequest, answers.detect)

    @app.post("/languages", response_model=list[shapes.Language], operation_id="languages_by_post")
    @app.get("/languages", response_model=list[shapes.Language])
    async def languages(every: Annotated[bool, Query(alias="all")] = False) -> Response:
        """The languages that can be served now, each with those that it can be translated into. Of over 250, the
        rarest are left out. `?all=true` gives every language of every known model, which is several megabytes."""
        async with listing:
            body = await asyncio.to_thread(known if every else lambda: served(time.monotonic() // _LIST_SECONDS))
        return Response(body, media_type="application/json")

    @app.get("/frontend/settings")
    async def frontend_settings() -> shapes.FrontendSettings:
        """What a client may offer its user."""
        return answers.frontend_settings()

    @app.get("/health")
    async def health() -> shapes.Health:
        """Whether the server is up."""
        return shapes.Health(status="ok")

    @app.get("/spec", include_in_schema=False)
    def spec() -> dict[str, Any]:
        """Titled as the API that it describes, since Dialect accepts a server by that."""
        ours, summary = app.openapi(), f"LibreTranslate's API, as {app.title} serves it."
        return ours | {"info": ours["info"] | {"title": "LibreTranslate", "summary": summary}}

    app.get("/docs", include_in_schema=False)(lambda: HTMLResponse(render("api.html", spec=app.openapi())))
    return app
