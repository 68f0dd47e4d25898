"""`translator serve`."""

import signal
import threading
import webbrowser
from typing import Annotated

import typer

from translator import allocator
from translator.cli.console import progress_logger
from translator.engine.hardware import find_hardware
from translator.service import Translator
from translator.web.examples import EXAMPLES


def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 7860.")] = None,
    open_browser: Annotated[bool, typer.Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Serve the page and the HTTP API."""
    translator = Translator()
    translator.models.observe_downloads(progress_logger())
    allocator.share_heaps(max(1, find_hardware(translator.settings).workers // 2))
    # A Space has its examples' models at hand, and visitors who should not wait for them.
    pairs = [(example.source, example.target) for example in EXAMPLES if translator.settings.on_space]
    threading.Thread(target=translator.warm_up, args=(pairs,), daemon=True).start()
    # Gradio takes seconds to import, which the warm-up can use and no other command should pay.
    from translator.evaluation.storage.database import Database
    from translator.web.judging.owner import owner_key
    from translator.web.server import Server

    database = Database.of(translator.settings)
    key = owner_key(translator.settings, database)
    server = Server(translator, host, port, owner_key=key, database=database)
    address, terminated = server.address, threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: terminated.set())
    print(f"Side-by-Side Translator is at {address} (Ctrl+C stops it)", flush=True)
    if key and not translator.settings.owner_key:
        lasts = "for all who share the database" if database.is_shared else "until the next start"
        print(f"The owner's key is {key}, {lasts}: {address}studies/#key={key}", flush=True)
    if note := database.left_behind(translator.settings):
        print(note, flush=True)
    with server:
        if open_browser:
            webbrowser.open(address)
        terminated.wait()
        server.drain()
