"""The report of an ESA or MQM study: the same for the same ratings, in whatever order they were stored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from translator.evaluation.assessments import Assessed, assessed
from translator.evaluation.metrics import score_systems
from translator.evaluation.records import FEWEST_SENTENCES, Contents, MadeBy, Origin, Protocol, Vote
from translator.evaluation.statistics import remarks
from translator.evaluation.statistics.breakdown import GroupStanding, standings_by
from translator.evaluation.statistics.columns import column_named, column_names
from translator.evaluation.statistics.error_kinds import ErrorCount, error_counts
from translator.evaluation.statistics.means import has_enough_documents
from translator.evaluation.statistics.metric_agreement import MetricAgreement, agreement_with_scores
from translator.evaluation.statistics.ranking import RESAMPLES, SEED
from translator.evaluation.statistics.raters import SpanRater, span_raters
from translator.evaluation.statistics.report import AutomaticScore, Scorer, automatic_scores
from translator.evaluation.statistics.segments import Segments, segments
from translator.evaluation.statistics.selection import SetAside, select
from translator.evaluation.statistics.shares import LEVEL
from translator.evaluation.statistics.span_agreement import SpanAgreement, span_agreement
from translator.evaluation.statistics.standings import Duel, Standing, standings

_MOST_VERDICTS = 3  # For a language pair. More systems get one line about their clusters.


@dataclass(frozen=True)
class SpanReport:
    study: str
    origin: Origin
    protocol: Protocol
    summary: list[str]
    votes: int  # First answers: those that the results rest on.
    ratings: int  # The outputs in them, which are twice as many side by side.
    set_aside: SetAside
    sentences: int
    ranking: list[Standing]  # By language pair, and within each the best first.
    head_to_head: list[Duel]
    errors: list[ErrorCount]
    agreement: list[SpanAgreement]  # By language pair: pooled, a gap between two pairs would pass for agreement.
    raters: list[SpanRater]
    comments: list[remarks.Comment]
    columns: list[str]  # What `by` can be.
    by: str | None
    breakdown: list[GroupStanding]
    metrics: list[MetricAgreement]
    automatic: list[AutomaticScore]
    systems: Mapping[str, MadeBy]
    method: Mapping[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"automatic": [row.to_dict() for row in self.automatic]}


def build_span_report(
    contents: Contents,
    *,
    pair: str | None = None,
    without_flagged: bool = False,
    score: Scorer | None = score_systems,
    by: str | None = None,
) -> SpanReport:
    """Without `score`, it has no automatic scores, and sentence chrF only where that takes no time."""
    study, protocol = contents.study, contents.study.design.protocol
    people = span_raters([vote for vote in contents.votes if vote.blind], protocol)
    chosen = select(contents, pair, {person.rater for person in people if person.flag and without_flagged})
    by = column_named(by, contents.items) if by else None
    ratings, as_wmt = list(assessed(chosen.firsts)), study.origin == "imported"
    tables = list(segments(chosen.items, ratings, protocol))
    results = [standings(table, as_wmt=as_wmt) for table in tables]

    def of(pair: str, votes: Sequence[Vote]) -> Iterator[Assessed]:
        return assessed(vote for vote in votes if chosen.items[vote.item].pair == pair)

    return SpanReport(
        study=study.name,
        origin=study.origin,
        protocol=protocol,
        summary=[line for result in results for line in _summary(*result, protocol)]
        or ["Too few ratings to name a winner: none counts so far."],
        votes=len(chosen.firsts),
        ratings=len(ratings),
        set_aside=chosen.set_aside,
        sentences=len(chosen.items),
        ranking=[standing for ranked, _ in results for standing in ranked],
        head_to_head=[duel for _, duels in results for duel in duels],
        errors=error_counts(chosen.items, ratings, protocol),
        agreement=[
            span_agreement(t.pair, of(t.pair, chosen.firsts), of(t.pair, chosen.repeats), protocol) for t in tables
        ],
        raters=[person for person in people if person.rater in chosen.active],
        comments=remarks.comments(chosen.items, chosen.kept),
        columns=column_names(contents.items),
        by=by,
        breakdown=[row for table in tables for row in standings_by(by, table, as_wmt=as_wmt)] if by else [],
        metrics=[row for table in tables for row in agreement_with_scores(table, is_patient=bool(score))],
        automatic=automatic_scores(contents, pair, score) if score else [],
        systems=study.systems,
        method={"level": LEVEL, "resamples": RESAMPLES, "seed": SEED, "without_flagged": without_flagged}
        | {"pair": chosen.pair, "lower_is_better": protocol == "mqm", **_method(tables, as_wmt)},
    )


def _method(tables: Sequence[Segments], as_wmt: bool) -> dict[str, Any]:
    has_domains = any(table.domains.any() for table in tables)
    joining = " by domain, joined by Stouffer’s method" + " as at WMT24" * as_wmt
    return {
        "averaging": "by segment" + ", then by domain, then over domains" * has_domains,
        "resampled": {table.pair: "documents" if has_enough_documents(table.items) else "segments" for table in tables},
        "test": "Wilcoxon’s signed-rank test" + joining * has_domains,
        "winner": f"p under {1 - LEVEL:.2f} on at least {FEWEST_SENTENCES} segments"
        + ", and an interval of the lead above zero" * (not as_wmt),
    }


def _summary(ranked: Sequence[Standing], duels: Sequence[Duel], protocol: Protocol) -> Iterator[str]:
    pair, top = ranked[0].pair, [standing.system for standing in ranked if standing.cluster == 1]
    places = [standing.system for standing in ranked]
    if any(duel.winner and places.index(duel.system) > places.index(duel.opponent) for duel in duels):
        yield f"For {pair} the systems were rated on different segments, so the ranking misleads: go by head to head."
    if not duels:
        yield f"Only {top[0]} has been rated for {pair}."
    elif len(duels) <= _MOST_VERDICTS:
        yield from (_verdict(duel, protocol) for duel in duels)
    elif all(duel.p_value is None for duel in duels):
        yield f"Too few ratings to rank the systems for {pair}."
    elif len(top) == 1:
        yield f"Of {len(ranked)} systems for {pair}, {top[0]} leads."
    else:
        sharing = "all are in one cluster" if len(top) == len(ranked) else f"the top cluster holds {len(top)}"
        yield f"Of {len(ranked)} systems for {pair}, {top[0]} has the best score, but {sharing}."


def _verdict(duel: Duel, protocol: Protocol) -> str:
    both = f"{' and '.join(sorted([duel.system, duel.opponent]))} for {duel.pair}"
    if duel.p_adjusted is None:
        return f"Too few ratings to compare {both}: {duel.segments} of the {FEWEST_SENTENCES} segments needed."
    places = 2 if protocol == "mqm" else 1
    lead = f"{duel.lead:z.{places}f} {protocol.upper()} points"
    if duel.low is not None:
        lead += f" ({duel.low:z.{places}f} to {duel.high:z.{places}f})"
    if not duel.winner:
        return f"No clear winner between {both}: the lead of {duel.system} is {lead}."
    doubt = ", though not after Holm’s correction" * (duel.p_adjusted >= 1 - LEVEL)
    return f"{duel.system} beats {duel.opponent} for {duel.pair} by {lead}{doubt}."
