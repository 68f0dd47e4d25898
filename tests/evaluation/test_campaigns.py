"""Dealing documents, language pairs and error spans, and sending crowd workers off."""

import random
from collections import Counter
from dataclasses import replace
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.studies import everything, make_items, store_at
from translator.errors import InputError
from translator.evaluation.records import Assessment, Contents, Crowd, Design, Span, Study
from translator.evaluation.storage import coverage
from translator.evaluation.studies.answers import Answer
from translator.evaluation.studies.crowd import crowd_of
from translator.evaluation.studies.rating import Rating

PAIRS = [("de", "fr"), ("cs", "ru")]
PLAIN = {"checks": 0, "repeats": 0, "overlap": 0}


def make(store, lengths=(1,) * 8, pairs=PAIRS[:1], systems=("good", "poor"), **design):
    """`lengths` are the documents'. Returns the link."""
    names = [f"doc {number}" * (max(lengths) > 1) for number, length in enumerate(lengths) for _ in range(length)]
    items = [
        replace(item, document=name)
        for pair in pairs
        for item, name in zip(make_items(len(names), systems, pair=pair), names, strict=True)
    ]
    return store.create(Contents(Study("study", "own", Design(**design)), items)).link.removeprefix("/rate/")


def assess(text, protocol, is_careful):
    is_intact = text.endswith((" good.", " poor.", " worse.")) or not is_careful
    spans = () if is_intact else (Span(0, len(text), "major", "Other" * (protocol == "mqm")),)
    return Assessment(spans, None if protocol == "mqm" else 90 if is_intact else 10)


def answer(standing, is_careful=True):
    task = standing.task
    if standing.protocol == "pairwise":
        return Answer(number=task.number, choice="a")
    a, b = (text and assess(text, standing.protocol, is_careful) for text in (task.a, task.b))
    return Answer(number=task.number, assessment_a=a, assessment_b=b)


def rate(store, link, name="rater", pairs=(), most=10**6, is_careful=True):
    """Returns each standing."""
    rating = Rating(store.database, random.Random(0))
    standings = [rating.standing(link, token := rating.join(link, name, pairs))]
    while standings[-1].task and len(standings) <= most:
        standings.append(rating.vote(link, token, answer(standings[-1], is_careful)))
    return standings


@settings(max_examples=12)
@given(
    st.lists(st.integers(1, 4), min_size=1, max_size=4),
    st.sampled_from(["pairwise", "esa", "mqm"]),
    st.booleans(),
    st.integers(1, 12),
)
def test_in_every_protocol_a_document_is_rated_whole_and_in_order(tmp_path_factory, lengths, protocol, both, share):
    store = store_at(tmp_path_factory.mktemp("home"))
    lengths = [*lengths, 2]
    link = make(store, lengths, protocol=protocol, side_by_side=both, per_rater=share, checks=0.3, repeats=0.2)
    *_, last = rate(store, link)
    contents = store.load("study")
    document = {item.key: item.document for item in contents.items}
    assert last.done == last.total == len(contents.votes) == store.progress("study")[1][0].total
    for (kind, name, *_), votes in groupby(
        contents.votes, lambda v: (v.kind, document[v.item], v.system_a, v.system_b)
    ):
        assert kind != "first" or [vote.item for vote in votes] == [key for key in document if document[key] == name]
    assert {vote.kind for vote in contents.votes} == {"first", "repeat", "check"}


def test_a_sentence_comes_with_its_document_from_the_same_systems(store):
    first, second, *_ = rate(store, make(store, (3, 3), PAIRS, **PLAIN), pairs=["de-fr"], most=2)
    assert (len(first.task.before), len(first.task.after), len(second.task.before)) == (0, 2, 1)
    assert vars(first.task.after[0]) == {name: getattr(second.task, name) for name in ("source", "a", "b")}
    assert len({row.a.split()[-1] for row in (first.task, *first.task.after)}) == 1


def test_a_document_that_was_left_midway_is_dealt_again_whole(store, monkeypatch):
    link = make(store, (3, 3), per_rater=3, **PLAIN)
    left, *_ = rate(store, link, most=1)
    assert rate(store, link)[0].task.source != left.task.source
    monkeypatch.setattr(coverage, "HOLD_SECONDS", -1)
    assert rate(store, link)[0].task.source == left.task.source


def test_raters_get_only_the_pairs_that_they_know_and_progress_shows_it(store):
    link = make(store, pairs=PAIRS, protocol="esa", per_rater=10, **PLAIN)
    assert Rating(store.database).invitation(link).pairs == sorted(PAIRS)
    with pytest.raises(InputError, match="at least one pair"):
        rate(store, link, pairs=["en-zh"])
    assert {own.task.target_language for own in rate(store, link, "one", ["de-fr"])[:-1]} == {"fr"}
    rate(store, link, "both", ["de-fr", "cs-ru"], most=4)
    pairs, raters = store.progress("study")
    assert (sum(pair.rated for pair in pairs), [pair.to_rate for pair in pairs]) == (14, [16, 16])
    assert {(r.name, len(r.pairs), r.done, r.total) for r in raters} == {("one", 1, 10, 10), ("both", 2, 4, 10)}


def test_one_at_a_time_each_sentence_is_rated_for_all_systems_before_the_next(store):
    rate(store, make(store, systems=("good", "poor", "worse"), protocol="mqm", per_rater=9, **PLAIN))
    assert list(Counter(vote.item for vote in store.load("study").votes).values()) == [3, 3, 3]


def test_spans_outlast_a_wiped_disk_and_come_back_with_an_undo(tmp_path):
    link = make(store := store_at(tmp_path / "one", tmp_path), (2, 2), PAIRS, protocol="esa")
    standing = (rating := Rating(store.database)).standing(link, token := rating.join(link, "Kim", ["cs-ru"]))
    given = Answer(number=1, assessment_a=Assessment((Span(1, 3, "minor"), Span(None, None, "major")), 55.5))
    assert rating.vote(link, token, given) == rating.vote(link, token, given)
    store.set_published("study", True)
    assert everything(rebuilt := store_at(tmp_path / "two", tmp_path)) == everything(store)
    assert Rating(rebuilt.database).undo(link, token, 1) == replace(standing, undone=given)


@pytest.mark.parametrize(
    ("protocol", "fields", "cause"),
    [
        ("pairwise", {}, "takes a choice"),
        ("esa", {"choice": "a"}, "takes an assessment"),
        ("esa", {"assessment_a": {}}, "score from 0 to 100"),
        ("esa", {"assessment_a": {"score": float("nan")}}, "score from 0 to 100"),
        ("esa", {"assessment_a": {"score": 1}, "assessment_b": {"score": 1}}, "each translation that is shown"),
        ("esa", {"assessment_a": {"score": 1, "spans": [Span(1, 4, "minor")]}}, "outside the text"),
        ("mqm", {"assessment_a": {"spans": [Span(0, 1, "minor")]}}, "a category"),
        ("mqm", {"assessment_a": {"spans": [Span(0, 1, "major", "Accuracy/Omission")]}}, "in the source"),
    ],
)
def test_an_answer_that_does_not_fit_the_protocol_names_its_cause(protocol, fields, cause):
    with pytest.raises(InputError, match=cause):
        Answer(number=1, **fields).check_fits(Design(protocol=protocol), "source", "𠮷野家", None)


@pytest.mark.parametrize(("protocol", "both"), [("esa", False), ("mqm", True)])
def test_a_careful_worker_gets_the_code_and_a_careless_one_another(store, protocol, both):
    crowd = crowd_of("C 1", "", "Prolific")
    link = make(store, protocol=protocol, side_by_side=both, per_rater=6, checks=0.5, crowd=crowd)
    assert "C 1" not in str([Rating(store.database).invitation(link), *(careful := rate(store, link, "5f3a"))[:-1]])
    assert careful[-1].outcome.return_url == "https://app.prolific.com/submissions/complete?cc=C%201"
    *_, careless = rate(store, link, "77bb", is_careful=False)
    assert (careless.outcome.has_passed, careless.outcome.code) == (False, "CHECKS-FAILED")
    rating = Rating(store.database)
    assert rating.undo(link, rating.join(link, "77BB"), careless.done) == careless
    store.set_closed("study", True)
    assert rate(store, link, "5f3a") == careful[-1:]
    assert {vote.rater_name for vote in store.load("study").votes} == {"5f3a", "77bb"}


def test_a_link_whose_id_was_not_filled_in_and_a_crowd_without_a_code_are_refused(in_sqlite):
    with pytest.raises(InputError, match="no worker's id"):
        rate(in_sqlite, make(in_sqlite, crowd=Crowd(completion_code="C")), "{{%PROLIFIC_PID%}}")
    for typed, cause in ((("", "", "prolific"), "need a completion code"), (("C", "", "http://a/{code}"), "https")):
        with pytest.raises(InputError, match=cause):
            crowd_of(*typed)


def test_another_pairs_or_protocols_votes_are_refused_as_such(store):
    make(store)
    for pair, design, cause in (
        (PAIRS[1], Design(), "study is for de-fr, and this has cs-ru"),
        (PAIRS[0], Design(protocol="esa"), "has pairwise votes, and this has ESA"),
    ):
        with pytest.raises(InputError, match=cause):
            store.add(Contents(Study("study", "own", design), make_items(2, pair=pair)))
