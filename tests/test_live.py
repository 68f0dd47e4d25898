"""Real OPUS-MT weights from the real hub: about 900 MB. Skipped where the hub does not give them."""

import json

import pytest


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("live")


@pytest.fixture(scope="module")
def refusals():
    """After one refusal, the hub is not asked again."""
    return []


@pytest.mark.parametrize(
    ("model", "source", "target", "text", "token", "word"),
    [
        ("opus-mt-fr-en", "fr", "en", "Le chat dort dans la maison.", None, "house"),
        ("opus-mt-en-de", "en", "de", "The cat sleeps in the house.", None, "Katze"),
        ("opus-mt-en-ROMANCE", "en", "fr", "The dog drinks water.", ">>fr<<", "chien"),
        ("opus-mt-en-ROMANCE", "en", "pt", "The dog drinks water.", ">>pt<<", "água"),
        ("opus-mt-en-ROMANCE", "en", "es", "The dog drinks water.", ">>es<<", "perro"),
    ],
)
def test_real_weights(command, home, refusals, model, source, target, text, token, word):
    if refusals:
        pytest.skip(refusals[0])
    arguments = ("translate", "--from", source, "--to", target, "--model", model, "--route", "direct", "--json", text)
    result = command(*arguments, outside=True, TRANSLATOR_HOME=home, TRANSLATOR_MODEL_SOURCE="hub")
    unavailable = ("The Hugging Face hub", "HF_HUB_OFFLINE")
    if any(cause in result.stderr for cause in unavailable):
        refusals.append(result.stderr.strip().splitlines()[-1])
        pytest.skip(refusals[0])
    assert result.returncode == 0, result.stderr
    direct = json.loads(result.stdout)["direct"]
    assert direct["steps"] == [{"model": f"Helsinki-NLP/{model}", "token": token}]
    assert word in direct["text"]
