"""What a contrastive set shows of each system. It imports no SciPy, so that the server need not wait for that."""

from dataclasses import asdict, dataclass, field
from typing import Any

from translator.evaluation.records import MadeBy


@dataclass(frozen=True)
class Estimate:
    """A share, with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Tally:
    sentences: int
    right: int
    wrong: int
    both: int
    neither: int
    accuracy: Estimate | None  # Right, of the right and the wrong. None where there are none.
    right_of_all: Estimate | None


@dataclass(frozen=True)
class PairedTest:
    """On the sentences where both systems' outputs match exactly one variant."""

    against: str
    sentences: int
    rows: int
    wins: int  # Sentences that this system has right, and the other wrong.
    losses: int
    p_value: float | None  # None where the rows are too few.


@dataclass(frozen=True)
class RouteAccuracy:
    source: str
    target: str
    route: str  # Direct, bridged, or the name of a file's system.
    overall: Tally
    variants: dict[str, Tally]  # By the variant that was wanted.
    is_source_marked: bool  # If not, the variants have one source, and their tallies show which the system prefers.
    test: PairedTest | None  # None for the pair's first system.
    made_by: MadeBy

    def to_dict(self) -> dict[str, Any]:
        own = asdict(self)
        overall, made_by = own.pop("overall"), own.pop("made_by")
        return {**{key: own.pop(key) for key in ("source", "target", "route")}, **overall, **own, **made_by}


@dataclass
class ContrastiveEvaluation:
    test_set: str
    rows: list[RouteAccuracy] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
