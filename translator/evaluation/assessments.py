"""What an assessment is worth, and whether a rater passed the attention checks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from translator.evaluation.records import Assessment, Span, Vote

OMISSION, NON_TRANSLATION, PUNCTUATION = "Accuracy/Omission", "Non-translation", "Fluency/Punctuation"
SOURCE_ERROR = "Source issue"
# The typology of Freitag et al. (2021), without its kinds of locale convention, and with gender.
MQM_CATEGORIES = (
    "Accuracy/Mistranslation", "Accuracy/Addition", OMISSION, "Accuracy/Untranslated text", "Accuracy/Gender",
    "Fluency/Grammar", "Fluency/Spelling", PUNCTUATION, "Fluency/Register", "Fluency/Inconsistency",
    "Fluency/Character encoding", "Terminology/Inappropriate for context",
    "Terminology/Inconsistent use of terminology", "Style/Awkward", "Locale convention", "Other",
    SOURCE_ERROR, NON_TRANSLATION,
)  # fmt: skip
IN_SOURCE = (OMISSION, SOURCE_ERROR)
_POOR_SCORE = 33  # The anchor for "some meaning kept".
_WEIGHTS = {"neutral": 0, "minor": 1, "major": 5, "critical": 5}


@dataclass(frozen=True, slots=True)
class Assessed:
    """One output of a vote."""

    vote: Vote
    system: str
    assessment: Assessment
    is_damaged: bool


def assessed(votes: Iterable[Vote]) -> Iterator[Assessed]:
    for vote in votes:
        for side, system, given in (("a", vote.system_a, vote.assessment_a), ("b", vote.system_b, vote.assessment_b)):
            if given:
                yield Assessed(vote, system, given, vote.damaged_side == side)


def weight(span: Span) -> float:
    """MQM's usual ones, as WMT24 applies them. Google's earlier "Source error" counts, as in its published scores."""
    category = span.category.casefold().rstrip("!")
    if category == NON_TRANSLATION.casefold():
        return 25
    if category == SOURCE_ERROR.casefold() or "reinterpretation" in category:
        return 0
    return 0.1 if PUNCTUATION.casefold() in category and span.severity == "minor" else _WEIGHTS[span.severity]


def penalty(assessment: Assessment) -> float:
    return sum(map(weight, assessment.spans))


def quality(assessment: Assessment) -> float:
    """Higher is better, in either protocol."""
    return -penalty(assessment) if assessment.score is None else assessment.score


def check_outcomes(votes: Sequence[Vote]) -> list[bool]:
    """For each check among one rater's votes: whether the damaged copy was found worse than the output itself."""
    firsts = {(own.vote.item, own.system): own.assessment for own in assessed(v for v in votes if v.kind == "first")}
    outcomes = []
    for vote in (vote for vote in votes if vote.kind == "check"):
        sides = {own.is_damaged: own.assessment for own in assessed([vote])}
        if not sides:
            outcomes.append(vote.winner is not None and vote.choice != vote.damaged_side)
        elif intact := sides.get(False, firsts.get((vote.item, vote.system_a))):
            is_worse = quality(sides[True]) < quality(intact)
            outcomes += [is_worse] * (is_worse or not (_is_poor(intact) and _is_poor(sides[True])))
    return outcomes


def fails_checks(outcomes: Sequence[bool]) -> bool:
    return 3 * outcomes.count(False) > len(outcomes)


def _is_poor(assessment: Assessment) -> bool:
    """Between two poor texts a check proves nothing, and does not count."""
    return penalty(assessment) >= _WEIGHTS["major"] if assessment.score is None else assessment.score < _POOR_SCORE
