import io
import zipfile

import pytest
from lxml import etree

from tests.support.files import members, open_document, read, run, translated, word_file, zipped
from translator.errors import InputError
from translator.formats import archive, kinds

WORD = word_file("Some words")
COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)


def with_document(xml):
    return zipped(members(WORD) | {"word/document.xml": xml})


REFUSED = [
    ("a.doc", COMPOUND, r"a \.doc file, which cannot be read\. Save it as \.docx"),
    ("a.docx", COMPOUND, "an old Office file"),
    ("a.xlsx", COMPOUND + "EncryptedPackage".encode("utf-16-le"), "has a password"),
    ("a.odt", zipped(members(open_document("text", "")) | {"META-INF/manifest.xml": "<encryption-data/>"}), "password"),
    ("a.docx", WORD[:-40], "damaged or cut short"),
    ("a.docx", WORD[:70] + bytes(30) + WORD[100:], "damaged"),
    ("a.docx", with_document("<w:document>"), "not well-formed"),
    ("a.docx", with_document('<!DOCTYPE d [<!ENTITY e SYSTEM "a.txt">]><d>&e;</d>'), "entities"),
    ("a.docx", b"", "is empty"),
    ("a.docx", b"Dear Tom", r"is plain text, and no \.docx"),
    ("a.xlsx", b"<html><table>", "is a web page"),
    ("a.docx", b"%PDF-1.7", "is a PDF"),
    ("a.pptx", WORD, r"is a \.docx file"),
    ("a.epub", zipped({"a.txt": ""}), "is a zip archive"),
    ("a.txt", WORD, "is a zip archive"),
    ("a.csv", b"\x89PNG\r\n", "is a picture"),
    ("a.srt", b"Dear Tom", "has no cues"),
    ("a.pdf", b"%PDF-1.7 and no more", "damaged"),
    ("a.yml", b"a: b", "keys would be translated too"),
    ("a.txt", "Die Tür ist schön.\n".encode() * 9 + b"Gr\xfcn", "UTF-8 text, but is damaged or cut short on line 10"),
    ("a.exe", b"", "of a kind that cannot be read"),
]


@pytest.mark.parametrize(("name", "content", "cause"), REFUSED, ids=[f"{name} {cause}" for name, _, cause in REFUSED])
def test_a_refusal_names_the_file_and_the_cause(name, content, cause):
    with pytest.raises(InputError, match=f"^{name} .*{cause}"):
        read(name, content)


def test_a_file_past_a_limit_is_refused_before_it_is_unpacked(monkeypatch):
    with pytest.raises(InputError, match="over 50 MB"):
        read("a.txt", bytes(kinds.MOST_BYTES + 1))
    large = word_file(run("word ") * 100)
    monkeypatch.setattr(archive, "MOST_MARKUP", 5_000)
    with pytest.raises(InputError, match="of text and markup"):
        read("a.docx", large)
    monkeypatch.setattr(archive, "MOST_UNPACKED", 5_000)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(InputError, match="unpacks to over"):
        read("a.docx", large)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1251", "koi8-r"])
def test_text_keeps_its_encoding(encoding):
    text = "Сегодня хорошая погода, и мы идём гулять в парк.\r\n"
    assert translated("A.TXT", text.encode(encoding)) == text.upper().encode(encoding)


def test_control_codes_do_not_make_a_text_binary():
    assert translated("a.txt", "so \x1b[1mbig\x1a", str) == "so \x1b[1mbig\x1a"


def test_real_documents_survive_the_identity_and_stay_well_formed_in_any_direction(test_data):
    paths = [path for path in (test_data / "documents").iterdir() if path.suffix != ".pdf"]
    assert len(paths) > 25
    for path in paths:
        source = path.read_bytes()
        if not zipfile.is_zipfile(io.BytesIO(source)):
            is_filled_in = path.suffix in (".po", ".pot", ".xlf")
            assert is_filled_in or translated(path.name, source, str) == source, path
            continue
        assert members(translated(path.name, source, str)) == members(source), path
        for name, content in members(translated(path.name, source, target="ar")).items():
            if name.endswith((".xml", ".xhtml", ".opf", ".ncx")) and content:
                etree.fromstring(content)
            elif not name.endswith(".rels"):
                assert content == members(source)[name], (path, name)
