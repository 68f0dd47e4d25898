"""The owner's view of automatic scores."""

from typing import Annotated, Any

from fastapi import FastAPI, File, Form, UploadFile
from fastapi.responses import HTMLResponse, Response

from translator.cancellation import Cancellation
from translator.evaluation import score_plans, scoring
from translator.evaluation.files.reports import write_records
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
        # These bring SciPy, as on the studies page.
        from translator.evaluation.score_tables import sections
        from translator.evaluation.wording import p_value

        if job and not (scores := (found := self._jobs.find(job)).result or ""):
            return HTMLResponse(render("judging/job.html", job=found))
        if scores:
            stored, result = self._kept.load(scores)
            metrics = scoring.METRIC_NAMES if isinstance(result, scoring.Evaluation) and result.grid("chrf") else {}
            values = {"stored": stored, "result": result, "metrics": metrics, "sections": sections(result)}
            return HTMLResponse(render("judging/scores.html", p_value=p_value, **values))
        models = [card for card in self._translator.models.cards if card.origin != "catalogue"]
        earlier = {"jobs": self._jobs.unfinished(), "kept": self._kept.listed(), "is_wiped": self._is_wiped}
        return HTMLResponse(render("judging/new_scores.html", models=models, **earlier))

    def start(
        self,
        file: list[UploadFile],
        # A field with no file chosen arrives as an empty text, or as a file without a name.
        outputs: Annotated[list[UploadFile | str] | None, File()] = None,
        pairs: Text = "",
        model: Text = "",
        via: Text = "",
        only_files: Annotated[bool, Form()] = False,
    ) -> dict[str, Any]:
        uploads = [read_upload(part.filename or "The file", part.file) for part in file]
        files = [
            read_upload(part.filename, part.file)
            for part in outputs or ()
            if not isinstance(part, str) and part.filename
        ]
        card = self._translator.models.card(model) if model else None
        setup = scoring.Setup(card, parse_language(via) if via.strip() else None, only_files=only_files)
        plan = score_plans.plan(self._translator, uploads, pairs, setup, files)
        title = f"{plan.test_set.name}, with {card.name}" if card else plan.test_set.name

        def work(report: Report, cancellation: Cancellation) -> str:
            return self._kept.add(title, plan.run(report, cancellation))

        return {"go": {"job": self._jobs.start(title, work).id}}

    def cancel(self, job: str) -> dict[str, Any]:
        self._jobs.cancel(job)
        return {"go": {}}

    def export(self, scores: str, form: Format) -> Response:
        lines = write_records([row.to_dict() for row in self._kept.load(scores)[1].rows], form)
        return Response("".join(lines), media_type="application/octet-stream")

    def paper(self, scores: str) -> Response:
        from translator.evaluation.paper import bundle  # It brings Matplotlib.

        return Response(bundle.zipped(bundle.of_scores(self._kept.load(scores)[1])), media_type="application/zip")

    def delete(self, scores: str) -> dict[str, Any]:
        self._kept.delete(scores)
        return {"go": {}, "say": "The scores are deleted."}


def build(translator: Translator, database: Database, jobs: Jobs, key: str | None) -> FastAPI:
    app, page = owner_app("scores", key), ScoresPage(translator, database, jobs)
    app.get("/view")(page.view)
    app.get("/export")(page.export)
    app.get("/paper")(page.paper)
    app.post("/start")(page.start)
    app.post("/cancel")(page.cancel)
    app.post("/delete")(page.delete)
    return app
