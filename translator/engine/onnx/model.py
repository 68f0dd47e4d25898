"""A converted model's two graphs, and the tables that are looked up outside them."""

from pathlib import Path

import numpy as np

from translator.engine.backend import Floats, Integers
from translator.engine.onnx.networks import cache_type, decoder_session, encoder_session
from translator.engine.onnx.weights import Weights


class Model:
    def __init__(self, folder: Path, threads: int) -> None:
        weights = Weights(folder)
        self.architecture = weights.architecture
        self.encoder, self.decoder = encoder_session(weights, threads), decoder_session(weights, threads)
        self._tables = {name: weights.array(name) for name in weights}
        self._head = "head" if "head.weight" in weights else "embedding"
        self.output_pieces: Integers = self._tables["output.pieces"]
        self.is_in_output = np.zeros(len(self._tables[f"{self._head}.weight"]), bool)
        self.is_in_output[self.output_pieces] = True
        self.attention_width: int = weights["decoder.0.cross.q.weight"].shape[1]
        self.cache_type = cache_type(weights)
        self.has_distances = "decoder.distances" in weights

    def embed(self, stack: str, pieces: Integers, positions: Integers) -> Floats:
        states = self._rows("embedding", pieces) * np.float32(self.architecture.embedding_scale)
        return states if self.has_distances else states + self._tables[f"{stack}.positions"][positions]

    def distance_bias(self, stack: str, distances: Integers) -> Floats:
        """By head, for keys that lie so far after their queries."""
        table = self._tables[f"{stack}.distances"]
        bias: Floats = table.take(distances + table.shape[1] // 2, axis=1, mode="clip")
        return bias

    def logits(self, hidden: Floats, pieces: Integers) -> Floats:
        """Of one piece for each row, whether or not the output layer has it."""
        logits: Floats = (hidden * self._rows(self._head, pieces)).sum(axis=1)
        return logits + self._tables["head.bias"][pieces] if "head.bias" in self._tables else logits

    def _rows(self, table: str, pieces: Integers) -> Floats:
        rows: Floats = self._tables[f"{table}.weight"][pieces]
        return rows if (scale := self._tables.get(f"{table}.scale")) is None else rows * scale[pieces][:, None]
