"""The owner's studies: the list, and making, importing, closing and deleting one."""

from typing import Annotated, Any

from fastapi import Depends, FastAPI, Form, UploadFile
from fastapi.responses import HTMLResponse
from pydantic import TypeAdapter

from translator.cancellation import Cancellation
from translator.evaluation.files.imports import MAX_EXPORT_BYTES, read_judgements
from translator.evaluation.records import Design
from translator.evaluation.studies import creation
from translator.evaluation.studies.store import StudyStore
from translator.languages import parse_language
from translator.progress import Report
from translator.service import Translator
from translator.tables.uploads import Upload, read_upload
from translator.web.judging.jobs import Jobs
from translator.web.judging.owner import owner_app
from translator.web.judging.report_page import ReportPage
from translator.web.render import render
from translator.web.translate.options import model_label

Text = Annotated[str, Form()]
_AS_CREATED = TypeAdapter(creation.Created)


def _upload(file: UploadFile) -> Upload:
    return read_upload(file.filename or "The file", file.file)


def _request(
    source: Text,
    target: Text,
    name: Text = "",
    source_column: Text = "",
    reference_column: Text = "",
    instructions: Text = "",
    via: Text = "",
    system: Annotated[tuple[str, ...], Form()] = (),
    per_rater: Annotated[int, Form()] = Design().per_rater,
    overlap: Annotated[float, Form()] = 100 * Design().overlap,
    repeats: Annotated[float, Form()] = 100 * Design().repeats,
    checks: Annotated[float, Form()] = 100 * Design().checks,
) -> creation.StudyRequest:
    shares = {"overlap": overlap / 100, "repeats": repeats / 100, "checks": checks / 100}
    design = Design(per_rater=per_rater, instructions=instructions, **shares)
    systems = [given for given in system if given.strip()]
    columns = source_column or None, reference_column or None
    return creation.StudyRequest(name, source, target, systems, *columns, design, via.strip() or None)


FileField = Annotated[Upload, Depends(_upload)]
RequestFields = Annotated[creation.StudyRequest, Depends(_request)]


class StudiesPage:
    def __init__(self, translator: Translator, store: StudyStore, jobs: Jobs) -> None:
        self._translator, self._store, self._jobs = translator, store, jobs
        self.report = ReportPage(store)

    def view(
        self, study: str = "", job: str = "", new: str = "", pair: str = "", without_flagged: bool = False
    ) -> HTMLResponse:
        if job and (result := (found := self._jobs.find(job)).result):
            return HTMLResponse(render("judging/created.html", created=_AS_CREATED.validate_json(result)))
        if job:
            return HTMLResponse(render("judging/job.html", job=found))
        if new:
            languages = [language.name for language in self._translator.languages()]
            return HTMLResponse(render("judging/new_study.html", languages=languages, design=Design()))
        self.report.get_ready()
        if study:
            return self.report.controls(study, pair, without_flagged)
        return HTMLResponse(
            render("judging/studies.html", studies=self._store.summaries(), jobs=self._jobs.unfinished())
        )

    def preview(self, request: RequestFields, upload: FileField) -> HTMLResponse:
        """How the file is read, and the systems to choose from."""
        file = creation.read_for(request, upload)
        source, target = parse_language(request.source), parse_language(request.target)
        candidates = self._translator.coverage.candidates(source, target)
        return HTMLResponse(
            render(
                "judging/preview.html",
                file=file,
                via=request.via and parse_language(request.via),
                notes=creation.describe_file(self._translator, file, source),
                routes=self._translator.route(source, target, via=request.via),
                models=[(step.model, model_label(self._translator, step)) for step in candidates],
            )
        )

    def create(self, request: RequestFields, upload: FileField) -> dict[str, Any]:
        draft = creation.draft_study(self._translator, self._store, request, upload)

        def work(report: Report, cancellation: Cancellation) -> str:
            created = creation.create_study(self._translator, self._store, draft, report, cancellation)
            return _AS_CREATED.dump_json(created).decode()

        return {"go": {"job": self._jobs.start(request.name, work).id}}

    def cancel(self, job: str) -> dict[str, Any]:
        self._jobs.cancel(job)
        return {"go": {}}

    def import_votes(self, name: Text, file: UploadFile) -> dict[str, Any]:
        added = self._store.add(read_judgements(name, file.filename or "The file", file.file))
        return {"go": {"study": name}, "say": str(added)}

    def close(self, study: str, is_closed: bool) -> dict[str, Any]:
        self._store.set_closed(study, is_closed)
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
    app.post("/preview")(page.preview)
    app.post("/create")(page.create)
    app.post("/cancel")(page.cancel)
    app.post("/import")(page.import_votes)
    app.post("/close")(page.close)
    app.post("/delete")(page.delete)
    return app
