"""The other models and bridges that the columns offer. Each option is a change to the visit."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from translator.comparison import DEFAULT_BRIDGE
from translator.languages import base_language, language_name
from translator.routing.routes import Leg, Step, legs
from translator.service import Translator
from translator.translation.source import SourceText
from translator.web.translate.visit import SECOND, Column, model_key

_TEST_SET_NAMES = {"flores": "FLORES", "tatoeba": "Tatoeba", "jw300": "religious text", "bible": "the Bible"}


@dataclass(frozen=True)
class Option:
    label: str
    change: dict[str, Any]
    is_selected: bool = False


class Options:
    def __init__(self, translator: Translator, text: SourceText, chosen: Mapping[str, str | None]) -> None:
        self._coverage, self._chosen, self._pair = translator.coverage, chosen, (text.language, text.target)
        self._label = cache(partial(model_label, translator))  # Each looks at the disk.
        self._is_detour = not legs(*self._pair, [DEFAULT_BRIDGE])

    def models(self, column: Column, leg: Leg, step: Step | None) -> list[Option]:
        key = model_key(column.role, leg)
        options = [
            Option(self._label(other, is_in_use=other == step), {"models": {key: other.model}}, other == step)
            for other in dict.fromkeys([*self._coverage.candidates(*leg), *filter(None, [step])])
        ]
        is_chosen = self._chosen.get(key) and column.role != SECOND
        return options + [Option("Choose automatically", {"models": {key: None}})] * bool(is_chosen)

    def score(self, step: Step) -> str | None:
        if not (score := self._coverage.published_score(step.model, step.source, step.target)):
            return None
        names = (name for start, name in _TEST_SET_NAMES.items() if score.test_set.startswith(start))
        figure = f"chrF {score.chrf:.1f}" if score.chrf is not None else f"BLEU {score.bleu}"
        return f"{figure} on {next(names, score.test_set)}"

    def bridges(self, beside: Column, current: str | None = None) -> list[Option]:
        """The first is the suggestion: English, or else a close relative of the end that is not English."""
        source, target = self._pair
        relative = source if base_language(target) == DEFAULT_BRIDGE else target
        languages = self._coverage.bridges(
            source, target, relative, beside.state.steps[0].card if beside.state.steps else None
        )
        first = [DEFAULT_BRIDGE] if DEFAULT_BRIDGE in languages else languages[:1]
        ordered = dict.fromkeys([*first, *sorted([*languages, *filter(None, [current])], key=language_name)])
        return [Option(language_name(via), self._through(via), via == current) for via in ordered]

    def second_models(self, lone: Column) -> list[Option]:
        """The first is the suggestion: the user's own for a missing direct route, else bilingual against group."""
        own = self._coverage.candidates(*self._pair) if lone.route.via else []
        ranked = [
            ((False,) * 3, Option(self._label(s), {"models": {model_key("direct", self._pair): s.model}})) for s in own
        ]
        # The second model is compared with what is on the page, so that must stay as it is.
        kept = {
            model_key(role, (s.source, s.target)): s.model for role in (lone.role, SECOND) for s in lone.state.steps
        }
        for leg, step in zip(lone.legs, lone.state.steps, strict=False):
            place = f"{step.source} → {step.target}: " if lone.route.via else ""
            for rival in (rival for rival in self._coverage.candidates(*leg) if rival != step):
                rank = (
                    rival.card.origin == "starter",
                    rival.weakness is not None,
                    rival.card.is_group == step.card.is_group,
                )
                change = {"models": kept | {model_key(SECOND, leg): rival.model}}
                ranked.append((rank, Option(place + self._label(rival), change)))
        return [option for _, option in sorted(ranked, key=lambda item: item[0])]

    def closing(self, column: Column) -> dict[str, Any] | None:
        """For a column that was opened by taking an offer."""
        if column.role == SECOND:
            return {"models": {model_key(SECOND, leg): None for leg in column.legs}}
        return self._through(None) if column.route.via and self._is_detour else None

    def _through(self, via: str | None) -> dict[str, Any]:
        return {"via": DEFAULT_BRIDGE, "detour": via} if self._is_detour else {"via": via}


def model_label(translator: Translator, step: Step, *, is_in_use: bool = False) -> str:
    card = step.card
    kind = {"own": "yours", "starter": "small, packaged"}.get(card.origin, "group" if card.is_group else "bilingual")
    traits = [kind, card.size != "base" and card.size, step.weakness and "weak"]
    traits.append(not (is_in_use or translator.models.is_on_disk(card)) and "to download")
    return f"{card.name} ({', '.join(str(trait) for trait in traits if trait)})"
