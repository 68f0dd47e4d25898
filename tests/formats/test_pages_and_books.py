import io

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from reportlab.pdfgen.canvas import Canvas

from tests.support.files import PHRASES, book, members, read, translated
from translator.errors import InputError


def test_a_page_states_its_new_language_direction_and_encoding():
    page = (
        '<html lang="en"><head></head><body><p lang="en-GB">one</p><p lang="la">two</p><script>"<i lang=en>"</script>'
    )
    assert translated("a.html", page, target="ar") == (
        '<html dir="rtl" lang="ar"><head><meta charset="utf-8"></head><body>'
        '<p lang="ar">ONE</p><p lang="la">TWO</p><script>"<i lang=en>"</script>'
    )


def test_a_page_in_an_encoding_that_lacks_the_new_letters_becomes_utf8_and_says_so():
    page = '<meta charset="iso-8859-1"><p>Grüße</p>'.encode("latin-1")
    assert translated("a.html", page, lambda _: "привет") == '<meta charset="UTF-8"><p>привет</p>'.encode()
    assert translated("a.html", page, lambda _: "été") == '<meta charset="iso-8859-1"><p>été</p>'.encode("latin-1")


def test_a_page_that_gains_a_declaration_is_written_as_it_declares():
    page = "<html><p>Die Tür ist zu groß für uns.</p>".encode("cp1252")
    wanted = '<html lang="fr"><meta charset="utf-8"><p>DIE TÜR IST ZU GROSS FÜR UNS.</p>'
    assert translated("a.html", page, target="fr") == wanted.encode()


def test_markdown_keeps_its_table_of_contents_working_and_has_its_title_translated():
    source = "---\ntitle: a title\nlang: en\nslug: a-slug\n---\n- [get it](#get-it)\n\n## Get it!\n\n## Use it\n"
    assert translated("a.md", source, lambda text: text.upper().replace("A TITLE", 'A: "B"'), "de") == (
        '---\ntitle: "A: \\"B\\""\nlang: de\nslug: a-slug\n---\n'
        '- [GET IT](#get-it)\n\n## <a id="get-it"></a>GET IT!\n\n## USE IT\n'
    )


def test_a_book_with_its_contents_and_title():
    output = members(translated("a.epub", book("<p>a <i>fine</i> day</p>"), lambda t: t.upper() + "\xa0!", "he"))
    chapter = etree.fromstring(output["book/the text.xhtml"])
    assert ("".join(chapter.itertext()), sorted(chapter.values())) == ("A FINE DAY\xa0!", ["he", "rtl"])
    assert b"FIRST CHAPTER" in output["book/toc.ncx"]
    package = etree.fromstring(output["book/a.opf"])
    assert list(package.itertext()) == ["THE TITLE\xa0!", "An author", "he"]
    assert package.find("{*}spine").get("page-progression-direction") == "rtl"


def test_a_book_with_copy_protection_is_refused():
    locked = {"META-INF/encryption.xml": '<encryption><CipherReference URI="book/the%20text.xhtml"/></encryption>'}
    with pytest.raises(InputError, match=r"a\.epub is copy-protected"):
        read("a.epub", book("", **locked))


@given(
    st.lists(PHRASES | st.sampled_from(["\n", "\r\n\r\n", "# ", "<b>", "</b>", "*", "[a](#b)"]), min_size=1).map(
        " ".join
    ),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_the_identity_gives_the_same_bytes(text, encoding):
    for name in ("a.txt", "a.md", "a.html"):
        assert translated(name, text.encode(encoding), str) == text.encode(encoding)
    assert members(translated("a.epub", book(text), str)) == members(book(text))


def test_a_pdf_comes_back_as_word_or_markdown_and_says_that_its_layout_is_lost():
    canvas = Canvas(packed := io.BytesIO())
    canvas.setFontSize(24)
    canvas.drawString(70, 760, "the title")
    canvas.setFontSize(11)
    canvas.drawString(70, 700, "a line with *stars* in it, and it is long enough to be the body")
    canvas.save()
    file = read("a.pdf", packed.getvalue(), "de")
    translations = {segment: segment.text.upper() for segment in file.segments}
    paragraphs = docx.Document(io.BytesIO(file.write(translations))).paragraphs
    assert (paragraphs[0].text, paragraphs[0].style.name, paragraphs[1].text[:6]) == (
        "THE TITLE",
        "Heading 1",
        "A LINE",
    )
    assert file.other_forms[".md"](translations).startswith(b"# THE TITLE\n\nA LINE WITH \\*STARS\\* IN IT")
    assert "layout" in file.notes[0]
