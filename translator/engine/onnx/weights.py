"""A converted model's file: its architecture, and its tensors under names that every family shares.

    embedding, head                            a row for each piece; without a head, the embedding is that too
    output.N                                   the head's rows for `output.pieces`, which a step weighs, in parts
    STACK.positions or STACK.distances         added to the input, or to the scores of self-attention
    STACK.N.self.{qkv,out,norm}                STACK is encoder or decoder
    decoder.N.cross.{q,kv,out,norm}
    STACK.N.ffn.{in,gate,out,norm}
    STACK.norm                                 after the last layer, where norms come first

Each has a `.weight` and perhaps a `.bias`. An int8 matrix has a `.scale` for each of its outputs.
"""

import json
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors.numpy import save

from translator.engine.backend import Floats

WEIGHTS_FILE = "weights.safetensors"
OUTPUT_PART = 8192  # Pieces. A batch's logits for one part stay in the processor's cache.
OUTPUT_BLOCK = 64  # The likeliest pieces are looked for in the blocks that have the highest peaks.
# x86 processors without VNNI add two 8-bit products in 16 bits, which saturates unless weights stay within this.
INT8_LIMIT = 63
NEVER = -1e30  # As a logit or a mask. Infinity would turn into NaN.

Activation = Literal["relu", "gelu", "gelu_tanh", "quick_gelu", "swish"]
Tensors = dict[str, Floats]  # Matrices have a row for each output, as in torch.


class Architecture(BaseModel, frozen=True):
    encoder_layers: int
    decoder_layers: int
    encoder_heads: int
    decoder_heads: int
    activation: Activation
    norm: Literal["layer", "rms"]
    norm_first: bool
    epsilon: float
    embedding_scale: float
    scales_attention: bool
    positions: int
    start: int
    end: int


def write_weights(
    folder: Path, architecture: Architecture, tensors: Tensors, writable: Sequence[int], *, in_int8: bool
) -> None:
    head = tensors.get("head.weight", tensors["embedding.weight"])
    output: Tensors = {}
    for number, first in enumerate(range(0, len(writable), OUTPUT_PART)):
        pieces = writable[first : first + OUTPUT_PART]
        padding = -len(pieces) % OUTPUT_BLOCK
        output[f"output.{number}.weight"] = np.pad(head[pieces], ((0, padding), (0, 0)))
        if "head.bias" in tensors or padding:
            bias = tensors["head.bias"][pieces] if "head.bias" in tensors else np.zeros(len(pieces), np.float32)
            output[f"output.{number}.bias"] = np.pad(bias, (0, padding), constant_values=NEVER)
    stored: dict[str, NDArray[Any]] = {"output.pieces": np.array(writable, np.int64)}
    for name, tensor in (tensors | output).items():
        layer, _, part = name.rpartition(".")
        if part == "weight" and tensor.ndim == 2:
            if in_int8:
                tensor, stored[f"{layer}.scale"] = _quantise(tensor)
            tensor = tensor if layer in ("embedding", "head") else tensor.T
        stored[name] = np.ascontiguousarray(tensor)
    (folder / WEIGHTS_FILE).write_bytes(save(stored, {"architecture": architecture.model_dump_json()}))


def _quantise(matrix: Floats) -> tuple[NDArray[Any], Floats]:
    scale = np.maximum(np.abs(matrix).max(axis=1), np.float32(1e-20)) / np.float32(INT8_LIMIT)
    return np.rint(matrix / scale[:, None]).astype(np.int8), scale


@dataclass(frozen=True)
class Location:
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    offset: int
    size: int


class Weights(Mapping[str, Location]):
    """Where each tensor lies, so that ONNX Runtime can read it from there and memory holds no second copy."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / WEIGHTS_FILE
        self._file = np.asarray(np.memmap(self.path, mode="r"))
        (length,) = struct.unpack("<Q", self._file[:8].tobytes())
        header = json.loads(self._file[8 : 8 + length].tobytes())
        self.architecture = Architecture.model_validate_json(header.pop("__metadata__")["architecture"])
        types = {"F32": np.float32, "I8": np.int8, "I64": np.int64}
        self._locations = {
            name: Location(np.dtype(types[entry["dtype"]]), tuple(entry["shape"]), 8 + length + first, last - first)
            for name, entry in header.items()
            for first, last in [entry["data_offsets"]]
        }
        self.is_int8 = "embedding.scale" in header

    def __getitem__(self, name: str) -> Location:
        return self._locations[name]

    def __iter__(self) -> Any:
        return iter(self._locations)

    def __len__(self) -> int:
        return len(self._locations)

    def array(self, name: str) -> NDArray[Any]:
        """Its pages are read from the disk as they are used."""
        at = self[name]
        return self._file[at.offset : at.offset + at.size].view(at.dtype).reshape(at.shape)
