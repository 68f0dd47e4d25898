import csv
import json
import os
import re
import zipfile
from pathlib import Path
from urllib.parse import quote

import httpx
from playwright.sync_api import expect
from starlette.routing import Mount

from tests.support.page import OWNER_KEY
from tests.support.studies import Rater, make_study
from translator import Settings
from translator.web.judging.owner import owner_key

EXAMPLE = Path(__file__).parents[2] / "assets" / "example-study.tsv"
OWNER = {"Authorization": f"Bearer {quote(OWNER_KEY, safe=chr(39))}"}


def join(tab, name):
    tab.get_by_label("Your name").fill(name)
    tab.keyboard.press("Enter")
    return settled(tab, 0)


def settled(tab, done):
    """Waits until the page takes the next answer, and gives the two texts."""
    expect(tab.locator("#count")).to_have_text(re.compile(f"^{done} of"))
    tab.wait_for_selector("#task[aria-busy=false]", state="attached")
    return [tab.locator(f"#text-{side}").text_content() for side in "ab"]


def test_a_whole_study_with_two_raters(address, store, open_tab, tmp_path):
    rows = [line.split("\t") for line in EXAMPLE.read_text(encoding="utf-8").splitlines()[1:13]]
    references = {reference.replace(" ", " <b>=1</b> ", 1) for _, reference in rows}
    lines = [f"{source}\t{ref}\t{ref.replace(' ', ' <b>=1</b> ', 1)}" for source, ref in rows]
    (tmp_path / "a.tsv").write_text("\n".join(["de\tfr\tquokka", *lines]), encoding="utf-8")

    owner = open_tab(f"{address}studies/")
    for key in ("wrong", OWNER_KEY):
        owner.get_by_label("Owner’s key").fill(key)
        owner.keyboard.press("Enter")
        if key == "wrong":
            expect(owner.get_by_role("alert")).to_contain_text("not the owner's key")
    owner.get_by_role("link", name="New study").click()
    owner.get_by_label("From").fill("German")
    owner.get_by_label("To", exact=True).fill("fr")
    owner.get_by_label("Sentences").set_input_files(tmp_path / "a.tsv")
    owner.get_by_label("Column: quokka").check()
    owner.get_by_label("Bridged through English").uncheck()
    owner.get_by_label("Name", exact=True).fill("wombat/1 & <i>")
    owner.get_by_role("button", name="Translate and create").click()
    link = owner.get_by_label("Link for raters").input_value()

    def better(texts):
        return "ab"[texts[1] in references and (texts[0] not in references)]

    # One rates by key, undoes a slip, closes the browser and comes back.
    tab = open_tab(link)
    first = join(tab, "<img src=x onerror=alert(1)>")
    tab.get_by_text("Error tags and a comment").click()
    tab.get_by_role("group", name="Wrong in B").get_by_label("grammar").check()
    tab.get_by_label("Comment").press_sequentially("=a tab")
    tab.keyboard.press("Escape")
    tab.keyboard.press("x")
    settled(tab, 1)
    tab.get_by_label("Comment").fill("half a thought")
    tab.get_by_role("button", name="Undo").click()
    assert settled(tab, 0) == first
    expect(tab.get_by_label("Comment")).to_have_value("=a tab")
    tab.keyboard.press(better(first))
    second = settled(tab, 1)
    assert tab.context.cookies() == []
    tab = open_tab(link, storage_state=tab.context.storage_state())
    tab.get_by_role("button", name="Go on as <img").click()
    assert settled(tab, 1) == second
    expect(tab.get_by_label("Comment")).to_have_value("half a thought")
    for done in range(1, 15):
        tab.keyboard.press(better(settled(tab, done)))
    expect(tab.get_by_text("Thank you")).to_be_visible()

    # The other double-clicks on a phone, and moves to another device by the private link.
    phone = open_tab(link, viewport={"width": 360, "height": 640})
    phone.get_by_role("button", name=f"{better(join(phone, 'Kim')).upper()} is better").dblclick(delay=120)
    settled(phone, 1)
    assert phone.evaluate("document.documentElement.scrollWidth") == 360
    assert phone.url == link
    laptop = open_tab(phone.get_by_label("Your private link").input_value())
    for done in range(1, 15):
        laptop.get_by_role("button", name=f"{better(settled(laptop, done)).upper()} is better").click()
    expect(laptop.get_by_text("Thank you")).to_be_visible()

    traffic = "".join(
        f"{r.url}{r.all_headers()}{r.text()}" for r in (*phone.responses, *laptop.responses) if "/rate/" in r.url
    )
    assert "Wo arbeiten Sie?" in traffic
    assert re.findall(r"quokka|direct|starter|wombat|onerror|damaged|\"(?:check|repeat|first)\"", traffic) == []
    answers = [r.json() for r in laptop.responses if r.url.endswith("/vote")][:-1]
    assert {" ".join((*answer, *answer["task"])) for answer in answers} == {
        "name done total protocol task undone was_answered outcome "
        "number source_language target_language source a b before after"
    }

    owner.get_by_role("link", name="Open the report").click()
    expect(owner.locator(".verdict")).to_have_text("quokka beats direct for de-fr, 100% (76 to 100%).")
    expect(owner.locator("#raters tbody tr")).to_have_text(
        [re.compile(r"<img.*2 of 2\s+1 of 1", re.S), re.compile("Kim")]
    )
    expect(owner.locator("#automatic")).to_contain_text("nrefs:1")
    expect(owner.locator(".match .dot")).to_be_visible()
    with owner.expect_download() as download:
        owner.get_by_role("button", name="Votes as CSV").click()
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        votes = [row for row in csv.DictReader(file) if row["record"] == "vote"]
    assert (len(votes), votes[0]["comment"], votes[0]["tags_b"]) == (30, "'=a tab", '["grammar"]')

    owner.on("dialog", lambda dialog: dialog.accept())
    owner.get_by_role("button", name="Delete").click()
    expect(owner.get_by_text("There is no study yet")).to_be_visible()
    assert httpx.get(link).status_code == 404
    owner.get_by_text("Import votes").click()
    owner.get_by_label("An export of votes").set_input_files(download.value.path())
    owner.get_by_label("Into the study named").fill("again")
    owner.get_by_role("button", name="Import").click()
    expect(owner.locator(".verdict")).to_have_text("quokka beats direct for de-fr, 100% (76 to 100%).")


def test_a_vote_that_does_not_arrive_stays_on_the_page(address, store, open_tab):
    tab = open_tab(f"{address}rate/{make_study(store)}")
    texts = join(tab, "Kim")
    tab.route("**/vote", lambda route: route.abort(), times=1)
    tab.keyboard.press("t")
    expect(tab.get_by_role("alert")).to_contain_text("cannot be reached")
    assert (settled(tab, 0), store.load("study").votes) == (texts, [])
    tab.keyboard.press("t")
    settled(tab, 1)
    assert [vote.choice for vote in store.load("study").votes] == ["tie"]


def test_a_rater_is_told_of_a_vote_that_hangs_moves_among_tags_and_can_be_forgotten(address, store, open_tab):
    tab, held = open_tab(f"{address}rate/{make_study(store)}"), []
    join(tab, "Kim")
    tab.get_by_text("Error tags").click()
    tab.get_by_role("checkbox").first.check()
    tab.keyboard.press("ArrowRight")
    tab.evaluate("() => { const real = AbortSignal.timeout; AbortSignal.timeout = () => real.call(AbortSignal, 200); }")
    tab.route("**/vote", lambda route: held.append(route))
    tab.keyboard.press("t")
    expect(tab.get_by_role("alert")).to_contain_text("has not answered")
    assert [route.request.post_data_json["choice"] for route in held] == ["tie"]
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Leave and forget me").click()
    expect(tab.get_by_label("Your name")).to_be_visible()
    assert tab.evaluate("Object.values(localStorage)") == ["{}"]


def test_delete_refuses_votes_that_the_owner_has_not_seen(address, store, open_tab):
    rater, asked = Rater(store, make_study(store)), []
    owner = open_tab(f"{address}studies/?study=study#key={quote(OWNER_KEY)}")
    owner.on("dialog", lambda dialog: asked.append(dialog.message) or dialog.accept())
    expect(delete := owner.get_by_role("button", name="Delete")).to_be_visible()
    rater.vote("a")
    delete.click()
    expect(owner.get_by_text("Nothing was deleted")).to_be_visible()
    delete.click()
    expect(owner.get_by_text("There is no study yet")).to_be_visible()
    assert [re.search(r"\d+ votes", message)[0] for message in asked] == ["0 votes", "1 votes"]


def test_a_file_that_was_mended_after_it_was_chosen_is_asked_for_again(address, store, open_tab, tmp_path):
    owner = open_tab(f"{address}studies/#key={quote(OWNER_KEY)}")
    (path := tmp_path / "votes.csv").write_text("nothing")
    os.utime(path, (0, 1_000))
    owner.get_by_text("Import votes").click()
    owner.get_by_label("An export of votes").set_input_files(path)
    owner.get_by_label("Into the study named").fill("again")
    owner.get_by_role("button", name="Import").click()
    expect(owner.get_by_text("neither an export")).to_be_visible()
    path.write_text("something else")
    owner.get_by_role("button", name="Import").click()
    expect(owner.get_by_text("votes.csv has changed since you chose it")).to_be_visible()


def test_scores_as_a_heat_map(address, open_tab):
    tab = open_tab(f"{address}scores/#key={quote(OWNER_KEY)}")
    tab.get_by_label("Test set").set_input_files(
        [
            {"name": f"{code}.txt", "mimeType": "text/plain", "buffer": text.encode()}
            for code, text in (("de", "Wo arbeiten Sie?"), ("fr", "Où travaillez-vous ?"))
        ]
    )
    tab.get_by_role("button", name="Score").click()
    expect(tab.locator("#chrf td:not(:empty)")).to_have_text([re.compile(r"\d\.\d.*\d\.\d / \d+\.\d", re.S)] * 2)
    assert "key" not in tab.url
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Scores as JSON Lines").click()
    rows = map(json.loads, Path(download.value.path()).read_text().splitlines())
    assert [row["route"] for row in rows] == ["direct", "bridged", "recommended"] * 2
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Scores as LaTeX").click()
    assert {"figures/chrf.svg", "tables/scores.tex"} <= set(zipfile.ZipFile(download.value.path()).namelist())
    tab.get_by_role("link", name="Score another").click()
    tab.get_by_role("link", name="the aligned files").click()
    expect(tab.locator("#chrf td:not(:empty)")).to_have_count(2)
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Delete").click()
    expect(tab.get_by_role("button", name="Score", exact=True)).to_be_visible()
    expect(tab.get_by_text("Earlier scores")).to_have_count(0)


def test_every_route_of_the_owner_refuses_anyone_else(server, store):
    address = server.address
    rater = Rater(store, make_study(store))
    rater.vote("a")
    mounts = [
        route for route in server.app.routes if isinstance(route, Mount) and route.path in ("/studies", "/scores")
    ]
    routes = [(method, m.path + r.path) for m in mounts for r in m.routes if r.path != "/" for method in r.methods]
    assert len(routes) == 20
    query = {"study": "study", "part": "votes", "form": "csv", "is_closed": True}
    with httpx.Client(base_url=address, params=query) as client:
        for method, path in routes:
            for secret in (
                None,
                "Bearer",
                f"Bearer {rater.token}",
                f"Bearer {rater.link}",
                OWNER["Authorization"][:-1],
            ):
                assert (
                    client.request(method, path, headers={"Authorization": secret} if secret else {}).status_code == 401
                )
        assert "Satz" in client.get("/studies/export", headers=OWNER).text
        # Gradio's own routes give neither the key nor a study, and take no file.
        public = ("/config", "/gradio_api/info", "/studies/", f"/gradio_api/file={store.database.path}")
        assert not re.search("Satz|owner's k|SQLite", "".join(client.get(path).text for path in public))
        assert client.post("/gradio_api/upload", files={"files": ("a.txt", b"text")}).is_error
    events = httpx.get(f"{address}config").json()["dependencies"]
    assert {event["api_name"] for event in events} == {"translate", "vote", "leave", "compare", "detect"}
    assert (store.summary("study").votes, store.summary("study").is_closed) == (1, False)


def test_bad_requests_get_one_line(address, store):
    link = make_study(store)
    token = {"Authorization": f"Bearer {Rater(store, link).token}"}
    form = {"name": "big", "source": "de", "target": "fr"}
    with httpx.Client(base_url=address) as client:
        answers = {
            "over 20 MB": client.post("/studies/create", data=form, files={"file": bytes(21 * 2**20)}, headers=OWNER),
            "overlap: ": client.post(
                "/studies/create", data={**form, "overlap": 150}, files={"file": b"a"}, headers=OWNER
            ),
            "too large": client.post(f"/rate/{link}/join", json={"name": "x" * 60_000}),
            "Give a name": client.post(f"/rate/{link}/join", json={"name": " "}),
            "choice: ": client.post(f"/rate/{link}/vote", json={"number": 1, "choice": "good"}, headers=token),
            "no rater": client.post(f"/rate/{link}/vote", json={"number": 1, "choice": "a"}),
        }
    for cause, answer in answers.items():
        assert answer.is_client_error
        assert cause in answer.json()["error"]


def test_a_space_gets_no_key_that_it_would_have_to_print(store, monkeypatch):
    assert owner_key(Settings(), store.database) != owner_key(Settings(), store.database)
    monkeypatch.setenv("SPACE_ID", "someone/space")
    assert [owner_key(Settings(owner_key=key), store.database) for key in (None, "secret")] == [None, "secret"]
