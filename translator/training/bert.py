"""BERT encoder-decoders, with a WordPiece tokenizer for each side."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import (
    AutoConfig,
    AutoTokenizer,
    BertConfig,
    BertLMHeadModel,
    BertModel,
    EncoderDecoderModel,
    GenerationConfig,
)

from translator.errors import DownloadError, InputError
from translator.models.families.bert import BERT, END, PAD, START, UNKNOWN, load_wordpiece
from translator.training.architecture import POSITIONS, Network, Vocabulary
from translator.training.config import Bert


@contextmanager
def _fetching(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub and each file format have exceptions of their own.
        cause = str(error).strip().partition("\n")[0]
        raise DownloadError(f"model.encoder: {name} cannot be had. {cause}") from None


def check_encoder(name: str, max_pieces: int) -> None:
    with _fetching(name):
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        pieces = AutoTokenizer.from_pretrained(name, trust_remote_code=False).get_vocab()
    if config.model_type != "bert":
        raise InputError(f"model.encoder: {name} is a {config.model_type} model, not a BERT.")
    # Without its files, transformers gives a tokenizer of the marks alone.
    if not {PAD, UNKNOWN, START, END} <= pieces.keys() or not config.vocab_size / 2 < len(pieces) <= config.vocab_size:
        raise InputError(f"model.encoder: {name} lacks its tokenizer's files, or has those of another model.")
    if max_pieces > (most := config.max_position_embeddings - 2):
        raise InputError(f"data.max_pieces: {name} reads at most {most} pieces.")


def create(folder: Path, shape: Bert, sources: Sequence[str], targets: Sequence[str]) -> None:
    """Writes the tokenizers and the first weights."""

    def config(tokenizer: Tokenizer, layers: int, **more: Any) -> BertConfig:
        return BertConfig(
            vocab_size=tokenizer.get_vocab_size(), hidden_size=shape.width, num_hidden_layers=layers,
            num_attention_heads=shape.heads, intermediate_size=shape.feed_forward, max_position_embeddings=POSITIONS,
            initializer_range=0.64 / shape.width**0.5, **more,
        )  # fmt: skip

    target = _train_wordpiece(targets, shape.vocabulary)
    # Punctuation stays inside its word, as a continuing piece, so that decoding restores the spacing exactly.
    target.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    if shape.encoder:
        source, encoder = _pretrained(shape.encoder)
    else:
        source = _train_wordpiece(sources, shape.vocabulary)
        encoder = BertModel(config(source, shape.encoder_layers))
    decoder = BertLMHeadModel(config(target, shape.decoder_layers, is_decoder=True, add_cross_attention=True))
    model = EncoderDecoderModel(encoder=encoder, decoder=decoder)
    marks = {"decoder_start_token_id": START, "eos_token_id": END, "pad_token_id": PAD}
    ids = {key: target.token_to_id(piece) for key, piece in marks.items()}
    model.config.update(ids)
    model.generation_config = GenerationConfig(num_beams=4, max_length=POSITIONS, **ids)
    model.save_pretrained(folder)
    for tokenizer, name in zip((source, target), BERT.tokenizer_files, strict=True):
        tokenizer.save(str(folder / name))


def _pretrained(name: str) -> tuple[Tokenizer, BertModel]:
    with _fetching(name):
        tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        return tokenizer.backend_tokenizer, BertModel.from_pretrained(name, dtype=torch.float32, weights_only=True)


def _train_wordpiece(sentences: Sequence[str], size: int) -> Tokenizer:
    """Case and accents are kept."""

    def untrained(vocabulary: dict[str, int] | None) -> Tokenizer:
        tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token=UNKNOWN, max_input_chars_per_word=1_000))
        tokenizer.normalizer = normalizers.NFC()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        return tokenizer

    learner, controls = untrained(None), [PAD, UNKNOWN, START, END]
    characters = sorted(
        {*"".join(unicodedata.normalize("NFC", " ".join(sentences)).split()), *map(chr, range(33, 127))}
    )
    # Given in order, since the trainer would number them by chance, and break ties between merges by number.
    given = [*controls, *characters, *(f"##{character}" for character in characters)]
    learner.train_from_iterator(
        sentences, trainers.WordPieceTrainer(vocab_size=size, special_tokens=given, show_progress=False)
    )
    tokenizer = untrained(learner.get_vocab())
    tokenizer.add_special_tokens(controls)
    tokenizer.decoder = decoders.WordPiece(cleanup=False)
    tokenizer.post_processor = processors.BertProcessing((END, controls.index(END)), (START, controls.index(START)))
    return tokenizer


class BertVocabulary(Vocabulary):
    is_joint = False

    def __init__(self, folder: Path) -> None:
        self._source, self._target = (load_wordpiece(folder / name) for name in BERT.tokenizer_files)
        ids = self._source.get_vocab()
        self.source_pad, self.target_end = ids[PAD], self._target.get_vocab()[END]
        self._marks = [ids[START]], [ids[END]]

    def encode_sources(self, texts: Sequence[str]) -> list[list[int]]:
        return [row.ids for row in self._source.encode_batch_fast(texts, add_special_tokens=False)]

    def encode_targets(self, texts: Sequence[str]) -> list[list[int]]:
        return [row.ids for row in self._target.encode_batch_fast(texts, add_special_tokens=False)]

    def decode_target(self, ids: Sequence[int]) -> str:
        return str(self._target.decode(list(ids)))

    def source_marks(self, target_language: str) -> tuple[list[int], list[int]]:
        return self._marks


class BertNetwork(Network):
    def __init__(self, folder: Path, dropout: float, attention: str) -> None:
        super().__init__(BERT.load(folder, attn_implementation=attention))
        for name, layer in self.model.named_modules():
            if isinstance(layer, torch.nn.Dropout):
                layer.p = 0 if name.endswith("self.dropout") else dropout  # As in Marian, none on attention weights.
        self.model.encoder.pooler.requires_grad_(False)  # Nothing reads it.

    def hidden(self, source: torch.Tensor, mask: torch.Tensor, decoder_input: torch.Tensor) -> torch.Tensor:
        model = self.model
        encoded = model.encoder(source, mask).last_hidden_state
        if hasattr(model, "enc_to_dec_proj"):
            encoded = model.enc_to_dec_proj(encoded)
        decoded = model.decoder.bert(
            decoder_input, encoder_hidden_states=encoded, encoder_attention_mask=mask, use_cache=False
        )
        states: torch.Tensor = model.decoder.cls.predictions.transform(decoded.last_hidden_state)
        return states

    def output_layer(self) -> tuple[torch.Tensor, torch.Tensor]:
        layer = self.model.decoder.cls.predictions.decoder
        return layer.weight, layer.bias
