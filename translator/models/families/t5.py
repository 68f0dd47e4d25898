"""T5, which is told its task in English words; and MADLAD-400, a T5 that is told its target by `<2xx>`."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from translator.engine.backend import Floats
from translator.engine.onnx.weights import Architecture, Tensors
from translator.models.checkpoint import CONFIG, TOKENIZER_CONFIG, read_json, read_json_if_any
from translator.models.families.family import Family, language_of
from translator.models.families.layers import activation, array, embedding_and_head, joined
from translator.models.families.tokenizer import END, SentencePieceTokenizer, Tokenizer, load_sentencepiece, pieces_of
from translator.routing.cards import ModelCard, Origin

PROMPT = "translate {source_name} to {target_name}:"
_MADLAD_TOKEN, _MADLAD_FORM = re.compile(r"<2([\w-]+)>"), "<2{target}>"
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:[_-]\w{2,4})*")  # MADLAD also has tokens such as <2translate>.
_TASK = re.compile(r"translation_(\w+)_to_(\w+)")
_POSITIONS = 512  # What it was trained on. Relative positions set no limit of their own.


class T5Tokenizer(SentencePieceTokenizer):
    def __init__(self, folder: Path) -> None:
        model = load_sentencepiece(folder / "spiece.model")
        pieces = pieces_of(model)
        self.tokens = [piece for piece in pieces if _MADLAD_TOKEN.fullmatch(piece)]
        self.start = pieces[read_json(folder / CONFIG).get("decoder_start_token_id") or 0]
        self.sample_token = next(iter(self.tokens), PROMPT.format(source_name="English", target_name="German"))
        controls = {piece for index, piece in enumerate(pieces) if model.is_control(index) or "<extra_id_" in piece}
        super().__init__(model, model, {piece: index for index, piece in enumerate(pieces)}, {*controls, *self.tokens})

    def encode(self, text: str, token: str | None = None, source_token: str | None = None) -> list[str]:
        return [*self._source.encode(token or "", out_type=str), *self.encode_source(text), END]

    def knows(self, token: str) -> bool:
        return all(piece in self.vocabulary for piece in self._source.encode(token, out_type=str)) and (
            token in self.vocabulary or not _MADLAD_TOKEN.fullmatch(token)
        )


class T5Family(Family):
    name = model_type = "t5"
    model_class = "T5ForConditionalGeneration"
    tokenizer_files = ("spiece.model",)
    fits_float16 = False  # Its states grow past that range.

    def tokenizer(self, folder: Path) -> T5Tokenizer:
        return T5Tokenizer(folder)

    def describe(self, folder: Path, model_id: str, origin: Origin) -> ModelCard:
        spelled = (token[2:-1] for token in self.tokenizer(folder).tokens)
        if codes := tuple(code for code in spelled if _LANGUAGE_CODE.fullmatch(code) and language_of(code)):
            return ModelCard(model_id, codes, codes, _MADLAD_FORM, origin, family=self.name)
        tasks = read_json(folder / CONFIG).get("task_specific_params") or {}
        pairs = [(task[1], task[2]) for task in map(_TASK.fullmatch, tasks) if task]
        # A fine-tuned model inherits its base's tasks, so languages that are stated come first.
        if not pairs or "source_lang" in read_json_if_any(folder / TOKENIZER_CONFIG):
            sources, targets = self.stated_languages(folder)
            return ModelCard(model_id, sources, targets, PROMPT, origin, family=self.name)
        return prompted_card(model_id, pairs, origin)

    def positions(self, config: Any) -> int:
        return _POSITIONS

    def export(self, model: Any, tokenizer: Tokenizer) -> tuple[Architecture, Tensors]:
        config, ids, layers, tables = model.config, tokenizer.vocabulary, {}, {}
        for side in ("encoder", "decoder"):
            stack = getattr(model, side)
            layers[f"{side}.norm"] = [stack.final_layer_norm]
            tables[f"{side}.distances"] = _distances(stack.block[0].layer[0].SelfAttention)
            for number, block in enumerate(stack.block):
                layers |= {f"{side}.{number}.{name}": modules for name, modules in _parts(*block.layer).items()}
        tensors = joined(layers) | tables | embedding_and_head(model.encoder.embed_tokens, model.lm_head)
        if config.scale_decoder_outputs:
            tensors["decoder.norm.weight"] = tensors["decoder.norm.weight"] * np.float32(config.d_model**-0.5)
        architecture = Architecture(
            encoder_layers=config.num_layers,
            decoder_layers=config.num_decoder_layers,
            encoder_heads=config.num_heads,
            decoder_heads=config.num_heads,
            activation=activation(config.dense_act_fn),
            norm="rms",
            norm_first=True,
            epsilon=config.layer_norm_epsilon,
            embedding_scale=1,
            scales_attention=False,
            positions=_POSITIONS,
            start=ids[tokenizer.start],
            end=ids[tokenizer.end],
        )
        return architecture, tensors


def prompted_card(model_id: str, pairs: list[tuple[str, str]], origin: Origin = "catalogue") -> ModelCard:
    """For a model that serves these pairs alone."""
    sources, targets = (tuple(dict.fromkeys(side)) for side in zip(*pairs, strict=True))
    return ModelCard(model_id, sources, targets, PROMPT, origin, family=T5Family.name, pairs=frozenset(pairs))


def _parts(own: Any, *others: Any) -> dict[str, list[Any]]:
    *cross, ffn = others
    attention, dense = own.SelfAttention, ffn.DenseReluDense
    parts = {
        "self.qkv": [attention.q, attention.k, attention.v],
        "self.out": [attention.o],
        "self.norm": [own.layer_norm],
    }
    parts |= {"ffn.in": [dense.wi]} if hasattr(dense, "wi") else {"ffn.in": [dense.wi_0], "ffn.gate": [dense.wi_1]}
    parts |= {"ffn.out": [dense.wo], "ffn.norm": [ffn.layer_norm]}
    for layer in cross:
        attention = layer.EncDecAttention
        parts |= {"cross.q": [attention.q], "cross.kv": [attention.k, attention.v], "cross.out": [attention.o]}
        parts["cross.norm"] = [layer.layer_norm]
    return parts


def _distances(attention: Any) -> Floats:
    """By head, the bias for keys from far before their query to as far after it. Beyond that it stays the same."""
    far = attention.relative_attention_max_distance
    return array(attention.compute_bias(far + 1, 2 * far + 1))[0, :, far]


T5 = T5Family()
