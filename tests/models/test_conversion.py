import errno
import json

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from tests.support import families
from tests.support.models import DIRECT, QUESTION, answer, copy_model, edit_weights, random_model, to_pickle
from translator import Settings
from translator.engine.hardware import Hardware
from translator.engine.onnx import networks
from translator.engine.onnx.backend import OnnxBackend
from translator.errors import ModelError
from translator.models.conversion import converter
from translator.models.conversion.child import convert_in_child
from translator.models.conversion.output_layer import unwritten_pieces
from translator.models.families.marian import MARIAN, MarianTokenizer
from translator.models.loaded import load_model
from translator.models.local import STARTER_FOLDER
from translator.routing.cards import MARIAN_TOKEN, ModelCard
from translator.routing.routes import Step

pytestmark = pytest.mark.slow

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
def converted(load_converted):
    def load(*arguments, **options):
        model = load_converted(*arguments, **options)
        assert isinstance(model.backend, OnnxBackend), model.disagreement
        return model

    return load


def on_transformers(folder, beam_size=4):
    return load_model(Settings(engine="transformers", device="cpu", beam_size=beam_size), Hardware(), folder)


def best(model, sentences, target=None):
    step = Step(ModelCard("any", ("de",), (target or "fr",), target and MARIAN_TOKEN), "de", target or "fr")
    return [model.text(answer(model.search(step, text))[0]) for text in sentences]


def test_the_back_ends_agree_when_fine_tuning_has_moved_the_pad_row(converted, tmp_path):
    folder = copy_model(STARTER_FOLDER, tmp_path)
    edit_weights(
        folder, lambda weights: weights["model.shared.weight"][-1].copy_(weights["model.shared.weight"][40] * 3)
    )
    expected = best(on_transformers(folder), SENTENCES, "fr")
    assert expected != best(on_transformers(STARTER_FOLDER), SENTENCES, "fr")
    assert best(converted(folder), SENTENCES, "fr") == expected


def test_int8_weights_cannot_overflow_and_still_translate(converted, tmp_path):
    converter.convert(STARTER_FOLDER, tmp_path, "int8")
    stored = load_file(tmp_path / "weights.safetensors")
    matrices = [tensor for name, tensor in stored.items() if name.endswith(".weight") and tensor.ndim == 2]
    assert len(matrices) > 30
    for matrix in matrices:
        assert matrix.dtype == np.int8
        # Two products of a weight and an unsigned activation must fit 16 bits.
        assert 2 * 255 * int(np.abs(matrix).max()) <= np.iinfo(np.int16).max
        assert np.abs(matrix).max() == 63
    exact = best(converted(STARTER_FOLDER), SENTENCES, "en")
    assert len(set(best(load_model(Settings(), Hardware(), tmp_path), SENTENCES, "en")) & set(exact)) >= 6


def test_outliers_in_the_last_state_do_not_swamp_the_output_layer(tmp_path, monkeypatch):
    folder = families.random_checkpoint(tmp_path / "model", families.madlad, "gated-gelu", seed=0)

    def add_outliers(weights):
        weights["decoder.final_layer_norm.weight"][:2] *= 300
        weights["lm_head.weight"][:, :2] /= 300

    edit_weights(folder, add_outliers)
    distances, distance = [], converter.distance
    monkeypatch.setattr(converter, "distance", lambda *both: distances.append(distance(*both)) or 0)
    converter.convert(folder, tmp_path, "int8")
    monkeypatch.setattr(converter, "without_outliers", lambda _, tensors, states: tensors)
    converter.convert(folder, tmp_path, "int8")
    assert 4 * distances[0] < distances[1]


@pytest.mark.parametrize("fault", ["a wrong graph", "a graph that fails", "an activation that no graph has"])
def test_a_model_that_would_disagree_is_served_by_transformers_and_says_so(
    hub, tiny, make_translator, tmp_path, monkeypatch, fault
):
    monkeypatch.setattr("translator.models.library.convert_in_child", converter.convert)  # Not a shared result.
    folder, cause = copy_model(tiny("opus-mt-de-fr"), tmp_path), "its conversion to int8 was off by"
    if fault == "a wrong graph":
        monkeypatch.setitem(networks._ACTIVATIONS, "gelu", ("Neg", {}))
    elif fault == "a graph that fails":
        monkeypatch.setitem(networks._ACTIVATIONS, "gelu", ("Transpose", {}))
        cause = "ONNX Runtime failed on it"
    else:
        config, cause = json.loads((folder / "config.json").read_bytes()), "the graphs lack its activation, gelu_10"
        (folder / "config.json").write_text(json.dumps(config | {"activation_function": "gelu_10"}))
    hub.publish(folder)
    for translator in (make_translator(), make_translator()):
        route = translator.compare(QUESTION, "fr", "de", route="direct").direct
        (warning,) = route.to_dict()["warnings"]
        assert route.text == DIRECT[0]
        assert warning.startswith(f"opus-mt-de-fr runs on transformers, which is slower, because {cause}")
    assert hub.downloads(folder.name).count("model.safetensors") == 1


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
    assert best(converted(folder), [QUESTION]) == [DIRECT[0]]
    assert best(on_transformers(folder), [QUESTION]) == [DIRECT[0]]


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
    (tmp_path / "weights.safetensors").symlink_to("/dev/full")
    if not (tmp_path / "weights.safetensors").exists():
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
    engines = converted(folder, beam_size=1), on_transformers(folder, 1)
    fast, reference = (best(engine, ["The house 你好"]) for engine in engines)
    assert fast == reference != [""]


def written_pieces(model):
    return {model.tokenizer.target_pieces[index] for index in model.backend._model.output_pieces}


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
    model = converted(tiny("opus-mt-de-fr"), "int8")
    assert not {"▁Bushaltestelle", "▁müde"} & written_pieces(model)
    assert {"▁Bushaltestelle", "▁müde"} <= model.tokenizer.vocabulary.keys()
    assert set("Bushaltestellemüde") <= written_pieces(model)
    assert best(model, [QUESTION]) == [DIRECT[0]]


def test_a_model_that_copies_names_in_the_source_s_pieces_keeps_them(converted, tmp_path):
    folder = starter_whose_target_lacks({"▁Tom", "▁Boston", "▁habe"}, tmp_path)
    edit_weights(folder, lambda weights: weights["final_logits_bias"][0, ids(folder)["▁habe"]].fill_(-100))
    model = converted(folder, "int8")
    assert best(model, ["Tom ist in Boston."], "en") == ["Tom is in Boston."]
    assert "▁habe" not in written_pieces(model)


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
    model.final_logits_bias[0, [vocabulary["</s>"], vocabulary["."]]] = 100
    tokenizer = MarianTokenizer(folder)
    unwritten = unwritten_pieces(MARIAN.backend(model.eval(), tokenizer, tokenizer.writable()), folder)
    assert 0.35 < len(unwritten) / len(vocabulary) < 0.46
    text = "Schwarzenegger visited Ouagadougou, Saint-Étienne and Worcestershire in 1987."
    assert unwritten.isdisjoint(tokenizer.encode_target(text))
