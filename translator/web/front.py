"""What every request meets first: a limit on its size, and the way to the API."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from translator.web.api.app import CORS_HEADERS, PATHS

MOST_BYTES = 3_000_000  # The most text that a request may hold, with each character escaped at its longest.
_TOO_LARGE = (
    f"The request is over {MOST_BYTES // 10**6} MB. Send less text at once."  # A 400: LibreTranslate has no 413.
)
_WITH_OWN_LIMITS = ("/studies/", "/scores/")


class Front:
    """It stands outside Gradio's middleware, which would answer the API's preflights by its own rules."""

    def __init__(self, page: ASGIApp, api: ASGIApp) -> None:
        self._page, self._api = page, api

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].startswith(_WITH_OWN_LIMITS):
            return await self._page(scope, receive, send)
        if int(Headers(scope=scope).get("content-length", 0)) > MOST_BYTES:
            return await JSONResponse({"error": _TOO_LARGE}, 400, CORS_HEADERS)(scope, receive, send)
        received = 0

        async def counted() -> Message:
            """For a request that does not state its length."""
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > MOST_BYTES:
                raise HTTPException(400, _TOO_LARGE)
            return message

        path = "/" + scope["path"].strip("/")  # Clients join addresses with a slash too many.
        if path in PATHS:
            return await self._api({**scope, "path": path}, counted, send)
        return await self._page(scope, counted, send)
