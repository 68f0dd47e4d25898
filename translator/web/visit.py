"""What the server remembers about one open page, in memory only."""

from dataclasses import dataclass, field

from translator.evaluation.studies.quick_votes import Ballot
from translator.planning import RouteChoice
from translator.reading import Job
from translator.results import Translation
from translator.routing.routes import RouteKind

DETECT = "auto"
Choices = dict[RouteKind, RouteChoice]


@dataclass(frozen=True)
class Form:
    text: str
    source: str
    target: str


@dataclass(frozen=True)
class OpenBallot:
    ballot: Ballot
    titles: tuple[str, str]  # Of A and B.
    question: str  # The HTML before the vote, and after it.
    reveal: str


@dataclass
class Run:
    """One press of Translate, and what it has put on the page."""

    number: int = 0  # The browser counts, since its requests can arrive in any order.
    is_typed: bool = False  # By a pause in typing, not by the person.
    is_blind: bool = False
    visitor: str = ""
    job: Job | None = None
    shown: dict[RouteKind, Translation] = field(default_factory=dict)
    best: Translation | None = None  # The recommended one of those.
    ballot: OpenBallot | None = None


@dataclass
class Visit:
    run: Run = field(default_factory=Run)
    sending: set[int] = field(default_factory=set)  # The runs that have a view on its way to the browser.
    has_columns: bool = False  # Under their labels. They can stay until there are new ones.
    chosen: dict[tuple[str | None, str], Choices] = field(default_factory=dict)
    placed: str | None = None  # The text that a swap or an example last put in the box.
    displaced: Form | None = None  # The person's own text, which that pushed out.
    swapped_to: Form | None = None  # What a swap made of it.

    def choices(self, job: Job) -> Choices:
        """The models that the person chose for this job's pair."""
        return self.chosen.setdefault((job.source.language, job.target), {})

    def choose(self, slot: RouteKind, choice: RouteChoice | None) -> None:
        job, shown = self.run.job, self.run.shown
        if not job:
            return
        choices = self.choices(job)
        if choice is None or not any(choice.models):
            choices.pop(slot, None)
            return
        choices[slot] = choice
        # A second model is compared with what is on the page, so that must stay as it is.
        if choice.kind != slot and choice.kind in shown:
            choices[choice.kind] = RouteChoice(choice.kind, tuple(step.model for step in shown[choice.kind].steps))

    def replace(self, old: Form, new: Form) -> Form:
        if old.text.strip() and old.text not in (self.placed, new.text):
            self.displaced = old
        self.placed = new.text
        return new
