"""The order of work, with operations that note their batches and can be held in the middle of one."""

import queue
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from translator import scheduling
from translator.scheduling import Ask, Scheduler


class Bench:
    def __init__(self, lanes=1, room=4):
        self.scheduler, self.room = Scheduler(lanes), room
        self.batches, self.begun, self.go_on = [], queue.SimpleQueue(), threading.Event()

    def upper(self, items):
        return self._note("upper", items, str.upper)

    def double(self, items):
        return self._note("double", items, lambda item: item * 2)

    def _note(self, name, items, change):
        self.batches.append((name, items))
        self.begun.put(items)
        assert self.go_on.wait(30)
        return list(map(change, items))

    def task(self, text, *operations, size=1):
        for operation in operations or [self.upper]:
            (text,) = yield [Ask(operation, text, size, self.room)]
        return text

    def start(self, *tasks):
        """The tasks are in line when this returns."""
        run = self.scheduler.run(tasks)
        assert next(run) == {}
        return run

    def document(self, letter, count=12):
        return self.start(*(self.task(f"{letter}{number}") for number in range(count)))

    def finish(self, *runs):
        self.go_on.set()
        return [[text for _, text in sorted(item for some in run for item in some.items())] for run in runs]


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(scheduling, "_PATIENCE_SECONDS", 1e12)


def test_callers_who_wait_for_one_model_share_a_batch_and_the_same_item_is_done_once():
    bench = Bench()
    first = bench.start(bench.task("a"))
    bench.begun.get(timeout=30)
    others = [bench.start(bench.task(text)) for text in "bcb"]
    assert bench.finish(first, *others) == [["A"], ["B"], ["C"], ["B"]]
    assert bench.batches == [("upper", ["a"]), ("upper", ["b", "c"])]


def test_both_steps_of_a_sentence_go_before_the_rest_of_a_document():
    bench = Bench()
    document = bench.document("d")
    bench.begun.get(timeout=30)
    sentence = bench.start(bench.task("s", bench.upper, bench.double))
    assert bench.finish(sentence, document)[0] == ["SS"]
    assert [items for _, items in bench.batches[:3]] == [["d0", "d1", "d2", "d3"], ["s"], ["S"]]


def test_documents_take_turns():
    bench = Bench()
    first = bench.document("a")
    bench.begun.get(timeout=30)
    bench.finish(first, bench.document("b"))
    assert [items[0][0] for _, items in bench.batches] == list("ababab")


def test_a_document_that_has_waited_too_long_goes_before_sentences(monkeypatch):
    monkeypatch.setattr(scheduling, "_PATIENCE_SECONDS", -1)
    bench = Bench()
    document = bench.document("d", 8)
    bench.begun.get(timeout=30)
    bench.finish(bench.start(bench.task("s")), document)
    assert [items[0] for _, items in bench.batches] == ["d0", "d4", "s"]


def test_a_second_step_begins_before_the_first_has_finished():
    bench = Bench()
    bench.finish(bench.start(*(bench.task(f"d{number}", bench.upper, bench.double) for number in range(8))))
    assert [name for name, _ in bench.batches] == ["upper", "double", "upper", "double"]


def test_batches_hold_items_of_like_size():
    bench = Bench(room=40)
    sizes = [2, 10, 2, 10, 2, 10, 10]
    bench.finish(bench.start(*(bench.task(f"{size}:{place}", size=size) for place, size in enumerate(sizes))))
    assert [[item.split(":")[0] for item in items] for _, items in bench.batches] == [["2"] * 3 + ["10"], ["10"] * 3]


def test_bands_stay_apart():
    bench = Bench()

    def task(text, band):
        return (yield [Ask(bench.upper, text, 1, 4, band)])

    bench.finish(bench.start(task("a", 0), task("b", 1), task("c", 0)))
    assert [items for _, items in bench.batches] == [["a", "c"], ["b"]]


def test_a_text_s_top_does_not_come_last_for_being_alone_in_its_line():
    bench = Bench()
    bench.finish(bench.start(bench.task("top", bench.double), *(bench.task(str(number)) for number in range(40))))
    assert bench.batches[3] == ("double", ["top"])


def test_no_more_batches_run_at_once_than_there_are_lanes_and_none_stands_idle():
    bench = Bench(lanes=2, room=100)
    runs = [bench.document("a", 10)]
    assert [len(bench.begun.get(timeout=30)) for _ in range(2)] == [5, 5]
    runs.append(bench.start(bench.task("s", bench.double)))
    assert (next(runs[1]), len(bench.batches)) == ({}, 2)
    assert bench.finish(*runs)[1] == ["ss"]


def test_closing_drops_what_has_not_begun():
    bench = Bench()
    document = bench.document("d")
    bench.begun.get(timeout=30)
    document.close()
    assert bench.finish(bench.document("e", 5)) == [["E0", "E1", "E2", "E3", "E4"]]
    assert [items[0] for _, items in bench.batches] == ["d0", "e0", "e4"]


def test_only_a_window_of_a_huge_job_is_begun():
    bench, made = Bench(), []
    run = bench.scheduler.run(made.append(number) or bench.task(str(number)) for number in range(100_000))
    for _ in range(8):
        next(run)
    assert len(made) == 256
    run.close()
    bench.finish()


def test_a_failure_reaches_its_caller_and_the_lane_goes_on():
    bench = Bench()
    bench.go_on.set()

    def failing_task():
        yield from bench.task("a")
        raise KeyError

    with pytest.raises(ZeroDivisionError):
        bench.scheduler.finish([bench.task("a", lambda _: 1 / 0)])
    with pytest.raises(KeyError):
        bench.scheduler.finish([failing_task()])
    assert bench.scheduler.finish([bench.task("a")]) == ["A"]


ROUNDS = st.lists(st.lists(st.tuples(st.booleans(), st.text("abc", max_size=6)), max_size=3), max_size=3)


@settings(max_examples=40)
@given(st.lists(st.lists(ROUNDS, max_size=8), max_size=4), st.integers(1, 3), st.integers(1, 12))
def test_every_task_gets_its_own_answers_whatever_else_runs(jobs, lanes, room):
    bench = Bench(lanes)
    bench.go_on.set()

    def task(rounds):
        answers = []
        for asks in rounds:
            answers += yield [Ask(bench.upper if up else bench.double, text, len(text), room) for up, text in asks]
        return answers

    with ThreadPoolExecutor(4) as callers:
        results = list(callers.map(lambda job: bench.scheduler.finish(map(task, job)), jobs))
    assert results == [
        [[text.upper() if up else text * 2 for asks in rounds for up, text in asks] for rounds in job] for job in jobs
    ]
    assert all(len(items) == 1 or len(items) * max(map(len, items)) <= room for _, items in bench.batches)
