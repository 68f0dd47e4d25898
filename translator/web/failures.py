"""Every failure of a plain route as {"error": ...}, with its status."""

from collections.abc import Mapping

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from translator import errors

# The first that fits. Any other is a fault of the server.
_STATUSES: dict[type[Exception], int] = {
    errors.NotFoundError: 404,
    errors.InputError: 400,
    errors.NoRouteError: 400,
    errors.NotOnHubError: 400,
    errors.TooFastError: 429,
    errors.BusyError: 503,
    errors.DownloadError: 503,
    errors.StorageError: 503,
}


def explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _reply(error.detail, error.status_code, error.headers)
    if isinstance(error, RequestValidationError | ValidationError):
        problem = error.errors()[0]
        place = [str(part) for part in problem["loc"] if part not in ("body", "query")]
        cause = problem["msg"].removeprefix("Value error, ")
        return _reply(f"{place[0].replace('_', ' ')}: {cause}." if place else f"{cause}.", 400)
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
    wait = {"Retry-After": str(error.seconds)} if isinstance(error, errors.TooFastError) else None
    return _reply(str(error), status, wait)


def _reply(message: str, status: int, headers: Mapping[str, str] | None = None) -> Response:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, headers)
