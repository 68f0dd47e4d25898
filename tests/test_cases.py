"""The cases from bug reports, on both routes, with the starter and with full-size stand-ins for OPUS-MT."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from translator import Settings, Translator

FILES = [Path(__file__).parent / "cases" / name for name in ("text.jsonl", "numbers.jsonl", "markup.jsonl")]
CASES = [json.loads(line) for path in FILES for line in path.read_bytes().splitlines()]


@pytest.fixture(scope="module")
def stand_ins(test_data, tmp_path_factory):
    """Bilingual into German, and one group model, in OPUS-MT's size and with its separate tokenizers, for the rest."""
    folder = tmp_path_factory.mktemp("stand-ins")
    script = test_data / "tools" / "stand_in.py"
    subprocess.run([sys.executable, "-B", script, folder, "opus-mt-en-de", "six-six"], check=True, capture_output=True)
    languages = dict.fromkeys(("source_lang", "target_lang"), "en+cs+de+es+fr+ru")
    (folder / "six-six" / "tokenizer_config.json").write_text(json.dumps(languages))
    home = tmp_path_factory.mktemp("home")
    yield Translator(
        Settings(home=home, models=folder, model_source="hub", default_models=["opus-mt-en-de", "six-six"])
    )
    shutil.rmtree(folder)


def skeleton(text):
    return [
        (re.match(r"[ \t]*(?:(?:[-*>]|#+|\d+\.) )*", line)[0], not line.strip(), line.endswith("\r"))
        for line in text.split("\n")
    ]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
@pytest.mark.parametrize("models", ["starter", pytest.param("stand_ins", marks=pytest.mark.slow)])
def test_case(request, models, case):
    translator, text = request.getfixturevalue(models), case["text"]
    result = translator.compare(text, case["target"], case["source"], format=case.get("format"))
    for name in ["direct"] if "en" in (case["source"], case["target"]) else ["direct", "bridged"]:
        output = (route := getattr(result, name)).text
        assert (output == text) == case.get("unchanged", False)
        assert all((step.model == "starter") == (models == "starter") for step in route.steps)
        assert {kept: output.count(kept) for kept in case.get("keep", ())} == {
            kept: text.count(kept) for kept in case.get("keep", ())
        }
        assert [words for words in case.get("changed", ()) if words in output] == []
        if "skeleton" in case:
            assert skeleton(output) == skeleton(text)
        if "sentences" in case:
            assert len(route.sentences) == case["sentences"]
        if "pattern" in case:
            assert re.search(case["pattern"], output)
        if "upper" in case:
            assert output.isupper()
        if "max_ratio" in case:
            assert len(output) <= case["max_ratio"] * len(text)
