"""A closer look at one translated sentence: which words belong together, and what else could follow a word."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import regex

from translator.engine.search import Decoded
from translator.engine.workers import Task
from translator.models.loaded import LoadedModel
from translator.progress import silent
from translator.routing.routes import Step
from translator.text.layout import BESIDE, BLOCK, OPENER, WORD, mask, prose_of
from translator.text.links import Extent, link, words_of
from translator.text.rounds import together
from translator.translation.sentence import answered
from translator.translation.workspace import Workspace

_NOT_PROSE = regex.compile(f"[{WORD}{OPENER}{BESIDE}{BLOCK}]")
_LEAST_LINK, _NEARLY_AS_STRONG = 0.12, 0.8
_FIRST_PIECES, _ENDINGS, _PIECES_AHEAD = 8, 2, 4
_MOST_WORDS, _MOST_NATS_BEHIND = 6, 9.0


@dataclass(frozen=True)
class Word:
    start: int
    end: int
    sources: tuple[int, ...]  # The source's words that it comes from, by their numbers.


class Inspector:
    def __init__(self, space: Workspace) -> None:
        self._space = space

    def counterparts(self, steps: Sequence[Step], texts: Sequence[str]) -> list[list[Word]]:
        """The words of each of `texts`, which are a source and what each step made of it."""
        proses = [_NOT_PROSE.sub(" ", mask(text)) for text in texts]
        with ExitStack() as in_use:
            models = [in_use.enter_context(self._space.open(step, silent)) for step in steps]
            links = self._space.scheduler.finish(map(_linked, models, steps, pairwise(proses)))
        words = [[Word(*extent, (number,)) for number, extent in enumerate(words_of(proses[0]))]]
        for prose, own in zip(proses[1:], links, strict=True):
            sources = (
                sorted({source for earlier in linked for source in words[-1][earlier].sources}) for linked in own
            )
            words.append([Word(*extent, tuple(found)) for extent, found in zip(words_of(prose), sources, strict=True)])
        return words

    def next_words(self, step: Step, source: str, prefix: str) -> list[str]:
        """What the model would write after `prefix`, the likeliest first. `source` is what that step reads."""
        with self._space.open(step, silent) as model:
            return self._space.scheduler.finish([_next_words(model, step, prose_of(source).strip(), prefix)])[0]


def _linked(model: LoadedModel, step: Step, pair: tuple[str, str]) -> Task[list[set[int]]]:
    """For each word of the translation, those of its source that it hangs on most, or that hang most on it."""
    sources, words = map(words_of, pair)
    links = (yield from answered(model, step, link(*pair, {}))) if sources and words else None
    if not links:
        return [set() for _ in words]
    rows: dict[Extent, int] = {extent: row for row, extent in enumerate(links.units)}
    weights = np.array([links.to(*extent) for extent in sources]).T[[rows[extent] for extent in words]]
    is_linked = (weights >= _NEARLY_AS_STRONG * weights.max(axis=1, keepdims=True)) | (weights == weights.max(axis=0))
    return [set(np.flatnonzero(row).tolist()) for row in is_linked & (weights >= _LEAST_LINK)]


def _next_words(model: LoadedModel, step: Step, source: str, prefix: str) -> Task[list[str]]:
    """A beam over whole words would have the same one many times, so each likely first piece is completed apart."""
    given = model.target(prose_of(prefix).strip())
    if not model.fits(step, source) or len(given) + _PIECES_AHEAD + 4 > model.positions:
        return []

    def glance(begun: tuple[int, ...], ahead: int, count: int) -> Task[list[Decoded]]:
        (found,) = yield [model.glance(step, source, begun, ahead=ahead, count=count)]
        return list(found)

    firsts = yield from glance(given, 1, _FIRST_PIECES)
    beams = yield from together(glance(own.pieces, _PIECES_AHEAD, _ENDINGS) for own in firsts if not own.is_complete)
    written, likelihoods = len(model.text(Decoded(given, (), False))), dict[str, float]()
    for own in (own for beam in beams for own in beam):
        text = model.text(own)
        word = next((extent for extent in words_of(text) if extent[1] > written), None)
        # It must be a new word, and not more of the last one; and a whole one.
        if word and not text[written : word[0]].strip() and word[0] >= written and (own.is_complete or text[word[1] :]):
            likelihoods.setdefault(text[slice(*word)], own.log_probs[len(given)])
    best = max(likelihoods.values(), default=0)
    return [word for word, likelihood in likelihoods.items() if likelihood > best - _MOST_NATS_BEHIND][:_MOST_WORDS]
