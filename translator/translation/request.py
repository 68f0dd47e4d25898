"""What the page, the API, the commands and studies all hand to the translator."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from translator.cancellation import Cancellation
from translator.models.cache import SentenceCache
from translator.routing.cards import ModelCard
from translator.routing.routes import Leg, legs
from translator.text.translating import Outcome
from translator.translation.formality import Formality
from translator.translation.glossary import Glossary
from translator.translation.memory import Memory
from translator.translation.source import SourceText


@dataclass(frozen=True)
class RouteRequest:
    via: tuple[str, ...] = ()  # The languages in between.
    models: tuple[ModelCard | None, ...] = ()  # For each step; None leaves it to the ranking.

    def legs(self, source: str, target: str) -> list[Leg]:
        return legs(source, target, self.via)


@dataclass(frozen=True)
class TranslationRequest:
    texts: Sequence[SourceText]  # All with one target.
    routes: Mapping[str, RouteRequest]  # By the names that events and results give them.
    # Not run, but planned with the others, so that a route has the same models alone as beside these.
    also_planned: Collection[RouteRequest] = ()
    recommends_among: Collection[str] | None = None  # None is all the routes.
    recommends_at_once: bool = False  # Otherwise that work waits until the recommendation is read.
    spares_weak_routes: bool = False  # They run only if the sound ones fail, or leave a doubtful sentence.
    alternatives: bool = False  # Also search for the candidates that are far behind each sentence's best.
    glossary: Glossary | None = None
    memory: Memory | None = None
    formality: Formality = "off"  # So that a study compares the models alone.
    prefix: str = ""  # Each text's translation begins so.
    may_download: bool = True
    cancellation: Cancellation = field(default_factory=Cancellation)
    # Sentences are reused only within one scope, since a quick answer tells that someone has sent the same.
    cache_scope: Hashable = None
    # In place of the common caches, which a long file would overflow, and where its text would outlast it.
    outcomes: SentenceCache[Outcome] | None = None
    scores: SentenceCache[Any] | None = None  # Likewise. With `outcomes` alone, it is a new one.
