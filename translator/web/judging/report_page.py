"""A study's page. Its controls come at once, then what the votes say, and then BLEU and chrF."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from fastapi.responses import HTMLResponse, Response

from translator.evaluation.files.exports import write_export
from translator.evaluation.files.writing import Format, Part
from translator.evaluation.records import FEWEST_SENTENCES
from translator.evaluation.studies.store import StudyStore
from translator.web.render import render

if TYPE_CHECKING:
    from translator.evaluation.reporting import Reports


class ReportPage:
    """SciPy takes a tenth of the memory that serving may, so it is not imported until an owner comes."""

    def __init__(self, store: StudyStore) -> None:
        self._store = store

    @cached_property
    def _reports(self) -> "Reports":
        from translator.evaluation.reporting import Reports

        return Reports(self._store)

    def get_ready(self) -> None:
        """The imports take a second, which can pass while the owner chooses a study."""
        if "_reports" not in vars(self):
            threading.Thread(target=lambda: self._reports, daemon=True).start()

    def controls(self, study: str, pair: str, without_flagged: bool) -> HTMLResponse:
        filters = {"pair": pair, "without_flagged": without_flagged}
        return HTMLResponse(render("judging/report.html", study=self._store.summary(study), filters=filters))

    def results(self, study: str, pair: str = "", without_flagged: bool = False) -> HTMLResponse:
        from translator.evaluation import wording

        report = self._reports.report(study, pair or None, without_flagged=without_flagged, with_automatic=False)
        values = {"counts": wording.counts(report), "sections": wording.sections(report), "fewest": FEWEST_SENTENCES}
        return HTMLResponse(render("judging/results.html", report=report, shortened=wording.shortened, **values))

    def automatic(self, study: str, pair: str = "") -> HTMLResponse:
        from translator.evaluation import wording

        section = wording.automatic(self._reports.automatic(study, pair or None))
        return HTMLResponse(render("judging/automatic.html", section=section))

    def export(self, study: str, part: Part, form: Format, pair: str = "", without_flagged: bool = False) -> Response:
        if part == "votes":
            lines = write_export(self._store.load(study), form)
        else:
            lines = self._reports.export(study, form, pair or None, without_flagged=without_flagged)
        return Response("".join(lines), media_type="application/octet-stream")
