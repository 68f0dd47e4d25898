"""What routing knows about a model, and how a model spells a target language."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from translator.languages import (
    ALIASES,
    ENGLISH,
    base_language,
    language_name,
    macrolanguage,
    region_of,
    script_of,
    tag_of_code,
)

Origin = Literal["catalogue", "own", "starter"]
MARIAN_TOKEN = ">>{target}<<"
_OPUS_MT = "Helsinki-NLP/"


@dataclass(frozen=True)
class ModelCard:
    id: str
    source_codes: tuple[str, ...] = field(repr=False)  # In the model's own spelling.
    target_codes: tuple[str, ...] = field(repr=False)
    token_form: str | None  # How it is told its target: by the code, or by the languages' English names.
    origin: Origin = "catalogue"
    size: str = "base"
    weakness: str | None = None  # Why it comes last, as the end of a sentence.
    family: str = "marian"
    pairs: frozenset[tuple[str, str]] = field(default=frozenset(), repr=False)  # Where it does not serve them all.
    weak_pairs: frozenset[tuple[str, str]] = field(default=frozenset(), repr=False)
    # Those of the weak pairs that are weak on news too.
    poor_pairs: frozenset[tuple[str, str]] = field(default=frozenset(), repr=False)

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

    def targets_from(self, source: str) -> frozenset[str]:
        language = base_language(source)
        if self.pairs:
            return frozenset(target for start, target in self.pairs if start == language)
        return self.targets if language in self.sources else frozenset()

    def translates(self, source: str, target: str) -> bool:
        return base_language(target) in self.targets_from(source)

    def weakness_for(self, source: str, target: str) -> str | None:
        is_weak = (base_language(source), base_language(target)) in self.weak_pairs
        return "scores low, most of all on short everyday sentences" if is_weak else self.weakness

    def spelling(self, language: str) -> str:
        """The model's code that comes closest to `language`, a target that it has."""
        return min(self._spellings[base_language(language)], key=lambda code: _distance(code, language))

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        by_language: dict[str, list[str]] = {}
        for code in self.target_codes:
            by_language.setdefault(base_language(tag_of_code(code)), []).append(code)
        return by_language

    def token(self, target: str, source: str = ENGLISH) -> str | None:
        if not self.token_form or base_language(target) not in self.targets:
            return None
        source_name, target_name = (language_name(base_language(tag)) for tag in (source, target))
        return self.token_form.format(target=self.spelling(target), source_name=source_name, target_name=target_name)

    def writes_variety(self, target: str) -> bool:
        """Whether the model has the script or region that `target` asks for, if it asks for any."""
        if target == base_language(target):
            return True
        language, written = base_language(target), tag_of_code(self.spelling(target))
        if script_of(target) != script_of(language):
            return script_of(written) == script_of(target)
        return region_of(target) in (None, region_of(written))


def short_name(model_id: str) -> str:
    """OPUS-MT's ids lose their publisher, and a path its folders. Any other model goes by its whole id."""
    return model_id.rpartition("/")[2] if model_id.startswith((_OPUS_MT, "/")) else model_id


def languages_of(codes: Iterable[str]) -> frozenset[str]:
    return frozenset(base_language(tag_of_code(code)) for code in codes)


def _distance(code: str, target: str) -> tuple[bool, int, bool, bool, bool]:
    tag = tag_of_code(code)
    region = 0 if region_of(tag) == region_of(target) else 1 if region_of(tag) is None else 2
    # A bare Chinese label mixes both scripts; elsewhere the bare label has the most data.
    wants_qualifier = script_of(target) in {"Hans", "Hant"}
    is_odd = code.lower() in ALIASES or code.startswith("fil")
    return script_of(tag) != script_of(target), region, ("_" in code) != wants_qualifier, is_odd, code.islower()
