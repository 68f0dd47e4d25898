"""Evens out the output layer's input before it is rounded to int8.

A few features of T5's last state are many times the others, and would take up all of int8's range. Dividing them
in the last norm and multiplying them in the head changes no logit (SmoothQuant; Xiao et al., 2023).
"""

import numpy as np

from translator.engine.backend import Floats
from translator.engine.onnx.weights import Architecture, Tensors

_OUTLIER = 4  # Times the median feature. Without one, the head can stay tied to the embedding, which saves space.


def without_outliers(architecture: Architecture, tensors: Tensors, states: Floats) -> Tensors:
    """`states` are some inputs of the head."""
    sizes = _feature_sizes(states)
    if sizes.max() < _OUTLIER * np.median(sizes):
        return tensors
    head = tensors.get("head.weight", tensors["embedding.weight"])
    head = head - head.mean(axis=0)  # What all pieces share changes no probability.
    # The floors are for features that happened to be quiet in so few sentences.
    scale = np.sqrt(np.hypot(sizes, 0.3 * sizes.mean()) / (_feature_sizes(head) + 1e-6))
    norm = "decoder.norm" if architecture.norm_first else f"decoder.{architecture.decoder_layers - 1}.ffn.norm"
    divided = {name: tensor / scale for name, tensor in tensors.items() if name.startswith(f"{norm}.")}
    return tensors | divided | {"head.weight": head * scale}


def _feature_sizes(rows: Floats) -> Floats:
    """Their root mean square, with each row at the same length."""
    lengths = np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.float32(1e-20))
    sizes: Floats = np.sqrt(np.square(rows / lengths).mean(axis=0))
    return sizes
