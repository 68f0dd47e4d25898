"""Puts the page, the API and the judging pages behind one port."""

import os
import socket
import threading
import time
from contextlib import suppress
from typing import Any, Self

import gradio as gr
import matplotlib
import uvicorn
from fastapi import FastAPI, Response
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import RedirectResponse
from starlette.staticfiles import StaticFiles

from translator.errors import InputError
from translator.evaluation.storage.database import Database
from translator.evaluation.studies.quick_votes import QuickVotes
from translator.evaluation.studies.rating import Rating
from translator.evaluation.studies.store import StudyStore
from translator.service import Translator
from translator.web.admission import MOST_BYTES, MOST_TEXTS
from translator.web.api import app as api
from translator.web.api import endpoints
from translator.web.api.calls import Calls
from translator.web.files import app as files
from translator.web.files.shelf import Shelf
from translator.web.judging import public_page, rater_page, scores_page, studies_page
from translator.web.judging.jobs import Jobs
from translator.web.limits import Limits, is_loopback
from translator.web.monitoring import Monitor
from translator.web.render import STATIC
from translator.web.translate import page as translate_page
from translator.web.translate import sentences

TITLE = "Side-by-Side Translator"
_USUAL_PORTS = range(7860, 7960)
_NOTICE_SECONDS = 2  # A draining replica still takes requests for so long, while load balancers learn of it.


class Server:
    """It listens at once, and answers in the background inside a `with` block. Without a key, there is no owner."""

    def __init__(
        self,
        translator: Translator,
        host: str | None = None,
        port: int | None = None,
        *,
        owner_key: str | None = None,
        database: Database | None = None,
    ) -> None:
        settings = translator.settings
        host = host or os.environ.get("GRADIO_SERVER_NAME") or ("0.0.0.0" if settings.on_space else "127.0.0.1")
        limits = Limits(settings, is_public=not is_loopback(host))
        translator.models.limit_downloads(limits.download)
        self._database = database = database or Database.of(settings)
        self._jobs = {kind: Jobs(database, kind) for kind in ("studies", "scores")}
        self._monitor, self._drain_seconds = Monitor(database, owner_key), settings.drain_seconds
        self._monitor.watch(
            {
                "texts_under_way": lambda: limits.admission.texts_under_way,
                "jobs_under_way": lambda: sum(map(len, self._jobs.values())),
                "limits_shared": lambda: limits.rates.is_shared,
            }
        )
        self._page, self.app = _build(translator, database, limits, self._jobs, self._monitor, owner_key)
        self._socket = _listen(host, port)
        self.host, self.port = self._socket.getsockname()[:2]
        name = {"0.0.0.0": "localhost", "::": "localhost"}.get(self.host, self.host)
        self.address = f"http://{f'[{name}]' if ':' in name else name}:{self.port}/"
        config = uvicorn.Config(
            self._monitor.measuring(self.app),
            log_level="warning",
            # By default uvicorn believes any local caller who claims another address.
            forwarded_allow_ips=os.environ.get("FORWARDED_ALLOW_IPS", "" if limits.is_on else None),
            h11_max_incomplete_event_size=MOST_BYTES,  # deep-translator sends its text in the address.
        )
        self._uvicorn = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._uvicorn.run, args=([self._socket],), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def drain(self) -> None:
        """Takes on no more, and waits a while for the requests and jobs that are under way."""
        deadline = time.monotonic() + self._drain_seconds
        notice = min(self._drain_seconds, _NOTICE_SECONDS * self._database.is_shared)
        self._uvicorn.config.timeout_lame_duck = round(notice)
        self._monitor.is_draining = self._uvicorn.should_exit = True
        while time.monotonic() < deadline and (
            self._is_listening or self._monitor.under_way or any(self._jobs.values())
        ):
            time.sleep(0.05)

    @property
    def _is_listening(self) -> bool:
        return self._socket.fileno() >= 0

    def __exit__(self, *_: object) -> None:
        self._uvicorn.should_exit = True
        self._page.close(verbose=False)
        for jobs in self._jobs.values():
            jobs.interrupt()
        self._thread.join(1)  # A stream that is under way would hold it for ten seconds.
        self._database.close()


class _Revalidated(StaticFiles):
    """Or a browser would keep the last release's scripts."""

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"
        return response


def _build(
    translator: Translator,
    database: Database,
    limits: Limits,
    jobs: dict[str, Jobs],
    monitor: Monitor,
    owner_key: str | None,
) -> tuple[gr.Blocks, FastAPI]:
    matplotlib.use("agg")  # Gradio asks at each event. Left to choose, it would try to open a window in the first.
    store, shelf = StudyStore(database), Shelf()
    calls = Calls(translator, limits, shelf)
    with gr.Blocks(title=TITLE, analytics_enabled=False) as page:
        translate_page.build(page, translator, QuickVotes(database, translator.models.checksum), limits, shelf)
        endpoints.build(calls)
    if translator.settings.on_zero_gpu:
        _report_to_zero_gpu()
    page.space_id = None  # With one, Gradio adds the hub's header, which loads from Google Fonts and the hub.
    page.max_threads = 3 * MOST_TEXTS  # So that some are left to say that the server is busy.
    page.queue(max_size=8 * MOST_TEXTS)
    app = FastAPI(openapi_url=None, routes=api.routes(calls))
    app.add_route("/ready", monitor.ready)
    app.add_route("/metrics", monitor.metrics)
    app.mount("/files", files.build(shelf, limits))
    app.mount("/sentences", sentences.build(translator, limits))
    app.mount("/rate", rater_page.build(Rating(database), limits))
    app.mount("/studies", studies_page.build(translator, store, jobs["studies"], owner_key))
    app.mount("/scores", scores_page.build(translator, database, jobs["scores"], owner_key))
    app.mount("/reports", public_page.build(store, limits))
    for name in ("studies", "scores", "reports"):  # The page's mount would take these before Starlette adds the slash.
        app.add_route(f"/{name}", RedirectResponse(f"{name}/"))  # type: ignore[arg-type]
    app.mount("/ui", _Revalidated(directory=STATIC))
    # The system's own fonts: Gradio's themes would fetch theirs from Google.
    fonts = [gr.themes.Font(name) for name in ("system-ui", "Segoe UI", "Noto Sans", "sans-serif")]
    monospace = [gr.themes.Font(name) for name in ("ui-monospace", "Consolas", "monospace")]
    theme = gr.themes.Base(primary_hue="teal", neutral_hue="stone", font=fonts, font_mono=monospace)
    gr.mount_gradio_app(
        app,
        page,
        "/",
        theme=theme.set(body_background_fill="#f6f5f1", body_background_fill_dark="#141615"),
        css_paths=[STATIC / "base.css", STATIC / "page.css", STATIC / "sentences.css"],
        favicon_path=str(STATIC / "icon.svg"),
        app_kwargs={"middleware": [Middleware(RequestBodyLimitMiddleware, max_body_size=MOST_BYTES)]},
        footer_links=[],
        run_history=False,  # It would keep typed text in the browser's storage.
        enable_monitoring=False,
        ssr_mode=False,
        mcp_server=True,
        max_file_size=0,  # Gradio's uploads are open to anyone. Ours have routes of their own.
    )
    page.app = app.routes[-1].app  # type: ignore[attr-defined]  # So that closing the page ends its open streams.
    return page, app


def _report_to_zero_gpu() -> None:
    """ZeroGPU waits for a launch that has a GPU function bound to an event. Nothing calls it, so it uses no quota."""
    import spaces  # The Space installs it.

    def unused() -> None:
        pass

    with gr.Blocks(analytics_enabled=False) as claim:
        gr.Button().click(spaces.GPU(duration=1)(unused))
    claim.launch(server_name="127.0.0.1", prevent_thread_lock=True, quiet=True, ssr_mode=False)
    claim.close(verbose=False)


def _listen(host: str, port: int | None) -> socket.socket:
    port = port or int(os.environ.get("GRADIO_SERVER_PORT") or 0)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in [port] if port else _USUAL_PORTS:
        with suppress(OSError):
            listener = socket.create_server((host.strip("[]"), candidate), family=family)
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    place = f"{host}, port {port}" if port else host
    raise InputError(f"Cannot listen on {place}: it is taken, or not this machine's. Try --port or --host.")
