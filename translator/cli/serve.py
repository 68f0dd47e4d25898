"""`translator serve`."""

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
    from translator.web.judging.owner import owner_key
    from translator.web.server import Server

    key = owner_key(translator.settings)
    server = Server(translator, host, port, owner_key=key)
    address = server.address
    print(f"Side-by-Side Translator is at {address} (Ctrl+C stops it)", flush=True)
    if key and not translator.settings.owner_key:
        print(f"The owner's key is {key}, until the next start: {address}studies/#key={key}", flush=True)
    with server:
        if open_browser:
            webbrowser.open(address)
        threading.Event().wait()
