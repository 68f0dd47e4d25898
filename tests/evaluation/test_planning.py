import math
import subprocess
import sys

import pytest
from scipy import stats

from translator.errors import InputError
from translator.evaluation.records import Design
from translator.evaluation.statistics.planning import plan

ESA = Design(protocol="esa")


@pytest.mark.parametrize("difference", [2, 5, 10])
def test_the_planned_segments_give_a_paired_test_its_power_with_a_quarter_to_spare(difference):
    size = plan(ESA, difference, 2, 1, 0.9).segments / 1.25
    power = stats.nct.sf(stats.t.isf(0.025, size - 1), size - 1, difference / 21 * math.sqrt(size))
    assert power == pytest.approx(0.9, abs=0.01)


@pytest.mark.parametrize(("systems", "level"), [(2, 0.05), (4, 0.05 / 6)])
def test_the_planned_votes_give_the_sign_test_its_power(systems, level):
    decided = round(plan(Design(), 10, systems, 1).segments * 0.87)
    assert stats.binom.sf(stats.binom.isf(level / 2, decided, 0.5), decided, 0.6) == pytest.approx(0.8, abs=0.03)


def test_ratings_count_systems_pairs_second_opinions_repeats_and_checks():
    bare = {"protocol": "esa", "overlap": 0, "repeats": 0, "checks": 0}
    assert plan(Design(**bare), 5, 4, 1).ratings == 175 * 4
    assert plan(Design(**bare, side_by_side=True), 5, 4, 1).ratings == 175 * 6
    # In a pair, 350 outputs and 70 second opinions: four raters with 100 + 15, and one with 20 + 2 + 1.
    assert str(plan(ESA, None, 2, 2)) == (
        "To find a difference of 5 ESA points with a chance of 80%, rate 175 sentences in each language pair. "
        "That is 966 ratings by 10 raters, and about 10.2 rater-hours."
    )


def test_documents_need_more_sentences_and_no_study_has_too_few_for_a_verdict():
    assert plan(ESA, 3, 2, 1, document_length=8).segments / plan(ESA, 3, 2, 1).segments == pytest.approx(3, abs=0.1)
    assert (plan(ESA, 100, 2, 1).segments, plan(ESA, 100, 2, 1).raters) == (10, 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((0, 2, 1), "difference"),
        ((math.nan, 2, 1), "difference"),
        ((60, 2, 1), "over 50%"),
        ((5, 1, 1), "systems"),
        ((5, 2, 0), "pairs"),
        ((5, 2, 1, 80), "power"),
    ],
)
def test_a_bad_value_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        plan(Design(), *arguments)


def test_planning_does_not_wait_for_scipy():
    code = "import sys, translator.evaluation.statistics.planning; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
