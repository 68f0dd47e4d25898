import io
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from translator.errors import InputError
from translator.formats.pdf_layout import Block, read_pdf

PROSE = [
    f"The {name} paragraph tells of a river that ran past the mill and under the old bridge, where the children of "
    "the village used to fish on summer evenings until it grew too dark to see the water. So it was."
    for name in ("first", "second", "third", "fourth", "fifth", "sixth")
]
BOLD = "Helvetica-Bold"


def pdf(*pages, turn=0, **options):
    """Each page is a list of (x, y from the top, text[, size[, font]]) and of functions that draw."""
    canvas = Canvas(file := io.BytesIO(), pagesize=(800, 800), **options)
    for page in pages:
        canvas.setPageRotation(turn)
        canvas.translate(400, 400)
        canvas.rotate(turn)
        canvas.translate(-400, -400)
        for item in page:
            if callable(item):
                item(canvas)
            else:
                x, y, text, size, font = *item, *(10, "Helvetica")[len(item) - 3 :]
                canvas.setFont(font, size)
                canvas.drawString(x, 800 - y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def mapped(letters, *lines):
    """A page on which a, b, c and so on stand for these letters, so that no font for them is needed."""
    pairs = "".join(f"<{97 + code:x}><{text.encode('utf-16-be').hex()}>" for code, text in enumerate(letters))
    shown = "".join(f"({line})' " for line in lines)
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 800 800]/Contents 4 0 R/Resources<</Font<</F<</Type/Font"
        "/Subtype/Type1/BaseFont/Courier/ToUnicode 5 0 R>>>>>>>>endobj\n"
        f"4 0 obj<<>>stream\nBT/F 10 Tf 12 TL 50 500 Td{shown}ET\nendstream endobj\n"
        f"5 0 obj<<>>stream\n{len(letters)} beginbfchar{pairs}endbfchar\nendstream endobj\ntrailer<</Root 1 0 R>>"
    ).encode()


def wrapped(paragraphs, width):
    """Lines with their indents."""
    split = (simpleSplit(text, "Helvetica", 10, width) for text in paragraphs)
    return [(0 if index else 12, line) for lines in split for index, line in enumerate(lines)]


def placed(lines, x=50, y=200):
    return [(x + indent, y + 12 * index, line) for index, (indent, line) in enumerate(lines)]


def texts(content):
    return [" | ".join(block.cells) for block in read_pdf(content).blocks]


def picture(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (4, 4))), 0, 0, 800, 800)


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("order", ["down", "across", "backwards", "shuffled"])
def test_columns_are_read_in_turn_however_they_are_drawn(count, order):
    lines, abstract = wrapped(PROSE, 660 // count - 35), " ".join(PROSE[:2])
    height = len(lines) // count + 1
    page = [(250, 100, "A Title Across the Page", 20), *placed(wrapped([abstract], 620), y=130)]
    for column in range(count):
        page += placed(lines[column * height :][:height], 50 + column * 660 // count)
    keys = {"down": lambda _: 0, "across": lambda item: item[1], "backwards": lambda item: (-item[0], -item[1])}
    page.sort(key=keys.get(order, lambda item: random.Random(str(item)).random()))
    assert texts(pdf(page)) == ["A Title Across the Page", abstract, *PROSE]


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_rotated_page_is_read_upright(turn):
    assert texts(pdf(placed(wrapped(PROSE[:2], 300)), turn=turn)) == PROSE[:2]


def test_a_sentence_runs_on_past_footnote_footer_and_header():
    lines = wrapped(PROSE[:2], 300)
    pages = [
        [(50, 40, "Annual report"), *placed(part), (50, 770, f"Mill Society, sheet {number}"), (700, 40, str(number))]
        for number, part in enumerate((lines[:2], lines[2:]), 7)
    ]
    pages[0] += [(50, 697, "1", 5), (54, 700, "A note on the mill.", 8)]
    found = read_pdf(pdf(*pages))
    assert [block.cells[0] for block in found.blocks] == [PROSE[0], "¹ A note on the mill.", PROSE[1]]
    assert found.running == ["Annual report", "Mill Society, sheet"]


def test_a_page_number_is_dropped_but_not_a_year():
    body = placed(wrapped(PROSE[:1], 300))
    assert texts(pdf([*body, (300, 770, "- 1 -")])) == PROSE[:1]
    assert texts(pdf([*body, (300, 770, "1998")])) == [PROSE[0], "1998"]


def test_headings_items_and_short_lines():
    page = [(50, 100, "Rivers", 20), (50, 130, "Mills", 14), (50, 160, "Wheels", 10, BOLD)]
    page += placed([(0, "Ann Miller"), (0, "12 Bridge Street"), (0, "Oxford")], y=175)
    page += [(50, 230, "•", 6), *placed([(0, line) for _, line in wrapped(PROSE[:1], 300)], 68, 230)]
    page += [(50, 300, "1."), (68, 300, "Open the gate"), (50, 312, "2."), (68, 312, "Wait")]
    assert read_pdf(pdf(page)).blocks == [
        *(Block("heading", (text,), level) for level, text in enumerate(["Rivers", "Mills", "Wheels"], 1)),
        *(Block("paragraph", (text,)) for text in ["Ann Miller", "12 Bridge Street", "Oxford"]),
        Block("item", (PROSE[0],)),
        *(Block("paragraph", (text,)) for text in ["1. Open the gate", "2. Wait"]),
    ]


def test_a_line_may_begin_in_a_smaller_font():
    page = [(50, 200, "alias", 8, "Courier"), (77, 200, "elements give a type another"), (50, 212, "name.")]
    assert texts(pdf(page)) == ["alias elements give a type another name."]


def test_a_drop_cap_begins_its_word():
    page = [(50, 212, "O", 30), (74, 200, "nce there was a mill that stood"), (74, 212, "by a river.")]
    assert texts(pdf(page)) == ["Once there was a mill that stood by a river."]


def test_a_letter_that_is_drawn_after_its_line_takes_its_place():
    assert texts(pdf([(50, 300, "say ( wo) now", 10, "Courier"), (80, 300, "t", 10, "Courier")])) == ["say (two) now"]


def test_widely_justified_lines_are_no_table():
    lines, page = ["these few words", "stand far apart", "since the width", "makes all lines"], []
    for index, line in enumerate(lines):
        page += [
            (x, 200 + 12 * index, word, 10, "Courier") for x, word in zip((50, 116, 170), line.split(), strict=True)
        ]
    assert texts(pdf(page)) == [" ".join(lines)]


def test_a_table_keeps_empty_and_wrapped_cells():
    page = [(50, 180, "Prices"), (50, 200, "Grain"), (150, 200, "Use"), (300, 200, "Price")]
    page += [(50, 218, "Rye"), (150, 218, "Dark bread and"), (150, 230, "whisky"), (300, 218, "12")]
    page += [(50, 248, "Oats"), (300, 248, "9"), (50, 266, "All prices are for one sack.")]
    rows = ["Grain | Use | Price", "Rye | Dark bread and whisky | 12", "Oats |  | 9"]
    assert texts(pdf(page)) == ["Prices", *rows, "All prices are for one sack."]


@pytest.mark.parametrize(
    ("end", "start", "elsewhere", "expected"),
    [
        ("exam-", "ple", "", "example"),
        ("well-", "known", "", "well-known"),
        ("Anglo-", "Saxon", "", "Anglo-Saxon"),
        ("state-of-", "the-art", "", "state-of-the-art"),
        ("pre-", "and", "", "pre- and"),
        ("e-", "mail", "e-mail", "e-mail"),
        ("long-", "ing", "longing", "longing"),
        ("1914-", "1918", "", "1914-1918"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(end, start, elsewhere, expected):
    page = placed([(0, f"this line is quite long and comes to its end with {end}"), (0, f"{start} here.")])
    assert texts(pdf([*page, (50, 300, elsewhere)]))[0].endswith(f" with {expected} here.")


def test_japanese_lines_are_joined_without_a_space():
    pdfmetrics.registerFont(font := UnicodeCIDFont("HeiseiMin-W3"))
    lines = ["これは日本語の長い文章であり次", "の行へと続いていきそしてここで", "終わります。"]
    page = [(50, 200 + 15 * index, line, 10, font.fontName) for index, line in enumerate(lines)]
    assert texts(pdf(page)) == ["".join(lines)]


@pytest.mark.parametrize(
    ("letters", "seen", "expected"),
    [
        ("שלוםע", ".2024 [dbce] dcba", "שלום [עולם] 2024."),
        ("שלוםע", "THE WORDS dbce dcba MEAN", "THE WORDS שלום עולם MEAN"),
        ("שלוםע", "dbce IT IS dcba", "שלום IT IS עולם"),
        (["س", "لا", "م"], "cba", "سلام"),
        ("ﺳﻼﻡ", "cba", "سلام"),
        ("oﬃceﬁn", "abcd efd", "office fine"),
        ("x\x07😀", "aba c a", "xx 😀 x"),
        ("¨o", "MabLLER", "MöLLER"),
    ],
)
def test_letters_come_plain_and_in_logical_order(letters, seen, expected):
    assert texts(mapped(letters, seen)) == [expected]


def test_pictures_are_named_and_a_layer_of_ocr_is_read():
    def recognised(canvas):
        canvas.drawString(50, 400, "Recognised words.", mode=3)

    found = read_pdf(pdf([picture], [picture, recognised], []))
    assert (found.blocks, found.picture_pages) == ([Block("paragraph", ("Recognised words.",))], [1])


@pytest.mark.parametrize(
    ("make", "clause"),
    [
        (lambda: pdf([picture], []), "is a scan"),
        (lambda: pdf([picture, (50, 400, "RECEIVED 3 May")], [picture, (400, 770, "2")]), "is a scan"),
        (lambda: pdf([(50, 50, "Secret")], encrypt="word"), "has a password"),
        (lambda: pdf([(50, 50, "Cut off")])[:200], "is damaged"),
        (lambda: b"", "is damaged"),
        (lambda: pdf([]), "has no text"),
        (lambda: mapped("\ue001\ue002\ue003", "abcabc cabcab"), "has fonts"),
        (lambda: pdf(*[[]] * 2001), "has 2,001 pages"),
    ],
)
def test_what_cannot_be_read_is_refused(make, clause):
    with pytest.raises(InputError, match=f"^{clause}"):
        read_pdf(make())


def test_threads_may_read_at_once():
    files = [pdf(placed(wrapped([text], 300))) for text in PROSE] * 4
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(texts, files)) == [[text] for text in PROSE] * 4


def test_a_page_of_many_fragments_is_read_whole():
    content = pdf([(10 + 13 * x, 10 + 7 * y, "ab", 4) for y in range(110) for x in range(60)])
    assert "".join(texts(content)).count("ab") == 6600


_PIECE = st.tuples(
    st.sampled_from([50, 62, 150, 300, 450]),
    st.integers(2, 64).map(lambda line: 12 * line) | st.integers(200, 240),
    st.sampled_from(["{}", "• {}", "1. {}.", "{} is a line that is long and ends in a hy-", "and {} goes on", "{} 7"]),
    st.sampled_from([7, 10, 10, 18]),
    st.sampled_from(["Helvetica", BOLD]),
)


@settings(max_examples=40)
@given(
    st.lists(st.lists(_PIECE, min_size=1, max_size=25, unique_by=lambda piece: piece[:2]), min_size=1, max_size=3),
    st.sampled_from([0, 90]),
)
def test_no_text_is_lost(layout, turn):
    # All differ, since a repeated header is given once, as is a letter printed over itself to look bold.
    names = (f"W{one}{other}" for one in "abcdefghi" for other in "abcdefghi")
    pages = [[(x, y, form.format(next(names)), *style) for x, y, form, *style in page] for page in layout]
    found = read_pdf(pdf(*pages, turn=turn))
    read = "".join([*found.running, *(cell for block in found.blocks for cell in block.cells)])
    drawn = "".join(item[2] for page in pages for item in page)
    assert Counter(filter(str.isalpha, read)) == Counter(filter(str.isalpha, drawn))
    assert read.isprintable()
