"""Votes summed by sentence, and the units that every interval and test takes as independent."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product

import pandas as pd

from translator.evaluation.records import Item, Vote

KEYS = ["pair", "first", "second"]
COUNTS = ["wins", "ties", "losses", "both_bad", "identical", "identical_ties"]


def tally(items: Mapping[str, Item], votes: Iterable[Vote]) -> pd.DataFrame:
    """A row for each sentence and two systems. Wins are `first`'s; ties include both_bad.

    Its `unit` is its document, where a language pair has votes in several, and else the sentence itself.

    Identical outputs are all known, while only some of the others have been rated, some twice. So `identical_ties`
    gives each as many ties as a comparison of the same two systems has votes on average.
    """
    counts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    cast: Counter[tuple[str, ...]] = Counter()
    differing: Counter[tuple[str, ...]] = Counter()
    documents = defaultdict(set)
    for vote in votes:
        key, first, second = vote.comparison
        item = items[key]
        row = counts[item.pair, first, second, item.source or key, item.document]
        documents[item.pair].add(item.document)
        row["ties" if vote.winner is None else "wins" if vote.winner == first else "losses"] += 1
        row["both_bad"] += vote.choice == "both_bad"
        cast[item.pair, first, second] += 1
    for item in items.values():
        for first, second, is_identical in item.comparisons():
            differing[item.pair, first, second] += not is_identical
            if is_identical:
                counts[item.pair, first, second, item.source, item.document]["identical"] += 1

    def weight(systems: tuple[str, ...]) -> float:
        return cast[systems] / differing[systems] if differing[systems] else 1

    rows = [
        (
            *key,
            document if document and len(documents[key[0]]) > 1 else key[-1],
            *(row[name] for name in COUNTS[:-1]),
            row["identical"] * weight(tuple(key[:3])),
        )
        for (*key, document), row in sorted(counts.items())
    ]
    return pd.DataFrame(rows, columns=[*KEYS, "sentence", "unit", *COUNTS])


def uncollapsed(votes: Sequence[Vote]) -> Iterator[Vote]:
    """WMT joins systems with identical output by "+". Each gets the vote, and they tie once a screen."""
    tied = set()
    for vote in votes:
        sides = vote.system_a.split("+"), vote.system_b.split("+")
        if len(sides[0]) == len(sides[1]) == 1:
            yield vote
            continue
        yield from (replace(vote, system_a=a, system_b=b) for a, b in product(*sides) if a != b)
        for a, b in (pair for side in sides for pair in combinations(sorted(set(side)), 2)):
            if (screen := (vote.item, vote.rater, vote.screen, a, b)) not in tied:
                tied.add(screen)
                yield replace(vote, system_a=a, system_b=b, choice="tie")
