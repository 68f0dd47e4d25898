import os
import shutil
import socket

import pytest

from tests.support.hub import COMMIT
from tests.support.models import DIRECT, QUESTION, copy_model, to_pickle
from translator.errors import DownloadError, ModelError, StorageError
from translator.models import downloads

NAME = "opus-mt-de-fr"
SMALL_FILES = ["config.json", "vocab.json", "source.spm", "target.spm", "tokenizer_config.json"]


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(downloads, "_PAUSE_SECONDS", 0)


def direct(translator, **options):
    return translator.compare(QUESTION, "fr", "de", route="direct", **options).text


def leftovers(translator):
    store = translator.settings.home / "store"
    return [path for name in ("staging", "converted", "downloads") for path in store.glob(f"{name}/*/")]


@pytest.mark.parametrize("weights", ["model.safetensors", "pytorch_model.bin"])
def test_only_the_needed_files_are_fetched(hub, tiny, make_translator, tmp_path, weights):
    folder = to_pickle(copy_model(tiny(NAME), tmp_path))
    if weights == "model.safetensors":
        shutil.copy(tiny(NAME) / weights, folder)
    for name in ("tf_model.h5", "rust_model.ot", "README.md", "modeling_marian.py"):
        (folder / name).write_text("not needed")
    hub.publish(folder)
    seen = []
    assert direct(make_translator(), watch=lambda _, progress: seen.append(progress)) == DIRECT[0]
    assert hub.downloads(NAME) == [*SMALL_FILES, weights]
    total = sum((folder / name).stat().st_size for name in hub.downloads(NAME))
    assert {progress.total for progress in seen if progress.unit == "bytes"} == {total}


@pytest.mark.parametrize(
    ("status", "message"),
    [(403, "refused opus-mt-de-fr .HTTP 403"), (429, "busy"), (503, "HTTP 503"), (404, "does not have")],
)
def test_a_refusal_is_named_without_retries(hub, make_translator, status, message):
    hub.status["*"] = status
    with pytest.raises(DownloadError, match=message):
        direct(make_translator(model_source="hub"))
    assert hub.requests.count(("HEAD", NAME, "config.json")) == 1


def test_an_absent_hub_is_named(process):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = process("models", "download", NAME, HF_ENDPOINT=f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert result.returncode == 2
    assert "cannot be reached" in result.stderr.splitlines()[-1]


def test_offline_mode_is_named(process, hub):
    assert "HF_HUB_OFFLINE forbids" in process("models", "download", NAME, HF_HUB_OFFLINE=1).stderr
    assert not hub.requests


def test_a_silent_hub_is_waited_for_once(hub, make_translator):
    hub.hold("*")
    translator = make_translator(model_source="hub", hub_timeout=0.5)
    for target in ("fr", "es"):
        with pytest.raises(DownloadError, match="did not answer in time"):
            translator.compare(QUESTION, target, "de")
    assert len(hub.requests) == 1


def test_a_text_whose_weights_are_refused_gets_the_cause_and_not_the_starter(german_french_hub, make_translator):
    german_french_hub.weights_status = dict.fromkeys(german_french_hub.folders, 403)
    translator = make_translator()
    with pytest.raises(DownloadError, match="refused"):
        translator.compare(QUESTION, "fr")
    assert not leftovers(translator)


def test_a_transfer_that_is_put_off_and_cut_once_is_resumed(german_french_hub, make_translator):
    german_french_hub.weights_status[NAME] = 429
    german_french_hub.cuts[NAME] = 1
    assert direct(make_translator()) == DIRECT[0]


def test_a_download_that_is_tried_again_goes_on_where_it_stopped(german_french_hub, make_translator, tiny):
    hub, size = german_french_hub, (tiny(NAME) / "model.safetensors").stat().st_size
    hub.cuts[NAME], hub.can_resume = 50, False
    with pytest.raises(DownloadError, match="was cut off"):
        direct(make_translator())
    hub.cuts, hub.can_resume, hub.requests = {}, True, []
    assert direct(translator := make_translator()) == DIRECT[0]
    assert (hub.downloads(NAME), hub.ranges) == (["model.safetensors"], [size // 2])
    assert [path.parent.name for path in leftovers(translator)] == ["converted"]


def test_a_stalled_download_names_the_setting_that_it_waited_for(german_french_hub, make_translator, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT", 0.2)
    german_french_hub.hold(NAME)
    german_french_hub.can_resume = False
    with pytest.raises(DownloadError, match=r"stalled.*raise HF_HUB_DOWNLOAD_TIMEOUT"):
        direct(make_translator(hub_timeout=600))


@pytest.fixture
def unfinished(german_french_hub, make_translator):
    german_french_hub.cuts[NAME], german_french_hub.can_resume = 50, False
    with pytest.raises(DownloadError):
        direct(translator := make_translator())
    german_french_hub.cuts, german_french_hub.can_resume = {}, True
    return next(translator.settings.home.rglob("*.part"))


def test_a_first_half_that_has_rotted_is_noticed_and_fetched_afresh(unfinished, make_translator):
    unfinished.write_bytes(unfinished.read_bytes()[:-4] + b"rot!")
    with pytest.raises(ModelError, match=r"did not arrive as the hub describes it.*afresh"):
        direct(make_translator())
    assert direct(make_translator()) == DIRECT[0]


def test_an_unfinished_download_is_deleted_once_it_is_old(unfinished, make_translator):
    make_translator().compare(QUESTION, "en", "de")
    assert unfinished.exists()
    for path in unfinished.parents[1].rglob("*"):
        os.utime(path, (0, 0))
    make_translator().compare(QUESTION, "fr", "de", route="bridged")
    assert not unfinished.exists()


def test_a_model_too_big_for_the_disk_is_refused_before_it_is_fetched(german_french_hub, make_translator):
    german_french_hub.claimed_size = 10**16
    with pytest.raises(StorageError, match=r"disk is too full.*TRANSLATOR_HOME"):
        direct(make_translator())
    assert not german_french_hub.downloads(NAME)


@pytest.mark.parametrize("file", ["vocab.json", "config.json"])
def test_a_corrupt_small_file_stops_the_download(hub, tiny, make_translator, tmp_path, file):
    folder = copy_model(tiny("opus-mt-de-ar"), tmp_path)
    (folder / file).write_text("<html>")
    hub.publish(folder)
    with pytest.raises(ModelError, match=f"opus-mt-de-ar is corrupt.*{file}"):
        make_translator().compare(QUESTION, "ar", "de", route="direct")
    assert hub.downloads(folder.name) == SMALL_FILES


def test_the_user_s_cache_is_used_and_never_changed(hub, tiny, make_translator, tmp_path, monkeypatch):
    cache = tmp_path / "cache"
    repository = cache / f"models--Helsinki-NLP--{NAME}"
    copy_model(tiny(NAME), repository / "snapshots", COMMIT)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(COMMIT)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(cache))
    before = {path: path.stat().st_mtime_ns for path in cache.rglob("*")}
    translator = make_translator(disk_mb=0)
    assert direct(translator) == DIRECT[0]
    translator._library.remove(translator._library.card(NAME))
    assert not hub.requests
    assert {path: path.stat().st_mtime_ns for path in cache.rglob("*")} == before
