"""Texts whose routes differ, most for what English does not mark."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    point: str
    text: str
    source: str
    target: str


EXAMPLES = (
    Example("Politeness", "Avez-vous un chien ?", "fr", "de"),
    Example("Gender", "Ich bin Lehrerin.", "de", "fr"),
    Example("Word choice", "Ich habe meinen Schlüssel verloren.", "de", "fr"),
)
