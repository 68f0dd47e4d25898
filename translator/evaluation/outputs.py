"""Translates many texts by several routes, and records what made the outputs."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from translator import __version__
from translator.evaluation.records import MadeBy
from translator.planning import Plan, RouteChoice
from translator.progress import Progress, Report
from translator.reading import Job
from translator.results import Detection, Translation
from translator.routing.routes import ROUTE_KINDS
from translator.service import Translator
from translator.text.document import split_text


@dataclass(frozen=True)
class Recommended:
    direct: RouteChoice = field(default=RouteChoice("direct"))
    bridged: RouteChoice = field(default=RouteChoice("bridged"))


System = RouteChoice | Recommended


@dataclass(frozen=True)
class Outputs:
    texts: list[str]
    made_by: MadeBy


def translate_all(
    translator: Translator, plan: Plan, systems: Sequence[System], texts: Sequence[str], report: Report
) -> list[Outputs]:
    """One result per system. If a route fails, this raises."""
    jobs = [Job(text, Detection(plan.source, 1.0), plan.target, split_text(text, plan.source)) for text in texts]
    choices = list(dict.fromkeys(choice for system in systems for choice in routes_of(system)))
    done = dict(zip(choices, _translate(translator, plan, choices, jobs, report), strict=True))

    def outputs(system: System) -> Outputs:
        if isinstance(system, RouteChoice):
            return Outputs([t.text for t in done[system]], describe(translator, done[system][0]))
        best = translator.recommend(jobs, done[system.direct], done[system.bridged], report)
        return Outputs([t.text for t in best], {**describe(translator, best[0]), "chosen_from": list(ROUTE_KINDS)})

    return list(map(outputs, systems))


def routes_of(system: System) -> list[RouteChoice]:
    return [system] if isinstance(system, RouteChoice) else [system.direct, system.bridged]


def _translate(
    translator: Translator, plan: Plan, choices: Sequence[RouteChoice], jobs: Sequence[Job], report: Report
) -> Iterator[tuple[Translation, ...]]:
    """Two routes at a time, which bounds the models in memory."""
    sentences = sum(len(job.document.sentences) for job in jobs if job.document)
    for start in range(0, len(choices), 2):
        with closing(translator.stream(plan, choices[start : start + 2], jobs)) as stream:
            for states in stream:
                if error := next((state.error for state in states if state.error), None):
                    raise error
                working = [state.progress for state in states if state.progress]
                done = (start + sum(state.is_finished for state in states)) * sentences + sum(p.done for p in working)
                overall = Progress("Translating", done, sentences * len(choices), is_pause=True)
                report(next((progress for progress in working if not progress.is_pause), overall))
        yield from (state.translations for state in states if state.translations)


def describe(translator: Translator, translation: Translation) -> MadeBy:
    return {
        "steps": [
            {"model": step.model, "token": step.token, "sha256": translator.library.checksum(step.card)}
            for step in translation.steps
        ],
        "settings": translator.settings.model_dump(include={"engine", "precision", "beam_size"}),
        "version": __version__,
        "warnings": list(translation.model_warnings),
    }
