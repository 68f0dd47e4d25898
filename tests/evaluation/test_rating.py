import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.studies import Rater, make_study
from translator.errors import InputError, NotFoundError
from translator.evaluation.records import Contents, Design, Item, Study
from translator.evaluation.statistics.report import build_report
from translator.evaluation.storage import changes, coverage
from translator.evaluation.studies.damage import damage
from translator.evaluation.studies.dealing import make_schedule

PLAIN = {"repeats": 0, "checks": 0}


def first_votes(store):
    return [vote for vote in store.load("study").votes if vote.kind == "first"]


def test_coverage_is_even_and_the_set_share_has_a_second_rater(store):
    link = make_study(store, 100, per_rater=20, overlap=0.25, **PLAIN)
    for seed in range(5):
        Rater(store, link, seed=seed).finish()
    assert Counter(Counter(vote.item for vote in first_votes(store)).values()) == {1: 60, 2: 20}
    for seed in range(5, 11):
        Rater(store, link, seed=seed).finish()
    assert Counter(Counter(vote.item for vote in first_votes(store)).values()) == {2: 80, 3: 20}
    assert len({(vote.rater, vote.item) for vote in first_votes(store)}) == 220


def test_with_more_systems_sentences_and_pairs_are_both_covered_evenly(store):
    Rater(store, make_study(store, 30, ("good", "poor", "worse"), per_rater=30, **PLAIN)).finish()
    assert len({vote.item for vote in first_votes(store)}) == 30
    assert list(Counter(vote.comparison[1:] for vote in first_votes(store)).values()) == [10, 10, 10]


def test_raters_at_once_get_different_sentences_and_an_abandoned_one_is_dealt_again(store, monkeypatch):
    link = make_study(store, 5, overlap=0, **PLAIN)
    sources = [Rater(store, link).standing.task.source for _ in range(3)]
    assert len(set(sources)) == 3
    monkeypatch.setattr(coverage, "HOLD_SECONDS", -1)
    assert Rater(store, link).standing.task.source == sources[0]


def test_sides_are_balanced_for_each_rater_and_differ_between_raters(store):
    link = make_study(store, 20, **PLAIN)
    for seed in range(6):
        Rater(store, link, str(seed), seed).finish()
    orders = [[v.system_a for v in first_votes(store) if v.rater_name == str(seed)] for seed in range(6)]
    assert [order.count("good") for order in orders] == [10] * 6
    assert len(set(map(tuple, orders))) == 6
    assert any(order[i] == order[i + 1] for order in orders for i in range(0, 20, 2))


def test_identical_outputs_are_not_asked_about_and_are_reported_apart(store):
    Rater(store, make_study(store, 20, identical=5, **PLAIN)).finish()
    (match,) = build_report(store.load("study")).matches
    assert (match.wins, match.ties, match.losses, match.identical) == (15, 0, 0, 5)
    assert match.tie_share.value == 0.25


def test_spacing_and_encoding_do_not_tell_systems_apart(store):
    outputs = [{"x": "Où\u00a0?", "y": "Ou\u0300 ? "}, {"x": "Oui  merci", "y": "Non\u202f!"}]
    items = [Item(str(index), "de", "fr", "Wo?", "", texts) for index, texts in enumerate(outputs)]
    link = store.create(Contents(Study("study", "own", Design(**PLAIN)), items)).link.removeprefix("/rate/")
    standing = Rater(store, link).standing
    assert (standing.total, {standing.task.a, standing.task.b}) == (1, {"Oui merci", "Non !"})


def test_checks_and_repeats_tell_careful_raters_from_careless_ones(store):
    link = make_study(store, 40, checks=0.1, repeats=0.1)
    Rater(store, link, "careful").finish(seconds=5)
    Rater(store, link, "left").finish(lambda _: "a", seconds=5)
    Rater(store, link, "shrug").finish(lambda _: "both_bad", seconds=5)
    Rater(store, link, "hasty").finish(seconds=0.4)
    report = build_report(store.load("study"))
    assert {r.name: (r.votes, r.checks_passed, r.repeats_same, r.flag) for r in report.raters} == {
        "careful": (48, 4, 4, None),
        "left": (48, 2, 0, "missed 2 of 4 checks"),
        "shrug": (48, 0, 4, "missed 4 of 4 checks"),
        "hasty": (48, 4, 4, "under a second a vote"),
    }
    assert (report.votes, report.matches[0].losses) == (160, 20)
    strict = build_report(store.load("study"), without_flagged=True)
    assert (strict.votes, strict.set_aside.flagged, strict.matches[0].losses) == (40, 120, 0)


def test_an_answer_sent_twice_counts_once_and_never_falls_on_the_next_task(store):
    rater = Rater(store, make_study(store))
    assert rater.standing.done == 0
    assert rater.vote("a", 1) == rater.vote("a", 1)
    assert rater.vote("b", 1).was_answered
    with pytest.raises(InputError, match="not the one before you"):
        rater.vote("a", 3)
    assert [vote.choice for vote in store.load("study").votes] == ["a"]


def test_undo_brings_back_the_same_task_with_its_remarks(store):
    rater = Rater(store, make_study(store, 2, **PLAIN))
    first = rater.standing.task
    second = rater.vote("a", tags_b=("grammar",), comment="odd").task
    back = rater.rating.undo(rater.link, rater.token, 1)
    assert (back.task, back.done, back.undone.tags_b, back.undone.comment) == (first, 0, ("grammar",), "odd")
    assert store.load("study").votes == []
    assert rater.vote("tie").task == second
    assert rater.vote("b").task is None
    assert rater.rating.undo(rater.link, rater.token, 1).task is None
    for _ in range(2):
        assert rater.rating.undo(rater.link, rater.token, 2).task == second
    assert [vote.choice for vote in store.load("study").votes] == ["tie"]


def test_a_rater_is_known_by_token_not_by_name(store):
    link, other_link = make_study(store), make_study(store, name="other")
    rater = Rater(store, link, "Kim")
    rater.vote("a")
    assert Rater(store, link, "Kim").standing.done == 0
    for wrong in ((link, "Kim"), (link, ""), (other_link, rater.token)):
        with pytest.raises(NotFoundError):
            rater.rating.standing(*wrong)
    with store.database.read() as transaction:
        stored = str(changes.whole(transaction.study_at(link)))
    assert ("Kim" in stored, rater.token in stored) == (True, False)


def test_a_closed_study_takes_no_votes(store):
    rater = Rater(store, make_study(store))
    number = rater.standing.task.number
    store.set_closed("study", True)
    with pytest.raises(InputError, match="closed"):
        rater.vote("a", number)
    store.set_closed("STUDY", False)
    assert rater.vote("a").done == 1


@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_smallest_studies_can_be_finished(store, count):
    Rater(store, make_study(store, count, checks=0.5, repeats=0.5)).finish()
    assert len(first_votes(store)) == count


@given(st.integers(1, 300), st.floats(0, 0.5), st.floats(0, 0.5), st.randoms())
def test_a_schedule_starts_with_a_real_comparison_and_has_its_shares(count, checks, repeats, chance):
    schedule = make_schedule(Design(checks=checks, repeats=repeats), count, chance)
    assert (schedule[0], schedule.count("first")) == ("first", min(100, count))
    assert abs(schedule.count("check") - checks * min(100, count)) <= 1


@settings(max_examples=300)
@given(st.text(max_size=30), st.lists(st.text(max_size=30), max_size=3))
def test_a_damaged_copy_always_differs(text, donors):
    assert damage(text, donors, random.Random(0)) != text


def test_chinese_with_a_space_in_it_is_damaged_by_character():
    text = "AM 的全体成员担心这会让他们看起来像木偶。"
    damaged = damage(text, ["今天下午有很多游客来到这座城市的老港口参观。"], random.Random(0))
    assert (len(damaged), damaged[:9], sum(map(str.__ne__, text, damaged)) > len(text[:-1]) / 2) == (
        len(text),
        text[:9],
        True,
    )


def test_a_damaged_copy_keeps_its_looks():
    damaged = damage("Le chat dort sous la table ?", ["Nous mangeons du pain très frais."], random.Random(0)).split()
    assert (damaged[:2], damaged[-1], len(damaged)) == (["Le", "chat"], "?", 7)
    assert set(damaged[2:-1]) <= {"mangeons", "du", "pain", "très", "frais"}
