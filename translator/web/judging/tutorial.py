"""The practice before ESA and MQM: its texts, which a model wrote, and their right answers."""

from dataclasses import dataclass

from translator.evaluation.assessments import OMISSION
from translator.evaluation.records import Protocol, Span


@dataclass(frozen=True)
class Hints:
    """For the first thing that is wrong in an answer."""

    score: str
    place: str = ""
    category: str = ""
    severity: str = ""
    extra: str = "There is only one error here. Remove the other marks."


@dataclass(frozen=True)
class Step:
    lesson: str
    source: str
    translation: str
    error: Span | None
    scores: tuple[int, int] | None  # The lowest and the highest that pass.
    hints: Hints


def steps(protocol: Protocol) -> list[Step]:
    if protocol == "pairwise":
        return []
    return [step(is_mqm=protocol == "mqm") for step in (_wrong_word, _slip, _omission, _no_error)]


def _wrong_word(*, is_mqm: bool) -> Step:
    translation = "The museum is open on Mondays."
    return Step(
        "For practice, both texts are in English. One word of the translation changes the meaning. Mark it as major"
        + (", with the category that fits." if is_mqm else ", then score the whole translation."),
        "The museum is closed on Mondays.",
        translation,
        Span(*_place("open", translation), "major", "Accuracy/Mistranslation" if is_mqm else ""),
        None if is_mqm else (0, 60),
        Hints(
            place="The original says “closed”. Mark just the word that says otherwise.",
            category="The word says something other than the original does: that is a mistranslation.",
            severity="A reader would come on the wrong day. An error that misleads is major.",
            score="The main point is lost, so the score should be 60 or less.",
        ),
    )


def _slip(*, is_mqm: bool) -> Step:
    translation = "My sister have two children and a dog."
    return Step(
        "Some errors leave the meaning clear. Find this one, and decide how much it matters.",
        "My sister has two children and a dog.",
        translation,
        Span(*_place("have", translation), "minor", "Fluency/Grammar" if is_mqm else ""),
        None if is_mqm else (60, 99),
        Hints(
            place="Look at the verb, and mark just that.",
            category="The verb does not agree with its subject: that is grammar.",
            severity="Nobody would misunderstand the sentence, so the error is minor.",
            score="All the meaning is there, with one slip. Score it 60 or more, but below 100.",
        ),
    )


def _omission(*, is_mqm: bool) -> Step:
    source = "Take one tablet a day, but never with alcohol."
    how = "mark the lost words in the original" if is_mqm else "choose “Something is missing”"
    return Step(
        f"What a translation leaves out cannot be marked in it. Instead, {how}.",
        source,
        "Take one tablet a day.",
        Span(*_place("but never with alcohol", source), "major", OMISSION, in_source=True)
        if is_mqm
        else Span(None, None, "major"),
        None if is_mqm else (0, 66),
        Hints(
            place=f"The warning about alcohol is gone: {how}.",
            category="The original is sound. The translation leaves words out: that is an omission.",
            severity="Without the warning a reader could come to harm, so the error is major.",
            score="Half of the message is lost, so the score should be 66 or less.",
        ),
    )


def _no_error(*, is_mqm: bool) -> Step:
    how = "tick “No error”" if is_mqm else "mark nothing, and give a high score"
    return Step(
        f"Other words are not an error. Where a translation is right, {how}.",
        "We are sorry that the train was late.",
        "We apologise for the delay to the train.",
        None,
        None if is_mqm else (80, 100),
        Hints(
            extra=f"This says the same in other words. Remove any marks, then {how}.",
            score="Nothing is wrong here, so the score should be 80 or more.",
        ),
    )


def _place(words: str, text: str) -> tuple[int, int]:
    return text.index(words), text.index(words) + len(words)
