"""A study's report: the same for the same votes, in whatever order they were stored."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from translator.errors import InputError
from translator.evaluation.metrics import Scores, score_systems
from translator.evaluation.records import Contents, Item, MadeBy, Origin
from translator.evaluation.statistics import remarks
from translator.evaluation.statistics.agreement import Agreement, agreement, wmt_agreement
from translator.evaluation.statistics.matches import Match, matches
from translator.evaluation.statistics.ranking import RESAMPLES, SEED, Rank, ranking
from translator.evaluation.statistics.raters import Rater, SideBias, raters, side_bias
from translator.evaluation.statistics.shares import LEVEL
from translator.evaluation.statistics.tally import FEWEST_SENTENCES, tally, uncollapsed
from translator.languages import parse_pair

_MOST_VERDICTS = 10


@dataclass(frozen=True)
class SetAside:
    repeats: int
    checks: int
    not_blind: int
    flagged: int  # First votes of flagged raters, where they are left out.


@dataclass(frozen=True)
class AutomaticScore:
    pair: str
    system: str
    baseline: str  # What the p values compare it with.
    scores: Scores


@dataclass(frozen=True)
class StudyReport:
    study: str
    origin: Origin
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
    automatic: list[AutomaticScore]
    systems: Mapping[str, MadeBy]
    method: Mapping[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def build_report(contents: Contents, *, pair: str | None = None, without_flagged: bool = False) -> StudyReport:
    study = contents.study
    pair = pair and "-".join(parse_pair(pair) or [pair])
    items = {item.key: item for item in contents.items if not pair or item.pair == pair}
    if not items:
        pairs = ", ".join(sorted({item.pair for item in contents.items}))
        raise InputError(f"{study.name} has no sentences for {pair}, only for {pairs}.")
    people = raters([vote for vote in contents.votes if vote.blind])
    flagged = {person.rater for person in people if person.flag and without_flagged}
    cast = [vote for vote in contents.votes if vote.item in items]
    kept = [vote for vote in cast if vote.blind and vote.rater not in flagged]
    firsts, repeats = ([vote for vote in kept if vote.kind == kind] for kind in ("first", "repeat"))
    sighted = [vote for vote in cast if not vote.blind]
    set_aside = SetAside(
        repeats=sum(vote.blind and vote.kind == "repeat" for vote in cast),
        checks=sum(vote.kind == "check" for vote in cast),
        not_blind=len(sighted),
        flagged=sum(vote.blind and vote.kind == "first" and vote.rater in flagged for vote in cast),
    )

    is_wmt = study.origin == "wmt"
    tallied = tally(items, uncollapsed(firsts) if is_wmt else firsts)
    ranks, played = ranking(tallied), matches(tallied)
    systems = {*tallied["first"], *tallied["second"], *(name for item in items.values() for name in item.outputs)}
    active = {vote.rater for vote in cast}
    return StudyReport(
        study=study.name,
        origin=study.origin,
        summary=list(_summary(played, ranks)) if firsts else ["Too few votes to name a winner: none counts so far."],
        votes=len(firsts),
        set_aside=set_aside,
        sentences=len(items),
        ranking=ranks,
        unranked=sorted(systems - {rank.system for rank in ranks}),
        matches=played,
        not_blind=matches(tally(items, sighted)) if sighted else [],
        agreement=wmt_agreement(firsts) if is_wmt else agreement(firsts, repeats),
        side_bias=None if is_wmt else side_bias(firsts),  # WMT's files do not say where on the screen a system stood.
        raters=[person for person in people if person.rater in active],
        disagreements=remarks.disputes(items, firsts),
        tags=remarks.tag_counts(firsts),
        comments=remarks.comments(items, kept),
        automatic=list(_automatic([items[key] for key in sorted(items)], list(study.systems))),
        systems=study.systems,
        method={"level": LEVEL, "resamples": RESAMPLES, "seed": SEED, "without_flagged": without_flagged, "pair": pair},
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


def _automatic(items: Sequence[Item], order: Sequence[str]) -> Iterator[AutomaticScore]:
    by_pair = defaultdict(list)
    for item in items:
        if item.reference:
            by_pair[item.pair].append(item)
    for pair, of_pair in by_pair.items():
        names = dict.fromkeys([*order, *sorted(of_pair[0].outputs)])
        complete = (name for name in names if all(name in item.outputs for item in of_pair))
        systems = {name: [item.outputs[name] for item in of_pair] for name in complete}
        if systems:
            scores = score_systems(systems, [item.reference for item in of_pair], of_pair[0].target_language)
            yield from (AutomaticScore(pair, name, next(iter(systems)), scores[name]) for name in systems)
