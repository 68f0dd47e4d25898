import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from translator.detection import Detector

CASES = [line.split("\t") for line in (Path(__file__).parent / "cases/detection.tsv").read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def detector():
    return Detector()


@pytest.mark.parametrize(("language", "text"), CASES)
def test_case(detector, language, text):
    assert (detector.detect(text).language or "-") == language


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Hello"),
        ("es", "Hola"),
        ("ru", "Я купил новый MacBook Air Pro Max"),
        ("de", "Das geht so:\n```\nprint('this is a long English string in the code')\n```"),
        ("en", "In Chinese, his name is written 小明."),
        ("en", "He said спасибо."),
        ("en", "My name is 田中太郎"),
        ("ru", "Купил Samsung Galaxy Ultra"),
        ("fr", "J'adore Game of Thrones"),
        ("ja", "東京駅"),
        (None, "¯\\_(ツ)_/¯"),
        ("cy", "Rydw i'n hoffi darllen llyfrau yn y nos."),
        ("mk", "Јас ќе одам на училиште утре."),
        ("af", "Ek wil graag môre saam met jou gaan stap."),
        ("bo", "ང་སློབ་གྲྭར་འགྲོ་གི་ཡིན།"),
        ("dv", "އަހަރެން ދަނީ ގެއަށް"),
    ],
)
def test_greetings_mixed_text_and_less_common_languages(detector, language, text):
    assert detector.detect(text).language == language


def test_the_held_out_half_is_right_and_calibrated(detector, test_data):
    lines = (test_data / "corpora/langid/short-sentences.tsv").read_text("utf-8").splitlines()
    by_language = {}
    for language, text in (line.split("\t") for line in lines):
        by_language.setdefault(language, []).append(text)
    results = [(language, detector.detect(text)) for language, texts in by_language.items() for text in texts[1::2]]
    accuracy = sum(language == found.language for language, found in results) / len(results)
    assert accuracy >= 0.98
    assert abs(sum(found.confidence for _, found in results) / len(results) - accuracy) < 0.03


@pytest.mark.parametrize(
    "text",
    [
        "Kei te haere mātou ki te kura āpōpō.",
        "איך װיל גײן אַהײם, װײַל איך בין זײער מיד.",
        "Ou te alu i le aoga taeao ma lo'u uso.",
        "Makemake au e hele i ke kahakai i kēia lā.",
    ],
    ids=["Maori", "Yiddish", "Samoan", "Hawaiian"],
)
def test_a_language_that_it_cannot_name_is_not_surely_taken_for_another(detector, text):
    assert not detector.detect(text).is_sure


def test_a_doubtful_text_has_runners_up(detector):
    found = detector.detect("Hallo")
    assert not found.is_sure
    assert len(found.alternatives) == 3


def test_only_a_clear_contradiction_counts(detector):
    assert detector.contradiction("Ich habe gestern einen Hund gekauft.", "fr").language == "de"
    assert detector.contradiction("Ich habe gestern einen Hund gekauft.", "de-AT") is None
    assert detector.contradiction("Ich habe gestern einen Hund gekauft.", "gsw") is None
    assert detector.contradiction("Hallo", "fr") is None


def test_another_process_gives_the_same_answer(detector):
    program = "from translator.detection import Detector; print(Detector().detect('Det er min bil'))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == str(
        detector.detect("Det er min bil")
    )


@given(st.text(max_size=40))
def test_any_text_gives_probabilities(detector, text):
    found = detector.detect(text)
    shares = [found.confidence, *(guess.confidence for guess in found.alternatives)]
    assert shares == sorted(shares, reverse=True)
    assert 0 <= sum(shares) <= 1.002


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("ceb", "Dili ko ganahan moadto sa merkado karon kay init kaayo."),
        ("tl", "Ayaw ko nga pumunta sa palengke ngayon dahil napakainit."),
        ("sco", "A dinnae ken whaur the fowk frae the toun are gaun tae bide."),
        ("en", "Tae Kwon Do is taught in the hall on Mondays, and everyone is welcome."),
        ("ti", "ኣነ ኣብ ገዛ እየ ዘለኹ ምስ ሓወይ"),
    ],
)
def test_a_language_that_no_detector_has_is_told_from_its_close_relative(detector, language, text):
    assert detector.detect(text).language == language
