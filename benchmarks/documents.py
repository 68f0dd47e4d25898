"""Times a Word document of 20 and of 200 pages through Python, the command, the API and the page.

    python benchmarks/documents.py [PAGES ...]

t5-small translates from English into German. A page has about 300 words: a heading, and sentences from the news and
from Tatoeba, none of them twice. One paragraph in three has bold words.
"""

import gzip
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

import docx
import httpx2
from playwright.sync_api import sync_playwright
from workbench import WORK, find_t5, open_translator, parallel, shared_data

from translator import Translator
from translator.formats.files import Wanted
from translator.formats.kinds import read_file

COMMAND = [sys.executable, "-m", "translator"]
# Chromium reports each task of the page that lasts over 50 ms.
WATCH_TASKS = """window.longest = 0;
new PerformanceObserver((tasks) => tasks.getEntries().forEach((t) => (longest = Math.max(longest, t.duration))))
  .observe({ type: "longtask" })"""


def write_document(path: Path, pages: int) -> None:
    news = iter(dict(parallel("ntrex", "en", "de")))
    with gzip.open(shared_data() / "corpora/train/tatoeba/en-de.tsv.gz", "rt", encoding="utf-8") as rows:
        everyday = islice(dict.fromkeys(row.split("\t")[0] for row in rows), 0, None, 20)
    document = docx.Document()
    for _ in range(pages):
        document.add_heading(next(everyday).rstrip("."), 2)
        for number in range(6):
            first, *rest = " ".join([*islice(news, int(number < 4)), *islice(everyday, 5)]).split(" ")
            paragraph = document.add_paragraph(first + " ")
            paragraph.add_run(" ".join(rest[:2])).bold = number % 3 == 0 or None
            paragraph.add_run(" " + " ".join(rest[2:]))
    document.save(path)


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@contextmanager
def server() -> Iterator[str]:
    with subprocess.Popen([*COMMAND, "serve"], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


def by_api(address: str, path: Path) -> None:
    fields = {"source": "auto", "target": "de"}
    reply = httpx2.post(f"{address}translate_file", files={"file": path.open("rb")}, data=fields, timeout=None)
    httpx2.get(reply.json()["translatedFileUrl"]).raise_for_status()


def by_page(address: str, path: Path) -> str:
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.set_default_timeout(0)
        tab.goto(f"{address}?to=de")
        tab.wait_for_selector("body[data-ready]")
        tab.evaluate(WATCH_TASKS)

        def upload_and_download() -> None:
            tab.set_input_files("#file-chooser", path)
            with tab.expect_download():
                tab.click(".file-bar .main")

        return f"page {timed(upload_and_download):.1f} s (longest task {tab.evaluate('longest'):.0f} ms)"


def read_and_write(path: Path) -> None:
    file = read_file(path.name, path.read_bytes(), Wanted("de"))
    file.write({segment: segment.text.upper() for segment in file.segments})


def by_command(path: Path) -> str:
    arguments = [*COMMAND, "translate", "--to", "de", "--input", path, "--output", path.with_name("out.docx")]
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(arguments, stderr=subprocess.DEVNULL).pid, 0)
    assert status == 0
    return f"command {time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 1000:.0f} MB at most"


def by_python(translator: Translator, path: Path) -> str:
    translator.translate("The models are loaded.", "de")
    seconds = timed(lambda: translator.translate_file(path, "de", output=path.with_name("out.docx")))
    return f"Python {seconds:.1f} s, of which reading and writing {timed(lambda: read_and_write(path)) / seconds:.1%}"


def main(*sizes: str) -> None:
    models = find_t5().parent
    settings = {"HOME": WORK / "home", "MODELS": models, "DEFAULT_MODELS": "google-t5/t5-small", "MODEL_SOURCE": "hub"}
    os.environ |= {f"TRANSLATOR_{name}": str(value) for name, value in settings.items()}
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{pages} pages.docx") for pages in sizes or (20, 200)]

        def report(measure: Callable[[Path], str]) -> None:
            for path in paths:
                print(f"{path.stem}: {measure(path)}", flush=True)

        for path in paths:
            write_document(path, int(path.stem.split()[0]))
        report(by_command)  # While this process is small, since a child's peak starts at its parent's.
        report(partial(by_python, open_translator(models)))
        with server() as address:
            httpx2.post(f"{address}translate", json={"q": "Ready.", "source": "en", "target": "de"}, timeout=None)
            report(lambda path: f"API {timed(lambda: by_api(address, path)):.1f} s")
            report(partial(by_page, address))


if __name__ == "__main__":
    main(*sys.argv[1:])
