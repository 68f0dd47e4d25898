import pytest
import sentencepiece
import torch

from tests.support.models import copy_model, edit_weights
from translator.models.converter import convert
from translator.models.engine import Batch, CTranslate2Engine
from translator.models.local import STARTER_FOLDER
from translator.models.tokenizer import Tokenizer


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
    return CTranslate2Engine(output, 2)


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
    (beam,) = endless.translate(["Wo " * 200], None)
    assert len(beam) == 2
    assert not beam[0].is_complete
    assert len(endless._search([Batch([endless.tokenizer.encode("Wo " * 200)])])[0][0]) == 511
    assert len(beam[0].text) > 256


def test_unknown_pieces_are_never_written(endless):
    assert "<unk>" not in endless._search([Batch([endless.tokenizer.encode("Wo")])])[0][0]


def test_a_source_past_the_model_s_positions_is_refused_not_cut(endless):
    assert endless.translate(["Wo " * 511], None)
    with pytest.raises(ValueError, match="513 pieces"):
        endless.translate(["Wo " * 512], None)
