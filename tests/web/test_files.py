import io
import time

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support.files import paragraphs_of, run, word_file
from tests.support.models import ANSWER, BRIDGED, DIRECT, QUESTION
from tests.support.page import PHONE
from translator.errors import BusyError, NotFoundError, TooFastError
from translator.web.files import shelf, transfer
from translator.web.files.shelf import KeptFile, Shelf

LETTER = word_file(run(QUESTION, "<w:b/>"), ANSWER)


def add(page, name, content):
    page.tab.set_input_files("#file-chooser", {"name": name, "mimeType": "application/octet-stream", "buffer": content})


def downloaded(page, button):
    with page.tab.expect_download() as download:
        page.press(button)
    return download.value.suggested_filename, download.value.path().read_bytes()


def texts(content):
    return [paragraph.text for paragraph in paragraphs_of(content)]


def test_a_word_file_from_upload_to_download(learnt, visit, serve):
    page = visit(learnt)
    page.text.fill("Mein Text")
    add(page, "Grüße.docx", LETTER)
    for _ in range(2):
        expect(page.sentences("direct")).to_have_text(list(DIRECT))
        expect(page.sentences("bridged")).to_have_text(list(BRIDGED))
        page.reload()
    expect(page.tab.locator(".original")).to_have_text([QUESTION, ANSWER])
    expect(page.tab.get_by_text("Only you can read this file")).to_be_visible()
    name, content = downloaded(page, "Download recommended")
    assert (name, paragraphs_of(content)[0].runs[0].bold) == ("Grüße.fr.docx", True)
    assert texts(content) == learnt.translate(f"{QUESTION}\n{ANSWER}", "fr").text.split("\n")
    assert texts(downloaded(page, "Download: Direct")[1]) == list(DIRECT)
    assert texts(downloaded(page, "Download: Via English")[1]) == list(BRIDGED)
    table = openpyxl.load_workbook(io.BytesIO(downloaded(page, "Table for review")[1])).active
    assert [row[2] for row in table.values] == ["Direct", *DIRECT]

    client, wanted = serve(learnt), page.tab.locator(".file-bar .main").get_attribute("data-download")
    key = page.tab.evaluate("history.state.visit.file.key")

    def status(key):
        headers = {"Authorization": f"Bearer {key}".strip(), "Content-Type": "application/json"}
        return client.post("files/download", content=wanted, headers=headers).status_code

    assert (status(key), status(""), status(key[::-1])) == (200, 404, 404)
    page.press("Remove")
    expect(page.text).to_have_value("Mein Text")
    page.wait_until(lambda: status(key) == 404)


def test_a_long_file_is_dropped_cancelled_resumed_and_read_a_page_at_a_time(learnt, visit, batches):
    page = visit(learnt, {"from": "de"}, **PHONE)
    drop = """(text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "lang.txt"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.tab.evaluate(drop, f"{QUESTION}\n\n" * 249 + ANSWER)
    expect(page.head("direct").get_by_role("progressbar")).to_be_visible()
    page.press("Cancel")
    expect(page.results).to_contain_text("is cancelled")
    batches.release(10_000)
    page.press("Translate")
    expect(page.results).to_contain_text("250 sentences translated")
    expect(page.sentences("direct")).to_have_count(100)
    page.tab.get_by_label("Page", exact=False).last.fill("3")
    page.tab.keyboard.press("Enter")
    expect(page.sentences("direct")).to_have_text([DIRECT[0]] * 49 + [DIRECT[1]])
    assert page.tab.locator(".board > .warnings").last.evaluate("e => getComputedStyle(e).order") == "0"
    assert page.tab.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]

    add(page, "alt.doc", b"old")
    expect(page.status).to_contain_text("Save it as .docx")
    add(page, "<b>.docx", LETTER[:-40])
    expect(page.results).to_contain_text("<b>.docx is damaged")


def post(client, name="a.docx", content=LETTER, **fields):
    return client.post(
        "translate_file", files={"file": (name, content)}, data={"source": "de", "target": "fr", **fields}
    )


def test_translate_file_answers_with_an_address_as_libretranslate_does(learnt, serve):
    client = serve(learnt)
    reply = post(client, "C:\\Briefe\\Grüße; 1.docx", source="auto", api_key="", route="direct").json()
    file = client.get(reply["translatedFileUrl"])
    assert (texts(file.content), reply["detectedLanguage"]["language"]) == (list(DIRECT), "de")
    assert file.headers["content-disposition"].endswith("filename*=UTF-8''Gr%C3%BC%C3%9Fe%3B%201.fr.docx")
    assert client.get("download_file/guessed/a.docx").status_code == 404
    table = post(client, "a.csv", f"Nr;Frage\n1;{QUESTION}".encode(), columns="Frage", route="direct").json()
    assert client.get(table["translatedFileUrl"]).text == f"Nr;Frage\n1;{DIRECT[0]}"


def test_translate_file_refuses_by_name(learnt, serve, monkeypatch):
    client = serve(learnt)
    monkeypatch.setattr(transfer, "MOST_FILE_CHARACTERS", 100)
    for reply, cause in [
        (post(client, "a.exe"), "cannot be read"),
        (post(client, "a.pptx"), "is a .docx file"),
        (post(client, target="xx"), "Unknown language"),
        (post(client, "a.txt", b"Ja. " * 30), "120 characters"),
        (client.post("translate_file", json={"target": "fr"}), "multipart"),
    ]:
        assert (reply.status_code, cause in reply.json()["error"]) == (400, True)


def test_a_file_needs_the_key_and_counts_against_the_rate(make_translator, serve):
    client = serve(make_translator(api_key="k", rate_limits="on", translations_a_minute=20, model_source="starter"))
    assert [post(client).status_code, post(client, api_key="x").status_code] == [400, 403]
    long = (f"{ANSWER} " * 1_000).encode()
    assert [post(client, "a.txt", long, api_key="k", target="de").status_code for _ in range(2)] == [200, 429]


def test_a_file_counts_once_however_often_its_languages_are_changed(make_translator, visit):
    page = visit(make_translator(rate_limits="on", translations_a_minute=40, model_source="starter"), {"to": "de"})
    add(page, "a.txt", (f"{ANSWER} " * 2_000).encode())
    expect(page.results).to_contain_text("already in German")
    page.pick(page.target, "Spanish")
    expect(page.results).to_contain_text("translated into Spanish")


def test_a_file_is_deleted_when_it_is_due_though_nobody_comes():
    own = Shelf(seconds=0.05)
    key = own.put(file := KeptFile("a.txt", b"secret", None))
    deadline = time.monotonic() + 30
    while file.content and time.monotonic() < deadline:
        time.sleep(0.01)
    assert (file.content, file.deletion.is_cancelled, shelf.LIFETIME_SECONDS < 3600) == (b"", True, True)
    with pytest.raises(NotFoundError):
        own.get(key)


def test_one_visitor_cannot_fill_the_shelf_and_nobodys_file_is_pushed_out():
    own = Shelf()
    keys = [own.put(KeptFile("a.txt", b"", visitor)) for visitor in "abcd"]
    for key in keys:
        own.make_room(own.get(key), 500_000_000)
    with pytest.raises(TooFastError):
        own.make_room(KeptFile("a.txt", b"", "a"), 200_000_000)
    with pytest.raises(BusyError, match="no room"):
        own.put(KeptFile("a.txt", b"", "e"))
    assert all(map(own.get, keys))
