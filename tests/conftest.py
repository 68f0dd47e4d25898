import gc
import hashlib
import io
import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import hypothesis
import pytest
from filelock import FileLock

from deploy.services import Postgres
from tests.support.hub import LoopbackHub
from tests.support.services import started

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


# What starts the translator as a process of its own, or needs real models or large data.
SLOW_FIXTURES = {"process", "site", "installed", "test_data", "t5_given"}


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="Also run the slow tests, as CI does.")


def pytest_collection_modifyitems(config, items):
    def is_slow(item):
        return SLOW_FIXTURES & set(item.fixturenames) or item.get_closest_marker("slow")

    if not config.getoption("slow"):
        config.hook.pytest_deselected(items=list(filter(is_slow, items)))
        items[:] = [item for item in items if not is_slow(item)]


def pytest_collection_finish():
    """The libraries have made millions of objects by now, which each full collection would go through."""
    gc.freeze()
    gc.set_threshold(20_000)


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
def postgres():
    with started(Postgres, "-c", "fsync=off") as server:
        yield server


@pytest.fixture
def database_url(postgres):
    """Of a new, empty database."""
    return postgres.create(f"test_{secrets.token_hex(4)}")


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """A folder by its name, which the first test process to need it fills."""
    base = tmp_path_factory.getbasetemp()
    root = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "made-once"

    def folder(name, fill):
        with FileLock(root / f"{name}.lock"):
            if not (root / name).exists():
                fill(draft := tmp_path_factory.mktemp("draft") / name)
                draft.rename(root / name)
        return root / name

    return folder


@pytest.fixture(scope="session")
def tiny(made_once):
    """The folder of a tiny model, by its catalogue name."""
    from tests.support.models import LESSONS, train_model

    return lambda name: made_once(name, lambda folder: train_model(folder, LESSONS[name]))


@pytest.fixture(scope="session")
def shared_parts(made_once):
    """Translators share what never changes: the catalogue, the detector, and each checkpoint's conversion."""
    from translator import service
    from translator.models.conversion import converter

    def convert(checkpoint, output, precision):
        def fill(folder):
            folder.mkdir()
            converter.convert(checkpoint, folder, precision)

        files = sorted(path for path in checkpoint.iterdir() if path.is_file())
        digest = hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in files)).hexdigest()
        shutil.copytree(made_once(f"{digest[:16]}-{precision}", fill), output, dirs_exist_ok=True)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("translator.models.library.convert_in_child", convert)
        patch.setattr(service, "load_catalogue", cache(service.load_catalogue))
        patch.setattr(service, "Detector", cache(service.Detector))
        yield


@pytest.fixture
def german_french_hub(hub, tiny):
    hub.publish(*map(tiny, ("opus-mt-de-fr", "opus-mt-de-en", "opus-mt-en-fr")))
    return hub


@pytest.fixture
def make_translator(shared_parts, tmp_path):
    """Translators that share one home."""
    from translator import Settings, Translator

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
def starter(shared_parts, tmp_path_factory):
    """For tests that need any text translated. None may depend on its wording."""
    from translator import Settings, Translator

    translator = Translator(Settings(home=tmp_path_factory.mktemp("starter"), model_source="starter"))
    translator.warm_up()
    return translator


@pytest.fixture(scope="session")
def learnt(shared_parts, tiny, tmp_path_factory):
    """It has tiny models at hand, from German into French: directly, through English and through Spanish."""
    from translator import Settings, Translator

    folder = tmp_path_factory.mktemp("learnt")
    for pair in ("de-fr", "de-en", "en-fr", "de-es", "es-fr"):
        shutil.copytree(tiny(f"opus-mt-{pair}"), folder / "models" / f"opus-mt-{pair}")
    return Translator(Settings(home=folder / "home", models=folder / "models", model_source="hub"))


@pytest.fixture
def searched(monkeypatch):
    """Every search that the engine is given."""
    from translator.engine.batches import SearchBatch

    searches, add = [], SearchBatch.add
    monkeypatch.setattr(SearchBatch, "add", lambda batch, new: searches.extend(new) or add(batch, new))
    return searches


@pytest.fixture(scope="session")
def catalogue():
    from translator.routing.catalogue import load_catalogue

    return load_catalogue()


@pytest.fixture
def command(shared_parts, tmp_path):
    """Runs `translator` in this process. Keyword arguments in capitals are environment variables."""
    from translator.cli import main

    def run(*arguments, stdin=b"", **variables):
        streams = {"stdin": stdin, "stdout": b"", "stderr": b""}
        streams = {name: io.TextIOWrapper(io.BytesIO(content), "utf-8") for name, content in streams.items()}
        with pytest.MonkeyPatch.context() as patch:
            for name, value in {"TRANSLATOR_HOME": tmp_path / "home", **variables}.items():
                patch.setenv(name, str(value))
            for name, stream in streams.items():
                patch.setattr(sys, name, stream)
            with pytest.raises(SystemExit) as exit_:
                main(list(map(str, arguments)))
        out, err = (streams[name].detach().getvalue().decode() for name in ("stdout", "stderr"))
        return subprocess.CompletedProcess(arguments, exit_.value.code or 0, out, err)

    return run


@pytest.fixture
def process(tmp_path):
    """The same as a process of its own: for signals, the converter's child, and variables that libraries read once."""

    def run(*arguments, stdin=b"", wait=True, outside=False, **variables):
        inherited = dict(os.environ)
        if outside:
            del inherited["HF_ENDPOINT"]
            inherited |= json.loads(inherited["REAL_HUB"])
        environment = {**inherited, "TRANSLATOR_HOME": tmp_path / "home", **variables}
        child = subprocess.Popen(
            [sys.executable, "-m", "translator", *map(str, arguments)],
            env={name: str(value) for name, value in environment.items()},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        if not wait:
            return child
        out, err = child.communicate(stdin, timeout=900)
        return subprocess.CompletedProcess(arguments, child.returncode, out.decode(), err.decode())

    return run
