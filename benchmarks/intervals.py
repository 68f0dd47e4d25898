"""How often the report's 95% intervals cover the truth, and its test names a winner where there is none.

python -m benchmarks.intervals [STUDIES]
"""

import sys
from itertools import permutations

import evalica
import numpy as np

from tests.support.studies import simulate, true_preference
from translator.evaluation.statistics.matches import matches
from translator.evaluation.statistics.ranking import ranking
from translator.evaluation.statistics.shares import share
from translator.evaluation.statistics.tally import tally

TIES = 0.2


def true_scores(strengths: dict[str, float]) -> dict[str, float]:
    """What the ranking would be with endless votes."""
    pairs = list(permutations(strengths, 2))
    points = [(1 - TIES) * true_preference(strengths[x] - strengths[y]) + TIES / 2 for x, y in pairs]
    fitted = evalica.bradley_terry(*zip(*pairs, strict=True), [evalica.Winner.X] * len(pairs), weights=points)
    scores = np.log(fitted.scores)
    return (scores - scores.mean()).to_dict()


def main(studies: int = 2_000) -> None:
    chance, truth = np.random.default_rng(0), true_preference(0.6)
    strengths = {"w": 0.8, "x": 0.3, "y": 0.0, "z": -1.0}
    scores = true_scores(strengths)
    print("sentences, votes on each: preference, as if votes were independent, ranking of four, false winners")
    for sentences, votes in ((30, [3]), (100, [1, 1, 1, 1, 2]), (100, [5]), (300, [1, 8])):
        covered, naive, ranked, winners = [], [], [], []
        for study in range(studies):
            rows = tally(*simulate(chance, {"x": 0.6, "y": 0}, sentences, votes, TIES))
            wins, losses = rows["wins"].sum(), rows["losses"].sum()
            found = share(rows["wins"], rows["wins"] + rows["losses"])
            covered.append(found.low <= truth <= found.high)
            found = share([1] * wins + [0] * losses, [1] * (wins + losses))
            naive.append(found.low <= truth <= found.high)
            winners.append(bool(matches(tally(*simulate(chance, {"x": 0, "y": 0}, sentences, votes, TIES)))[0].winner))
            if study % 10 == 0:
                ranks = ranking(tally(*simulate(chance, strengths, sentences, votes, TIES)))
                ranked += [rank.low <= scores[rank.system] <= rank.high for rank in ranks]
        print(sentences, votes, *(f"{np.mean(found):.1%}" for found in (covered, naive, ranked, winners)), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
