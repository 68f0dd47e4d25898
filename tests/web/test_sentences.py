import re

import pytest
from playwright.sync_api import expect

from tests.support.models import ANSWER, BRIDGED, DIRECT, QUESTION
from tests.support.page import PHONE

pytestmark = pytest.mark.slow

DEVICES = pytest.mark.parametrize("device", [{}, PHONE], ids=["wide", "phone"])
LIT = """[...CSS.highlights.get("counterparts") ?? []]
  .map((range) => [range.startContainer.parentElement.closest(".cell, #typed").className, String(range)])"""
WORD_AT = """(element, word) => {
  const range = new Range(), nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode() && !nodes.currentNode.data.includes(word));
  const at = nodes.currentNode.data.indexOf(word), outer = element.getBoundingClientRect();
  range.setStart(nodes.currentNode, at), range.setEnd(nodes.currentNode, at + word.length);
  const box = range.getBoundingClientRect();
  return { x: box.x + box.width / 2 - outer.x, y: box.y + box.height / 2 - outer.y };
}"""


def choose(page, device, slot, row=0, word=None):
    sentence = page.tab.locator(f".cell.{slot} .sentence[tabindex]").nth(row)
    expect(page.results.locator(".outdated")).to_have_count(0)
    (sentence.tap if device else sentence.click)(position=word and sentence.evaluate(WORD_AT, word))
    expect(page.tab.locator(".closer-look")).to_be_visible()


def edit(page, device, text, row=0):
    choose(page, device, "direct", row)
    page.press("Edit")
    page.tab.get_by_label("Your translation").fill(text)


def saved(page, button):
    with page.tab.expect_download() as download:
        page.press(button)
    return download.value.path().read_bytes()


@DEVICES
def test_a_visitor_sees_what_to_trust_and_sets_the_politeness(starter, visit, device):
    text = "😀 Tom hat 12 Hunde. Wo wohnst du? Der Quastenflosser überdauerte das Mesozoikum."
    page, result = visit(starter, {"text": text, "to": "fr", "from": "de"}, **device), starter.compare(text, "fr", "de")
    rows = page.tab.locator(".sentences")
    expect(rows.last).to_contain_text("Trust neither")
    expect(rows.last.locator(".doubt").first).to_have_css("font-style", "italic")
    expect(page.tab.locator(".closer-look, .back")).to_have_count(0)

    def lights_everywhere(word):
        page.wait_until(lambda: len({place for place, own in page.tab.evaluate(LIT) if own == word}) == 3)
        assert sum(own == word for _, own in page.tab.evaluate(LIT)) >= 4

    if not device:
        page.sentences("bridged").first.hover(position=page.sentences("bridged").first.evaluate(WORD_AT, "Tom"))
        lights_everywhere("Tom")
    choose(page, device, "direct", word="12")
    lights_everywhere("12")
    expect(page.tab.locator(".confidence")).to_have_text(f"Confidence {result.direct.sentences[0].confidence:.0%}")
    page.tab.keyboard.press("Escape")
    page.sentences("direct").first.press("ArrowRight")
    lights_everywhere("Tom")

    page.press("Translate back")
    back = starter.translate(result.direct.sentences[-1].text, "de", "fr").text
    expect(rows.last.locator(".back").first).to_have_text(back)
    expect(rows.last.locator(".back mark").first).to_be_visible()
    expect(page.tab.locator(".back")).to_have_count(6)

    page.tab.get_by_label("Politeness").select_option("formal")
    for _ in range(2):
        expect(rows.nth(1).locator(".sentence")).to_contain_text(["vous", "vous"])
        page.reload()
    assert page.link()["formality"] == "formal"
    assert page.tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


@DEVICES
def test_corrections_are_checked_copied_remembered_exported_and_undone(learnt, visit, device):
    page = visit(learnt, {"text": f"{QUESTION} {ANSWER}", "to": "fr", "from": "de"}, **device)
    expect(page.tab.locator(".difference")).to_have_text("The routes differ in gender: fatiguée or fatigué")
    expect(page.tab.locator(".verdict.recommended")).to_have_count(2)
    choose(page, device, "bridged")
    page.press("Use this version")
    page.expect_columns([BRIDGED[0], DIRECT[1]], BRIDGED)
    ours = "<b>Où</b> est donc l’arrêt ? Je le cherche depuis ce matin, sous la pluie et dans le vent."
    edit(page, device, ours)
    page.reload()
    expect(page.tab.get_by_label("Your translation")).to_have_value(ours)
    page.tab.get_by_label("Your translation").press("Enter")
    page.expect_columns([ours, DIRECT[1]], [ours, BRIDGED[1]])
    expect(page.tab.locator(".flag").first).to_contain_text("far longer than its source")
    assert page.copied("Copy: Direct") == f"{ours} {DIRECT[1]}"

    page.translate(f"{ANSWER}\n{QUESTION}")
    page.reload()
    page.expect_columns([DIRECT[1], ours], [BRIDGED[1], ours])
    expect(page.tab.locator(".remembered").first).to_contain_text("From your memory")
    assert page.copied("Copy recommended").endswith(ours)
    page.press("Glossary & memory")
    tmx = saved(page, "Export TMX")
    assert saved(page, "Export TSV").decode() == f"de\tfr\n{QUESTION}\t{ours}\n"

    page.tab.get_by_label("Judge blind").check()
    expect(page.tab.locator(".ballot")).to_be_visible()
    assert not re.search("remark|doubt|data-source|data-confidence|donc|Translate back", page.results.inner_html())
    page.tab.get_by_label("Judge blind").uncheck()
    for earlier in (BRIDGED[0], DIRECT[0]):
        page.press("Undo")
        expect(page.sentences("direct").last).to_have_text(earlier)
    page.tab.set_input_files("#memory-chooser", {"name": "Sätze.tmx", "mimeType": "text/xml", "buffer": tmx})
    expect(page.sentences("direct").last).to_have_text(ours)
    expect(page.tab.get_by_role("button", name="Forget", exact=True).first).to_be_visible()
    assert learnt.compare(QUESTION, "fr", "de").direct.text == DIRECT[0]


@DEVICES
def test_another_word_is_chosen_in_a_file_and_the_download_has_it(starter, visit, device):
    page = visit(starter, {"to": "fr", "from": "de"}, **device)
    content = b"<p>Guten Morgen!</p><p>Tom hat einen <b>Hund</b> und zwei Katzen.</p>"
    page.tab.set_input_files("#file-chooser", {"name": "a.html", "mimeType": "text/html", "buffer": content})
    sentence = page.tab.locator(".cell.direct .sentence[tabindex]").last
    first, second, *_ = sentence.inner_text().split()
    choose(page, device, "direct", 1, f" {second} ")
    other = (chip := page.tab.locator(".closer-look .chip").first).inner_text()
    chip.click()
    expect(page.tab.locator(".remembered")).to_have_count(2)
    expect(sentence).to_contain_text(f"{first} {other}")
    written = saved(page, "Download recommended").decode()
    assert re.sub("</?b>", "", written).endswith(f"<p>{sentence.inner_text()}</p>")
    assert "<b>" in written


def test_a_draft_or_a_late_answer_never_lands_on_another_sentence_or_target(starter, visit):
    page, draft = visit(starter, {"text": "Tom hat einen Hund. Danke.", "to": "fr", "from": "de"}), "Mille\u202fmercis"
    field, held = page.tab.get_by_label("Your translation"), []
    edit(page, {}, draft, row=1)
    page.pick(page.target, "Spanish")
    expect(page.sentences("direct").first).to_have_attribute("lang", "es")
    expect(field).to_have_count(0)
    page.pick(page.target, "French")
    page.translate("Tom hat einen Hund. Danke sehr.")
    expect(page.tab.locator('[data-plain="Danke sehr."] textarea')).to_have_value(draft)
    field.press("Enter")
    expect(page.tab.locator(".remembered")).to_have_count(2)
    expect(page.sentences("direct").last).to_be_focused()
    assert page.copied("Copy: Direct").endswith(draft)

    page.tab.route("**/sentences/rest", lambda route: held.append(route))
    choose(page, {}, "direct", word="Tom")
    page.tab.locator(".closer-look .chip").first.click()
    page.translate("Guten Morgen. Tom hat einen Hund.")
    expect(page.tab.locator('[data-plain="Guten Morgen."]')).to_be_visible()
    held[0].continue_()
    expect(page.tab.locator('[data-plain="Tom hat einen Hund."] .remembered')).to_have_count(2)
    expect(page.tab.locator(".remembered")).to_have_count(2)


def test_the_api_takes_the_controls_and_keeps_them_from_the_next_caller(starter, serve):
    client, fields = serve(starter), {"q": "Wo wohnst du? Danke.", "source": "de", "target": "fr"}
    controls = {"formality": "formal", "memory": '{"Danke.": "Mille mercis."}'}
    assert re.search("vous.*Mille mercis", client.post("translate", data=fields | controls).json()["translatedText"])
    reply = client.post("translate_file", files={"file": ("a.txt", fields["q"])}, data=fields | controls)
    assert re.search("vous.*Mille mercis", client.get(reply.json()["translatedFileUrl"]).text)
    result = client.post("compare", json=fields | {"prefix": "Alors"}).json()
    assert (result["text"][:5], re.search("vous|Mille", result["text"])) == ("Alors", None)
    assert [set(verdict) for verdict in result["verdicts"]] == [{"route", "kind", "reason", "differences"}] * 2
    assert all(0 < sentence["confidence"] < 1 for sentence in result["direct"]["sentences"])
    assert "formality" in client.post("translate", json=fields | {"formality": "rude"}).json()["error"]
    column = {"language": "de", "target": "fr", "via": [], "models": ["/etc"], "texts": ["Hallo", "Salut"]}
    assert client.post("sentences/counterparts", json={"columns": [column]}).status_code == 400
