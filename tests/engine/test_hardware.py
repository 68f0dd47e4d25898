import os
import subprocess
import sys

import pytest
import torch

from tests.support.models import DIRECT, QUESTION
from translator.engine import hardware
from translator.engine.hardware import Hardware, find_hardware
from translator.errors import InputError, ModelError
from translator.settings import read_settings


@pytest.mark.parametrize(("cores", "workers", "threads"), [("0.5", 1, 1), ("2", 2, 1), ("16", 8, 2), ("96", 8, 4)])
def test_threads_follow_a_space_s_share_of_cores(monkeypatch, cores, workers, threads):
    monkeypatch.setenv("CPU_CORES", cores)
    assert find_hardware(read_settings()) == Hardware(workers, threads)
    monkeypatch.setenv("TRANSLATOR_CORES", "3")
    assert find_hardware(read_settings()).workers == 3
    monkeypatch.setenv("TRANSLATOR_CORES", "many")
    with pytest.raises(InputError, match=r"^TRANSLATOR_CORES is set to 'many'"):
        read_settings()


@pytest.mark.parametrize(("quota", "is_limited"), [("100000 100000", True), ("max 100000", False)])
def test_threads_follow_a_container_s_quota(monkeypatch, tmp_path, quota, is_limited):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr(hardware, "_CONTAINER_QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(6), raising=False)
    assert find_hardware(read_settings()).workers == (1 if is_limited else 6)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system cannot pin a process")
def test_threads_follow_the_cores_that_the_process_may_use():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        assert find_hardware(read_settings()).workers == 1
    finally:
        os.sched_setaffinity(0, allowed)


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_a_gpu_that_does_not_work_says_so_and_gives_way_to_the_cpu_unless_it_was_asked_for(
    german_french_hub, make_translator, monkeypatch
):
    assert make_translator().compare(QUESTION, "fr", "de", route="direct").warnings == ()
    monkeypatch.setattr(hardware, "_why_no_gpu", lambda: None)
    result = make_translator().compare(QUESTION, "fr", "de", route="direct")
    assert (result.text, result.warnings[0].startswith("The GPU failed (")) == (DIRECT[0], True)
    assert make_translator(device="cpu").compare(QUESTION, "fr", "de", route="direct").warnings == ()
    with pytest.raises(ModelError, match=r"CUDA cannot be used: .*(CUDA|NVIDIA).*Unset TRANSLATOR_DEVICE"):
        make_translator(device="cuda").compare(QUESTION, "fr", "de", route="direct")


def test_a_gpu_that_fails_at_work_is_named(german_french_hub, make_translator, monkeypatch):
    def full(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    monkeypatch.setattr("translator.engine.torch_backend.pad_sequence", full)
    with pytest.raises(ModelError, match=r"The GPU failed \(CUDA out of memory\).*TRANSLATOR_DEVICE=cpu"):
        make_translator(engine="transformers").compare(QUESTION, "fr", "de", route="direct")


def test_a_model_kept_for_the_cpu_still_serves_offline_where_there_is_a_gpu(
    german_french_hub, make_translator, monkeypatch
):
    library = make_translator(device="cpu")._library
    library.prepare(library.card("opus-mt-de-fr"), keep=True)
    german_french_hub.status["*"] = 503
    monkeypatch.setattr(hardware, "_why_no_gpu", lambda: None)
    monkeypatch.setattr(hardware, "_gpu_fault", lambda: None)
    assert make_translator().compare(QUESTION, "fr", "de", route="direct").text == DIRECT[0]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_on_a_gpu_the_engine_uses_float16_and_larger_batches(german_french_hub, make_translator):
    translator = make_translator(device="cuda")
    result = translator.compare(QUESTION, "fr", "de", route="direct")
    with translator._library.open(result.direct.steps[0]) as model:
        assert (result.text, model.backend.model.dtype) == (DIRECT[0], torch.float16)
        assert model.backend.capacity.searching > 2_000


def test_serving_imports_no_torch_and_leaves_no_trace_of_telemetry(starter, tmp_path):
    program = (
        "import sys, translator; print(translator.Translator().translate('Ich habe einen Hund.', 'en', 'de').text); "
        "print({'torch', 'transformers', 'ctranslate2', 'onnxruntime'} & sys.modules.keys())"
    )
    settings = {"HOME": starter.settings.home, "MODEL_SOURCE": "starter", "DEVICE": "cpu"}
    environment = {"HOME": str(tmp_path)} | {f"TRANSLATOR_{name}": str(value) for name, value in settings.items()}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == [starter.translate("Ich habe einen Hund.", "en", "de").text, "{'onnxruntime'}"]
    assert not list(tmp_path.rglob("*"))
