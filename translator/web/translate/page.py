"""The page's components, and the server's side of their events."""

import json
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from typing import Any

import gradio as gr
from cachetools import LRUCache

from translator.cancellation import Cancellation
from translator.errors import InputError, as_translator_error
from translator.evaluation.studies.quick_votes import QuickVotes
from translator.formats import kinds
from translator.languages import base_language, language_name, native_name, other_names
from translator.service import Translator
from translator.text.grammar import grammar_of
from translator.translation.source import SourceText
from translator.web.admission import MOST_CHARACTERS
from translator.web.examples import EXAMPLES
from translator.web.files.shelf import Shelf
from translator.web.limits import Limits
from translator.web.render import notice, render
from translator.web.translate.blind import BallotBox, SentVote
from translator.web.translate.board import Board, View
from translator.web.translate.file_job import FileJobs, cancelled
from translator.web.translate.visit import DETECT, Visit

_OPEN_PAGES = 1_000
_SCRIPT = 'const page = import(new URL("ui/page.js", document.baseURI));'
# Admission answers at once where Gradio would queue, so there is no limit here.
_EVENT: dict[str, Any] = {
    "show_progress": "hidden",
    "api_visibility": "private",
    "trigger_mode": "multiple",
    "concurrency_limit": None,
}


class Handlers:
    def __init__(self, translator: Translator, votes: QuickVotes, limits: Limits, shelf: Shelf) -> None:
        self._files = FileJobs(translator, shelf, limits)
        self._translator, self._limits, self._can_vote = translator, limits, not votes.refusal
        self._ballots = BallotBox(votes, limits, votes.database.secret("ballots"))
        self._newest: LRUCache[str, tuple[int, Cancellation]] = LRUCache(_OPEN_PAGES)  # Each open page's request.
        self._lock = threading.Lock()

    def translate(self, event: gr.EventData, request: gr.Request) -> Iterator[Any]:
        """The browser shows only the views that answer its newest request."""
        told: dict[str, Any] = {}
        try:
            visit = Visit.model_validate(event.visit)
            told["number"] = visit.number
            for view in self._views(visit, told, request, self._supersede(request, visit.number)):
                yield _sent(view, told)
        except CancelledError:
            pass
        except Exception as error:
            yield _sent(View(notice(str(as_translator_error(error)), "failure")), told)
        yield gr.skip()  # Gradio sends the last value again when the event ends.

    def vote(self, event: gr.EventData, request: gr.Request) -> str:
        sent = SentVote.model_validate(event.vote)
        view = self._ballots.cast(sent, self._limits.visitor(request))
        return _sent(view, {"number": sent.number, "vote": True})

    def leave(self, request: gr.Request) -> None:
        with self._lock:
            _, cancellation = self._newest.pop(request.session_hash or "", (0, Cancellation()))
        cancellation.cancel()

    def _supersede(self, request: gr.Request, number: int) -> Cancellation:
        """Of a page's two requests the older is cancelled, whichever came first."""
        own, page = (number, Cancellation()), request.session_hash or ""
        with self._lock:
            older, self._newest[page] = sorted([self._newest.get(page, (-1, Cancellation())), own], key=lambda r: r[0])
        older[1].cancel()
        return own[1]

    def _views(
        self, visit: Visit, told: dict[str, Any], request: gr.Request, cancellation: Cancellation
    ) -> Iterator[View]:
        """`told` gathers what goes with every view."""
        coverage, page = self._translator.coverage, request.session_hash or ""
        problems = visit.settle_languages()
        told["visit"] = visit.model_dump(include={"source", "target", "via", "detour"})
        told["names"] = {tag: language_name(tag) for tag in (visit.source, visit.target) if tag != DETECT}
        told["reached"] = "" if visit.source == DETECT else " ".join(coverage.targets(visit.source, visit.via))
        if not visit.file and len(visit.text) > MOST_CHARACTERS:
            problems.append(
                f"The text has {len(visit.text):,} characters, and the page takes {MOST_CHARACTERS:,}. "
                "Add it as a file, or use `translator translate --input FILE`."
            )
        if problems:
            raise InputError(" ".join(problems))
        if visit.file:
            yield from self._file_views(visit, told, self._limits.visitor(request), cancellation)
            return
        if not visit.text.strip():
            yield View(render("translate/placeholder.html", via=visit.via))
            return
        with self._limits.translation(self._limits.visitor(request), len(visit.text)):
            (text,) = self._translator.read(
                [visit.text], visit.target, visit.source, via=visit.via, format=visit.format
            )
            told |= _about(text, visit)
            if not text.needs_model:
                yield View(render("translate/unchanged.html", text=text))
                return
            is_blind, has_linked_models = visit.blind and self._can_vote, bool(visit.linked_models)
            visit.unaided() if is_blind else None
            board = Board(self._translator, visit, text)
            told["visit"] |= visit.model_dump(include={"models", "linked_models"}) if has_linked_models else {}
            for _ in board.follow(cancellation, page or object(), recommends=not is_blind):
                yield board.obstacle() or (self._ballots.view(board) if is_blind else board.view())

    def _file_views(self, visit: Visit, told: dict[str, Any], visitor: str, leaving: Cancellation) -> Iterator[View]:
        assert visit.file
        if not (job := self._files.job_for(visit, visitor)):
            yield cancelled()
            return
        with self._limits.translation(visitor):
            for view in job.views(visit.file.page, leaving):
                told |= _about(job.file.text, visit) if job.file else {}
                yield view


def _about(text: SourceText, visit: Visit) -> dict[str, Any]:
    status = render("translate/status.html", text=text, is_detected=visit.source == DETECT)
    return {"status": status, "language": (text.contradiction or text.detection).language}


def _sent(view: View, told: dict[str, Any]) -> str:
    """As a string: Gradio's client would change an object in place, before the script has read it."""
    return json.dumps(told | vars(view), ensure_ascii=False)


def build(page: gr.Blocks, translator: Translator, votes: QuickVotes, limits: Limits, shelf: Shelf) -> None:
    handlers, coverage = Handlers(translator, votes, limits, shelf), translator.coverage
    sources, targets = coverage.sources(), coverage.targets() | set(coverage.varieties)
    languages = [
        {
            "tag": tag,
            "name": language_name(tag),
            "native": native_name(tag),
            "others": other_names(tag),
            "common": base_language(tag) in coverage.common_languages,
            "source": tag in sources,
            "target": tag in targets,
            "polite": grammar_of(tag).marks_politeness,
        }
        for tag in sources | targets
    ]
    languages.sort(key=lambda language: (not language["common"], language["name"]))
    plain: dict[str, Any] = {"apply_default_css": False, "js_on_load": None}
    gr.HTML(render("masthead.html", page="translate"), **plain)
    composer = gr.HTML(
        render("translate/composer.html", refusal=votes.refusal, suffixes=kinds.SUFFIXES, most_bytes=kinds.MOST_BYTES),
        js_on_load=_SCRIPT + 'page.then(p => p.composer(props.languages, data => trigger("translate", data)));',
        apply_default_css=False,
        languages=languages,
    )
    gr.HTML(render("translate/examples.html", examples=EXAMPLES), elem_id="examples", **plain)
    # Its value is the last view that arrived. The script puts that into `shown`, unless it is outdated.
    results = gr.HTML(
        html_template='${typeof shown === "string" ? shown : placeholder}',
        js_on_load=_SCRIPT + 'page.then(p => p.results(element, props, watch, data => trigger("vote", data)));',
        apply_default_css=False,
        elem_id="results",
        placeholder=render("translate/placeholder.html", via=Visit().via),
    )
    gr.HTML(render("translate/colophon.html", refusal=votes.refusal), elem_id="colophon", **plain)
    composer.translate(handlers.translate, None, results, **_EVENT)
    results.vote(handlers.vote, None, results, **_EVENT)
    page.unload(handlers.leave)
