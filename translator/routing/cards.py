"""What routing knows about a model, and how a model spells a target language."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from translator.languages import ALIASES, base_language, macrolanguage, region_of, script_of, tag_of_code

Origin = Literal["catalogue", "own", "starter"]


@dataclass(frozen=True)
class ModelCard:
    id: str
    source_codes: tuple[str, ...] = field(repr=False)  # In the model's own spelling.
    target_codes: tuple[str, ...] = field(repr=False)
    needs_token: bool
    origin: Origin = "catalogue"
    size: str = "base"
    weakness: str | None = None  # Why it comes last, as the end of a sentence.

    @property
    def name(self) -> str:
        return short_name(self.id)

    @cached_property
    def sources(self) -> frozenset[str]:
        return languages_of(self.source_codes)

    @cached_property
    def targets(self) -> frozenset[str]:
        return languages_of(self.target_codes)

    @cached_property
    def is_group(self) -> bool:
        """Several varieties of one language, as in `opus-mt-en-zh`, do not make a group."""
        return any(len({macrolanguage(tag) for tag in side}) > 1 for side in (self.sources, self.targets))

    def translates(self, source: str, target: str) -> bool:
        return base_language(source) in self.sources and base_language(target) in self.targets

    def spelling(self, target: str) -> str:
        """The model's code that comes closest to `target`, a language that it has."""
        return min(self._spellings[base_language(target)], key=lambda code: _distance(code, target))

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        by_language: dict[str, list[str]] = {}
        for code in self.target_codes:
            by_language.setdefault(base_language(tag_of_code(code)), []).append(code)
        return by_language

    def token(self, target: str) -> str | None:
        return f">>{self.spelling(target)}<<" if self.needs_token else None

    def writes_variety(self, target: str) -> bool:
        """Whether the model has the script or region that `target` asks for, if it asks for any."""
        if target == base_language(target):
            return True
        language, written = base_language(target), tag_of_code(self.spelling(target))
        if script_of(target) != script_of(language):
            return script_of(written) == script_of(target)
        return region_of(target) in (None, region_of(written))


def short_name(model_id: str) -> str:
    return model_id.rpartition("/")[2]


def languages_of(codes: Iterable[str]) -> frozenset[str]:
    return frozenset(base_language(tag_of_code(code)) for code in codes)


def _distance(code: str, target: str) -> tuple[bool, int, bool, bool, bool]:
    tag = tag_of_code(code)
    region = 0 if region_of(tag) == region_of(target) else 1 if region_of(tag) is None else 2
    # A bare Chinese label mixes both scripts; elsewhere the bare label has the most data.
    wants_qualifier = script_of(target) in {"Hans", "Hant"}
    is_odd = code.lower() in ALIASES or code.startswith("fil")
    return script_of(tag) != script_of(target), region, ("_" in code) != wants_qualifier, is_odd, code.islower()
