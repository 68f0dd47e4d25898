"""A report's tables in words, for the terminal and the page alike."""

from dataclasses import replace

from translator.evaluation.statistics.span_report import SpanReport
from translator.evaluation.wording.common import Report, automatic
from translator.evaluation.wording.pairwise import pairwise_sections
from translator.evaluation.wording.section import NONE, Section, p_value, shortened
from translator.evaluation.wording.spans import span_sections
from translator.models.local import STARTER_ID

__all__ = ["NONE", "Report", "Section", "automatic", "counts", "p_value", "sections", "shortened"]


def counts(report: Report) -> str:
    aside = report.set_aside
    kinds = (
        (aside.repeats, "repeated"),
        (aside.checks, "on attention checks"),
        (aside.not_blind, "cast after the labels were seen"),
        (aside.flagged, "by flagged raters"),
    )
    listed = ", ".join(f"{count:,} {kind}" for count, kind in kinds if count)
    given = f"Blind votes: {report.votes:,}"
    if isinstance(report, SpanReport):
        given = f"{report.protocol.upper()} ratings: {report.ratings:,}"
    counted = f"{given}. Raters: {len(report.raters):,}. Sentences: {report.sentences:,}."
    steps = [step for made_by in report.systems.values() for step in made_by.get("steps", ())]
    starter = " Outputs of the small starter model say little about OPUS-MT."
    return counted + f" Set aside: {listed}." * bool(listed) + starter * any(s["model"] == STARTER_ID for s in steps)


def sections(report: Report) -> list[Section]:
    """Those that have something to show."""
    every = span_sections(report) if isinstance(report, SpanReport) else pairwise_sections(report)
    filled = (section for section in every if section.rows)
    return [replace(section, rows=[list(map(shortened, row)) for row in section.rows]) for section in filled]
