import json
import shutil
from pathlib import Path

import pytest

from tests.support.training import TINY, write_config
from translator import Settings, TranslatorError
from translator.models.local import STARTER_FOLDER
from translator.training.config import read_config
from translator.training.loop import Watcher, train
from translator.training.run_folder import portable

ASSETS = Path(__file__).parents[2] / "assets"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"learningrate": 1}, "training.learningrate is no known key. Did you mean training.learning_rate?"),
        ({"temperature": 1}, "Did you mean data.temperature?"),
        ({"steps": "many"}, "training.steps: Input should be a valid integer"),
        ({"steps": True}, "training.steps"),
        ({"dropout": 1}, "training.dropout: Input should be less than 1"),
        ({"model": {"type": "gpt"}}, "'marian', 'bert', 'fine-tune'"),
        ({"model": {"type": "marian", "width": 30}}, r"multiple of heads \(4\)"),
        ({"model": {"type": "fine-tune"}}, "model.base is missing"),
        ({"model": {"type": "fine-tune", "base": "opus-mt-nothing"}}, "Unknown model"),
        ({"model": {"type": "fine-tune", "base": "opus-mt-de-fr"}}, "does not translate German into English"),
        ({"model": {"type": "bert", **TINY}}, "writes one language"),
        ({"data": {"train": "nowhere.tsv"}}, r"data.train: .*nowhere\.tsv does not exist"),
        ({"data": {"directions": "all"}}, 'data.directions: give "complete"'),
        ({"data": {"directions": ["de-ru"]}}, "needs ru, and data.train has de, en, fr"),
        ({"data": {"weights": {"en": 2}}}, "data.weights: 'en' is no direction"),
        ({"data": {"weights": {"en-de": 0}}}, "data.weights.en-de: Input should be greater than 0"),
        ({"data": {"weights": {"en-de": 2, "EN-DE": 3}}}, "data.weights: en-de is there twice"),
        ({"data": {"weights": {"en-ru": 2}}}, "data.weights: en-ru is not among"),
        ({"data": {"fill": {"model": "starter", "languages": ["cs"]}}}, "cs is not trained"),
    ],
)
def test_a_wrong_key_or_value_is_named_before_any_work(tmp_path, hub, changes, cause):
    with pytest.raises(TranslatorError, match=cause):
        train(read_config(write_config(tmp_path, **changes)), Settings(home=tmp_path / "home"), Watcher())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["en-de.tsv", "en-fr.tsv", "mine.json"]
    assert hub.requests == []


@pytest.mark.parametrize(
    ("text", "cause"), [('{"seed": 1,\n}', "at line 2"), ('{"seed": 1, "seed": 2}', "'seed' twice"), ("[]", "The file")]
)
def test_broken_json_is_named(tmp_path, text, cause):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(TranslatorError, match=cause):
        read_config(tmp_path / "a.json")


def test_a_folder_that_holds_something_else_is_left_alone(tmp_path):
    (tmp_path / "models/mine/work").mkdir(parents=True)
    with pytest.raises(TranslatorError, match="not empty"):
        train(read_config(write_config(tmp_path)), Settings(home=tmp_path), Watcher())


@pytest.fixture
def assets(tmp_path):
    shutil.copytree(ASSETS, tmp_path / "assets")
    for name in ("train/tatoeba", "test/newstest2013", "test/tatoeba-multiway.tsv"):
        for folder in ("experiment", "starter"):
            (tmp_path / "assets" / folder / "corpora" / name).mkdir(parents=True)
    return tmp_path / "assets"


def test_the_shipped_configurations_are_valid(assets):
    files = list(assets.rglob("*.json"))
    assert {read_config(file).model.type for file in files} == {"marian", "bert", "fine-tune"}
    assert all("Tatoeba" in json.loads(file.read_text())["credit"] for file in files)


def test_the_toy_begins_to_train_on_the_shipped_excerpt(assets, tmp_path):
    toy = read_config(assets / "toy.json")
    brief = toy.model_copy(update={"training": toy.training.model_copy(update={"steps": 1})})
    record = train(brief, Settings(home=tmp_path / "home"), Watcher())
    assert (len(record["pairs"]), min(record["pairs"].values()) > 2_000) == (6, True)


def test_the_starter_is_small_and_made_by_its_configuration(assets):
    assert sum(path.stat().st_size for path in STARTER_FOLDER.iterdir()) <= 20_000_000
    for earlier in ("weighted", "everyday"):
        (assets / "starter/models" / earlier).mkdir(parents=True)
    made_by = json.loads((STARTER_FOLDER / "training.json").read_bytes())["config"]
    committed = portable(read_config(assets / "starter/starter.json"))
    assert made_by["data"].items() <= committed["data"].items()
    assert made_by["training"].items() <= committed["training"].items()
    assert (made_by["seed"], made_by["model"]) == (committed["seed"], committed["model"])
