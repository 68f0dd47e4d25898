"""From a test set to a paper, on the pages."""

import csv
import zipfile
from pathlib import Path
from urllib.parse import quote

import httpx2
from playwright.sync_api import expect

from tests.support import annotating
from tests.support.page import OWNER_KEY
from tests.support.studies import make_items, votes_of
from translator.evaluation.records import Contents, Study

EXAMPLE = Path(__file__).parents[2] / "assets" / "example-documents.tsv"


def downloaded(tab, name):
    with tab.expect_download() as download:
        tab.get_by_role("button", name=name).click()
    return Path(download.value.path())


def test_an_esa_study_of_two_pairs_and_two_raters_through_to_the_paper(address, store, open_tab, tmp_path):
    header, *rows = (line.split("\t") for line in EXAMPLE.read_text(encoding="utf-8").splitlines())
    rows = rows[15:21]  # A document of each domain.
    (tmp_path / "set.tsv").write_text("\n".join(map("\t".join, [header, *rows])), encoding="utf-8")
    for pair, column in (("de-fr", 3), ("fr-de", 2)):
        (tmp_path / f"quokka.{pair}.txt").write_text(
            "".join(f"𠮷 zzz {row[column]}\n" for row in rows), encoding="utf-8"
        )

    owner = open_tab(f"{address}studies/?new=1#key={quote(OWNER_KEY)}")
    owner.get_by_label("Or several pairs").fill("de-fr, fr-de")
    owner.get_by_label("Sentences").set_input_files(tmp_path / "set.tsv")
    expect(owner.locator("#preview")).to_contain_text("Read 6 sentences for fr-de")
    owner.get_by_label("Column: reference").check()
    for route in ("Direct", "Bridged through English"):
        owner.get_by_label(route, exact=True).uncheck()
    owner.get_by_text("Other systems’ output").click()
    owner.get_by_label("A file for each system").set_input_files(sorted(tmp_path.glob("quokka.*")))
    owner.get_by_label("What raters do").select_option("esa")
    expect(owner.locator("#plan")).to_contain_text("ESA points")
    expect(owner.locator("#plan")).to_contain_text("rater-hours. There are only 6 sentences")
    owner.get_by_label("Name", exact=True).fill("wombat")
    owner.get_by_role("button", name="Translate and create").click()
    link = owner.get_by_label("Link for raters").input_value()

    for name, pair, device, mark in (
        ("Kim", "German to French", {}, annotating.mark_by_mouse),
        ("Zoë", "French to German", annotating.PHONE, annotating.mark_by_touch),
    ):
        annotating.join(tab := open_tab(link, **device), name, [pair])
        annotating.pass_tutorial(tab, "esa")
        sound, has_more = {cell for row in rows for cell in row}, True
        while has_more:
            text = annotating.text_of(tab)
            if text.startswith("𠮷 zzz"):
                mark(tab, "zzz", "major")
            annotating.score(tab, 90 if text in sound else 40 if text[6:] in sound else 5)
            has_more = annotating.submit(tab)
        assert "quokka" not in "".join(reply.text() for reply in tab.responses if "/rate/" in reply.url)

    owner.get_by_role("link", name="Open the report").click()
    expect(owner.locator("#progress")).to_contain_text("24 of 24 tasks have a rating, and 2 of 2 raters have finished")
    expect(owner.locator("#ranking tbody td:nth-child(3)")).to_have_text(["90.0", "40.0"] * 2)
    expect(owner.locator("#raters tbody td:nth-child(5)")).to_have_text(["2 of 2"] * 2)
    owner.get_by_label("Break down by").select_option("domain")
    expect(owner.locator("#breakdown")).to_contain_text("dialogue")

    with downloaded(owner, "Votes as Appraise").open(encoding="utf-8", newline="") as file:
        spans = {row[9] for row in csv.reader(file) if (row[1], row[3]) == ("quokka", "TGT")}
    assert [own.replace(" ", "")[:42] for own in spans] == ['[{"start_i":2,"end_i":4,"severity":"major"']
    with zipfile.ZipFile(downloaded(owner, "Report as LaTeX and figures")) as paper:
        assert {"figures/ranking-fr-de.pdf", "figures/errors-de-fr.svg", "tables/breakdown.csv"} <= {*paper.namelist()}
        assert "de-fr & reference & 90.0" in paper.read("tables/ranking.tex").decode()
        assert "1 rater judged 6 of 6 segments, in 2 documents" in paper.read("method.txt").decode()
    votes = downloaded(owner, "Votes as CSV")

    public = f"{address}reports/?study=wombat"
    assert httpx2.get(public).status_code == 404
    owner.on("dialog", lambda dialog: dialog.accept())
    owner.get_by_role("button", name="Publish").click()
    expect(owner.get_by_label("Link for visitors")).to_have_value(public)
    page = httpx2.get(public).text
    private = ["Kim", "Zoë", "set.tsv", "quokka.de-fr", "/rate/", *(cell for row in rows for cell in row)]
    assert ("90.0" in page, [text for text in private if text in page]) == (True, [])
    owner.get_by_role("button", name="Withdraw").click()
    expect(owner.get_by_role("button", name="Publish")).to_be_visible()
    assert httpx2.get(public).status_code == 404

    owner.get_by_role("link", name="All studies").click()
    owner.get_by_text("Import votes").click()
    owner.get_by_label("An export of votes").set_input_files(votes)
    owner.get_by_label("Into the study named").fill("again")
    owner.get_by_role("button", name="Import").click()
    expect(owner.locator("#ranking tbody td:nth-child(3)")).to_have_text(["90.0", "40.0"] * 2)


def test_published_quick_votes_are_a_leaderboard_without_anyones_text(address, store):
    items = make_items(14, ("good", "poor", "worse"))
    rows = [
        (item.key, rater, "good", other, choice, {"comment": "a secret"})
        for item in items
        for rater, other, choice in (("kim", "poor", "a"), ("kim", "worse", "a"), ("zoe", "poor", "tie"))
    ]
    store.add(Contents(Study("quick-votes", "quick"), items, votes_of(*rows)))
    assert "Leaderboard" not in httpx2.get(f"{address}reports/").text
    store.set_published("quick-votes", True)
    assert "Leaderboard" in httpx2.get(f"{address}reports", follow_redirects=True).text
    page = httpx2.get(f"{address}reports/?study=quick-votes").text
    assert "good beats worse for de-fr" in page
    assert [text for text in ("Satz", "chat", "secret", "kim", "zoe") if text in page] == []
