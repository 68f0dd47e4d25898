"""A study of news with two systems and references: starting from its lasting folder, and its page in Chromium.

python benchmarks/large_study.py
"""

import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from os import environ
from pathlib import Path

from playwright.sync_api import sync_playwright
from workbench import news

from translator.evaluation.records import Contents, Design, Item, Study
from translator.evaluation.storage.database import FILE_NAME, Database
from translator.evaluation.studies.answers import Answer
from translator.evaluation.studies.rating import Rating
from translator.evaluation.studies.store import StudyStore

SIZES = ((5_000, 1_250), (20_000, 5_000))  # Sentences and votes.


def fill(folder: Path, sentences: int, votes: int) -> None:
    chance, sources, references = random.Random(0), news("en"), news("de")

    def garbled(text: str, share: float) -> str:
        return " ".join(word if chance.random() > share else word[::-1] for word in text.split())

    items = []
    for number in range(sentences):
        source, reference = (f"{number}. {texts[number % len(texts)]}" for texts in (sources, references))
        outputs = {"one": garbled(reference, 0.2), "two": garbled(reference, 0.3)}
        items.append(Item(f"s{number:05d}", "en", "de", source, reference, outputs))
    store = StudyStore(Database(folder / "first disk" / FILE_NAME, folder))
    design, rating = Design(per_rater=50, checks=0, repeats=0), Rating(store.database)
    link = store.create(Contents(Study("news", "own", design), items)).link.removeprefix("/rate/")
    for _ in range(votes // design.per_rater):
        standing = rating.standing(link, token := rating.join(link, "rater"))
        while standing.task:
            standing = rating.vote(link, token, Answer(number=standing.task.number, choice=chance.choice("ab")))


def view(home: Path) -> None:
    variables = {**environ, "TRANSLATOR_HOME": str(home), "TRANSLATOR_OWNER_KEY": "k", "TRANSLATOR_MODEL_SOURCE": "hub"}
    serve = [sys.executable, "-m", "translator", "serve"]
    with subprocess.Popen(serve, env=variables, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as play:
        address = re.search(r"http://\S+", server.stdout.readline())[0]
        browser = play.chromium.launch(executable_path=shutil.which("chromium"))
        time.sleep(5)
        print(f"  The server's memory peaks at {peak(server.pid)} MB before.")
        for turn in ("first", "second"):
            tab, started, times = browser.new_page(), time.perf_counter(), {}
            tab.goto(f"{address}studies/?study=news#key=k")
            for name, part in (("controls", ".danger"), ("verdict", ".verdict")):
                tab.wait_for_selector(part)
                times[name] = time.perf_counter() - started
            with tab.expect_download():
                tab.get_by_role("button", name="Votes as CSV").click()
            times["then an export"] = time.perf_counter() - started
            tab.wait_for_selector("#automatic table", timeout=300_000)
            times["BLEU and chrF"] = time.perf_counter() - started
            print(f"  The {turn} view: {', '.join(f'{name} {at:.1f} s' for name, at in times.items())}.")
        print(f"  And at {peak(server.pid)} MB after.")
        server.terminate()


def peak(process: int) -> int:
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) // 1_000


for size in SIZES:
    with tempfile.TemporaryDirectory() as scratch:
        fill(Path(scratch), *size)
        begun = time.perf_counter()
        Database(Path(scratch, "new disk", FILE_NAME), Path(scratch))
        print(f"{size[0]:,} sentences and {size[1]:,} votes: a start takes {time.perf_counter() - begun:.1f} s.")
        view(Path(scratch, "new disk"))
