"""A pairwise study's report: the same for the same votes, in whatever order they were stored."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from translator.evaluation.metrics import Scores, score_systems
from translator.evaluation.records import FEWEST_SENTENCES, Contents, MadeBy, Origin, Protocol
from translator.evaluation.statistics import remarks
from translator.evaluation.statistics.agreement import Agreement, agreement, wmt_agreement
from translator.evaluation.statistics.breakdown import GroupMatch, matches_by
from translator.evaluation.statistics.columns import column_named, column_names
from translator.evaluation.statistics.matches import Match, matches
from translator.evaluation.statistics.metric_agreement import MetricAgreement, agreement_with_votes
from translator.evaluation.statistics.ranking import RESAMPLES, SEED, Rank, ranking
from translator.evaluation.statistics.raters import Rater, SideBias, raters, side_bias
from translator.evaluation.statistics.selection import SetAside, items_of, select
from translator.evaluation.statistics.shares import LEVEL
from translator.evaluation.statistics.tally import tally, uncollapsed

Scorer = Callable[[Mapping[str, Sequence[str]], Sequence[str], str], Mapping[str, Scores]]
_MOST_VERDICTS = 10


@dataclass(frozen=True)
class AutomaticScore:
    pair: str
    system: str
    baseline: str  # What the p values compare it with.
    scores: Scores

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"scores": self.scores.to_dict()}


@dataclass(frozen=True)
class StudyReport:
    study: str
    origin: Origin
    protocol: Protocol
    summary: list[str]
    votes: int  # Blind first votes: those that the results rest on.
    set_aside: SetAside
    sentences: int
    ranking: list[Rank]
    unranked: list[str]  # Systems with too few votes.
    matches: list[Match]
    not_blind: list[Match]  # Votes cast after the labels were seen. They enter nothing else.
    agreement: Agreement
    side_bias: SideBias | None
    raters: list[Rater]
    disagreements: list[remarks.Dispute]
    tags: list[remarks.TagCount]
    comments: list[remarks.Comment]
    columns: list[str]  # What `by` can be.
    by: str | None
    breakdown: list[GroupMatch]
    metrics: list[MetricAgreement]
    automatic: list[AutomaticScore]
    systems: Mapping[str, MadeBy]
    method: Mapping[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"automatic": [row.to_dict() for row in self.automatic]}


def build_report(
    contents: Contents,
    *,
    pair: str | None = None,
    without_flagged: bool = False,
    score: Scorer | None = score_systems,
    by: str | None = None,
) -> StudyReport:
    """Without `score`, it has no automatic scores, and sentence chrF only where that takes no time."""
    people = raters([vote for vote in contents.votes if vote.blind])
    chosen = select(contents, pair, {person.rater for person in people if person.flag and without_flagged})
    study, pair, items, firsts = contents.study, chosen.pair, chosen.items, chosen.firsts
    by = column_named(by, contents.items) if by else None

    is_wmt = study.origin == "wmt"
    tallied = tally(items, uncollapsed(firsts) if is_wmt else firsts)
    ranks, played = ranking(tallied), matches(tallied)
    systems = {*tallied["first"], *tallied["second"], *(name for item in items.values() for name in item.outputs)}
    return StudyReport(
        study=study.name,
        origin=study.origin,
        protocol="pairwise",
        summary=list(_summary(played, ranks)) if firsts else ["Too few votes to name a winner: none counts so far."],
        votes=len(firsts),
        set_aside=chosen.set_aside,
        sentences=len(items),
        ranking=ranks,
        unranked=sorted(systems - {rank.system for rank in ranks}),
        matches=played,
        not_blind=matches(tally(items, chosen.sighted)) if chosen.sighted else [],
        agreement=wmt_agreement(firsts) if is_wmt else agreement(firsts, chosen.repeats),
        side_bias=None
        if is_wmt
        else side_bias(items, firsts),  # WMT's files do not say where on the screen a system stood.
        raters=[person for person in people if person.rater in chosen.active],
        disagreements=remarks.disputes(items, firsts),
        tags=remarks.tag_counts([*firsts, *chosen.repeats]),
        comments=remarks.comments(items, chosen.kept),
        columns=column_names(contents.items),
        by=by,
        breakdown=list(matches_by(by, items, firsts)) if by else [],
        metrics=list(agreement_with_votes(items, firsts, is_patient=bool(score))),
        automatic=automatic_scores(contents, pair, score) if score else [],
        systems=study.systems,
        method={"level": LEVEL, "resamples": RESAMPLES, "seed": SEED, "without_flagged": without_flagged, "pair": pair}
        | {"unit": "document" if (tallied["unit"] != tallied["sentence"]).any() else "sentence"},
    )


def _summary(played: Sequence[Match], ranks: Sequence[Rank]) -> Iterator[str]:
    if len(played) <= _MOST_VERDICTS:
        yield from (match.verdict for match in played)
        return
    if not ranks:
        yield "Too few votes to rank the systems."
    for group in sorted({rank.group for rank in ranks}):
        members = [rank for rank in ranks if rank.group == group]
        top = [rank.system for rank in members if rank.cluster == 1]
        if len(top) == len(members):
            yield f"No system stands clear of the others among {', '.join(top)}."
        else:
            yield f"Of {len(members)} systems, {', '.join(top)} {'leads' if len(top) == 1 else 'form the top cluster'}."
    clear = sum(bool(match.winner) for match in played)
    small = sum(match.sentences < FEWEST_SENTENCES for match in played)
    too_few = f", and {small} have too few votes" if small else ""
    yield f"{clear} of the {len(played)} matches have a clear winner{too_few}."


def automatic_scores(contents: Contents, pair: str | None, score: Scorer) -> list[AutomaticScore]:
    by_pair, found = defaultdict(list), []
    for _, item in sorted(items_of(contents, pair).items()):
        if item.reference:
            by_pair[item.pair].append(item)
    for of_pair in by_pair.values():
        names = dict.fromkeys([*contents.study.systems, *sorted(of_pair[0].outputs)])
        complete = (name for name in names if all(name in item.outputs for item in of_pair))
        if systems := {name: [item.outputs[name] for item in of_pair] for name in complete}:
            scores = score(systems, [item.reference for item in of_pair], of_pair[0].target_language)
            found += [AutomaticScore(of_pair[0].pair, name, next(iter(systems)), scores[name]) for name in systems]
    return found
