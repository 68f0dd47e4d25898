import tracemalloc

import pytest

from translator.errors import InputError
from translator.tables.parallel import read_parallel
from translator.tables.reading import read_table
from translator.tables.rows import TableRows
from translator.tables.sources import LargeFile
from translator.tables.uploads import Upload


def score(cells):
    return len({"en", "de"} & set(cells))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('```csv\nen,de\nYes,"Ja,\ngern"\nNo,Nein\n```\n', [(3, ["Yes", "Ja,\ngern"]), (5, ["No", "Nein"])]),
        ('en;de\rYes;"Ja\ngern"\rNo;Nein\r', [(2, ["Yes", "Ja\ngern"]), (4, ["No", "Nein"])]),
        ("# Title\n" * 9 + "en\tde\nYes\tJa\rgern\n", [(11, ["Yes", "Ja\rgern"])]),
        ("\ufeffen\tde\nYes\tJa\n\ufeffen\tde\nNo\tNein\n", [(2, ["Yes", "Ja"]), (4, ["No", "Nein"])]),
    ],
    ids=["fenced", "old Mac", "long title", "joined"],
)
def test_a_file_on_disk_and_an_upload_give_the_same_rows(tmp_path, text, rows):
    (path := tmp_path / "a.csv").write_bytes(text.encode())
    assert list(TableRows(LargeFile(path), score)) == read_table(Upload("a.csv", text.encode()), score).rows == rows


def test_quoting_is_found_where_the_sample_ends_inside_a_cell():
    text = "en\tde\n" + "Yes\tJa\n" * 1_998 + 'No\t"Nein,\ndanke"\n'
    assert read_table(Upload("a.tsv", text.encode()), score).rows[-1] == (2_000, ["No", "Nein,\ndanke"])


def test_an_open_quotation_costs_one_line_and_no_memory(tmp_path):
    (path := tmp_path / "a.csv").write_text('en,de\n"Go,Geh\n' + f"{'Yes ' * 100},Ja\n" * 10_000)
    broken = []
    rows = TableRows(LargeFile(path), score, reject=lambda line, cause, _: broken.append((line, cause)))
    tracemalloc.start()
    try:
        count, peak = sum(1 for _ in rows), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (count, broken) == (10_000, [(2, "a quotation mark out of place")])
    assert peak < path.stat().st_size / 2


@pytest.mark.parametrize(
    ("text", "roles", "lines"),
    [
        ("we,wir\nit,es\n", ["source", "target"], [1, 2]),
        ("yes, sir;ja\nno;nein\n", ["source", "target"], [1, 2]),
        ("Terms, May\n\nen,de\nwe,wir\n", ["en", "de"], [4]),
        ("topic,note,en,de\npeople,x,we,wir\n", [None, None, "en", "de"], [2]),
    ],
)
def test_a_glossary_has_a_header_only_where_it_is_no_pair_of_terms(text, roles, lines):
    table, found = read_parallel(Upload("a.csv", text.encode()), 10)
    assert (found, [line for line, _ in table.rows]) == (roles, lines)


def test_a_term_with_a_nul_is_refused():
    with pytest.raises(InputError, match=r"Line 42 of a\.csv has a NUL"):
        read_parallel(Upload("a.csv", b"en,de\n" + b"we,wir\n" * 40 + b"no\0,nein\n"), 100)
