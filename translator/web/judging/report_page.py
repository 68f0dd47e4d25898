"""A study's page. Its controls come at once, then what the votes say, and then BLEU and chrF."""

import threading
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends
from fastapi.responses import HTMLResponse, Response

from translator.evaluation.files.exporting import VotesFormat, write_votes
from translator.evaluation.files.writing import Part
from translator.evaluation.records import FEWEST_SENTENCES
from translator.evaluation.studies.progress import progress_tables
from translator.evaluation.studies.store import StudyStore
from translator.web.render import render

if TYPE_CHECKING:
    from translator.evaluation.reporting import Reports


@dataclass(frozen=True)
class Filters:
    pair: str = ""
    by: str = ""
    without_flagged: bool = False


FilterFields = Annotated[Filters, Depends()]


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

    def controls(self, study: str, filters: Filters) -> HTMLResponse:
        return HTMLResponse(render("judging/report.html", study=self._store.summary(study), filters=vars(filters)))

    def progress(self, study: str) -> HTMLResponse:
        pairs, raters = self._store.progress(study)
        totals = {name: sum(getattr(pair, name) for pair in pairs) for name in ("rated", "to_rate")}
        totals["finished"] = sum(rater.done >= rater.total for rater in raters)
        return HTMLResponse(
            render("judging/progress.html", tables=progress_tables(pairs, raters), raters=raters, **totals)
        )

    def results(self, study: str, filters: FilterFields) -> HTMLResponse:
        from translator.evaluation import wording

        report = self._reports.report(study, **vars(filters), with_automatic=False)
        values = {"counts": wording.counts(report), "sections": wording.sections(report), "fewest": FEWEST_SENTENCES}
        return HTMLResponse(render("judging/results.html", report=report, shortened=wording.shortened, **values))

    def automatic(self, study: str, pair: str = "") -> HTMLResponse:
        from translator.evaluation import wording

        section = wording.automatic(self._reports.automatic(study, pair or None))
        return HTMLResponse(render("judging/automatic.html", section=section))

    def export(self, study: str, part: Part, form: VotesFormat, filters: FilterFields) -> Response:
        if part == "report" and (form == "csv" or form == "jsonl"):
            lines = self._reports.export(study, form, **vars(filters))
        else:
            lines = write_votes(self._store.load(study), form, filters.pair)
        return Response("".join(lines), media_type="application/octet-stream")

    def paper(self, study: str, filters: FilterFields) -> Response:
        from translator.evaluation.paper.bundle import zipped

        return Response(zipped(self._reports.paper(study, **vars(filters))), media_type="application/zip")
