"""Marian models: a new one with a joint vocabulary, or one that exists."""

import io
import json
import string
from collections.abc import Sequence
from pathlib import Path

import torch
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from transformers import GenerationConfig, MarianConfig, MarianMTModel

from translator.errors import InputError
from translator.models.families.marian import MARIAN
from translator.models.families.tokenizer import END, PAD, UNKNOWN
from translator.models.local import describe
from translator.training.architecture import POSITIONS, Network, Vocabulary
from translator.training.config import Marian


def create(folder: Path, shape: Marian, sentences: Sequence[str], targets: Sequence[str]) -> None:
    """Writes the tokenizer and random weights."""
    proto = io.BytesIO()
    # Whatever the corpus, these can be copied.
    printable = [character for character in string.printable if not character.isspace()]
    try:
        SentencePieceTrainer.train(
            sentence_iterator=iter([*sentences, " ".join(printable)]), model_writer=proto, vocab_size=shape.vocabulary,
            hard_vocab_limit=False, character_coverage=0.99999, required_chars="".join(printable), split_digits=True,
            bos_id=-1, eos_id=0, unk_id=1, num_threads=4, minloglevel=2,
        )  # fmt: skip
    except RuntimeError as error:
        raise InputError(f"model.vocabulary ({shape.vocabulary}) does not hold the corpus's characters.") from error
    for name in ("source.spm", "target.spm"):
        (folder / name).write_bytes(proto.getvalue())
    learnt = SentencePieceProcessor(model_proto=proto.getvalue())
    tokens = [f">>{target}<<" for target in targets] if len(targets) > 1 else []
    pieces = [*learnt.id_to_piece(list(range(len(learnt)))), *tokens, PAD]
    (folder / "vocab.json").write_text(json.dumps({piece: index for index, piece in enumerate(pieces)}))

    pad = len(pieces) - 1
    config = MarianConfig(
        vocab_size=len(pieces), d_model=shape.width, max_position_embeddings=POSITIONS, scale_embedding=True,
        encoder_layers=shape.encoder_layers, encoder_attention_heads=shape.heads, encoder_ffn_dim=shape.feed_forward,
        decoder_layers=shape.decoder_layers, decoder_attention_heads=shape.heads, decoder_ffn_dim=shape.feed_forward,
        activation_function="swish", init_std=0.64 / shape.width**0.5,
        pad_token_id=pad, decoder_start_token_id=pad, eos_token_id=0, forced_eos_token_id=0,
    )  # fmt: skip
    model = MarianMTModel(config)
    model.generation_config = GenerationConfig(
        num_beams=4, max_length=POSITIONS, bad_words_ids=[[pad]], renormalize_logits=True,
        pad_token_id=pad, decoder_start_token_id=pad, eos_token_id=0, forced_eos_token_id=0,
    )  # fmt: skip
    with torch.no_grad():
        model.model.shared.weight[pad] = 0
    model.save_pretrained(folder)


class MarianVocabulary(Vocabulary):
    def __init__(self, folder: Path) -> None:
        self._tokenizer, self._card = MARIAN.tokenizer(folder), describe(folder, "own")
        self._ids = ids = self._tokenizer.vocabulary
        self._pieces = {index: piece for piece, index in ids.items()}
        protos = [(folder / name).read_bytes() for name in ("source.spm", "target.spm")]
        self._source, self._target = (SentencePieceProcessor(model_proto=proto) for proto in protos)
        self.is_joint, self.source_pad, self.target_end = protos[0] == protos[1], ids[PAD], ids[END]
        self._marks: dict[str, tuple[list[int], list[int]]] = {}

    def encode_sources(self, texts: Sequence[str]) -> list[list[int]]:
        return self._encode(self._source, texts)

    def encode_targets(self, texts: Sequence[str]) -> list[list[int]]:
        return self._encode(self._target, texts)

    def _encode(self, side: SentencePieceProcessor, texts: Sequence[str]) -> list[list[int]]:
        ids, unknown = self._ids, self._ids[UNKNOWN]
        return [[ids.get(piece, unknown) for piece in row] for row in side.encode(list(texts), out_type=str)]

    def decode_target(self, ids: Sequence[int]) -> str:
        return self._tokenizer.decode([self._pieces[index] for index in ids])

    def source_marks(self, target_language: str) -> tuple[list[int], list[int]]:
        if target_language not in self._marks:
            token = self._card.token(target_language)
            self._marks[target_language] = [self._ids[token]] if token else [], [self._ids[END]]
        return self._marks[target_language]


class MarianNetwork(Network):
    def __init__(self, folder: Path, dropout: float, attention: str) -> None:
        super().__init__(MARIAN.load(folder, dropout=dropout, attn_implementation=attention))
        for stack in (self.model.model.encoder, self.model.model.decoder):
            stack.embed_positions.requires_grad_(False)  # They are computed, and not saved.
            stack.layerdrop = 0

    def hidden(self, source: torch.Tensor, mask: torch.Tensor, decoder_input: torch.Tensor) -> torch.Tensor:
        states: torch.Tensor = self.model.model(source, mask, decoder_input, use_cache=False).last_hidden_state
        return states

    def output_layer(self) -> tuple[torch.Tensor, torch.Tensor]:
        return self.model.lm_head.weight, self.model.final_logits_bias[0]

    def adjust_gradients(self) -> None:
        """The decoder starts from the pad row, which Marian itself and other converters take for zero."""
        self.model.model.shared.weight.grad[self.model.config.pad_token_id] = 0
