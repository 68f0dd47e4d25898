import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.support import annotating as rater
from tests.support.annotating import PHONE, PLATFORM
from tests.support.studies import make_items
from translator.evaluation.assessments import MQM_CATEGORIES
from translator.evaluation.records import Assessment, Contents, Crowd, Design, Item, Span, Study
from translator.web.judging import categories, tutorial

FRENCH = "Le <b>chat</b> dort sous la table."
JAPANESE = "𠮷田さんは👩‍👩‍👧と葛\U000e0100城へ行った。"
ARABIC = "اشترى مُحَمَّد هاتف iPhone 15 من المتجر الكبير في وسط المدينة أمس."


@pytest.fixture
def study(address, store):
    """Makes one, and gives its link."""

    def make(items, **design):
        design = Design(**{"checks": 0, "repeats": 0} | design)
        return address + store.create(Contents(Study("study", "own", design), items)).link.removeprefix("/")

    return make


@pytest.fixture
def begin(study, open_tab):
    """A rater at the first of two tasks that show `text`, who has passed the tutorial earlier."""

    def begin_(text, language="fr", device=None, protocol="esa", **design):
        outputs = {"one": text, "other": f"{text} Bis."} if design.get("side_by_side") else {"one": text}
        items = [Item(key, "de", language, "Die 🐈 Katze schläft tief.", outputs=outputs) for key in "12"]
        tab = open_tab(study(items, protocol=protocol, **design), **device or {})
        rater.join(tab, "Kim")
        skip_tutorial(tab)
        return tab

    return begin_


def skip_tutorial(tab):
    rater.settled(tab, 0)
    tab.evaluate("localStorage[`draft ${history.state.token} tutorial`] = 99")
    tab.reload()
    rater.settled(tab, 0)


def span(text, words, severity, *more):
    return Span(text.index(words), text.index(words) + len(words), severity, *more)


def stored(store):
    return [vote.assessment_a for vote in store.load("study").votes]


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def in_documents(count, length):
    return [replace(item, document=f"d{i // length}") for i, item in enumerate(make_items(count))]


def test_marks_by_mouse_overlap_change_and_outlast_a_reload_a_failure_and_an_undo(begin, store):
    tab = begin(FRENCH)
    rater.mark_by_mouse(tab, " <b>chat</b> dort ", "major")
    rater.mark_by_mouse(tab, "rt sous", "major")
    tab.mouse.click(*next(rater.ends_of(tab, "ble")))
    rater.save(tab, "minor")
    tab.get_by_role("button", name="Remove: Minor table").click()
    tab.mouse.click(*next(rater.ends_of(tab, "rt")))
    tab.get_by_role("button", name="Submit").click()
    expect(tab.get_by_role("alert")).to_contain_text("Save the open mark")
    rater.save(tab, "minor")
    for _ in range(2):
        rater.mark_missing(tab, "major")
    tab.get_by_role("button", name="Submit").click()
    expect(tab.get_by_role("alert")).to_contain_text("Give the translation a score")
    tab.get_by_role("slider").click()  # Where its unseen thumb rests.

    def check_all_is_there():
        expect(rater.marks(tab)).to_have_text(["Major <b>chat</b> dort", "Minor rt sous", "Major something is missing"])
        expect(tab.get_by_label("Score")).to_have_value("50")
        expect(tab.locator(".paper > :is(.minor, .major)")).to_have_count(2)

    tab.reload()
    rater.settled(tab, 0)
    check_all_is_there()
    tab.route("**/vote", lambda route: route.abort(), times=1)
    tab.get_by_role("button", name="Submit").click()
    expect(tab.get_by_role("alert")).to_contain_text("cannot be reached")
    rater.submit(tab)
    assert (rater.marks(tab).count(), tab.get_by_label("Score").input_value()) == (0, "")
    press(tab, "u")
    rater.settled(tab, 0)
    check_all_is_there()
    assert stored(store) == []
    rater.submit(tab)
    spans = span(FRENCH, "<b>chat</b> dort", "major"), span(FRENCH, "rt sous", "minor"), Span(None, None, "major")
    assert stored(store) == [Assessment(spans, 50)]


def test_a_double_click_does_not_reach_what_moves_under_it(begin):
    tab = begin(FRENCH)
    rater.drag_over(tab, "dort")
    tab.get_by_role("button", name="Save as minor").dblclick()
    for words in ("sous", "able"):
        rater.mark_by_mouse(tab, words, "minor")
    tab.get_by_label("Remove: Minor dort").dblclick()
    expect(rater.marks(tab)).to_have_text(["Minor sous", "Minor able"])
    expect(tab.get_by_label("Score")).to_have_value("")


def test_two_taps_mark_whole_characters_and_offsets_are_in_code_points(begin, store):
    tab = begin(JAPANESE, "ja", PHONE)
    expect(tab.get_by_text("Tap an error’s first character")).to_be_visible()
    rater.mark_by_touch(tab, "𠮷", "minor")
    rater.mark_by_touch(tab, "👧と葛", "major")
    for point in reversed(list(rater.ends_of(tab, "へ行"))):
        tab.touchscreen.tap(*point)
    tab.get_by_label("One character less at the start").tap()
    for _ in range(2):
        tab.get_by_label("One character more at the end").tap()
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    rater.save(tab, "minor")
    tab.get_by_role("slider").tap(position={"x": 1, "y": 17})
    rater.submit(tab)
    spans = Span(0, 1, "minor"), Span(5, 13, "major"), span(JAPANESE, "行った", "minor")
    assert stored(store) == [Assessment(spans, 0)]


def test_in_a_long_paragraph_the_mark_stays_in_view_above_its_panel(begin):
    tab = begin(f"{FRENCH * 9} Zut ! {FRENCH * 40}", device=PHONE)
    for point in rater.ends_of(tab, "Zut"):
        tab.touchscreen.tap(*point)
    mark, panel = (tab.locator(part).bounding_box() for part in (".selection", "#editor"))
    assert 0 <= mark["y"] < panel["y"] - mark["height"]
    assert panel["y"] + panel["height"] <= PHONE["viewport"]["height"]


def test_the_keyboard_alone_marks_and_scores_and_is_announced(begin, store):
    tab = begin(text := "Un 👍🏽 chat dort ici.")
    press(tab, *["ArrowRight"] * 3, "Shift+ArrowRight", "Control+Shift+ArrowRight")
    expect(tab.locator("#announcer")).to_have_text("Selected: 👍🏽 chat")
    press(tab, "Enter", "u", "2", "Control+ArrowRight", "1", "End", "Shift+ArrowLeft", "1")
    expect(rater.marks(tab)).to_have_text(["Major 👍🏽 chat", "Minor dort", "Minor ."])
    press(tab, "Enter", "Delete", "Home", "Enter", "Escape", "Control+Enter", "End", "ArrowLeft", "Control+Enter")
    rater.settled(tab, 1)
    assert stored(store) == [Assessment((Span(3, 10, "major"), span(text, "dort", "minor")), 99)]


def test_right_to_left_and_mixed_text_is_marked_in_reading_order_and_keeps_its_shape(begin, store):
    tab = begin(ARABIC, "ar")
    expect(tab.locator("#text-a")).to_have_attribute("dir", "rtl")
    press(tab, *["ArrowLeft"] * 6, *["Shift+ArrowLeft"] * 2, "1")
    rater.mark_by_mouse(tab, "تف iPh", "major")
    rater.mark_by_mouse(tab, "15 من الم", "minor")
    assert tab.locator("#text-a").evaluate("text => [...text.childNodes].map(node => node.data)") == [ARABIC]
    # Each end of the major mark lies in a box of its own, with the unmarked "one" between them.
    boxes = [box.bounding_box() for box in tab.locator(".paper > .major").all()]
    points = [*rater.ends_of(tab, "تف iPh"), next(rater.ends_of(tab, "ne"))]
    assert [any(0 < x - box["x"] < box["width"] for box in boxes) for x, _ in points] == [True, True, False]
    rater.score(tab, 40)
    rater.submit(tab)
    spans = Span(6, 10, "minor"), span(ARABIC, "تف iPh", "major"), span(ARABIC, "15 من الم", "minor")
    assert stored(store) == [Assessment(spans, 40)]


def test_mqm_side_by_side_takes_categories_omissions_and_deliberate_verdicts(begin, store):
    tab = begin(FRENCH, protocol="mqm", side_by_side=True)
    rater.mark_by_mouse(tab, "dort", "minor")
    expect(tab.get_by_role("alert")).to_have_text("Choose a category first.")
    rater.save(tab, "minor", "Fluency/Grammar")
    tab.get_by_role("button", name="Submit").click()
    expect(tab.get_by_role("alert")).to_contain_text("Mark the errors in translation B")
    rater.mark_by_mouse(tab, "tief", "major", side="source")
    expect(tab.get_by_role("alert")).to_have_text("Say which translation this concerns.")
    tab.get_by_label("Concerns B").check()
    rater.save(tab, "major")
    expect(rater.marks(tab, "b")).to_have_text(["Major Accuracy/Omission tief"])
    rater.submit(tab)

    garbled = rater.text_of(tab, "b")
    boxes = (
        tab.locator("#side-a").get_by_label("No error"),
        tab.locator("#side-b").get_by_label("Not a translation at all"),
    )
    boxes[1].check()
    tab.reload()
    rater.settled(tab, 1)
    assert [box.is_checked() for box in boxes] == [False, True]
    boxes[0].check()
    assert not rater.submit(tab)
    tab.get_by_role("button", name="Undo").click()
    rater.settled(tab, 1)
    assert [box.is_checked() for box in boxes] == [True, True]
    rater.submit(tab)
    assert [(vote.assessment_a.spans, vote.assessment_b.spans) for vote in store.load("study").votes] == [
        ((span(FRENCH, "dort", "minor", "Fluency/Grammar"),), (Span(20, 24, "major", "Accuracy/Omission", True),)),
        ((), (Span(0, len(garbled), "major", "Non-translation"),)),
    ]


def test_every_category_is_explained():
    assert tuple(categories.MEANINGS) == MQM_CATEGORIES


def test_the_tutorial_goes_on_only_when_right_stores_nothing_and_can_be_taken_again(study, store, open_tab):
    tab, hints = open_tab(study(make_items(2), protocol="esa")), tutorial.steps("esa")[0].hints
    rater.join(tab, "Kim")
    rater.settled(tab, 0)
    rater.score(tab, 90)
    for words, hint in (("The museum is open on Mondays", hints.place), ("open", hints.extra)):
        rater.mark_by_mouse(tab, words, "minor")
        press(tab, "Control+Enter")
        expect(tab.get_by_role("alert")).to_contain_text(hint)
    tab.get_by_label("Remove: Minor The").click()
    for hint in (hints.severity, hints.score):
        press(tab, "Control+Enter")
        expect(tab.get_by_role("alert")).to_contain_text(hint)
        rater.marks(tab).click()
        rater.save(tab, "major")
    tab.reload()
    rater.pass_tutorial(tab, "esa")
    assert stored(store) == []
    tab.reload()
    rater.settled(tab, 0)
    rater.mark_by_mouse(tab, text := rater.text_of(tab), "minor")
    tab.get_by_text("Instructions", exact=True).click()
    tab.get_by_role("button", name="Practise again").click()
    rater.mark_by_mouse(tab, "museum", "major")
    tab.get_by_role("button", name="Back to rating").click()
    expect(rater.marks(tab)).to_have_text([f"Minor {text}"])


def test_a_rater_on_a_phone_gets_the_pairs_that_they_know_each_in_its_direction(study, open_tab):
    items = [item for target in ("fr", "ar", "ja") for item in make_items(1, ["one"], pair=("de", target))]
    tab = open_tab(study(items, protocol="mqm"), **PHONE)
    rater.join(tab, "Kim")
    expect(tab.get_by_role("alert")).to_contain_text("Choose at least one pair")
    rater.join(tab, "Kim", ["German to Arabic", "German to French"])
    rater.pass_tutorial(tab, "mqm")
    seen = set()
    while tab.locator("#task").is_visible():
        seen.add((tab.locator("h1").text_content(), *tab.locator("#text-a").evaluate("text => [text.lang, text.dir]")))
        tab.get_by_label("No error").tap()
        rater.submit(tab)
    assert seen == {("German to Arabic", "ar", "rtl"), ("German to French", "fr", "ltr")}


def test_votes_go_through_documents_in_order_and_a_check_has_the_same_context(study, store, open_tab):
    tab, seen = open_tab(study(in_documents(6, 3), checks=0.1)), []
    rater.join(tab, "Kim")
    for done in range(7):
        rater.settled(tab, done)
        before, after = (
            [line.split("\n\n") for line in tab.locator(f"#{part} .line").all_inner_texts()]
            for part in ("before", "after")
        )
        number = int(rater.text_of(tab, "source")[5])
        document = [f"Satz {number - number % 3 + index}." for index in range(3)]
        assert [*(row[0] for row in before), f"Satz {number}.", *(row[0] for row in after)] == document
        assert all(a != b for _, a, b in before + after)
        seen.append((number % 3, tab.get_by_text("New document").is_visible()))
        press(tab, "t")
    rater.settled(tab, 7)
    kinds = [vote.kind for vote in store.load("study").votes]
    assert [shown for shown, kind in zip(seen, kinds, strict=True) if kind == "first"] == [
        (0, True), (1, False), (2, False),
    ] * 2  # fmt: skip


def test_the_sentence_to_rate_is_in_view_in_the_middle_of_a_long_document(study, open_tab):
    tab = open_tab(study(in_documents(30, 30), protocol="esa", side_by_side=True), **PHONE)
    rater.join(tab, "Kim")
    skip_tutorial(tab)
    for _ in range(3):
        for side in "ab":
            rater.score(tab, 70, side)
        rater.submit(tab)
    for part in ("#source", "#text-a"):
        expect(tab.locator(part)).to_be_in_viewport(ratio=1)
    tab.evaluate("scrollTo(0, 0)")
    expect(tab.locator("#before p").last).to_be_in_viewport()


def test_a_crowd_worker_is_known_by_the_link_and_sent_back_with_a_code(study, store, open_tab):
    crowd = Crowd(completion_code="C0DE", return_url=PLATFORM + "complete?cc={code}")
    link = study(make_items(2, ["quokka"], identical=2), protocol="esa", crowd=crowd)
    first, second = (f"{link}?PROLIFIC_PID={worker}&STUDY_ID=s&SESSION_ID=t" for worker in ("5f1a", "77b2"))
    tab = open_tab(first)
    expect(tab.get_by_label("Your worker ID")).to_be_hidden()
    tab.get_by_role("button", name="Start").click()
    skip_tutorial(tab)
    rater.score(tab, 80)
    rater.submit(tab)
    tab.goto(second)
    tab.get_by_role("button", name="Start").click()
    expect(tab.locator("#who")).to_have_text("77b2")
    expect(tab.get_by_text("Practice 1 of")).to_be_visible()
    tab.responses.clear()
    tab.clock.install()
    tab.goto(first)
    rater.settled(tab, 1)
    traffic = "".join(response.text() for response in tab.responses if "/rate/" in response.url)
    assert "Satz" in traffic
    assert re.findall("quokka|C0DE|CHECKS-FAILED|platform.invalid", traffic) == []

    rater.score(tab, 80)
    rater.submit(tab)
    expect(tab.get_by_label("Your code")).to_have_value("C0DE")
    expect(tab.get_by_role("button", name="Undo")).to_be_hidden()
    expect(tab.get_by_role("link", name="Return")).to_have_attribute("href", f"{PLATFORM}complete?cc=C0DE")
    tab.clock.fast_forward(5_000)
    expect(tab).to_have_url(f"{PLATFORM}complete?cc=C0DE")
    assert [vote.rater_name for vote in store.load("study").votes] == ["5f1a"] * 2

    store.set_closed("study", True)
    expect(open_tab(first).get_by_label("Your code")).to_have_value("C0DE")
    expect(open_tab(second).get_by_role("alert")).to_contain_text("closed")


def test_a_worker_types_an_id_that_the_link_lacks_and_is_told_of_failed_checks(study, open_tab):
    link = study(make_items(4), checks=0.5, crowd=Crowd(completion_code="C0DE"))
    expect(open_tab(link).get_by_label("Your worker ID")).to_be_visible()
    tab = open_tab(link + "?PROLIFIC_PID={{%25PROLIFIC_PID%25}}")
    tab.get_by_role("button", name="Start").click()
    tab.get_by_label("Your worker ID").fill("A1B2")
    press(tab, "Enter")
    for done in range(6):
        rater.settled(tab, done)
        press(tab, "t")
    expect(tab.get_by_role("heading", name="You did not pass the attention checks")).to_be_visible()
    expect(tab.get_by_label("Your code")).to_have_value("CHECKS-FAILED")
    expect(tab.get_by_role("link", name="Return")).to_be_hidden()
