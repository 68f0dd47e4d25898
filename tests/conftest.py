import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import hypothesis
import pytest

from tests.support.hub import LoopbackHub

# The live tests need the real hub's settings. Workers inherit the changed ones, so the first process notes them.
os.environ.setdefault("REAL_HUB", json.dumps({name: value for name, value in os.environ.items() if name[:3] == "HF_"}))
# huggingface_hub reads its variables at import, so the loopback hub must come before any import of it.
HUB = LoopbackHub()
HF_HOME = tempfile.TemporaryDirectory()
for variable in [name for name in os.environ if name.startswith(("TRANSLATOR_", "HF_", "GRADIO_"))]:
    del os.environ[variable]
os.environ |= {"HF_ENDPOINT": HUB.url, "HF_HOME": HF_HOME.name, "OMP_NUM_THREADS": "1"}

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def hub():
    from huggingface_hub.constants import ENDPOINT

    assert HUB.url == ENDPOINT
    HUB.reset()
    yield HUB
    HUB.reset()


@pytest.fixture(scope="session")
def test_data():
    if "TEST_DATA" not in os.environ:
        pytest.skip("TEST_DATA does not name the folder of corpora and real tokenizers")
    return Path(os.environ["TEST_DATA"])


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder of a tiny model, by its catalogue name."""
    from tests.support.models import LESSONS, train_model

    root = tmp_path_factory.mktemp("tiny")
    return lambda name: root / name if (root / name).exists() else train_model(root / name, LESSONS[name])


@pytest.fixture
def german_french_hub(hub, tiny):
    hub.publish(*map(tiny, ("opus-mt-de-fr", "opus-mt-de-en", "opus-mt-en-fr")))
    return hub


@pytest.fixture
def make_translator(tmp_path, monkeypatch):
    """Translators that share one home. They convert in this process, sparing each model an import of torch."""
    from translator import Settings, Translator
    from translator.models.conversion import converter

    monkeypatch.setattr("translator.models.library.convert_in_child", converter.convert)
    return lambda **settings: Translator(Settings(**{"home": tmp_path / "home", **settings}))


@pytest.fixture(scope="session")
def load_converted(tmp_path_factory):
    """Converts a checkpoint and loads it, without a store."""
    from translator import Settings
    from translator.engine.hardware import Hardware
    from translator.models.conversion.converter import convert
    from translator.models.loaded import load_model

    def load(folder, precision="float32", beam_size=4):
        convert(folder, output := tmp_path_factory.mktemp("converted"), precision)
        return load_model(Settings(precision=precision, beam_size=beam_size, device="cpu"), Hardware(), output)

    return load


@pytest.fixture(scope="session")
def starter(tmp_path_factory):
    from translator import Settings, Translator

    translator = Translator(Settings(home=tmp_path_factory.mktemp("starter"), model_source="starter"))
    translator.warm_up()
    return translator


@pytest.fixture(scope="session")
def catalogue():
    from translator.routing.catalogue import load_catalogue

    return load_catalogue()


@pytest.fixture
def command(tmp_path):
    """Runs `translator` as a process of its own. Keyword arguments in capitals are environment variables."""

    def run(*arguments, stdin=b"", wait=True, outside=False, **variables):
        inherited = dict(os.environ)
        if outside:
            del inherited["HF_ENDPOINT"]
            inherited |= json.loads(inherited["REAL_HUB"])
        environment = {**inherited, "TRANSLATOR_HOME": tmp_path / "home", **variables}
        process = subprocess.Popen(
            [sys.executable, "-m", "translator", *map(str, arguments)],
            env={name: str(value) for name, value in environment.items()},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        if not wait:
            return process
        out, err = process.communicate(stdin, timeout=900)
        return subprocess.CompletedProcess(arguments, process.returncode, out.decode(), err.decode())

    return run
