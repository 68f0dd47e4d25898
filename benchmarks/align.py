"""The time and peak memory of `translator align` on 10 million rows, against 1 million.

    python benchmarks/align.py [MILLIONS]

Three corpora share a third of their English, and one sentence has 5,000 translations in each.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def write_corpora(folder: Path, rows: int) -> None:
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(2, 9))) for _ in range(50_000)]
    phrases = [" ".join(chance.choices(words, k=4)) for _ in range(100_003)]

    def sentence(number: int) -> str:
        return " ".join(phrases[number * factor % size] for factor, size in ((1, 100_003), (7, 99_991), (11, 99_989)))

    for index, language in enumerate(("de", "fr", "cs"), start=1):
        with (folder / f"en-{language}.tsv").open("w", encoding="utf-8") as file:
            for row in range(rows // 3):
                english = "Yes." if row < 5_000 else sentence(row if row % 3 == 0 else index * rows + row)
                file.write(f"{english}\t{sentence((3 + index) * rows + row)}\n")


def measure(rows: int) -> float:
    with tempfile.TemporaryDirectory() as name:
        write_corpora(Path(name), rows)
        size = sum(path.stat().st_size for path in Path(name).iterdir())
        command = [sys.executable, "-m", "translator", "align", name, "--output", f"{name}/out", "--json"]
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        pairs = sum(json.loads(process.stdout.read())["pairs"].values())
        peak = os.wait4(process.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        seconds = time.perf_counter() - started
    print(
        f"{rows:,} rows, {size / 1e6:,.0f} MB: {pairs:,} pairs in {seconds:.0f} s and {peak / 1e9:.2f} GB", flush=True
    )
    return seconds


if __name__ == "__main__":
    small, large = measure(10**6), measure(int(sys.argv[1] if sys.argv[1:] else 10) * 10**6)
    print(f"ratio {large / small:.1f}")
