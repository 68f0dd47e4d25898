"""Translates many texts by several routes, and records what made the outputs."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from translator import __version__
from translator.evaluation.records import MadeBy
from translator.planning import Plan, RouteChoice
from translator.progress import Progress, Report
from translator.reading import Job
from translator.results import Detection, Translation
from translator.service import Translator
from translator.text.document import split_text


@dataclass(frozen=True)
class Outputs:
    texts: list[str]
    made_by: MadeBy


def translate_all(
    translator: Translator, plan: Plan, choices: Sequence[RouteChoice], texts: Sequence[str], report: Report
) -> list[Outputs]:
    """One result per choice. Routes run two at a time, as on the page; if one fails, this raises."""
    jobs = [Job(text, Detection(plan.source, 1.0), plan.target, split_text(text, plan.source)) for text in texts]
    sentences = sum(len(job.document.sentences) for job in jobs if job.document)
    results: list[Outputs] = []
    for start in range(0, len(choices), 2):
        with closing(translator.stream(plan, choices[start : start + 2], jobs)) as stream:
            for states in stream:
                if error := next((state.error for state in states if state.error), None):
                    raise error
                working = [state.progress for state in states if state.progress]
                done = (start + sum(state.is_finished for state in states)) * sentences + sum(p.done for p in working)
                overall = Progress("Translating", done, sentences * len(choices), is_pause=True)
                report(next((progress for progress in working if not progress.is_pause), overall))
        for translations in (state.translations for state in states if state.translations):
            results.append(Outputs([t.text for t in translations], describe(translator, translations[0])))
    return results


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
