"""Which pieces a converted model keeps in its output layer, the largest part of a decoder step.

OPUS-MT learnt to write the pieces of target.spm alone, and spells names with them. Some two fifths of its
vocabulary are pieces that it only ever reads. A fine-tuned model may differ, so each model is asked first.
"""

from itertools import cycle
from pathlib import Path

import regex

from translator.engine.backend import Backend
from translator.engine.batches import search_all
from translator.engine.search import Search
from translator.models.families.marian import MarianTokenizer
from translator.models.families.tokenizer import END, WORD_START, load_sentencepiece, pieces_of

_PART_OF_A_NAME = regex.compile(r"▁?\p{Lu}[\p{L}\p{M}]*|[\p{Ll}\p{M}]+")
_PROBES, _PROBE_STEPS = 24, 6


def unwritten_pieces(model: Backend, checkpoint: Path) -> set[str]:
    """Those that only the source side has. All characters stay, so that any word can still be spelt."""
    tokenizer = MarianTokenizer(checkpoint)
    known = tokenizer.vocabulary
    source, target = (pieces_of(load_sentencepiece(checkpoint / name)) for name in ("source.spm", "target.spm"))
    staying = {*target, WORD_START}
    only_read = [
        piece
        for piece in source
        if piece in known and piece not in staying and len(piece.removeprefix(WORD_START)) > 1
        if all(character in known for character in piece)
    ]
    of_names = [piece for piece in only_read if _PART_OF_A_NAME.fullmatch(piece)]
    ordinary = [piece for piece in only_read if not _PART_OF_A_NAME.fullmatch(piece)]
    capitalised = [piece for piece in of_names if not piece.islower()]
    written = _written(model, tokenizer, [*capitalised[:_PROBES], *ordinary[:_PROBES]])
    if not written.isdisjoint(ordinary):
        return set()
    return set(only_read if written.isdisjoint(of_names) else ordinary)


def _written(model: Backend, tokenizer: MarianTokenizer, probes: list[str]) -> set[str]:
    """What the model writes when it is given each of these alone."""
    tokens = [[token] for token in tokenizer.tokens] or [[]]
    sources = ([*token, probe, END] for probe, token in zip(probes, cycle(tokens)))
    searches = [Search(tuple(tokenizer.vocabulary[piece] for piece in source), _PROBE_STEPS, 1) for source in sources]
    return {tokenizer.target_pieces[index] for (best,) in search_all(model, searches) for index in best.pieces}
