"""Runs the graphs for the sentences of one batch, which can be of any age.

A sentence has a place in two caches: the keys and values of its source, and those of what it has written. Its
hypotheses share the second. Each new piece takes a slot that no live hypothesis sees any more, so that nothing is
copied when the beam is reordered, and a mask shows each hypothesis its own slots.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from translator.engine.backend import Decoder, Floats, Integers, Pieces, Prediction
from translator.engine.onnx.cache import Cache
from translator.engine.onnx.model import Model
from translator.engine.onnx.runtime import OrtValue
from translator.engine.onnx.weights import NEVER

# Attention sums its keys in vectors. Padding by whole vectors leaves every rounding as it is.
_VECTOR = 8
_LEAST_QUERIES = 2  # For one alone, the matrix library sums in another order.
_SHOWN, _HIDDEN = np.float32(0), np.float32(NEVER)


class OnnxDecoder(Decoder):
    def __init__(self, model: Model) -> None:
        self._model, self._binding = model, model.decoder.io_binding()
        self._arrivals: list[list[Floats]] = []  # Encoded, and not yet in the cache.
        tensors = 2 * model.architecture.decoder_layers
        self._source, self._past = (Cache(tensors, model.attention_width, model.cache_type) for _ in range(2))
        self._bound: list[str] = []  # The outputs that are bound beside the caches. None, once a cache has changed.
        # By place.
        self._lengths = np.zeros(0, np.int64)
        self._slot_positions = np.zeros((0, 0), np.int64)
        # By row.
        self._places, self._positions = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self._sees = np.zeros((0, 0), bool)

    def encode(self, sources: Sequence[Pieces]) -> range:
        model, lengths = self._model, np.array([len(source) for source in sources])
        width = _padded(lengths.max())
        is_piece = np.arange(width) < lengths[:, None]
        places, positions = np.nonzero(is_piece)
        mask = np.where(is_piece, _SHOWN, _HIDDEN)[:, None, None].repeat(width, axis=2)
        if model.has_distances:
            mask = mask + model.distance_bias("encoder", np.arange(width) - np.arange(width)[:, None])
        states = model.embed("encoder", np.fromiter(chain(*sources), np.int64), positions)
        tensors = model.encoder.run(None, {"states": states, "self_mask": mask, **_grid(places, positions, width)})
        ends = lengths.cumsum().tolist()
        self._arrivals += [[rows[start:end] for rows in tensors] for start, end in zip([0, *ends], ends, strict=False)]

        first, count = len(self._places), len(sources)
        self._places = np.concatenate([self._places, len(self._lengths) + np.arange(count)])
        self._positions = np.concatenate([self._positions, np.zeros(count, np.int64)])
        self._lengths = np.concatenate([self._lengths, lengths])
        self._sees = _resized(self._sees, (first + count, self._sees.shape[1]))
        return range(first, first + count)

    def step(self, parents: list[int], pieces: list[int], best: int, *, with_attention: bool = False) -> Prediction:
        self._continue(np.array(parents))
        starts, sentences, ranks = _runs(self._places)
        is_taken = np.logical_or.reduceat(self._sees, starts)
        free = np.argsort(_resized(is_taken, (len(starts), is_taken.shape[1] + ranks.max() + 1)), kind="stable")
        slots = free[sentences, ranks]
        self._fit_slots(max(slots.max(), np.flatnonzero(is_taken.any(axis=0)).max(initial=0)) + 1)
        self._sees[np.arange(len(slots)), slots] = True
        return self._run(np.array(pieces), slots, ranks, best, with_attention)

    def read(self, parents: list[int], targets: list[Pieces], *, with_attention: bool = False) -> Prediction:
        self._continue(np.repeat(parents, [len(target) for target in targets]))
        self._positions = np.concatenate([np.arange(len(target)) for target in targets])
        _, _, slots = _runs(self._places)
        self._fit_slots(slots.max() + 1)
        every = np.arange(self._sees.shape[1])
        self._sees = (every <= slots[:, None]) & (every >= (slots - self._positions)[:, None])
        return self._run(np.fromiter(chain(*targets), np.int64), slots, slots, 1, with_attention)

    def _continue(self, parents: Integers) -> None:
        """Makes rows of these parents. Sentences that have none give their places to the last ones."""
        self._places, self._positions, self._sees = self._places[parents], self._positions[parents], self._sees[parents]
        staying = set(self._places.tolist())
        count, settled = len(staying), self._source.places
        if count == settled and not self._arrivals:
            return
        moves = dict(zip(sorted(set(range(count)) - staying), sorted(staying - set(range(count))), strict=True))
        origins = [moves.get(place, place) for place in range(count)]
        renumbered = np.zeros(len(self._lengths), np.int64)
        renumbered[origins] = np.arange(count)
        self._places, self._lengths = renumbered[self._places], self._lengths[origins]
        self._slot_positions = _resized(self._slot_positions, (len(renumbered), self._past.slots))[origins]

        for cache in (self._source, self._past):
            cache.move({place: origin for place, origin in moves.items() if origin < settled})
        self._source.resize(count, _padded(self._lengths.max()))
        self._past.resize(count, self._past.slots, self._expected_slots())
        source = self._source.array
        for place, origin in enumerate(origins):
            if origin >= settled:
                for tensor, rows in zip(source, self._arrivals[origin - settled], strict=True):
                    tensor[place, : len(rows)] = rows
        self._arrivals, self._bound = [], []

    def _fit_slots(self, needed: int) -> None:
        """The cache also shrinks, so that others do not go on reading the padding of a long sentence that has left."""
        if not self._past.slots - 2 * _VECTOR < needed <= self._past.slots:
            slots = _padded(needed)
            self._past.resize(self._past.places, slots, self._expected_slots())
            self._slot_positions = _resized(self._slot_positions, (self._past.places, slots))
            self._sees, self._bound = _resized(self._sees, (len(self._sees), slots)), []

    def _expected_slots(self) -> int:
        return self._source.slots + 2 * _VECTOR

    def _run(self, pieces: Integers, slots: Integers, ranks: Integers, best: int, with_attention: bool) -> Prediction:
        model, places = self._model, self._places
        queries = max(int(ranks.max()) + 1, _LEAST_QUERIES)
        grid = _grid(places, ranks, queries)
        self_mask = np.where(self._sees, _SHOWN, _HIDDEN)[grid["to_grid"]][:, None]
        if model.has_distances:
            self._slot_positions[places, slots] = self._positions
            distances = self._slot_positions[:, None] - self._positions[grid["to_grid"]][..., None]
            self_mask = np.add(self_mask, model.distance_bias("decoder", distances).swapaxes(0, 1), order="C")
        is_source = np.arange(self._source.slots) < self._lengths[:, None]
        inputs = {
            "states": model.embed("decoder", pieces, self._positions),
            "slots": np.stack([places, slots], axis=1),
            "self_mask": self_mask,
            "cross_mask": np.where(is_source, _SHOWN, _HIDDEN)[:, None, None].repeat(queries, axis=2),
            "best": np.array([min(best, len(model.output_pieces))]),
            **grid,
        }
        self._positions = self._positions + 1
        layers = range(model.architecture.decoder_layers if with_attention else 0)
        log_probs, columns, hidden, *cross_queries = self._call(
            inputs, ["log_probs", "columns", "hidden", *(f"queries.{layer}" for layer in layers)]
        )
        keys = [self._source.array[::2, place, : self._lengths[place]] for place in places] if with_attention else []
        return _Prediction(model, log_probs, columns, hidden, cross_queries, keys)

    def _call(self, inputs: dict[str, NDArray[Any]], outputs: list[str]) -> list[NDArray[Any]]:
        binding = self._binding
        if outputs != self._bound:
            self._bound = outputs
            binding.clear_binding_outputs()
            for index, (source, past) in enumerate(zip(self._source.array, self._past.array, strict=True)):
                binding.bind_cpu_input(f"source.{index}", source)
                shared = OrtValue.ortvalue_from_numpy(past)
                binding.bind_ortvalue_input(f"past.{index}", shared)
                binding.bind_ortvalue_output(f"present.{index}", shared)
        for name, values in inputs.items():
            binding.bind_cpu_input(name, values)
        for name in outputs:
            binding.bind_output(name)
        self._model.decoder.run_with_iobinding(binding)
        values = binding.get_outputs_as_ortvaluevector()
        return [values[index].numpy() for index in range(len(values) - len(outputs), len(values))]


class _Prediction(Prediction):
    def __init__(
        self,
        model: Model,
        log_probs: Floats,
        columns: Integers,
        hidden: Floats,
        queries: list[Floats],
        keys: list[Floats],
    ) -> None:
        self._model, self._hidden, self._queries, self._keys = model, hidden, queries, keys
        self._pieces, self._log_probs = model.output_pieces.take(columns, mode="clip"), log_probs
        self.pieces, self.log_probs = self._pieces.tolist(), log_probs.tolist()

    def log_probs_of(self, rows: Sequence[int], pieces: Sequence[int]) -> list[float]:
        """By the distance of their logits from that of the likeliest piece."""
        model, rows, wanted = self._model, list(rows), np.array(pieces)
        behind = model.logits(self._hidden[rows], wanted) - model.logits(self._hidden[rows], self._pieces[rows, 0])
        found = self._log_probs[rows, 0] + behind
        log_probs: list[float] = np.where(model.is_in_output[wanted], found, found - np.logaddexp(0, found)).tolist()
        return log_probs

    def attention(self, rows: Sequence[int]) -> Floats:
        architecture, keys = self._model.architecture, self._keys[rows[0]].astype(np.float32)
        by_head = len(keys), -1, architecture.decoder_heads, keys.shape[-1] // architecture.decoder_heads
        queries = np.stack([layer[list(rows)] for layer in self._queries]).reshape(by_head)
        scores = queries.transpose(0, 2, 1, 3) @ keys.reshape(by_head).transpose(0, 2, 3, 1)
        scores *= queries.shape[-1] ** -0.5 if architecture.scales_attention else 1
        weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
        attention: Floats = (weights / weights.sum(axis=-1, keepdims=True)).mean(axis=1).swapaxes(0, 1)
        return attention


def _padded(length: int) -> int:
    return -(-int(length) // _VECTOR) * _VECTOR


def _resized(array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """Cut, or padded with zeros."""
    resized, shared = np.zeros(shape, array.dtype), tuple(slice(size) for size in map(min, shape, array.shape))
    resized[shared] = array[shared]
    return resized


def _runs(places: Integers) -> tuple[Integers, Integers, Integers]:
    """Where each sentence's rows start; and for each row, the number of its sentence and its rank in that."""
    is_first = np.concatenate([[True], places[1:] != places[:-1]])
    starts, sentences = np.flatnonzero(is_first), is_first.cumsum() - 1
    return starts, sentences, np.arange(len(places)) - starts[sentences]


def _grid(places: Integers, ranks: Integers, width: int) -> dict[str, Integers]:
    """The padding repeats row 0, and what attention makes of it is never read."""
    to_grid = np.zeros((places.max() + 1, width), np.int64)
    to_grid[places, ranks] = np.arange(len(places))
    return {"to_grid": to_grid, "from_grid": np.stack([places, ranks], axis=1)}
