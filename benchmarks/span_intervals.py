"""How often the intervals of ESA and MQM cover the truth, and one of two equal systems is named the winner.

python -m benchmarks.span_intervals
"""

import numpy as np

from translator.evaluation.records import Item, Protocol
from translator.evaluation.statistics.segments import Segments
from translator.evaluation.statistics.standings import standings

STUDIES = 500
# Documents, the segments in each, and domains. With no documents, all segments are independent.
SHAPES = [(0, 30, 1), (0, 200, 1), (12, 8, 1), (40, 5, 4), (5, 20, 1)]


def scores(protocol: Protocol, documents: int, size: int, chance: np.random.Generator) -> np.ndarray:
    """Of two equal systems. Segments differ in difficulty, and each document suits one system better."""
    shape = (documents or 1, size, 2)
    difficulty = chance.normal(0, 0.5, (*shape[:2], 1)) + chance.normal(0, 0.4 * bool(documents), (shape[0], 1, 2))
    errors = 0.5 * np.exp(difficulty)
    penalties = (chance.poisson(errors) + 5 * chance.poisson(errors / 3)).reshape(-1, 2).astype(float)
    return penalties if protocol == "mqm" else np.clip(chance.normal(90 - 6 * penalties, 8), 0, 100).round()


def main() -> None:
    chance = np.random.default_rng(0)
    print("protocol, documents, segments, domains: covered, winner among equals, with WMT's test")
    for protocol in ("esa", "mqm"):
        for documents, size, domains in SHAPES:
            truth = scores(protocol, 200_000 * bool(documents), 1 if documents else 200_000, chance).mean()
            items = [
                Item(str(n), "de", "fr", document=str(n // size) * bool(documents), columns={"domain": str(d)})
                for n in range((documents or 1) * size)
                for d in [n // size % domains]
            ]
            outcomes = []
            for _ in range(STUDIES):
                table = Segments("de-fr", protocol, items, ["a", "b"], scores(protocol, documents, size, chance))
                (ranked, (duel,)), (_, (as_wmt,)) = (standings(table, as_wmt=own) for own in (False, True))
                covered = np.mean([own.low <= truth <= own.high for own in ranked])
                outcomes.append((covered, bool(duel.winner), bool(as_wmt.winner)))
            print(protocol, documents, len(items), domains, *(f"{share:.1%}" for share in np.mean(outcomes, axis=0)))


if __name__ == "__main__":
    main()
