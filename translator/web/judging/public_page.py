"""The reports that the owner has published, without any text or rater's name. Quick votes make the leaderboard."""

import threading

from cachetools import TTLCache
from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse

from translator.errors import StorageError
from translator.evaluation.records import FEWEST_SENTENCES, QUICK_VOTES
from translator.evaluation.studies.store import StudyStore, Summary
from translator.web.failures import explain, without_places
from translator.web.judging.app import new_app
from translator.web.limits import Limits
from translator.web.render import render

_FRESH_SECONDS = 60  # Anyone can ask, so a report is worked out at most this often.
_OWNERS_OWN = "systems"  # It names their files.


class PublicPage:
    def __init__(self, store: StudyStore) -> None:
        self._store, self._drawing = store, threading.Lock()
        self._drawn: TTLCache[tuple[str, str, str], str] = TTLCache(256, _FRESH_SECONDS)

    def view(self, study: str = "", pair: str = "") -> HTMLResponse:
        titles = {name: "Leaderboard" if name == QUICK_VOTES else name for name in self._store.published()}
        if study not in titles:
            page = render("judging/published.html", page="reports", titles=titles, is_missing=bool(study))
            return HTMLResponse(page, 404 if study else 200)
        summary = self._store.summary(study)
        key = study, summary.created, pair if pair in summary.pairs else ""
        with self._drawing:
            if not (page := self._drawn.get(key, "")):
                page = self._drawn[key] = self._draw(summary, titles[study], key[2])
        return HTMLResponse(page)

    def _draw(self, study: Summary, title: str, pair: str) -> str:
        from translator.evaluation import wording  # It brings SciPy.
        from translator.evaluation.reporting import Reports

        report = Reports(self._store).report(study.name, pair or None, with_automatic=False)
        sections = [own for own in wording.sections(report) if not own.is_private and own.key != _OWNERS_OWN]
        values = {"counts": wording.counts(report), "fewest": FEWEST_SENTENCES, "shortened": wording.shortened}
        return render(
            "judging/public.html", page="reports", title=title, study=study, report=report, sections=sections, **values
        )


def build(store: StudyStore, limits: Limits) -> FastAPI:
    def guard(request: Request) -> None:
        limits.rating(limits.visitor(request))

    app = new_app(guard)
    app.add_exception_handler(StorageError, lambda request, error: explain(request, without_places(error)))
    app.get("/")(PublicPage(store).view)
    return app
