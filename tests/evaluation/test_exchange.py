import csv
import errno
import io
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.studies import Rater, make_study, votes_of
from translator.errors import InputError
from translator.evaluation.files.exports import write_export
from translator.evaluation.files.imports import read_judgements
from translator.evaluation.records import Contents, Design, Item, Study
from translator.evaluation.reporting import Reports
from translator.evaluation.statistics.report import build_report

WMT = "srclang,trglang,srcIndex,segmentId,judgeID,system1Id,system1rank,system2Id,system2rank,rankingID\r\r\n"
FORMS = ["csv", "jsonl"]


def exported(contents, form):
    return "".join(write_export(contents, form))


def imported(text, name="study"):
    return read_judgements(name, "file", io.BytesIO(text.encode()))


@pytest.fixture
def rated(store):
    link = make_study(store, 30, ("good", "poor", "worse"), identical=3, per_rater=20, instructions="=Take care")
    Rater(store, link, "=cmd|' /C calc'!A0").finish(seconds=2.5, comment="@SUM(1)\r\nline", tags_a=("gender",))
    Rater(store, link, "Kim", seed=1).finish(lambda _: "both_bad")
    return store.load("study")


@pytest.mark.parametrize("form", FORMS)
def test_an_export_imports_without_loss_or_doubles(store, rated, form):
    text = exported(rated, form)
    assert store.add(imported(text, "copy")).added == len(rated.votes) == 46
    for name in ("copy", "study"):
        assert store.add(imported(text, name)).added == 0
        assert store.load(name) == replace(rated, study=replace(rated.study, name=name))
    assert replace(build_report(store.load("copy")), study="study") == build_report(rated)


@given(st.lists(st.text("'=+-@ \t\r\n\",;a\0\u2028é", max_size=6), min_size=6, max_size=6), st.sampled_from(FORMS))
def test_any_text_survives_an_export_and_is_no_formula(texts, form):
    source, reference, a, b, comment, instructions = texts
    votes = votes_of(("=key", "-r", "+x", "@y", "a", {"comment": comment}))
    item = Item("=key", "de", "fr", source, reference, {"+x": a, "@y": b})
    contents = Contents(Study("study", "own", Design(instructions=instructions)), [item], votes)
    assert imported(exported(contents, form)) == contents
    for row in csv.reader(io.StringIO(exported(contents, "csv"), newline="")):
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)


def test_an_export_imports_after_a_spreadsheet_has_sorted_and_saved_it(rated):
    header, *rows = csv.reader(io.StringIO(exported(rated, "csv").removeprefix("\ufeff"), newline=""))
    local = {"true": "TRUE", "false": "FALSE", "2.5": "2,5"}
    saved = io.StringIO()
    csv.writer(saved, delimiter=";").writerows([header, *sorted([local.get(c, c) for c in row] for row in rows)])
    back = imported(saved.getvalue())
    assert (back.study, set(back.votes)) == (rated.study, set(rated.votes))
    assert sorted(back.items, key=lambda item: item.key) == rated.items


@pytest.mark.parametrize("form", FORMS)
def test_an_export_that_is_cut_at_a_lines_end_is_refused_unless_it_states_no_size(rated, form):
    lines = list(write_export(rated, form))
    for count, part in ((10, "votes"), (len(lines) - 1, "outputs")):
        with pytest.raises(InputError, match=f"{part} that were exported, so it may be cut short"):
            imported("".join(lines[:count]))
    as_first_released = re.sub(r', "+is_closed"+: false, "+votes"+: \d+, "+outputs"+: \d+', "", "".join(lines[:10]))
    assert imported(as_first_released).votes == rated.votes[: 8 if form == "csv" else 9]


def test_an_export_that_is_cut_within_its_last_row_is_refused(rated):
    text = exported(rated, "csv")
    with pytest.raises(InputError, match="ends in the middle of line"):
        imported(text[: text.rindex('"worse",') + 8])


def test_a_closed_study_comes_back_closed(store, rated):
    store.set_closed("study", True)
    store.add(imported(exported(store.load("study"), "csv"), "copy"))
    assert store.summary("copy").is_closed


def test_an_export_that_fails_leaves_the_last_one(in_sqlite, command, tmp_path, monkeypatch):
    def half(path, content):
        with path.open("wb") as file:
            file.write(content[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    make_study(in_sqlite)
    (path := tmp_path / "votes.csv").write_text("good")
    monkeypatch.setattr(Path, "write_bytes", half)
    result = command("study", "export", "study", "--output", path)
    assert (path.read_text(), "votes.csv cannot be written: No space" in result.stderr) == ("good", True)


def test_an_old_export_does_not_double_a_vote_that_was_undone_and_cast_anew(store):
    rater = Rater(store, make_study(store))
    rater.vote("a")
    old = exported(store.load("study"), "csv")
    rater.rating.undo(rater.link, rater.token, 1)
    rater.vote("b")
    assert store.add(imported(old)).differing == 1
    assert [vote.choice for vote in store.load("study").votes] == ["b"]


def test_rating_goes_on_evenly_after_a_study_has_moved(store):
    Rater(store, make_study(store, 20, per_rater=10, overlap=0, checks=0, repeats=0)).finish()
    text = exported(store.load("study"), "jsonl")
    store.delete("study")
    store.add(imported(text))
    Rater(store, store.summary("study").link.removeprefix("/rate/")).finish()
    assert len({vote.item for vote in store.load("study").votes}) == 20


def test_the_report_exports_as_tables(store, rated):
    as_csv, as_lines = ("".join(Reports(store).export("study", form)) for form in FORMS)
    rows = list(csv.DictReader(io.StringIO(as_csv.removeprefix("\ufeff"), newline="")))
    lines = [json.loads(line) for line in as_lines.splitlines()]
    assert [row["table"] for row in rows] == [line["table"] for line in lines]
    assert [row["name"] for row in rows if row["table"] == "raters"] == ["'=cmd|' /C calc'!A0", "Kim"]
    assert [float(r["score"]) for r in rows if r["table"] == "ranking"] == [
        r.score for r in build_report(rated).ranking
    ]


def test_wmt_judgements_count_once_and_export_too(store):
    collapsed = WMT + "fre,eng,1,1,j,x+y,1,z,2,7\r\r\nfre,eng,2,2,j,x,3,z,3,8\r\r\n"
    assert [store.add(imported(collapsed)).added for _ in range(2)] == [2, 0]
    contents = store.load("study")
    assert [(m.system, m.opponent, m.wins, m.ties) for m in build_report(contents).matches] == [
        ("x", "y", 0, 1), ("x", "z", 1, 1), ("y", "z", 1, 0),
    ]  # fmt: skip
    assert imported(exported(contents, "csv")) == contents
    with pytest.raises(InputError, match="these rankings already"):
        store.add(imported(WMT + "fre,eng,1,1,j,x,1,z,2,7\r\r\n"))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:-20], "not a whole JSON object"),
        (lambda text: text.replace('"format": 1', '"format": 3'), "Line 1 .* Upgrade"),
        (lambda text: text.replace('"both_bad"', '"neither"'), "Line 25 .*choice"),
        (lambda text: text.replace("good.", "bad."), "other texts for the item"),
        (lambda text: text.replace('"de-fr-0', '"es-en-0'), "not made with"),
        (lambda text: text.replace('{"column": "good"}', '{"steps": 3}'), "Line 1 .*steps"),
        (lambda _: WMT + "fre,eng,1,1,j,x,1,z,2,7", "another name"),
        (lambda _: WMT + "fre,eng,1,1,j,x,-1,z,2,7", "Line 2 .* rank '-1'"),
        (lambda _: WMT + "fre,eng,n/a,1,j,x,1,z,2,7", "Line 2 .* srcIndex 'n/a'"),
        (lambda _: "source,reference\na,b", "neither an export"),
    ],
)
def test_a_bad_import_names_its_cause_and_changes_nothing(store, rated, spoil, cause):
    with pytest.raises(InputError, match=cause):
        store.add(imported(spoil(exported(rated, "jsonl"))))
    assert store.load("study") == rated
