"""What slow work tells the page and the terminal about itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Progress:
    label: str
    done: int = 0
    total: int | None = None  # None where the work cannot be measured.
    unit: Literal["bytes", "sentences", "directions", "files"] = "sentences"

    @property
    def amount(self) -> str:
        if self.total is None:
            return ""
        if self.unit == "bytes":
            return f"{self.done / 1e6:,.0f} of {self.total / 1e6:,.0f} MB"
        return f"{self.done:,} of {self.total:,} {self.unit}"


Report = Callable[[Progress], None]


def silent(_: Progress) -> None:
    """The report of a caller who does not watch."""
