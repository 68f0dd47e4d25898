"""A Bradley-Terry ranking, with intervals from resampling sentences or documents."""

from dataclasses import dataclass

import evalica
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, stats
from scipy.sparse.csgraph import connected_components

from translator.evaluation.records import FEWEST_SENTENCES
from translator.evaluation.statistics.shares import small_sample_z

RESAMPLES, SEED = 1_000, 12345


@dataclass(frozen=True)
class Rank:
    system: str
    score: float  # The logarithm of its strength. A group's scores have a mean of zero.
    low: float
    high: float
    best_rank: int
    worst_rank: int
    cluster: int  # The ranges of rank in different clusters do not overlap.
    group: int  # Systems of different groups never met, even through others, so their scores do not compare.


def ranking(tallied: pd.DataFrame, resamples: int = RESAMPLES) -> list[Rank]:
    """Best first. A system with votes on too few sentences is left out."""
    tallied = _well_attested(
        tallied[tallied["wins"] + tallied["ties"] + tallied["losses"] + tallied["identical_ties"] > 0]
    )
    if tallied.empty:
        return []
    systems = pd.Index(sorted({*tallied["first"], *tallied["second"]}))
    ends = systems.get_indexer(pd.Index(tallied["first"])), systems.get_indexer(pd.Index(tallied["second"]))
    graph = sparse.coo_array((np.ones(len(tallied)), ends), shape=(len(systems), len(systems)))
    count, groups = connected_components(graph.tocsr(), directed=False)
    return [rank for g in range(count) for rank in _rank_group(tallied[groups[ends[0]] == g], g + 1, resamples)]


def _well_attested(tallied: pd.DataFrame) -> pd.DataFrame:
    voted = tallied[tallied["wins"] + tallied["ties"] + tallied["losses"] > 0]
    met = voted.melt(["pair", "sentence"], ["first", "second"], value_name="system")
    sentences = met.drop_duplicates(["pair", "sentence", "system"])["system"].value_counts()
    # With several opponents, twice as many: else matches that are each too small would add up to a ranking.
    opponents = voted[["first", "second"]].drop_duplicates().melt()["value"].value_counts()
    enough = sentences.index[sentences >= FEWEST_SENTENCES * opponents.clip(upper=2)[sentences.index]]
    kept = tallied[tallied["first"].isin(enough) & tallied["second"].isin(enough)]
    return kept if len(kept) == len(tallied) else _well_attested(kept)


def _rank_group(tallied: pd.DataFrame, group: int, resamples: int) -> list[Rank]:
    systems = pd.Index(sorted({*tallied["first"], *tallied["second"]}))
    unit = tallied.groupby(["pair", "unit"]).ngroup().to_numpy()
    match = tallied.groupby(["first", "second"]).ngroup().to_numpy()
    opponents = sorted(set(zip(tallied["first"], tallied["second"], strict=True)))
    half_ties = (tallied["ties"] + tallied["identical_ties"]) / 2
    # Points by unit: for each match those of its first system, then for each those of its second.
    points = sparse.csr_array(
        (
            np.concatenate([tallied["wins"] + half_ties, tallied["losses"] + half_ties]),
            (np.concatenate([match, match + len(opponents)]), np.concatenate([unit, unit])),
        )
    )
    firsts, seconds = (list(side) for side in zip(*opponents, strict=True))
    winners = [evalica.Winner.X] * (2 * len(opponents))

    def fit(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        if len(systems) == 2:  # The fit is then known, and a thousand calls would take most of a report's time.
            return np.asarray(np.log(weights[0] / weights[1]) * np.array([0.5, -0.5]))
        result = evalica.bradley_terry(
            firsts + seconds, seconds + firsts, winners, systems, weights.tolist(), tolerance=1e-8, limit=2_000
        )
        scores = np.log(result.scores.reindex(systems).to_numpy(dtype=np.float64))
        return np.asarray(scores - scores.mean())

    # Half a win and half a loss for each system keep an unbeaten one finite. Drawing them anew for each resample
    # keeps its interval from shrinking to a point.
    units, prior = points.shape[1], len(systems) / (4 * len(opponents))
    chance = np.random.default_rng(SEED)
    estimate = fit(points @ np.ones(units) + prior)
    draws = np.array(
        [
            fit(
                points @ np.bincount(chance.integers(units, size=units), minlength=units)
                + np.maximum(chance.gamma(prior, size=len(winners)), prior / 100)
            )
            for _ in range(resamples)
        ]
    )
    tail = float(stats.norm.sf(small_sample_z(max(2, units))))
    low, high = np.quantile(draws, (tail, 1 - tail), axis=0)
    places = (-draws).argsort(axis=1).argsort(axis=1) + 1
    best, worst = np.quantile(places, (tail, 1 - tail), axis=0, method="nearest")

    order = np.argsort(-estimate.round(9), kind="stable")
    ranks, cluster = [], 1
    for place, index in enumerate(order):
        cluster += bool(place and worst[order[:place]].max() < best[order[place:]].min())
        figures = (round(float(values[index]), 4) for values in (estimate, low, high))
        score, score_low, score_high = figures
        ranks.append(
            Rank(systems[index], score, score_low, score_high, int(best[index]), int(worst[index]), cluster, group)
        )
    return ranks
