"""The owner's view of automatic scores."""

from typing import Annotated, Any

from fastapi import FastAPI, Form, UploadFile
from fastapi.responses import HTMLResponse, Response

from translator.cancellation import Cancellation
from translator.evaluation import scoring
from translator.evaluation.files.reports import write_records
from translator.evaluation.files.test_sets import from_uploads
from translator.evaluation.files.writing import Format
from translator.evaluation.kept_scores import KeptScores
from translator.evaluation.storage.database import Database
from translator.languages import parse_language
from translator.progress import Report
from translator.service import Translator
from translator.tables.uploads import read_upload
from translator.web.judging.jobs import Jobs
from translator.web.judging.owner import owner_app
from translator.web.render import render

Text = Annotated[str, Form()]


class ScoresPage:
    def __init__(self, translator: Translator, database: Database, jobs: Jobs) -> None:
        self._translator, self._kept, self._jobs = translator, KeptScores(database), jobs
        self._is_wiped = bool(database.refusal)

    def view(self, job: str = "", scores: str = "") -> HTMLResponse:
        from translator.evaluation.wording import p_value  # It brings SciPy, as on the studies page.

        if job and not (scores := (found := self._jobs.find(job)).result or ""):
            return HTMLResponse(render("judging/job.html", job=found))
        if scores:
            stored, result = self._kept.load(scores)
            values = {"stored": stored, "result": result, "metrics": scoring.METRIC_NAMES, "p_value": p_value}
            return HTMLResponse(render("judging/scores.html", **values))
        models = [card for card in self._translator.models.cards if card.origin != "catalogue"]
        earlier = {"jobs": self._jobs.unfinished(), "kept": self._kept.listed(), "is_wiped": self._is_wiped}
        return HTMLResponse(render("judging/new_scores.html", models=models, **earlier))

    def start(self, file: list[UploadFile], pairs: Text = "", model: Text = "", via: Text = "") -> dict[str, Any]:
        translator = self._translator
        uploads = [read_upload(part.filename or "The file", part.file) for part in file]
        test_set = from_uploads(uploads, translator.models.languages())
        card = translator.models.card(model) if model else None
        setup = scoring.Setup(card, parse_language(via) if via.strip() else None)
        chosen = scoring.choose_pairs(translator, test_set, pairs, setup)
        title = f"{test_set.name}, with {card.name}" if card else test_set.name

        def work(report: Report, cancellation: Cancellation) -> str:
            return self._kept.add(title, scoring.evaluate(translator, test_set, chosen, setup, report, cancellation))

        return {"go": {"job": self._jobs.start(title, work).id}}

    def cancel(self, job: str) -> dict[str, Any]:
        self._jobs.cancel(job)
        return {"go": {}}

    def export(self, scores: str, form: Format) -> Response:
        lines = write_records([row.to_dict() for row in self._kept.load(scores)[1].rows], form)
        return Response("".join(lines), media_type="application/octet-stream")

    def delete(self, scores: str) -> dict[str, Any]:
        self._kept.delete(scores)
        return {"go": {}, "say": "The scores are deleted."}


def build(translator: Translator, database: Database, jobs: Jobs, key: str | None) -> FastAPI:
    app, page = owner_app("scores", key), ScoresPage(translator, database, jobs)
    app.get("/view")(page.view)
    app.get("/export")(page.export)
    app.post("/start")(page.start)
    app.post("/cancel")(page.cancel)
    app.post("/delete")(page.delete)
    return app
