"""How far the product is from what the machine's arithmetic and memory allow, for the work that it does.

python benchmarks/limits_of_speed.py
"""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from workbench import everyday_german, find_models, find_t5, forget_sentences, news, open_translator

from translator.engine.onnx.decoder import OnnxDecoder
from translator.engine.onnx.graph import Graph
from translator.engine.onnx.model import Model
from translator.engine.onnx.weights import Weights


@dataclass
class Tally:
    products: int = 0  # Multiplications in int8 matrices.
    read: int = 0  # Bytes of weights and of the attention's caches.


def best_rate(work, amount: int, threads: int) -> float:
    def once() -> float:
        started = time.perf_counter()
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, range(threads)))
        return threads * amount / (time.perf_counter() - started)

    return max(once() for _ in range(7))


def bandwidth(threads: int) -> float:
    """Bytes a second, reading far more than the caches hold."""
    arrays = [np.ones(2**27, np.int32) for _ in range(threads)]
    return best_rate(lambda index: arrays[index].max(), arrays[0].nbytes, threads)


def arithmetic(converted: Path, threads: int) -> float:
    """Products a second, on a matrix that stays in the cache."""
    graph = Graph(weights := Weights(converted))
    inputs, outputs = weights[name := "decoder.0.ffn.in.weight"].shape
    product = graph.node("MatMulInteger", graph.input("rows", np.uint8), graph.stored(name))
    session, rows = graph.session({"product": product}, 1), np.ones((96, inputs), np.uint8)
    return best_rate(
        lambda _: [session.run(None, {"rows": rows}) for _ in range(200)], 200 * rows.size * outputs, threads
    )


def matrix_bytes(model: Model, *, in_step: bool) -> int:
    def is_in_step(name: str) -> bool:
        return name.startswith(("decoder", "output")) and "cross.kv" not in name

    matrices = {name: table for name, table in model._tables.items() if table.dtype == np.int8}
    return sum(
        table.size
        for name, table in matrices.items()
        if not name.startswith(("embedding", "head")) and is_in_step(name) == in_step
    )


def count_into(tally: Tally) -> None:
    encode, step, sizes = OnnxDecoder.encode, OnnxDecoder.step, {}

    def add(decoder: OnnxDecoder, rows: int, in_step: bool) -> None:
        if (key := (decoder._model, in_step)) not in sizes:
            sizes[key] = matrix_bytes(decoder._model, in_step=in_step)
        tally.products += rows * sizes[key]
        tally.read += sizes[key] + in_step * (decoder._source.array.nbytes + decoder._past.array.nbytes)

    def counted_encode(decoder, sources):
        add(decoder, sum(map(len, sources)), False)
        return encode(decoder, sources)

    def counted_step(decoder, parents, *others, **options):
        add(decoder, len(parents), True)
        return step(decoder, parents, *others, **options)

    OnnxDecoder.encode, OnnxDecoder.step = counted_encode, counted_step


def main() -> None:
    count_into(tally := Tally())
    rates = {}
    print("| Work | ms | Arithmetic alone | Reading alone | Times the higher limit |\n| --- |" + " ---: |" * 4)
    for models, source, target in ((find_t5().parent, "en", "de"), (find_models(), "de", "fr")):
        if not models:
            continue
        translator = open_translator(models)
        sentences = random.Random(0).sample(news("en") if source == "en" else everyday_german(), 100)
        translator.compare(sentences[0], target, source)
        cores, converted = translator._library.hardware.workers, translator._library.store.entries()[-1].folder
        rates = rates or {count: (arithmetic(converted, count), bandwidth(count)) for count in (1, cores)}
        for title, texts, route, used in (
            ("one sentence, one route", sentences[:30], "direct", 1),
            ("100 sentences", ["\n\n".join(sentences)] * 3, "both", cores),
        ):
            tally.products = tally.read = 0
            started = time.perf_counter()
            for text in texts:
                forget_sentences(translator)
                translator.compare(text, target, source, route=route)
            seconds = [time.perf_counter() - started, tally.products / rates[used][0], tally.read / rates[used][1]]
            cells = [f"{1000 * value / len(texts):,.0f}" for value in seconds]
            print(f"| {models.name}: {title} | {' | '.join(cells)} | {seconds[0] / max(seconds[1:]):.1f} |", flush=True)
    for count, (products, read) in rates.items():
        print(f"{count} core(s): {products / 1e9:.0f} billion products and {read / 1e9:.0f} GB a second.")


if __name__ == "__main__":
    main()
