"""The owner's studies: the list, making one, its report, and exports."""

from functools import partial
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Form, UploadFile
from fastapi.responses import HTMLResponse, Response

from translator.evaluation.files.imports import MAX_EXPORT_BYTES, read_judgements
from translator.evaluation.files.writing import Format, Part
from translator.evaluation.records import Design
from translator.evaluation.studies import creation
from translator.evaluation.studies.store import StudyStore
from translator.languages import parse_language
from translator.service import Translator
from translator.tables.uploads import Upload, read_upload
from translator.web.judging.jobs import Jobs
from translator.web.judging.owner import owner_app
from translator.web.render import render
from translator.web.translate.options import model_label

Text = Annotated[str, Form()]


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
    def __init__(self, translator: Translator, store: StudyStore) -> None:
        self._translator, self._store = translator, store
        self._jobs: Jobs[creation.Created] = Jobs()

    def view(
        self, study: str = "", job: str = "", new: str = "", pair: str = "", without_flagged: bool = False
    ) -> HTMLResponse:
        if job:
            return HTMLResponse(render("judging/created.html", job=self._jobs.find(job)))
        if new:
            languages = [language.name for language in self._translator.languages()]
            return HTMLResponse(render("judging/new_study.html", languages=languages, design=Design()))
        if not study:
            jobs = [job for job in self._jobs.recent if job.is_running or job.error]
            return HTMLResponse(render("judging/studies.html", studies=self._store.summaries(), jobs=jobs))
        # SciPy takes a tenth of the memory that serving may, so it waits until a report is wanted.
        from translator.evaluation import wording
        from translator.evaluation.statistics.report import build_report
        from translator.evaluation.statistics.tally import FEWEST_SENTENCES

        report = build_report(self._store.load(study), pair=pair or None, without_flagged=without_flagged)
        values = {
            "counts": wording.counts(report),
            "sections": wording.sections(report),
            "fewest": FEWEST_SENTENCES,
            "shortened": wording.shortened,
        }
        return HTMLResponse(render("judging/report.html", study=self._store.summary(study), report=report, **values))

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
        job = self._jobs.start(request.name, partial(creation.create_study, self._translator, self._store, draft))
        return {"go": {"job": job.id}}

    def cancel(self, job: str) -> dict[str, Any]:
        self._jobs.find(job).cancellation.cancel()
        return {"go": {}}

    def import_votes(self, name: Text, file: UploadFile) -> dict[str, Any]:
        added = self._store.add(read_judgements(name, file.filename or "The file", file.file))
        return {"go": {"study": name}, "say": str(added)}

    def export(self, study: str, part: Part, form: Format, pair: str = "", without_flagged: bool = False) -> Response:
        from translator.evaluation import exporting

        lines = exporting.export(
            self._store.load(study), part, form, pair=pair or None, without_flagged=without_flagged
        )
        return Response("".join(lines), media_type="application/octet-stream")

    def close(self, study: str, is_closed: bool) -> dict[str, Any]:
        self._store.set_closed(study, is_closed)
        return {"go": {"study": study}}

    def delete(self, study: str, votes: int | None = None) -> dict[str, Any]:
        self._store.delete(study, votes=votes)
        return {"go": {}, "say": f"Deleted {study}."}


def build(translator: Translator, store: StudyStore, key: str | None) -> FastAPI:
    app = owner_app("studies", key, {"import": MAX_EXPORT_BYTES}, store.database.refusal)
    page = StudiesPage(translator, store)
    app.get("/view")(page.view)
    app.get("/export")(page.export)
    app.post("/preview")(page.preview)
    app.post("/create")(page.create)
    app.post("/cancel")(page.cancel)
    app.post("/import")(page.import_votes)
    app.post("/close")(page.close)
    app.post("/delete")(page.delete)
    return app
