import csv
import gzip
import io
from datetime import datetime, time

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from translator.errors import InputError
from translator.evaluation.files.sentences import read_sentences
from translator.evaluation.files.test_sets import from_uploads, read_test_set
from translator.tables.uploads import MAX_BYTES, MAX_ROWS, Upload, read_upload

ROWS = [("Ja, gern.", "Oui, volontiers."), ('Er sagte "nein".', "Il a dit « non »."), ("NA", "007")]
KNOWN = {"de", "fr", "en", "id", "pt"}


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-8-sig"])
def test_a_file_is_read_in_its_own_encoding(encoding):
    text = "source;reference\nDie Tür kostet 5 €.;Le cœur a été réparé.\n"
    assert Upload("a.csv", text.encode(encoding)).text() == text


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as writer:
        for name, rows in sheets.items():
            pd.DataFrame(dict(enumerate(row)) for row in rows).to_excel(
                writer, sheet_name=name, header=False, index=False
            )
    return content.getvalue()


def read(name, content, **columns):
    file = read_sentences(
        Upload(name, content if isinstance(content, bytes) else content.encode()), "de", "fr", **columns
    )
    names = filter(None, (file.source_column, file.reference_column))
    return list(zip(*map(file.texts, names), strict=True))


HEADED = [("source", "reference"), *ROWS]
RAW = "\n".join(map("\t".join, HEADED))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", delimited(HEADED)),
        ("a.CSV", "\ufeffsep=;\r\n" + delimited(HEADED, delimiter=";")),
        ("a.csv", delimited(HEADED, delimiter="|", lineterminator="\r")),
        ("a.csv", "Deutsch, Stand 2026\n\n" + delimited([(" Source ", "REFERENCE"), (), *ROWS, ("", "")])),
        ("a.csv", delimited([("", "French", "German", ""), *((i, b, a, "") for i, (a, b) in enumerate(ROWS))])),
        ("a.csv", delimited([("sentence", "de", "fr"), *((i, *row) for i, row in enumerate(ROWS))])),
        ("a.csv", delimited([*HEADED[:2], HEADED[0], *HEADED[2:]], lineterminator="\r\r\n")),
        ("a.csv", delimited([("ref", "de", "fr"), *((f"A{i}", *row) for i, row in enumerate(ROWS))])),
        ("a.tsv", RAW),
        ("a.txt", RAW),
        ("a.txt", delimited(HEADED)),
        ("a.tsv", delimited(HEADED, delimiter="\t")),
        ("a.tsv", delimited(HEADED, delimiter="\t", quoting=csv.QUOTE_ALL)),
        ("a.xlsx", workbook(notes=[["Made in May"]], data=[["My study"], [], *HEADED, []])),
    ],
    ids=lambda value: value if len(value) < 8 else "",
)
def test_a_table_reads_the_same_however_it_was_saved(name, content):
    assert read(name, content) == ROWS


@pytest.mark.parametrize(
    "rows",
    [
        [('"Komm her!"', '"Viens !"')],
        [('"Komm', "a"), ('her!"', "b")],
        [('"Ja, Tom."', "a"), ("Nein, Tom.", "b")],
        [('"Ja", sagte er.', '"Oui'), ("b", "c")],
    ],
)
def test_quotation_marks_in_a_plain_tsv_are_text(rows):
    assert read("a.tsv", "\n".join(map("\t".join, [HEADED[0], *rows]))) == rows


sentences = st.text('ab ,;|"\n\t=ü', min_size=1, max_size=8).map(str.strip).filter(bool)


@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=4), st.sampled_from(",;|"))
def test_any_written_csv_reads_back(rows, separator):
    assert read("a.csv", delimited([HEADED[0], *rows], delimiter=separator)) == rows


def test_a_text_file_is_one_sentence_a_line():
    lines = ["Text, der so beginnt; wirklich.", '"Ja, gern."', "Text", "Eins\u2028zwei"]
    assert read("a.txt", "\r\n\r\n".join(lines)) == [(line,) for line in lines]
    assert read("news.de", "source\nHallo.\n") == [("Hallo.",)]
    assert read("a.csv", "source\nJa, gern.\n") == read("a.csv", 'source\n"Ja, gern."\n') == [("Ja, gern.",)]


def test_one_column_from_a_spreadsheet_loses_its_wrapping():
    sources = [(source,) for source, _ in ROWS]
    assert read("a.txt", delimited(sources)) == sources
    assert read("a.csv", 'source\n"Ja, gern."\n"Gut."') == [("Ja, gern.",), ("Gut.",)]
    assert read("a.xlsx", workbook(one=[["source"], ["Ja._x000D_\nNein."]])) == [("Ja.\r\nNein.",)]


@pytest.mark.parametrize(
    "head",
    [
        [("Allemand", "Französisch")],
        [("Source (DE)", "Reference [French]")],
        [("German", "French"), ("Source", "Reference")],
        [("Languages:", "de", "fr"), (), ("source", "ref")],
    ],
)
def test_headers_as_people_write_them(head):
    assert read("a.xlsx", workbook(one=[*head, *ROWS])) == read("a.csv", delimited([*head, *ROWS])) == ROWS


def test_a_text_that_looks_like_a_header_stays_and_a_repeated_header_is_named():
    assert read("a.txt", "Original\nJa.") == [("Original",), ("Ja.",)]
    assert read("a.csv", "Text\nJa.\nText") == [("Ja.",), ("Text",)]
    assert read("a.csv", "de,fr\nQuelle,Source") == [("Quelle", "Source")]
    joined = read_sentences(Upload("a.csv", b"de,fr\nJa,Oui\nde,fr\nNein,Non"), "de", "fr")
    assert (len(joined.table.rows), joined.table.notes) == (2, ["Row 3 is the header again, and left out."])


def test_a_sheet_is_read_as_it_shows_past_any_gap_and_names_its_hidden_rows():
    shown = {
        "25%": (0.25, "0%"),
        "1,234.50 €": (1234.5, "#,##0.00\\ [$€-407];[Red]-0"),
        "007": (7, "000"),
        "0.3": (0.1 + 0.2, "General"),
        "01.03.2026 14:05": (datetime(2026, 3, 1, 14, 5), "DD.MM.YYYY hh:mm"),
        "March 1, 2026": (datetime(2026, 3, 1), "mmmm d, yyyy"),
        "2:05 PM": (time(14, 5), "h:mm AM/PM"),
    }
    sheet = (book := Workbook()).active
    sheet["A1"], sheet["A2"], sheet.row_dimensions[2].hidden = "source", "Ja.", True
    for row, (value, form) in enumerate(shown.values(), start=70_000):
        sheet.cell(row, 1, value).number_format = form
    book.save(content := io.BytesIO())
    table = read_sentences(Upload("a.xlsx", content.getvalue()), "de", "fr").table
    assert [" ".join(text.split()) for text in table.column("source")] == ["Ja.", *shown]
    assert table.notes == ["Row 2 is hidden in the sheet, and read all the same."]
    sheet["XFD2"] = "x"
    book.save(content := io.BytesIO())
    with pytest.raises(InputError, match="the cell XFD2"):
        read("a.xlsx", content.getvalue())


def test_columns_can_be_named():
    assert read("a.csv", "Source (DE),x\nHallo,1", source_column="Source (DE)") == [("Hallo",)]
    assert read("a.csv", "x,Mein Satz,y\n1,Hallo,Salut", source_column="mein satz", reference_column="Y") == [
        ("Hallo", "Salut")
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "Hallo,Salut\nJa,Oui", "No column is named 'source': a.csv begins with 'Hallo,Salut'"),
        ("a.csv", "Title\nsource,reference\n\nJa, gern.,Oui", "Line 4 of a.csv has 3 cells"),
        ("a.csv", 'source,reference\na,b\n"Ja,Oui\nc,d', "Line 3 of a.csv has a quotation mark"),
        ("a.csv", "source,reference\n,Oui\nJa,Oui", "Line 2 of a.csv has nothing in column 'source'"),
        ("a.csv", "source,x,X\na,b,c", "two columns named 'X'"),
        ("a.csv", "de,German\na,b", "either 'de' or 'German'"),
        ("a.csv", "de,fr,source\nJa,Oui,Tatoeba", "either 'de' or 'source'"),
        ("a.csv", "Satz,source\nJa.,Web\nNein.,Web\nGut.,Web", "where the sentences are from"),
        ("a.csv", "sentence,Satz\n1,Ja", "holds no sentences"),
        ("a.jsonl", '{"source": "Ja"}', "Save it as xlsx"),
        ("a.csv", "source,reference\n", "no rows"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0", "a.csv is no text file"),
        ("a.txt", "Hallo\tSalut", "Line 1 of a.txt has a tab"),
        ("a.csv", "source\n" + "Ja, gern.\n" * 40 + "Nein.\0\n", "Line 42 of a.csv has a NUL"),
        ("a.txt", "x" * 5_001, "5,001 characters"),
        ("a.txt", "Ja.\n" * (MAX_ROWS + 1), "over 50,000 rows"),
        ("a.csv", "source\n" + "Ja.\n" * (MAX_ROWS + 1), "over 50,000 rows"),
        ("a.xlsx", b"source", "no xlsx"),
        ("a.xlsx", workbook(one=HEADED, two=HEADED), r"several sheets \(one, two\)"),
        ("a.xlsx", workbook(one=[["source"], ["#NAME?"]]), "Line 2 of a.xlsx has a formula's error"),
        ("a.xls", b"\xd0\xcf", "Save it as xlsx"),
    ],
    ids=lambda value: value if len(value) < 8 else "",
)
def test_a_doubtful_file_is_refused_with_its_cause(name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content)


def test_the_limits_are_inclusive_and_hold_for_unpacked_size():
    assert len(read("a.csv", "source\n" + "Ja.\n" * MAX_ROWS)) == MAX_ROWS
    for name, content in (("a.txt", b"x" * (MAX_BYTES + 1)), ("a.txt.gz", gzip.compress(b"x" * (MAX_BYTES + 1)))):
        with pytest.raises(InputError, match="over 20 MB"):
            read_upload(name, io.BytesIO(content))


def test_a_test_set_is_told_from_its_other_columns():
    found = from_uploads([Upload("a.csv", b"Test set\nid;German;fra;topic\ns1;Hallo;Salut;x\ns2;;Oui;y")], KNOWN)
    assert found.texts == {"de": ["Hallo", ""], "fr": ["Salut", "Oui"]}
    assert len(found.notes) == 1
    with pytest.raises(InputError, match=r"Line 2 .* which language is missing"):
        from_uploads([Upload("a.tsv", b"de\ten\tfr\nTag\tBonjour")], KNOWN)


def test_a_folder_of_aligned_files(tmp_path):
    names = {"de.txt": "de", "newstest.fr": "fr", "eng_Latn.devtest": "en", "test_pt.txt": "pt"}
    for name in (*names, "document_ids.txt", "LICENSE.md"):
        (tmp_path / name).write_text(f"{name}\n\nx\x0by\n")
    assert read_test_set(tmp_path, KNOWN).texts == {code: [name, "", "x\x0by"] for name, code in names.items()}
    assert "LICENSE.md" in read_test_set(tmp_path, KNOWN).notes[0]
    (tmp_path / "de.txt").write_text("one\ntwo\n")
    with pytest.raises(InputError, match=r"de\.txt has 2 lines, and .* has 3"):
        read_test_set(tmp_path, KNOWN)
