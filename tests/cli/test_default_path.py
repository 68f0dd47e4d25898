"""The whole default path, against the hub on loopback."""

import json

from tests.support.models import BRIDGED, DIRECT, ENGLISH, QUESTION, copy_model, to_pickle

TRANSLATE = ("translate", "--to", "fr", "--json", QUESTION)


def test_download_convert_token_both_routes_and_restart_offline(hub, tiny, command, process, tmp_path):
    pickled = to_pickle(copy_model(tiny("opus-mt-de-en"), tmp_path))
    hub.publish(tiny("opus-mt-de-fr"), pickled, tiny("opus-mt-en-fr"), tiny("opus-mt-en-ROMANCE"))
    to_brazil = ("translate", "--to", "pt-BR", "--route", "bridged", "--json", QUESTION)
    brazil, first = command(*to_brazil), process(*TRANSLATE)
    assert "Downloading opus-mt-de-fr" in first.stderr

    def route(text, english, *models):
        steps = [{"model": f"Helsinki-NLP/{model}", "token": None} for model in models]
        sentences = [{"source": QUESTION, "text": text, "remembered": False, "readdressed": None}]
        between = {"via": english and "en", "intermediate": english, "english": english}
        return {"text": text, **between, "steps": steps, "sentences": sentences, "warnings": []}

    def check(run):
        result = json.loads(run.stdout)
        assert result["source"].pop("confidence") > 0.5
        assert min(result[kind].pop("seconds") for kind in ("direct", "bridged")) > 0
        assert result.pop("text") in (DIRECT[0], BRIDGED[0])
        assert [verdict["route"] in result for verdict in result.pop("verdicts")] == [True]
        for sentence in (result[kind]["sentences"][0] for kind in ("direct", "bridged")):
            assert sentence.pop("doubtful") == (sentence.pop("confidence") < 0.5)
            assert all(word in sentence["text"] for word in sentence.pop("doubtful_words"))
        assert result == {
            "source": {"language": "de"},
            "target": "fr",
            "direct": route(DIRECT[0], None, "opus-mt-de-fr"),
            "bridged": route(BRIDGED[0], ENGLISH[0], "opus-mt-de-en", "opus-mt-en-fr"),
            "notes": [],
        }

    check(first)
    hub.reset()
    hub.status["*"] = 403
    check(command(*TRANSLATE))
    for run in (brazil, command(*to_brazil)):
        bridged = json.loads(run.stdout)["bridged"]
        assert bridged["steps"][1] == {"model": "Helsinki-NLP/opus-mt-en-ROMANCE", "token": ">>pt_BR<<"}
        assert bridged["text"] == "Onde fica o ponto de ônibus?"
    assert not hub.requests


def test_after_a_killed_download_two_processes_at_once_fetch_the_rest_once(german_french_hub, process, tmp_path):
    hub, store = german_french_hub, tmp_path / "home" / "store"
    gate = hub.hold("opus-mt-de-fr")
    killed = process(*TRANSLATE, "--route", "direct", wait=False)
    assert hub.half_sent.wait(120)
    killed.kill()
    killed.communicate()
    gate.set()
    assert list(store.glob("downloads/*/*/*"))
    assert not list(store.glob("converted/*"))

    hub.requests.clear()
    rivals = [process(*TRANSLATE, "--route", "direct", wait=False) for _ in range(2)]
    assert [json.loads(rival.communicate()[0])["text"] for rival in rivals] == [DIRECT[0]] * 2
    assert hub.downloads("opus-mt-de-fr") == ["model.safetensors"]
    assert [*store.glob("staging/*"), *store.glob("downloads/*/")] == []


def test_models_download_list_and_remove(hub, tiny, command):
    hub.publish(tiny("opus-mt-en-ROMANCE"))  # The better-ranked models are not on this hub.

    def states():
        return {row["model"]: row["state"] for row in json.loads(command("models", "list", "--json").stdout)}

    assert command("models", "download", "--from", "en", "--to", "fr", TRANSLATOR_DISK_MB=0).returncode == 0
    assert states() == {"Helsinki-NLP/opus-mt-en-ROMANCE": "kept", "starter": "packaged"}
    assert command("models", "remove", "opus-mt-en-ROMANCE").stdout.startswith(
        "Removed Helsinki-NLP/opus-mt-en-ROMANCE"
    )
    assert states() == {"starter": "packaged"}


def test_corrupt_weights_are_named(tiny, process, tmp_path):
    folder = copy_model(tiny("opus-mt-de-fr"), tmp_path / "mine")
    (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:5000])
    result = process("translate", "--to", "fr", QUESTION, "--route", "direct", TRANSLATOR_MODELS=folder.parent)
    assert (result.returncode, result.stdout) == (2, "")
    assert "opus-mt-de-fr is corrupt" in result.stderr
    assert f"Replace the files in {folder}" in result.stderr
