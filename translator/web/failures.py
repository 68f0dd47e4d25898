"""Every failure of a plain route as {"error": ...}, with its status."""

import logging

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from translator import errors

# The first that fits. Any other is a fault of the server.
_STATUSES: dict[type[Exception], int] = {
    RequestValidationError: 400,
    ValidationError: 400,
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
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
    headers = {"Retry-After": str(error.seconds)} if isinstance(error, errors.TooFastError) else {}
    if isinstance(error, HTTPException):
        status, headers = error.status_code, dict(error.headers or {})
    return JSONResponse({"error": message_of(error).encode(errors="replace").decode()}, status, headers)


def without_places(error: Exception) -> errors.StorageError:
    """For raters and visitors. The disk or the host that failed is the owner's business, and goes to the log."""
    logging.getLogger(__name__).error("%s", error)
    if isinstance(error, errors.DiskFullError):
        return errors.StorageError("The server's disk is full, so this was not stored. Tell its owner, and try again.")
    return errors.StorageError("The server's database does not answer. Try again: what you send twice counts once.")


def message_of(error: Exception) -> str:
    if isinstance(error, RequestValidationError | ValidationError):
        problem = error.errors()[0]
        place = [str(part) for part in problem["loc"] if part not in ("body", "query")]
        cause = problem["msg"].removeprefix("Value error, ")
        return f"{place[0].replace('_', ' ')}: {cause}." if place else f"{cause}."
    return error.detail if isinstance(error, HTTPException) else str(error)
