"""Only a page's newest run goes on, and its views reach the browser after every older one."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing

from translator.web.board import View
from translator.web.visit import Run, Visit

_SILENCE_SECONDS = 0.5  # Gradio notices that a page has closed only when it is given something to send.
_MOST_WAIT_SECONDS = 2


def newest_only(visit: Visit, run: Run, views: Generator[View | None, None, None]) -> Iterator[View | None]:
    """Gradio asks for the next value once it has queued the last, so until then that one counts as being sent."""
    if run.number < visit.run.number:
        return
    visit.run = run
    started = sent_at = time.monotonic()
    while visit.sending and time.monotonic() < started + _MOST_WAIT_SECONDS:
        time.sleep(0.005)
    last = None
    with closing(views):
        for view in views:
            visit.sending.add(run.number)
            try:
                if visit.run is not run:
                    return
                if view and view != last:
                    visit.has_columns = view.has_columns
                    yield (last := view)
                    sent_at = time.monotonic()
                elif time.monotonic() > sent_at + _SILENCE_SECONDS:
                    yield None
                    sent_at = time.monotonic()
            finally:
                visit.sending.discard(run.number)
