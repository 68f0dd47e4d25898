import io
import random
import re
from html import escape

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from tests.support.files import PHRASES, members, paragraphs_of, read, run, saved, translated, word_file
from tests.support.formats import legible
from translator.text.marks import MARK

BOLD, ITALIC, RAISED = "<w:b/>", "<w:i/>", '<w:vertAlign w:val="superscript"/>'
NOTE = '<w:r><w:footnoteReference w:id="2"/></w:r>'


def field(instruction, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{run(result)}{end}"


def link(inner):
    return f'<w:hyperlink w:anchor="top">{inner}</w:hyperlink>'


def body(content):
    return members(content)["word/document.xml"].decode()


def looks(content):
    """By another library's reading: each letter, whether it is bold or italic, and whether it is in a link."""
    return [
        [
            (char, bool(own.bold), bool(own.italic), hasattr(part, "runs"))
            for part in paragraph.iter_inner_content()
            for own in getattr(part, "runs", [part])
            for char in own.text
            if char != " "
        ]
        for paragraph in paragraphs_of(content)
    ]


@pytest.mark.parametrize(
    ("markup", "segments"),
    [
        (run("Press the ") + run("big red button ", BOLD) + run("now."), ["Press the <0>big red button</0> now."]),
        (run("Spl") + '<w:proofErr w:type="spellStart"/>' + run("it up", '<w:lang w:val="fr"/>'), ["Split up"]),
        (run("W", BOLD) + run("ords stay whole"), ["Words stay whole"]),
        (run("See ") + link(run("the page", ITALIC)) + run(".") + NOTE, ["See <0>the page</0>.<2/>"]),
        (run("Col") + "<w:del><w:r><w:delText>u</w:delText></w:r></w:del>" + run("or me"), ["Color<0/> me"]),
        (
            run("It has 5 m") + run("2", RAISED) + run(" of proof") + run("12", RAISED),
            ["It has 5 <word 0> of proof<1/>"],
        ),
        (run("We found it") + run("12", RAISED), ["We found it<0/>"]),
        (run("Thank you") + run("J", '<w:rFonts w:ascii="Wingdings"/>'), ["Thank you<0/>"]),
        (run("Plain text") + run("Hidden", "<w:vanish/>"), ["Plain text<0/>"]),
        (run("The 1") + run("st", RAISED) + run(" day"), ["The 1st day"]),
        (run("Page ") + field("PAGE", "3") + run(" ends"), ["Page <word 0> ends"]),
        (run("Read ") + field('HYPERLINK "a"', "the book"), ["Read <0>the book</0>"]),
        (run("Name") + "<w:r><w:tab/></w:r>" + run("date"), ["Name<border>date"]),
        (run("It goes") + "<w:r><w:br/></w:r>" + run("on here"), ["It goes <0/>on here"]),
        (run("Let ") + "<m:oMath><m:r><m:t>x</m:t></m:r></m:oMath>" + run(" grow"), ["Let <word 0> grow"]),
    ],
)
def test_a_sentence_is_whole_however_it_is_cut_into_runs(markup, segments):
    assert legible(read("a.docx", word_file(markup))) == segments


def test_styles_and_notes_follow_their_words():
    source = word_file(run("the ") + run("red", BOLD) + run(" car") + NOTE + run(" stops"))
    output = translated("a.docx", source, lambda t: "la voiture{2} {0}rouge{1} freine".format(*MARK.findall(t)))
    runs = [(own.text, bool(own.bold)) for own in paragraphs_of(output)[0].runs]
    assert runs == [("la voiture", False), ("", False), (" ", False), ("rouge", True), (" freine", False)]
    assert NOTE in body(output)


def test_headers_footers_tables_comments_boxes_and_descriptions_are_translated():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "in the header"
    document.sections[0].footer.paragraphs[0].text = "in the footer"
    document.add_table(1, 1).cell(0, 0).text = "in the table"
    document.add_comment(document.add_paragraph().add_run("in the body"), "in the comment", author="in nothing")
    everything = b"".join(members(translated("a.docx", saved(document))).values()).decode(errors="replace")
    assert re.findall(r"in (?:the \w+|nothing)", everything) == ["in nothing"]
    assert len(re.findall("IN THE", everything)) == 5

    box = f"<w:txbxContent><w:p>{run('inside')}</w:p></w:txbxContent>"
    box = f'<w:r><w:drawing><wp:docPr descr="a cat"/>{box}</w:drawing></w:r>'
    output = body(translated("a.docx", word_file(run("outside ") + box)))
    assert re.findall("(?i)a cat|inside|outside", output) == ["OUTSIDE", "A CAT", "INSIDE"]


def test_fields_and_deleted_text_stay_as_they_are_and_the_words_of_a_field_are_named():
    deleted = (
        '<w:del w:id="1"><w:r><w:rPr><w:lang w:val="en-GB"/></w:rPr><w:delText>old words</w:delText></w:r></w:del>'
    )
    moved = f'<w:moveFrom w:id="2">{run("moved words")}</w:moveFrom>'
    source = word_file(run("see ") + field("REF intro", "the introduction") + deleted + moved)
    output = body(translated("a.docx", source, target="de"))
    assert all(part in output for part in ("SEE", deleted, moved, "REF intro", ">the introduction<"))
    assert read("a.docx", source).notes == ["Left untranslated, in fields, which Word fills in: “the introduction”."]


def test_a_table_of_contents_is_translated_over_all_its_paragraphs():
    first, end = field("TOC", "First part").rsplit("<w:r>", 1)
    output = translated("a.docx", word_file(first, run("Second part") + f"<w:r>{end}", "After it"))
    assert [paragraph.text for paragraph in paragraphs_of(output)] == ["FIRST PART", "SECOND PART", "AFTER IT"]


def test_the_language_and_the_direction_become_the_targets_and_go_back():
    document = docx.Document()
    document.add_paragraph().add_run("hello").bold = True
    document.paragraphs[0].alignment = 1
    arabic = translated("a.docx", saved(document), {"hello": "مرحبا Tom"}, "ar")
    assert re.search(r'<w:lang [^>]*w:val="ar-EG"[^>]*w:bidi="ar-EG"', members(arabic)["word/styles.xml"].decode())
    assert '<w:pPr><w:bidi/><w:jc w:val="center"/>' in body(arabic)
    runs = [(own.text, own.font.rtl, own.font.cs_bold) for own in paragraphs_of(arabic)[0].runs]
    assert runs == [("مرحبا ", True, True), ("Tom", None, True)]
    german = translated("a.docx", arabic, lambda _: "hallo", "de")
    assert not re.search("<w:(bidi|rtl)", body(german))
    assert docx.Document(io.BytesIO(german)).styles.element.xpath("//w:docDefaults//w:lang/@w:val") == ["de-DE"]


RUNS = st.builds(lambda text, style: run(escape(text) + " ", style), PHRASES, st.sampled_from(["", BOLD, ITALIC]))
PIECES = RUNS | st.lists(RUNS, min_size=1, max_size=2).map("".join).map(link) | st.just(NOTE)
DOCUMENTS = st.lists(st.lists(PIECES, min_size=1, max_size=6).map("".join), min_size=1, max_size=3)


@given(DOCUMENTS)
def test_the_identity_gives_an_equal_document_and_so_does_writing_it_anew_twice(paragraphs):
    source = word_file(*paragraphs)
    assert members(translated("a.docx", source, str)) == members(source)
    twice = translated("a.docx", translated("a.docx", source, str.swapcase), str.swapcase)
    assert looks(twice) == looks(source)
    assert body(twice).count(NOTE) == body(source).count(NOTE)


@given(DOCUMENTS, st.integers(0, 1000))
def test_whatever_a_model_does_to_the_marks_the_document_is_well_formed_and_loses_none(paragraphs, seed):
    def garble(text):
        pieces = [*re.findall(rf"{MARK.pattern}|\S+?(?= |$)|.", text), *MARK.findall(text)[:1], "<\x01&"]
        random.Random(seed).shuffle(pieces)
        return "".join(pieces[2:])

    source = word_file(*paragraphs)
    output = body(translated("a.docx", source, garble))
    assert not etree.fromstring(output).findall(".//{*}hyperlink//{*}hyperlink")
    assert [output.count(part) for part in (NOTE, "<w:hyperlink")] == [
        body(source).count(p) for p in (NOTE, "<w:hyperlink")
    ]
