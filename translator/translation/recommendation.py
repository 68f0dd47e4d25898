"""Chooses among the routes' versions of one sentence, and says why."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from translator.engine.workers import Task
from translator.models.loaded import LoadedModel
from translator.results import Sentence
from translator.routing.routes import Route, Step, handicaps
from translator.text.characters import weight
from translator.text.gender import Contrast, Gender, contrast_in_gender, gender_in
from translator.text.politeness import Address, is_contrary, may_address, shows
from translator.text.rounds import together
from translator.translation.sentence import surprise_at
from translator.translation.workspace import Workspace

# A version's merit, in log-odds of being the better. Fitted on validation data of ten set-ups of models.
_OWN, _ALL_STEPS, _RIVALS = 1.4, 0.8, 0.7  # On the logarithms of surprises.
_LENGTH = 2.0  # On the logarithm of its length, since models favour the version that leaves something out.
_WEAK = 1.0
_LEAST_SURPRISE = 0.03
_CLOSE = 0.3  # Within this, the choice was right about as often as a coin.
Judges = Mapping[Step, LoadedModel]


@dataclass(frozen=True)
class Row:
    """One sentence by each route."""

    routes: Sequence[Route]
    sentences: Sequence[Sentence]
    address: Address | None  # That its translation should have.

    @property
    def are_same(self) -> bool:
        return len({sentence.text for sentence in self.sentences}) == 1

    @property
    def languages(self) -> tuple[str, str]:
        return self.routes[0].steps[0].source, self.routes[0].steps[-1].target

    @property
    def all_address(self) -> bool:
        is_told = self.address and shows(self.sentences[0].source, self.languages[0], self.address)
        return bool(is_told) or all(
            own.readdressed or may_address(own.text, self.languages[1]) for own in self.sentences
        )

    @cached_property
    def gender(self) -> Gender | None:
        return gender_in(self.sentences[0].source, self.languages[0])

    @cached_property
    def contrast_in_gender(self) -> Contrast | None:
        return contrast_in_gender(self.sentences[0].text, self.sentences[-1].text, self.languages[1], self.gender)


class Choice(NamedTuple):
    route: int
    reason: str | None  # None where it is too close to call.


def shortlist(row: Row) -> tuple[list[int], str | None]:
    """The routes that no rule tells apart, and the rule by which the others lost."""
    left, reason = list(range(len(row.sentences))), None
    if row.are_same or row.sentences[0].language:  # These models cannot judge another language's sentence.
        return [min(left, key=lambda route: bool(row.sentences[route].warnings))], None
    target, texts = row.languages[1], [sentence.text for sentence in row.sentences]
    gender, contrast = row.gender, row.contrast_in_gender
    genders = dict(zip((texts[0], texts[-1]), contrast.genders, strict=True)) if contrast else {}
    rules: dict[str, Sequence[int]] = {
        "The other version failed a check": [bool(sentence.warnings) for sentence in row.sentences],
        "The other route has a weaker model": handicaps(row.routes),
        f"Keeps the {row.address} address": [
            # Or it is the only one to address anyone, and did so wrongly: then it has misread its source.
            is_contrary(own.text, target, row.address) or bool(own.readdressed and not row.all_address)
            for own in row.sentences
        ],
        f"Keeps the source's {gender}": [bool(gender) and genders.get(text, gender) != gender for text in texts],
    }
    for rule, faults in rules.items():
        soundest = [route for route in left if faults[route] == min(faults[other] for other in left)]
        left, reason = soundest, rule if soundest != left else reason
    return left, reason


def choose(row: Row, among: Sequence[int], judges: Judges, space: Workspace) -> Task[Choice]:
    """The earlier route wins a tie."""
    surprises = yield from rivals_surprises(row, judges, space)
    merits = merits_of(row, surprises)
    best, second, *_ = sorted(among, key=lambda route: -merits[route])
    if not merits[best] - merits[second] >= _CLOSE:
        return Choice(best, None)
    own, other = (row.sentences[route] for route in (best, second))
    if other.surprises and (surprises[best] or math.inf) < other.surprises[-1]:
        return Choice(best, "Both models prefer it")
    is_surer = sum(own.surprises) < sum(other.surprises) or not other.surprises
    return Choice(best, "Its model is surer" if is_surer else "The other may leave something out")


def rivals_surprises(row: Row, judges: Judges, space: Workspace) -> Task[list[float | None]]:
    """For each version, that of the next route's last model, given what that model read. None if it cannot judge."""
    rivals = [(route + 1) % len(row.routes) for route in range(len(row.routes))]
    if row.are_same:
        return [next(reversed(row.sentences[rival].surprises), None) for rival in rivals]
    tasks = []
    for sentence, rival in zip(row.sentences, rivals, strict=True):
        step, theirs, text = row.routes[rival].steps[-1], row.sentences[rival].marked, sentence.marked.text
        read, scope = theirs.intermediate or theirs.source, (judges[step].version, step.source, step.target)
        tasks.append(space.cached(scope, repr((read, text)), surprise_at(judges[step], step, read, text)))
    return (yield from together(tasks))


def merits_of(row: Row, rivals: Sequence[float | None]) -> list[float]:
    lengths = [math.log(weight(sentence.marked.text) + 1) for sentence in row.sentences]
    is_fair = None not in rivals  # Else each goes by its own model alone.

    def merit(route: int) -> float:
        if not (own := row.sentences[route].surprises):
            return -math.inf
        rival = rivals[route] or 0 if is_fair else own[-1]
        belief = _OWN * sureness(own[-1]) + _ALL_STEPS * sureness(sum(own)) + _RIVALS * sureness(rival)
        return belief + _LENGTH * (lengths[route] - sum(lengths) / len(lengths)) - _WEAK * row.routes[route].is_weak

    return list(map(merit, range(len(lengths))))


def sureness(surprise: float) -> float:
    return -math.log(surprise + _LEAST_SURPRISE)
