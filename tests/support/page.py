"""The page, as a person handles it."""

from urllib.parse import parse_qsl, urlencode, urlsplit

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
OWNER_KEY = "the owner's kéy"

# The stream of results outlives each answer, so it is copied as the page reads it.
RECORD_TRAFFIC = """() => {
  window.traffic = "";
  const real = fetch;
  window.fetch = async (...given) => {
    const response = await real(...given);
    const copy = new WritableStream({ write: (text) => { window.traffic += text; } });
    response.clone().body?.pipeThrough(new TextDecoderStream()).pipeTo(copy).catch(() => {});
    return response;
  };
}"""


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

    def models(self, slot):
        return self.tab.locator(f".steps.{slot} .model")

    def sentences(self, slot):
        return self.tab.locator(f".cell.{slot} .sentence")

    def expect_columns(self, direct, bridged):
        expect(self.sentences("direct")).to_have_text(list(direct))
        expect(self.sentences("bridged")).to_have_text(list(bridged))
        expect(self.tab.locator(".summary")).to_be_visible()

    def expect_form(self, text, source, target):
        for field, value in ((self.text, text), (self.source, source), (self.target, target)):
            expect(field).to_have_value(value)

    def reload(self):
        self.tab.reload()
        self.tab.wait_for_selector("body[data-ready]")

    def copied(self, button):
        self.tab.evaluate("navigator.clipboard.writeText('')")
        self.press(button)
        return self.clipboard()

    def clipboard(self):
        self.wait_until(lambda: self.tab.evaluate("navigator.clipboard.readText()"))
        return self.tab.evaluate("navigator.clipboard.readText()")

    def link(self):
        return dict(parse_qsl(urlsplit(self.copied("Copy link")).query))

    def wait_until(self, condition):
        for _ in range(1_000):
            if condition():
                return
            self.tab.wait_for_timeout(30)
        raise AssertionError("It did not come to pass.")


def columns_of(comparison):
    return [[s.text for s in route.sentences] if route else [] for route in (comparison.direct, comparison.bridged)]
