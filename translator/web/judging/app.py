"""What the judging pages share: errors as JSON, limits on requests, and strict headers."""

from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

from translator.errors import TranslatorError
from translator.web.failures import explain

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
Guard = Callable[[Request], None]


def new_app(guard: Guard) -> FastAPI:
    """`guard` sees every request before its body is read, and raises to refuse it."""
    app = FastAPI(openapi_url=None)
    for kind in (TranslatorError, HTTPException, RequestValidationError, ValidationError):
        app.add_exception_handler(kind, explain)

    @app.middleware("http")
    async def guarded(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        try:
            guard(request)
        except (HTTPException, TranslatorError) as refusal:
            response = explain(request, refusal)
        else:
            response = await proceed(request)
        response.headers.update(_HEADERS)
        return response

    return app


def limit_size(request: Request, most_bytes: int, refusal: str) -> None:
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, "The request must state its length.")
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise HTTPException(413, refusal)


def bearer(request: HTTPConnection) -> str:
    """Secrets travel in a header: cookies are dropped in a Space's frame, and addresses get logged."""
    return request.headers.get("authorization", "").removeprefix("Bearer ")
