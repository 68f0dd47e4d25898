"""What the translator returns. `to_dict` gives the JSON of the command line."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from translator.errors import TranslatorError
from translator.languages import ENGLISH, base_language
from translator.routing.routes import Route, Step

SURE = 0.8  # Below this confidence, the runners-up are worth a look.
DOUBTFUL = 0.5  # Below this confidence, a sentence is flagged. Chosen on validation data.
Value = TypeVar("Value")


class Later(Generic[Value]):
    """A value that takes a model's work, which is done when it is first read. A copy has it ready."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make: Callable[[], Value] | None = make

    def __call__(self) -> Value:
        if make := self._make:
            self._value, self._make = make(), None
        return self._value

    def __getstate__(self) -> dict[str, Any]:
        return {"_value": self(), "_make": None}


@dataclass(frozen=True)
class Guess:
    language: str
    confidence: float


@dataclass(frozen=True)
class Detection:
    language: str | None  # None where the text has no language.
    confidence: float
    alternatives: tuple[Guess, ...] = ()

    @property
    def is_sure(self) -> bool:
        return self.confidence >= SURE

    def to_dict(self) -> dict[str, Any]:
        alternatives = [asdict(guess) for guess in self.alternatives]
        return {"language": self.language, "confidence": self.confidence, "alternatives": alternatives}


@dataclass(frozen=True)
class Trust:
    confidence: float  # From 0 to 1.
    doubtful: tuple[tuple[int, int], ...] = ()  # Where its doubtful words start and end.


@dataclass(frozen=True)
class Sentence:
    source: str
    text: str
    intermediate: str | None = None  # In the bridge's language.
    warnings: tuple[str, ...] = ()
    alternatives: tuple[str, ...] = ()  # The last step's other candidates, the best first.
    language: str | None = None  # Of its source, where that is not the rest of the text's.
    is_remembered: bool = False  # It is the memory's, and no model's.
    readdressed: str | None = None  # What it was changed to, where the model wrote the other address.
    # For each step, in nats a character. It is empty where some step had no model's work.
    surprises: tuple[float, ...] = field(default=(), repr=False, compare=False)
    trust: Later[Trust] = field(default=Later(lambda: Trust(0)), repr=False, compare=False)
    with_marks: "Sentence | None" = field(default=None, repr=False, compare=False)

    @property
    def confidence(self) -> float:
        return self.trust().confidence

    @property
    def is_doubtful(self) -> bool:
        return self.confidence < DOUBTFUL

    @property
    def doubtful_words(self) -> tuple[str, ...]:
        return tuple(self.text[start:end] for start, end in self.trust().doubtful)

    @property
    def marked(self) -> "Sentence":
        """As the text layer has it, with marks in place of its format's markup."""
        return self.with_marks or self

    def to_dict(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "text": self.text,
            "confidence": round(self.confidence, 3),
            "doubtful": self.is_doubtful,
            "doubtful_words": list(self.doubtful_words),
            "remembered": self.is_remembered,
            "readdressed": self.readdressed,
        }


@dataclass(frozen=True)
class Difference:
    kind: Literal["politeness", "gender"]
    words: tuple[str, str]  # That show it, in the two routes' order.


@dataclass(frozen=True)
class Verdict:
    """On one sentence's versions."""

    route: str  # Whose version the recommended text has, whatever the kind.
    kind: Literal["better", "too_close", "neither", "same", "only"]
    reason: str
    differences: tuple[Difference, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "differences": [{"kind": own.kind, "words": list(own.words)} for own in self.differences]}


@dataclass(frozen=True)
class Translation:
    """One route's result."""

    text: str
    steps: tuple[Step, ...]
    sentences: tuple[Sentence, ...]
    seconds: float  # Translating only: not downloading or loading.
    model_warnings: tuple[str, ...] = ()
    via: str | None = None  # The language that the last of several steps read.
    intermediate: str | None = None  # The text in that language.
    # If asked for: the text with each sentence's second candidate, third, and so on.
    alternatives: tuple[str, ...] = ()

    @property
    def english(self) -> str | None:
        return self.intermediate if base_language(self.via or "") == ENGLISH else None

    @property
    def warnings(self) -> tuple[str, ...]:
        numbered = enumerate(self.sentences, start=1)
        flagged = (f"Sentence {number}: {warning}" for number, sentence in numbered for warning in sentence.warnings)
        return (*self.model_warnings, *flagged)

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "via": self.via,
            "intermediate": self.intermediate,
            "english": self.english,
            "steps": [step.to_dict() for step in self.steps],
            "sentences": [sentence.to_dict() for sentence in self.sentences],
            "seconds": round(self.seconds, 4),
            "warnings": list(self.warnings),
        }


@dataclass(frozen=True)
class Routes:
    direct: Route | None
    bridged: Route | None

    def to_dict(self) -> dict[str, Any]:
        return {"direct": self.direct and self.direct.to_dict(), "bridged": self.bridged and self.bridged.to_dict()}


class _Deferred:
    """A field that may be given as a function, which is called when the field is first read."""

    def __get__(self, result: object, _: type | None = None) -> str:
        if result is None:
            raise AttributeError  # How a dataclass is told that the field has no default.
        text: str | Callable[[], str] = vars(result)["text"]
        vars(result)["text"] = text = text if isinstance(text, str) else text()
        return text

    def __set__(self, result: object, text: str | Callable[[], str]) -> None:
        vars(result)["text"] = text


@dataclass(frozen=True, repr=False)
class Comparison:
    source: Detection
    target: str
    text: _Deferred = _Deferred()  # The recommended translation. Choosing it takes work.
    direct: Translation | None = None
    bridged: Translation | None = None
    notes: tuple[str, ...] = ()  # Why a route failed, or why the text came back as it was.
    error: TranslatorError | None = None  # Among many texts, why this one is untranslated; also in the notes.
    judge: Later[tuple[Verdict, ...]] = field(default=Later(tuple), compare=False)

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        """One for each sentence: why it is recommended, if it is."""
        return self.judge()

    @property
    def warnings(self) -> tuple[str, ...]:
        """Those that hold for `text`. Where only one route fails a check, the other's sentence is chosen."""
        routes = [route for route in (self.direct, self.bridged) if route]
        if not routes:
            return ()
        rows = zip(*(route.sentences for route in routes), strict=True)
        sounder = tuple(min(row, key=lambda sentence: bool(sentence.warnings)) for row in rows)
        of_models = tuple(dict.fromkeys(warning for route in routes for warning in route.model_warnings))
        return replace(routes[0], sentences=sounder, model_warnings=of_models).warnings

    def __repr__(self) -> str:
        """It leaves out a text that has yet to be chosen, since choosing runs models."""
        fields = (f"{name}={value!r}" for name, value in vars(self).items() if not callable(value))
        return f"Comparison({', '.join(fields)})"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "text": self.text}

    def to_dict(self) -> dict[str, Any]:
        return {
            "source": {"language": self.source.language, "confidence": self.source.confidence},
            "target": self.target,
            "text": self.text,
            "direct": self.direct and self.direct.to_dict(),
            "bridged": self.bridged and self.bridged.to_dict(),
            "verdicts": [verdict.to_dict() for verdict in self.verdicts],
            "notes": list(self.notes),
        }


@dataclass(frozen=True)
class SavedFile:
    """One file in one language."""

    input: Path
    output: Path
    comparison: Comparison | None = None  # Of its plain text. None for a file that was only copied, or that failed.
    notes: tuple[str, ...] = ()  # What is left untranslated, and why.
    warnings: tuple[str, ...] = ()
    error: TranslatorError | None = None  # Among many files, why this one was not written.

    def to_dict(self) -> dict[str, Any]:
        return {
            **(self.comparison.to_dict() if self.comparison else {}),
            "input": str(self.input),
            "output": None if self.error else str(self.output),
            "notes": [*self.notes, *([str(self.error)] if self.error else [])],
            "warnings": list(self.warnings),
        }
