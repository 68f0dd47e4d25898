"""A rater's steps through ESA and MQM in a browser. A `side` is "a", "b" or "source"."""

import re

from playwright.sync_api import expect

from translator.web.judging import tutorial

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
PLATFORM = "https://platform.invalid/"  # Answered within the browser by `open_tab`.
_MIDDLE_OF = """(text, [start, end]) => {
    const range = new Range();
    range.setStart(text.firstChild, start);
    range.setEnd(text.firstChild, end);
    const box = () => [...range.getClientRects()].sort((one, other) => other.width - one.width)[0];
    if (box().top < 0 || box().bottom > innerHeight) scrollBy(0, box().top - innerHeight / 2);
    return [box().x + box().width / 2, box().y + box().height / 2];
}"""


def join(tab, name, pairs=()):
    """`pairs` are as the page names them, such as "German to French"."""
    tab.get_by_label("Your name").fill(name)
    for pair in pairs:
        tab.get_by_label(pair).check()
    tab.get_by_role("button", name="Start").click()


def pass_tutorial(tab, protocol):
    """By touch on a phone, and else by mouse."""
    mark = mark_by_touch if tab.evaluate("navigator.maxTouchPoints") else mark_by_mouse
    for step in tutorial.steps(protocol):
        expect(tab.locator("#text-a")).to_have_text(step.translation)
        if (error := step.error) and error.start is None:
            mark_missing(tab, error.severity)
        elif error:
            side, text = ("source", step.source) if error.in_source else ("a", step.translation)
            mark(tab, text[error.start : error.end], error.severity, error.category, side)
        elif protocol == "mqm":
            tab.locator("#side-a").get_by_label("No error").check()
        if step.scores:
            score(tab, step.scores[1])
        tab.get_by_role("button", name="Check").click()
    expect(tab.locator("#tutorial")).to_be_hidden()
    settled(tab)


def settled(tab, done=None):
    """Waits until the page takes the next answer, and gives the number that are done."""
    expect(tab.locator("#count")).to_have_text(re.compile(rf"^{'[0-9]+' if done is None else done} of"))
    tab.wait_for_selector("#task[aria-busy=false]", state="attached")
    return int(tab.locator("#count").text_content().split()[0])


def text_of(tab, side="a"):
    return _paragraph(tab, side).text_content()


def ends_of(tab, words, side="a"):
    """Where the first and the last character of these words are on the screen."""
    text = text_of(tab, side)
    first = text.index(words)
    for index in (first, first + len(words) - 1):
        units = [len(text[:end].encode("utf-16-le")) // 2 for end in (index, index + 1)]
        yield _paragraph(tab, side).evaluate(_MIDDLE_OF, units)


def drag_over(tab, words, side="a"):
    ends = ends_of(tab, words, side)
    x, y = next(ends)
    tab.mouse.move(x, y)
    tab.mouse.down()
    tab.mouse.move(x, y + 4)  # So that one character is a drag too.
    tab.mouse.move(*next(ends))
    tab.mouse.up()


def mark_by_mouse(tab, words, severity, category="", side="a"):
    drag_over(tab, words, side)
    save(tab, severity, category)


def mark_by_touch(tab, words, severity, category="", side="a"):
    for point in ends_of(tab, words, side):
        tab.touchscreen.tap(*point)
    save(tab, severity, category)


def mark_missing(tab, severity, side="a"):
    tab.locator(f"#side-{side}").get_by_role("button", name="Something is missing", exact=True).click()
    save(tab, severity)


def save(tab, severity, category=""):
    if category:
        tab.get_by_label("Category", exact=True).select_option(category)
    tab.get_by_role("button", name=f"Save as {severity}").click()


def marks(tab, side="a"):
    return tab.locator(f"#side-{side} .marks li > :first-child")


def score(tab, value, side="a"):
    tab.locator(f"#score-{side}").fill(str(value))


def submit(tab):
    """Gives whether there is another task."""
    done = settled(tab)
    tab.get_by_role("button", name="Submit").click()
    settled(tab, done + 1)
    return tab.locator("#task").is_visible()


def _paragraph(tab, side):
    return tab.locator("#source" if side == "source" else f"#text-{side}")
