import csv
import json
import random
from dataclasses import replace
from itertools import zip_longest

import evalica
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.support.studies import votes_of
from translator.errors import InputError
from translator.evaluation import wording
from translator.evaluation.files.imports import read_judgements
from translator.evaluation.files.reports import write_report
from translator.evaluation.records import Assessment, Contents, Design, Item, Span, Study, Vote
from translator.evaluation.reporting import Reports
from translator.evaluation.statistics.columns import groups, metric_columns
from translator.evaluation.statistics.means import means, units_of
from translator.evaluation.statistics.report import build_report
from translator.evaluation.statistics.signed_ranks import wilcoxon
from translator.evaluation.statistics.span_agreement import interval_alpha
from translator.evaluation.statistics.span_report import build_span_report
from translator.web.render import render


def rating(item, system, score=None, *spans, rater="r", **more):
    name = f"{item}-{system}-{rater}-{more.get('kind')}"
    return Vote(name, str(item), rater, rater, system, "", "", assessment_a=Assessment(spans, score), **more)


def ratings(**scores):
    return [rating(n, system, score) for system, own in scores.items() for n, score in enumerate(own)]


def items_with(**columns):
    rows = zip(*columns.values(), strict=True)
    return [
        Item(str(n), "de", "fr", columns=dict(zip(columns, map(str, row), strict=True))) for n, row in enumerate(rows)
    ]


def report_of(votes, items=None, protocol="esa", origin="own", **options):
    items = items or [Item(key, "de", "fr") for key in {vote.item for vote in votes}]
    return build_span_report(Contents(Study("study", origin, Design(protocol=protocol)), items, votes), **options)


@pytest.mark.parametrize(("size", "levels"), [(8, 4), (30, 5), (30, 10**6), (200, 20)])
def test_the_signed_rank_test_equals_scipys(size, levels):
    differences = np.random.default_rng(1).integers(-levels, 2 * levels, size).astype(float)
    assert wilcoxon(differences) == (pytest.approx(stats.wilcoxon(differences).pvalue), 1)


def test_alpha_equals_evalicas():
    units = [[1, 2, 4], [5, 5], [9, 7], [3], [0, 2, 2]]
    expected = evalica.alpha(pd.DataFrame(zip_longest(*units), dtype=float), distance="interval").alpha
    assert interval_alpha(units) == pytest.approx(expected)


def test_esa_is_averaged_by_segment_and_domain_and_mqm_by_segment_alone():
    items, major = items_with(Domain=["news", "news", "talk"]), Span(0, 1, "major")
    votes = [rating(0, "x", 100), rating(0, "x", 80, major, rater="s"), rating(1, "x", 70), rating(2, "x", 20, major)]
    report = report_of([*votes, rating(2, "x", 0, major, major, kind="repeat")], items)
    assert (report.ranking[0].score, report.ranking[0].segments) == (50, 3)
    assert "domain" in report.method["averaging"]
    assert report_of(votes, items, "mqm").ranking[0].score == pytest.approx(7.5 / 3)


def test_pairs_are_ranked_apart_and_fewer_errors_win_in_mqm():
    items = [Item(str(n), "de", "fr" if n < 12 else "cs") for n in range(24)]
    errs = {"x": range(12), "y": range(12, 24)}
    votes = [rating(n, s, None, *[Span(0, 1, "minor")] * (n in own)) for s, own in errs.items() for n in range(24)]
    report = report_of(votes, items, "mqm")
    assert [(s.pair, s.system, s.score, s.worst_rank, s.cluster) for s in report.ranking] == [
        ("de-cs", "x", 0, 1, 1),
        ("de-cs", "y", pytest.approx(1), 2, 2),
        ("de-fr", "y", 0, 1, 1),
        ("de-fr", "x", pytest.approx(1), 2, 2),
    ]
    assert report.summary[0].startswith("x beats y for de-cs by 1.00 MQM points")
    assert {s.pair for s in report_of(votes, items, "mqm", pair="de-fr").ranking} == {"de-fr"}


def test_no_winner_is_named_on_too_few_segments():
    assert report_of(ratings(x=[90] * 10, y=range(10))).head_to_head[0].winner == "x"
    few = report_of(ratings(x=[90] * 9, y=range(9)))
    assert few.summary == ["Too few ratings to compare x and y for de-fr: 9 of the 10 segments needed."]
    assert [(s.best_rank, s.worst_rank, s.cluster) for s in few.ranking] == [(1, 2, 1)] * 2
    (one,) = report_of(ratings(x=[90])).ranking
    assert (one.low, one.high) == (0, 100)


def test_opposite_leads_in_two_domains_cancel_except_in_wmts_recipe():
    votes, items = ratings(x=[80] * 15 + [41] * 15, y=[60] * 30), items_with(domain=["a"] * 15 + ["b"] * 15)
    assert report_of(votes, items).head_to_head[0].p_value == pytest.approx(1)
    assert report_of(votes, items, origin="imported").head_to_head[0].winner == "x"


def test_intervals_cover_the_truth_where_a_documents_segments_are_alike():
    chance, documents = np.random.default_rng(0), np.repeat(np.arange(16), 6)
    scores = chance.normal(size=(16, 600))[documents] + chance.normal(size=(96, 600))
    units = units_of([Item(str(n), "de", "fr", document=f"d{d}") for n, d in enumerate(documents)])
    found = means(scores + 10 * (documents % 2)[:, None], documents % 2, units)
    assert 0.92 < np.mean((found.low < 5) & (found.high > 5)) < 0.98


def test_agreement_on_spans_is_by_character():
    first = rating(0, "x", 50, Span(0, 4, "minor"), Span(2, 6, "major"), Span(None, None, "major"))
    other = rating(0, "x", 50, Span(4, 8, "minor"), Span(0, 2, "minor", in_source=True), rater="s")
    (found,) = report_of([first, other]).agreement
    assert found.between.span_f1 == pytest.approx(2 * 2 / (6 + 6))
    assert (found.between.alpha, found.between.alpha_reason) == (None, "all scores are the same")
    assert (found.within.span_f1, found.within.span_reason) == (None, "no rating was repeated")
    assert report_of([first, other, replace(first, kind="repeat")]).agreement[0].within.span_f1 == 1


def test_errors_are_counted_by_kind_and_add_up_to_the_score():
    spans = Span(0, 1, "major", "Accuracy/Omission", True), Span(0, 1, "minor", "Fluency/Punctuation")
    report = report_of([rating(0, "x", None, *spans), rating(0, "x", rater="s"), rating(1, "x")], protocol="mqm")
    assert {e.name: (e.count, e.per_segment) for e in report.errors} == dict.fromkeys(
        ["major", "minor", "omission", "Accuracy/Omission", "Fluency/Punctuation"], (1, 0.25)
    )
    assert sum(e.penalty for e in report.errors if e.facet == "category") == pytest.approx(report.ranking[0].score)
    assert [s.rows for s in wording.sections(report) if s.key == "penalties"] == [[["de-fr", "x", "1.25", "0.03"]]]
    assert "omission" in [e.name for e in report_of([rating(0, "x", 5, Span(None, None, "minor"))]).errors]


def test_a_rater_who_fails_the_checks_is_flagged_and_can_be_left_out():
    check = {"kind": "check", "damaged_side": "a"}
    votes = [rating(0, "x", 80), rating(0, "x", 10, **check)]
    votes += [rating(0, "x", 20, rater="s"), rating(0, "x", 90, rater="s", **check)]
    assert [rater.flag for rater in report_of(votes).raters] == [None, "missed 1 of 1 checks"]
    assert [report_of(votes, without_flagged=own).ranking[0].score for own in (False, True)] == [50, 80]


def test_results_break_down_by_a_column_in_every_protocol():
    items = items_with(genre=["poem"] * 12 + ["law"] * 12)
    scored = report_of(ratings(x=[90] * 12 + [10] * 12, y=[50] * 24), items, by="Genre")
    assert [(s.value, s.system) for s in scored.breakdown if s.cluster == 1] == [("law", "y"), ("poem", "x")]
    contents = Contents(Study("s", "own"), items, votes_of(*((str(n), "r", "x", "y", "ab"[n > 11]) for n in range(24))))
    voted = build_report(contents, by="genre")
    assert [(m.value, m.winner) for m in voted.breakdown] == [("law", "y"), ("poem", "x")]
    assert [s.is_private for s in wording.sections(voted) if s.key == "breakdown"] == [True]
    with pytest.raises(InputError, match="Choose from: genre"):
        build_report(contents, by="domain")


def test_many_numbers_go_into_quartiles():
    found = groups(items_with(length=["", *range(12, 0, -1)]), "length")
    assert list(found) == ["Q1: 1 to 3", "Q2: 4 to 6", "Q3: 7 to 9", "Q4: 10 to 12", "(none)"]
    assert list(groups(items_with(level=[10, 9, 9]), "level")) == ["9", "10"]


@pytest.mark.parametrize("form", ["comet:{}", "{}_comet", "COMET ({})", "{}.Comet", "comet-{}"])
def test_a_metrics_columns_are_found_by_their_names(form):
    columns = {form.format("Direct"): ["0,5"], form.format("bridged_es"): [2], form.format("bridged"): [3]}
    items = items_with(**columns, **{"note direct": ["fine"], "indirect": [1]})
    ((name, scores),) = metric_columns(items, ["direct", "bridged", "bridged es"]).items()
    assert (name.lower(), scores) == ("comet", {("0", "direct"): 0.5, ("0", "bridged es"): 2, ("0", "bridged"): 3})


def test_a_metrics_agreement_with_scores():
    human, metric = {"x": [90, 50, 70], "y": [80, 50, 20]}, {"x": [9, 5.1, 1], "y": [7, 5, 4]}
    columns = {f"m:{s}": own for s, own in metric.items()} | {f"loss:{s}": -np.array(own) for s, own in human.items()}
    loss, found = report_of(ratings(**human), items_with(**columns)).metrics
    flat = human["x"] + human["y"], metric["x"] + metric["y"]
    assert (found.pearson, found.kendall) == pytest.approx((stats.pearsonr(*flat)[0], stats.kendalltau(*flat)[0]))
    assert (found.accuracy, found.tie_threshold, found.tau_like) == pytest.approx((2 / 3, 0.1, 0))
    assert (found.system_accuracy, found.system_pearson, loss.pearson) == (0, None, pytest.approx(-1))


def test_sentence_chrf_is_held_against_votes():
    outputs = {"x": "le chat dort", "y": "un chien"}
    items = [Item(str(n), "de", "fr", "Satz", "le chat dort ici", outputs) for n in range(4)]
    votes = votes_of(*((str(n), "r", "y", "x", choice) for n, choice in enumerate("bbba")))
    (found,) = build_report(Contents(Study("s", "own"), items, votes), score=None).metrics
    assert (found.metric, found.comparisons, found.tau_like, found.accuracy) == ("sentence chrF", 4, 0.5, 0.75)


def test_tags_on_repeats_count_once_for_a_rater_and_output():
    again = {"kind": "repeat", "tags_b": ("gender", "grammar")}
    votes = votes_of(("0", "r", "x", "y", "b", {"tags_a": ("gender",)}), ("0", "r", "y", "x", "a", again))
    tags = build_report(Contents(Study("s", "own"), [Item("0", "de", "fr")], votes)).tags
    assert [(t.system, t.tag, t.count, t.shown) for t in tags] == [("x", "gender", 1, 1), ("x", "grammar", 1, 1)]


@pytest.mark.parametrize("protocol", ["esa", "mqm"])
@pytest.mark.parametrize("count", [0, 1, 40])
def test_a_report_is_worded_drawn_and_written_whatever_the_order_of_votes(protocol, count):
    chance, items = random.Random(0), items_with(domain=["secret"] * 20, m_x=range(20), m_y=[3] * 20)
    votes = [
        rating(n // 2, "xy"[n % 2], chance.randrange(100), Span(0, 2, "minor", "Other"), rater="secret", comment="Hm")
        for n in range(count)
    ]
    report = report_of(votes, items, protocol, by="domain")
    assert report_of(votes[::-1], items[::-1], protocol, by="domain") == report
    json.dumps(report.to_dict(), allow_nan=False)
    rows = list(csv.DictReader(write_report(report.to_dict(), "csv")))
    assert sum(row['\ufeff"table"'] == "ranking" for row in rows) == min(count, 2)
    sections = wording.sections(report)
    assert len({section.key for section in sections}) == len(sections)
    assert all(section.is_private == ("secret" in str(section.rows)) for section in sections)
    assert all(len(row) == len(section.columns) for section in sections for row in section.rows)
    values = {"counts": wording.counts(report), "sections": sections, "shortened": wording.shortened}
    page = render("judging/results.html", report=report, **values)
    assert page.count('class="dot"') == min(count, 2)
    assert '<option value="domain" selected>' in page


def published(test_data, store, file, table):
    folder = test_data / "corpora" / "judgements"
    with (folder / file).open("rb") as stream:
        store.add(read_judgements("real", file, stream))
    with (folder / table).open() as lines:
        return Reports(store).report("real").ranking, list(csv.DictReader(lines, delimiter="\t"))


def test_googles_ratings_give_the_published_mqm_scores(test_data, in_sqlite):
    ranking, rows = published(test_data, in_sqlite, "mqm-ted.en-de.tsv.gz", "mqm-ted.en-de.published.tsv")
    assert [s.system for s in ranking] == [row["system"].removesuffix(".A") for row in rows]
    assert [s.score for s in ranking] == pytest.approx([float(row["score"]) for row in rows], abs=0.01)


def test_wmt24s_ratings_give_its_scores_ranks_and_clusters(test_data, in_sqlite):
    ranking, rows = published(test_data, in_sqlite, "esa-wmt24.en-zh.csv.gz", "esa-wmt24.en-zh.expected.tsv")
    assert [(s.system, f"{s.score:.1f}", f"{s.best_rank}-{s.worst_rank}", str(s.cluster)) for s in ranking] == [
        (row["system"], row["macro"], row["rank"], row["cluster"]) for row in rows
    ]
