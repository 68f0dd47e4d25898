"""Finds the decoder layers whose cross-attention follows the words. They differ by model, and a wrong one is useless.

Upper layers look at the source of the piece that they are about to write, and lower ones at the source of the piece
that they have just been given (Chen et al., 2020). The best of each kind are used together.
"""

import random
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from translator.engine.backend import Backend, Floats
from translator.engine.batches import search_all
from translator.models.families.tokenizer import Tokenizer
from translator.models.samples import greedy_searches, readable_sentences

LAYERS_FILE = "attention.json"
_NUMBERS = ("7", "8", "12", "30", "45", "60")


class AligningLayers(BaseModel, frozen=True):
    format: int = 1
    writing: int
    reading: int
    writing_share: float

    def weights(self, attention: Floats) -> Floats:
        """For each piece of a translation, from the attention of all its steps, with that for the end mark."""
        share = np.float32(self.writing_share)
        return share * attention[:-1, self.writing] + (1 - share) * attention[1:, self.reading]


def find_layers(backend: Backend, tokenizer: Tokenizer) -> AligningLayers:
    """A piece that the model copies has a known source, so its sentences are strewn with numbers."""
    chance = random.Random(0)
    texts = [_with_numbers(text, chance) for text in readable_sentences(tokenizer) * 2]
    searches, merits = greedy_searches(backend, tokenizer, texts, with_attention=True), []
    for text, search, (best, *_) in zip(texts, searches, search_all(backend, searches), strict=True):
        source = tokenizer.encode_source(text)[1 - len(search.source) :]
        written = [tokenizer.target_pieces[piece] for piece in best.pieces[:-1]]
        assert best.attention is not None
        on_text = best.attention[:, :, -1 - len(source) : -1]
        views, layers = np.stack([on_text[:-1], on_text[1:]]), on_text.shape[1]
        for column, piece in enumerate(source):
            if source.count(piece) == written.count(piece) == 1 and piece[-1].isalnum():
                row = views[:, written.index(piece)]
                merits.append(row[..., column] / (row.sum(axis=-1) + views[..., column].sum(axis=1) + 1e-9))
    if not merits:  # In most models, this one is good.
        return AligningLayers(writing=max(0, layers - 2), reading=0, writing_share=1)
    writing, reading = np.mean(merits, axis=0) ** 2 + 1e-9
    share = float(writing.max() / (writing.max() + reading.max()))
    return AligningLayers(writing=int(writing.argmax()), reading=int(reading.argmax()), writing_share=round(share, 2))


def stored_layers(folder: Path) -> AligningLayers | None:
    path = folder / LAYERS_FILE
    return AligningLayers.model_validate_json(path.read_bytes()) if path.is_file() else None


def _with_numbers(text: str, chance: random.Random) -> str:
    words = text.split() if " " in text else list(text)
    for number in chance.sample(_NUMBERS, 3):
        words.insert(chance.randrange(1, len(words)), number)
    return (" " if " " in text else "").join(words)
