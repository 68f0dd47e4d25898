"""The repository as a Space, and as a package."""

import ast
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import httpx2
import pytest
from huggingface_hub import metadata_load
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.models import DIRECT, QUESTION, copy_model, to_pickle
from translator.models.families.marian import MARIAN
from translator.web.examples import EXAMPLES

ROOT = Path(__file__).parents[1]
CARD = metadata_load(ROOT / "README.md")


def requirements(name):
    lines = [line for line in (ROOT / name).read_text().splitlines() if line and not line.startswith("#")]
    return {canonicalize_name(wanted.name): wanted.specifier for wanted in map(Requirement, lines)}


def pinned(name):
    return str(requirements("constraints.txt")[name]).removeprefix("==")


def test_the_front_matter_keeps_the_hub_s_rules():
    assert (CARD["sdk"], (ROOT / CARD["app_file"]).is_file()) == ("gradio", True)
    assert CARD["python_version"] == "3.12"  # Of those that ZeroGPU offers, the one that we support.
    assert len(CARD["short_description"]) <= 60
    assert {CARD["colorFrom"], CARD["colorTo"]} <= {
        "red",
        "yellow",
        "green",
        "blue",
        "indigo",
        "purple",
        "pink",
        "gray",
    }


def test_requirements_agree_with_the_project_the_constraints_and_the_space():
    project, wanted = tomllib.loads((ROOT / "pyproject.toml").read_text()), requirements("requirements.txt")
    assert project["tool"]["setuptools"]["dynamic"]["dependencies"] == {"file": ["requirements.txt"]}
    assert [name for name, versions in wanted.items() if pinned(name) not in versions] == []
    assert CARD["sdk_version"] == pinned("gradio") == metadata.version("gradio")
    assert "2.11.0" in wanted["torch"]  # ZeroGPU's newest.
    extras = [Requirement(line) for line in metadata.requires("gradio") if re.search("extra == .(mcp|oauth)", line)]
    known = [extra for extra in extras if canonicalize_name(extra.name) in requirements("constraints.txt")]
    assert known
    assert [extra for extra in known if pinned(canonicalize_name(extra.name)) not in extra.specifier] == []


def test_requirements_name_everything_that_is_imported():
    nodes = [node for path in (ROOT / "translator").rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    # A Space installs `spaces` itself.
    modules = {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"translator", "spaces"}
    providers, wanted = metadata.packages_distributions(), requirements("requirements.txt").keys()
    assert {module for module in modules if not wanted & set(map(canonicalize_name, providers[module]))} == set()


def test_the_examples_models_are_preloaded_by_file_name(make_translator):
    routes = [vars(make_translator().route(example.source, example.target)).values() for example in EXAMPLES]
    preloaded = dict(map(str.split, CARD["preload_from_hub"]))
    assert preloaded.keys() == {step.model for both in routes for route in both for step in route.steps}
    assert all(set(files.split(",")) >= {*MARIAN.required_files(), "pytorch_model.bin"} for files in preloaded.values())


def test_a_space_finds_and_warms_preloaded_models_whatever_hf_home_says(
    hub, tiny, make_translator, tmp_path, monkeypatch
):
    repository = tmp_path / ".cache/huggingface/hub/models--Helsinki-NLP--opus-mt-de-fr"
    to_pickle(copy_model(tiny("opus-mt-de-fr"), repository / "snapshots", "abc"))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("abc")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SPACE_ID", "someone/translator")
    translator = make_translator(model_source="hub")
    translator.warm_up([("de", "fr")])
    assert translator._library.pool.loaded() == ["opus-mt-de-fr.int8.v2"]
    assert (translator.compare(QUESTION, "fr", "de", route="direct").text, hub.requests) == (DIRECT[0], [])


@pytest.fixture
def installed(tmp_path):
    """The wheel in a new environment. That borrows our dependencies, but not the checkout."""
    source = tmp_path / "source"
    shutil.copytree(ROOT / "translator", source / "translator", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "requirements.txt", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, source], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    files = {str(path.relative_to(source)) for path in (source / "translator").rglob("*") if path.is_file()}
    assert files <= set(zipfile.ZipFile(wheel).namelist())
    shutil.rmtree(source)
    venv.create(tmp_path / "env")
    subprocess.run([*pip, "--python", tmp_path / "env/bin/python", "install", "--no-deps", wheel], check=True)
    (next(tmp_path.glob("env/lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return tmp_path / "env/bin/translator"


def test_the_wheel_serves_and_translates_offline_from_an_empty_folder_and_logs_no_text(installed, starter, tmp_path):
    (tmp_path / "empty").mkdir()
    environment = {"PATH": os.defpath, "HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    outside = {"cwd": tmp_path / "empty", "env": environment, "text": True}
    with subprocess.Popen([installed, "serve"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **outside) as server:
        try:
            address = next(match[0] for line in server.stdout if (match := re.search(r"http://\S+", line)))
            asked = {"q": "Ich habe einen Hund.", "source": "auto", "target": "fr"}
            reply = httpx2.post(f"{address}translate", params=asked, timeout=120)
            assert reply.json()["translatedText"] == starter.translate(asked["q"], "fr").text
            assert {httpx2.get(address + path).status_code for path in ("", "ui/base.css", "studies/")} == {200}
        finally:
            server.terminate()
        assert "Hund" not in server.stdout.read()
