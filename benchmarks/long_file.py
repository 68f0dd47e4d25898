"""Times `translator translate --input` on 100 kB and on 1 MB, and checks that no line is lost.

    python benchmarks/long_file.py PAIRS.tsv.gz SOURCE TARGET

The text is the file's second column, each sentence once so that the cache cannot help, in paragraphs and lists.
"""

import gzip
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path


def blocks(path: str) -> Iterator[str]:
    with gzip.open(path, "rt", encoding="utf-8") as rows:
        sentences = iter(dict.fromkeys(row.rstrip("\n").split("\t")[1] for row in rows))
    for a, b, c, d, e in zip(*[sentences] * 5, strict=False):
        yield f"{a} {b} {c}\n\n- {d}\n- {e}\n\n"


def seconds_for(text: str, source: str, target: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "input.md").write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "translator", "translate", "--from", source, "--to", target, "--input", file]
        command += ["--route", "direct"]
        started = time.perf_counter()
        output = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
        seconds = time.perf_counter() - started
    shapes = [[(bool(line), line.startswith("- ")) for line in side.split("\n")] for side in (text, output)]
    assert shapes[0] == shapes[1], "lines were lost or changed their kind"
    print(f"{len(text.encode()):,} bytes, {len(shapes[0]):,} lines in and out: {seconds:.1f} s", flush=True)
    return seconds


def main(path: str, source: str, target: str) -> None:
    supply, times = blocks(path), []
    for size in (100, 100_000, 1_000_000):  # The first run converts the model, and shows the cost of starting.
        text = b""
        while len(text) < size:
            text += next(supply).encode()
        times.append(seconds_for(text.decode(), source, target))
    print(f"ratio {times[2] / times[1]:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
