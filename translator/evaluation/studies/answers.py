"""What a rater sends for a task, and whether it fits the study's protocol."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from translator.errors import InputError
from translator.evaluation.assessments import IN_SOURCE, MQM_CATEGORIES
from translator.evaluation.records import ERROR_TAGS, Assessment, Choice, Design, Span, Vote

LONGEST_COMMENT, MOST_SPANS = 2_000, 100


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True)

    number: int = Field(ge=1, le=10**6)  # Of the task, so that an answer sent twice cannot fall on the next one.
    choice: Choice | Literal[""] = ""
    tags_a: tuple[str, ...] = ()
    tags_b: tuple[str, ...] = ()
    assessment_a: Assessment | None = None
    assessment_b: Assessment | None = None
    comment: str = Field(default="", max_length=LONGEST_COMMENT)
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)

    @field_validator("tags_a", "tags_b")
    @classmethod
    def _known(cls, tags: tuple[str, ...]) -> tuple[str, ...]:
        if not set(tags) <= set(ERROR_TAGS):
            raise ValueError(f"the tags are {', '.join(ERROR_TAGS)}")
        return tuple(tag for tag in ERROR_TAGS if tag in tags)

    @classmethod
    def of(cls, vote: Vote, number: int) -> "Answer":
        given = {name: getattr(vote, name) for name in cls.model_fields if name != "number"}
        return cls.model_construct(number=number, **given)

    def check_fits(self, design: Design, source: str, a: str, b: str | None) -> None:
        """The texts are those that were shown."""
        if design.protocol == "pairwise":
            if not self.choice or self.assessment_a or self.assessment_b:
                raise InputError("This study takes a choice: a, b, tie or both_bad.")
            return
        if self.choice or self.tags_a or self.tags_b or not self.assessment_a or (b is None) == bool(self.assessment_b):
            raise InputError("This study takes an assessment of each translation that is shown, and no choice.")
        for assessment, text in ((self.assessment_a, a), (self.assessment_b, b)):
            if assessment:
                _check(assessment, source, text or "", is_mqm=design.protocol == "mqm")


def _check(assessment: Assessment, source: str, text: str, *, is_mqm: bool) -> None:
    if is_mqm and assessment.score is not None:
        raise InputError("MQM has no score.")
    if not is_mqm and not (assessment.score is not None and 0 <= assessment.score <= 100):
        raise InputError("Give each translation a score from 0 to 100.")
    if len(assessment.spans) > MOST_SPANS:
        raise InputError(f"Mark at most {MOST_SPANS} errors in one translation.")
    if len(set(assessment.spans)) < len(assessment.spans):
        raise InputError("The same error is marked twice.")
    for span in assessment.spans:
        if span.severity not in ("minor", "major"):
            raise InputError("An error is minor or major.")
        if span.category not in (MQM_CATEGORIES if is_mqm else ("",)):
            raise InputError("Give each error a category." if is_mqm else "ESA has no categories.")
        if span.in_source != (span.category in IN_SOURCE):
            raise InputError("Omissions and errors of the source are marked in the source, and no other errors are.")
        if not _is_within(span, source if span.in_source else text, may_lack_place=not is_mqm):
            raise InputError("An error is marked outside the text. Reload the page.")


def _is_within(span: Span, text: str, *, may_lack_place: bool) -> bool:
    if span.start is None or span.end is None:
        return may_lack_place and span.start == span.end
    return 0 <= span.start < span.end <= len(text)
