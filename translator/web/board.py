"""One press of Translate, as the series of views that the page shows."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass

from translator.errors import InputError, TranslatorError
from translator.reading import Job
from translator.results import Translation
from translator.running import RouteState
from translator.service import Translator
from translator.web.columns import Column, ColumnBuilder, column_choices
from translator.web.render import render
from translator.web.rows import build_rows, count_differing
from translator.web.visit import DETECT, Choices, Visit

MAX_CHARACTERS = 50_000


@dataclass(frozen=True)
class View:
    status: str  # Under the text: what was detected.
    results: str


def empty_view() -> View:
    return View("", render("placeholder.html"))


def translate(translator: Translator, visit: Visit, text: str, source: str, target: str) -> Iterator[View]:
    visit.job, visit.shown = None, {}
    status = ""
    try:
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"The text has {len(text):,} characters, and the page takes {MAX_CHARACTERS:,}. "
                "Translate it in parts, or whole with `translator translate --input FILE`."
            )
        if not text.strip():
            yield empty_view()
            return
        visit.job = job = translator.read(text, target, source)
        status = render("status.html", job=job, is_detected=source == DETECT, can_restore=bool(visit.displaced))
        if not job.needs_model or job.source.language is None:
            yield View(status, render("unchanged.html", job=job))
            return
        yield View(status, render("waiting.html"))
        chosen = dict(visit.choices(job))
        plan = translator.planner.plan(job.source.language, job.target, list(chosen.values()))
        choices = column_choices(plan, chosen)
        builder = ColumnBuilder(translator, plan, choices)
        with closing(translator.stream(plan, list(choices.values()), [job])) as stream:
            for states in stream:
                by_slot = dict(zip(choices, states, strict=True))
                if visit.job is job:
                    visit.shown = {slot: done for slot, state in by_slot.items() if (done := _translation(state))}
                yield View(status, _results(job, builder.build(by_slot), chosen))
    except TranslatorError as error:
        yield View(status, render("failure.html", message=str(error)))


def _translation(state: RouteState | None) -> Translation | None:
    return state.translations[0] if state and state.translations else None


def _link(job: Job, chosen: Choices) -> dict[str, str | None]:
    models = {"models": json.dumps({slot: asdict(choice) for slot, choice in chosen.items()})} if chosen else {}
    return {"from": job.source.language, "to": job.target, **models, "text": job.text}


def _results(job: Job, columns: list[Column], chosen: Choices) -> str:
    translations = [_translation(column.state) for column in columns]
    rows = build_rows(job.document, translations) if job.document else []
    warnings = [translation.model_warnings for translation in translations if translation]
    # What holds for both columns, such as the starter's label, is said once.
    shared = [warning for warning in warnings[0] if warning in warnings[1]] if len(warnings) > 1 else []
    return render(
        "results.html",
        job=job,
        columns=list(zip(columns, translations, strict=True)),
        rows=rows,
        link=_link(job, chosen),
        shared_warnings=shared,
        differing=count_differing(rows) if all(translations) else None,
        is_busy=any(column.state and not column.state.is_finished for column in columns),
    )
