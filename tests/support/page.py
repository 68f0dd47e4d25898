"""The page, as a person handles it."""

from urllib.parse import urlencode

from playwright.sync_api import expect

OWNER_KEY = "the owner's kéy"


class Page:
    def __init__(self, tab, address, query):
        self.tab, self.address, self.troubles = tab, address, []
        tab.on("pageerror", lambda error: self.troubles.append(str(error)))
        tab.on("request", lambda r: r.url.startswith((address, "data:", "blob:")) or self.troubles.append(r.url))
        tab.goto(f"{address}?{urlencode(query)}")
        tab.wait_for_selector("body[data-ready]")
        self.text = tab.get_by_label("Text to translate")
        self.source, self.target = (tab.get_by_role("combobox", name=name, exact=True) for name in ("From", "To"))
        self.status, self.results = tab.locator("#status"), tab.locator("#results")

    def translate(self, text):
        self.text.fill(text)
        self.text.press("Control+Enter")

    def pick(self, field, typed):
        field.click()
        field.fill(typed)
        self.tab.locator("#languages").get_by_role("option", name=typed, exact=True).click()

    def press(self, name):
        self.tab.get_by_role("button", name=name).first.click()

    def head(self, slot):
        return self.tab.locator(f".head.{slot}")

    def sentences(self, slot):
        return self.tab.locator(f".cell.{slot} .sentence")

    def expect_columns(self, direct, bridged):
        expect(self.sentences("direct")).to_have_text(list(direct))
        expect(self.sentences("bridged")).to_have_text(list(bridged))
        expect(self.tab.locator(".summary")).to_be_visible()

    def clipboard(self):
        return self.tab.evaluate("navigator.clipboard.readText()")
