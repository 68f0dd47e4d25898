import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from translator.text.numbers import CODE
from translator.text.spans import _PLAIN, _SPAN, find_spans


def protected(text):
    return [text[span.start : span.end] for span in find_spans(text)] or (CODE.findall(text) and [CODE.search(text)[0]])


@pytest.mark.parametrize(
    "span",
    [
        *(
            "https://e.org/wiki/Cat_(animal)",
            "https://e.org/wiki/北京",
            "www.e.co.uk/a?b=1",
            "bit.ly/3xYz",
            "example.ch",
        ),
        *("localhost:8080/admin", "иван@почта.рф", "git@e.org:me/house.git", "docs/user/guide.md", "/usr/local/bin"),
        *(".env", r"C:\Program Files\App\run.exe", "my_function()", "__init__", "--dry-run", "@tom", "#news"),
        *("%1", "%username%", "%d%%", "%1$s", "%.2f", "$name", "$(user)", ":friend", "[NAME]", "{{ a.b }}", "<|end|>"),
        *("3.11.4", "555-0123", "+49 30 1234567", "978-3-16-148410-0", "12.03.2024", "DE89 3704 0044 0532 0130 00"),
        *("AB-CD-1234", "abc-123", "0xFF", "9fceb02d", "C++", "AT&T", "1️⃣", "👍🏽", ":'("),
    ],
)
@pytest.mark.parametrize("frame", ["I saw {} today.", "I saw {}."])
def test_a_span_is_found_whole(span, frame):
    assert protected(frame.format(span)) == [span]


@pytest.mark.parametrize(
    "text",
    [
        "It rose 50% to 1,000,000.5, or 1.250.000, in the mid-1990s and on the 3rd.",
        "Either/or, i.e. 10-20 km at 5 p.m., e.g. at 10:30.",
        "Das geht`s nicht, z.B. für Lehrer*innen. Ich hab`s gesagt.",
        "If a < b and 2 * 3 > c, pay $5: now.",
    ],
)
def test_prose_is_not_protected(text):
    assert protected(text) == []


@pytest.mark.parametrize("span", ["https://example.com", "a.pdf", "me@e.org"])
def test_text_without_spaces_around_a_span_is_not_swallowed(span):
    assert protected(f"请打开report文件{span}了解更多。") == [span]


PLAIN_PARTS = [*"aXD1ℹ你 \n.,;:!?'’-\"“()«–", "www", "mailto", "localhost", "com", "xD", "Ctrl", "über", ". ", ", "]


@settings(max_examples=1_000)
@given(st.lists(st.sampled_from(PLAIN_PARTS), max_size=7).map("".join))
def test_what_passes_for_plain_prose_has_no_span(text):
    assert not (_PLAIN.fullmatch(text) and _SPAN.search(text))
