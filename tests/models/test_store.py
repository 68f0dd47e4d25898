import errno
import os

import pytest

from tests.support.models import DIRECT, QUESTION
from translator.errors import InputError, ModelError, StorageError
from translator.models.store import Store
from translator.progress import silent


def add(store, name, used_at, size=100):
    lease = store.lease(name, name, lambda output: (output / "model.bin").write_bytes(bytes(size)), silent)
    os.utime(lease.folder / "manifest.json", (used_at, used_at))
    return lease


def stored(store):
    return [entry.model for entry in store.entries()]


def test_the_least_recently_used_go_first(tmp_path):
    store = Store(tmp_path, budget=250)
    for used_at, name in enumerate("abcd"):
        add(store, name, used_at).release()
    store.lease("a", "a", None, silent).release()
    store.trim()
    assert stored(store) == ["d", "a"]


def test_kept_leased_and_foreign_folders_stay(tmp_path):
    store = Store(tmp_path, budget=0)
    kept, leased, idle = (add(store, name, used_at) for used_at, name in enumerate(["kept", "leased", "idle"]))
    kept.keep()
    kept.release()
    idle.release()
    foreign = kept.folder.with_name("notes") / "manifest.json"
    foreign.parent.mkdir()
    foreign.write_text("{}")
    Store(tmp_path, budget=0).trim()
    assert stored(store) == ["kept", "leased"]
    leased.release()
    store.trim()
    assert stored(store) == ["kept"]
    assert foreign.exists()


def test_a_disk_that_fills_is_named_and_nothing_is_left(tmp_path):
    def fill(output):
        (output / "model.bin").write_bytes(b"half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(StorageError, match=r"disk is full.*models remove"):
        Store(tmp_path, budget=0).lease("a", "a", fill, silent)
    assert not list(tmp_path.rglob("model.bin"))


def test_a_home_that_cannot_be_written_is_named(make_translator, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StorageError, match="TRANSLATOR_HOME"):
        make_translator(home=tmp_path / "file", model_source="starter").translate(QUESTION, "fr")


def test_a_stored_model_that_rots_is_named_offline_and_replaced_online(german_french_hub, make_translator):
    library = make_translator()._library
    library.prepare(library.card("opus-mt-de-fr"), keep=True)
    weights = library.store.entries()[0].folder / "weights.safetensors"
    content = bytearray(weights.read_bytes())
    content[len(content) // 2] ^= 0xFF
    weights.write_bytes(content)

    german_french_hub.status["*"] = 403
    with pytest.raises(ModelError, match=r"copy of opus-mt-de-fr is corrupt.*refused"):
        make_translator().compare(QUESTION, "fr", route="direct")
    german_french_hub.status.clear()
    assert make_translator().compare(QUESTION, "fr", route="direct").text == DIRECT[0]
    assert library.store.entries()[0].is_kept


def test_a_model_loaded_elsewhere_cannot_be_removed(german_french_hub, make_translator, command):
    serving = make_translator()
    serving.translate(QUESTION, "fr")
    refused = command("models", "remove", "opus-mt-de-fr")
    assert (refused.returncode, "in use" in refused.stderr) == (2, True)
    serving._library.pool.clear()
    assert command("models", "remove", "opus-mt-de-fr").returncode == 0
    with pytest.raises(InputError, match="No copy"):
        serving._library.remove(serving._library.card("opus-mt-de-fr"))


def test_a_copy_with_a_damaged_manifest_can_be_removed(german_french_hub, make_translator):
    library = make_translator()._library
    card = library.card("opus-mt-de-fr")
    library.prepare(card)
    (library.store.entries()[0].folder / "manifest.json").write_text("")
    library.remove(card)
    assert not library.is_on_disk(card)


def test_a_stored_model_is_not_kept_for_a_step_whose_token_it_lacks(hub, tiny, make_translator):
    hub.publish(tiny("opus-mt-en-roa"))
    translator = make_translator()
    (step,) = translator.route("en", "pt").direct.steps
    translator._library.prepare(step.card)
    with pytest.raises(ModelError, match="no >>por<<"):
        translator._library.prepare(step.card, step=step, keep=True)
    assert [entry.is_kept for entry in translator._library.store.entries()] == [False]
