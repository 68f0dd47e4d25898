import re
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from tests.support.files import PHRASES, members, open_document, read, translated
from tests.support.formats import legible

STYLES = (
    '<style:style style:name="B"><style:text-properties fo:font-weight="bold"/></style:style>'
    '<style:style style:name="L"><style:text-properties fo:language="en" fo:country="GB"/></style:style>'
)


def span(text, style="B"):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def content_of(file):
    return members(file)["content.xml"].decode()


@pytest.mark.parametrize(
    ("markup", "segments"),
    [
        (f"A {span('bold')}\n   wo{span('rd', 'L')}", ["A <0>bold</0> word"]),
        ("Some<text:note><text:p>the note</text:p></text:note> text", ["Some<0/> text", "the note"]),
        ("Page <text:page-number>3</text:page-number> ends", ["Page <word 0> ends"]),
        ("<text:a>The link</text:a><text:tab/>Next", ["<0>The link</0><border>Next"]),
        ("<draw:frame><svg:desc>a cat</svg:desc></draw:frame>", ["a cat"]),
        ("Two <text:s/>spaces", ["Two  spaces"]),
    ],
)
def test_paragraphs(markup, segments):
    assert legible(read("a.odt", open_document("text", f"<text:p>{markup}</text:p>", STYLES))) == segments


def test_deleted_text_stays_and_the_language_and_direction_become_the_targets():
    deleted = "<text:tracked-changes><text:deletion><text:p>old words</text:p></text:deletion></text:tracked-changes>"
    source = open_document("text", f"{deleted}<text:h>new words</text:h>", STYLES)
    german = translated("a.odt", source, target="de")
    assert f"{deleted}<text:h>NEW WORDS</text:h>" in content_of(german)
    assert 'fo:language="de" fo:country="DE"' in content_of(german)
    styles = members(translated("a.odt", source, target="he"))["styles.xml"].decode()
    assert re.search('writing-mode="rl-tb".*language-complex="he"', styles)
    assert german[30:38] == b"mimetype"


def test_a_sheet_keeps_values_formulas_and_what_those_compare_with():
    cells = [
        '<table:table-cell office:value-type="string"><text:p>a word</text:p>',
        '<table:table-cell office:value-type="date"><office:annotation><text:p>a remark</text:p></office:annotation>'
        "<text:p>1 May</text:p>",
        '<table:table-cell table:formula="of:=IF([.D1]=&quot;done&quot;;1;2)"><text:p>a result</text:p>',
        "<table:table-cell><text:p>done</text:p>",
    ]
    source = open_document("spreadsheet", "".join(f"{cell}</table:table-cell>" for cell in cells))
    texts = re.findall("<text:p>(.*?)<", content_of(translated("a.ods", source)))
    assert texts == ["A WORD", "A REMARK", "1 May", "a result", "done"]


PIECES = (
    PHRASES.map(escape)
    .map("{} ".format)
    .flatmap(lambda t: st.sampled_from([t, span(t), f"<text:a>{span(t)}</text:a>"]))
)


@given(st.sampled_from(["text", "presentation", "spreadsheet"]), st.lists(PIECES, min_size=1, max_size=6))
def test_the_identity_gives_an_equal_document_and_writing_it_anew_keeps_its_looks(kind, pieces):
    def looks(file):
        texts = etree.fromstring(content_of(file)).xpath("//text()")
        holders = ((text, text.getparent().getparent() if text.is_tail else text.getparent()) for text in texts)
        return [
            (char.lower(), holder.tag, holder.getparent().tag)
            for text, holder in holders
            for char in text
            if char != " "
        ]

    name, source = f"a.od{kind[0]}", open_document(kind, f"<text:p>{''.join(pieces)}</text:p>", STYLES)
    assert members(translated(name, source, str)) == members(source)
    assert looks(translated(name, source, str.upper)) == looks(source)
