"""The page's routes for a closer look at sentences. The browser sends all that they need, so nothing is kept."""

from typing import Annotated, Any

from fastapi import FastAPI, Request
from pydantic import AfterValidator, BaseModel, Field

from translator.comparison import RouteName
from translator.errors import InputError
from translator.languages import parse_language
from translator.routing.routes import Step, legs
from translator.service import Translator
from translator.text.differences import mark_differences
from translator.text.translating import NOT_BEGUN
from translator.translation.formality import Formality
from translator.translation.glossary import Glossary
from translator.web.admission import MOST_BYTES, MOST_CHARACTERS, MOST_OF_A_REQUEST
from translator.web.judging.app import limit_size, new_app
from translator.web.limits import Limits

Language = Annotated[str, AfterValidator(parse_language)]
Text = Annotated[str, Field(max_length=MOST_CHARACTERS)]


class Column(BaseModel):
    language: Language
    target: Language
    via: list[Language] = Field(max_length=1)
    models: list[str]
    texts: list[Text]  # The source, and what each step made of it.

    def steps(self, translator: Translator) -> list[Step]:
        pairs = legs(self.language, self.target, self.via)
        if len(self.models) == len(pairs) == len(self.texts) - 1 > 0:
            steps = [Step(translator.models.card(name), *leg) for name, leg in zip(self.models, pairs, strict=True)]
            if all(step.card.translates(step.source, step.target) for step in steps):
                return steps
        raise InputError("These models do not make that route. Press Translate.")


class Columns(BaseModel):
    columns: list[Column] = Field(min_length=1, max_length=2)


class Begun(Column):
    prefix: Text
    glossary: dict[str, str] = {}
    formality: Formality = "auto"


class Originals(BaseModel):
    language: Language
    target: Language
    pairs: list[tuple[Text, Text]]  # A source and its translation.


def build(translator: Translator, limits: Limits) -> FastAPI:
    app = new_app(lambda request: limit_size(request, MOST_BYTES, "That is too much at once."))

    @app.post("/counterparts")
    def counterparts(request: Request, given: Columns) -> list[Any]:
        with limits.glance(limits.visitor(request)):
            inspector = translator.inspector(object())
            return [inspector.counterparts(column.steps(translator), column.texts) for column in given.columns]

    @app.post("/words")
    def words(request: Request, given: Begun) -> list[str]:
        with limits.glance(limits.visitor(request)):
            return translator.inspector(object()).next_words(given.steps(translator)[-1], given.texts[-2], given.prefix)

    @app.post("/rest")
    def rest(request: Request, given: Begun) -> str:
        route: RouteName = "bridged" if given.via else "direct"
        with limits.translation(limits.visitor(request), len(given.texts[0])):
            result = translator.compare(
                given.texts[0],
                given.target,
                given.language,
                route=route,
                via=next(iter(given.via), None),
                models={route: [step.model for step in given.steps(translator)]},
                prefix=given.prefix,
                glossary=Glossary.of(given.glossary),
                formality=given.formality,
                cache_scope=object(),
            )
        if any(NOT_BEGUN in warning for warning in result.warnings):
            raise InputError("The model cannot go on from that word. Use Edit.")
        return result.text

    @app.post("/back")
    def back(request: Request, given: Originals) -> list[Any]:
        """Both versions go by the same models, so that a difference between them is their own."""
        if (characters := sum(len(text) for _, text in given.pairs)) > MOST_OF_A_REQUEST:
            raise InputError("That is too much to translate back at once. Click a sentence, and do it there.")
        with limits.translation(limits.visitor(request), characters):
            results = translator.compare_many(
                [text for _, text in given.pairs],
                given.language,
                given.target,
                route="recommended",
                cache_scope=object(),
            )
        both = zip(given.pairs, results, strict=True)
        return [mark_differences(source, result.text)[1] for (source, _), result in both]

    return app
