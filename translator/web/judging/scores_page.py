"""The owner's view of automatic scores."""

from functools import partial
from typing import Annotated, Any

from fastapi import FastAPI, Form, UploadFile
from fastapi.responses import HTMLResponse, Response

from translator.errors import InputError
from translator.evaluation import scoring
from translator.evaluation.files.reports import write_records
from translator.evaluation.files.test_sets import from_uploads
from translator.evaluation.files.writing import Format
from translator.languages import parse_language
from translator.service import Translator
from translator.tables.uploads import read_upload
from translator.web.judging.jobs import Jobs
from translator.web.judging.owner import owner_app
from translator.web.render import render

Text = Annotated[str, Form()]


class ScoresPage:
    def __init__(self, translator: Translator) -> None:
        self._translator = translator
        self._jobs: Jobs[scoring.Evaluation] = Jobs()

    def view(self, job: str = "") -> HTMLResponse:
        from translator.evaluation.wording import p_value  # It brings SciPy, as on the studies page.

        if job:
            values = {"job": self._jobs.find(job), "metrics": scoring.METRIC_NAMES, "p_value": p_value}
            return HTMLResponse(render("judging/scores.html", **values))
        models = [card for card in self._translator.models.cards if card.origin != "catalogue"]
        return HTMLResponse(render("judging/new_scores.html", models=models, jobs=self._jobs.recent))

    def start(self, file: list[UploadFile], pairs: Text = "", model: Text = "", via: Text = "") -> dict[str, Any]:
        translator = self._translator
        uploads = [read_upload(part.filename or "The file", part.file) for part in file]
        test_set = from_uploads(uploads, translator.models.languages())
        card = translator.models.card(model) if model else None
        setup = scoring.Setup(card, parse_language(via) if via.strip() else None)
        chosen = scoring.choose_pairs(translator, test_set, pairs, setup)
        title = f"{test_set.name}, with {card.name}" if card else test_set.name
        return {
            "go": {"job": self._jobs.start(title, partial(scoring.evaluate, translator, test_set, chosen, setup)).id}
        }

    def cancel(self, job: str) -> dict[str, Any]:
        self._jobs.find(job).cancellation.cancel()
        return {"go": {}}

    def export(self, job: str, form: Format) -> Response:
        if not (result := self._jobs.find(job).result):
            raise InputError("These scores are not finished.")
        lines = write_records([row.to_dict() for row in result.rows], form)
        return Response("".join(lines), media_type="application/octet-stream")


def build(translator: Translator, key: str | None) -> FastAPI:
    app, page = owner_app("scores", key), ScoresPage(translator)
    app.get("/view")(page.view)
    app.get("/export")(page.export)
    app.post("/start")(page.start)
    app.post("/cancel")(page.cancel)
    return app
