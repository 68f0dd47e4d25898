"""What changes the form: a link, a swap, an example, or a correction."""

from contextlib import suppress
from dataclasses import replace
from urllib.parse import parse_qsl

from pydantic import TypeAdapter, ValidationError

from translator.errors import UnknownLanguageError
from translator.languages import ENGLISH, base_language, parse_language
from translator.reading import AUTOMATIC
from translator.service import Translator
from translator.web.admission import MOST_CHARACTERS
from translator.web.visit import DETECT, Choices, Form, Visit

DEFAULT_TARGET = "fr"


def from_link(query: str, visit: Visit) -> tuple[Form, str | None]:
    """The form that a link asks for, as far as it makes sense, and what does not."""
    given, problem = dict(parse_qsl(query.removeprefix("?"))), None
    languages = {"from": DETECT, "to": DEFAULT_TARGET}
    for key in languages:
        try:
            if given.get(key, "").lower() not in AUTOMATIC:
                languages[key] = parse_language(given[key])
        except UnknownLanguageError as error:
            problem = str(error)
    if "models" in given:
        try:
            visit.chosen[languages["from"], languages["to"]] = TypeAdapter(Choices).validate_json(given["models"])
        except ValidationError:
            problem = "The link's choice of models is cut short or damaged. Press Translate to use the usual ones."
    return Form(given.get("text", ""), languages["from"], languages["to"]), problem


def asks_for_blind(query: str) -> bool:
    return ("blind", "1") in parse_qsl(query.removeprefix("?"))


def swapped(form: Form, visit: Visit, translator: Translator) -> Form:
    source: str | None = form.source
    if source == DETECT:
        source = translator.detect(form.text[:MOST_CHARACTERS]).language
    if source is None:
        return Form(form.text, form.target, DEFAULT_TARGET if base_language(form.target) == ENGLISH else ENGLISH)
    if base_language(source) == base_language(form.target):
        return form
    turned = Form(form.text, form.target, source)
    if visit.displaced and form == visit.swapped_to:
        return restored(form, visit)  # Swapping back gives the original, not a translation of its translation.
    job, shown = visit.run.job, list(visit.run.shown.values())
    if job and shown and (job.text, job.target) == (form.text, form.target):
        turned = visit.replace(form, replace(turned, text=(visit.run.best or shown[0]).text))
        visit.swapped_to = turned if visit.displaced == form else None
    return turned


def restored(form: Form, visit: Visit) -> Form:
    """The person's earlier text. What they have typed since takes its place in the memory."""
    earlier, visit.displaced = visit.displaced or form, None
    visit.replace(form, earlier)
    visit.placed = None
    return earlier


def with_source(form: Form, language: str) -> Form:
    with suppress(UnknownLanguageError):
        return replace(form, source=parse_language(language))
    return form
