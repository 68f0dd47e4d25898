"""Marian: OPUS-MT, the starter, and most models trained here. A `>>xx<<` before the text chooses among targets."""

from pathlib import Path
from typing import Any

import regex

from translator.engine.onnx.weights import Architecture, Tensors
from translator.errors import ModelError, UnsuitableModelError
from translator.models.checkpoint import CONFIG, TOKENIZER_CONFIG, read_json, read_json_if_any
from translator.models.families.family import Family
from translator.models.families.layers import array, export_like_bart
from translator.models.families.tokenizer import END, PAD, SentencePieceTokenizer, Tokenizer, load_sentencepiece
from translator.routing.cards import ModelCard, Origin

TARGET_TOKEN = regex.compile(r">>[\w-]+<<")


class MarianTokenizer(SentencePieceTokenizer):
    def __init__(self, folder: Path) -> None:
        ids = read_json(folder / "vocab.json")  # SentencePiece numbers its pieces differently.
        self.tokens = _tokens(ids)
        self.sample_token = next(iter(self.tokens), None)
        source, target = (load_sentencepiece(folder / name) for name in ("source.spm", "target.spm"))
        super().__init__(source, target, ids, set(self.tokens))

    def encode(self, text: str, token: str | None = None, source_token: str | None = None) -> list[str]:
        return [*([token] if token else []), *self.encode_source(text), END]


class Marian(Family):
    name = model_type = "marian"
    model_class = "MarianMTModel"
    tokenizer_files = ("vocab.json", "source.spm", "target.spm")

    def tokenizer(self, folder: Path) -> MarianTokenizer:
        return MarianTokenizer(folder)

    def describe(self, folder: Path, model_id: str, origin: Origin) -> ModelCard:
        codes = [token[2:-2] for token in _tokens(read_json(folder / "vocab.json"))]
        return self.stated_card(folder, model_id, origin, codes)

    def check(self, folder: Path) -> None:
        config, is_separate = (
            read_json(folder / CONFIG),
            read_json_if_any(folder / TOKENIZER_CONFIG).get("separate_vocabs"),
        )
        if is_separate or not config.get("share_encoder_decoder_embeddings", True):
            raise UnsuitableModelError("it has separate source and target vocabularies, which cannot be run")

    def load(self, folder: Path, **changes: Any) -> Any:
        model = super().load(folder, **changes)
        if read_json(folder / "vocab.json").get(PAD) != model.config.vocab_size - 1:
            raise ModelError(
                "<pad> is not the last piece of its vocabulary, or the vocabulary belongs to other weights"
            )
        # Some checkpoints hold a stale lm_head, which transformers leaves untied. The shared embedding is right.
        if model.config.tie_word_embeddings:
            for layer in (model.lm_head, model.model.encoder.embed_tokens, model.model.decoder.embed_tokens):
                layer.weight = model.model.shared.weight
        return model

    def export(self, model: Any, tokenizer: Tokenizer) -> tuple[Architecture, Tensors]:
        architecture, tensors = export_like_bart(model, tokenizer, norm_first=False)
        for side in ("encoder", "decoder"):
            tensors[f"{side}.positions"] = array(getattr(model.model, side).embed_positions.weight)
        if (bias := array(model.final_logits_bias)[0]).any():
            tensors["head.bias"] = bias
        return architecture, tensors


def _tokens(ids: dict[str, int]) -> list[str]:
    return [piece for piece in ids if piece.startswith(">>") and TARGET_TOKEN.fullmatch(piece)]


MARIAN = Marian()
