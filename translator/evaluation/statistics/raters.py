"""How each rater worked, and whether raters favour a side."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from scipy import stats

from translator.evaluation.records import Vote
from translator.evaluation.statistics.shares import LEVEL, Share

_TOO_FAST_SECONDS, _TIMED_VOTES = 1.0, 10


@dataclass(frozen=True)
class Rater:
    rater: str
    name: str
    votes: int  # With repeats and checks.
    median_seconds: float | None
    chose_a: int
    chose_b: int
    checks: int
    checks_passed: int
    repeats: int
    repeats_same: int
    flag: str | None  # Why the rater may have been careless.


@dataclass(frozen=True)
class SideBias:
    chose_a: int
    chose_b: int
    share_a: Share
    p_value: float


def raters(votes: Sequence[Vote]) -> list[Rater]:
    by_rater = defaultdict(list)
    for vote in votes:
        by_rater[vote.rater].append(vote)
    return sorted(map(_rater, by_rater.values()), key=lambda rater: (-rater.votes, rater.name, rater.rater))


def _rater(votes: list[Vote]) -> Rater:
    checks = [vote for vote in votes if vote.kind == "check"]
    passed = sum(vote.winner is not None and vote.choice != vote.damaged_side for vote in checks)
    first_winners = {vote.comparison: vote.winner for vote in votes if vote.kind == "first"}
    repeats = [vote for vote in votes if vote.kind == "repeat" and vote.comparison in first_winners]
    times = [vote.seconds for vote in votes if vote.seconds is not None]
    flags = []
    if 3 * (len(checks) - passed) > len(checks):
        flags.append(f"missed {len(checks) - passed} of {len(checks)} checks")
    if len(times) >= _TIMED_VOTES and median(times) < _TOO_FAST_SECONDS:
        flags.append("under a second a vote")
    return Rater(
        rater=votes[0].rater,
        name=votes[0].rater_name,
        votes=len(votes),
        median_seconds=round(median(times), 1) if times else None,
        chose_a=sum(vote.choice == "a" and vote.kind == "first" for vote in votes),
        chose_b=sum(vote.choice == "b" and vote.kind == "first" for vote in votes),
        checks=len(checks),
        checks_passed=passed,
        repeats=len(repeats),
        repeats_same=sum(vote.winner == first_winners[vote.comparison] for vote in repeats),
        flag=", ".join(flags) or None,
    )


def side_bias(votes: Sequence[Vote]) -> SideBias | None:
    """Sides are drawn for each vote, so here votes are independent."""
    chose_a, chose_b = (sum(vote.choice == side for vote in votes) for side in "ab")
    if not chose_a + chose_b:
        return None
    test = stats.binomtest(chose_a, chose_a + chose_b)
    low, high = test.proportion_ci(LEVEL, method="wilson")
    return SideBias(chose_a, chose_b, Share(float(test.statistic), float(low), float(high)), float(test.pvalue))
