"""Models that release 0.2.0 stored open without a network.

`store-1.tar.xz` is the store that commit 3d189dd made and kept of three tiny models: opus-mt-de-fr in int8, with a cut
output layer, a bias and a moved pad row; opus-mt-en-ROMANCE in float32; and opus-mt-de-en for transformers. The
translations and scores below are those that it gave.
"""

import tarfile
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from tests.support import families
from tests.support.models import DIRECT, ENGLISH, QUESTION, answer
from translator.errors import DownloadError
from translator.models import library
from translator.models.conversion.migration import _read_variables

CASES = {
    "int8": ({}, QUESTION, "de", "fr", "est l'arrêt de bus ?", DIRECT[1], pytest.approx(-3.4736, abs=0.1)),
    "float32": (
        {"precision": "float32"}, ENGLISH[0], "en", "pt-BR", "Onde fica o ponto de ônibus?", "Onde fica a paragem?",
        pytest.approx(-6.6267, abs=0.01),
    ),
    "checkpoint": (
        {"engine": "transformers"}, QUESTION, "de", "en", *ENGLISH, pytest.approx(-7.3358, abs=0.01),
    ),
}  # fmt: skip


@pytest.fixture
def stored(tmp_path, hub):
    with tarfile.open(Path(__file__).with_name("store-1.tar.xz")) as archive:
        archive.extractall(tmp_path / "home", filter="data")
    hub.status["*"] = 503
    return tmp_path / "home" / "store" / "converted"


@pytest.mark.parametrize("kind", CASES)
def test_a_kept_model_translates_and_scores_as_it_did_and_stays_kept(stored, hub, make_translator, kind):
    settings, text, source, target, translation, other, score = CASES[kind]
    for translator in (make_translator(**settings, disk_mb=0) for _ in range(2)):
        route = translator.compare(text, target, source, route="direct").direct
        assert (route.text, route.warnings) == (translation, ())
        with translator._library.open(step := route.steps[0]) as model:
            assert sum(answer(model.score(step, text, [model.target(other)]))[0].log_probs) == score
    entries = translator._library.store.entries()
    assert [entry.is_kept for entry in entries] == [True] * 3
    assert entries[-1].folder.name == f"{step.card.name}.{kind}{'.v2' * (kind != 'checkpoint')}"
    assert not hub.requests


def test_int8_values_carry_over_exactly(stored, make_translator):
    old = _read_variables(stored / "opus-mt-de-fr.int8" / "model.bin")
    make_translator().compare(QUESTION, "fr", "de", route="direct")
    new = load_file(stored / "opus-mt-de-fr.int8.v2" / "weights.safetensors")
    assert np.array_equal(new["decoder.0.cross.kv.weight"].T, old["decoder/layer_0/attention/linear_1/weight"])
    assert np.allclose(new["decoder.0.ffn.in.scale"] * old["decoder/layer_0/ffn/linear_0/weight_scale"], 1)
    assert "head.weight" not in new


def test_a_migration_that_is_cut_off_leaves_the_old_copy(stored, make_translator, monkeypatch):
    def interrupted(_, output):
        (output / "weights.safetensors").write_bytes(b"half")
        raise KeyboardInterrupt

    ours, before = make_translator()._library, sorted(stored.rglob("*"))
    with monkeypatch.context() as patch:
        patch.setattr(library, "migrate", interrupted)
        with pytest.raises(KeyboardInterrupt):
            ours.prepare(ours.card("opus-mt-de-fr"))
    assert sorted(stored.rglob("*")) == before
    assert make_translator().compare(QUESTION, "fr", "de", route="direct").text == CASES["int8"][4]


def test_a_damaged_copy_is_not_migrated_but_fetched_again(stored, hub, tiny, make_translator):
    path = stored / "opus-mt-de-fr.int8" / "model.bin"
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(DownloadError):
        make_translator().compare(QUESTION, "fr", "de", route="direct")
    hub.status.clear()
    hub.publish(tiny("opus-mt-de-fr"))
    assert make_translator().compare(QUESTION, "fr", "de", route="direct").text == DIRECT[0]
    assert ((stored / "opus-mt-de-fr.int8.v2" / "kept").exists(), path.exists()) == (True, False)


def test_an_old_copy_is_listed_and_can_be_removed(stored, make_translator):
    ours = make_translator()._library
    assert ours.is_on_disk(card := ours.card("opus-mt-de-fr"))
    assert ours.remove(card) > 0
    assert not ours.is_on_disk(card)


def test_a_kept_bert_model_stays_kept_under_its_new_name(make_translator, tmp_path):
    folder = families.random_checkpoint(tmp_path / "mine" / "bert", families.bert, "gelu", 0)
    (folder / "tokenizer_config.json").write_text('{"source_lang": "de", "target_lang": "fr"}')
    ours = make_translator(models=folder.parent)._library
    ours.prepare(ours.card("bert"), keep=True)
    (entry,) = ours.store.entries()
    entry.folder.rename(entry.folder.with_suffix(".int8"))  # Release 0.2.0 stored the same files under that name.
    ours.prepare(ours.card("bert"))
    assert [(found.folder, found.is_kept) for found in ours.store.entries()] == [(entry.folder, True)]
