"""What becomes of the translations that a bilingual file already has."""

from translator.languages import base_language, language_name, script_of, stated_language


def note_on_other_language(stated: str | None, target: str | None) -> str | None:
    """None where they are the target's and so are kept. In one file, two languages would be of no use to anyone."""
    language = stated_language(stated)
    if not language or not target:
        return None
    if base_language(language) == base_language(target) and script_of(language) == script_of(target):
        return None
    name = language_name(language)
    return f"The file's translations are {name}, so they are not carried over. To fill its gaps, translate into {name}."
