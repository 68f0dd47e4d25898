"""What the benchmarks share: models, and sentences to give them. Models are kept in `.bench/`.

TEST_DATA may name a folder with `corpora/test/` and `tools/stand_in.py`.
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median, quantiles

import huggingface_hub

from translator import Settings, Translator
from translator.evaluation.files.test_sets import read_test_set
from translator.models.families import FAMILIES
from translator.models.hub import Hub
from translator.translation.workspace import Workspace

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / ".bench"
NAMES = ("opus-mt-de-fr", "opus-mt-de-en", "opus-mt-en-fr")
_TEST_SETS = {"tatoeba": "tatoeba-multiway.tsv", "ntrex": "ntrex"}


def shared_data() -> Path:
    if "TEST_DATA" not in os.environ:
        sys.exit("Set TEST_DATA to the folder with corpora/test/ and tools/stand_in.py.")
    return Path(os.environ["TEST_DATA"])


def find_models() -> Path | None:
    """A folder of checkpoints, whose name says which they are: OPUS-MT where the hub gives it, else stand-ins."""
    real, stand_ins = WORK / "opus-mt", WORK / "stand-ins"
    if not real.exists() and not stand_ins.exists():
        if not Hub(10).obstacle(f"Helsinki-NLP/{NAMES[0]}"):
            for name in NAMES:
                _download(f"Helsinki-NLP/{name}", WORK / "draft" / name, "pytorch_model.bin")
            (WORK / "draft").rename(real)
        elif "TEST_DATA" in os.environ:
            script = shared_data() / "tools" / "stand_in.py"
            subprocess.run([sys.executable, "-B", script, WORK / "draft", *NAMES], check=True, capture_output=True)
            (WORK / "draft").rename(stand_ins)
    return next((folder for folder in (real, stand_ins) if folder.exists()), None)


def require_models() -> Path:
    return find_models() or sys.exit("The hub does not give OPUS-MT. Set TEST_DATA to build stand-ins.")


def find_t5() -> Path:
    """Alone in its folder, so that it serves English to German."""
    folder = WORK / "t5" / "t5-small"
    if not (folder / "model.safetensors").exists():
        _download("google-t5/t5-small", folder, "model.safetensors")
    return folder


def _download(model_id: str, folder: Path, weights: str) -> None:
    files = FAMILIES["t5" if "t5" in model_id else "marian"].required_files()
    for name in (*files, "tokenizer_config.json", weights):
        huggingface_hub.hf_hub_download(model_id, name, local_dir=folder)


def open_translator(models: Path, **settings: object) -> Translator:
    """The folder's models serve, whatever the hub gives."""
    first = ["google-t5/t5-small"] if models.name == "t5" else NAMES
    return Translator(Settings(home=WORK / "home", models=models, default_models=first, model_source="hub", **settings))


def forget_sentences(translator: Translator) -> None:
    """Empties the caches, and leaves the models loaded."""
    translator._shared = Workspace(translator._library, translator._shared.scheduler)


def parallel(test_set: str, source: str, target: str) -> list[tuple[str, str]]:
    texts = read_test_set(shared_data() / "corpora" / "test" / _TEST_SETS[test_set], (source, target)).texts
    return list(zip(texts[source], texts[target], strict=True))


def everyday_german() -> list[str]:
    """From Tatoeba: its test set where that is at hand, since the stand-ins learnt from the packaged excerpt."""
    if "TEST_DATA" in os.environ:
        return list(dict(parallel("tatoeba", "de", "fr")))
    rows = (ROOT / "assets" / "tatoeba-excerpt" / "en-de.tsv").read_text(encoding="utf-8").splitlines()
    return [row.split("\t")[1] for row in rows]


def news(language: str) -> list[str]:
    return list(read_test_set(ROOT / "benchmarks" / "data" / "news.tsv", ("en", "de")).texts[language])


def spread(values: list[float], form: str = ".2f") -> str:
    """The median, and the quartiles."""
    low, _, high = quantiles(values, method="inclusive") if len(values) > 1 else values * 3
    return f"{median(values):{form}} ({low:{form}}–{high:{form}})"
