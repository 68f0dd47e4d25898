import json

import pytest
from playwright.sync_api import expect

from tests.support.page import PHONE

DOG = "Ich habe einen großen Hund."


@pytest.mark.parametrize("device", [{}, PHONE], ids=["wide", "phone"])
def test_terms_are_typed_or_imported_and_stay_in_the_browser_for_their_target(starter, visit, device):
    page = visit(starter, {"text": DOG, "to": "fr"}, **device)
    terms, cells = page.tab.get_by_label("Terms for this target"), page.tab.locator(".cell .sentence")
    expect(terms).to_be_hidden()
    page.press("Glossary")
    terms.fill("Hund = cheval")
    for _ in range(2):
        expect(cells).to_contain_text(["cheval", "cheval"])
        page.reload()
    assert "cheval" not in json.dumps(page.link())
    page.press("Glossary")
    table = {"name": "Wörter.csv", "mimeType": "text/csv", "buffer": "de;fr\nHund;chat\nTür;porte".encode()}
    page.tab.set_input_files("#terms-chooser", table)
    expect(terms).to_have_value("Hund = cheval\nTür = porte")
    page.tab.get_by_label("Judge blind").check()
    expect(cells.first).not_to_contain_text("cheval")
    expect(terms).to_be_hidden()
    page.tab.get_by_label("Judge blind").uncheck()
    page.pick(page.target, "Spanish")
    expect(terms).to_have_value("")


def test_the_api_takes_terms_but_no_path_and_keeps_them_from_the_next_caller(starter, serve, tmp_path):
    client, fields, terms = serve(starter), {"q": DOG, "source": "de", "target": "fr"}, {"Hund": "cheval"}
    assert "cheval" in client.post("translate", json=fields | {"glossary": terms}).json()["translatedText"]
    assert "cheval" in client.post("compare", data=fields | {"glossary": json.dumps(terms)}).json()["bridged"]["text"]
    assert "cheval" not in client.post("translate", json=fields).text
    reply = client.post("translate_file", files={"file": ("a.txt", DOG)}, data=fields | {"glossary": json.dumps(terms)})
    assert "cheval" in client.get(reply.json()["translatedFileUrl"]).text
    (path := tmp_path / "terms.csv").write_text("de,fr\nHund,cheval")
    assert "must be JSON" in client.post("translate", json=fields | {"glossary": str(path)}).json()["error"]
