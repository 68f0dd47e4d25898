"""Plain CTranslate2 in int8, as its own converter makes it, in the set-ups that a careful user would try."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from sentencepiece import SentencePieceProcessor
from workbench import WORK

from translator.engine.hardware import usable_cores

CORES, BEAM = max(1, int(usable_cores())), 4
_T5_PROMPT = "translate English to German: "


@dataclass(frozen=True)
class SetUp:
    inter_threads: int
    intra_threads: int
    max_batch_size: int
    routes_at_once: bool


def set_ups(routes: int, *, is_batched: bool) -> list[SetUp]:
    return [
        SetUp(inter, intra, size, at_once)
        for inter, intra in dict.fromkeys([(CORES, 1), (1, CORES)])
        for size in ((8, 16, 32) if is_batched and intra == 1 else (64,))
        for at_once in ((False, True) if routes > 1 and intra == 1 else (False,))
    ]


def plain_copy(checkpoint: Path) -> Path:
    return WORK / "plain" / checkpoint.parent.name / checkpoint.name


def convert(checkpoint: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    if not (plain_copy(checkpoint) / "model.bin").exists():
        TransformersConverter(str(checkpoint)).convert(str(plain_copy(checkpoint)), quantization="int8", force=True)


class Rival:
    """It is given the sentences ready split, and detects, checks and repairs nothing."""

    def __init__(self, routes: list[list[Path]], set_up: SetUp) -> None:
        self._set_up, self._threads = set_up, ThreadPoolExecutor(64)
        self._routes = [list(map(self._load, route)) for route in routes]

    def translate(self, sentences: list[str]) -> None:
        def run(route: list) -> list[str]:
            texts = sentences
            for model in route:
                texts = model(texts)
            return texts

        assert all((self._threads.map if self._set_up.routes_at_once else map)(run, self._routes))

    def _load(self, checkpoint: Path):
        import ctranslate2

        is_t5, set_up = (checkpoint / "spiece.model").exists(), self._set_up
        names = ["spiece.model"] * 2 if is_t5 else ["source.spm", "target.spm"]
        source, target = (SentencePieceProcessor(str(checkpoint / name)) for name in names)
        model = ctranslate2.Translator(
            str(plain_copy(checkpoint)), inter_threads=set_up.inter_threads, intra_threads=set_up.intra_threads
        )

        def translate(sentences: list[str]) -> list[str]:
            rows = [[*source.encode(_T5_PROMPT * is_t5 + text, out_type=str), "</s>"] for text in sentences]
            results = model.translate_batch(rows, beam_size=BEAM, max_batch_size=set_up.max_batch_size)
            return [target.decode(result.hypotheses[0]) for result in results]

        return translate
