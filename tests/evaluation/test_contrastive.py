import numpy as np
import pytest

from tests.support.models import ANSWER, BRIDGED, DIRECT, QUESTION
from translator.errors import InputError
from translator.evaluation.contrastive.matching import clues, unmarked
from translator.evaluation.contrastive.measuring import paired_test, tally
from translator.evaluation.files.contrastive_sets import read_contrastive
from translator.evaluation.kept_scores import KeptScores
from translator.evaluation.score_plans import plan
from translator.evaluation.score_tables import sections
from translator.evaluation.scoring import Setup
from translator.tables.uploads import Upload, read_file

KNOWN = {"de", "en", "fr", "pt", "zh"}
POLITE = {
    "formal": "[F]Kennen Sie[/F] sie? Ich danke [F]Ihnen[/F].",
    "informal": "[F]Kennst du[/F] sie? Danke [F]dir[/F].",
}


def table(*rows):
    return Upload("set.tsv", "\n".join(map("\t".join, rows)).encode())


@pytest.mark.parametrize(
    ("output", "outcome"),
    [
        ("Und kennen Sie die?", "right"),
        ("Dir danke ich.", "wrong"),
        ("Kennen Sie sie? Danke dir.", "both"),
        ("Kennen sie die? Ich danke ihnen direkt.", "neither"),
        ("", "neither"),
    ],
)
def test_marked_phrases_match_as_whole_words_and_a_capital_counts_within_a_sentence(output, outcome):
    assert clues(POLITE).judge(output, "formal") == outcome


def test_without_marks_the_words_that_differ_tell():
    found = clues({"f": "Elle est l'actrice.", "m": "Il est l'acteur."})
    assert [found.judge(text, "f") for text in ("Voici l’actrice", "Hier, il joua.", "C'est ça.")] == [
        "right",
        "wrong",
        "neither",
    ]
    assert clues({"formal": "您好吗", "informal": "你好吗"}).judge("请问您呢", "formal") == "right"
    assert clues({"f": "Une femme médecin.", "m": "Une médecin."}) is None


@pytest.mark.parametrize("name", ["formality.tsv", "gender.tsv"])
def test_real_references_are_right_and_swapped_ones_wrong(test_data, name):
    found = read_contrastive(read_file(test_data / "corpora/contrastive" / name), {*KNOWN, "es"})
    first, second = found.variants
    rows = [dict(zip(found.variants, row, strict=True)) for row in zip(*found.texts["fr"].values(), strict=True)]
    told = [(own, unmarked(row[first]), unmarked(row[second])) for row in rows if (own := clues(row))]
    assert len(told) > 0.95 * len(rows)
    assert {(own.judge(a, first), own.judge(b, first)) for own, a, b in told} == {("right", "wrong")}


def test_the_header_tells_a_contrastive_set():
    found = read_contrastive(table(("id", "en", "pt-BR.Tu", "pt-BR (você)"), ("1", "You", "Tu", "Você")), KNOWN)
    assert (found.variants, found.unmarked, list(found.texts)) == (["tu", "você"], ["en"], ["pt-BR", "en"])
    assert "'id'" in found.notes[0]
    for header in (("en", "pt-BR", "pt-PT"), ("en", "zh_Hans", "zh_Hant"), ("fr", "fr.deepl", "fr.comment")):
        assert read_contrastive(table(header, "abc"), KNOWN) is None


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("de.formal", "de.informal", "fr.formal", "fr.informel"), "abcd"], "the same two variants"),
        ([("de.formal", "de.informal", "fr.formal"), "abc"], "the same two variants"),
        ([("de.formal", "de.informal"), "ab"], "one language only"),
        ([("en", "de.formal", "de.informal"), ("a", "[F]b", "c")], r"Line 2 .* without its partner"),
        ([("en", "de.formal", "de.informal"), "ab"], "Line 2 .* fewer cells"),
    ],
)
def test_a_broken_set_is_refused_with_the_cause(rows, cause):
    with pytest.raises(InputError, match=cause):
        read_contrastive(table(*rows), KNOWN)


def test_two_variants_of_a_row_count_as_one_piece_of_evidence():
    row = ["right"] * 30 + ["wrong"] * 10
    once, twice = tally(np.array([row])).accuracy, tally(np.array([row, row])).accuracy
    assert (twice.low, twice.high) == pytest.approx((once.low, once.high), abs=0.01)
    right, wrong = np.full((2, 12), "right", "U7"), np.full((2, 12), "wrong", "U7")
    wrong[:, 10:] = "neither"
    found = paired_test(right, wrong, "other")
    assert (found.wins, found.losses, found.rows, found.p_value) == (20, 0, 10, pytest.approx(2 / 2**10))
    assert paired_test(right[:, :9], wrong[:, :9], "other").p_value is None


def test_routes_are_measured_on_their_own_words_and_the_result_is_kept(learnt, store, monkeypatch):
    requests, run = [], learnt.run
    monkeypatch.setattr(learnt, "run", lambda request: requests.append(request) or run(request))
    rows = [(f"[F]{ANSWER}[/F]", QUESTION, DIRECT[1], BRIDGED[1])] * 10
    given = table(("de.f", "de.m", "fr.f", "fr.m"), *rows, ("a", "b", "Oui.", "Oui."), ("a", "", "c", "d"))
    result = plan(learnt, [given], "de-fr", Setup()).run()
    assert [(row.route, row.overall.right, row.overall.wrong, row.overall.neither) for row in result.rows] == [
        ("direct", 10, 0, 10),
        ("bridged", 0, 10, 10),
    ]
    assert [(request.formality, [text.text for text in request.texts]) for request in requests] == [
        ("off", [ANSWER, QUESTION])
    ]
    assert ["empty cell" in result.notes[0], "told apart" in result.notes[1]] == [True, True]
    assert sections(result)[1].rows == [["de-fr", "bridged", "direct", "direct", "10", "0", "10", "0.002"]]
    kept = KeptScores(store.database)
    assert kept.load(kept.add("title", result))[1] == result


def test_files_have_one_variant_after_the_other(learnt):
    rows = [(f"Text {n}", f"S{n}", f"D{n}", f"vous a{n} b{n} c{n}", f"tu a{n} b{n} c{n}") for n in range(4)]
    given = table(("en", "de.formal", "de.informal", "fr.formal", "fr.informal"), *rows)

    def measure(name, lines):
        return plan(learnt, [given], None, Setup(only_files=True), [Upload(name, "\n".join(lines).encode())]).run().rows

    (both,) = measure("a.de-fr.txt", [row[column] for column in (3, 4) for row in rows])
    (formal,) = measure("a.en-fr.txt", [row[3] for row in rows])
    assert [[own.accuracy.value for own in row.variants.values()] for row in (both, formal)] == [[1, 1], [1, 0]]
    with pytest.raises(InputError, match="all the formal ones first"):
        measure("a.de-fr.txt", [text for row in rows for text in row[3:]])
    with pytest.raises(InputError, match="can only be a source"):
        plan(learnt, [given], "de-en", Setup())
