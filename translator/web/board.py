"""One press of Translate, as the series of views that the page shows."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field

from translator.errors import InputError, TranslatorError
from translator.planning import RouteChoice
from translator.results import Translation
from translator.routing.routes import Route, RouteKind, by_recommendation
from translator.running import RouteState
from translator.service import Job, Translator
from translator.web.columns import Column, ColumnBuilder, column_choices
from translator.web.render import render
from translator.web.rows import build_rows, count_differing

MAX_CHARACTERS = 50_000
DETECT = "auto"


@dataclass
class Visit:
    """What the server remembers about one open page, in memory only."""

    run: int = 0
    job: Job | None = None
    recommended: str | None = None
    chosen: dict[tuple[str | None, str], dict[RouteKind, RouteChoice]] = field(default_factory=dict)

    def choices(self, job: Job) -> dict[RouteKind, RouteChoice]:
        """The models that the person chose for this job's pair."""
        return self.chosen.setdefault((job.source.language, job.target), {})


@dataclass(frozen=True)
class View:
    status: str  # Under the text: what was detected.
    results: str


def empty_view() -> View:
    return View("", render("placeholder.html"))


def translate(translator: Translator, visit: Visit, text: str, source: str, target: str) -> Iterator[View]:
    visit.job = visit.recommended = None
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
        status = render("status.html", job=job, is_detected=source == DETECT)
        if job.document is None or job.source.language is None:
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
                    visit.recommended = _recommended(by_slot)
                yield View(status, _results(job, builder.build(by_slot)))
    except TranslatorError as error:
        yield View(status, render("failure.html", message=str(error)))


def _translation(state: RouteState | None) -> Translation | None:
    return state.translations[0] if state and state.translations else None


def _recommended(states: Mapping[RouteKind, RouteState]) -> str | None:
    done = {slot: translation for slot, state in states.items() if (translation := _translation(state))}
    routes = {slot: Route(translation.steps) for slot, translation in done.items()}
    return done[by_recommendation(routes.get("direct"), routes.get("bridged"))[0]].text if done else None


def _results(job: Job, columns: list[Column]) -> str:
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
        shared_warnings=shared,
        differing=count_differing(rows) if all(translations) else None,
        is_busy=any(column.state and not column.state.is_finished for column in columns),
    )
