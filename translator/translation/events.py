"""What a run tells its caller."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from translator.errors import TranslatorError
from translator.progress import Progress
from translator.results import Sentence, Translation, Verdict
from translator.routing.routes import Step
from translator.translation.source import SourceText


@dataclass(frozen=True)
class RouteState:
    """How a route stands, for the texts in one language. It is at work until it has translations or an error."""

    name: str
    steps: tuple[Step, ...] = ()
    progress: Progress | None = None
    sentences: Mapping[int, Sentence] = field(default_factory=dict)  # By place. It goes on growing: read it by key.
    translations: tuple[Translation, ...] = ()
    error: TranslatorError | None = None


@dataclass(frozen=True)
class TextResult:
    source: SourceText
    translations: Mapping[str, Translation] = field(default_factory=dict)  # By route.
    errors: Mapping[str, TranslatorError] = field(default_factory=dict)
    recommended: Callable[[], Translation] | None = None  # None where nothing was translated.
    verdict: Callable[[int], Verdict] | None = None  # On the sentence at a place.
