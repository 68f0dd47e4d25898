"""The hub models outside OPUS-MT that anyone may use."""

from collections import defaultdict
from dataclasses import replace

from translator.models.families.m2m100 import m2m100_card
from translator.models.families.t5 import prompted_card
from translator.routing.cards import ModelCard
from translator.routing.catalogue import read_table

M2M100_ID = "facebook/m2m100_418M"
# In chrF. A sound model is good on news, and about as good as the starter on everyday sentences.
_CLEAR_LEAD, _SOUND_ON_NEWS, _EVERYDAY_SLACK = 5, 50, 3


def listed_cards() -> list[ModelCard]:
    """A T5 model is listed for the pairs on which it was measured clearly above the starter, on news."""
    is_sound: dict[str, dict[tuple[str, str], bool]] = defaultdict(dict)
    for row in read_table("t5.tsv"):
        news, everyday, starter_news, starter_everyday = (
            float(row[column] or 0) for column in ("news", "everyday", "starter_news", "starter_everyday")
        )
        if news >= starter_news + _CLEAR_LEAD:
            pair = row["source"], row["target"]
            is_sound[row["hub_id"]][pair] = news >= _SOUND_ON_NEWS and everyday >= starter_everyday - _EVERYDAY_SLACK
    t5_cards = (
        replace(prompted_card(model_id, list(pairs)), weak_pairs=frozenset(pair for pair in pairs if not pairs[pair]))
        for model_id, pairs in is_sound.items()
    )
    return [m2m100_card(M2M100_ID), *t5_cards]
