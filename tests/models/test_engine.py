import os

import ctranslate2
import pytest
import sentencepiece
import torch

from tests.support.models import DIRECT, QUESTION, copy_model, edit_weights
from translator.errors import InputError, ModelError
from translator.models.converter import convert
from translator.models.engine import Batch, CTranslate2Engine
from translator.models.hardware import Hardware, find_hardware
from translator.models.local import STARTER_FOLDER
from translator.models.tokenizer import Tokenizer
from translator.settings import read_settings


@pytest.fixture
def real(test_data):
    return lambda name: test_data / "opus-mt" / "checkpoints" / name


@pytest.fixture(scope="module")
def endless(tiny, tmp_path_factory):
    """A model that never ends a sentence, and would love to write <unk>."""
    folder = copy_model(tiny("opus-mt-de-fr"), tmp_path_factory.mktemp("endless"))
    edit_weights(folder, lambda weights: weights["final_logits_bias"][0, :2].copy_(torch.tensor([-1e4, 1e2])))
    output = tmp_path_factory.mktemp("converted")
    convert(folder, output, "int8")
    return CTranslate2Engine(output, 2, Hardware())


def test_the_token_is_one_piece_and_the_end_mark_is_added(real):
    pieces = Tokenizer(real("opus-mt-tc-big-en-pt")).encode("Good morning", ">>pob<<")
    assert pieces == [">>pob<<", "▁Good", "▁morning", "</s>"]


@pytest.mark.parametrize("name", ["opus-mt-en-mg", "opus-mt-zh-en", "opus-mt-tc-big-fr-en", "opus-mt-tc-big-en-pt"])
def test_pieces_have_the_ids_that_transformers_gives(real, name):
    from transformers import MarianTokenizer

    text = "他说好。" if "zh" in name else "The train leaves at 9, le train part."
    tokenizer = Tokenizer(real(name))
    ids = [tokenizer.vocabulary[piece] for piece in tokenizer.encode(text)]
    assert ids == MarianTokenizer.from_pretrained(real(name))(text).input_ids
    assert ids[:-1] != sentencepiece.SentencePieceProcessor(str(real(name) / "source.spm")).encode(text)


def test_a_piece_that_only_the_source_side_knows_decodes_with_its_space(real):
    target = sentencepiece.SentencePieceProcessor(str(real("opus-mt-en-mg") / "target.spm"))
    pieces = ["▁ny", "▁neighborhood"]
    assert "▁" in target.decode_pieces(pieces)
    assert Tokenizer(real("opus-mt-en-mg")).decode([*pieces, "<unk>", "</s>"]) == "ny neighborhood"


@pytest.mark.parametrize("typed", [">>fr<< Hallo", "a </s> b", "<pad>"])
def test_typed_control_pieces_are_plain_text(typed):
    pieces = Tokenizer(STARTER_FOLDER).encode(typed, ">>es<<")
    assert (pieces[0], pieces[-1]) == (">>es<<", "</s>")
    assert not {">>fr<<", "</s>", "<pad>"} & set(pieces[1:-1])


def test_output_may_pass_the_library_s_default_length_and_is_known_to_be_cut(endless):
    (beam,) = endless.translate([endless.encode("Wo " * 200, None)])
    assert len(beam) == 2
    assert not beam[0].is_complete
    assert len(beam[0].text) > 256


def test_a_longer_neighbour_does_not_let_a_loop_run_on(endless):
    short, long = endless.encode("Wo", None), endless.encode("Wo " * 40, None)
    assert endless.translate([short, long]) == endless.translate([short]) + endless.translate([long])


def test_unknown_pieces_are_never_written(endless):
    assert "<unk>" not in endless._search(Batch([endless.encode("Wo", None)], 20))[0][0]


def test_a_source_past_the_model_s_positions_is_refused_not_cut(endless):
    assert endless.translate([endless.encode("Wo " * 511, None)])
    with pytest.raises(ValueError, match="513 pieces"):
        endless.encode("Wo " * 512, None)


@pytest.mark.parametrize(("cores", "lanes", "threads"), [("0.5", 1, 1), ("2", 2, 1), ("16", 8, 2), ("96", 8, 4)])
def test_threads_follow_a_space_s_share_of_cores(monkeypatch, cores, lanes, threads):
    monkeypatch.setenv("CPU_CORES", cores)
    assert find_hardware(read_settings()) == Hardware(lanes, threads, "auto")
    monkeypatch.setenv("TRANSLATOR_CORES", "3")
    assert find_hardware(read_settings()).lanes == 3
    monkeypatch.setenv("TRANSLATOR_CORES", "many")
    with pytest.raises(InputError, match=r"^TRANSLATOR_CORES is set to 'many'"):
        read_settings()


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system cannot pin a process")
def test_threads_follow_the_cores_that_the_process_may_use():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        assert find_hardware(read_settings()).lanes == 1
    finally:
        os.sched_setaffinity(0, allowed)


@pytest.mark.skipif(bool(ctranslate2.get_cuda_device_count()), reason="this machine has a GPU")
def test_a_gpu_that_does_not_work_gives_way_to_the_cpu_unless_it_was_asked_for(
    german_french_hub, make_translator, monkeypatch
):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    assert make_translator().compare(QUESTION, "fr", "de", route="direct").text == DIRECT[0]
    with pytest.raises(ModelError, match=r"CUDA.*Unset TRANSLATOR_DEVICE"):
        make_translator(device="cuda").compare(QUESTION, "fr", "de", route="direct")


@pytest.mark.skipif(not ctranslate2.get_cuda_device_count(), reason="there is no GPU")
def test_on_a_gpu_the_engine_uses_float16_and_larger_batches(german_french_hub, make_translator):
    translator = make_translator(device="cuda")
    result = translator.compare(QUESTION, "fr", "de", route="direct")
    with translator.library.open(result.direct.steps[0]) as model:
        assert (result.text, model.engine._translator.compute_type) == (DIRECT[0], "float16")
        assert min(model.engine.batch_pieces) > 1_000
