"""What int8 and pruning cost in chrF, whether neighbours change a result, and how long they can hold one up.

python benchmarks/decoding.py
"""

import random
import string
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from sacrebleu import CHRF
from workbench import everyday_german, find_t5, forget_sentences, open_translator, parallel, require_models, spread


def quality(models: Path, source: str, target: str, rows: list[tuple[str, str]]) -> None:
    texts, references = zip(*rows, strict=True)
    fast, exact = open_translator(models), open_translator(models, precision="float32")
    together, unpruned = (translator.compare_many(texts, target, source) for translator in (fast, exact))
    for route in [route for route in ("direct", "bridged") if getattr(together[0], route)]:
        ours, theirs = (
            CHRF().corpus_score([getattr(result, route).text for result in side], [references]).score
            for side in (together, unpruned)
        )
        print(f"{models.name}, {len(rows)} lines, {route}: chrF {ours:.2f}, against {theirs:.2f} in float32")
    forget_sentences(fast)
    alone = [fast.compare(text, target, source) for text in texts[:150]]
    same = sum(
        all(one.sentences == many.sentences for one, many in ((a.direct, b.direct), (a.bridged, b.bridged)) if one)
        for a, b in zip(alone, together, strict=False)
    )
    print(f"{same} of {len(alone)} have the same translations alone as among the others", flush=True)


def hold_up(models: Path) -> None:
    translator, chance = open_translator(models), random.Random(0)
    sentences = chance.sample(everyday_german(), 200)

    def seconds(text: str) -> float:
        started = time.perf_counter()
        translator.compare(text, "fr", "de")
        return time.perf_counter() - started

    seconds("Guten Morgen!")
    for title, letters in (
        ("1,000 random letters", string.ascii_lowercase),
        ("with spaces", string.ascii_lowercase + "     "),
    ):
        beside = {}
        with ThreadPoolExecutor(1) as other:
            while len(beside) < 30:
                nonsense = other.submit(seconds, "".join(chance.choices(letters, k=1_000)))
                while time.sleep(chance.uniform(0.05, 0.3)) or (len(beside) < 30 and not nonsense.done()):
                    beside[text] = seconds(text := sentences.pop())
        forget_sentences(translator)
        idle = {text: seconds(text) for text in beside}
        ratios = [beside[text] / idle[text] for text in beside]
        print(
            f"Beside {title}: {spread(ratios)} times its idle {1000 * median(idle.values()):.0f} ms, "
            f"at worst {max(ratios):.1f}"
        )


if __name__ == "__main__":
    opus_mt = require_models()
    quality(opus_mt, "de", "fr", parallel("tatoeba", "de", "fr"))
    quality(find_t5().parent, "en", "de", parallel("ntrex", "en", "de")[:500])
    hold_up(opus_mt)
