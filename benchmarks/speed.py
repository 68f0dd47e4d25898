"""The whole product on German to French by both routes, against what a user would write instead.

    make bench [ARGS="--sets tatoeba --rounds 10"]

Each contender is a process of its own. They take turns on the same sentences, and a ratio is of one turn's times.
"""

import argparse
import multiprocessing
import random
import resource
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import loky
from workbench import NAMES, WORK, find_models, forget_sentences, german_and_french, open_translator, spread

BEAM, BATCH, CALLERS = 4, 16, 16
# Sentences in a turn, and turns in a round. News takes some twenty times as long.
WORKS = {
    "tatoeba": {
        "one sentence": (1, 10),
        "document": (100, 1),
        "16 callers": (3 * CALLERS, 1),
        "one edit in 20": (21, 1),
    },
    "ntrex": {"one sentence": (1, 7), "document": (40, 1), "16 callers": (CALLERS, 1), "one edit in 20": (21, 1)},
}


class Product:
    def __init__(self, models: Path) -> None:
        self.translator = open_translator(models)
        self.results = []

    def translate(self, sentences: list[str]) -> None:
        self.results.append(self.translator.compare("\n\n".join(sentences), "fr"))


class OneAfterAnother:
    def __init__(self, models: Path) -> None:
        self._direct, self._to_english, self._from_english = (self.load(models / name) for name in NAMES)
        self._lock = threading.Lock()

    def translate(self, sentences: list[str]) -> None:
        with self._lock:
            self._direct(sentences)
            self._from_english(self._to_english(sentences))


class Transformers(OneAfterAnother):
    def load(self, folder: Path):
        from transformers import MarianMTModel, MarianTokenizer, logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        tokenizer, model = MarianTokenizer.from_pretrained(folder), MarianMTModel.from_pretrained(folder)

        def translate(sentences: list[str]) -> list[str]:
            batches = (sentences[start : start + BATCH] for start in range(0, len(sentences), BATCH))
            inputs = (tokenizer(batch, return_tensors="pt", padding=True) for batch in batches)
            outputs = (model.generate(**batch, num_beams=BEAM) for batch in inputs)
            return [text for ids in outputs for text in tokenizer.batch_decode(ids, skip_special_tokens=True)]

        return translate


class PlainCTranslate2(OneAfterAnother):
    threads = loky.cpu_count()

    def load(self, folder: Path):
        import ctranslate2
        from sentencepiece import SentencePieceProcessor

        source, target = (SentencePieceProcessor(str(folder / name)) for name in ("source.spm", "target.spm"))
        model = ctranslate2.Translator(str(plain_copy(folder)), intra_threads=self.threads)

        def translate(sentences: list[str]) -> list[str]:
            pieces = [[*row, "</s>"] for row in source.encode(sentences, out_type=str)]
            results = model.translate_batch(pieces, beam_size=BEAM, max_batch_size=BATCH)
            return [target.decode(result.hypotheses[0]) for result in results]

        return translate


class OneThread(PlainCTranslate2):
    """Where waking a thread is slow, this is the stronger rival on short work."""

    threads = 1


def plain_copy(folder: Path) -> Path:
    return WORK / "plain" / folder.parent.name / folder.name


def convert_plainly(models: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    for folder in (models / name for name in NAMES):
        if not plain_copy(folder).exists():
            TransformersConverter(str(folder)).convert(str(plain_copy(folder)), quantization="int8")


contender = None  # In each process, its own.


def start(kind: type, models: Path) -> None:
    global contender
    contender = kind(models)
    contender.translate(["Guten Morgen, wie geht es dir heute?"])


def take_turn(work: str, sentences: list[str]) -> tuple[float, float]:
    """Seconds for both routes, and then for the recommendation."""
    is_product = isinstance(contender, Product)
    if is_product:
        forget_sentences(contender.translator)
    if work == "one edit in 20":
        edited, *sentences = sentences
        if is_product:
            contender.translate(sentences)
            assert contender.results[-1].text
        sentences[10] = edited
    contender.results = []
    started = time.perf_counter()
    if work == "16 callers":
        with ThreadPoolExecutor(CALLERS) as callers:
            list(callers.map(contender.translate, ([sentence] for sentence in sentences)))
    else:
        contender.translate(sentences)
    between = time.perf_counter()
    with ThreadPoolExecutor(CALLERS) as callers:
        list(callers.map(lambda result: result.text, contender.results))
    ended = time.perf_counter()
    assert all(result.direct and result.bridged for result in contender.results)
    return between - started, ended - between


def peak_megabytes() -> tuple[float, bool]:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6, "torch" in sys.modules


def measure(processes: dict, work: str, turns: list[list[str]], transformers_turns: int) -> list[str]:
    seconds = {kind: [] for kind in processes}
    for number, sentences in enumerate(turns):
        kinds = [kind for kind in processes if kind is not Transformers or number < transformers_turns]
        for kind in random.Random(number).sample(kinds, len(kinds)):
            time.sleep(0.05)  # The last one's idle threads stop spinning.
            seconds[kind].append(processes[kind].submit(take_turn, work, sentences).result())
    ours = [both for both, _ in seconds[Product]]

    def ratios(kind: type) -> str:
        theirs = [both for both, _ in seconds.get(kind, ())]
        return spread([a / b for a, b in zip(theirs, ours, strict=False)]) if theirs else ""

    extra = sum(choosing for _, choosing in seconds[Product]) / sum(ours)
    milliseconds = spread([1000 * value for value in ours], ",.0f")
    return [work, milliseconds, *map(ratios, (Transformers, PlainCTranslate2, OneThread)), f"{extra:.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", default="tatoeba,ntrex")
    parser.add_argument("--rounds", type=int, default=3, help="on Tatoeba; NTREX, which is slow, gets one")
    parser.add_argument("--without-transformers", action="store_true")
    options = parser.parse_args()
    models, context = find_models(), multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context) as process:
        process.submit(convert_plainly, models).result()
    print(f"Models: {models.name}. Cores: {loky.cpu_count()}. Medians, with quartiles.")
    kinds = [Product, PlainCTranslate2, OneThread, *[Transformers] * (not options.without_transformers)]
    for test_set in options.sets.split(","):
        german, chance = list(german_and_french(test_set)), random.Random(0)
        rounds = options.rounds if test_set == "tatoeba" else 1
        print(f"\n| {test_set} | ms | Against transformers | Against plain CTranslate2 | With one thread | Choosing |")
        print("| --- |" + " ---: |" * 5)
        with ExitStack() as stack:
            processes = {k: stack.enter_context(ProcessPoolExecutor(1, context, start, (k, models))) for k in kinds}
            for process in processes.values():
                process.submit(int).result()
            for work, (size, count) in WORKS[test_set].items():
                turns = [chance.sample(german, size) for _ in range(count * rounds)]
                # On news, transformers may run a stand-in's loop out to 512 pieces.
                with_transformers = work == "one sentence" or (work == "document" and test_set == "tatoeba")
                print(f"| {' | '.join(measure(processes, work, turns, len(turns) * with_transformers))} |", flush=True)
            peaks = {kind.__name__: process.submit(peak_megabytes).result() for kind, process in processes.items()}
        described = (f"{name} {size:,.0f} MB{' (with torch)' * has_torch}" for name, (size, has_torch) in peaks.items())
        print(f"\nPeak memory: {', '.join(described)}.")


if __name__ == "__main__":
    main()
