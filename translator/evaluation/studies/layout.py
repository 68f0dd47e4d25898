"""All that there is to rate in a study, in the order in which it is dealt."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from translator.evaluation.records import Design, Item
from translator.evaluation.storage.coverage import Comparison

Block = list[tuple[Item, str, str]]  # A document's sentences in order, or a lone one, each with the same systems.


def lay_out(items: Sequence[Item], design: Design) -> Iterator[Comparison]:
    documents = defaultdict(list)
    for item in sorted(items, key=lambda item: item.key):
        documents[item.pair, item.document, "" if item.document else item.key].append(item)
    shuffled = random.sample(list(documents.values()), len(documents))
    has_several_pairs, ids = len({pair for pair, *_ in documents}) > 1, count()
    for block in _in_rounds(shuffled, design) if design.shows_two else _one_by_one(shuffled):
        start = None
        for (item, first, second), place in zip(block, ids, strict=False):
            start = place if start is None and item.document else start
            yield Comparison(place, item.key, first, second, item.pair * has_several_pairs, start)


def _in_rounds(documents: Sequence[Sequence[Item]], design: Design) -> Iterator[Block]:
    """Each round goes through all documents, and each document starts one pair of systems further on."""
    rounds = defaultdict(list)
    for position, document in enumerate(documents):
        blocks: dict[tuple[str, str], Block] = defaultdict(list)
        for item in document:
            for first, second, is_identical in item.comparisons():
                # Identical outputs are a tie, but their errors still count.
                blocks[first, second] += [(item, first, second)] * (design.protocol != "pairwise" or not is_identical)
        for index, block in enumerate(blocks.values()):
            rounds[(index + position) % len(blocks)].append(block)
    return (block for turn in sorted(rounds) for block in rounds[turn])


def _one_by_one(documents: Sequence[Sequence[Item]]) -> Iterator[Block]:
    """A document's systems follow each other, so that even a study that stops early has them on the same text."""
    for document in documents:
        systems = list(dict.fromkeys(system for item in document for system in item.outputs))
        for system in random.sample(systems, len(systems)):
            yield [(item, "", system) for item in document if system in item.outputs]
