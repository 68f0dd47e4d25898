import json
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from tests.support.models import ANSWER, DIRECT, ENGLISH, QUESTION, copy_model
from tests.support.studies import Rater, make_study, store_at


def test_a_study_from_creation_to_deletion(command, tmp_path):
    rows = [f"Satz Nummer {n}.;phrase {n} good.;phrase {n} poor." for n in range(12)]
    (tmp_path / "a.csv").write_text("\n".join(["de;good;poor", *rows]))
    pair = "--from", "de", "--to", "fr"
    made = command("study", "create", "study", tmp_path / "a.csv", *pair, "--system", "good", "--system", "poor")
    Rater(store_at(tmp_path / "home"), made.stdout.strip().rpartition("/")[2], "\x1b[2J[bold]Kim").finish()

    shown = command("study", "report", "study").stdout
    assert shown.startswith("good beats poor for de-fr, 100% (76 to 100%).")
    assert "\ufffd[2J[bold]Kim" in shown
    command("study", "export", "study", "--output", tmp_path / "votes.jsonl")
    assert command("study", "import", "copy", tmp_path / "votes.jsonl").stdout == "Added 15 votes.\n"
    report = json.loads(command("study", "report", "copy", "--json").stdout)
    assert ([rank["system"] for rank in report["ranking"]], report["votes"]) == (["good", "poor"], 12)
    assert report["agreement"].keys() >= {"inter_kappa", "intra_kappa", "alpha"}

    refused = command("study", "delete", "study")
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    command("study", "delete", "study", "--yes")
    assert [study["name"] for study in json.loads(command("study", "list", "--json").stdout)] == ["copy"]


def test_evaluate_scores_a_folders_model_without_asking_the_hub(command, tmp_path, tiny, hub):
    model = copy_model(tiny("opus-mt-de-fr"), tmp_path, "starter", source_lang="de", target_lang="fr")
    (tmp_path / "test").mkdir()
    for code, lines in {"de": (QUESTION, ANSWER), "fr": DIRECT, "en": ENGLISH}.items():
        (tmp_path / "test" / f"{code}.txt").write_text("\n".join(lines))
    (row,) = json.loads(command("evaluate", "--test", tmp_path / "test", "--model", model, "--json").stdout)
    assert [row[key] for key in ("source", "target", "route", "bleu", "chrf")] == ["de", "fr", "direct", 100, 100]
    assert hub.requests == []


def test_twenty_raters_and_a_kill_lose_no_acknowledged_vote(process, tmp_path):
    store = store_at(tmp_path / "home")
    link = make_study(store, 400, per_rater=400)
    acknowledged, tokens, enough = {}, {}, threading.Event()

    def serve():
        server = process("serve", wait=False, TRANSLATOR_MODEL_SOURCE="hub")
        address, key = (re.search(p, server.stdout.readline().decode())[1] for p in (r"(http\S+)", r"key is (\w+)"))
        return server, address, key

    def rate(name, address, goal):
        with httpx.Client(base_url=f"{address}rate/{link}", timeout=60) as client, suppress(httpx.TransportError):
            tokens[name] = tokens.get(name) or client.post("/join", json={"name": name}).json()["token"]
            client.headers["Authorization"] = f"Bearer {tokens[name]}"
            standing = client.post("/standing").json()
            while True:
                answer = {"number": standing["task"]["number"], "choice": "a", "comment": f"{name} {time.time_ns()}"}
                standing = client.post("/vote", json=answer).raise_for_status().json()
                acknowledged[name, answer["number"]] = answer["comment"]
                if len(acknowledged) >= goal and len({name for name, _ in list(acknowledged)}) == 20:
                    enough.set()

    keys = set()
    for goal in (80, 160):
        server, address, key = serve()
        enough.clear()
        with ThreadPoolExecutor(20) as pool:
            try:
                assert httpx.get(f"{address}studies/view", headers={"Authorization": f"Bearer {key}"}).is_success
                raters = [pool.submit(rate, f"rater {n}", address, goal) for n in range(20)]
                assert enough.wait(120)
            finally:
                server.kill()
        for rater in raters:
            rater.result()
        assert b"Satz" not in b"".join(server.communicate())
        keys.add(key)
    stored = [vote.comment for vote in store.load("study").votes]
    assert set(acknowledged.values()) <= set(stored)
    assert len(stored) == len(set(stored)) <= len(acknowledged) + 40
    assert len(keys) == 2


def test_a_folder_makes_a_study_of_several_pairs_with_documents_columns_and_files_of_output(command, tmp_path):
    (folder := tmp_path / "set").mkdir()
    lines = {"de": "Wo arbeiten Sie?\n\nIch bin müde.", "en": "Where do you work?\nHello.\nI am tired."}
    lines |= {"fr": "Où ?\nSalut.\nLas.", "document_ids": "one\none\ntwo", "domain": "a\nb\nc"}
    for name, text in lines.items():
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    (mine := tmp_path / "mine.de-fr.txt").write_text("Un\u00a0 mot.\nunused\nTrois.\n", encoding="utf-8")
    systems = ("--system", "direct", "--system", "via:es", "--system", "bridged", "--system", mine)
    create = ("study", "create", "s", folder, "--protocol", "mqm", *systems)
    assert "either the two languages, or pairs" in command(*create).stderr
    assert "no sentences in cs" in command(*create, "--pairs", "de-fr,cs-fr").stderr
    made = command(*create, "--pairs", "de-fr,en-fr", "--json", TRANSLATOR_MODEL_SOURCE="starter")
    assert (json.loads(made.stdout)["pairs"], "Left out of en-fr" in made.stderr) == (["de-fr", "en-fr"], True)
    contents = store_at(tmp_path / "home").load("s")
    assert [
        (item.outputs.get("mine"), len(item.outputs), item.document, item.columns) for item in contents.items[:3]
    ] == [
        ("Un mot.", 4, "one", {"domain": "a"}),
        ("Trois.", 4, "two", {"domain": "c"}),
        (None, 2, "one", {"domain": "a"}),
    ]
    assert [step["pair"] for step in contents.study.systems["bridged via es"]["steps"]] == ["de-fr"] * 2 + ["en-fr"] * 2
    assert [pair["to_rate"] for pair in json.loads(command("study", "progress", "s", "--json").stdout)["pairs"]] == [
        8,
        6,
    ]
    assert command("study", "paper", "s", "--pair", "en-fr", "-o", tmp_path / "paper").returncode == 0
    assert "en-fr: starter" in (tmp_path / "paper" / "tables" / "systems.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(("given", "pairs"), [("set.tsv", "de-fr"), ("set.tsv", "de-fr,de-es"), ("set", "de-fr,de-es")])
def test_sources_alone_are_enough_and_a_column_may_be_one_pairs(command, tmp_path, given, pairs):
    columns = {"de": "Hallo.", "x.de-fr": "Salut.", "y.de-fr": "Allô.", "y.de-es": "Hola.", "comet_x.de-fr": "0.5"}
    (tmp_path / "set.tsv").write_text("\n".join(map("\t".join, (columns, columns.values()))), encoding="utf-8")
    (tmp_path / "set").mkdir()
    for name, text in columns.items():
        (tmp_path / "set" / f"{name}.txt").write_text(text, encoding="utf-8")
    options = ("--pairs", pairs, "--protocol", "esa", "--system", "x", "--system", "y")
    assert command("study", "create", "s", tmp_path / given, *options).returncode == 0
    *others, item = store_at(tmp_path / "home").load("s").items
    assert (item.outputs, item.columns["comet_x"]) == ({"x": "Salut.", "y": "Allô."}, "0.5")
    assert [(own.outputs, own.columns) for own in others] == [({"y": "Hola."}, {})] * ("es" in pairs)
