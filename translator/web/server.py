"""Builds the page and starts its server."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import gradio as gr
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from translator.errors import InputError
from translator.evaluation.studies.quick_votes import QuickVotes
from translator.evaluation.studies.rating import Rating
from translator.evaluation.studies.store import StudyStore
from translator.service import Translator
from translator.spaces import is_on_a_space, is_on_zero_gpu
from translator.web import compare_tab
from translator.web.admission import MOST_TEXTS
from translator.web.api import app as api
from translator.web.front import MOST_BYTES, Front
from translator.web.judging import rater_page, scores_page, studies_page
from translator.web.limits import Limits, is_loopback
from translator.web.render import STATIC, render

TITLE = "Side-by-Side Translator"


def build_page(translator: Translator, store: StudyStore, limits: Limits) -> gr.Blocks:
    page = gr.Blocks(title=TITLE, analytics_enabled=False)
    with page:
        gr.HTML(render("masthead.html", page="translate"), js_on_load=None, apply_default_css=False)
        compare_tab.build(page, translator, QuickVotes(store.database), limits)
        gr.HTML(render("colophon.html", refusal=store.database.refusal), js_on_load=None, apply_default_css=False)
        if is_on_zero_gpu():
            _claim_a_gpu_function()
    page.queue(max_size=8 * MOST_TEXTS)
    return page


def _claim_a_gpu_function() -> None:
    """ZeroGPU starts no Space without one that is bound to an event. Nothing calls it, so it uses no quota."""
    import spaces  # The Space installs it.

    def unused() -> None:
        pass

    gr.Button(visible=False).click(spaces.GPU(duration=1)(unused), api_visibility="private")


def listening_host(host: str | None) -> str:
    return host or os.environ.get("GRADIO_SERVER_NAME") or ("0.0.0.0" if is_on_a_space() else "127.0.0.1")


def launch(
    translator: Translator,
    host: str | None = None,
    port: int | None = None,
    *,
    open_browser: bool = False,
    owner_key: str | None = None,
) -> tuple[gr.Blocks, str]:
    """Start serving in the background, and return the page with its address. Without a key, nobody is the owner."""
    settings, host = translator.settings, listening_host(host)
    store, limits = (
        StudyStore(settings.home, settings.lasting_folder),
        Limits(settings, is_public=not is_loopback(host)),
    )
    translator.library.before_download = limits.download
    if limits.is_on:  # uvicorn would believe any local caller who claims another address.
        os.environ.setdefault("FORWARDED_ALLOW_IPS", "")
    page = build_page(translator, store, limits)

    @asynccontextmanager
    async def with_front(app: Starlette) -> AsyncIterator[None]:
        assert app.middleware_stack
        app.middleware_stack = Front(app.middleware_stack, api.build(translator, limits))
        yield

    routes = [
        Mount("/rate", rater_page.build(Rating(store.database), limits)),
        Mount("/studies", studies_page.build(translator, store, owner_key)),
        Mount("/scores", scores_page.build(translator, owner_key)),
        Mount("/ui", StaticFiles(directory=STATIC)),
    ]
    try:
        _, address, _ = page.launch(
            server_name=host,
            server_port=port,
            inbrowser=open_browser,
            prevent_thread_lock=True,
            quiet=True,
            theme=_theme(),
            app_kwargs={"routes": routes, "lifespan": with_front},
            css_paths=[STATIC / "base.css", STATIC / "page.css"],
            favicon_path=STATIC / "icon.svg",
            footer_links=[],
            run_history=False,  # It would keep typed text in the browser.
            enable_monitoring=False,
            ssr_mode=False,
            max_file_size=0,  # Gradio's uploads are open to anyone. The owner's go to our own routes.
            max_threads=3 * MOST_TEXTS,  # So that some are left to say that the server is busy.
            state_session_capacity=1_000,
        )
    except OSError:
        place = f"{host}, port {port}" if port else host
        raise InputError(
            f"Cannot listen on {place}: it is taken, or not this machine's. Try --port or --host."
        ) from None
    page.server.config.h11_max_incomplete_event_size = MOST_BYTES  # deep-translator sends its text in the address.
    return page, address


def _theme() -> gr.themes.Base:
    # The system's own fonts: Gradio's themes would fetch theirs from Google.
    fonts = [gr.themes.Font(name) for name in ("system-ui", "Segoe UI", "Noto Sans", "sans-serif")]
    monospace = [gr.themes.Font(name) for name in ("ui-monospace", "Consolas", "monospace")]
    return gr.themes.Base(primary_hue="teal", neutral_hue="stone", font=fonts, font_mono=monospace).set(
        body_background_fill="#f6f5f1", body_background_fill_dark="#141615"
    )
