"""What the benchmarks of speed share: three base models for German to French, and German sentences.

TEST_DATA names a folder with `corpora/test/` and `tools/stand_in.py`. Models are kept in `.bench/`.
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median, quantiles

import huggingface_hub

from translator import Settings, Translator
from translator.evaluation.files.test_sets import read_test_set
from translator.models.hub import Hub
from translator.pipeline import Pipeline
from translator.recommending import Recommender

WORK = Path(__file__).resolve().parents[1] / ".bench"
NAMES = ("opus-mt-de-fr", "opus-mt-de-en", "opus-mt-en-fr")
_TEST_SETS = {"tatoeba": "tatoeba-multiway.tsv", "ntrex": "ntrex"}


def shared_data() -> Path:
    if "TEST_DATA" not in os.environ:
        sys.exit("Set TEST_DATA to the folder with corpora/test/ and tools/stand_in.py.")
    return Path(os.environ["TEST_DATA"])


def find_models() -> Path:
    """A folder of checkpoints, whose name says which they are: OPUS-MT where the hub gives it, else stand-ins."""
    real, stand_ins = WORK / "opus-mt", WORK / "stand-ins"
    if not real.exists() and not Hub(10).obstacle(f"Helsinki-NLP/{NAMES[0]}"):
        for name in NAMES:
            wanted = ["*.json", "*.spm", "pytorch_model.bin", "model.safetensors"]
            huggingface_hub.snapshot_download(
                f"Helsinki-NLP/{name}", local_dir=WORK / "draft" / name, allow_patterns=wanted
            )
        (WORK / "draft").rename(real)
    if not real.exists() and not stand_ins.exists():
        script = shared_data() / "tools" / "stand_in.py"
        subprocess.run([sys.executable, "-B", script, WORK / "draft", *NAMES], check=True, capture_output=True)
        (WORK / "draft").rename(stand_ins)
    return real if real.exists() else stand_ins


def open_translator(models: Path, **settings: object) -> Translator:
    return Translator(Settings(home=WORK / "home", models=models, model_source="hub", **settings))


def forget_sentences(translator: Translator) -> None:
    """Empties the caches, and leaves the models loaded."""
    translator._pipeline = Pipeline(translator.library, translator.scheduler)
    translator._recommender = Recommender(translator.library, translator.scheduler)


def german_and_french(test_set: str) -> dict[str, str]:
    texts = read_test_set(shared_data() / "corpora" / "test" / _TEST_SETS[test_set], ("de", "fr")).texts
    return dict(zip(texts["de"], texts["fr"], strict=True))


def spread(values: list[float], form: str = ".2f") -> str:
    """The median, and the quartiles."""
    low, _, high = quantiles(values, method="inclusive") if len(values) > 1 else values * 3
    return f"{median(values):{form}} ({low:{form}}–{high:{form}})"
