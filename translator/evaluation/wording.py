"""A report's tables in words, for the terminal and the page alike."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from translator.evaluation.records import FEWEST_SENTENCES
from translator.evaluation.statistics.matches import Match
from translator.evaluation.statistics.report import AutomaticScore, StudyReport
from translator.models.local import STARTER_ID

NONE = "–"
_FEWEST_PAIRS = 10
_WMT_FILE_NAME = re.compile(r"news[a-z]*test\d{4}\.(\S+?)\.[a-z]{2}-[a-z]{2}\.txt")


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""
    text_columns: int = 1  # The first ones. The others hold figures.


def p_value(p: float | None) -> str:
    return NONE if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"


def shortened(text: object) -> str:
    """WMT names each system by its file, as in newstest2015.online-B.0.fi-en.txt."""
    return _WMT_FILE_NAME.sub(r"\1", str(text))


def counts(report: StudyReport) -> str:
    aside = report.set_aside
    kinds = (
        (aside.repeats, "repeated"),
        (aside.checks, "on attention checks"),
        (aside.not_blind, "cast after the labels were seen"),
        (aside.flagged, "by flagged raters"),
    )
    listed = ", ".join(f"{count:,} {kind}" for count, kind in kinds if count)
    counted = f"Blind votes: {report.votes:,}. Raters: {len(report.raters):,}. Sentences: {report.sentences:,}."
    steps = [step for made_by in report.systems.values() for step in made_by.get("steps", ())]
    starter = " Outputs of the small starter model say little about OPUS-MT."
    return counted + f" Set aside: {listed}." * bool(listed) + starter * any(s["model"] == STARTER_ID for s in steps)


def sections(report: StudyReport) -> list[Section]:
    """Those that have something to show."""
    filled = (section for section in _sections(report) if section.rows)
    return [replace(section, rows=[list(map(shortened, row)) for row in section.rows]) for section in filled]


def _sections(report: StudyReport) -> Iterator[Section]:
    has_groups = any(rank.group > 1 for rank in report.ranking)
    unranked = f" Too few votes to rank: {', '.join(report.unranked)}." * bool(report.unranked)
    yield Section(
        "ranking",
        "Ranking",
        ["System", "Score", "95% interval", "Rank", "Cluster", *["Group"] * has_groups],
        [
            [
                rank.system,
                f"{rank.score:+.2f}",
                f"{rank.low:+.2f} to {rank.high:+.2f}",
                " to ".join(map(str, sorted({rank.best_rank, rank.worst_rank}))),
                rank.cluster,
                *[rank.group] * has_groups,
            ]
            for rank in report.ranking
            if len(report.ranking) + len(report.unranked) > 2
        ],
        "Bradley-Terry log strengths, with intervals from resampling sentences."
        + " Groups never met, so their scores do not compare." * has_groups
        + unranked,
    )
    yield _matches(
        "matches",
        "Wins, ties and losses",
        report.matches,
        "Intervals are 95%. Ties include “both bad”. After the + come the ties of identical outputs, which nobody "
        "rated: each counts as many as a differing sentence has votes. “Preferred” leaves ties out. p is from a "
        "sign-flip test over sentences, with Holm’s correction within a language pair.",
    )
    yield _matches(
        "not_blind", "Not blind", report.not_blind, "Cast after the labels were seen. They count nowhere else."
    )
    yield automatic(report.automatic)
    yield _agreement(report)
    yield _raters(report)
    yield Section(
        "disagreements",
        "Where raters disagree most",
        ["Sentence", "First", "Second", "For first", "Ties", "For second"],
        [
            [
                d.source or d.item,
                f"{d.system}\n{d.text}".strip(),
                f"{d.opponent}\n{d.opponent_text}".strip(),
                d.wins,
                d.ties,
                d.losses,
            ]
            for d in report.disagreements
        ],
        text_columns=3,
    )
    tagged = {(count.tag, count.system): count for count in report.tags}
    systems = sorted({system for _, system in tagged})
    yield Section(
        "tags",
        "Error tags",
        ["Tag", *systems],
        [
            [tag, *(f"{c.count} of {c.shown}" if (c := tagged.get((tag, system))) else 0 for system in systems)]
            for tag in sorted({tag for tag, _ in tagged})
        ],
    )
    comments = [[c.source, c.rater_name, c.system_a, c.system_b, c.comment] for c in report.comments]
    yield Section("comments", "Comments", ["Sentence", "Rater", "A was", "B was", "Comment"], comments, text_columns=5)
    made = [[name, _made_by(made_by)] for name, made_by in report.systems.items()]
    yield Section("systems", "What made the outputs", ["System", "Made by"], made, text_columns=2)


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


def _matches(key: str, title: str, matches: Sequence[Match], caption: str) -> Section:
    def row(match: Match) -> list[object]:
        ties = f"{match.ties:,} + {match.identical_ties:,.0f}" if match.identical_ties else f"{match.ties:,}"
        outcomes = (
            (f"{match.wins:,}", match.win_share),
            (ties, match.tie_share),
            (f"{match.losses:,}", match.loss_share),
        )
        is_enough = match.sentences >= FEWEST_SENTENCES
        return [
            match.pair,
            f"{match.system}\nagainst {match.opponent}",
            *(f"{count}\n{share}" if is_enough else count for count, share in outcomes),
            match.both_bad,
            match.identical,
            (match.preference or NONE) if is_enough else "too few votes",
            p_value(match.p_adjusted) if is_enough else NONE,
        ]

    columns = ["Pair", "System", "Wins", "Ties", "Losses", "Both bad", "Identical", "Preferred", "p"]
    return Section(key, title, columns, list(map(row, matches)), caption, 2)


def _agreement(report: StudyReport) -> Section:
    def figure(value: float | None, pairs: int) -> str:
        return "too few pairs" if pairs < _FEWEST_PAIRS else NONE if value is None else f"{value:.3f}"

    def basis(pairs: int, observed: float | None, by_chance: float | None) -> str:
        shares = f"\n{observed:.0%} agree, {by_chance:.0%} by chance" if pairs >= _FEWEST_PAIRS else ""
        return f"pairs of votes: {pairs:,}{shares}"

    found, bias = report.agreement, report.side_bias
    between = found.inter_pairs, found.inter_observed, found.inter_chance
    within = found.intra_pairs, found.intra_observed, found.intra_chance
    rows: list[list[object]] = [
        ["Kappa between raters", figure(found.inter_kappa, found.inter_pairs), basis(*between)],
        ["Kappa within raters", figure(found.intra_kappa, found.intra_pairs), basis(*within)],
        ["Krippendorff’s alpha", figure(found.alpha, found.inter_pairs), "different raters"],
    ]
    if bias:
        rows.append(["Chose side A", bias.share_a, f"{bias.chose_a + bias.chose_b:,} votes, p {p_value(bias.p_value)}"])
    caption = (
        f"{found.kappa_method}. Where one system nearly always wins, agreement by chance is high, and kappa and alpha "
        "are low even among careful raters. A dash means that all votes are the same."
    )
    return Section("agreement", "Agreement and side bias", ["", "Value", "From"], rows * bool(report.votes), caption)


def _raters(report: StudyReport) -> Section:
    def of(part: int, whole: int) -> str:
        return f"{part} of {whole}" if whole else NONE

    rows = [
        [
            rater.name,
            rater.flag or "",
            f"{rater.votes:,}",
            NONE if rater.median_seconds is None else f"{rater.median_seconds:.1f} s",
            of(rater.checks_passed, rater.checks),
            of(rater.repeats_same, rater.repeats),
            NONE if report.origin == "wmt" else of(rater.chose_a, rater.chose_a + rater.chose_b),
        ]
        for rater in report.raters
    ]
    columns = ["Rater", "Flag", "Votes", "Median time", "Checks passed", "Same on repeat", "Chose A"]
    flagged = sum(bool(rater.flag) for rater in report.raters)
    fate = "left out of" if report.method["without_flagged"] else "included in"
    return Section("raters", "Raters", columns, rows, f"{flagged} flagged, and {fate} the results." * bool(flagged), 2)


def _made_by(made_by: Mapping[str, Any]) -> str:
    if "column" in made_by:
        return f"The column {made_by['column']!r} of {made_by.get('file')}"
    models = [f"{step.get('model')} {step.get('token') or ''}".strip() for step in made_by.get("steps", ())]
    steps = " → ".join(models)
    if "chosen_from" in made_by:
        steps = f"Sentence by sentence, the better of {''.join(models[:1])} and {' → '.join(models[1:])}"
    settings = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in made_by.get("settings", {}).items())
    return "\n".join(filter(None, [steps, settings, *made_by.get("warnings", ())]))
