"""A transformer's encoder, and a step of its decoder, as two graphs.

Values have a row for each piece or hypothesis, without padding. Only attention sees them as a padded grid of
sentences: `to_grid` gathers the grid's rows, and `from_grid` gathers them back. Every other operation works row by
row, int8 rounding included, so that no result depends on its neighbours.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import TensorProto

from translator.engine.onnx.graph import Graph
from translator.engine.onnx.runtime import InferenceSession
from translator.engine.onnx.weights import OUTPUT_BLOCK, OUTPUT_PART, Weights

_ACTIVATIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "relu": ("Relu", {}),
    "gelu": ("Gelu", {}),
    "gelu_tanh": ("Gelu", {"approximate": "tanh"}),
    "quick_gelu": ("QuickGelu", {"alpha": 1.702}),
    "swish": ("QuickGelu", {"alpha": 1.0}),
}


def cache_type(weights: Weights) -> type:
    """Attention waits for memory, so beside int8 weights it gains more from half the bytes than converting costs."""
    return np.float16 if weights.is_int8 else np.float32


def encoder_session(weights: Weights, threads: int) -> InferenceSession:
    """It gives `source.N`: the keys and the values that each decoder layer attends to."""
    stack = _Stack(weights, "encoder", weights.architecture.encoder_heads)
    graph, states = stack.graph, stack.graph.input("states")
    for number in range(weights.architecture.encoder_layers):
        layer = f"encoder.{number}"
        queries, *keys_and_values = stack.project(states, f"{layer}.self", "qkv")
        keys, values = (graph.node("Gather", rows, stack.to_grid) for rows in keys_and_values)
        states = stack.attend(states, f"{layer}.self", queries, keys, values, graph.input("self_mask"))
        states = stack.feed_forward(states, f"{layer}.ffn")
    encoded = stack.rounded(stack.last_norm(states))
    layers = range(weights.architecture.decoder_layers)
    outputs = [rows for n in layers for rows in stack.split(stack.linear(encoded, f"decoder.{n}.cross.kv"), 2)]
    return graph.session({f"source.{index}": stack.for_cache(rows) for index, rows in enumerate(outputs)}, threads)


def decoder_session(weights: Weights, threads: int) -> InferenceSession:
    """It writes the step's keys and values into `slots` of `past.N`, in place if `present.N` is the same memory."""
    stack = _Stack(weights, "decoder", weights.architecture.decoder_heads)
    graph, states, outputs = stack.graph, stack.graph.input("states"), {}
    for number in range(weights.architecture.decoder_layers):
        layer, pair = f"decoder.{number}", (2 * number, 2 * number + 1)
        queries, *keys_and_values = stack.project(states, f"{layer}.self", "qkv")
        for index, rows in zip(pair, keys_and_values, strict=True):
            past, slots = graph.input(f"past.{index}", cache_type(weights)), graph.input("slots", np.int64)
            outputs[f"present.{index}"] = graph.node("ScatterND", past, slots, stack.for_cache(rows))
        keys, values = (stack.from_cache(outputs[f"present.{index}"]) for index in pair)
        states = stack.attend(states, f"{layer}.self", queries, keys, values, graph.input("self_mask"))
        (queries,) = stack.project(states, f"{layer}.cross", "q")
        outputs[f"queries.{number}"] = queries
        keys, values = (stack.from_cache(graph.input(f"source.{index}", cache_type(weights))) for index in pair)
        states = stack.attend(states, f"{layer}.cross", queries, keys, values, graph.input("cross_mask"))
        states = stack.feed_forward(states, f"{layer}.ffn")
    hidden = stack.rounded(stack.last_norm(states))
    outputs["hidden"] = stack.unrounded(hidden)
    outputs["log_probs"], outputs["columns"] = stack.likeliest(hidden)
    return graph.session(outputs, threads)


@dataclass(frozen=True)
class _Rounded:
    """A matrix product's input. In int8, each row is divided by its peak, and the result multiplied by it."""

    rows: str
    peaks: str | None = None
    levels: int = 127
    zero: int = 128


class _Stack:
    def __init__(self, weights: Weights, name: str, heads: int) -> None:
        self.graph, self._weights, self._name, self._heads = Graph(weights), weights, name, heads
        self._architecture, self._node = weights.architecture, self.graph.node
        self.to_grid, self._from_grid = (self.graph.input(name, np.int64) for name in ("to_grid", "from_grid"))

    def project(self, states: str, block: str, parts: str) -> list[str]:
        return self.split(self.linear(self._entering(states, block), f"{block}.{parts}"), len(parts))

    def split(self, rows: str, parts: int) -> list[str]:
        return self.graph.node_with_outputs(parts, "Split", rows, axis=-1, num_outputs=parts) if parts > 1 else [rows]

    def attend(self, states: str, block: str, queries: str, keys: str, values: str, mask: str) -> str:
        options = {"q_num_heads": self._heads, "kv_num_heads": self._heads}
        scale = {} if self._architecture.scales_attention else {"scale": 1.0}
        grid = self._node("Gather", queries, self.to_grid)
        grid = self._node("Attention", grid, keys, values, mask, **options, **scale)
        return self._leaving(states, block, self.rounded(self._node("GatherND", grid, self._from_grid)))

    def feed_forward(self, states: str, block: str) -> str:
        entering, is_gated = self._entering(states, block), f"{block}.gate.weight" in self._weights
        operator, attributes = _ACTIVATIONS[self._architecture.activation]
        inner = self._node(operator, self.linear(entering, f"{block}.in"), **attributes)
        if is_gated:
            inner = self._node("Mul", inner, self.linear(entering, f"{block}.gate"))
        return self._leaving(states, block, self.rounded(inner, is_signed=is_gated or operator != "Relu"))

    def for_cache(self, rows: str) -> str:
        return self._node("Cast", rows, to=TensorProto.FLOAT16) if self._weights.is_int8 else rows

    def from_cache(self, cached: str) -> str:
        return self._node("Cast", cached, to=TensorProto.FLOAT) if self._weights.is_int8 else cached

    def last_norm(self, states: str) -> str:
        return self._norm(states, f"{self._name}.norm") if self._architecture.norm_first else states

    def likeliest(self, hidden: _Rounded) -> tuple[str, str]:
        """The `best` log-probabilities of each row, and their columns. They lie in the blocks of the highest peaks."""
        best, node = self.graph.input("best", np.int64), self._node
        count = -(-self._weights["output.pieces"].shape[0] // OUTPUT_PART)
        sizes = [self._weights[f"output.{number}.weight"].shape[1] // OUTPUT_BLOCK for number in range(count)]
        most = {size: node("Min", best, [size]) for size in set(sizes)}
        parts = [self._likeliest_blocks(hidden, number, most[size]) for number, size in enumerate(sizes)]
        blocks, numbers, firsts, normalised_firsts = zip(*parts, strict=True)
        # Each part was normalised alone. Its first column shows by how much.
        masses = node("Sub", node("Concat", *firsts, axis=1), node("Concat", *normalised_firsts, axis=1))
        shares = self.split(node("LogSoftmax", masses), count)
        near = node("Concat", *(node("Add", part, share) for part, share in zip(blocks, shares, strict=True)), axis=1)
        log_probs, places = self.graph.node_with_outputs(2, "TopK", near, best)
        return log_probs, node("GatherElements", node("Concat", *numbers, axis=1), places, axis=1)

    def _likeliest_blocks(self, hidden: _Rounded, part: int, count: str) -> tuple[str, str, str, str]:
        node, logits = self._node, self.linear(hidden, f"output.{part}")
        first, normalised = node("Gather", logits, [0], axis=1), node("LogSoftmax", logits)
        normalised_first = node("Gather", normalised, [0], axis=1)
        blocks = node("Reshape", normalised, [0, -1, OUTPUT_BLOCK])
        _, chosen = self.graph.node_with_outputs(2, "TopK", node("ReduceMax", blocks, [-1]), count, axis=1)
        columns = part * OUTPUT_PART + np.arange(OUTPUT_PART, dtype=np.int32).reshape(-1, OUTPUT_BLOCK)
        near, numbers = node("GatherND", blocks, chosen, batch_dims=1), node("Gather", columns, chosen)
        return node("Flatten", near), node("Flatten", numbers), first, normalised_first

    def rounded(self, rows: str, *, is_signed: bool = True) -> _Rounded:
        if not self._weights.is_int8:
            return _Rounded(rows)
        levels, zero = (127, 128) if is_signed else (255, 0)
        peaks = self._node("ReduceMax", self._node("Abs", rows) if is_signed else rows, [-1])
        whole = self._node("QuantizeLinear", self._node("Div", rows, peaks), np.float32(1 / levels), np.uint8(zero))
        return _Rounded(whole, peaks, levels, zero)

    def unrounded(self, given: _Rounded) -> str:
        if not given.peaks:
            return given.rows
        return self._node(
            "Mul",
            self._node("DequantizeLinear", given.rows, np.float32(1 / given.levels), np.uint8(given.zero)),
            given.peaks,
        )

    def linear(self, given: _Rounded, layer: str, *addends: str) -> str:
        weight = self.graph.stored(f"{layer}.weight")
        if given.peaks:
            scales = given.peaks, self._weights.array(f"{layer}.scale") / np.float32(given.levels)
            rows = self._node("MatMulIntegerToFloat", given.rows, weight, *scales, np.uint8(given.zero))
        else:
            rows = self._node("MatMul", given.rows, weight)
        if f"{layer}.bias" in self._weights:
            addends += (self.graph.stored(f"{layer}.bias"),)
        return self._node("Sum" if addends[1:] else "Add", rows, *addends) if addends else rows

    def _entering(self, states: str, block: str) -> _Rounded:
        return self.rounded(self._norm(states, f"{block}.norm") if self._architecture.norm_first else states)

    def _leaving(self, states: str, block: str, inner: _Rounded) -> str:
        states = self.linear(inner, f"{block}.out", states)
        return states if self._architecture.norm_first else self._norm(states, f"{block}.norm")

    def _norm(self, rows: str, layer: str) -> str:
        weight, epsilon = self.graph.stored(f"{layer}.weight"), self._architecture.epsilon
        if self._architecture.norm == "rms":
            return self._node("RMSNormalization", rows, weight, epsilon=epsilon)
        return self._node("LayerNormalization", rows, weight, self.graph.stored(f"{layer}.bias"), epsilon=epsilon)
