"""The tables of an ESA or MQM study."""

from collections import defaultdict
from collections.abc import Iterator
from typing import get_args

from translator.evaluation.records import Severity
from translator.evaluation.statistics.means import FEWEST_DOCUMENTS
from translator.evaluation.statistics.span_agreement import Accord
from translator.evaluation.statistics.span_report import SpanReport
from translator.evaluation.statistics.standings import Standing
from translator.evaluation.wording import common
from translator.evaluation.wording.section import FEWEST_PAIRS, NONE, Section, figure, p_value, ranks

_MOST_SYSTEMS_ACROSS = 6  # More would not fit a page.


def span_sections(report: SpanReport) -> Iterator[Section]:
    yield _ranking(report)
    yield _head_to_head(report)
    yield Section(
        "breakdown",
        f"By {report.by}",
        [report.by or "", *_standing_columns(report)],
        [[standing.value, *_standing(report, standing)] for standing in report.breakdown],
        "Each group is ranked alone, with no correction for the number of groups.",
        3,
        is_private=True,
    )
    yield _severities(report)
    yield _classes(report)
    yield _categories(report)
    yield common.automatic(report.automatic)
    yield common.metrics(report)
    yield _agreement(report)
    cells = [[_points(report, own.mean_score), figure(own.spans_per_output, ".2f")] for own in report.raters]
    yield common.raters(
        report, ["Mean penalty" if report.protocol == "mqm" else "Mean score", "Errors an output"], cells
    )
    yield common.comments(report)
    yield common.systems(report)


def _points(report: SpanReport, value: float | None) -> str:
    return figure(value, ".2f" if report.protocol == "mqm" else ".1f")


def _interval(report: SpanReport, low: float | None, high: float | None) -> str:
    return NONE if low is None else f"{_points(report, low)} to {_points(report, high)}"


def _standing_columns(report: SpanReport) -> list[str]:
    return ["Pair", "System", report.protocol.upper(), "95% interval", "Rank", "Cluster", "Segments"]


def _standing(report: SpanReport, own: Standing) -> list[object]:
    figures = _points(report, own.score), _interval(report, own.low, own.high), ranks(own.best_rank, own.worst_rank)
    return [own.pair, own.system, *figures, own.cluster, f"{own.segments:,}"]


def _ranking(report: SpanReport) -> Section:
    scale = "Penalties, of which less is better" if report.protocol == "mqm" else "Scores from 0 to 100"
    units = ", or where those are few, ".join(sorted(set(report.method["resampled"].values())))
    is_narrow = "segments" in report.method["resampled"].values() and "document" in report.columns
    return Section(
        "ranking",
        "Ranking",
        _standing_columns(report),
        [_standing(report, standing) for standing in report.ranking],
        f"{scale}, averaged {report.method['averaging']}. Intervals are from resampling {units}. Ranks follow from "
        "the wins head to head, and each system of a cluster beats all of the later ones."
        + f" With under {FEWEST_DOCUMENTS} documents, an interval says nothing of other documents."
        * is_narrow,
        2,
    )


def _head_to_head(report: SpanReport) -> Section:
    rows = [
        [
            duel.pair,
            duel.system,
            duel.opponent,
            _points(report, duel.lead),
            _interval(report, duel.low, duel.high),
            f"{duel.segments:,}",
            p_value(duel.p_value),
            p_value(duel.p_adjusted),
            "too few segments" if duel.p_value is None else "yes" if duel.winner else "no",
        ]
        for duel in report.head_to_head
    ]
    return Section(
        "head_to_head",
        "Head to head",
        ["Pair", "System", "Against", "Lead", "95% interval", "Segments", "p", "Holm’s p", "Wins"],
        rows,
        f"On the segments rated for both. p is from {report.method['test']}. A win needs {report.method['winner']}. "
        "Holm’s correction is within a language pair.",
        3,
    )


def _severities(report: SpanReport) -> Section:
    cells = {
        (own.pair, own.system, own.name): f"{own.per_segment:.2f}\n{own.count:,}"
        for own in report.errors
        if own.facet != "category"
    }
    shown = {"major", "minor"} | {name for _, _, name in cells}
    kinds = [*(severity for severity in reversed(get_args(Severity)) if severity in shown), "omission"]
    return Section(
        "errors",
        "Errors by severity",
        ["Pair", "System", *map(str.capitalize, kinds)],
        [[s.pair, s.system, *(cells.get((s.pair, s.system, kind), 0) for kind in kinds)] for s in report.ranking],
        "Errors a segment, and then how many were marked. An omission counts under its severity too.",
        2,
    )


def _classes(report: SpanReport) -> Section:
    """Such as Accuracy, of Accuracy/Omission."""
    penalties: dict[tuple[str, str, str], float] = defaultdict(float)
    for own in report.errors:
        if own.facet == "category" and own.penalty:
            penalties[own.pair, own.system, own.name.partition("/")[0]] += own.penalty
    classes = sorted({name for _, _, name in penalties})
    rows = [
        [s.pair, s.system, *(f"{penalties[s.pair, s.system, name]:.2f}" for name in classes)] for s in report.ranking
    ]
    caption = "What each class of error adds to the MQM score."
    return Section("penalties", "Penalty by class", ["Pair", "System", *classes], rows * bool(classes), caption, 2)


def _categories(report: SpanReport) -> Section:
    systems = list(dict.fromkeys(standing.system for standing in report.ranking))
    if len(systems) > _MOST_SYSTEMS_ACROSS:
        listed = [
            [own.pair, own.name, own.system, f"{own.per_segment:.3f}", f"{own.count:,}"]
            for own in sorted(report.errors, key=lambda own: (own.pair, own.name, -own.per_segment))
            if own.facet == "category"
        ]
        columns = ["Pair", "Category", "System", "Errors a segment", "Marked"]
        return Section("categories", "Errors by category", columns, listed, text_columns=3)
    rated = {(standing.pair, standing.system) for standing in report.ranking}
    cells: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for own in report.errors:
        if own.facet == "category":
            cells[own.pair, own.name][own.system] = f"{own.per_segment:.3f}\n{own.count:,}"
    rows = [
        [pair, category, *(own.get(system, 0 if (pair, system) in rated else NONE) for system in systems)]
        for (pair, category), own in sorted(cells.items())
    ]
    caption = "Errors a segment, and then how many were marked."
    return Section("categories", "Errors by category", ["Pair", "Category", *systems], rows, caption, 2)


def _agreement(report: SpanReport) -> Section:
    def row(name: str, own: Accord) -> list[object]:
        figures = (
            reason or (figure(value, ".3f") if own.pairs >= FEWEST_PAIRS else "too few pairs")
            for value, reason in ((own.alpha, own.alpha_reason), (own.span_f1, own.span_reason))
        )
        return [name, *figures, f"{own.pairs:,}"]

    rows = [
        [own.pair, *row(name, accord)]
        for own in report.agreement
        for name, accord in (("between", own.between), ("within", own.within))
    ]
    return Section(
        "agreement",
        "Agreement",
        ["Pair", "Raters", "Alpha of scores", "F1 of spans", "Pairs of ratings"],
        rows,
        "Krippendorff’s interval alpha, and the F1 of the characters marked as errors, whatever their severity.",
        2,
    )
