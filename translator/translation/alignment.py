"""Where a model looks in a source while it reads a translation of it."""

import re
from collections.abc import Callable
from itertools import accumulate, pairwise

from translator.engine.workers import Task
from translator.models.families.tokenizer import WORD_START
from translator.models.loaded import LoadedModel
from translator.routing.routes import Step
from translator.text.rounds import Alignment, Pairing


def align(model: LoadedModel, step: Step, pairing: Pairing) -> Task[Alignment | None]:
    """One pass, without a search, so it also serves a translation that was mended or made in parts."""
    source, source_spans = located(pairing.source, model.tokenizer.encode_source)
    target, target_spans = located(pairing.translation, model.tokenizer.encode_target)
    if not (source and target and (request := model.attend(step, source, target))):
        return None
    ((read,),) = yield [request]
    weights = model.aligning_layers().weights(read.attention)
    return Alignment(source_spans, target_spans, weights[:, -1 - len(source) : -1])


def located(text: str, encode: Callable[[str], list[str]]) -> tuple[list[str], list[tuple[int, int]]]:
    """Pieces share out their word by their lengths, since normalising may have changed its characters."""
    pieces, spans = list[str](), list[tuple[int, int]]()
    for word in re.finditer(r"\S+", text):
        own = encode(word[0])
        ends = [0, *accumulate(map(_length, own))]
        scale = len(word[0]) / max(1, ends[-1])
        pieces += own
        spans += pairwise(word.start() + round(end * scale) for end in ends)
    return pieces, spans


def _length(piece: str) -> int:
    return 1 if piece in ("<unk>", "[UNK]") else len(piece.removeprefix(WORD_START).removeprefix("##"))
