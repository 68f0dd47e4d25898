"""What a study consists of."""

import hashlib
import json
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import combinations
from typing import Any, Literal, Required

from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict  # Before Python 3.12, pydantic reads only this one.

Side = Literal["a", "b"]
Choice = Literal["a", "b", "tie", "both_bad"]
VoteKind = Literal["first", "repeat", "check"]
Origin = Literal["own", "quick", "wmt", "imported"]  # The last two are others' rankings, and others' error spans.
Protocol = Literal["pairwise", "esa", "mqm"]
Severity = Literal["neutral", "minor", "major", "critical"]  # Raters here give only minor and major.

QUICK_VOTES = "quick-votes"
FEWEST_SENTENCES = 10  # With fewer, no winner is named.
LONGEST_DOCUMENT = 1_000  # Sentences.
ERROR_TAGS = ("meaning", "omission", "addition", "grammar", "word choice", "politeness", "gender")


class Crowd(BaseModel):
    """How workers of a platform such as Prolific get their pay."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    completion_code: str = Field(min_length=1, max_length=100)
    failure_code: str = Field(default="CHECKS-FAILED", min_length=1, max_length=100)
    return_url: str = Field(default="", max_length=500, pattern=r"^(https://\S+)?$")  # With {code} for the code.


class Design(BaseModel):
    """What a study's raters are asked, and how its tasks are dealt."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    per_rater: int = Field(default=100, ge=1, le=10_000)
    overlap: float = Field(default=0.2, ge=0, le=1)
    repeats: float = Field(default=0.05, ge=0, le=0.5)
    checks: float = Field(default=0.1, ge=0, le=0.5)
    instructions: str = Field(default="", max_length=2_000)
    protocol: Protocol = "pairwise"
    side_by_side: bool = False  # ESA and MQM show two outputs, and not one.
    crowd: Crowd | None = None

    @property
    def shows_two(self) -> bool:
        return self.protocol == "pairwise" or self.side_by_side


class ModelUse(TypedDict, total=False):
    model: Required[str]
    pair: str  # In a study of several.
    token: str | None
    sha256: str | None


class MadeBy(TypedDict, total=False):
    """What made a system's outputs: models and settings, or a column of a file."""

    steps: list[ModelUse]
    via: str  # The language of a bridge.
    chosen_from: list[str]  # The routes of a recommended translation. Its steps are theirs, in this order.
    settings: dict[str, Any]
    version: str
    warnings: list[str]
    file: str
    column: str


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Study:
    name: str
    origin: Origin
    design: Design = field(default_factory=Design)
    systems: Mapping[str, MadeBy] = field(default_factory=dict)
    created: str = field(default_factory=now)
    is_closed: bool = False


@dataclass(frozen=True, slots=True)
class Item:
    key: str
    source_language: str
    target_language: str
    source: str = ""  # WMT's files hold no text.
    reference: str = ""
    outputs: Mapping[str, str] = field(default_factory=dict)
    document: str = ""  # Within a language pair. The items' keys give the order of its sentences.
    columns: Mapping[str, str] = field(default_factory=dict)  # The file's further ones, such as a domain.

    @property
    def pair(self) -> str:
        return f"{self.source_language}-{self.target_language}"

    @property
    def domain(self) -> str:
        return next((value.strip() for name, value in self.columns.items() if name.strip().casefold() == "domain"), "")

    def comparisons(self) -> Iterator[tuple[str, str, bool]]:
        """Each two systems, in alphabetical order, and whether a rater would see the same text from both."""
        shown = {system: as_shown(text) for system, text in self.outputs.items()}
        return ((first, second, shown[first] == shown[second]) for first, second in combinations(sorted(shown), 2))


@dataclass(frozen=True, slots=True)
class Span:
    """An error. Offsets are in code points of the item's text as stored, with `end` after the last one."""

    start: int | None  # None where it has no place, as an omission in ESA.
    end: int | None
    severity: Severity
    category: str = ""  # MQM's, such as Accuracy/Mistranslation.
    in_source: bool = False  # MQM marks what was omitted in the source.


@dataclass(frozen=True, slots=True)
class Assessment:
    """Of one output."""

    spans: tuple[Span, ...] = ()
    score: float | None = None  # ESA's, from 0 to 100.


@dataclass(frozen=True, slots=True)
class Vote:
    """A rater's answer to one task. In ESA and MQM it has assessments and no choice, and perhaps no second system."""

    id: str
    item: str
    rater: str
    rater_name: str
    system_a: str
    system_b: str
    choice: Choice | Literal[""]
    kind: VoteKind = "first"
    blind: bool = True
    damaged_side: Side | Literal[""] = ""  # In a check, both sides name one system, and this side shows the copy.
    damaged_text: str = ""
    tags_a: tuple[str, ...] = ()
    tags_b: tuple[str, ...] = ()
    comment: str = ""
    seconds: float | None = None
    time: str = ""
    screen: str = ""  # In WMT's files, the ranking that this comparison was taken from.
    assessment_a: Assessment | None = None
    assessment_b: Assessment | None = None

    @property
    def winner(self) -> str | None:
        return self.system_a if self.choice == "a" else self.system_b if self.choice == "b" else None

    @property
    def comparison(self) -> tuple[str, str, str]:
        """The same whichever side each system was on."""
        return self.item, min(self.system_a, self.system_b), max(self.system_a, self.system_b)


@dataclass(frozen=True)
class Contents:
    study: Study
    items: Sequence[Item]
    votes: Sequence[Vote] = ()


def as_shown(text: str) -> str:
    """Without the habits of spacing and encoding that a reader cannot see, but that would tell systems apart."""
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())
    return "\n".join(lines).strip()


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
