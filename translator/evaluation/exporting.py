"""What the command line and the page give out for a study."""

from collections.abc import Iterator

from translator.evaluation.files import exports
from translator.evaluation.files.reports import write_report
from translator.evaluation.files.writing import Format, Part, write_rows
from translator.evaluation.records import Contents
from translator.evaluation.statistics.report import build_report


def export(
    contents: Contents, part: Part, form: Format, *, pair: str | None = None, without_flagged: bool = False
) -> Iterator[str]:
    """The votes always come whole, so that they import without loss; `pair` and `without_flagged` shape the report."""
    if part == "votes":
        return write_rows(exports.COLUMNS, exports.export_rows(contents), form)
    return write_report(build_report(contents, pair=pair, without_flagged=without_flagged).to_dict(), form)
