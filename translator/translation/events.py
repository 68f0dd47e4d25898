"""What a run tells its caller, in this order for each route."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from translator.errors import TranslatorError
from translator.progress import Progress
from translator.results import Sentence, Translation
from translator.routing.routes import Step
from translator.translation.source import SourceText


@dataclass(frozen=True)
class ModelsChosen:
    """It comes again where a model turns out to be refused or unsuitable."""

    route: str
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Progressed:
    route: str
    progress: Progress
    sentences: Mapping[int, Sentence] = field(default_factory=dict)  # Newly done, by their place among all.


@dataclass(frozen=True)
class RouteEnded:
    """For all the texts in one source language."""

    route: str
    translations: tuple[Translation, ...] = ()
    error: TranslatorError | None = None


@dataclass(frozen=True)
class TextResult:
    source: SourceText
    translations: Mapping[str, Translation] = field(default_factory=dict)  # By route.
    errors: Mapping[str, TranslatorError] = field(default_factory=dict)
    recommended: Callable[[], Translation] | None = None  # None where nothing was translated.


@dataclass(frozen=True)
class Finished:
    """The last event."""

    results: tuple[TextResult, ...]  # One for each text, in order.


Event = ModelsChosen | Progressed | RouteEnded | Finished
Emit = Callable[[Event], None]
