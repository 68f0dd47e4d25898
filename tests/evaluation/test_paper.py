import csv
import io
import shutil
import subprocess
from dataclasses import replace

import pytest
from lxml import etree
from pypdfium2 import PdfDocument

from tests.support.studies import make_items, votes_of
from translator.evaluation.paper import bundle, latex, method
from translator.evaluation.records import Assessment, Contents, Design, Span, Study, Vote
from translator.evaluation.reporting import Reports
from translator.evaluation.statistics.report import build_report

ODD = r"=R&D_50% $x^2$ \input{a}"
MADE = {"steps": [{"model": "org/opus-mt-de-fr", "sha256": "ab" * 32}], "settings": {"beam_size": 4}}


@pytest.fixture
def files(request, in_sqlite):
    items = [replace(item, reference=item.outputs[ODD]) for item in make_items(45, (ODD, "poor", "worse"))]
    more = {"comment": "[你好] ~ #1\n\\\\ «ж» 😀"}
    votes = votes_of(
        *((item.key, "Kim", *two, "a", more) for item in items for two in ((ODD, "poor"), ("poor", "worse")))
    )
    if request.param == "mqm":
        errors = {ODD: (), "poor": (Span(0, 2, "major", "Accuracy/Gender"),)}
        votes = [
            Vote(item.key + name, item.key, "r", "Kim", name, "", "", **more, assessment_a=Assessment(spans))
            for item in items
            for name, spans in errors.items()
        ]
    in_sqlite.create(Contents(Study("A_study", "own", Design(protocol=request.param), {ODD: MADE}), items, votes))
    return Reports(in_sqlite).paper("a_study")


@pytest.mark.parametrize("files", ["mqm"], indirect=True)
def test_tables_figures_and_the_method_say_what_the_study_found(files):
    header, *rows = csv.reader(io.StringIO(files["tables/ranking.csv"].decode("utf-8-sig")))
    assert [(row[1], float(row[header.index("MQM")])) for row in rows] == [(f"'{ODD}", 0), ("poor", 5)]
    assert (header[3:5], rows[1][3:5]) == (["95% interval (1)", "95% interval (2)"], ["5.0", "5.0"])
    assert {name[:-4] for name in files if name.endswith(".csv")} == {
        name[:-4] for name in files if name.startswith("tables/") and name.endswith(".tex")
    }
    assert etree.fromstring(files["figures/errors-de-fr.svg"]).tag.endswith("svg")
    assert ODD in PdfDocument(files["figures/ranking-de-fr.pdf"])[0].get_textpage().get_text_range()
    facts = (
        "German to French",
        "1 rater judged 45 of 45 segments",
        "90 ratings",
        "opus-mt-de-fr (SHA-256 abababab)",
        "tok:13a",
    )
    assert [fact for fact in facts if fact not in files["method.txt"].decode()] == []


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("files", ["pairwise", "mqm"], indirect=True)
def test_the_latex_compiles_and_what_people_wrote_stays_text(files, tmp_path):
    bundle.save(files, tmp_path)
    compiling = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all-results.tex"]
    log = subprocess.run(compiling, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert log.returncode == 0, log.stdout[-1_000:]
    text = "".join(page.get_textpage().get_text_range() for page in PdfDocument(tmp_path / "all-results.pdf"))
    assert (r"\input{a}" in text, "Comments, continued" in text) == (True, True)


def test_the_method_names_only_what_was_rated():
    made = {"steps": [{"model": "m-de", "pair": "de-fr"}, {"model": "m-cs", "pair": "cs-ru"}]}
    items = make_items(5, ("good", "poor", "unrated")) + make_items(5, pair=("cs", "ru"))
    contents = Contents(Study("s", "own", systems={"good": made}), items)
    assert method.of_study(build_report(contents), contents).startswith("Nothing has been rated")
    contents = replace(contents, votes=votes_of((items[0].key, "Kim", "good", "poor", "a")))
    paragraph = method.of_study(build_report(contents), contents)
    facts = ("2 systems", "judged 1 of 5 segments", "m-de for de-fr", "Czech", "m-cs", "further")
    assert [fact in paragraph for fact in facts] == [True] * 3 + [False] * 3


def test_hyphens_stay_hyphens():
    assert latex.escaped("a--b – c") == "a-{}-b -- c"
