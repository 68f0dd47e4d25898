"""Real weights from the real hub: t5-small (240 MB), and OPUS-MT (900 MB) where the hub gives it."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import reference
from translator.engine.batches import search_all
from translator.models.families import family_of
from translator.models.families.t5 import prompted_card
from translator.routing.routes import Step

T5 = "google-t5/t5-small"
NEWS = [
    "The city council voted on Tuesday to close the old bridge for two years.",
    "Prices rose by 3.4% in March, faster than most economists had expected.",
    "She said that nobody had been hurt.",
]
# It asks the library itself, so that no fault of ours can make a test skip.
PROBE = """
import sys, httpx2, huggingface_hub as hub
try:
    hub.get_hf_file_metadata(hub.hf_hub_url(sys.argv[1], "config.json"), timeout=20)
except hub.errors.HfHubHTTPError as error:
    if error.response.status_code not in (401, 403, 404):
        raise
    print(f"the hub refuses {sys.argv[1]} (HTTP {error.response.status_code})")
except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, hub.errors.OfflineModeIsEnabled) as error:
    print(f"the hub cannot be reached ({type(error).__name__})")
"""
FETCH = """
import sys, huggingface_hub as hub
for name in sys.argv[3:]:
    hub.hf_hub_download(sys.argv[1], name, local_dir=sys.argv[2])
"""


def on_the_real_hub(program, *arguments):
    environment = {name: value for name, value in os.environ.items() if name != "HF_ENDPOINT"}
    environment |= json.loads(os.environ["REAL_HUB"])
    done = subprocess.run([sys.executable, "-c", program, *arguments], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def skip_unless_given(model_id):
    if reason := on_the_real_hub(PROBE, model_id):
        pytest.skip(reason)


@pytest.fixture(scope="module")
def t5_given():
    skip_unless_given(T5)


@pytest.fixture(scope="module")
def opus_mt_home(tmp_path_factory):
    skip_unless_given("Helsinki-NLP/opus-mt-fr-en")
    return tmp_path_factory.mktemp("live")


def test_t5_small_is_downloaded_converted_and_translates_news(t5_given, process):
    result = process("translate", "--to", "de", "--model", T5, "--json", " ".join(NEWS), outside=True)
    assert result.returncode == 0, result.stderr
    direct = json.loads(result.stdout)["direct"]
    assert (direct["steps"], direct["warnings"]) == ([{"model": T5, "token": "translate English to German:"}], [])
    for sentence, words in zip(
        direct["sentences"], ["Dienstag Brücke", "Preise März", "niemand verletzt"], strict=True
    ):
        assert all(word in sentence["text"] for word in words.split()), sentence


def test_t5_small_in_float32_equals_transformers(t5_given, tmp_path, load_converted):
    from transformers import AutoTokenizer

    names = ["config.json", "spiece.model", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
    on_the_real_hub(FETCH, T5, tmp_path, *names)
    ours, theirs = load_converted(tmp_path, "float32"), family_of(tmp_path).load(tmp_path, attn_implementation="eager")
    step = Step(prompted_card(T5, [("en", "fr")]), "en", "fr")
    searches = [ours.search(step, text).item for text in NEWS]
    prompts = [f"translate English to French: {text}" for text in NEWS]
    assert [list(search.source) for search in searches] == AutoTokenizer.from_pretrained(tmp_path)(prompts).input_ids
    assert ours.disagreement is None
    for search, beam in zip(searches, search_all(ours.backend, searches), strict=True):
        assert [found.pieces for found in beam] == reference.generate(theirs, ours.tokenizer, search)
        log_probs, _ = reference.read(theirs, ours.tokenizer, search.source, (), beam[0].pieces)
        assert beam[0].log_probs == pytest.approx(log_probs, abs=1e-3)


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
def test_opus_mt(process, opus_mt_home, model, source, target, text, token, word):
    arguments = ("translate", "--from", source, "--to", target, "--model", model, "--route", "direct", "--json", text)
    result = process(*arguments, outside=True, TRANSLATOR_HOME=opus_mt_home, TRANSLATOR_MODEL_SOURCE="hub")
    assert result.returncode == 0, result.stderr
    direct = json.loads(result.stdout)["direct"]
    assert (direct["steps"], direct["warnings"]) == ([{"model": f"Helsinki-NLP/{model}", "token": token}], [])
    assert word in direct["text"]
