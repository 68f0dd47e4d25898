import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.files import PHRASES, read, translated
from translator.errors import InputError

TABLE = 'id,Name,Text\r\n007,Tom Miller,it is late\r\n\r\n\'8,"Ann","no, not ""now"""\r\n'


def test_without_a_choice_the_columns_of_prose_are_translated_and_all_are_named():
    assert translated("a.csv", TABLE) == TABLE.replace("it is late", "IT IS LATE").replace(
        'no, not ""now', 'NO, NOT ""NOW'
    )
    assert read("a.csv", TABLE).notes[0] == "Columns translated: Text. Left as they are: id, Name."


@pytest.mark.parametrize("column", ["name", " NAME ", "2"])
def test_a_column_is_chosen_by_name_or_number(column):
    assert translated("a.csv", TABLE, columns=[column]) == TABLE.replace("Tom Miller", "TOM MILLER").replace(
        "Ann", "ANN"
    )


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.csv", "id;text\n1,5;it is late\n2,5;it is late\n"),
        ("a.csv", "sep=|\nid|text\n1|it is late\n"),
        ("a.csv", "A title,\n,\nid,text\n1,it is late\n2,it is late"),
        ("a.csv", "id\ttext\r1\tit is late\r"),
        ("a.csv", "text\nit is late\n"),
        ("a.csv", "text\nit is late\n=T(is it)\n"),
        ("a.csv", "1,it is late.\n2,it is late.\n"),
        ("a.csv", ",text\n0,it is late\n1,it is late\n2,it is late\n"),
        ("a.tsv", 'id\ttext\n"1\tit is late\n'),
    ],
)
def test_tables_as_people_save_them(name, source):
    assert translated(name, source) == source.replace("it is late", "IT IS LATE")


@pytest.mark.parametrize(
    ("name", "translation", "cell"),
    [("a.csv", "=1+1", "'=1+1"), ("a.csv", "@a, b", '"\'@a, b"'), ("a.tsv", "-a\tb", "'-a b")],
)
def test_a_translation_becomes_neither_a_formula_nor_two_cells(name, translation, cell):
    head = "id,text\n-1," if name == "a.csv" else "id\ttext\n-1\t"
    assert translated(name, head + "it is late", lambda _: translation) == head + cell


def test_a_columns_number_is_not_looked_for_among_the_cells():
    assert translated("a.csv", "id,text\n1,one\n2,two\n", columns=["2"]) == "id,text\n1,ONE\n2,TWO\n"


def test_an_old_encoding_is_kept_if_it_serves_and_else_excel_is_told_of_the_new_one():
    source = "id;Text\n1;Die Tür ist zu groß für uns.\n".encode("cp1252")
    assert translated("a.csv", source, lambda _: "été") == "id;Text\n1;été\n".encode("cp1252")
    assert translated("a.csv", source, lambda _: "дверь") == "id;Text\n1;дверь\n".encode("utf-8-sig")


@pytest.mark.parametrize(
    ("source", "columns", "cause"),
    [
        (TABLE, ["Title"], "has no column 'Title'. It has: id, Name, Text"),
        ("id,name\n1,Tom\n", [], "no column of sentences.*id, name"),
        ("id,text\n1,it is\n2,it is, alas, late\n3,so it is", [], "4 cells on line 3"),
        ('id,text\n1,"it is late\n2,so it is', [], "quotation mark out of place on line 2"),
    ],
)
def test_what_is_ambiguous_is_refused_by_name(source, columns, cause):
    with pytest.raises(InputError, match=cause):
        read("a.csv", source, columns=columns)


CELLS = st.lists(PHRASES | st.sampled_from([",", ";", "\n"]), max_size=3).map(" ".join).map(str.lstrip)


@given(
    st.lists(st.tuples(CELLS, CELLS), max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_only_the_chosen_column_changes(rows, separator, quoting):
    csv.writer(written := io.StringIO(), delimiter=separator, quoting=quoting).writerows([("key", "text"), *rows])
    source = written.getvalue()
    assert translated("a.csv", source, str, columns=["text"]) == source
    output = translated("a.csv", source, str.upper, columns=["text"])
    assert list(csv.reader(io.StringIO(output, newline=""), delimiter=separator))[1:] == [
        [k, t.upper()] for k, t in rows
    ]
