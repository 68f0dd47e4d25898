"""The owner's studies: the list, and importing, closing, publishing and deleting one."""

from typing import Annotated, Any

from fastapi import FastAPI, Form, UploadFile
from fastapi.responses import HTMLResponse

from translator.evaluation.files.imports import MAX_EXPORT_BYTES, read_judgements
from translator.evaluation.studies.store import StudyStore
from translator.service import Translator
from translator.web.judging.jobs import Jobs
from translator.web.judging.new_study_page import AS_CREATED, NewStudyPage
from translator.web.judging.owner import owner_app
from translator.web.judging.report_page import FilterFields, ReportPage
from translator.web.render import render

Text = Annotated[str, Form()]


class StudiesPage:
    def __init__(self, translator: Translator, store: StudyStore, jobs: Jobs) -> None:
        self._store, self._jobs = store, jobs
        self.new, self.report = NewStudyPage(translator, store, jobs), ReportPage(store)

    def view(self, filters: FilterFields, study: str = "", job: str = "", new: str = "") -> HTMLResponse:
        if job and (result := (found := self._jobs.find(job)).result):
            return HTMLResponse(render("judging/created.html", created=AS_CREATED.validate_json(result)))
        if job:
            return HTMLResponse(render("judging/job.html", job=found))
        if new:
            return self.new.form()
        self.report.get_ready()
        if study:
            return self.report.controls(study, filters)
        listed = {"studies": self._store.summaries(), "jobs": self._jobs.unfinished()}
        return HTMLResponse(render("judging/studies.html", **listed))

    def cancel(self, job: str) -> dict[str, Any]:
        self._jobs.cancel(job)
        return {"go": {}}

    def import_votes(self, name: Text, file: UploadFile, pair: Text = "") -> dict[str, Any]:
        added = self._store.add(read_judgements(name, file.filename or "The file", file.file, pair.strip() or None))
        return {"go": {"study": name}, "say": str(added)}

    def close(self, study: str, is_closed: bool) -> dict[str, Any]:
        self._store.set_closed(study, is_closed)
        return {"go": {"study": study}}

    def publish(self, study: str, is_published: bool) -> dict[str, Any]:
        self._store.set_published(study, is_published)
        return {"go": {"study": study}}

    def delete(self, study: str, votes: int | None = None) -> dict[str, Any]:
        return {"go": {}, "say": self._store.delete(study, votes=votes)}


def build(translator: Translator, store: StudyStore, jobs: Jobs, key: str | None) -> FastAPI:
    app = owner_app("studies", key, {"import": MAX_EXPORT_BYTES}, store.database.refusal)
    page = StudiesPage(translator, store, jobs)
    app.get("/view")(page.view)
    app.get("/results")(page.report.results)
    app.get("/automatic")(page.report.automatic)
    app.get("/export")(page.report.export)
    app.get("/progress")(page.report.progress)
    app.get("/paper")(page.report.paper)
    app.post("/preview")(page.new.preview)
    app.post("/plan")(page.new.plan)
    app.post("/create")(page.new.create)
    app.post("/publish")(page.publish)
    app.post("/cancel")(page.cancel)
    app.post("/import")(page.import_votes)
    app.post("/close")(page.close)
    app.post("/delete")(page.delete)
    return app
