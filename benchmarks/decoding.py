"""What speed costs in chrF, whether neighbours in a batch change a result, and where the time goes.

python benchmarks/decoding.py
"""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import numpy as np
from sacrebleu import CHRF
from workbench import find_models, forget_sentences, german_and_french, open_translator

from translator import Translator
from translator.models.checkpoint import read_json
from translator.models.engine import CHECKPOINT_CONFIG, CTranslate2Engine


def quality(fast: Translator, exact: Translator, pairs: dict[str, str]) -> None:
    results = [translator.compare_many(list(pairs), "fr", "de") for translator in (fast, exact)]
    for route in ("direct", "bridged"):
        ours, theirs = ([getattr(result, route).text for result in side] for side in results)
        scores = [CHRF().corpus_score(texts, [list(pairs.values())]).score for texts in (ours, theirs)]
        print(f"{route}: chrF {scores[0]:.2f}, against {scores[1]:.2f} in float32 with the whole output layer")
    forget_sentences(fast)
    alone = [fast.compare(text, "fr", "de") for text in list(pairs)[:150]]
    same = sum(
        (one.direct.text, one.bridged.text) == (many.direct.text, many.bridged.text)
        for one, many in zip(alone, results[0], strict=False)
    )
    print(f"{same} of {len(alone)} sentences have the same two translations alone as among the others")


def bandwidth(threads: int) -> float:
    """GB a second, reading far more than the caches hold."""
    arrays = [np.ones(2**27, np.int32) for _ in range(threads)]

    def once() -> float:
        started = time.perf_counter()
        with ThreadPoolExecutor(threads) as readers:
            list(readers.map(np.max, arrays))
        return sum(array.nbytes for array in arrays) / (time.perf_counter() - started) / 1e9

    return max(once() for _ in range(5))


def step_bytes(folder: Path) -> tuple[int, int]:
    """The int8 weights that each decoder step reads: in its layers, and in the output layer."""
    config = read_json(folder / CHECKPOINT_CONFIG)
    (written,) = [*folder.glob("target_vocabulary.json"), *folder.glob("shared_vocabulary.json")]
    pieces = json.loads(written.read_bytes())
    width = config["d_model"]
    return config["decoder_layers"] * width * (6 * width + 2 * config["decoder_ffn_dim"]), width * len(pieces)


def steps(translator: Translator, sentence: str) -> None:
    step = translator.route("de", "fr").direct.steps[0]
    with translator.library.open(step) as model:
        source, engine = list(model.engine.encode(sentence, step.token)), model.engine._translator
        layers, output = step_bytes(translator.library.pool._slots[model.version].lease.folder)

        def seconds(length: int, count: int) -> float:
            started = time.perf_counter()
            engine.translate_batch(
                [source] * count, beam_size=4, min_decoding_length=length, max_decoding_length=length
            )
            return time.perf_counter() - started

        limit = bandwidth(1)
        print(f"Memory gives {limit:.0f} GB/s to one core, and {bandwidth(2):.0f} to two.")
        print(f"A step reads {layers / 1e6:.0f} MB of layers and {output / 1e6:.0f} MB of output layer.")
        for count in (1, 28):
            each = median((seconds(14, count) - seconds(4, count)) / 10 for _ in range(9))
            least, batch = (layers + output) / limit / 1e9, median(seconds(10, count) for _ in range(5))
            print(f"{count} sentence(s): a step takes {each * 1e3:.1f} ms, {each / least:.1f} times what reading does;")
            print(f"  a batch of 10 steps takes {batch * 1e3:.0f} ms")


def shares(translator: Translator, german: list[str]) -> None:
    """On one lane, so that what is not in the engine is the rest."""
    search, inside = CTranslate2Engine._search, []

    def timed(engine: CTranslate2Engine, batch: object) -> object:
        started = time.perf_counter()
        found = search(engine, batch)
        inside.append(time.perf_counter() - started)
        return found

    translator.compare("Guten Morgen, wie geht es dir heute?", "fr")
    CTranslate2Engine._search = timed
    for name, texts in (("one sentence", german[:30]), ("a document", ["\n\n".join(german[100:200])])):
        inside.clear()
        started = time.perf_counter()
        for text in texts:
            translator.compare(text, "fr")
        print(f"For {name}, {sum(inside) / (time.perf_counter() - started):.0%} of the time is in CTranslate2.")


if __name__ == "__main__":
    models, tatoeba = find_models(), german_and_french("tatoeba")
    print(f"Models: {models.name}.")
    product = open_translator(models)
    quality(product, open_translator(models, precision="float32"), tatoeba)
    steps(product, "Wo ist die nächste Bushaltestelle?")
    shares(open_translator(models, cores=1), list(tatoeba))
