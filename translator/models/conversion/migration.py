"""Rewrites a model that version 1 of the converter stored, in CTranslate2's format. It needs no network."""

import json
import shutil
import struct
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from translator.engine.onnx.weights import Tensors, write_weights
from translator.models.checkpoint import CONFIG, read_json
from translator.models.families.layers import bart_architecture
from translator.models.families.marian import MARIAN
from translator.models.families.tokenizer import END, PAD

_MODEL, _CONFIG = "model.bin", "checkpoint_config.json"
_TYPES = (np.float32, np.int8, np.int16, np.int32, np.float16)
_ENCODER_PARTS = {
    "self.qkv": "self_attention/linear_0", "self.out": "self_attention/linear_1",
    "self.norm": "self_attention/layer_norm", "ffn.in": "ffn/linear_0", "ffn.out": "ffn/linear_1",
    "ffn.norm": "ffn/layer_norm",
}  # fmt: skip
_DECODER_PARTS = _ENCODER_PARTS | {
    "cross.q": "attention/linear_0", "cross.kv": "attention/linear_1", "cross.out": "attention/linear_2",
    "cross.norm": "attention/layer_norm",
}  # fmt: skip
_SPELLINGS = (("weight", "gamma"), ("bias", "beta"))  # In a matrix, and in a norm.
_CONFIG_DEFAULTS = {"activation_function": "gelu", "scale_embedding": False}  # MarianConfig's.


def migrate(old: Path, output: Path) -> None:
    """Its int8 values carry over exactly: they are within the same limit, and have a scale for each row too."""
    variables, tokenizer = _read_variables(old / _MODEL), MARIAN.tokenizer(old)
    config, ids = SimpleNamespace(**_CONFIG_DEFAULTS | read_json(old / _CONFIG)), tokenizer.vocabulary

    def layer(name: str, stored: str) -> Tensors:
        weight, bias = (variables.get(f"{stored}/{a}", variables.get(f"{stored}/{b}")) for a, b in _SPELLINGS)
        assert weight is not None
        if (scale := variables.get(f"{stored}/weight_scale")) is not None:
            weight = weight / scale[:, None]
        return {f"{name}.weight": weight} | ({} if bias is None else {f"{name}.bias": bias})

    tensors: Tensors = {}
    for side, parts in (("encoder", _ENCODER_PARTS), ("decoder", _DECODER_PARTS)):
        # The pad row, from which decoding starts, was left out and added to the decoder's first position.
        tensors[f"{side}.positions"] = variables[f"{side}/position_encodings/encodings"]
        for number in range(getattr(config, f"{side}_layers")):
            for name, stored in parts.items():
                tensors |= layer(f"{side}.{number}.{name}", f"{side}/layer_{number}/{stored}")
    embedding = np.pad(layer("embedding", "encoder/embeddings_0")["embedding.weight"], ((0, 1), (0, 0)))
    (listing,) = [*old.glob("target_vocabulary.json"), *old.glob("shared_vocabulary.json")]
    rows, projection = [ids[piece] for piece in json.loads(listing.read_bytes())], layer("head", "decoder/projection")
    tensors["embedding.weight"] = embedding
    if not np.array_equal(embedding[rows], projection["head.weight"]):
        tensors["head.weight"] = embedding.copy()
        tensors["head.weight"][rows] = projection["head.weight"]
    if "head.bias" in projection:  # That of a piece which was cut is lost. Such a piece is unlikely.
        tensors["head.bias"] = np.full(len(embedding), projection["head.bias"].min())
        tensors["head.bias"][rows] = projection["head.bias"]

    architecture = bart_architecture(config, ids[PAD], ids[END], norm_first=False)
    writable = sorted(set(tokenizer.writable()).intersection(rows))
    write_weights(output, architecture, tensors, writable, in_int8="decoder/projection/weight_scale" in variables)
    shutil.copyfile(old / _CONFIG, output / CONFIG)
    for name in MARIAN.tokenizer_files:
        shutil.copyfile(old / name, output / name)


def _read_variables(path: Path) -> dict[str, NDArray[Any]]:
    with path.open("rb") as file:
        _read(file, "I"), _read_name(file), _read(file, "I")  # The format's version, the network and its revision.
        variables = {}
        for _ in range(_read(file, "I")):
            name, shape = _read_name(file), [_read(file, "I") for _ in range(_read(file, "B"))]
            dtype = _TYPES[_read(file, "B")]
            variables[name] = np.frombuffer(file.read(_read(file, "I")), dtype).reshape(shape)
        for _ in range(_read(file, "I")):
            alias, name = _read_name(file), _read_name(file)
            variables[alias] = variables[name]
            if f"{name}_scale" in variables:
                variables[f"{alias}_scale"] = variables[f"{name}_scale"]
    return variables


def _read(file: BinaryIO, code: str) -> int:
    number: int = struct.unpack(code, file.read(struct.calcsize(code)))[0]
    return number


def _read_name(file: BinaryIO) -> str:
    return file.read(_read(file, "H"))[:-1].decode()
