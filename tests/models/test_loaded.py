import pytest
import sentencepiece
import torch

from tests.support.models import QUESTION, answer, copy_model, edit_weights
from translator.models.families.marian import MarianTokenizer as Tokenizer
from translator.models.local import STARTER_FOLDER
from translator.routing.cards import ModelCard
from translator.routing.routes import Step

STEP = Step(ModelCard("tiny", ("de",), ("fr",), None), "de", "fr")


@pytest.fixture
def real(test_data):
    return lambda name: test_data / "opus-mt" / "checkpoints" / name


@pytest.fixture(scope="module")
def endless(tiny, load_converted, tmp_path_factory):
    """A model that never ends a sentence, and would love to write <unk>."""
    folder = copy_model(tiny("opus-mt-de-fr"), tmp_path_factory.mktemp("endless"))
    edit_weights(folder, lambda weights: weights["final_logits_bias"][0, :2].copy_(torch.tensor([-1e4, 1e2])))
    return {precision: load_converted(folder, precision, beam_size=2) for precision in ("int8", "float32")}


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


def test_output_may_be_long_and_is_known_to_be_cut_and_has_no_unknown_piece(endless):
    model = endless["float32"]
    beam = answer(model.search(STEP, "Wo " * 200))
    assert [(len(found.pieces), found.is_complete) for found in beam] == [(511, False)] * 2
    assert model.tokenizer.vocabulary["<unk>"] not in beam[0].pieces


def test_a_loop_ends_early_but_not_before_the_source_s_own_repeats(endless):
    model = endless["int8"]
    once, often = (answer(model.search(STEP, QUESTION * times + " Ich bin sehr müde." * 3))[0] for times in (1, 20))
    assert not once.is_complete
    assert len(once.pieces) < 0.8 * model.search(STEP, QUESTION + " Ich bin sehr müde." * 3).item.limit
    assert len(often.pieces) > max(4 * 20, len(once.pieces))


def test_a_source_past_the_model_s_positions_is_refused_not_cut(endless):
    assert answer(endless["int8"].search(STEP, "Wo " * 511))
    with pytest.raises(ValueError, match="513 pieces"):
        endless["int8"].search(STEP, "Wo " * 512)
