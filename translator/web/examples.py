"""Texts whose routes differ, most for what English does not mark."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    point: str
    text: str
    source: str
    target: str


EXAMPLES = (
    Example("Politeness", "Où habitez-vous ?", "fr", "de"),
    Example("Gender", "Die Lehrerin ist nett.", "de", "fr"),
    Example("Word choice", "Wir treffen uns am Bahnhof.", "de", "fr"),
)
