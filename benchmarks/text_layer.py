"""chrF with the text layer against the bare model, how often its last resort is used, and what it costs.

    python benchmarks/text_layer.py TEST_SET [--pairs de-fr,en-de] [--lines N]

TEST_SET is a TSV with a language per column, or a folder of aligned `xx.txt` files. The settings choose the model.
"""

import argparse
import time
from itertools import permutations
from pathlib import Path
from statistics import mean

from sacrebleu import CHRF

from translator import Translator
from translator.evaluation.files.test_sets import read_test_set
from translator.text.passage import split_text
from translator.text.translating import CUT
from translator.translation.sentence import translate_bare, translate_sentence

LANGUAGES = ("en", "cs", "de", "es", "fr", "ru")


def measure(translator: Translator, source: str, target: str, lines: list[str], references: list[str]) -> dict:
    step = translator.compare(lines[0], target, source, route="direct").direct.steps[0]
    with translator._library.open(step) as model:
        started = time.perf_counter()
        beams = translator._shared.scheduler.finish(translate_bare(model, step, line) for line in lines)
        bare = [beam[0].text for beam in beams]
        between = time.perf_counter()
        documents = [split_text(line, source) for line in lines]
        sentences = [sentence for document in documents for sentence in document.unwrapped]
        outcomes = translator._shared.scheduler.finish(translate_sentence(model, step, text) for text in sentences)
        rest = iter(outcomes)
        layered = [document.join([next(rest).text for _ in document.sentences], target) for document in documents]
        ended = time.perf_counter()
    return {
        "bare": CHRF().corpus_score(bare, [references]).score,
        "layered": CHRF().corpus_score(layered, [references]).score,
        "cut %": 100 * mean(CUT in outcome.warnings for outcome in outcomes),
        "flagged %": 100 * mean(bool(outcome.warnings) for outcome in outcomes),
        "time ratio": (ended - between) / (between - started),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test_set", type=Path)
    parser.add_argument("--pairs", default=",".join(map("-".join, permutations(LANGUAGES, 2))))
    parser.add_argument("--lines", type=int)
    options = parser.parse_args()
    columns = {code: lines[: options.lines] for code, lines in read_test_set(options.test_set, LANGUAGES).texts.items()}
    translator, rows = Translator(), []
    for pair in options.pairs.split(","):
        source, target = pair.split("-")
        rows.append(measure(translator, source, target, columns[source], columns[target]))
        print(pair, {name: round(value, 2) for name, value in rows[-1].items()}, flush=True)
    print("mean", {name: round(mean(row[name] for row in rows), 2) for name in rows[0]})
    print(f"worst change in chrF {min(row['layered'] - row['bare'] for row in rows):+.2f}")


if __name__ == "__main__":
    main()
