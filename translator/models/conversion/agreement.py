"""Checks a converted model against transformers, on the machine where it is to run."""

from dataclasses import replace
from statistics import fmean

from translator.engine.backend import Backend
from translator.engine.batches import search_all
from translator.engine.constraints import Constraints
from translator.engine.search import Decoded, Search
from translator.models.families.tokenizer import Tokenizer
from translator.models.samples import greedy_searches, readable_sentences

TOLERANCES = {"int8": 0.3, "float32": 0.01}  # In nats a piece.


def sample_translations(reference: Backend, tokenizer: Tokenizer) -> dict[Search, Decoded]:
    """Any text would show a wrong graph."""
    searches = greedy_searches(reference, tokenizer, readable_sentences(tokenizer))
    return {search: beam[0] for search, beam in zip(searches, search_all(reference, searches), strict=True)}


def distance(converted: Backend, expected: dict[Search, Decoded]) -> float:
    """How far the log-probabilities of the reference's translations lie from the reference's own, on average."""
    # As a prefix, they go through the same steps as any translation.
    forced = [
        replace(search, limit=len(search.opening + theirs.pieces) + 1, constraints=Constraints(prefix=theirs.pieces))
        for search, theirs in expected.items()
    ]
    found = [beam[0] for beam in search_all(converted, forced)]
    return fmean(
        abs(one - other)
        for theirs, ours in zip(expected.values(), found, strict=True)
        for one, other in zip(theirs.log_probs, ours.log_probs, strict=False)
    )
