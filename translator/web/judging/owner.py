"""The owner's key, and an app that answers nobody else."""

import secrets
from urllib.parse import quote

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from translator.evaluation.storage.database import Database
from translator.settings import Settings
from translator.tables.uploads import MAX_BYTES
from translator.web.judging.app import bearer, limit_size, new_app
from translator.web.render import render

_FORM_BYTES = 200_000  # Around the file.


def owner_key(settings: Settings, database: Database) -> str | None:
    """The one that is set, else a generated one. A Space has no private place to print that, so it has none."""
    if settings.owner_key:
        return settings.owner_key.get_secret_value()
    return None if settings.on_space else database.secret("owner")


def is_owner(request: Request, key: str | None) -> bool:
    # Browsers send only Latin-1 in a header, so the page percent-encodes the key.
    accepted = (key, quote(key, safe="!'()*")) if key else ()
    return any(secrets.compare_digest(bearer(request).encode(), form.encode()) for form in accepted)


def owner_app(
    page: str, key: str | None, larger_uploads: dict[str, int] | None = None, notice: str | None = None
) -> FastAPI:
    """Only the empty frame of the page is public. Any other route, present or future, needs the key."""

    def guard(request: Request) -> None:
        path = request.url.path.rpartition(f"/{page}/")[2]
        if request.method == "GET" and request.scope["path"] == f"{request.scope['root_path']}/":
            return
        if not key:
            raise HTTPException(401, "No owner's key is set. Add a secret named TRANSLATOR_OWNER_KEY, and restart.")
        if not is_owner(request, key):
            raise HTTPException(401, "That is not the owner's key. The server prints a generated one when it starts.")
        most = (larger_uploads or {}).get(path, MAX_BYTES)
        limit_size(request, most + _FORM_BYTES, f"The upload is over {most // 2**20} MB. Use a smaller file.")

    app = new_app(guard)

    @app.get("/")
    def frame() -> HTMLResponse:
        return HTMLResponse(render("judging/owner.html", page=page, notice=notice))

    return app
