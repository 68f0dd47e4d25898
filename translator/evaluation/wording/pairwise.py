"""The tables of a pairwise study."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from translator.evaluation.records import FEWEST_SENTENCES
from translator.evaluation.statistics.matches import Match
from translator.evaluation.statistics.report import StudyReport
from translator.evaluation.wording import common
from translator.evaluation.wording.section import FEWEST_PAIRS, NONE, Section, p_value, part_of, ranks


def pairwise_sections(report: StudyReport) -> Iterator[Section]:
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
                ranks(rank.best_rank, rank.worst_rank),
                rank.cluster,
                *[rank.group] * has_groups,
            ]
            for rank in report.ranking
            if len(report.ranking) + len(report.unranked) > 2
        ],
        f"Bradley-Terry log strengths, with intervals from resampling {report.method['unit']}s."
        + " Groups never met, so their scores do not compare." * has_groups
        + unranked,
    )
    yield _matches(
        "matches",
        "Wins, ties and losses",
        report.matches,
        "Intervals are 95%. Ties include “both bad”. After the + come the ties of identical outputs, which nobody "
        "rated: each counts as many as a differing sentence has votes. “Preferred” leaves ties out. p is from a "
        f"sign-flip test over {report.method['unit']}s, with Holm’s correction within a language pair.",
    )
    yield _matches(
        "not_blind", "Not blind", report.not_blind, "Cast after the labels were seen. They count nowhere else."
    )
    yield _breakdown(report)
    yield common.automatic(report.automatic)
    yield common.metrics(report)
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
        is_private=True,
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
    yield common.comments(report)
    yield common.systems(report)


def _breakdown(report: StudyReport) -> Section:
    caption = "As for all sentences. p is not corrected for the number of groups."
    plain = _matches("breakdown", f"By {report.by}", report.breakdown, caption)
    rows = [[match.value, *row] for match, row in zip(report.breakdown, plain.rows, strict=True)]
    return replace(plain, columns=[report.by or "", *plain.columns], rows=rows, text_columns=3, is_private=True)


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
        return "too few pairs" if pairs < FEWEST_PAIRS else NONE if value is None else f"{value:.3f}"

    def basis(pairs: int, observed: float | None, by_chance: float | None) -> str:
        shares = f"\n{observed:.0%} agree, {by_chance:.0%} by chance" if pairs >= FEWEST_PAIRS else ""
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
    cells = [
        [
            part_of(rater.repeats_same, rater.repeats),
            NONE if report.origin == "wmt" else part_of(rater.chose_a, rater.chose_a + rater.chose_b),
        ]
        for rater in report.raters
    ]
    return common.raters(report, ["Same on repeat", "Chose A"], cells)
