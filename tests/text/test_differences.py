import pytest
from hypothesis import given
from hypothesis import strategies as st

from translator.text.differences import mark_differences


@pytest.mark.parametrize(
    ("left", "right", "marks"),
    [
        ("Je suis fatigué.", "Je suis fatiguée.", (["fatigué"], ["fatiguée"])),
        ("Où est le bus ?", "Où se trouve le bus?", (["est"], ["se trouve"])),
        ("我是学生。", "我是老师。", (["学生"], ["老师"])),
        ("彼はPythonが好き", "彼女はPythonが好き", ([], ["女"])),
        ("ฉันกินข้าว", "ฉันกินน้ำ", (["ข้าว"], ["น้ำ"])),
        ("मैं थका हूँ", "मैं थकी हूँ", (["थका"], ["थकी"])),
        ("أنا متعب", "أنا متعبة", (["متعب"], ["متعبة"])),
    ],
)
def test_marks_words_or_characters(left, right, marks):
    assert tuple([run.text for run in runs if run.differs] for runs in mark_differences(left, right)) == marks


@given(st.text(), st.text())
def test_runs_give_the_texts_back_and_agree_outside_the_marks(left, right):
    marked = mark_differences(left, right)
    assert tuple("".join(run.text for run in runs) for runs in marked) == (left, right)
    shared = ["".join("".join(run.text for run in runs if not run.differs).split()) for runs in marked]
    assert shared[0] == shared[1]
