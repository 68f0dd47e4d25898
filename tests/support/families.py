"""Tiny checkpoints of each family, with tokenizer files laid out as on the hub."""

import io
import json

import sentencepiece
import torch
import transformers
from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES

from tests.support.models import ANSWER, BRIDGED, DIRECT, ENGLISH, QUESTION, learn
from translator.models.families import family_of

KOREAN = "버스 정류장이 어디예요?"
TEXTS = [QUESTION, ANSWER, *ENGLISH, *DIRECT, *BRIDGED, KOREAN, "translate English to German: French"]
NLLB_CODES = ["deu_Latn", "eng_Latn", "kor_Hang", "zho_Hans", "zho_Hant"]


def _pieces(path, model_type="unigram", **options):
    proto = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TEXTS), model_writer=proto, vocab_size=150, hard_vocab_limit=False, minloglevel=2,
        character_coverage=1.0, model_type=model_type, **options,
    )  # fmt: skip
    path.write_bytes(proto.getvalue())
    model = sentencepiece.SentencePieceProcessor(model_proto=proto.getvalue())
    return model.id_to_piece(list(range(len(model))))


def _write(folder, **files):
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))


def _bart_shape(activation, seed):
    return {
        "d_model": 32, "encoder_layers": 2, "decoder_layers": 1 + seed % 2, "encoder_attention_heads": 4,
        "decoder_attention_heads": 2, "encoder_ffn_dim": 48, "decoder_ffn_dim": 64, "max_position_embeddings": 512,
        "activation_function": activation, "scale_embedding": seed % 3 != 1, "dropout": 0.0, "attention_dropout": 0.0,
        "encoder_layerdrop": 0.0, "decoder_layerdrop": 0.0, "init_std": 0.1,
    }  # fmt: skip


def marian(folder, activation="swish", seed=0):
    pieces = _pieces(folder / "source.spm", bos_id=-1, eos_id=0, unk_id=1)
    (folder / "target.spm").write_bytes((folder / "source.spm").read_bytes())
    ids = {piece: index for index, piece in enumerate([*pieces, ">>fr<<", "<pad>"])}
    _write(folder, vocab=ids, tokenizer_config={"source_lang": "de", "target_lang": "fr"})
    marks = {"pad_token_id": len(ids) - 1, "decoder_start_token_id": len(ids) - 1, "eos_token_id": 0}
    shape = _bart_shape(activation, seed)
    return transformers.MarianMTModel(transformers.MarianConfig(vocab_size=len(ids), **marks, **shape))


def _m2m100_model(size, activation, seed):
    config = transformers.M2M100Config(vocab_size=size, **_bart_shape(activation, seed))
    return transformers.M2M100ForConditionalGeneration(config)


def m2m100(folder, activation="relu", seed=0):
    pieces = _pieces(folder / "sentencepiece.bpe.model", "bpe")
    ids = {piece: index for index, piece in enumerate(["<s>", "<pad>", "</s>", "<unk>", *sorted(pieces[3:])])}
    _write(folder, vocab=ids, tokenizer_config={"tokenizer_class": "M2M100Tokenizer"})
    return _m2m100_model(len(ids) + len(FAIRSEQ_LANGUAGE_CODES["m2m100"]) + 8, activation, seed)


def nllb(folder, activation="relu", seed=0):
    _pieces(folder / "sentencepiece.bpe.model", "bpe")
    tokenizer = transformers.NllbTokenizer.from_pretrained(folder, extra_special_tokens=NLLB_CODES)
    tokenizer.save_pretrained(folder)
    return _m2m100_model(len(tokenizer), activation, seed)


def _t5_model(size, activation, seed, **options):
    config = transformers.T5Config(
        vocab_size=size, d_model=32, d_kv=8 + 4 * (seed % 2), d_ff=48, num_layers=2, num_decoder_layers=1 + seed % 2,
        num_heads=4, feed_forward_proj=activation, dropout_rate=0.0, relative_attention_num_buckets=8,
        relative_attention_max_distance=10, decoder_start_token_id=0, **options,
    )  # fmt: skip
    model = transformers.T5ForConditionalGeneration(config)
    if options.get("tie_word_embeddings") is False:
        model.lm_head.weight = torch.nn.Parameter(torch.randn(size, 32) / 6)
    return model


def t5(folder, activation="relu", seed=0):
    pieces = _pieces(folder / "spiece.model", pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    return _t5_model(len(pieces) + 20, activation, seed, task_specific_params={"translation_en_to_de": {}})


def madlad(folder, activation="gated-gelu", seed=0):
    tokens = ["<2de>", "<2ko>", "<2zh_Hant>", "<2translate>"]
    pieces = _pieces(folder / "spiece.model", unk_id=0, bos_id=1, eos_id=2, user_defined_symbols=tokens)
    return _t5_model(len(pieces), activation, seed, tie_word_embeddings=False, pad_token_id=1, eos_token_id=2)


def bert(folder, activation="gelu", seed=0):
    from translator.training import bert, config

    bert.create(folder, config.Bert.model_construct(**_BERT_SHAPE), TEXTS, TEXTS)
    return family_of(folder).load(folder)


_BERT_SHAPE = {"width": 32, "heads": 2, "feed_forward": 48, "encoder_layers": 1, "decoder_layers": 1, "vocabulary": 150}


def random_checkpoint(folder, build, activation, seed):
    """Every weight is random, norms and biases too, so that none can be left out unnoticed."""
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(seed)
    model = build(folder, activation, seed)
    with torch.no_grad():
        for name, weight in [*model.named_parameters(), *model.named_buffers()]:
            if weight.is_floating_point() and "embed_positions" not in name:
                weight += torch.randn_like(weight) * 0.15
    _save(model, folder)
    return folder


def trained_checkpoint(folder, build, lessons):
    """A lesson is the target's token, the source's, a text and its translation."""
    folder.mkdir(parents=True)
    torch.manual_seed(0)
    _save(model := build(folder), folder)
    tokenizer = family_of(folder).tokenizer(folder)
    sources = [tokenizer.encode(text, token, source_token) for token, source_token, text, _ in lessons]
    targets = [[*tokenizer.opening(token), *tokenizer.encode_target(text), "</s>"] for token, *_, text in lessons]
    ids = ([[tokenizer.vocabulary[piece] for piece in row] for row in side] for side in (sources, targets))
    learn(model, *ids, given=len(tokenizer.opening(lessons[0][0])))
    _save(model, folder)
    return folder


def _save(model, folder):
    model.save_pretrained(folder)
    if getattr(model.config, "scale_decoder_outputs", True) is False:  # As the hub's T5 models say it.
        config = json.loads((folder / "config.json").read_bytes())
        _write(folder, config=config | {"tie_word_embeddings": False})
