"""How each rater worked, and whether raters favour a side."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np

from translator.evaluation.assessments import assessed, check_outcomes, fails_checks
from translator.evaluation.records import Item, Protocol, Vote
from translator.evaluation.statistics.segments import score_of
from translator.evaluation.statistics.shares import Share, share, sign_flip_test

_TOO_FAST_SECONDS, _TIMED_VOTES = 1.0, 10


@dataclass(frozen=True)
class Conduct:
    """What is known of a rater in any protocol."""

    rater: str
    name: str
    votes: int  # With repeats and checks.
    median_seconds: float | None
    checks: int
    checks_passed: int
    flag: str | None  # Why the rater may have been careless.


@dataclass(frozen=True)
class Rater(Conduct):
    chose_a: int
    chose_b: int
    repeats: int
    repeats_same: int


@dataclass(frozen=True)
class SpanRater(Conduct):
    mean_score: float | None  # Of their first ratings. In MQM it is a penalty.
    spans_per_output: float | None


@dataclass(frozen=True)
class SideBias:
    chose_a: int
    chose_b: int
    share_a: Share
    p_value: float


def raters(votes: Sequence[Vote]) -> list[Rater]:
    return [_rater(own) for own in _by_rater(votes)]


def span_raters(votes: Sequence[Vote], protocol: Protocol) -> list[SpanRater]:
    return [_span_rater(own, protocol) for own in _by_rater(votes)]


def _by_rater(votes: Sequence[Vote]) -> list[list[Vote]]:
    by_rater = defaultdict(list)
    for vote in votes:
        by_rater[vote.rater].append(vote)
    return sorted(by_rater.values(), key=lambda own: (-len(own), own[0].rater_name, own[0].rater))


def _conduct(votes: Sequence[Vote]) -> Conduct:
    outcomes = check_outcomes(votes)
    times = [vote.seconds for vote in votes if vote.seconds is not None]
    flags = []
    if fails_checks(outcomes):
        flags.append(f"missed {outcomes.count(False)} of {len(outcomes)} checks")
    if len(times) >= _TIMED_VOTES and median(times) < _TOO_FAST_SECONDS:
        flags.append("under a second a vote")
    return Conduct(
        rater=votes[0].rater,
        name=votes[0].rater_name,
        votes=len(votes),
        median_seconds=round(median(times), 1) if times else None,
        checks=len(outcomes),
        checks_passed=sum(outcomes),
        flag=", ".join(flags) or None,
    )


def _rater(votes: Sequence[Vote]) -> Rater:
    first_winners = {vote.comparison: vote.winner for vote in votes if vote.kind == "first"}
    repeats = [vote for vote in votes if vote.kind == "repeat" and vote.comparison in first_winners]
    return Rater(
        **vars(_conduct(votes)),
        chose_a=sum(vote.choice == "a" and vote.kind == "first" for vote in votes),
        chose_b=sum(vote.choice == "b" and vote.kind == "first" for vote in votes),
        repeats=len(repeats),
        repeats_same=sum(vote.winner == first_winners[vote.comparison] for vote in repeats),
    )


def _span_rater(votes: Sequence[Vote], protocol: Protocol) -> SpanRater:
    given = [own.assessment for own in assessed(votes) if own.vote.kind == "first"]
    scores = [score for own in given if (score := score_of(own, protocol)) is not None]
    return SpanRater(
        **vars(_conduct(votes)),
        mean_score=fmean(scores) if scores else None,
        spans_per_output=fmean([len(own.spans) for own in given]) if given else None,
    )


def side_bias(items: Mapping[str, Item], votes: Sequence[Vote]) -> SideBias | None:
    """The unit is what sides were drawn for: a vote, or a document as one rater got it."""
    drawn: dict[object, Counter[str]] = defaultdict(Counter)
    for vote in (vote for vote in votes if vote.winner):
        item = items[vote.item]
        drawn[vote.rater, item.pair, item.document or vote.id, vote.system_a, vote.system_b][vote.choice] += 1
    a, b = (np.array([unit[side] for unit in drawn.values()]) for side in "ab")
    share_a = share(a, a + b)
    return SideBias(int(a.sum()), int(b.sum()), share_a, sign_flip_test(a - b)) if share_a else None
