"""The tables that every protocol has."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from translator.evaluation.statistics.metric_agreement import MetricAgreement
from translator.evaluation.statistics.raters import Conduct
from translator.evaluation.statistics.report import AutomaticScore, StudyReport
from translator.evaluation.statistics.span_report import SpanReport
from translator.evaluation.wording.section import FEWEST_PAIRS, NONE, Section, figure, p_value, part_of

Report = StudyReport | SpanReport


def automatic(scores: Sequence[AutomaticScore]) -> Section:
    signatures = dict.fromkeys(
        f"{name} {signature}"
        for row in scores
        for name, signature in (("BLEU", row.scores.bleu_signature), ("chrF", row.scores.chrf_signature))
    )
    return Section(
        "automatic",
        "Automatic scores",
        ["Pair", "System", "chrF", "p", "BLEU", "p", "Sentences"],
        [
            [
                row.pair,
                row.system,
                f"{row.scores.chrf:.1f} ± {row.scores.chrf_margin:.1f}",
                p_value(row.scores.chrf_p),
                f"{row.scores.bleu:.1f} ± {row.scores.bleu_margin:.1f}",
                p_value(row.scores.bleu_p),
                f"{row.scores.sentences:,}",
            ]
            for row in scores
        ],
        f"p is from a paired bootstrap against the first system. {'; '.join(signatures)}",
        2,
    )


def metrics(report: Report) -> Section:
    has_scores = report.protocol != "pairwise"

    def row(own: MetricAgreement) -> list[object]:
        def of(value: float | None, form: str, count: int) -> str:
            return figure(value, form) if count >= FEWEST_PAIRS else NONE

        correlations = [of(own.pearson, ".3f", own.outputs), of(own.kendall, ".3f", own.outputs)]
        return [
            own.pair,
            own.metric,
            f"{own.outputs:,}",
            *(correlations if has_scores else [of(own.tau_like, ".3f", own.comparisons)]),
            f"{of(own.accuracy, '.1%', own.comparisons)}\nof {own.comparisons:,}",
            f"{figure(own.system_pearson, '.3f')}\nof {own.systems:,}",
            f"{figure(own.system_accuracy, '.1%')}\nof {own.system_pairs:,}",
        ]

    by_segment = ["Pearson", "Kendall’s tau-b"] if has_scores else ["Kendall’s tau-like"]
    return Section(
        "metrics",
        "Metrics against the raters",
        ["Pair", "Metric", "Outputs", *by_segment, "Segment accuracy", "System Pearson", "System accuracy"],
        list(map(row, report.metrics)),
        "Accuracy is how often a metric orders two systems as the raters do: on one segment, with ties calibrated "
        "on these data, or overall. Higher is taken as better, so a metric for which lower is better has negative "
        "correlations and a low accuracy." + " MQM’s penalties are negated." * (report.protocol == "mqm"),
        2,
    )


def raters(report: Report, columns: Sequence[str], cells: Sequence[Sequence[object]]) -> Section:
    """With the protocol's own columns, and their cells for each rater."""

    def row(rater: Conduct) -> list[object]:
        time = NONE if rater.median_seconds is None else f"{rater.median_seconds:.1f} s"
        return [rater.name, rater.flag or "", f"{rater.votes:,}", time, part_of(rater.checks_passed, rater.checks)]

    given = "Votes" if report.protocol == "pairwise" else "Answers"
    flagged = sum(bool(rater.flag) for rater in report.raters)
    fate = "left out of" if report.method["without_flagged"] else "included in"
    return Section(
        "raters",
        "Raters",
        ["Rater", "Flag", given, "Median time", "Checks passed", *columns],
        [[*row(rater), *own] for rater, own in zip(report.raters, cells, strict=True)],
        f"{flagged} flagged, and {fate} the results." * bool(flagged),
        2,
        is_private=True,
    )


def comments(report: Report) -> Section:
    has_two = any(c.system_b for c in report.comments)
    columns = ["Sentence", "Rater", *(["A was", "B was"] if has_two else ["System"]), "Comment"]
    rows = [[c.source or c.item, c.rater_name, c.system_a, *[c.system_b] * has_two, c.comment] for c in report.comments]
    return Section("comments", "Comments", columns, rows, text_columns=len(columns), is_private=True)


def systems(report: Report) -> Section:
    made = [[name, _made_by(made_by)] for name, made_by in report.systems.items()]
    return Section("systems", "What made the outputs", ["System", "Made by"], made, text_columns=2)


def _made_by(made_by: Mapping[str, Any]) -> str:
    if "column" in made_by:
        return f"The column {made_by['column']!r} of {made_by.get('file')}"
    by_pair = defaultdict(list)
    for step in made_by.get("steps", ()):
        by_pair[step.get("pair")].append(f"{step.get('model')} {step.get('token') or ''}".strip())
    routes = []
    for pair, (first, *rest) in by_pair.items():
        better = f"Sentence by sentence, the better of {first} and {' → '.join(rest)}"
        routes.append(f"{pair}: " * bool(pair) + (better if "chosen_from" in made_by else " → ".join([first, *rest])))
    steps = "; ".join(routes) or made_by.get("file", "")
    settings = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in made_by.get("settings", {}).items())
    return "\n".join(filter(None, [steps, settings, *made_by.get("warnings", ())]))
