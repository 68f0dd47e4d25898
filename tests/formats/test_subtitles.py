import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.files import read, translated
from tests.support.formats import legible


def srt(*cues, pause=0):
    timed = ((n, n * (1 + pause), text) for n, text in enumerate(cues, start=1))
    return "".join(f"{n}\n00:00:{at:02},000 --> 00:00:{at:02},900\n{text}\n\n" for n, at, text in timed)


@pytest.mark.parametrize(
    ("cues", "segments"),
    [
        (["I went\nto the", "United States.", "It rained."], ["I went to the United States.", "It rained."]),
        (["<i>If you go...</i>", "<i>...take me.</i>"], ["If you go take me."]),
        (["- Where?\n- over there"], ["Where?", "over there"]),
        (["{\\an8}<b>Stop</b> it."], ["<0>Stop</0> it."]),
        (["Wait...", "No."], ["Wait...", "No."]),
        (["The end.\n\n2 more lines."], ["The end.", "2 more lines."]),
    ],
)
def test_what_is_translated_together(cues, segments):
    assert legible(read("a.srt", srt(*cues))) == segments


def test_a_long_pause_ends_a_sentence():
    assert legible(read("a.srt", srt("and then", "nothing", pause=9))) == ["and then", "nothing"]


@pytest.mark.parametrize(
    ("translation", "cues"),
    [
        ("Wenn du morgen gehst, dann nimm mich mit.", ["<i>Wenn du morgen\ngehst,</i>", "dann nimm mich mit."]),
        ("如果你走，就带上我。", ["<i>如果\n你走，</i>", "就带上我。"]),
        ("Mitnehmen!", ["<i>Mitnehmen!</i>", "Mitnehmen!"]),
    ],
)
def test_a_sentence_is_spread_over_its_cues_again_and_none_is_left_empty(translation, cues):
    assert translated("a.srt", srt("<i>If you go\ntomorrow,</i>", "then take me along."), lambda _: translation) == srt(
        *cues
    )


def test_styling_that_would_run_across_cues_is_closed_in_each():
    output = translated("a.srt", srt("aa <b>bb</b> cc", "dd ee ff"), lambda text: f"A {text[3]}B C D E{text[6]} F")
    assert output == srt("A <b>B C</b>", "<b>D E</b> F")


def test_webvtt_keeps_ids_settings_styles_and_notes():
    head = "WEBVTT\nLanguage: {}\n\nSTYLE\n::cue {{ color: red }}\n\nintro\n00:01.000 --> 00:02.000 align:start\n"
    tail = "\n\nNOTE This remark is for the editor\n\nouter\n00:03.000 --> 00:04.000\n♪\n"
    source = head.format("en") + "<v Tom>salt &amp; <00:01.500>pepper." + tail
    assert translated("a.vtt", source, target="de") == head.format("de") + "<v Tom>SALT &amp; <00:01.500>PEPPER." + tail
    assert "This remark is for the editor" in "".join(read("a.vtt", source).parsed.left)


LINES = st.lists(st.sampled_from(["one", "Two", "три", "<i>four</i>", "five.", "six,"]), min_size=1, max_size=4).map(
    " ".join
)


@given(st.lists(st.lists(LINES, min_size=1, max_size=2).map("\n".join), min_size=1, max_size=8), st.booleans())
def test_times_and_words_survive_any_cues(cues, is_crlf):
    source = srt(*cues).replace("\n", "\r\n" if is_crlf else "\n")
    assert translated("a.srt", source, str) == source
    before, after = (pysubs2.SSAFile.from_string(text, "srt") for text in (source, translated("a.srt", source)))
    assert [(cue.start, cue.end) for cue in after] == [(cue.start, cue.end) for cue in before]
    assert all(cue.plaintext.strip() for cue in after)
    assert " ".join(cue.plaintext for cue in after).split() == " ".join(cue.plaintext for cue in before).upper().split()
