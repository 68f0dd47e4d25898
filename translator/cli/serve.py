"""`translator serve`."""

import threading
from typing import Annotated

import typer

from translator.cli.console import progress_logger
from translator.service import Translator
from translator.spaces import is_on_a_space
from translator.web.examples import EXAMPLES


def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 7860.")] = None,
    open_browser: Annotated[bool, typer.Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Serve the page and the HTTP API."""
    translator = Translator()
    translator.library.observer = progress_logger()
    # A Space has its examples' models at hand, and visitors who should not wait for them.
    pairs = [(example.source, example.target) for example in EXAMPLES if is_on_a_space()]
    threading.Thread(target=translator.warm_up, args=(pairs,), daemon=True).start()
    # Gradio takes seconds to import, which the warm-up can use and no other command should pay.
    from translator.web.judging.owner import owner_key
    from translator.web.server import launch

    key = owner_key(translator.settings)
    page, address = launch(translator, host, port, open_browser=open_browser, owner_key=key)
    print(f"Side-by-Side Translator is at {address} (Ctrl+C stops it)", flush=True)
    if key and not translator.settings.owner_key:
        print(f"The owner's key is {key}, until the next start: {address}studies/#key={key}", flush=True)
    try:
        threading.Event().wait()  # Gradio's own wait would swallow Ctrl-C, and with it the exit status.
    finally:
        page.close(verbose=False)
