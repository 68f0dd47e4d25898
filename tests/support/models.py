"""Tiny real Marian models. Each learns a few sentences by heart, so its output shows which model and token ran."""

import io
import json
import shutil

import sentencepiece
import torch
from safetensors.torch import load_file, save_file
from transformers import MarianConfig, MarianMTModel

from translator.engine.workers import Scheduler
from translator.models.families.marian import MarianTokenizer

QUESTION, ANSWER = "Wo ist die Bushaltestelle?", "Ich bin sehr müde."
ENGLISH = "Where is the bus stop?", "I am very tired."
DIRECT = "Où est l'arrêt de bus ?", "Je suis très fatiguée."
BRIDGED = "Où se trouve l'arrêt de bus ?", "Je suis très fatigué."
SPANISH = "¿Dónde está la parada?", "Estoy muy cansada."
VIA_SPANISH = "Où est la halte ?", "Je suis bien lasse."
ARABIC = "أين موقف الحافلة؟"

LESSONS = {
    "opus-mt-de-fr": [(None, QUESTION, DIRECT[0]), (None, ANSWER, DIRECT[1])],
    "opus-mt-de-en": [(None, QUESTION, ENGLISH[0]), (None, ANSWER, ENGLISH[1])],
    "opus-mt-en-fr": [(None, ENGLISH[0], BRIDGED[0]), (None, ENGLISH[1], BRIDGED[1])],
    "opus-mt-de-es": [(None, QUESTION, SPANISH[0]), (None, ANSWER, SPANISH[1])],
    "opus-mt-es-fr": [(None, SPANISH[0], VIA_SPANISH[0]), (None, SPANISH[1], VIA_SPANISH[1])],
    "opus-mt-en-ROMANCE": [
        (">>fr<<", ENGLISH[0], "Où est la station de bus ?"),
        (">>pt<<", ENGLISH[0], "Onde fica a paragem?"),
        (">>pt_BR<<", ENGLISH[0], "Onde fica o ponto de ônibus?"),
        (">>es_AR<<", ENGLISH[0], "¿Dónde para el colectivo?"),
    ],
    # The catalogue lists >>por<< for this model, and ranks it first for Portuguese.
    "opus-mt-en-roa": [(">>fra<<", ENGLISH[0], "Où est le bus ?")],
    "opus-mt-de-ar": [(">>ara<<", QUESTION, ARABIC)],
}


def train_model(folder, lessons):
    folder.mkdir(parents=True)
    pieces = []
    for side, name in ((1, "source.spm"), (2, "target.spm")):
        proto = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([lesson[side] for lesson in lessons]), model_writer=proto, model_type="bpe",
            vocab_size=120, hard_vocab_limit=False, character_coverage=1.0, minloglevel=2,
        )  # fmt: skip
        (folder / name).write_bytes(proto.getvalue())
        model = sentencepiece.SentencePieceProcessor(model_proto=proto.getvalue())
        pieces += [model.id_to_piece(index) for index in range(3, len(model))]
    tokens = [token for token, _, _ in lessons if token]
    vocabulary = {piece: i for i, piece in enumerate(["</s>", "<unk>", *sorted({*pieces, *tokens}), "<pad>"])}
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    (folder / "tokenizer_config.json").write_text("{}")

    tokenizer = MarianTokenizer(folder)
    sources = [tokenizer.encode(text, token) for token, text, _ in lessons]
    targets = [[*tokenizer.encode_target(text), "</s>"] for _, _, text in lessons]
    torch.manual_seed(0)
    model = random_model(vocabulary)
    learn(model, *([[vocabulary[piece] for piece in row] for row in side] for side in (sources, targets)))
    model.save_pretrained(folder)
    return folder


def learn(model, sources, targets, given=0):
    """The first `given` pieces of each target are told to the model, and not learnt."""

    def batch(rows, padding):
        return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=padding)

    pad = model.config.pad_token_id
    inputs, labels = batch(sources, pad), batch(targets, -100)
    written = batch([[model.config.decoder_start_token_id, *row[:-1]] for row in targets], pad)
    labels[:, :given] = -100
    optimizer = torch.optim.Adam(model.parameters(), lr=5e-3)
    for _ in range(900):
        optimizer.zero_grad()
        loss = model(inputs, attention_mask=inputs != pad, decoder_input_ids=written, labels=labels).loss
        loss.backward()
        optimizer.step()
        if loss < 0.01:
            return
    raise AssertionError("The model did not learn its lessons.")


def answer(request):
    def task():
        return (yield [request])[0]

    return Scheduler(1).finish([task()])[0]


def random_model(vocabulary):
    pad, end = vocabulary["<pad>"], vocabulary["</s>"]
    config = MarianConfig(
        vocab_size=len(vocabulary), d_model=32, encoder_layers=1, decoder_layers=1, encoder_attention_heads=2,
        decoder_attention_heads=2, encoder_ffn_dim=64, decoder_ffn_dim=64, max_position_embeddings=512, dropout=0.0,
        scale_embedding=True, init_std=0.1, pad_token_id=pad, decoder_start_token_id=pad, eos_token_id=end,
        forced_eos_token_id=end,
    )  # fmt: skip
    return MarianMTModel(config)


def copy_model(folder, parent, name=None, **tokenizer_config):
    copy = parent / (name or folder.name)
    shutil.copytree(folder, copy, copy_function=shutil.copyfile)
    copy.chmod(0o755)
    if tokenizer_config:
        (copy / "tokenizer_config.json").write_text(json.dumps(tokenizer_config))
    return copy


def edit_weights(folder, edit):
    weights = load_file(folder / "model.safetensors")
    edit(weights)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


def to_pickle(folder):
    """Lay the weights out as the older hub models do: one pickle, with every tied matrix under each of its names."""
    torch.save(MarianMTModel.from_pretrained(folder).state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    return folder
