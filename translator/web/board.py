"""One press of Translate, or one pause in typing, as the series of views that the page shows."""

import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass

from translator.errors import InputError, NoRouteError, TranslatorError
from translator.planning import Plan
from translator.reading import Job
from translator.running import RouteState
from translator.service import Translator
from translator.text.characters import weight
from translator.text.fragments import FINAL_PUNCTUATION
from translator.web.admission import MOST_CHARACTERS
from translator.web.blind import blind_view
from translator.web.columns import Column, ColumnBuilder, column_choices
from translator.web.limits import Limits
from translator.web.render import render
from translator.web.results import render_results
from translator.web.visit import DETECT, Choices, Form, Run, Visit

_DRAWING_SECONDS = 0.3  # Between two unfinished views. Work that is done sooner shows none, and so does not flicker.
_DRAWING_FACTOR = 5  # A long text's view waits this many times as long as the last one took to draw.
_TELLING_LENGTH = 20  # Characters. The beginning of a sentence often looks like another language.


@dataclass(frozen=True)
class View:
    status: str  # Under the text: what was detected.
    results: str | None  # None leaves the last ones, until there are better.
    has_columns: bool = False


def empty_view() -> View:
    return View("", render("placeholder.html"))


class Board:
    def __init__(self, translator: Translator, limits: Limits, visit: Visit, run: Run, form: Form) -> None:
        self._translator, self._limits = translator, limits
        self._visit, self._run, self._form = visit, run, form
        self._status = ""

    def views(self) -> Generator[View | None, None, None]:
        """None where there is nothing new, so that the caller can give up."""
        text = self._form.text
        try:
            if len(text) > MOST_CHARACTERS:
                raise InputError(
                    f"The text has {len(text):,} characters, and the page takes {MOST_CHARACTERS:,}. "
                    "Translate it in parts, or whole with `translator translate --input FILE`."
                )
            if not text.strip():
                yield empty_view()
                return
            with self._limits.translation(self._run.visitor, len(text)):
                yield from self._translate(self._translator.read(text, self._form.target, self._form.source))
        except TranslatorError as error:
            yield View(self._status, render("failure.html", message=str(error)))

    def _translate(self, job: Job) -> Iterator[View | None]:
        run, is_detected = self._run, self._form.source == DETECT
        run.job = job
        self._status = render("status.html", job=job, is_detected=is_detected, can_restore=bool(self._visit.displaced))
        if not job.needs_model or job.source.language is None:
            yield View(self._status, render("unchanged.html", job=job))
            return
        if run.is_blind:
            yield View(self._status, render("ballot_waiting.html", download=None))
        elif self._visit.has_columns:
            yield View(self._status + render("outdated.html"), None, has_columns=True)
        else:
            yield View(self._status, render("waiting.html"))
        chosen = dict(self._visit.choices(job))
        is_guess = run.is_typed and is_detected and not _is_telling(job)
        plan = self._plan_at_hand(job, chosen) if is_guess else self._plan(job, chosen)
        yield from self._columns(job, plan, chosen) if plan else [View(self._status, render("keep_typing.html"))]

    def _plan(self, job: Job, chosen: Choices) -> Plan:
        return self._translator.planner.plan(job.source.language or "", job.target, list(chosen.values()))

    def _plan_at_hand(self, job: Job, chosen: Choices) -> Plan | None:
        with suppress(NoRouteError):
            plan = self._plan(job, chosen)
            return plan if all(map(plan.is_on_disk, column_choices(plan, chosen).values())) else None
        return None

    def _columns(self, job: Job, plan: Plan, chosen: Choices) -> Iterator[View | None]:
        choices = column_choices(plan, chosen)
        builder = ColumnBuilder(self._translator, plan, choices)
        columns: list[Column] = []
        with closing(self._translator.stream(plan, list(choices.values()), [job])) as stream:
            for states in _worth_drawing(stream):
                if states:
                    columns = builder.build(dict(zip(choices, states, strict=True)))
                yield View(self._status, self._draw(job, columns, chosen), not self._run.is_blind) if states else None
        if len(self._run.shown) < 2:
            return
        first, second = self._run.shown.values()
        with closing(self._translator.stream_recommended([job], [first], [second])) as stream:
            for (state,) in stream:
                self._run.best = best = state.translations[0] if state.translations else None
                if state.error:
                    failure = render("failure.html", message=f"Nothing can be recommended. {state.error}")
                    yield View(self._status, failure + render_results(job, columns, chosen), has_columns=True)
                yield View(self._status, render_results(job, columns, chosen, best), has_columns=True) if best else None

    def _draw(self, job: Job, columns: list[Column], chosen: Choices) -> str:
        if self._run.is_blind:
            return blind_view(self._run, job, columns, chosen)
        self._run.shown = {column.slot: column.translation for column in columns if column.translation}
        return render_results(job, columns, chosen)


def _is_telling(job: Job) -> bool:
    """Whether a text that is still being typed tells its language well enough to download models for it."""
    text = job.text.strip()
    return job.source.is_sure and (weight(text) >= _TELLING_LENGTH or bool(FINAL_PUNCTUATION.search(text)))


def _worth_drawing(stream: Iterable[tuple[RouteState, ...]]) -> Iterator[tuple[RouteState, ...] | None]:
    due, drawn = time.monotonic() + _DRAWING_SECONDS, None
    for states in stream:
        started = time.monotonic()
        if states == drawn or (started < due and not all(state.is_finished for state in states)):
            yield None
            continue
        yield (drawn := states)
        due = time.monotonic() + max(_DRAWING_SECONDS, _DRAWING_FACTOR * (time.monotonic() - started))
