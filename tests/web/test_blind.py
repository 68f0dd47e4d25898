import re

import pytest
from playwright.sync_api import expect

from tests.support.models import ANSWER, BRIDGED, DIRECT, ENGLISH, QUESTION
from tests.support.page import PHONE, RECORD_TRAFFIC
from tests.support.studies import store_at
from translator import Settings
from translator.cancellation import Cancellation
from translator.evaluation.statistics.report import build_report
from translator.evaluation.studies.quick_votes import QuickVotes, sightings
from translator.results import Sentence
from translator.web.limits import Limits
from translator.web.server import Server
from translator.web.translate.blind import BallotBox, SentVote
from translator.web.translate.board import Board
from translator.web.translate.visit import Visit


@pytest.fixture
def store(tmp_path):
    return store_at(tmp_path / "home")


def ballot_texts(page):
    expect(page.tab.locator("[data-ballot]")).to_have_count(4)
    return page.tab.locator(".blind .sentence").all_text_contents()


def test_a_blind_vote_then_the_reveal(german_french_hub, make_translator, visit, store):
    gate = german_french_hub.hold("opus-mt-en-fr")
    translator = make_translator()
    page = visit(translator, {"from": "de", "blind": "1"}, **PHONE)
    expect(page.tab.locator(".outdated")).to_have_count(0)
    page.tab.evaluate(RECORD_TRAFFIC)
    page.translate(QUESTION)
    translator.compare(QUESTION, "fr", "de", route="direct")
    expect(page.results).to_contain_text("Downloading a model")
    assert "Où" not in page.tab.evaluate("traffic")
    gate.set()
    texts = ballot_texts(page)
    assert sorted(texts) == sorted([DIRECT[0], BRIDGED[0]])
    expect(page.results).to_contain_text("your text and both translations are stored")
    traffic = page.tab.evaluate("traffic")
    assert "se trouve" in traffic
    assert "Où" in traffic
    assert re.findall(rf"direct|bridged|english|intermediate|opus-mt|{ENGLISH[0][:12]}|\d ms", traffic, re.I) == []
    expect(page.tab.locator(".seen-before")).to_be_hidden()
    assert not store.database.path.exists()

    side = "AB"[texts.index(BRIDGED[0])]
    page.tab.get_by_role("button", name=f"{side} is better").dblclick()
    expect(page.results).to_contain_text(f"You chose {side}: Via English. Your vote is stored.")
    expect(page.tab.locator(".outcome")).to_be_in_viewport(ratio=1)
    expect(page.tab.locator(".cell .sentence")).to_have_text(texts)
    expect(page.tab.locator(".recommended, .best")).to_have_count(0)
    contents = store.load("quick-votes")
    assert [(v.winner, v.blind) for v in contents.votes] == [("bridged (opus-mt-de-en + opus-mt-en-fr)", True)]
    assert [item.source for item in contents.items] == [QUESTION]

    page.translate(ANSWER)
    expect(page.results).to_contain_text("fatigué")
    side_a = ballot_texts(page)[0]
    page.press("Swap languages")
    page.expect_form(side_a, "French", "German")


def test_labels_seen_before_a_restart_keep_a_vote_apart(german_french_hub, make_translator, request, visit, store):
    with Server(make_translator()) as first:
        page = visit(first.address, {"from": "de", "text": QUESTION})
        page.expect_columns(DIRECT[:1], BRIDGED[:1])
        page.tab.goto("about:blank")
    second = Server(make_translator(), port=first.port).__enter__()
    request.addfinalizer(second.__exit__)
    page.tab.go_back()
    page.translate(f"{ANSWER} {QUESTION}")
    page.tab.get_by_label("Judge blind").check()
    ballot_texts(page)
    page.tab.reload()
    assert len(ballot_texts(page)) == 4
    expect(page.tab.get_by_text("kept apart from blind ones")).to_be_visible()
    page.press("Tie")
    expect(page.results).to_contain_text("apart from the blind ones")
    report = build_report(store.load("quick-votes"))
    assert (report.votes, report.matches, report.not_blind[0].ties) == (0, [], 1)

    page.pick(page.target, "English")
    expect(page.results).to_contain_text("A blind comparison needs two translations")


def test_a_vote_cast_offline_or_on_an_outdated_ballot_is_stored_and_confirmed(
    german_french_hub, make_translator, visit, store
):
    page = visit(make_translator(), {"from": "de", "blind": "1", "text": QUESTION})
    ballot_texts(page)
    page.tab.context.set_offline(True)
    page.press("Tie")
    expect(page.status).to_contain_text("will be sent")
    page.tab.context.set_offline(False)
    expect(page.results).to_contain_text("Your vote is stored")
    page.translate(ANSWER)
    expect(page.results).to_contain_text("fatigué")
    page.tab.evaluate("""() => {
      document.getElementById("text").dispatchEvent(new InputEvent("input", { isComposing: true }));
      document.querySelector("[value=both_bad]").click();
    }""")
    expect(page.status).to_contain_text("You found both bad. Your vote is stored")
    assert [vote.choice for vote in store.load("quick-votes").votes] == ["tie", "both_bad"]


def test_a_vote_that_hangs_says_so_and_outlasts_a_reload(german_french_hub, make_translator, visit, store):
    page, held = visit(make_translator(), {"from": "de", "blind": "1", "text": QUESTION}), []
    ballot_texts(page)
    page.tab.evaluate("() => { const wait = setTimeout; setTimeout = (then, ms) => wait(then, Math.min(ms, 300)); }")
    page.tab.route("**/queue/join*", lambda route: held.append(route))
    page.press("Tie")
    expect(page.status).to_contain_text("has not confirmed your vote")
    assert store.summaries() == []
    page.tab.evaluate("() => { setTimeout = () => {}; }")
    page.tab.unroute_all(behavior="ignoreErrors")
    page.reload()
    page.wait_until(store.summaries)
    assert [vote.choice for vote in store.load("quick-votes").votes] == ["tie"]


def test_votes_on_different_bridges_are_not_pooled(starter, store):
    for via in ("en", "es"):
        result = starter.compare(QUESTION, "fr", via=via)
        votes = QuickVotes(store.database, starter.models.checksum)
        votes.cast("one", votes.open(QUESTION, "de", result.direct, result.bridged), "tie", saw_labels=False)
    systems = {"direct (starter)", "bridged (starter + starter)", "bridged via es (starter + starter)"}
    assert store.load("quick-votes").study.systems.keys() == systems


def test_votes_on_other_weights_of_one_name_are_not_pooled(learnt, store):
    result = learnt.compare(QUESTION, "fr", "de")
    for visitor, weights in enumerate(["old", "new", "old", "new"]):
        votes = QuickVotes(store.database, lambda _, weights=weights: weights)
        votes.cast(str(visitor), votes.open(QUESTION, "de", result.direct, result.bridged), "a", saw_labels=False)
    pairs = [{vote.system_a, vote.system_b} for vote in store.load("quick-votes").votes]
    assert (pairs[:2], pairs[0] & pairs[1]) == (pairs[2:], set())


def test_either_route_may_be_side_a_and_a_ballot_that_was_changed_takes_no_vote(learnt, store):
    (text,) = learnt.read([QUESTION], "fr", "de")
    list((board := Board(learnt, Visit(text=QUESTION), text)).follow(Cancellation(), object(), recommends=False))
    box = BallotBox(QuickVotes(store.database, str), Limits(Settings(), is_public=False), "key")
    views = [box.view(board) for _ in range(30)]
    assert {view.texts["best"] for view in views} == {DIRECT[0], BRIDGED[0]}
    for ballot in (views[0].ballot[:-8] + views[1].ballot[-8:], "é"):
        sent = SentVote(number=1, ballot=ballot, choice="a", visitor="one", saw_labels=False)
        assert "has lapsed" in box.cast(sent, "").results
    assert store.summaries() == []


def test_a_slightly_changed_text_is_known_again_and_another_is_not():
    def marks(source, *versions):
        return set(sightings([[Sentence(source, text) for text in versions]], "fr"))

    seen = marks("Ich bin Lehrerin", "Je suis enseignante", "Je suis professeur")
    assert seen & marks("Ich bin Lehrerin.", "Je suis prof.", "Je suis un prof.")
    assert seen & marks("Ich bin jetzt Lehrerin", "Je suis professeur à présent", "Je suis enseignante à présent")
    assert not seen & marks("Ich bin müde", "Je suis fatiguée", "Je suis fatigué")


def test_where_the_browser_is_refused_storage_no_vote_is_blind(learnt, visit):
    page = visit(learnt, {"from": "de", "blind": "1", "text": QUESTION})
    page.tab.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error(); } })")
    page.reload()
    page.press("Tie")
    expect(page.results).to_contain_text("apart from the blind ones")
    store_at(learnt.settings.home).delete("quick-votes")


def test_a_ballot_counts_once_and_a_text_is_blind_once_even_across_restarts(german_french_hub, make_translator, store):
    result = make_translator().compare(QUESTION, "fr", "de")
    ballots = [QuickVotes(store.database, str).open(QUESTION, "de", result.direct, result.bridged) for _ in range(3)]
    for visitor, ballot, choice in (("one", 0, "a"), ("two", 0, "b"), ("one", 1, "tie"), ("two", 2, "both_bad")):
        QuickVotes(store.database, lambda _: "").cast(visitor, ballots[ballot], choice, saw_labels=False)
    votes = store.load("quick-votes").votes
    assert [(vote.choice, vote.blind) for vote in votes] == [("a", True), ("tie", False), ("both_bad", True)]
