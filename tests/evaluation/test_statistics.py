import csv
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.support.studies import make_items, simulate, true_preference, votes_of
from translator.evaluation.files.imports import read_judgements
from translator.evaluation.records import Contents, Item, Study
from translator.evaluation.statistics.agreement import agreement
from translator.evaluation.statistics.ranking import ranking
from translator.evaluation.statistics.report import build_report
from translator.evaluation.statistics.shares import holm, share, sign_flip_test
from translator.evaluation.statistics.tally import tally


def report_of(votes, items=None):
    items = items or [Item(key, "de", "fr") for key in {vote.item for vote in votes}]
    return build_report(Contents(Study("study", "own"), items, votes))


def duel(wins, losses, first="direct", second="bridged"):
    return [(f"{first}{i}", "r", first, second, "a" if i < wins else "b") for i in range(wins + losses)]


@given(st.integers(0, 60), st.integers(1, 60))
def test_with_one_vote_a_sentence_they_are_wilsons_interval_and_the_sign_test(wins, losses):
    expected = stats.binomtest(wins, wins + losses)
    found = share([1] * wins + [0] * losses, [1] * (wins + losses))
    assert (found.low, found.high) == pytest.approx(tuple(expected.proportion_ci(method="wilson")), abs=1e-9)
    assert sign_flip_test([1] * wins + [-1] * losses + [0]) == pytest.approx(expected.pvalue)


@given(st.lists(st.integers(-4, 4), min_size=2, max_size=8))
def test_the_sign_flip_test_equals_scipys_exhaustive_one(margins):
    expected = stats.permutation_test([margins], np.sum, permutation_type="samples", n_resamples=np.inf)
    assert sign_flip_test(margins) == pytest.approx(expected.pvalue)


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_verdicts():
    assert report_of(votes_of(*duel(153, 97))).summary == ["direct beats bridged for de-fr, 61% (55 to 67%)."]
    assert report_of(votes_of(*duel(12, 8))).summary[0].startswith("No clear winner")
    few = report_of(votes_of(*duel(9, 0)))
    assert (few.summary[0][:13], few.matches[0].winner, few.ranking) == ("Too few votes", None, [])
    assert report_of([], make_items(3)).summary[0].startswith("Too few votes")


def test_matches_that_are_each_too_small_add_up_to_no_ranking():
    for systems, each in (("abc", 5), ("abcdef", 2)):
        rows = [(f"{x}{y}{i}", "r", x, y, "a") for x, y in combinations(systems, 2) for i in range(each)]
        report = report_of(votes_of(*rows))
        assert (report.ranking, report.summary[0][:13]) == ([], "Too few votes")


def test_many_ties_are_a_result():
    report = report_of(votes_of(*duel(6, 0), *[(str(i), "r", "direct", "bridged", "tie") for i in range(194)]))
    assert report.summary[0].endswith("they tie in 97% (94 to 99%).")


def test_many_raters_on_few_sentences_prove_no_more_than_one():
    once = report_of(votes_of(*duel(9, 3)))
    often = report_of(votes_of(*[(item, str(rater), *rest) for item, _, *rest in duel(9, 3) for rater in range(20)]))
    assert often.matches[0].p_value == pytest.approx(once.matches[0].p_value)
    assert once.matches[0].preference.low - 0.05 < often.matches[0].preference.low <= once.matches[0].preference.low
    assert often.ranking[0].low < 0.05


def test_identical_outputs_weigh_as_much_as_the_others_however_few_are_rated():
    items = make_items(200, identical=100)
    rated = votes_of(*[(item.key, "r", "good", "poor", "a") for item in items[100:120]])
    assert report_of(rated, items).matches[0].tie_share.value == pytest.approx(0.5)


def test_votes_cast_after_the_labels_enter_nothing_else():
    sighted = [(*row, {"blind": False}) for row in duel(0, 30)]
    alone, mixed = report_of(votes_of(*duel(20, 5))), report_of(votes_of(*duel(20, 5), *sighted))
    for part in ("summary", "votes", "matches", "ranking", "agreement", "side_bias", "raters"):
        assert getattr(mixed, part) == getattr(alone, part)
    assert (mixed.not_blind[0].system, mixed.not_blind[0].wins, mixed.set_aside.not_blind) == ("bridged", 30, 30)


def test_the_ranking_is_the_likelihoods_maximum_and_keeps_strangers_apart():
    rows = duel(750, 250, "x", "y") + duel(750, 250, "y", "z") + duel(30, 0, "p", "q") + duel(3, 0, "new", "x")
    report = report_of(votes_of(*rows))
    assert [(r.system, r.group, r.cluster) for r in report.ranking] == [
        ("p", 1, 1), ("q", 1, 2), ("x", 2, 1), ("y", 2, 2), ("z", 2, 3),
    ]  # fmt: skip
    assert [r.score for r in report.ranking[2:]] == pytest.approx([np.log(3), 0, -np.log(3)], abs=0.005)
    assert 0 < report.ranking[0].low < report.ranking[0].score < report.ranking[0].high < 10
    assert report.unranked == ["new"]


def test_kappa_and_alpha_equal_values_worked_by_hand():
    labels = ["aa"] * 4 + ["bb"] * 2 + ["tt", "ab", "at", "bt"]
    rows = [
        (str(item), f"r{rater}", "x", "y", {"t": "tie"}.get(label, label))
        for item, both in enumerate(labels)
        for rater, label in enumerate(both)
    ]
    found = agreement(votes_of(*rows), [])
    # 7 of 10 agree; of the 20 labels 10 are a, 6 are b and 4 are ties.
    assert found.inter_kappa == pytest.approx((0.7 - 0.38) / (1 - 0.38))
    assert found.alpha == pytest.approx(1 - 0.3 / (2 * (10 * 6 + 10 * 4 + 6 * 4) / (20 * 19)))
    assert (found.inter_pairs, found.inter_observed, found.intra_kappa) == (10, 0.7, None)


def test_a_raters_own_repeats_are_no_agreement_between_raters():
    firsts = votes_of(*duel(5, 5))
    repeats = [replace(v, system_a=v.system_b, system_b=v.system_a, choice="ba"[v.choice == "b"]) for v in firsts]
    found = agreement(firsts, repeats)
    assert (found.inter_kappa, found.alpha, found.intra_kappa, found.intra_pairs) == (None, None, 1, 10)


def test_neither_sides_nor_names_nor_order_change_a_result():
    chance = np.random.default_rng(0)
    _, votes = simulate(chance, {"x": 1, "y": 0, "z": -1}, 60, [6])
    names, other = {"x": "m", "y": "a", "z": "k"}, {"a": "b", "b": "a", "tie": "tie"}
    turned = [replace(v, system_a=names[v.system_b], system_b=names[v.system_a], choice=other[v.choice]) for v in votes]
    one, two = report_of(votes), report_of(turned)
    assert one.agreement.inter_kappa == pytest.approx(two.agreement.inter_kappa)
    assert one.agreement.alpha == pytest.approx(two.agreement.alpha)
    assert [rank.score for rank in one.ranking] == [rank.score for rank in two.ranking]
    assert report_of(votes[::-1]) == one


def test_side_bias_and_disagreement():
    rows = [("split", r, "x", "y", c) for r, c in zip("123", "aab", strict=True)]
    rows += [("mild", "1", "x", "y", "a"), ("mild", "2", "y", "x", "tie"), ("same", "1", "x", "y", "a")]
    report = report_of(votes_of(*rows, ("same", "2", "y", "x", "b")))
    assert [(d.item, d.wins, d.ties, d.losses) for d in report.disagreements] == [("split", 2, 0, 1), ("mild", 1, 1, 0)]
    assert (report.side_bias.chose_a, report.side_bias.chose_b) == (4, 2)


def test_intervals_cover_the_truth_95_times_in_100_where_naive_ones_do_not():
    chance, truth = np.random.default_rng(1), true_preference(0.6)
    covered, naive = [], []
    for _ in range(300):
        rows = tally(*simulate(chance, {"x": 0.6, "y": 0}, 40, [1, 8]))
        found = share(rows["wins"], rows["wins"] + rows["losses"])
        covered.append(found.low <= truth <= found.high)
        test = stats.binomtest(int(rows["wins"].sum()), int((rows["wins"] + rows["losses"]).sum()))
        naive.append(test.proportion_ci(method="wilson").low <= truth <= test.proportion_ci(method="wilson").high)
    assert 0.91 <= np.mean(covered) <= 0.98
    assert np.mean(naive) < 0.85


def test_the_rankings_intervals_cover_the_truth():
    chance, systems = np.random.default_rng(2), dict.fromkeys("wxyz", 0)
    ranks = [rank for _ in range(50) for rank in ranking(tally(*simulate(chance, systems, 60, [8])), resamples=200)]
    assert 0.89 <= np.mean([rank.low <= 0 <= rank.high for rank in ranks]) <= 0.99


@pytest.mark.parametrize("name", ["fre-eng", "fin-eng", "fre-eng.collapsed", "fin-eng.collapsed"])
def test_wmt15_gives_the_published_kappas_and_clusters(test_data, in_sqlite, name):
    folder, file = test_data / "corpora" / "judgements", f"wmt15.{name}.csv.gz"
    with (folder / file).open("rb") as stream:
        in_sqlite.add(read_judgements("wmt", file, stream))
    report = build_report(in_sqlite.load("wmt"))
    with (folder / "published-agreement.tsv").open() as lines:
        published = {row["kind"]: row for row in csv.DictReader(lines, delimiter="\t") if row["file"] == file}
    for kind, row in published.items():
        assert f"{getattr(report.agreement, kind + '_kappa'):.3f}" == row["kappa"]
        assert getattr(report.agreement, kind + "_pairs") == int(row["comparable"])
    assert report.votes == int(published["inter"]["total"])
    assert "WMT" in report.agreement.kappa_method
    clusters = (folder / f"wmt15.{name[:7]}.published-ranking.txt").read_text().split("++++++++++\n")
    cluster_of = {line.split()[0]: number for number, text in enumerate(clusters) for line in text.splitlines()}
    assert [cluster_of[rank.system] for rank in report.ranking] == sorted(cluster_of.values())
