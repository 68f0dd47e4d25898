from translator.evaluation.files.test_sets import from_uploads, read_test_set
from translator.tables.uploads import Upload

KNOWN = {"de", "fr", "en", "id"}


def test_a_table_keeps_its_further_columns():
    found = from_uploads([Upload("a.csv", b"id,de,fr,topic,empty\ns1,Hallo,Salut,x,\ns2,,Oui,y,")], KNOWN)
    assert (found.columns, found.notes) == ({"id": ["s1", "s2"], "topic": ["x", "y"]}, [])


def test_a_folder_keeps_its_further_aligned_files_and_names_the_rest(tmp_path):
    for name in ("de.txt", "fr.txt", "document_ids.txt", "README.txt"):
        (tmp_path / name).write_text("one\ntwo\n")
    others = {"short.txt": b"one\n", "empty.txt": b"", "logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0"}
    for name, content in others.items():
        (tmp_path / name).write_bytes(content)
    found = read_test_set(tmp_path, KNOWN)
    assert found.columns == {"document_ids": ["one", "two"]}
    assert "README.txt" in found.notes[0]
    assert "document_ids" not in found.notes[0]
