"""Which pieces a converted model keeps in its output layer, the largest part of a decoder step.

OPUS-MT learnt to write the pieces of target.spm alone, and spells names with them. Some two fifths of its
vocabulary are pieces that it only ever reads. A fine-tuned model may differ, so each model is asked first.
"""

from itertools import cycle
from pathlib import Path
from typing import Any

import regex
import torch
from sentencepiece import SentencePieceProcessor
from transformers import GenerationConfig

from translator.models.tokenizer import END, PAD, TARGET_TOKEN, WORD_START, Tokenizer

_PART_OF_A_NAME = regex.compile(r"▁?\p{Lu}[\p{L}\p{M}]*|[\p{Ll}\p{M}]+")
_PROBES, _PROBE_STEPS = 24, 6


def unwritten_pieces(model: Any, checkpoint: Path) -> set[str]:
    """Those that only the source side has. All characters stay, so that any word can still be spelt."""
    tokenizer = Tokenizer(checkpoint)
    known = tokenizer.vocabulary
    source, target = (_pieces(checkpoint / name) for name in ("source.spm", "target.spm"))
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
    written = _written(model, known, [*capitalised[:_PROBES], *ordinary[:_PROBES]]) if only_read else set()
    if not written.isdisjoint(ordinary):
        return set()
    return set(only_read if written.isdisjoint(of_names) else ordinary)


def _pieces(path: Path) -> list[str]:
    """The commonest first."""
    side = SentencePieceProcessor(model_proto=path.read_bytes())
    pieces: list[str] = side.id_to_piece(list(range(len(side))))
    return pieces


def _written(model: Any, ids: dict[str, int], probes: list[str]) -> set[str]:
    """What the model writes when it is given each of these alone."""
    if not probes:
        return set()
    tokens = [[piece] for piece in ids if TARGET_TOKEN.fullmatch(piece)] or [[]]
    rows = [[ids[piece] for piece in (*token, probe, END)] for probe, token in zip(probes, cycle(tokens))]
    model.generation_config = GenerationConfig(
        max_new_tokens=_PROBE_STEPS, decoder_start_token_id=ids[PAD], pad_token_id=ids[PAD], eos_token_id=ids[END]
    )
    inputs = torch.tensor(rows)
    outputs = set(model.generate(inputs, attention_mask=torch.ones_like(inputs)).flatten().tolist())
    return {piece for piece, index in ids.items() if index in outputs}
