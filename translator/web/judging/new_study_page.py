"""The owner's form for a new study: how the file is read, what the study needs, and making it."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import Depends, File, Form, UploadFile
from fastapi.responses import HTMLResponse
from pydantic import TypeAdapter

from translator.cancellation import Cancellation
from translator.evaluation.records import Design, Protocol
from translator.evaluation.studies import creation
from translator.evaluation.studies.crowd import crowd_of
from translator.evaluation.studies.parts import Reading, read_parts
from translator.evaluation.studies.sizing import Size, needs
from translator.evaluation.studies.store import StudyStore
from translator.languages import parse_language
from translator.progress import Report
from translator.service import Translator
from translator.tables.uploads import Upload, read_upload
from translator.web.judging.jobs import Jobs
from translator.web.render import render
from translator.web.translate.options import model_label

Text = Annotated[str, Form()]
Number = Annotated[float, Form()]
AS_CREATED = TypeAdapter(creation.Created)
_USUAL = Design()


def _read(files: list[UploadFile] | None) -> list[Upload]:
    return [read_upload(file.filename or "The file", file.file) for file in files or ()]


def _uploads(file: list[UploadFile]) -> list[Upload]:
    return _read(file)


def _design(
    protocol: Annotated[Protocol, Form()] = _USUAL.protocol,
    side_by_side: Annotated[bool, Form()] = False,
    instructions: Text = "",
    per_rater: Annotated[int, Form()] = _USUAL.per_rater,
    overlap: Number = 100 * _USUAL.overlap,
    repeats: Number = 100 * _USUAL.repeats,
    checks: Number = 100 * _USUAL.checks,
) -> Design:
    shares = {"overlap": overlap / 100, "repeats": repeats / 100, "checks": checks / 100}
    shown = {"protocol": protocol, "side_by_side": side_by_side and protocol != "pairwise"}
    return Design.model_validate({"per_rater": per_rater, "instructions": instructions, **shown, **shares})


def _reading(
    source: Text = "",
    target: Text = "",
    pairs: Text = "",
    source_column: Text = "",
    reference_column: Text = "",
    document_column: Text = "",
) -> Reading:
    """Pairs take the place of the two languages, which may have been typed first."""
    languages = ("", "") if pairs.strip() else (source.strip(), target.strip())
    return Reading(*languages, pairs, source_column or None, reference_column or None, document_column or None)


Uploads = Annotated[list[Upload], Depends(_uploads)]
DesignFields = Annotated[Design, Depends(_design)]
ReadingFields = Annotated[Reading, Depends(_reading)]
Systems = Annotated[tuple[str, ...], Form()]


class NewStudyPage:
    def __init__(self, translator: Translator, store: StudyStore, jobs: Jobs) -> None:
        self._translator, self._store, self._jobs = translator, store, jobs

    def form(self) -> HTMLResponse:
        languages = [language.name for language in self._translator.languages()]
        return HTMLResponse(render("judging/new_study.html", languages=languages, design=_USUAL))

    def preview(self, reading: ReadingFields, uploads: Uploads, via: Text = "") -> HTMLResponse:
        """How the file is read, and the systems to choose from."""
        translator = self._translator
        parts = read_parts(uploads, reading, translator.models.languages())
        routes = [translator.route(*part.pair, via=via.strip() or None) for part in parts]
        steps = [step for part in parts for step in translator.coverage.candidates(*part.pair)]
        values = {
            "part": parts[0],
            "size": Size.of(parts),
            "via": parse_language(via) if via.strip() else None,
            "notes": creation.describe(translator, parts),
            "direct": any(route.direct for route in routes),
            "bridged": next((route.bridged for route in routes if route.bridged), None),
            "models": {step.model: model_label(translator, step) for step in steps},
        }
        return HTMLResponse(render("judging/preview.html", **values))

    def plan(
        self,
        design: DesignFields,
        size: Annotated[str, Form()],
        systems: Annotated[int, Form()],
        difference: Annotated[float | None, Form()] = None,
    ) -> dict[str, str]:
        return {"say": needs(design, Size.model_validate_json(size), max(2, systems), difference)}

    def create(
        self,
        reading: ReadingFields,
        design: DesignFields,
        uploads: Uploads,
        name: Text = "",
        via: Text = "",
        system: Systems = (),
        output: Annotated[list[UploadFile] | None, File()] = None,
        completion_code: Text = "",
        failure_code: Text = "",
        return_url: Text = "",
    ) -> dict[str, Any]:
        design = design.model_copy(update={"crowd": crowd_of(completion_code, failure_code, return_url)})
        request = creation.StudyRequest(name, reading, [given for given in system if given.strip()], _read(output))
        request = replace(request, design=design, via=via.strip() or None)
        draft = creation.draft_study(self._translator, self._store, request, uploads)

        def work(report: Report, cancellation: Cancellation) -> str:
            created = creation.create_study(self._translator, self._store, draft, report, cancellation)
            return AS_CREATED.dump_json(created).decode()

        return {"go": {"job": self._jobs.start(name, work).id}}
