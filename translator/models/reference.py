"""The transformers side: loading a checkpoint safely, and the engine that CTranslate2 is checked against."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch.nn.functional import cross_entropy
from transformers import EncoderDecoderModel, GenerationConfig, MarianMTModel, PreTrainedModel
from transformers.utils import logging

from translator.errors import ModelError
from translator.models.checkpoint import is_bert
from translator.models.engine import Batch, Engine, Pieces
from translator.models.tokenizer import Tokenizer
from translator.models.wordpiece import WordPieceTokenizer

# Loading patches torch for the whole process, so two loads at once spoil each other.
_LOADING = threading.Lock()


def _load(kind: type[PreTrainedModel], folder: Path, **changes: Any) -> Any:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    with _LOADING:
        loaded: Any = kind.from_pretrained(
            folder, dtype=torch.float32, weights_only=True, local_files_only=True, output_loading_info=True, **changes
        )
    # transformers would fill these with random numbers. Positions are computed, and the bias may be left out.
    if missing := sorted(
        key for key in loaded[1]["missing_keys"] if "embed_positions" not in key and "logits" not in key
    ):
        raise ModelError(f"its weights lack {missing[0]} and {len(missing) - 1} more")
    return loaded[0].eval()


def load_bert(folder: Path, **changes: Any) -> EncoderDecoderModel:
    model: EncoderDecoderModel = _load(EncoderDecoderModel, folder, **changes)
    return model


def load_marian(folder: Path, **changes: Any) -> MarianMTModel:
    model: MarianMTModel = _load(MarianMTModel, folder, **changes)
    # Some checkpoints hold a stale lm_head, which transformers leaves untied. The shared embedding is the right one.
    if model.config.tie_word_embeddings:
        for layer in (model.lm_head, model.model.encoder.embed_tokens, model.model.decoder.embed_tokens):
            layer.weight = model.model.shared.weight
    return model


class TransformersEngine(Engine):
    def __init__(self, folder: Path, beam_size: int) -> None:
        self._model: Any = load_bert(folder) if is_bert(folder) else load_marian(folder)
        config: Any = self._model.config
        parts = (config.encoder, config.decoder) if is_bert(folder) else (config,)
        tokenizer = WordPieceTokenizer(folder) if is_bert(folder) else Tokenizer(folder)
        super().__init__(tokenizer, min(part.max_position_embeddings for part in parts), beam_size)
        # CTranslate2 stops at a full beam of finished hypotheses. A BERT model has no twin to agree with.
        self._stops_early = beam_size > 1 and not is_bert(folder)
        self._model.generation_config = GenerationConfig()  # The checkpoint's own would fill what is not set below.
        self._pieces = {index: piece for piece, index in self.tokenizer.target_vocabulary.items()}

    @torch.no_grad()
    def score(self, pairs: Sequence[tuple[Pieces, Pieces]]) -> list[float]:
        marks = self.tokenizer
        read, written = marks.vocabulary, marks.target_vocabulary
        inputs = self._ids([source for source, _ in pairs], read)
        outputs = self._ids([(marks.start, *target, marks.end) for _, target in pairs], written)
        logits = self._model(inputs, inputs != read[marks.pad], decoder_input_ids=outputs[:, :-1]).logits
        losses = cross_entropy(logits.mT, outputs[:, 1:], ignore_index=written[marks.pad], reduction="none")
        return (-losses.sum(1)).tolist()

    def _ids(self, rows: Sequence[Pieces], ids: dict[str, int]) -> torch.Tensor:
        width, pad = max(map(len, rows)), self.tokenizer.pad
        return torch.tensor([[ids[piece] for piece in row + (pad,) * (width - len(row))] for row in rows])

    def _search(self, batch: Batch) -> list[list[list[str]]]:
        marks = self.tokenizer
        read, written = marks.vocabulary, marks.target_vocabulary
        inputs = self._ids(batch.sources, read)
        like_ctranslate2 = GenerationConfig(
            num_beams=self._beam_size,
            num_return_sequences=self._beam_size,
            early_stopping=self._stops_early,
            min_new_tokens=1,
            max_new_tokens=batch.limit,
            repetition_penalty=batch.repetition_penalty,
            no_repeat_ngram_size=batch.no_repeat_ngram_size,
            suppress_tokens=[written[piece] for piece in {marks.pad, marks.unknown, marks.start}],
            renormalize_logits=True,
            decoder_start_token_id=written[marks.start],
            pad_token_id=written[marks.pad],
            eos_token_id=written[marks.end],
        )
        outputs = self._model.generate(
            inputs, attention_mask=inputs != read[marks.pad], generation_config=like_ctranslate2
        )
        hypotheses = [[self._pieces[index] for index in row[1:]] for row in outputs.tolist()]
        return [hypotheses[start : start + self._beam_size] for start in range(0, len(hypotheses), self._beam_size)]
