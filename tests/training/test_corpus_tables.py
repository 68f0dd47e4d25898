import pytest
from openpyxl import Workbook

from translator.errors import InputError
from translator.training.alignment import open_readers

KNOWN = {"en", "de", "it", "es"}
PAIRS = [["The door is too big, sir.", "Die Tür ist zu groß, mein Herr."], ["I am tired.", "Ich bin müde."]]


def lines(separator):
    return "".join(separator.join(pair) + "\r\n" for pair in PAIRS)


def read(path, content=None):
    if content:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    (reader,) = open_readers([path], KNOWN)
    assert reader.languages == ["en", "de"]
    return list(reader), reader.report


@pytest.mark.parametrize(
    ("name", "content", "note"),
    [
        ("a.csv", f"English;German\r\n{lines(';')}".encode("cp1252"), None),
        ("en-de.csv", lines(";").encode("cp1252"), None),
        ("a.txt", ("en\tde\r\n" + lines("\t")).encode("utf-16"), None),
        ("a.csv", f"Exported;May\n;\nen;de\n{lines(';')}", "Left out 1 row(s) above the header."),
        ("a.csv", f"en;de\n{lines(';')}en;de\n", "Row 4 is the header again, and left out."),
        ("a.csv", f"en;de\nSource;Target\n{lines(';')}", "Took row 2 for a part of the header."),
        (
            "a.csv",
            "en;de;Klingonisch?\n" + lines(";").replace("\r", ";x\r"),
            "Left out the column 'Klingonisch?', which is no language of any model.",
        ),
    ],
    ids=["plain CSV", "no header", "Unicode text", "title", "joined", "two headers", "other column"],
)
def test_a_table_as_excel_saves_it_and_what_is_left_out(tmp_path, name, content, note):
    rows, report = read(tmp_path / name, content)
    assert (rows, report.malformed, report.notes) == (PAIRS, 0, [note] * bool(note))


@pytest.mark.parametrize(("name", "head"), [("a.xlsx", [["My corpus"], ["en", "de"]]), ("en-de.xlsx", [[], []])])
def test_a_workbook_is_read_as_shown_past_a_gap_and_a_far_cell(tmp_path, name, head):
    sheet = (book := Workbook()).active
    for row in (*head, *PAIRS, ["Yes.", "Ja."]):
        sheet.append(row)
    sheet["XFD5"], sheet["A9000"], sheet["B9000"] = "x", 0.25, "25 %"
    sheet["A9000"].number_format = "0%"
    book.save(tmp_path / name)
    rows, report = read(tmp_path)
    assert rows == [*PAIRS, ["25%", "25 %"]]
    assert report.examples == ["line 5: a value far to the right of the table, in the cell XFD5"]


def test_a_stray_quotation_mark_is_a_malformed_row(tmp_path):
    rows, report = read(tmp_path / "a.csv", f'en;de\n"Go;Geh\n{lines(";")}"No" he said;Nein\n{lines(";")}')
    assert rows == PAIRS * 2
    assert [example.split(": ")[:2] for example in report.examples] == [
        [f"line {line}", "a quotation mark out of place"] for line in (2, 5)
    ]


def test_what_a_folder_holds_besides_corpora_is_named(tmp_path):
    for name in ("corpus.en", "corpus.de", "corpus.franz", "~$open.xlsx", "alignment.json"):
        (tmp_path / name).write_text("Hallo\n")
    (reader,) = open_readers([tmp_path], KNOWN)
    assert reader.report.describe().endswith("since not named like en-de.tsv or corpus.de: corpus.franz.")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("words.tsv", "we\twir\nit\tes\nyou\tdu\n", "are unclear"),
        ("en-de.xls", b"\xd0\xcf", "Save it as xlsx"),
        ("en-de.xlsx", "Yes.\tJa.", "no xlsx"),
        ("en-de.txt", (lines("\t") * 9).encode("utf-16")[:-1], "cut short"),
    ],
    ids=["words like codes", "xls", "no workbook", "half a letter"],
)
def test_a_doubtful_table_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name, content)
