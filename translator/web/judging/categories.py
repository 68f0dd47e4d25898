"""MQM's categories as a rater is offered them."""

from translator.evaluation.assessments import IN_SOURCE, MQM_CATEGORIES, NON_TRANSLATION, SOURCE_ERROR

MEANINGS = {
    "Accuracy/Mistranslation": "It says something other than the original.",
    "Accuracy/Addition": "It says something that the original does not.",
    "Accuracy/Omission": "The translation leaves this out.",
    "Accuracy/Untranslated text": "It was left in the original’s language.",
    "Accuracy/Gender": "Someone is given the wrong gender.",
    "Fluency/Grammar": "Wrong agreement, tense, word form or word order.",
    "Fluency/Spelling": "Wrong spelling, accents or capitals.",
    "Fluency/Punctuation": "Punctuation or spacing is wrong or missing.",
    "Fluency/Register": "Too formal, or too familiar.",
    "Fluency/Inconsistency": "It does not fit the rest of the translation.",
    "Fluency/Character encoding": "The characters are garbled.",
    "Terminology/Inappropriate for context": "Not the term that this field uses.",
    "Terminology/Inconsistent use of terminology": "The same thing has another term elsewhere.",
    "Style/Awkward": "Correct, but nobody would put it so.",
    "Locale convention": "A date, number, currency or address in the wrong form.",
    "Other": "An error that fits no other category.",
    SOURCE_ERROR: "The original itself is wrong. This does not count against the translation.",
    NON_TRANSLATION: "The whole is unrelated to the original, or too garbled to mark.",
}


def menu(*, in_source: bool) -> dict[str, list[str]]:
    """By group, with those of no group last. Non-translation is a verdict on the whole, and has a box of its own."""
    groups: dict[str, list[str]] = {}
    for category in MQM_CATEGORIES:
        if (category in IN_SOURCE) == in_source and category != NON_TRANSLATION:
            groups.setdefault(category.rpartition("/")[0], []).append(category)
    return groups
