"""The two columns under their labels."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from translator.evaluation.studies.quick_votes import sightings
from translator.reading import Job
from translator.results import Translation
from translator.web.columns import Column
from translator.web.render import render
from translator.web.rows import build_rows, count_differing
from translator.web.visit import Choices


def shared_warnings(translations: Sequence[Translation | None]) -> list[str]:
    """What holds for both columns, such as the starter's label, is said once."""
    warnings = [translation.model_warnings for translation in translations if translation]
    return [warning for warning in warnings[0] if warning in warnings[1]] if len(warnings) > 1 else []


def render_results(
    job: Job, columns: Sequence[Column], chosen: Choices, best: Translation | None = None, *, is_blind: bool = False
) -> str:
    """`best` is the recommended translation, once it is known. Blind mode has none, even after the vote."""
    assert job.document
    translations = [column.translation for column in columns]
    sentences = [column.sentences(len(job.document.sentences)) for column in columns]
    rows = build_rows(job.document, sentences)
    return render(
        "results.html",
        job=job,
        columns=list(zip(columns, translations, strict=True)),
        rows=rows,
        best=best,
        recommends=all(translations) and not is_blind,
        labelled=sightings(sentence.text for column in sentences for sentence in column if sentence),
        link=_link(job, chosen),
        shared_warnings=shared_warnings(translations),
        differing=count_differing(rows) if all(translations) else None,
        is_busy=any(column.is_working for column in columns),
    )


def _link(job: Job, chosen: Choices) -> dict[str, str | None]:
    models = {"models": json.dumps({slot: asdict(choice) for slot, choice in chosen.items()})} if chosen else {}
    return {"from": job.source.language, "to": job.target, **models, "text": job.text}
