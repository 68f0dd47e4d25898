"""What would pass for a finding if documents, language pairs or the reference were taken for what they are not."""

import random
from dataclasses import replace

import pytest

from translator.evaluation.assessments import check_outcomes
from translator.evaluation.records import Assessment, Contents, Design, Item, Span, Study, Vote
from translator.evaluation.statistics.report import build_report
from translator.evaluation.statistics.span_report import build_span_report

ESA = Study("s", "own", Design(protocol="esa"))


def rating(item, system, score, rater="r"):
    return Vote(
        f"{item.key} {system} {rater}", item.key, rater, rater, system, "", "", assessment_a=Assessment((), score)
    )


def test_votes_within_a_document_name_no_more_false_winners_or_sides_than_they_should():
    chance = random.Random(0)
    items = [Item(str(n), "de", "fr", str(n), document=f"d{n // 12}") for n in range(240)]
    winners = sides = 0
    for _ in range(30):
        leans = {item.document: chance.betavariate(1, 1) for item in items}
        choices = ("a" if chance.random() < leans[item.document] else "b" for item in items)
        votes = [Vote(item.key, item.key, "r", "r", "x", "y", own) for item, own in zip(items, choices, strict=True)]
        report = build_report(Contents(Study("s", "own"), items, votes))
        winners, sides = winners + bool(report.matches[0].winner), sides + (report.side_bias.p_value < 0.05)
    assert (winners <= 4, sides <= 4) == (True, True)
    clear = build_report(Contents(Study("s", "own"), items, [replace(vote, choice="a") for vote in votes]))
    assert (clear.matches[0].winner, clear.matches[0].sentences, clear.method["unit"]) == ("x", 240, "document")


def test_a_gap_between_language_pairs_is_no_agreement():
    chance, levels = random.Random(0), {"fr": 85, "es": 45}
    items = [Item(f"{target}{n}", "de", target) for target in levels for n in range(200)]
    votes = [rating(i, "x", levels[i.target_language] + chance.randint(-9, 9), rater) for i in items for rater in "pq"]
    found = build_span_report(Contents(ESA, items, votes)).agreement
    assert [(own.pair, abs(own.between.alpha) < 0.2) for own in found] == [("de-es", True), ("de-fr", True)]


@pytest.mark.parametrize("origin", ["own", "imported"])
def test_the_system_that_leads_on_shared_segments_wins_whatever_else_the_other_was_rated_on(origin):
    items = [Item(str(n), "de", "fr") for n in range(60)]
    votes = [rating(item, "x", 30 + n % 3 if n < 15 else 95) for n, item in enumerate(items)]
    votes += [rating(item, "y", 50) for item in items[:15]]
    report = build_span_report(Contents(replace(ESA, origin=origin), items, votes))
    assert [(duel.winner, duel.lead) for duel in report.head_to_head] == [("y", pytest.approx(19))]
    assert ([own.cluster for own in report.ranking], "ranking misleads" in report.summary[0]) == ([1, 1], True)


def test_the_reference_is_not_scored_against_itself():
    items = [Item(str(n), "de", "fr", "", f"un chat {n}", {"ref": f"un chat {n}", "x": "un"}) for n in range(12)]
    votes = [rating(item, system, score) for item in items for system, score in (("ref", 95), ("x", 40))]
    assert [own.outputs for own in build_span_report(Contents(ESA, items, votes)).metrics] == [12]


@pytest.mark.parametrize(
    ("intact", "damaged", "outcomes"),
    [
        (90, 20, [True]),
        (90, 90, [False]),
        (0, 0, []),
        (10, 20, []),
        (10, 0, [True]),
        (10, 80, [False]),
        (None, None, []),
    ],
)
def test_a_check_between_two_poor_texts_does_not_count(intact, damaged, outcomes):
    spans = (Span(0, 5, "major", "Non-translation"),) * (intact is None)
    first = Vote("1", "item", "r", "r", "x", "", "", assessment_a=Assessment(spans, intact))
    check = replace(first, id="2", kind="check", damaged_side="a", assessment_a=Assessment(spans, damaged))
    assert check_outcomes([first, check]) == outcomes
