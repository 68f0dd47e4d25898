"""A file's translation for the page. It runs on its own, so that a reload or a turned page does not restart it."""

import secrets
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from typing import Any

from translator.cancellation import Cancellation
from translator.errors import InputError, TranslatorError, as_translator_error
from translator.models.cache import SentenceCache
from translator.service import FileOptions, Translator
from translator.text.translating import Outcome
from translator.translation.file import SourceFile
from translator.translation.review_table import review_table
from translator.web.files.shelf import GONE, KeptFile, Shelf
from translator.web.files.transfer import check_length, memory_for
from translator.web.limits import Limits
from translator.web.render import notice, render
from translator.web.translate.board import Board, View
from translator.web.translate.visit import Visit

ROWS_A_PAGE = 100
_FIRST_VIEW_SECONDS, _VIEW_SECONDS = 0.3, 1.0
_UNWATCHED_SECONDS = 120  # Then the tab is taken to be closed. If it comes back, finished sentences are reused.


@dataclass(frozen=True)
class FileView:
    """What the templates are told."""

    job: str
    source: SourceFile | None  # None until it has been read.
    places: range  # Of the sentences on this page.
    count: int
    page: int
    last_page: int
    notes: list[str]
    is_final: bool


class FileJobs:
    def __init__(self, translator: Translator, shelf: Shelf, limits: Limits) -> None:
        self.translator, self.shelf, self.limits, self._lock = translator, shelf, limits, threading.Lock()

    def job_for(self, visit: Visit, visitor: str) -> "FileJob | None":
        """The one under way or done, if it is what the visit asks for. None where the person has cancelled."""
        assert visit.file
        kept = self.shelf.get(visit.file.key)
        with self._lock:
            last: FileJob | None = kept.job
            if last and not visit.file.is_cancelled and last.serves(visit):
                return last
            if last:
                last.cancellation.cancel()
            if visit.file.is_cancelled:
                return None
            kept.job = job = FileJob(self, kept, visit.model_copy(), visitor, last)
        return job


class FileJob:
    def __init__(self, jobs: FileJobs, kept: KeptFile, visit: Visit, visitor: str, last: "FileJob | None") -> None:
        self.id, self.cancellation, self.ended = secrets.token_hex(8), Cancellation(), threading.Event()
        self.file: SourceFile | None = None
        self.outcomes: SentenceCache[Outcome] = last.outcomes if last else SentenceCache(sys.maxsize)
        self.scores: SentenceCache[Any] = last.scores if last else SentenceCache(sys.maxsize)
        self._board: Board | None = None
        self._reading = _reading_in(visit)
        self._read_before = last.file if last and last._reading == self._reading else None  # noqa: SLF001
        self._error: TranslatorError | None = None
        self._notes: list[str] = []
        self._wanted, self._watched = _choices_in(visit), time.monotonic()
        self._deletion = kept.deletion
        kept.deletion.on_cancel(self.cancellation.cancel)
        threading.Thread(target=self._work, args=(jobs, kept, visit, visitor, last and last.ended), daemon=True).start()

    def serves(self, visit: Visit) -> bool:
        """After a failure, it is tried again. But the pages of a route that did succeed can be turned."""
        has_failed = self._error or (self._board and any(column.state.error for column in self._board.columns))
        is_stopped = self.cancellation.is_cancelled or (has_failed and visit.file and not visit.file.page)
        return self._wanted == _choices_in(visit) and not is_stopped

    def _work(self, jobs: FileJobs, kept: KeptFile, visit: Visit, visitor: str, last: threading.Event | None) -> None:
        try:
            last.wait() if last else None  # For its place.
            self.cancellation.check()
            with jobs.limits.file(visitor) as count:
                self._translate(jobs, kept, visit, count)
        except CancelledError:
            self.cancellation.cancel()
        except Exception as error:
            self._error = as_translator_error(error)
        finally:
            self.ended.set()

    def _translate(self, jobs: FileJobs, kept: KeptFile, visit: Visit, count: Callable[[int], None]) -> None:
        assert visit.file

        def admit(characters: int) -> None:
            check_length(kept.name, characters)
            count(0 if kept.is_counted else characters)
            kept.is_counted = True

        options: FileOptions = {"via": visit.via, "columns": visit.file.columns, "cancellation": self.cancellation}
        options["admit"] = admit
        file = self._read_before or jobs.translator.read_file(
            kept.name, kept.content, visit.target, visit.source, **options
        )
        jobs.shelf.make_room(kept, memory_for(file))
        self._board = board = Board(jobs.translator, visit, file.text) if file.text.needs_model else None
        self.file = file
        for _ in (
            board.follow(self.cancellation, kept.deletion, recommends=True, outcomes=self.outcomes, scores=self.scores)
            if board
            else ()
        ):
            if time.monotonic() - self._watched > _UNWATCHED_SECONDS:
                self.cancellation.cancel()
        self._notes = file.refusals(board.best if board else None)

    def views(self, page: int, leaving: Cancellation) -> Iterator[View]:
        pause, is_final = _FIRST_VIEW_SECONDS, False
        while not is_final:
            self._watched = time.monotonic()
            is_final, pause = self.ended.wait(pause), _VIEW_SECONDS
            leaving.check()
            if not is_final or self._board:  # Downloading need not wait until this page is assessed.
                yield replace(self._view(page, is_final, is_assessed=False), is_final=False)
        yield self._view(page, is_final, is_assessed=True)

    def _view(self, page: int, is_final: bool, *, is_assessed: bool) -> View:
        if self._error:
            raise self._error
        if self._deletion.is_cancelled:
            raise InputError(GONE)
        if is_final and self.cancellation.is_cancelled:
            return cancelled()
        board, file = self._board, self.file
        if board and (obstacle := board.obstacle()):
            return obstacle
        count = len(file.text.document.sentences) if file and file.text.document else 0
        last = max(0, count - 1) // ROWS_A_PAGE
        start = min(page, last) * ROWS_A_PAGE
        places = range(start, min(count, start + ROWS_A_PAGE))
        about = FileView(self.id, file, places, count, min(page, last), last, self._notes, is_final)
        if board and file:
            return View(board.drawn(places=places, file=about, is_assessed=is_assessed), is_final=is_final)
        return View(render("translate/file_alone.html", file=about), is_final=is_final)

    def download(self, version: str, suffix: str | None) -> tuple[str, bytes]:
        """A name, and the content."""
        board, file = self._board, self.file
        columns = [column for column in board.columns if column.translation] if board else []
        versions = {column.slot: column.translation for column in columns}
        if file and not board:
            return file.name_for(suffix), file.write(None, suffix)
        if file and version in versions:
            return file.name_for(suffix, version), file.write(versions[version], suffix)
        if not (file and board and board.best) or version not in ("recommended", "table"):
            raise InputError("That translation is not finished.")
        if version == "recommended":
            return file.name_for(suffix), file.write(board.best, suffix)
        titled = {"Recommended": board.best} if len(columns) > 1 else {}
        titled |= {column.title: column.translation for column in columns if column.translation}
        return file.name_for(".xlsx", "review"), review_table(file.text, titled)


def cancelled() -> View:
    return View(notice("The translation is cancelled, here or in another tab. Press Translate to go on with it."))


def _reading_in(visit: Visit) -> object:
    return visit.source, visit.target, visit.via, visit.file and visit.file.columns


def _choices_in(visit: Visit) -> object:
    return _reading_in(visit), visit.detour, dict(visit.models), visit.glossary, visit.memory, visit.formality
