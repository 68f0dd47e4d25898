import io
import re

import openpyxl
import pptx
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.support.files import PHRASES, members, read, saved, translated, zipped


def deck(runs):
    presentation = pptx.Presentation()
    slide = presentation.slides.add_slide(presentation.slide_layouts[5])
    for text, is_bold in runs:
        own = slide.shapes.title.text_frame.paragraphs[0].add_run()
        own.text, own.font.bold = text, is_bold or None
    return presentation, slide


def title_of(content):
    return pptx.Presentation(io.BytesIO(content)).slides[0].shapes.title.text_frame.paragraphs[0]


def test_slides_with_their_notes_tables_and_charts():
    presentation, slide = deck([("the ", False), ("title", True)])
    slide.notes_slide.notes_text_frame.text = "the notes"
    slide.shapes.add_table(1, 1, 0, 0, 99, 99).table.cell(0, 0).text = "the cell"
    data = CategoryChartData()
    data.categories = ["the east"]
    data.add_series("the sales", [1.5])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 99, 99, data)
    output = translated("a.pptx", source := saved(presentation), target="he")
    slide = pptx.Presentation(io.BytesIO(output)).slides[0]
    title, table, chart = slide.shapes
    assert [(own.text, own.font.bold) for own in title_of(output).runs] == [("THE ", None), ("TITLE", True)]
    assert (slide.notes_slide.notes_text_frame.text, table.table.cell(0, 0).text) == ("THE NOTES", "THE CELL")
    plot = chart.chart.plots[0]
    assert (list(plot.categories), plot.series[0].name, plot.series[0].values) == (["THE EAST"], "THE SALES", (1.5,))
    assert (title.element.xpath(".//a:pPr/@rtl"), set(title.element.xpath(".//a:rPr/@lang"))) == (["1"], {"he-IL"})
    prompts, embedded = read("a.pptx", source).notes
    assert "Click to edit" in prompts
    assert "1 embedded file" in embedded


@settings(max_examples=10)
@given(st.lists(st.tuples(PHRASES.map("{} ".format), st.booleans()), min_size=1, max_size=5))
def test_a_deck_survives_the_identity_and_being_written_anew(runs):
    source = saved(deck(runs)[0])
    assert members(translated("a.pptx", source, str)) == members(source)
    changed = title_of(translated("a.pptx", source, str.swapcase)).runs
    letters = [(char.lower(), bool(own.font.bold)) for own in changed for char in own.text if char != " "]
    assert letters == [(char, is_bold) for text, is_bold in runs for char in text if char != " "]


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def sheet_of(content):
    return openpyxl.load_workbook(io.BytesIO(content), rich_text=True).active


def test_cells_comments_and_margins_are_translated_and_numbers_and_formulas_are_not():
    book = workbook(["a word", 1.5, "=B1*2", CellRichText("very ", TextBlock(InlineFont(b=True), "bold"))])
    book.active["A1"].comment = Comment("a comment", "someone")
    book.active.oddFooter.center.text = "page &P of salt && pepper"
    sheet = sheet_of(translated("a.xlsx", saved(book), target="ar"))
    assert [cell.value for cell in sheet[1][:3]] == ["A WORD", 1.5, "=B1*2"]
    assert [(str(run), getattr(run, "font", None) and run.font.b) for run in sheet["D1"].value][1] == ("BOLD", True)
    assert (sheet["A1"].comment.text, sheet.oddFooter.center.text) == ("A COMMENT", "PAGE &P OF SALT && PEPPER")
    assert (sheet.title, sheet.sheet_view.rightToLeft) == ("Sheet", True)


def test_a_translation_never_becomes_a_formula():
    cell = sheet_of(translated("a.xlsx", saved(workbook(["one plus one"])), lambda _: "=1+1"))["A1"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_what_formulas_and_lists_compare_with_is_left_and_named():
    book = workbook(["Done", "yes", "very urgent", "other words", '=COUNTIF(A:A,"<>done")+COUNTIF(C:C,"*urgent*")'])
    book.active.add_data_validation(DataValidation(type="list", formula1='"yes,no"', sqref="B1"))
    assert [c.value for c in sheet_of(translated("a.xlsx", saved(book)))[1][:4]] == [
        "Done",
        "yes",
        "very urgent",
        "OTHER WORDS",
    ]
    assert any("“Done”, “yes”, “very urgent”" in note for note in read("a.xlsx", saved(book)).notes)


def test_a_cell_that_names_a_sheet_for_a_formula_is_left():
    book = workbook(["Sheet", "=INDIRECT(A1&B2)"])
    assert sheet_of(translated("a.xlsx", saved(book)))["A1"].value == "Sheet"


def test_the_columns_of_a_table_keep_agreeing_with_their_cells_and_stay_distinct():
    book = workbook(["cost", "price", "amount"], [1, 2, 3], ["=SUM(Goods[amount])"])
    book.active.add_table(Table(displayName="Goods", ref="A1:C2"))
    sheet = sheet_of(translated("a.xlsx", saved(book), lambda _: "Preis"))
    assert [cell.value for cell in sheet[1]] == sheet.tables["Goods"].column_names == ["Preis", "Preis 2", "amount"]


def test_strings_in_the_sheet_itself_are_found():
    parts = members(saved(workbook([1])))
    cell = b'<c r="A1" t="inlineStr"><is><t>two_x000D_\nlines</t></is></c>'
    parts["xl/worksheets/sheet1.xml"] = re.sub(b"<c .*</c>", cell, parts["xl/worksheets/sheet1.xml"])
    assert b"TWO_x000D_\nLINES" in members(translated("a.xlsx", zipped(parts)))["xl/worksheets/sheet1.xml"]


@settings(max_examples=20)
@given(st.lists(st.lists(PHRASES | st.integers(0, 99), min_size=2, max_size=2), min_size=1, max_size=3))
def test_a_workbook_survives_the_identity_and_being_written_anew(rows):
    source = saved(workbook(*rows))
    assert members(translated("a.xlsx", source, str)) == members(source)
    wanted = [tuple(cell.upper() if isinstance(cell, str) else cell for cell in row) for row in rows]
    assert list(sheet_of(translated("a.xlsx", source, str.upper)).values) == wanted
