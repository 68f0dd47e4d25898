"""Reads the layers of a model in transformers into the tensors of a converted one."""

from typing import Any

import numpy as np

from translator.engine.backend import Floats
from translator.engine.onnx.weights import Activation, Architecture, Tensors
from translator.models.families.family import NoGraphError
from translator.models.families.tokenizer import Tokenizer

# By transformers' names.
ACTIVATIONS: dict[str, Activation] = {
    "relu": "relu", "swish": "swish", "silu": "swish", "quick_gelu": "quick_gelu", "gelu": "gelu",
    "gelu_python": "gelu", "gelu_new": "gelu_tanh", "gelu_fast": "gelu_tanh", "gelu_pytorch_tanh": "gelu_tanh",
}  # fmt: skip


def activation(name: str) -> Activation:
    if name not in ACTIVATIONS:
        raise NoGraphError(f"the graphs lack its activation, {name}")
    return ACTIVATIONS[name]


def array(tensor: Any) -> Floats:
    values: Floats = tensor.detach().numpy()
    return values


def joined(layers: dict[str, list[Any]]) -> Tensors:
    """Modules that read the same input become one matrix."""
    tensors = {}
    for name, modules in layers.items():
        for part in ("weight", "bias"):
            if getattr(modules[0], part, None) is not None:
                arrays = [array(getattr(module, part)) for module in modules]
                tensors[f"{name}.{part}"] = np.concatenate(arrays) if len(arrays) > 1 else arrays[0]
    return tensors


def embedding_and_head(embedding: Any, head: Any) -> Tensors:
    read, written = array(embedding.weight), array(head.weight)
    return {"embedding.weight": read} | ({} if np.array_equal(read, written) else {"head.weight": written})


def bart_architecture(config: Any, start: int, end: int, *, norm_first: bool) -> Architecture:
    return Architecture(
        encoder_layers=config.encoder_layers,
        decoder_layers=config.decoder_layers,
        encoder_heads=config.encoder_attention_heads,
        decoder_heads=config.decoder_attention_heads,
        activation=activation(config.activation_function),
        norm="layer",
        norm_first=norm_first,
        epsilon=1e-5,
        embedding_scale=config.d_model**0.5 if config.scale_embedding else 1,
        scales_attention=True,
        positions=config.max_position_embeddings,
        start=start,
        end=end,
    )


def export_like_bart(model: Any, tokenizer: Tokenizer, *, norm_first: bool) -> tuple[Architecture, Tensors]:
    """All but the positions. Marian and M2M-100 both name their parts as BART does."""
    layers = {}
    for side in ("encoder", "decoder"):
        stack = getattr(model.model, side)
        if norm_first:
            layers[f"{side}.norm"] = [stack.layer_norm]
        for number, layer in enumerate(stack.layers):
            own = layer.self_attn
            parts = {
                "self.qkv": [own.q_proj, own.k_proj, own.v_proj],
                "self.out": [own.out_proj],
                "self.norm": [layer.self_attn_layer_norm],
                "ffn.in": [layer.fc1],
                "ffn.out": [layer.fc2],
                "ffn.norm": [layer.final_layer_norm],
            }
            if side == "decoder":
                cross = layer.encoder_attn
                parts |= {
                    "cross.q": [cross.q_proj],
                    "cross.kv": [cross.k_proj, cross.v_proj],
                    "cross.out": [cross.out_proj],
                    "cross.norm": [layer.encoder_attn_layer_norm],
                }
            layers |= {f"{side}.{number}.{name}": modules for name, modules in parts.items()}
    ids = tokenizer.target_vocabulary
    architecture = bart_architecture(model.config, ids[tokenizer.start], ids[tokenizer.end], norm_first=norm_first)
    return architecture, joined(layers) | embedding_and_head(model.model.encoder.embed_tokens, model.lm_head)
