"""The order of work, with batches that note their steps and can be held in the middle of one."""

import queue
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from translator.cancellation import Cancellation
from translator.engine import workers
from translator.engine.workers import Request, Scheduler


class Letters:
    """An item takes a step for each of its letters. One with a "!" fails the whole step."""

    is_open = True

    def __init__(self, bench, name, change):
        self.bench, self.name, self.change, self.left = bench, name, change, {}

    def add(self, items):
        self.left |= {item: len(item) for item in items}

    def drop(self, item):
        del self.left[item]

    def advance(self):
        self.bench.steps.append((self.name, list(self.left)))
        go_on = self.bench.go_on
        self.bench.begun.put(list(self.left))
        assert go_on.wait(30)
        if any("!" in item for item in self.left):
            raise ZeroDivisionError
        finished = {item: self.change(item) for item, left in self.left.items() if left <= 1}
        self.left = {item: left - 1 for item, left in self.left.items() if left > 1}
        return finished


class Bench:
    def __init__(self, workers=1, room=4):
        self.scheduler, self.room = Scheduler(workers), room
        self.steps, self.begun, self.go_on = [], queue.SimpleQueue(), threading.Event()
        self.upper = partial(Letters, self, "upper", str.upper)
        self.double = partial(Letters, self, "double", lambda item: item * 2)

    def task(self, text, *kinds, size=1):
        for kind in kinds or [self.upper]:
            (text,) = yield [Request(kind, text, size, self.room)]
        return text

    def start(self, *tasks, cancellation=None):
        """The tasks are in line when this returns."""
        run = self.scheduler.run(tasks, cancellation)
        assert next(run) == {}
        return run

    def document(self, letter, count=12, **options):
        return self.start(*(self.task(f"{letter}{number}") for number in range(count)), **options)

    def hold_a_step(self):
        return self.begun.get(timeout=30)

    def finish(self, *runs):
        self.go_on.set()
        return [[text for _, text in sorted(item for some in run for item in some.items())] for run in runs]

    @property
    def batches(self):
        return [items for _, items in self.steps]


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(workers, "_LONG_SHARE", 0)


def test_callers_who_wait_for_one_model_share_a_batch_and_the_same_item_is_done_once():
    bench = Bench()
    first = bench.start(bench.task("a"))
    bench.hold_a_step()
    others = [bench.start(bench.task(text)) for text in "bcb"]
    assert bench.finish(first, *others) == [["A"], ["B"], ["C"], ["B"]]
    assert bench.batches == [["a"], ["b", "c"]]


def test_a_newcomer_joins_a_batch_that_is_under_way_and_leaves_before_it_ends():
    bench, long = Bench(room=100), "l" * 20
    first = bench.start(bench.task(long))
    bench.hold_a_step()
    bench.finish(bench.start(bench.task("ab")), first)
    assert bench.batches == [[long]] * 3 + [[long, "ab"]] * 2 + [[long]] * 15


def test_a_sentence_waits_one_step_for_another_s_long_work_on_any_model():
    bench, long = Bench(room=1_000), "l" * 50
    letters = bench.start(bench.task(long, size=700))
    bench.hold_a_step()
    sentence = bench.start(bench.task("ab", bench.upper, bench.double))
    assert bench.finish(sentence, letters)[0] == ["ABAB"]
    assert bench.batches[:6] == [[long], ["ab"], ["ab"], ["AB"], ["AB"], [long]]


def test_documents_take_turns_step_by_step():
    bench = Bench()
    first = bench.document("aaa", 5)
    bench.hold_a_step()
    bench.finish(first, bench.document("bbb", 5))
    assert "".join(items[0][0] for items in bench.batches[:7]) == "abababa"


def test_long_jobs_get_their_share_of_the_time_while_short_ones_wait(monkeypatch):
    monkeypatch.setattr(workers, "_LONG_SHARE", 0.5)
    bench = Bench(room=1_000)
    monkeypatch.setattr(workers, "time", SimpleNamespace(monotonic=lambda: len(bench.steps) / 100))
    document = bench.start(bench.task("d" * 100, size=700))
    bench.hold_a_step()
    bench.finish(bench.start(bench.task("s" * 100)), document)
    assert 29 <= [items[0][0] for items in bench.batches[20:110]].count("d") <= 31


def test_a_model_gets_its_turn_though_other_models_batches_never_run_out_of_callers(monkeypatch):
    monkeypatch.setattr(workers, "_SHORT_BATCHES", 1)
    bench = Bench(room=1_000)

    def steady(letter, length):
        for number in range(30):
            yield from bench.task(f"{letter * length}{number}")

    busy = bench.start(steady("a", 7), steady("b", 10), steady("c", 17))
    bench.hold_a_step()
    bench.finish(bench.start(bench.task("x", bench.double)), busy)
    assert bench.batches.index(["x"]) < 25


def test_a_text_s_top_comes_first_and_then_batches_of_like_size_the_longest_first():
    bench, sizes = Bench(room=40), dict(zip("abcdefghi", [2, 10, 20, 10, 2, 10, 20, 10, 2], strict=True))
    bench.finish(bench.start(*(bench.task(letter, size=size) for letter, size in sizes.items())))
    assert list(map("".join, bench.batches)) == ["aei", "cg", "bdfh"]


def test_no_more_steps_run_at_once_than_there_are_workers_and_none_stands_idle():
    bench = Bench(workers=2, room=100)
    runs = [bench.document("a", 10)]
    assert [len(bench.hold_a_step()) for _ in range(2)] in ([4, 6], [6, 4])
    runs.append(bench.start(bench.task("s", bench.double)))
    assert len(bench.scheduler._workers) == 2
    assert bench.finish(*runs)[1] == ["ss"]


@pytest.mark.parametrize("how", ["closing", "cancelling"])
def test_abandoned_work_stops_within_a_step(how):
    bench, cancellation = Bench(), Cancellation()
    document = bench.document("dddddd", cancellation=cancellation)
    bench.hold_a_step()
    document.close() if how == "closing" else cancellation.cancel()
    assert bench.finish(bench.document("e", 5)) == [["E0", "E1", "E2", "E3", "E4"]]
    assert [items[0][0] for items in bench.batches] == list("deeee")


def test_an_item_that_another_caller_wants_too_is_not_dropped():
    bench = Bench(room=100)
    blocker = bench.start(bench.task("x", bench.double))
    bench.hold_a_step()
    leaving, staying = bench.start(bench.task("same"), bench.task("mine")), bench.start(bench.task("same"))
    held, bench.go_on = bench.go_on, threading.Event()
    held.set()
    assert bench.hold_a_step() == ["same", "mine"]
    leaving.close()
    assert bench.finish(blocker, staying) == [["xx"], ["SAME"]]
    assert bench.batches[2:] == [["same"]] * 3


def test_only_a_window_of_a_huge_job_is_begun():
    bench, made, cancellation = Bench(), [], Cancellation()
    tasks = (made.append(number) or bench.task(str(number)) for number in range(100_000))
    run = bench.scheduler.run(tasks, cancellation)
    for _ in range(2):
        next(run)
    cancellation.cancel()
    with pytest.raises(CancelledError):
        next(run)
    assert len(made) == 256
    run.close()
    bench.finish()


def test_an_item_that_fails_raises_in_its_own_task_and_fails_no_other():
    bench = Bench()
    bench.go_on.set()

    def careful(text):
        try:
            return (yield from bench.task(text))
        except ZeroDivisionError:
            return None

    assert bench.scheduler.finish(map(careful, ["a", "b!", "c"])) == ["A", None, "C"]
    assert bench.batches[0] == ["a", "b!", "c"]
    with pytest.raises(ZeroDivisionError):
        bench.scheduler.finish([bench.task("!")])
    assert bench.scheduler.finish([bench.task("a")]) == ["A"]


ROUNDS = st.lists(st.lists(st.tuples(st.booleans(), st.text("abc", max_size=9)), max_size=3), max_size=3)


@settings(max_examples=60)
@given(st.lists(st.lists(ROUNDS, max_size=8), max_size=4), st.integers(1, 3), st.integers(1, 60))
def test_every_task_gets_its_own_answers_whatever_else_runs(jobs, count, room):
    bench = Bench(count)
    bench.go_on.set()

    def task(rounds):
        answers = []
        for requests in rounds:
            answers += yield [
                Request(bench.upper if up else bench.double, text, len(text), room) for up, text in requests
            ]
        return answers

    with ThreadPoolExecutor(4) as callers:
        results = list(callers.map(lambda job: bench.scheduler.finish(map(task, job)), jobs))
    assert results == [
        [[text.upper() if up else text * 2 for requests in rounds for up, text in requests] for rounds in job]
        for job in jobs
    ]
    assert all(len(items) == 1 or len(items) * max(map(len, items)) <= room for items in bench.batches)
