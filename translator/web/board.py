"""One press of Translate, as the series of views that the page shows."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

from translator.errors import InputError, TranslatorError
from translator.service import Translator
from translator.web.blind import blind_view
from translator.web.columns import ColumnBuilder, column_choices
from translator.web.render import render
from translator.web.results import render_results
from translator.web.visit import DETECT, Form, Visit

MAX_CHARACTERS = 50_000


@dataclass(frozen=True)
class View:
    status: str  # Under the text: what was detected.
    results: str


def empty_view() -> View:
    return View("", render("placeholder.html"))


def translate(translator: Translator, visit: Visit, form: Form, *, blind: bool) -> Iterator[View]:
    visit.job, visit.shown, visit.ballot = None, {}, None
    text, status = form.text, ""
    try:
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"The text has {len(text):,} characters, and the page takes {MAX_CHARACTERS:,}. "
                "Translate it in parts, or whole with `translator translate --input FILE`."
            )
        if not text.strip():
            yield empty_view()
            return
        visit.job = job = translator.read(text, form.target, form.source)
        status = render("status.html", job=job, is_detected=form.source == DETECT, can_restore=bool(visit.displaced))
        if not job.needs_model or job.source.language is None:
            yield View(status, render("unchanged.html", job=job))
            return
        yield View(status, render("ballot_waiting.html", download=None) if blind else render("waiting.html"))
        chosen = dict(visit.choices(job))
        plan = translator.planner.plan(job.source.language, job.target, list(chosen.values()))
        choices = column_choices(plan, chosen)
        builder = ColumnBuilder(translator, plan, choices)
        with closing(translator.stream(plan, list(choices.values()), [job])) as stream:
            for states in stream:
                columns = builder.build(dict(zip(choices, states, strict=True)))
                if blind:
                    yield View(status, blind_view(visit, job, columns, chosen))
                    continue
                if visit.job is job:
                    visit.shown = {column.slot: column.translation for column in columns if column.translation}
                yield View(status, render_results(job, columns, chosen))
    except TranslatorError as error:
        yield View(status, render("failure.html", message=str(error)))
