"""The figures of a study's report, and of automatic scores."""

from collections import defaultdict
from collections.abc import Iterator

from translator.evaluation.contrastive.results import ContrastiveEvaluation, Estimate
from translator.evaluation.paper.drawing import Drawing, Interval, heat_map, intervals, stacks
from translator.evaluation.records import FEWEST_SENTENCES
from translator.evaluation.scoring import METRIC_NAMES, Evaluation
from translator.evaluation.statistics.report import StudyReport
from translator.evaluation.statistics.shares import Share
from translator.evaluation.statistics.span_report import SpanReport
from translator.evaluation.wording import Report, shortened

_CLUSTERS = "with 95% intervals. Dashed lines part the clusters."
_MOST_MATCHES = 30  # With more, only the ranking is legible.


def of_report(report: Report) -> list[Drawing]:
    return list(_of_spans(report) if isinstance(report, SpanReport) else _of_votes(report))


def of_scores(result: Evaluation | ContrastiveEvaluation) -> Iterator[Drawing]:
    if isinstance(result, ContrastiveEvaluation):
        shares = {(f"{row.source}-{row.target}", row.route): row.overall.accuracy for row in result.rows}
        rows = [_in_percent(", ".join(key), share, key[0]) for key, share in shares.items() if share]
        caption = (
            "How often each system keeps the source's variant, with 95% intervals. Chance is 50% for two variants."
        )
        yield from [intervals("accuracy", caption, "Accuracy, %", rows, 50)] if rows else []
        return
    for metric, name in METRIC_NAMES.items():
        leads = {
            pair: (cell.lead, cell.is_clear) for pair, cell in result.grid(metric).items() if cell.lead is not None
        }
        if cells := {pair: (lead, f"{lead:+z.1f}{'*' * is_clear}") for pair, (lead, is_clear) in leads.items()}:
            yield heat_map(
                metric, f"{name} of the direct route minus that of the bridged one; * marks p < 0.05.", cells
            )


def _of_spans(report: SpanReport) -> Iterator[Drawing]:
    axis = "MQM penalty (less is better)" if report.protocol == "mqm" else "ESA score"
    facet = "category" if any(own.facet == "category" for own in report.errors) else "severity"
    for pair in dict.fromkeys(standing.pair for standing in report.ranking):
        ranked = [standing for standing in report.ranking if standing.pair == pair]
        rows = [Interval(own.system, own.score, own.low, own.high, own.cluster) for own in ranked]
        yield intervals(f"ranking-{pair}", f"The systems for {pair}, {_CLUSTERS}", axis, rows)
        errors = {standing.system: defaultdict[str, float](float) for standing in ranked}
        for own in (own for own in report.errors if (own.pair, own.facet) == (pair, facet)):
            errors[own.system][own.name.partition("/")[0]] += own.per_segment
        if any(errors.values()):
            yield stacks(f"errors-{pair}", f"Errors by {facet} for {pair}.", "Errors a segment", errors)


def _of_votes(report: StudyReport) -> Iterator[Drawing]:
    if len(report.ranking) > 2:
        rows = [Interval(shortened(r.system), r.score, r.low, r.high, (r.group, r.cluster)) for r in report.ranking]
        yield intervals("ranking", f"The systems' strengths, {_CLUSTERS}", "Bradley-Terry log strength", rows, 0)
    matches = {
        shortened(f"{match.system} against {match.opponent}, {match.pair}"): match
        for match in report.matches
        if match.sentences >= FEWEST_SENTENCES
    }
    if not 0 < len(matches) <= _MOST_MATCHES:
        return
    outcomes = {
        label: {
            name: 100 * share.value if share else 0
            for name, share in (("wins", match.win_share), ("ties", match.tie_share), ("losses", match.loss_share))
        }
        for label, match in matches.items()
    }
    yield stacks("matches", "Wins, ties and losses of the first system.", "Share of the votes, %", outcomes)
    shares = {label: match.preference for label, match in matches.items() if match.preference}
    if rows := [_in_percent(label, own) for label, own in shares.items()]:
        caption = "How often the first system is preferred, ties left out, with 95% intervals."
        yield intervals("preference", caption, "Preferred, %", rows, 50)


def _in_percent(label: str, share: Share | Estimate, group: object = None) -> Interval:
    return Interval(label, 100 * share.value, 100 * share.low, 100 * share.high, group)
