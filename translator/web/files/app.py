"""The page's routes for a file. Its key travels in a header, so there is no address that could be passed on."""

import io
from typing import Annotated, Literal

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from translator.errors import InputError, as_translator_error
from translator.formats import kinds
from translator.languages import parse_language
from translator.tables.uploads import read_upload
from translator.translation.glossary_files import read_glossary
from translator.translation.memory import Memory, Unit, cleaned
from translator.translation.memory_files import read_memory, write_memory
from translator.web.files.shelf import KeptFile, Shelf
from translator.web.files.transfer import attachment, checked_name
from translator.web.judging.app import bearer, limit_size, new_app
from translator.web.limits import Limits

_MOST_OF_A_MESSAGE = 1_000


class Download(BaseModel):
    job: str  # Another tab may have had the file translated into something else since.
    version: Literal["recommended", "direct", "bridged", "table"]
    suffix: str | None = None


class Export(BaseModel):
    units: list[Annotated[dict[str, str], Field(min_length=2, max_length=2)]]
    suffix: Literal[".tmx", ".tsv"]


def build(shelf: Shelf, limits: Limits) -> FastAPI:
    def guard(request: Request) -> None:
        most = _MOST_OF_A_MESSAGE if request.url.path.endswith(("/download", "/delete")) else kinds.MOST_BYTES
        limit_size(request, most, f"The file is over {kinds.MOST_BYTES // 10**6} MB. Split it into smaller files.")

    app = new_app(guard)

    @app.post("/upload")
    async def upload(request: Request, name: str) -> dict[str, str]:
        name, visitor = checked_name(name), limits.visitor(request)
        with limits.transfer(visitor):
            file = KeptFile(name, await request.body(), limits.limited(visitor))
        return {"key": shelf.put(file), "name": name}

    @app.post("/glossary")
    async def glossary(request: Request, name: str, source: str, target: str) -> dict[str, dict[str, str]]:
        """Only read, for the browser to keep."""

        def read(content: bytes) -> dict[str, str]:
            found = read_glossary(read_upload(name[-200:], io.BytesIO(content)))
            return found.pairs(parse_language(source) if source else None, parse_language(target))

        with limits.transfer(limits.visitor(request)):
            return {"terms": await run_in_threadpool(read, await request.body())}

    @app.post("/memory")
    async def memory(request: Request, name: str, source: str, target: str) -> dict[str, list[Unit]]:
        """Only read, for the browser to keep: each sentence that has the target language."""

        def read(content: bytes) -> list[Unit]:
            found = read_memory(read_upload(name[-200:], io.BytesIO(content)))
            return found.into(parse_language(target), parse_language(source) if source else None)

        with limits.transfer(limits.visitor(request)):
            return {"units": await run_in_threadpool(read, await request.body())}

    @app.post("/export")
    def export(request: Request, given: Export) -> Response:
        with limits.transfer(limits.visitor(request)):
            units = [{parse_language(tag): cleaned(text) for tag, text in unit.items()} for unit in given.units]
            return attachment(f"memory{given.suffix}", write_memory(Memory(units), given.suffix))

    @app.post("/download")
    def download(request: Request, wanted: Download) -> Response:
        job = shelf.get(bearer(request)).job
        if not job or job.id != wanted.job:
            raise InputError("The file has been translated anew since. Press Translate.")
        with limits.transfer(limits.visitor(request)):
            try:
                return attachment(*job.download(wanted.version, wanted.suffix))
            except Exception as error:
                raise as_translator_error(error) from None

    @app.post("/delete", status_code=204)
    def delete(request: Request) -> None:
        shelf.delete(bearer(request))

    return app
