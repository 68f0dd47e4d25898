"""The whole product against plain CTranslate2, in whichever of its set-ups is fastest for each row.

    make bench [ARGS="--models t5-small --rounds 5"]

Each contender is a process of its own. They take turns on the same sentences, and a ratio is of one turn's times.
"""

import argparse
import multiprocessing
import random
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import rival
from workbench import NAMES, everyday_german, find_models, find_t5, forget_sentences, news, open_translator, spread

from translator.detection import Detector

CALLERS = 16


@dataclass(frozen=True)
class Work:
    title: str
    sentences: list[str]
    size: int  # Sentences in a turn.
    turns: int  # In a round.
    callers: int = 1  # Several send one sentence at a time.
    allows_routes_at_once: bool = True  # To the rival, on threads of the caller's own.


@dataclass(frozen=True)
class Contest:
    routes: list[list[Path]]
    target: str
    works: list[Work]


class Product:
    def __init__(self, contest: Contest) -> None:
        self.translator, self._contest, self.results = open_translator(contest.routes[0][0].parent), contest, []

    def translate(self, sentences: list[str]) -> None:
        self.results.append(result := self.translator.compare("\n\n".join(sentences), self._contest.target))
        routes = [route for route in (result.direct, result.bridged) if route]
        assert [len(route.steps) for route in routes] == list(map(len, self._contest.routes))


contender = None  # In each process, its own.


def start(kind: type, *arguments: object) -> None:
    global contender
    contender = kind(*arguments)


def take_turn(sentences: list[str], callers: int) -> tuple[float, float]:
    """Seconds for all routes, and then for the recommendation."""
    if isinstance(contender, Product):
        forget_sentences(contender.translator)
    contender.results = []
    with ThreadPoolExecutor(callers) as threads:
        started = time.perf_counter()
        list(threads.map(contender.translate, [[text] for text in sentences] if callers > 1 else [sentences]))
        between = time.perf_counter()
        list(threads.map(lambda result: result.text, contender.results))
        return between - started, time.perf_counter() - between


def peak_memory() -> str:
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return f"{megabytes:,.0f} MB, {'with' if 'torch' in sys.modules else 'without'} torch"


def process(kind: type, *arguments: object) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), start, (kind, *arguments))


def timed(who: ProcessPoolExecutor, sentences: list[str], work: Work) -> tuple[float, float]:
    time.sleep(0.05)  # The last contender's idle threads stop spinning.
    return who.submit(take_turn, sentences, work.callers).result()


def fast_set_ups(contest: Contest, work: Work, turns: list[list[str]]) -> list[rival.SetUp]:
    """The two fastest in a trial, if they are close: one trial is too noisy to choose between them."""
    seconds = {}
    routes = len(contest.routes) if work.allows_routes_at_once else 1
    for set_up in rival.set_ups(routes, is_batched=work.size > 1 and work.callers == 1):
        with process(rival.Rival, contest.routes, set_up) as theirs:
            timed(theirs, turns[0][:2], work)
            seconds[set_up] = sum(timed(theirs, sentences, work)[0] for sentences in turns)
        print(f"  {work.title}: {set_up} takes {seconds[set_up]:.2f} s", file=sys.stderr)
    return [set_up for set_up in sorted(seconds, key=seconds.get)[:2] if seconds[set_up] < 1.2 * min(seconds.values())]


def measure(contest: Contest, work: Work, ours: ProcessPoolExecutor, rounds: int) -> list[str]:
    chance = random.Random(0)
    warm_up, *turns = (chance.sample(work.sentences, work.size) for _ in range(1 + work.turns * rounds))
    set_ups = fast_set_ups(contest, work, turns[: work.turns])
    with ExitStack() as stack:
        rivals = {set_up: stack.enter_context(process(rival.Rival, contest.routes, set_up)) for set_up in set_ups}
        seconds = {who: [] for who in (ours, *rivals.values())}
        for who in seconds:
            timed(who, warm_up, work)
        for sentences in turns:
            for who in chance.sample(list(seconds), len(seconds)):
                seconds[who].append(timed(who, sentences, work))
    set_up = min(rivals, key=lambda set_up: sum(both for both, _ in seconds[rivals[set_up]]))
    (our, choosing), (their, _) = (zip(*seconds[who], strict=True) for who in (ours, rivals[set_up]))
    return [
        work.title,
        *(spread([1000 * value for value in times], ",.0f") for times in (our, their)),
        spread([b / a for a, b in zip(our, their, strict=True)], ".1f"),
        f"{set_up.inter_threads} × {set_up.intra_threads}"
        + f", batches of {set_up.max_batch_size}" * (work.size > 1 and work.callers == 1)
        + ", routes at once" * set_up.routes_at_once,
        f"{sum(choosing) / sum(our):.0%}" * (len(contest.routes) > 1),
    ]


def detected_as(language: str, sentences: list[str]) -> list[str]:
    """The few others would go to other models."""
    detector = Detector()
    return [text for text in sentences if detector.detect(text).language == language]


def t5_contest() -> Contest:
    english = detected_as("en", news("en"))
    works = [
        Work("One news sentence", english, 1, 10),
        Work("100 news sentences", english, 100, 1),
        Work("16 callers, news", english, 3 * CALLERS, 1, CALLERS),
    ]
    return Contest([[find_t5()]], "de", works)


def opus_contest() -> Contest | None:
    if not (models := find_models()):
        return None
    german = detected_as("de", everyday_german())
    works = [
        Work("One sentence", german, 1, 10),
        Work("The same, its routes in turn", german, 1, 10, allows_routes_at_once=False),
        Work("A document of 100", german, 100, 1),
        Work("16 callers", german, 3 * CALLERS, 1, CALLERS),
        Work("20 news sentences", detected_as("de", news("de")), 20, 1),
    ]
    direct, *bridge = (models / name for name in NAMES)
    return Contest([[direct], bridge], "fr", works)


def main() -> None:
    contests = {"t5-small": t5_contest, "opus-mt": opus_contest}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", choices=contests)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print(f"Cores: {rival.CORES}. Medians, with quartiles. A set-up is inter_threads × intra_threads.")
    for name in [options.models] if options.models else contests:
        if not (contest := contests[name]()):
            print("\nThe hub does not give OPUS-MT, and TEST_DATA names no builder of stand-ins.")
            continue
        checkpoints = [checkpoint for route in contest.routes for checkpoint in route]
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as converter:
            list(converter.map(rival.convert, checkpoints))
        print(f"\n| {checkpoints[0].parent.name} | ms | CTranslate2, ms | Times as fast | Its set-up | Choosing |")
        print("| --- | ---: | ---: | ---: | --- | ---: |")
        with process(Product, contest) as ours:
            for work in contest.works:
                print(f"| {' | '.join(measure(contest, work, ours, options.rounds))} |", flush=True)
            print(f"\nPeak memory: {ours.submit(peak_memory).result()}.")


if __name__ == "__main__":
    main()
