"""Texts whose routes differ, most for what English does not mark."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    point: str
    text: str
    source: str
    target: str


EXAMPLES = (
    Example("Politeness", "Wo ist Ihr Auto?", "de", "fr"),
    Example("Gender", "Je suis étudiante.", "fr", "de"),
    Example("Word choice", "Ich habe meinen Schlüssel verloren.", "de", "fr"),
)
