"""What a load balancer and Prometheus ask. Every label is from a fixed list, so none can hold anything of a user's."""

import re
import time
from collections.abc import Callable, Mapping

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client import generate_latest as exposition
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from translator.errors import StorageError
from translator.evaluation.storage.database import Database
from translator.web.failures import explain
from translator.web.judging.owner import is_owner
from translator.web.limits import comes_from_inside

_ROUTES = {
    "vote": r"rate/[^/]+/vote",
    "rating": r"rate/.*",
    "page_translation": r"gradio_api/queue/data",
    "open_page": r"gradio_api/heartbeat/.*|gradio_api/mcp/sse",
    "api_translation": r"translate|compare",
    "file": r"translate_file|download_file/.*|files/.*",
    "sentence": r"sentences/.*",
    "owner": r"(?:studies|scores)/.*",
    "report": r"reports(?:/.*)?",
    "probe": r"health|ready|metrics",
    "other": r".*",
}
_ROUTE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _ROUTES.items()), re.DOTALL)
_ENDLESS = "open_page"
_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)


class Monitor:
    def __init__(self, database: Database, owner_key: str | None) -> None:
        self._database, self._owner_key = database, owner_key
        self.is_draining, self.under_way = False, 0
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter("translator_requests", "Requests answered.", ["route", "status"], registry=registry)
        self._seconds = Histogram(
            "translator_request_seconds", "Until the end of the answer.", ["route"], buckets=_SECONDS, registry=registry
        )
        self.watch({"requests_under_way": lambda: self.under_way, "draining": lambda: self.is_draining})

    def watch(self, gauges: Mapping[str, Callable[[], float]]) -> None:
        for name, value in gauges.items():
            Gauge(
                f"translator_{name}", f"{name.replace('_', ' ').capitalize()}.", registry=self._registry
            ).set_function(value)

    def measuring(self, app: ASGIApp) -> ASGIApp:
        async def measured(scope: Scope, receive: Receive, send: Send) -> None:
            route = (
                scope["type"] == "http" and (found := _ROUTE.fullmatch(scope["path"].strip("/"))) and found.lastgroup
            )
            if not route or route == _ENDLESS:
                return await app(scope, receive, send)
            started, status = time.perf_counter(), 500

            async def noting(message: Message) -> None:
                nonlocal status
                status = message.get("status", status)
                await send(message)

            self.under_way += 1
            try:
                return await app(scope, receive, noting)
            finally:
                self.under_way -= 1
                self._requests.labels(route, status).inc()
                self._seconds.labels(route).observe(time.perf_counter() - started)

        return measured

    def ready(self, _: Request) -> Response:
        """The database counts only where it is shared: one server is still the best there is when its disk fails."""
        if self.is_draining:
            return JSONResponse({"status": "draining"}, 503)
        try:
            if self._database.is_shared:
                with self._database.read():
                    pass
        except StorageError:
            return JSONResponse({"status": "no database"}, 503)
        return JSONResponse({"status": "ready"})

    def metrics(self, request: Request) -> Response:
        if not (comes_from_inside(request) or is_owner(request, self._owner_key)):
            return explain(
                request, HTTPException(401, "From outside the server's network, this needs the owner's key.")
            )
        return Response(exposition(self._registry), media_type=CONTENT_TYPE_LATEST)
