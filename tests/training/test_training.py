import json
import os
import re
import shutil
import socket
import subprocess
import sys
from itertools import takewhile
from statistics import mean

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, BertConfig, BertModel, BertTokenizer

from tests.support.models import ANSWER, BRIDGED, QUESTION, copy_model
from tests.support.studies import store_at
from tests.support.training import SEEN, TINY, UNSEEN, write_config
from translator import Settings, TranslatorError
from translator.evaluation.studies.creation import StudyRequest, create_study, draft_study
from translator.evaluation.studies.parts import Reading
from translator.tables.uploads import Upload
from translator.training.config import read_config
from translator.training.loop import Watcher, train
from translator.training.preparation import open_vocabulary
from translator.training.sampling import Sampler
from translator.training.texts import prepare_texts

pytestmark = pytest.mark.slow


def run(config):
    return train(read_config(config), Settings(home=config.parent / "home"), Watcher())


def translations(translator, source, target, model="mine", rows=UNSEEN):
    results = translator.compare_many(
        [row[source] for row in rows], target, source, route="direct", models={"direct": [model]}
    )
    return [result.text for result in results]


@pytest.fixture(scope="module")
def marian(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marian")
    run(write_config(folder, steps=450, checkpoint_steps=150))
    return folder / "models"


def test_a_marian_model_learns_pairs_that_only_english_connected(marian, make_translator):
    translator = make_translator(models=marian, model_source="starter", beam_size=1)
    for source, target in (("de", "fr"), ("fr", "en")):
        assert translations(translator, source, target) == [row[target] for row in UNSEEN]


def test_onnx_runtime_and_transformers_agree_on_it(marian, make_translator):
    options = {"models": marian, "model_source": "starter", "precision": "float32"}
    ours, theirs = (make_translator(**options, engine=engine) for engine in ("onnxruntime", "transformers"))
    assert translations(ours, "fr", "de") == translations(theirs, "fr", "de")


def test_it_is_an_ordinary_transformers_folder_with_a_card_and_curves(marian):
    folder = marian / "mine"
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForSeq2SeqLM.from_pretrained(folder)
    output = model.generate(**tokenizer([f">>de<< {UNSEEN[0]['fr']}"], return_tensors="pt"))
    assert tokenizer.batch_decode(output, skip_special_tokens=True) == [UNSEEN[0]["de"]]
    assert not model.model.shared.weight[tokenizer.pad_token_id].any()
    record = json.loads((folder / "training.json").read_text())
    assert (record["format"], [entry["step"] for entry in record["history"]]) == (1, [150, 300, 450])
    assert "| de-fr | 217 | 100.0 |" in (folder / "README.md").read_text()
    assert not any(str(marian.parent).encode() in path.read_bytes() for path in folder.iterdir() if path.is_file())
    curves = EventAccumulator(str(folder / "work/tensorboard")).Reload()
    assert curves.Scalars("training/loss")[0].value > 2 * curves.Scalars("training/loss")[-1].value


def test_it_can_be_a_system_of_a_study(marian, make_translator, tmp_path):
    translator, store = make_translator(models=marian, model_source="starter", beam_size=1), store_at(tmp_path)
    upload = Upload("a.csv", f"de,other\n{UNSEEN[0]['de']},Non.".encode())
    create_study(
        translator,
        store,
        draft_study(translator, store, StudyRequest("s", Reading("de", "fr"), ["mine", "other"]), [upload]),
    )
    assert store.load("s").items[0].outputs["mine"] == UNSEEN[0]["fr"]


def test_a_model_of_a_later_format_says_so(marian, make_translator, tmp_path):
    (tmp_path / "models/mine").mkdir(parents=True)
    (tmp_path / "models/mine/training.json").write_text('{"format": 2}')
    with pytest.raises(TranslatorError, match="format 2"):
        make_translator(models=tmp_path / "models")._library.card("mine")


def test_a_bert_model_learns_with_case_accents_and_spacing(tmp_path, make_translator):
    config = write_config(tmp_path, model={"type": "bert", **TINY}, data={"directions": ["en-de"]}, learning_rate=0.005)
    run(config)
    translator = make_translator(models=tmp_path / "models", model_source="starter")
    expected = [row["de"] for row in UNSEEN]
    assert translations(translator, "en", "de") == expected
    assert {"Ä", "-"} <= set("".join(expected))
    folder = tmp_path / "models/mine"
    assert "Katzen" not in AutoTokenizer.from_pretrained(folder).get_vocab()
    assert AutoModelForSeq2SeqLM.from_pretrained(folder).config.model_type == "encoder-decoder"

    run(write_config(tmp_path, "twin", model={"type": "bert", **TINY}, data={"directions": ["en-de"]}, steps=1))
    assert (tmp_path / "models/twin/target_tokenizer.json").read_bytes() == (
        folder / "target_tokenizer.json"
    ).read_bytes()


def test_a_pretrained_encoder_keeps_its_tokenizer_and_its_own_rate(tmp_path, make_translator):
    words = sorted({word for row in SEEN for word in row["en"].lower().rstrip(".").split()})
    vocabulary = {
        piece: index for index, piece in enumerate(["[PAD]", ".", *words, "[UNK]", "[CLS]", "[SEP]", "[MASK]"])
    }
    torch.manual_seed(0)
    encoder = BertModel(
        BertConfig(
            vocab_size=len(vocabulary), hidden_size=48, num_hidden_layers=1, num_attention_heads=2, intermediate_size=48
        )
    )
    encoder.save_pretrained(tmp_path / "bert")
    model = {"type": "bert", **TINY, "encoder": "bert", "encoder_learning_rate": 0}
    with pytest.raises(TranslatorError, match="lacks its tokenizer's files"):
        run(write_config(tmp_path, model=model, data={"directions": ["en-de"]}))
    BertTokenizer(vocabulary).save_pretrained(tmp_path / "bert")
    run(write_config(tmp_path, model=model, data={"directions": ["en-de"]}, learning_rate=0.005))
    folder = tmp_path / "models/mine"
    assert AutoTokenizer.from_pretrained(folder).get_vocab() == vocabulary
    kept = AutoModelForSeq2SeqLM.from_pretrained(folder).encoder.state_dict()
    assert all(torch.equal(kept[name], weight) for name, weight in encoder.state_dict().items())
    translator = make_translator(models=tmp_path / "models", model_source="starter")
    assert translations(translator, "en", "de") == [row["de"] for row in UNSEEN]


def test_a_catalogue_model_is_fine_tuned_on_the_users_pairs(german_french_hub, tmp_path, make_translator):
    rows = [{"de": QUESTION, "fr": "Je suis très fatiguée ?"}, {"de": ANSWER, "fr": "Où est l'arrêt de bus."}]
    (tmp_path / "de-fr.tsv").write_text("".join(f"{row['de']}\t{row['fr']}\n" for row in rows))
    (tmp_path / "check.tsv").write_text(f"de\tfr\nIch bin müde.\t{BRIDGED[0]}\n")
    data = {"train": "de-fr.tsv", "validation": "check.tsv", "directions": "de-fr"}
    run(
        write_config(
            tmp_path, model={"type": "fine-tune", "base": "opus-mt-de-fr"}, data=data, steps=160, batch_tokens=64
        )
    )
    for engine in ("onnxruntime", "transformers"):
        translator = make_translator(models=tmp_path / "models", engine=engine, beam_size=1)
        assert translations(translator, "de", "fr", rows=rows) == [row["fr"] for row in rows]


def test_a_damaged_base_is_named_and_can_be_repaired(marian, tmp_path):
    weights = copy_model(marian / "mine", tmp_path, "base") / "model.safetensors"
    whole = weights.read_bytes()
    weights.write_text("version https://git-lfs.github.com/spec/v1")
    config = write_config(tmp_path, model={"type": "fine-tune", "base": "base"}, steps=1)
    with pytest.raises(TranslatorError, match="base is corrupt"):
        run(config)
    weights.write_bytes(whole)
    assert run(config)["steps"] == 1


def test_the_best_checkpoint_is_kept_when_later_ones_are_worse(marian, tmp_path, make_translator):
    (tmp_path / "de-fr.tsv").write_text("".join(f"{row['de']}\tTom voit.\n" for row in SEEN[:50]))
    (tmp_path / "check.tsv").write_text("de\tfr\n" + "".join(f"{row['de']}\t{row['fr']}\n" for row in UNSEEN))
    data = {"train": "de-fr.tsv", "validation": "check.tsv", "directions": "de-fr"}
    model = {"type": "fine-tune", "base": str(marian / "mine")}
    record = run(write_config(tmp_path, model=model, data=data, steps=40, checkpoint_steps=2, learning_rate=0.003))
    assert record["base"]["chrf"] == record["best"]["chrf"] == 100 > 50 + record["history"][-1]["chrf"]
    translator = make_translator(models=tmp_path / "models", model_source="starter", beam_size=1)  # As it validates.
    assert translations(translator, "de", "fr") == [row["fr"] for row in UNSEEN]


def test_validation_and_excluded_sentences_are_in_no_direction(tmp_path):
    (tmp_path / "test.txt").write_text(SEEN[0]["fr"].upper())
    data = read_config(write_config(tmp_path, data={"exclude": "test.txt"})).data
    texts = prepare_texts(data, {"en", "de", "fr"}, tmp_path, None, print)
    trained = {text for pair in texts.pairs for row in texts.rows(pair) for text in row}
    held = {text for rows in texts.validation.values() for row in rows for text in row}
    assert (len(texts.validation), len(held), len(trained)) == (6, 33, 3 * len(SEEN) - 33 - 1)
    assert not trained & {*held, SEEN[0]["fr"]}
    centric = read_config(write_config(tmp_path, data={"directions": "english-centric"})).data
    assert list(prepare_texts(centric, {"en", "de", "fr"}, tmp_path, None, print).sizes) == [
        ("de", "en"),
        ("en", "de"),
        ("en", "fr"),
        ("fr", "en"),
    ]


def test_a_thin_pair_is_filled_by_a_model(marian, tmp_path, make_translator):
    make_translator()  # Converts in this process.
    for name, rows in (("de", SEEN[:100]), ("fr", SEEN[100:])):
        (tmp_path / f"part.en-{name}.tsv").write_text("".join(f"{row['en']}\t{row[name]}\n" for row in rows))
    teacher = shutil.copytree(marian / "mine", tmp_path / "teacher", ignore=shutil.ignore_patterns("work"))
    data = {"train": ["part.en-de.tsv", "part.en-fr.tsv"], "fill": {"model": "teacher", "languages": ["de"]}}
    (tmp_path / "test.txt").write_text("\n".join(row["fr"] for row in SEEN[:100:2]))
    record = run(write_config(tmp_path, data={**data, "exclude": "test.txt"}, steps=1))
    assert [record["pairs"][name] for name in ("de-en", "en-fr")] == [95, 122]
    assert 45 <= record["pairs"]["de-fr"] <= 50  # The model's translations are the excluded ones for half.
    assert "de-fr" not in record["best"]["by_direction"]
    (teacher / "model.safetensors").write_bytes(b"other weights")
    with pytest.raises(TranslatorError, match=r"files of data\.fill\.model have changed"):
        run(tmp_path / "mine.json")


def test_weights_and_casual_pairs_reach_the_model(tmp_path, monkeypatch):
    batches, draw = [], Sampler.next_batch
    monkeypatch.setattr(Sampler, "next_batch", lambda sampler: batches.append(draw(sampler)) or batches[-1])
    run(write_config(tmp_path, data={"weights": {"en-de": 20}, "casual": 0.3}, steps=30))
    vocabulary = open_vocabulary(tmp_path / "models/mine")
    targets = [vocabulary.decode_target(target.tolist()) for batch in batches for _, target in batch]
    german = {row["de"].lower().rstrip(".") for row in SEEN}
    assert mean(text.lower().rstrip(".") in german for text in targets) == pytest.approx(21 / 25, abs=0.05)
    assert mean(not text.endswith(".") for text in targets) == pytest.approx(0.3, abs=0.1)


def test_phrases_are_repeated_in_each_direction_but_never_joined_or_taken_from_a_test_set(tmp_path):
    (tmp_path / "phrases.tsv").write_text(
        "en\tde\tfr\nHi!\tHallo!\tSalut !\nbank\tUfer\t\nbank\t\tbanque\nNo.\tNein.\tNon."
    )
    (tmp_path / "test.txt").write_text("no\nnein")
    data = {"exclude": "test.txt", "phrases": {"corpora": "phrases.tsv", "repeats": 7}}
    plain, more = (run(write_config(tmp_path, name, data=d, steps=1))["pairs"] for name, d in (("a", {}), ("b", data)))
    added = {direction: more[direction] - plain[direction] for direction in plain}
    assert added == {"de-en": 14, "en-de": 14, "en-fr": 14, "fr-en": 14, "de-fr": 7, "fr-de": 7}


def test_a_join_keeps_only_the_pairs_of_one_politeness_if_asked(tmp_path):
    for name, forms in (("de", ("Hast du {}?", "Haben Sie {}?")), ("fr", ("As-tu {} ?", "Avez-vous {} ?"))):
        rows = (f"Do you have {number}?\t{form.format(number)}\n" for number in range(20) for form in forms)
        (tmp_path / f"you.en-{name}.tsv").write_text("".join(rows))
    data = {"train": ["you.en-de.tsv", "you.en-fr.tsv"], "politeness": "matched"}
    pairs = run(write_config(tmp_path, data=data, steps=1))["pairs"]
    assert pairs["de-fr"] == pairs["de-en"] == pairs["en-fr"] > 30


def test_after_a_kill_the_same_command_ends_with_the_same_weights(tmp_path, process):
    options = {
        "steps": 200,
        "checkpoint_steps": 30,
        "dropout": 0.1,
        "data": {"joined": 0.1, "copying": 0.02},
    }
    config = write_config(tmp_path, **options)
    child = process("train", config, wait=False)
    log = b"".join(takewhile(lambda line: not line.startswith(b"Saved step 60"), child.stderr))
    with pytest.raises(TranslatorError, match="Another process"):
        run(config)
    child.kill()
    child.communicate()
    assert re.search(rb"Step 10 of 200: loss \d\.\d+, [\d,]+ tokens/s, \d:\d\d:\d\d left", log)
    said = []
    resumed = train(read_config(config), Settings(home=tmp_path), Watcher(say=said.append))
    whole = run(write_config(tmp_path, "whole", **options))
    assert said[0].startswith("Resuming from step")
    assert (resumed["history"], resumed["target_tokens"]) == (whole["history"], whole["target_tokens"])
    ours, theirs = (load_file(tmp_path / "models" / name / "model.safetensors") for name in ("mine", "whole"))
    assert all(torch.equal(ours[name], theirs[name]) for name in theirs)
    with pytest.raises(TranslatorError, match=r"training\.dropout is 0\.1"):
        run(write_config(tmp_path, **{**options, "dropout": 0.2}))
    write_config(tmp_path, **options)
    (tmp_path / "en-de.tsv").write_text("Yes.\tJa.\n")
    with pytest.raises(TranslatorError, match=r"files of data\.train have changed"):
        run(config)


NOTE_WEIGHTS = """
import os
from pathlib import Path
from torch.optim.optimizer import register_optimizer_step_post_hook
from translator.cli import main

def note(optimizer, *_):
    sums = [weight.sum().item() for group in optimizer.param_groups for weight in group["params"]]
    with Path(__file__).with_name(f"rank{os.environ['RANK']}").open("a") as file:
        print(sums, file=file)

register_optimizer_step_post_hook(note)
main()
"""


def test_two_processes_share_the_batches_and_keep_the_same_weights(tmp_path):
    (tmp_path / "noting.py").write_text(NOTE_WEIGHTS)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--master-addr", "127.0.0.1"]
    arguments = ["--master-port", port, tmp_path / "noting.py", "train", write_config(tmp_path, steps=20), "--json"]
    environment = {**os.environ, "TRANSLATOR_HOME": str(tmp_path)}
    done = subprocess.run([*launcher, *map(str, arguments)], capture_output=True, timeout=600, env=environment)
    assert done.returncode == 0, done.stderr.decode()
    first, second = ((tmp_path / f"rank{rank}").read_text().splitlines() for rank in "01")
    assert first == second
    assert len(set(first)) == 2 * 20
    assert json.loads(done.stdout)["target_tokens"] == run(write_config(tmp_path, "alone", steps=40))["target_tokens"]
