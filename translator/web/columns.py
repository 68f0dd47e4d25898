"""What the two columns run, and which other models each one offers."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from translator.models.library import Library
from translator.planning import Plan, RouteChoice
from translator.results import Sentence, Translation
from translator.routing.catalogue import Score
from translator.routing.routes import ROUTE_KINDS, ROUTE_TITLES, RouteKind, Step, legs
from translator.running import RouteState, Translating
from translator.service import Translator

_TEST_SET_NAMES = {"flores": "FLORES", "tatoeba": "Tatoeba", "jw300": "religious text", "bible": "the Bible"}


@dataclass(frozen=True)
class Option:
    label: str
    choice: RouteChoice
    is_selected: bool = False

    @property
    def value(self) -> str:
        return json.dumps(vars(self.choice))


@dataclass(frozen=True)
class StepView:
    step: Step
    score: str | None
    test_set: str | None
    options: list[Option]


@dataclass(frozen=True)
class Column:
    slot: RouteKind  # Its place on the page. A second model's column runs the other kind of route.
    title: str
    state: RouteState | None  # None where it runs nothing.
    steps: Sequence[StepView] = ()
    reason: str | None = None  # Why the route of this place does not exist.
    offers: Sequence[Option] = ()

    @property
    def translation(self) -> Translation | None:
        return self.state.translations[0] if self.state and self.state.translations else None

    @property
    def is_working(self) -> bool:
        return bool(self.state and not self.state.is_finished)

    def sentences(self, count: int) -> Sequence[Sentence | None]:
        if self.translation:
            return self.translation.sentences
        progress = self.state and self.state.progress
        return [progress.ready.get(place) if isinstance(progress, Translating) else None for place in range(count)]


def column_choices(plan: Plan, chosen: Mapping[RouteKind, RouteChoice]) -> dict[RouteKind, RouteChoice]:
    """What each column runs: the person's choice, else its own route if that exists."""
    ranked = plan.ranked()
    existing = {kind: RouteChoice(kind) for kind in ROUTE_KINDS if getattr(ranked, kind)}
    return {**existing, **chosen}


class ColumnBuilder:
    def __init__(self, translator: Translator, plan: Plan, choices: Mapping[RouteKind, RouteChoice]) -> None:
        self._library, self._plan, self._choices = translator.library, plan, choices
        self._ranked = plan.ranked()
        pairs = {pair for kind in ROUTE_KINDS for pair in legs(kind, plan.source, plan.target)}
        self._candidates = {pair: translator.planner.candidates(*pair) for pair in pairs}
        self._labels: dict[Step, str] = {}

    def build(self, states: Mapping[RouteKind, RouteState]) -> list[Column]:
        for step in (step for route in tuple(self._plan.resolved.values()) for step in route.steps):
            self._labels.pop(step, None)  # It may have been downloaded since.
        return [self._column(slot, states) for slot in ROUTE_KINDS]

    def _column(self, slot: RouteKind, states: Mapping[RouteKind, RouteState]) -> Column:
        reason = None if getattr(self._ranked, slot) else self._plan.why_missing(slot)
        if slot not in self._choices:
            return Column(slot, ROUTE_TITLES[slot], None, reason=reason, offers=self._offers(slot, states))
        choice, steps = self._choices[slot], self._steps(slot, states)
        title = ROUTE_TITLES[slot] if choice.kind == slot else "Second model"
        views = [self._step_view(slot, choice, index, step) for index, step in enumerate(steps)]
        return Column(slot, title, states.get(slot, RouteState()), views, reason)

    def _steps(self, slot: RouteKind, states: Mapping[RouteKind, RouteState]) -> list[Step]:
        """The steps that made the result, or until there is one, those that are expected to."""
        if (state := states.get(slot)) and state.translations:
            return list(state.translations[0].steps)
        choice = self._choices[slot]
        if resolved := self._plan.resolved.get(choice):
            return list(resolved.steps)
        ranked = getattr(self._ranked, choice.kind)
        steps = []
        for index, pair in enumerate(legs(choice.kind, self._plan.source, self._plan.target)):
            if index < len(choice.models) and (name := choice.models[index]):
                steps += [step for step in self._candidates[pair] if step.model == name]
            elif ranked:
                steps.append(ranked.steps[index])
        return steps

    def _step_view(self, slot: RouteKind, choice: RouteChoice, index: int, step: Step) -> StepView:
        options = [
            Option(self._label(other), _with_model(choice, index, other.model), other == step)
            for other in dict.fromkeys([*self._candidates[step.source, step.target], step])
        ]
        if any(choice.models[index : index + 1]) and choice.kind == slot:
            options.append(Option("Choose automatically", _with_model(choice, index, None)))
        score = self._library.catalogue.headline_score(step.model, step.source, step.target)
        return StepView(step, _describe(score) if score else None, score.test_set if score else None, options)

    def _offers(self, slot: RouteKind, states: Mapping[RouteKind, RouteState]) -> list[Option]:
        """Second models for the route that does exist. The first is the suggestion: bilingual against group."""
        other: RouteKind = "bridged" if slot == "direct" else "direct"
        if other not in self._choices:
            return []
        ranked = []
        if slot == "direct":  # The user's own models, which do not run unasked.
            own = self._candidates[self._plan.source, self._plan.target]
            ranked += [((False, False, False), Option(self._label(s), RouteChoice(slot, (s.model,)))) for s in own]
        steps = self._steps(other, states)
        in_use = RouteChoice(self._choices[other].kind, tuple(step.model for step in steps))
        for index, step in enumerate(steps):
            place = f"{step.source} → {step.target}: " if len(steps) > 1 else ""
            for rival in self._candidates[step.source, step.target]:
                if rival != step:
                    card = rival.card
                    rank = (card.origin == "starter", rival.weakness is not None, card.is_group == step.card.is_group)
                    ranked.append((rank, Option(place + self._label(rival), _with_model(in_use, index, rival.model))))
        return [option for _, option in sorted(ranked, key=lambda item: item[0])]

    def _label(self, step: Step) -> str:
        """Each asks the disk, so they are kept from view to view."""
        if step not in self._labels:
            self._labels[step] = model_label(self._library, step)
        return self._labels[step]


def model_label(library: Library, step: Step) -> str:
    card = step.card
    kind = {"own": "yours", "starter": "small, packaged"}.get(card.origin, "group" if card.is_group else "bilingual")
    traits = [kind, card.size != "base" and card.size, step.weakness and "weak"]
    traits.append(not library.is_on_disk(card) and "to download")
    return f"{card.name} ({', '.join(str(trait) for trait in traits if trait)})"


def _with_model(choice: RouteChoice, index: int, model: str | None) -> RouteChoice:
    models = [*choice.models, *[None] * (index + 1 - len(choice.models))]
    models[index] = model
    return RouteChoice(choice.kind, tuple(models))


def _describe(score: Score) -> str:
    names = (name for start, name in _TEST_SET_NAMES.items() if score.test_set.startswith(start))
    figure = f"chrF {score.chrf:.1f}" if score.chrf is not None else f"BLEU {score.bleu}"
    return f"{figure} on {next(names, score.test_set)}"
