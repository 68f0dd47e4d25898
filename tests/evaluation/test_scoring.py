import json
from dataclasses import replace

import pytest

from tests.support.models import ANSWER, BRIDGED, DIRECT, QUESTION
from translator.errors import InputError
from translator.evaluation.kept_scores import KeptScores
from translator.evaluation.metrics import Scores
from translator.evaluation.score_plans import plan
from translator.evaluation.score_tables import sections
from translator.evaluation.scoring import Evaluation, RouteScore, Setup
from translator.tables.uploads import Upload
from translator.web.judging.scores_page import ScoresPage


def lines(name, *texts):
    return Upload(name, "\n".join(texts).encode())


def test_one_sentence_is_too_few_to_name_a_winner(learnt):
    result = plan(learnt, [lines("a.tsv", "de\tfr\ttopic", f"{QUESTION}\t{DIRECT[0]}\tbus")], "de-fr", Setup()).run()
    summary = result.summary("chrf")
    assert ("on 1 sentence:" in summary, "too few" in summary, "clearly" in summary) == (True, True, False)
    assert sections(result)[0].rows[1][2:5:2] == ["1", "too few"]
    assert "'topic'" in result.notes[0]


def test_a_figure_is_rounded_once_wherever_it_is_shown(learnt, store):
    scores = Scores(53.449, 53.449, 1.249, 1.249, None, None, 1200, "b", "c")
    rows = [RouteScore("de", "fr", route, scores, {}) for route in ("direct", "bridged", "recommended")]
    result = Evaluation(
        "set", [rows[0], *(replace(row, scores=replace(scores, bleu_p=1, chrf_p=1)) for row in rows[1:])]
    )
    page = ScoresPage(learnt, store.database, None).view(scores=KeptScores(store.database).add("set", result))
    for shown in (page.body.decode(), str(sections(result)), result.summary("bleu")):
        assert ("53.4" in shown, "53.5" in shown, "1,200" in shown) == (True, False, True)
    assert rows[0].to_dict()["chrf"] == 53.45


def test_files_are_tested_against_the_direct_route(learnt):
    test = [lines("de.txt", "", *[QUESTION, ANSWER] * 5), lines("fr.txt", "Oui.", *DIRECT * 5)]
    files = [lines("direct.de-fr.txt", *BRIDGED * 5), lines("same.de-fr.txt", "Non.", *DIRECT * 5)]
    result = plan(learnt, test, None, Setup(), files).run()
    assert [(row.route, row.scores.chrf_p) for row in result.rows[3:]] == [("direct (file)", 1 / 1001), ("same", 1)]
    assert result.grid("chrf")["de", "fr"].direct == 100
    assert "Direct is clearly ahead in 1" in result.summary("chrf")


@pytest.mark.parametrize("options", [(), ("--only-files",)])
def test_the_command_scores_files_where_no_model_serves(command, tmp_path, options):
    texts = {
        "set.tsv": "qu\tfi\n" + "a\tse on hyvä kissa\n" * 10,
        "a.txt": "se on hyvä kissa\n" * 10,
        "b.txt": "ei\n" * 10,
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    files = ("--system", tmp_path / "a.txt", "--system", tmp_path / "b.txt")
    given = ("evaluate", "--test", tmp_path / "set.tsv", "--pairs", "qu-fi", *files, *options)
    done = command(*given, "--json", TRANSLATOR_MODEL_SOURCE="starter")
    first, second = json.loads(done.stdout)
    assert (first["route"], first["chrf"], second["file"], second["chrf_p"]) == ("a", 100, "b.txt", 1 / 1001)
    assert ("No model serves qu-fi" in done.stderr) == (not options)


def test_a_file_that_does_not_fit_is_refused_before_any_translation(learnt):
    test = [lines("a.tsv", "de\tfr", "a\tb")]
    with pytest.raises(InputError, match="has 2 lines"):
        plan(learnt, test, "de-fr", Setup(), [lines("x.txt", "a", "b")])
    with pytest.raises(InputError, match="No file is for fr-de"):
        plan(learnt, test, "de-fr,fr-de", Setup(only_files=True), [lines("x.de-fr.txt", "a")])
    with pytest.raises(InputError, match="none is given"):
        plan(learnt, test, None, Setup(only_files=True))
