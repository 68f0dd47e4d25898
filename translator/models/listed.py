"""The hub models outside OPUS-MT that anyone may use."""

from collections import defaultdict
from dataclasses import replace

from translator.models.families.m2m100 import m2m100_card
from translator.models.families.t5 import prompted_card
from translator.routing.cards import ModelCard
from translator.routing.catalogue import read_table

M2M100_ID = "facebook/m2m100_418M"
# In chrF. A sound model is good on news, and about as good as the starter on everyday sentences.
_CLEAR_LEAD, _POOR_ON_NEWS, _SOUND_ON_NEWS, _EVERYDAY_SLACK = 5, 45, 50, 3


def listed_cards() -> list[ModelCard]:
    """A T5 model is listed for the pairs on which it was measured clearly above the starter, on news."""
    pairs, weak, poor = (defaultdict[str, list[tuple[str, str]]](list) for _ in range(3))
    for row in read_table("t5.tsv"):
        news, everyday, starter_news, starter_everyday = (
            float(row[column] or 0) for column in ("news", "everyday", "starter_news", "starter_everyday")
        )
        if news >= starter_news + _CLEAR_LEAD:
            model_id, pair = row["hub_id"], (row["source"], row["target"])
            pairs[model_id].append(pair)
            weak[model_id] += [pair] * (news < _SOUND_ON_NEWS or everyday < starter_everyday - _EVERYDAY_SLACK)
            poor[model_id] += [pair] * (news < _POOR_ON_NEWS)
    t5_cards = (
        replace(prompted_card(name, own), weak_pairs=frozenset(weak[name]), poor_pairs=frozenset(poor[name]))
        for name, own in pairs.items()
    )
    return [m2m100_card(M2M100_ID), *t5_cards]
