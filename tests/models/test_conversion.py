import errno
import json

import ctranslate2
import numpy as np
import pytest
import torch
from ctranslate2.specs.model_spec import ModelSpec
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from tests.support.models import DIRECT, QUESTION, copy_model, edit_weights, random_model, to_pickle
from translator.errors import ModelError
from translator.models.conversion import convert_in_child
from translator.models.converter import convert
from translator.models.engine import CTranslate2Engine
from translator.models.hardware import Hardware
from translator.models.local import STARTER_FOLDER
from translator.models.output_layer import unwritten_pieces
from translator.models.reference import TransformersEngine
from translator.models.tokenizer import Tokenizer

SENTENCES = [
    "Guten Morgen!",
    "Wo ist die Bushaltestelle?",
    "Meine Schwester arbeitet seit drei Jahren in einem Krankenhaus.",
    "Ich habe gestern ein Buch gekauft, aber ich habe es noch nicht gelesen.",
    "Kannst du mir bitte helfen?",
    "Wir essen heute Abend bei meinen Eltern.",
    "Der Zug kommt zu spät.",
    "Warum hast du das nicht früher gesagt?",
]


@pytest.fixture
def converted(tmp_path_factory):
    def run(folder, precision="float32"):
        output = tmp_path_factory.mktemp("converted")
        convert(folder, output, precision)
        return output

    return run


def best(engine, sentences, token=None):
    return [beam[0].text for beam in engine.translate([engine.encode(text, token) for text in sentences])]


@pytest.mark.parametrize("beam_size", [1, 4])
def test_float32_ctranslate2_agrees_with_transformers(converted, beam_size):
    fast, reference = (
        CTranslate2Engine(converted(STARTER_FOLDER), beam_size, Hardware()),
        TransformersEngine(STARTER_FOLDER, beam_size),
    )
    for token in (">>fr<<", ">>en<<", ">>ru<<"):
        translations = best(fast, SENTENCES, token)
        assert translations == best(reference, SENTENCES, token)
        assert len(set(translations)) == len(SENTENCES)


def test_the_engines_agree_when_fine_tuning_has_moved_the_pad_row(converted, tmp_path):
    folder = copy_model(STARTER_FOLDER, tmp_path)
    edit_weights(
        folder, lambda weights: weights["model.shared.weight"][-1].copy_(weights["model.shared.weight"][40] * 3)
    )
    expected = best(TransformersEngine(folder, 4), SENTENCES, ">>fr<<")
    assert expected != best(TransformersEngine(STARTER_FOLDER, 4), SENTENCES, ">>fr<<")
    assert best(CTranslate2Engine(converted(folder), 4, Hardware()), SENTENCES, ">>fr<<") == expected


def test_int8_weights_cannot_overflow_and_still_translate(converted, monkeypatch):
    saved, save = {}, ModelSpec.save
    monkeypatch.setattr(ModelSpec, "save", lambda spec, folder: (saved.update(spec.variables()), save(spec, folder)))
    output = converted(STARTER_FOLDER, "int8")
    matrices = [v.numpy() for name, v in saved.items() if name.endswith("/weight") and not isinstance(v, str)]
    assert len(matrices) > 30
    for matrix in matrices:
        assert matrix.dtype == np.int8
        # Two products of a weight and an unsigned activation must fit 16 bits.
        assert 2 * 255 * int(np.abs(matrix).max()) <= np.iinfo(np.int16).max
        assert np.abs(matrix).max() == 63
    assert ctranslate2.Translator(str(output)).compute_type.startswith("int8")
    exact = best(CTranslate2Engine(converted(STARTER_FOLDER), 4, Hardware()), SENTENCES, ">>en<<")
    assert len(set(best(CTranslate2Engine(output, 4, Hardware()), SENTENCES, ">>en<<")) & set(exact)) >= 6


@pytest.mark.parametrize("as_pickle", [False, True])
def test_a_stale_lm_head_is_replaced_by_the_shared_embedding(converted, tiny, tmp_path, as_pickle):
    folder = copy_model(tiny("opus-mt-de-fr"), tmp_path)

    def spoil(weights):
        weights["lm_head.weight"] = weights["model.shared.weight"].flip(0).clone()

    if as_pickle:
        weights = torch.load(to_pickle(folder) / "pytorch_model.bin")
        spoil(weights)
        torch.save(weights, folder / "pytorch_model.bin")
    else:
        edit_weights(folder, spoil)
    assert best(CTranslate2Engine(converted(folder), 4, Hardware()), [QUESTION]) == [DIRECT[0]]
    assert best(TransformersEngine(folder, 4), [QUESTION]) == [DIRECT[0]]


def test_missing_weights_are_not_filled_with_random_ones(converted, tiny, tmp_path):
    folder = copy_model(tiny("opus-mt-de-fr"), tmp_path)
    edit_weights(folder, lambda weights: weights.pop("model.decoder.layers.0.fc1.weight"))
    with pytest.raises(ModelError, match=r"lack model\.decoder\.layers\.0\.fc1\.weight"):
        converted(folder)


def test_a_vocabulary_that_does_not_end_in_pad_is_refused(converted, tiny, tmp_path):
    folder = copy_model(tiny("opus-mt-de-fr"), tmp_path)
    vocabulary = json.loads((folder / "vocab.json").read_text())
    vocabulary["<pad>"], vocabulary["<unk>"] = vocabulary["<unk>"], vocabulary["<pad>"]
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    with pytest.raises(ModelError, match="<pad> is not the last"):
        converted(folder)


def test_a_pickle_that_would_run_code_is_refused(tiny, tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    folder = to_pickle(copy_model(tiny("opus-mt-de-fr"), tmp_path))
    torch.save({"model.shared.weight": Payload()}, folder / "pytorch_model.bin")
    with pytest.raises(ModelError, match="more than plain weights"):
        convert_in_child(folder, tmp_path, "int8")
    assert not (tmp_path / "ran").exists()


def test_a_full_disk_in_the_child_is_reported_as_such(tiny, tmp_path):
    (tmp_path / "model.bin").symlink_to("/dev/full")
    if not (tmp_path / "model.bin").exists():
        pytest.skip("this system has no /dev/full")
    with pytest.raises(OSError, match="No space") as failure:
        convert_in_child(tiny("opus-mt-de-fr"), tmp_path, "int8")
    assert failure.value.errno == errno.ENOSPC


@pytest.mark.parametrize("name", ["opus-mt-en-mg", "opus-mt-zh-en", "opus-mt-tc-big-fr-en", "opus-mt-tc-big-en-pt"])
def test_real_configurations_and_tokenizers_convert(converted, test_data, tmp_path, name):
    folder = copy_model(test_data / "opus-mt" / "checkpoints", tmp_path) / name
    folder.chmod(0o755)
    torch.manual_seed(0)
    small = random_model(json.loads((folder / "vocab.json").read_bytes()))
    torch.save(small.state_dict(), folder / "pytorch_model.bin")
    config = json.loads((folder / "config.json").read_bytes())
    shape = {key: getattr(small.config, key) for key in config if key.endswith(("d_model", "_layers", "heads", "_dim"))}
    (folder / "config.json").write_text(json.dumps(config | shape | {"max_position_embeddings": 512}))
    engines = CTranslate2Engine(converted(folder), 1, Hardware()), TransformersEngine(folder, 1)
    fast, reference = (best(engine, ["The house 你好"]) for engine in engines)
    assert fast == reference != [""]


def test_both_engines_give_the_same_scores(converted):
    engines = CTranslate2Engine(converted(STARTER_FOLDER), 4, Hardware()), TransformersEngine(STARTER_FOLDER, 4)
    source = engines[0].encode("Ich habe einen Hund.", ">>fr<<")
    pairs = [(source, tuple(engines[0].tokenizer.encode_target(text))) for text in ("J'ai un chien.", "Oui.")]
    fast, reference = (engine.score(pairs) for engine in engines)
    assert fast == pytest.approx(reference, abs=1e-3)
    assert 0 > fast[0] > fast[1]


def written_pieces(output):
    (path,) = [*output.glob("target_vocabulary.json"), *output.glob("shared_vocabulary.json")]
    return set(json.loads(path.read_bytes()))


def starter_whose_target_lacks(pieces, tmp_path):
    folder = copy_model(STARTER_FOLDER, tmp_path)
    model = ModelProto.FromString((folder / "target.spm").read_bytes())
    kept = [piece for piece in model.pieces if piece.piece not in pieces]
    assert len(kept) == len(model.pieces) - len(pieces)
    model.ClearField("pieces")
    model.pieces.extend(kept)
    (folder / "target.spm").write_bytes(model.SerializeToString())
    return folder


def test_pieces_that_are_only_read_leave_the_output_layer(converted, tiny):
    output = converted(tiny("opus-mt-de-fr"), "int8")
    engine = CTranslate2Engine(output, 4, Hardware())
    assert not {"▁Bushaltestelle", "▁müde"} & written_pieces(output)
    assert {"▁Bushaltestelle", "▁müde"} <= engine.tokenizer.vocabulary.keys()
    assert set("Bushaltestellemüde") <= written_pieces(output)
    assert best(engine, [QUESTION]) == [DIRECT[0]]


def test_a_model_that_copies_names_in_the_source_s_pieces_keeps_them(converted, tmp_path):
    folder = starter_whose_target_lacks({"▁Tom", "▁Boston", "▁habe"}, tmp_path)
    edit_weights(folder, lambda weights: weights["final_logits_bias"][0, ids(folder)["▁habe"]].fill_(-100))
    output = converted(folder, "int8")
    assert best(CTranslate2Engine(output, 4, Hardware()), ["Tom ist in Boston."], ">>en<<") == ["Tom is in Boston."]
    assert "▁habe" not in written_pieces(output)


def test_a_model_that_writes_the_source_s_pieces_keeps_them_all(converted, tmp_path):
    folder = starter_whose_target_lacks({"▁Tom", "▁habe"}, tmp_path)
    edit_weights(folder, lambda weights: weights["final_logits_bias"][0, ids(folder)["▁habe"]].fill_(100))
    assert {"▁Tom", "▁habe"} <= written_pieces(converted(folder, "int8"))


def ids(folder):
    return json.loads((folder / "vocab.json").read_bytes())


@pytest.mark.parametrize("name", ["opus-mt-en-mg", "opus-mt-zh-en", "opus-mt-tc-big-fr-en", "opus-mt-tc-big-en-pt"])
def test_real_vocabularies_lose_over_a_third_and_nothing_that_the_target_side_writes(test_data, name):
    folder = test_data / "opus-mt" / "checkpoints" / name
    vocabulary, model = ids(folder), random_model(ids(folder))
    model.final_logits_bias[0, vocabulary["</s>"]] = 100
    unwritten = unwritten_pieces(model, folder)
    assert 0.35 < len(unwritten) / len(vocabulary) < 0.46
    text = "Schwarzenegger visited Ouagadougou, Saint-Étienne and Worcestershire in 1987."
    assert unwritten.isdisjoint(Tokenizer(folder).encode_target(text))
