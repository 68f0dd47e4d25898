"""Files and folders, from Python and the command line."""

import io
import json
from pathlib import Path

import openpyxl
import pytest

from tests.support.files import paragraphs_of, run, word_file
from tests.support.models import ANSWER, BRIDGED, DIRECT, QUESTION
from translator.errors import InputError, StorageError
from translator.translation.review_table import review_table

STARTER = {"TRANSLATOR_MODEL_SOURCE": "starter"}
CUES = f"1\n00:00:01,000 --> 00:00:02,000\n{QUESTION}\n"


def texts_of(path):
    return [paragraph.text for paragraph in paragraphs_of(path.read_bytes())]


@pytest.fixture
def letter(tmp_path):
    (path := tmp_path / "Grüße.docx").write_bytes(word_file(QUESTION, run(ANSWER[:6]) + run(ANSWER[6:]), QUESTION))
    return path


@pytest.mark.parametrize(("route", "wanted"), [("direct", DIRECT), ("bridged", BRIDGED)])
def test_a_word_file_comes_back_by_either_route(learnt, letter, route, wanted):
    saved = learnt.translate_file(letter, "fr", route=route)
    assert (saved.output.name, saved.comparison.source.language) == ("Grüße.fr.docx", "de")
    assert texts_of(saved.output) == [*wanted, wanted[0]]


def test_a_repeated_segment_is_translated_once_and_targets_share_the_english(starter, tmp_path, searched):
    def searches(copies, targets):
        searched.clear()
        (path := tmp_path / "a.docx").write_bytes(word_file(*[ANSWER] * copies))
        starter.translate_files(path, targets, "de", output=tmp_path / "out/", route="bridged")
        return len(searched)

    (tmp_path / "out").mkdir()
    assert [searches(1, ["fr"]), searches(30, ["fr"]), searches(1, ["fr", "es", "cs"])] == [2, 2, 4]


def test_an_output_is_replaced_only_if_it_is_named_and_only_by_a_whole_file(learnt, letter, monkeypatch):
    (output := letter.with_name("Grüße.fr.docx")).write_bytes(b"edited")
    with pytest.raises(InputError, match="exists"):
        learnt.translate_file(letter, "fr")

    def fill_the_disk(path, content):
        path.touch()
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(StorageError, match="No space"):  # noqa: PT012
        patch.setattr(Path, "write_bytes", fill_the_disk)
        learnt.translate_file(letter, "fr", output=output)
    assert (output.read_bytes(), set(letter.parent.iterdir())) == (b"edited", {letter, output})
    learnt.translate_file(letter, "fr", output=output)
    assert texts_of(output)[0] in (DIRECT[0], BRIDGED[0])


def test_the_input_is_never_replaced_under_any_name(learnt, letter):
    (link := letter.with_name("link.docx")).symlink_to(letter)
    for output in (letter, link):
        with pytest.raises(InputError, match="is the input"):
            learnt.translate_file(letter, "fr", output=output)
    with pytest.raises(InputError, match="is the input"):
        learnt.translate_files(letter.parent, "fr", output=letter.parent)
    with pytest.raises(InputError, match=r"as \.docx only"):
        learnt.translate_file(letter, "fr", output=letter.with_suffix(".pdf"))


def test_a_file_in_the_target_language_comes_back_as_it_is(learnt, letter):
    saved = learnt.translate_file(letter, "de")
    assert (saved.output.read_bytes(), "already in German" in saved.notes[0]) == (letter.read_bytes(), True)


def test_a_translation_that_the_format_cannot_take_is_named(learnt):
    translated = learnt.translate_content("a.json", json.dumps([ANSWER]).encode(), "fr", "de", route="direct")
    (segment,) = translated.source.parsed.segments
    assert translated.notes == ()
    segment.accepts = lambda translation: False
    assert (json.loads(translated.write()), ANSWER in translated.notes[0]) == ([ANSWER], True)


def test_the_table_for_review_holds_text_only(starter):
    translated = starter.translate_content("a.txt", b"=Hallo, wie geht es dir?", "fr", "de", route="bridged")
    table = review_table(translated.source.text, {"Via English": translated.translation})
    head, row = openpyxl.load_workbook(io.BytesIO(table)).active.rows
    assert [cell.value for cell in head] == ["German", "Via English", "English in between", "Warnings"]
    assert (row[0].value, row[0].data_type) == ("=Hallo, wie geht es dir?", "s")


def test_a_folder_gives_a_folder_for_each_target_and_one_bad_file_stops_no_other(command, letter, tmp_path):
    (folder := tmp_path / "in" / "deep").mkdir(parents=True)
    letter.rename(folder / "a.docx")
    files = {"b.srt": CUES, "c.png": "a picture", "d.docx": "damaged", "e.pot": 'msgid "Ja."\nmsgstr ""', ".f.txt": ""}
    (folder / "circle").symlink_to(folder.parent)
    for name, content in files.items():
        (folder.parent / name).write_text(content)
    arguments = "--from", "de", "--to", "fr", "--to", "Spanish", "-i", folder.parent, "-o", tmp_path / "out"
    result = command("translate", *arguments, **STARTER)
    written = sorted(str(path.relative_to(tmp_path / "out")) for path in (tmp_path / "out").rglob("*.*"))
    assert written == [f"{to}/{name}" for to in ("es", "fr") for name in ("b.srt", "c.png", "deep/a.docx", "e.po")]
    assert texts_of(tmp_path / "out/es/deep/a.docx") != texts_of(tmp_path / "out/fr/deep/a.docx")
    assert result.returncode == 2
    assert all(words in result.stderr for words in ("d.docx is plain text", "“c.png”", "2 of 10 files"))


def test_without_an_output_a_file_of_text_goes_into_the_pipe_in_its_format(command, tmp_path):
    (path := tmp_path / "a.srt").write_text(CUES)
    lines = command("translate", "--to", "fr", "-i", path, **STARTER).stdout.splitlines()
    assert (lines[:2], len(lines), QUESTION in lines) == (CUES.splitlines()[:2], 3, False)


def test_standard_input_is_read_as_its_outputs_name_says(command, tmp_path):
    for _ in range(2):
        command("translate", "--to", "fr", "-o", output := tmp_path / "text.srt", stdin=CUES.encode(), **STARTER)
        assert output.read_text().startswith(CUES[:32])
    assert QUESTION not in output.read_text()
    (text := tmp_path / "a.txt").write_text(QUESTION)
    assert "as .txt only" in command("translate", "--to", "fr", "-i", text, "-o", tmp_path / "a.po").stderr


def test_a_target_that_fails_stops_no_other(command):
    result = command("translate", "--to", "ja", "--to", "fr", "--json", QUESTION, **STARTER)
    assert (json.loads(result.stdout)["target"], result.returncode, "Japanese" in result.stderr) == ("fr", 2, True)


def test_a_text_goes_into_every_target_and_any_encoding_is_read(command):
    text = "Die Tür ist zu groß für uns."
    result = command("translate", "--to", "de", "--to", "fr", "--json", stdin=text.encode("cp1252"), **STARTER)
    german, french = map(json.loads, result.stdout.splitlines())
    assert (german["text"], french["target"]) == (text, "fr")
