import pytest

from translator.errors import InputError
from translator.evaluation.files.system_outputs import output_files
from translator.tables.uploads import Upload

DE_FR, FR_DE = ("de", "fr"), ("fr", "de")


def read(content, used):
    (file,) = output_files([Upload("a.txt", content)], [DE_FR])
    return file.outputs([mark == "x" for mark in used]).texts


@pytest.mark.parametrize(
    ("content", "used", "texts"),
    [
        (b"a\nb", "xx", ["a", "b"]),
        (b"\xef\xbb\xbfa\r\nb\r\n\r\n\r\n", "xx", ["a", "b"]),
        (b"a\rb\r", "xx", ["a", "b"]),
        ("a\u2028c\nb\n".encode("utf-16"), "xx", ["a\u2028c", "b"]),
        (b"a\n\n", "xx", ["a", ""]),
        (b"a\nb\nc\n", "x-x", ["a", "c"]),
        (b"a\nc\n", "x-x", ["a", "c"]),
        (b"\nb\n\n", "-xx", ["b", ""]),
    ],
)
def test_a_file_has_a_line_for_each_row_or_for_each_used_one(content, used, texts):
    assert read(content, used) == texts


@pytest.mark.parametrize(
    ("content", "used", "cause"),
    [
        (b"output\na\nb\n", "xx", "has 3 lines, and there are 2 sentences"),
        (b"a\n", "xx", "has 1 lines"),
        (b"a\nb\n\n", "-xx", "unclear whether"),
        (b"a\n#N/A\n", "xx", r"Line 2 of a\.txt"),
    ],
)
def test_a_file_that_may_be_misaligned_is_refused(content, used, cause):
    with pytest.raises(InputError, match=cause):
        read(content, used)


@pytest.mark.parametrize(
    ("name", "pairs", "system"),
    [
        ("gpt-4.1.txt", [DE_FR], "gpt-4.1"),
        ("my-mt.txt", [DE_FR], "my-mt"),
        ("deepl.de-fr.txt.gz", [FR_DE, DE_FR], "deepl"),
        ("de-fr_our_model.hyp", [FR_DE, DE_FR], "our_model"),
    ],
)
def test_the_name_gives_the_system_and_the_pair(name, pairs, system):
    (file,) = output_files([Upload(name, b"a")], pairs)
    assert (file.system, file.pair) == (system, DE_FR)


@pytest.mark.parametrize(
    ("names", "pairs", "cause"),
    [
        (["a.txt"], [DE_FR, FR_DE], "Which of de-fr, fr-de"),
        (["a_fr-de.txt"], [DE_FR], "is for fr-de"),
        (["a.txt", "a.de-fr.txt"], [DE_FR], "the same system"),
    ],
)
def test_a_doubtful_name_is_refused(names, pairs, cause):
    with pytest.raises(InputError, match=cause):
        output_files([Upload(name, b"a") for name in names], pairs)
