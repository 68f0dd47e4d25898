"""Memory over thousands of varied requests that cycle through more models than the pool holds.

    python benchmarks/soak.py [--requests 5000]

Eight callers ask for one route or both, of sentences, paragraphs and markup, and now and then give up half-way.
The pool has room for two of the three models.
"""

import argparse
import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from workbench import open_translator, require_models, shared_data

from translator import allocator
from translator.evaluation.files.test_sets import read_test_set
from translator.translation.request import RouteRequest, TranslationRequest

PHASES = [("de", "fr", "direct"), ("de", "en", "direct"), ("en", "fr", "direct"), ("de", "fr", "both")]
FORMS = ("{0}", "{0}", "{0}", "{1}. {0}", "**{0}**", "{0} ({1})", "{0} https://example.org/{1}")


def megabytes(field: str) -> float:
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=5_000)
    count = parser.parse_args().requests
    allocator.share_heaps(1)  # As the server does.
    translator = open_translator(require_models(), memory_mb=300)
    texts = read_test_set(shared_data() / "corpora" / "test" / "tatoeba-multiway.tsv", ("de", "en")).texts
    load, loads = translator._library.pool._load, []
    translator._library.pool._load = lambda folder: loads.append(folder) or load(folder)

    def request(number: int) -> bool:
        chance = random.Random(number)
        source, target, route = PHASES[number // 25 % len(PHASES)]
        sentences = chance.sample(texts[source], 8 if chance.random() < 0.03 else 1)
        text = "\n\n".join(chance.choice(FORMS).format(sentence, chance.randint(2, 999)) for sentence in sentences)
        if chance.random() < 0.02:
            read = translator.read([text], target, source)
            with translator.run(TranslationRequest(read, {"direct": RouteRequest()})) as run:
                return bool(run.next_event())
        result = translator.compare(text, target, source, route=route)
        return bool(result.text and result.direct and (result.bridged or route == "direct"))

    print("| Requests | Failed | Loads | Threads | MB now | MB at the peak | Seconds |\n|" + " ---: |" * 7)
    started, failed = time.perf_counter(), 0
    with ThreadPoolExecutor(8) as callers:
        for start in range(0, count, 500):
            failed += list(callers.map(request, range(start, start + 500))).count(False)
            cells = (start + 500, failed, len(loads), threading.active_count(), megabytes("VmRSS"), megabytes("VmHWM"))
            print(f"| {' | '.join(f'{cell:,.0f}' for cell in (*cells, time.perf_counter() - started))} |", flush=True)


if __name__ == "__main__":
    main()
