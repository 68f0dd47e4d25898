"""The API's requests and replies. Their descriptions are its documentation."""

import json
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    InstanceOf,
    StrictStr,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from translator.formats import Format, kinds
from translator.translation.formality import Formality
from translator.web.admission import MOST_CHARACTERS, MOST_OF_A_REQUEST

MOST_ITEMS = 2_000

Routes = Literal["both", "direct", "bridged"]
Numeral = Annotated[str, Field(pattern=r"^-?[0-9]+$")]


def _or(default: object, given: Any) -> BeforeValidator:
    """For a field that is not set, forms send an empty one, and JSON may send null."""

    def read(value: object) -> object:
        if isinstance(value, bool):  # It would pass for a number.
            raise ValueError("It cannot be true or false")
        return default if value in ("", None) else value

    return BeforeValidator(read, given | Literal[""] | None)


GivenFormat = Annotated[
    Format, _or("text", Format), Field(description="`text`, `markdown` or `html`. The markup comes back as it was.")
]


def _from_a_form(given: object) -> object:
    """A form has it as JSON in a string. That is never taken for a path."""
    if not isinstance(given, str):
        return given or {}
    try:
        return json.loads(given or "{}")
    except (ValueError, RecursionError):
        raise ValueError('It must be JSON, such as {"shelter": "Notunterkunft"}') from None


Terms = dict[StrictStr, StrictStr | None]
GivenGlossary = Annotated[
    Terms,
    BeforeValidator(_from_a_form, Terms | str | None),
    Field(
        default_factory=dict,
        description="Terms and the translations that they must get, as a JSON object. An empty one keeps the term.",
    ),
]


Sentences = dict[StrictStr, StrictStr]
GivenMemory = Annotated[
    Sentences,
    BeforeValidator(_from_a_form, Sentences | str | None),
    Field(default_factory=dict, description="Sentences and the translations to use for them, as a JSON object."),
]
GivenFormality = Annotated[
    Formality,
    _or("auto", Formality),
    Field(description="`formal` or `informal`. `auto` keeps the source's address, and `off` leaves it to the models."),
]
GivenPrefix = Annotated[StrictStr, _or("", StrictStr), Field(description="What the translation must begin with.")]


def _one_or_many(schema: dict[str, Any]) -> None:
    text = {"type": "string", "maxLength": MOST_CHARACTERS}
    schema["anyOf"] = [text | {"minLength": 1}, {"type": "array", "items": text, "minItems": 1, "maxItems": MOST_ITEMS}]


class DetectRequest(BaseModel):
    q: StrictStr | list[StrictStr] = Field(
        description=f"A text of up to {MOST_CHARACTERS:,} characters. In JSON also an array of up to {MOST_ITEMS:,} "
        f"texts, with {MOST_OF_A_REQUEST:,} characters in all. It may also be named `text`.",
        examples=["Ich bin müde."],
        json_schema_extra=_one_or_many,
    )
    api_key: StrictStr | None = Field(default=None, description="Needed only where the server has one.")

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        lengths = list(map(len, self.texts))
        if not self.q:
            raise ValueError("q is empty")
        if max(lengths) > MOST_CHARACTERS:
            raise ValueError(f"A text has {max(lengths):,} characters, and the limit is {MOST_CHARACTERS:,}")
        if len(lengths) > MOST_ITEMS or sum(lengths) > MOST_OF_A_REQUEST:
            raise ValueError(f"A request may hold {MOST_ITEMS:,} texts, and {MOST_OF_A_REQUEST:,} characters in all")
        return self


class TranslateRequest(DetectRequest):
    source: StrictStr = Field(min_length=1, description="A language's code or name, or `auto`.", examples=["auto"])
    target: StrictStr = Field(min_length=1, description="A language's code or name.", examples=["fr"])
    format: GivenFormat = "text"
    glossary: GivenGlossary
    memory: GivenMemory
    formality: GivenFormality = "auto"
    prefix: GivenPrefix = ""
    alternatives: Annotated[int, _or(0, int | Numeral)] = Field(
        default=0, description="How many other translations to give, at most: the other route's, then the beams'."
    )


class CompareRequest(DetectRequest):
    source: StrictStr = Field(default="auto", description="A language's code or name, or `auto`.", examples=["auto"])
    target: StrictStr = Field(min_length=1, description="A language's code or name.", examples=["fr"])
    via: Annotated[StrictStr, _or("", StrictStr)] = Field(
        default="", description="The bridge's language. English if left out.", examples=["es"]
    )
    route: Annotated[Routes, _or("both", Routes)] = Field(default="both", description="`both`, `direct` or `bridged`.")
    format: GivenFormat = "text"
    glossary: GivenGlossary
    memory: GivenMemory
    formality: GivenFormality = "auto"
    prefix: GivenPrefix = ""


@dataclass(frozen=True)
class SentFile:
    name: str
    content: bytes


class FileRequest(BaseModel):
    file: Annotated[InstanceOf[SentFile], WithJsonSchema({"type": "string", "format": "binary"})] = Field(
        description=f"Of up to {kinds.MOST_BYTES // 10**6} MB. Its name tells its kind: {' '.join(kinds.SUFFIXES)}."
    )
    source: StrictStr = Field(default="auto", description="A language's code or name, or `auto`.")
    target: StrictStr = Field(min_length=1, description="A language's code or name.")
    via: StrictStr = Field(default="", description="The bridge's language. English if left out.")
    route: Annotated[Routes, _or("both", Routes)] = Field(
        default="both", description="`direct` or `bridged`, or `both` for the recommended sentences of the two."
    )
    glossary: GivenGlossary
    memory: GivenMemory
    formality: GivenFormality = "auto"
    columns: StrictStr = Field(
        default="", description="Of CSV or TSV: names or numbers, with commas between. If left out, those with prose."
    )
    api_key: StrictStr | None = Field(default=None, description="Needed only where the server has one.")

    @field_validator("file", mode="before")
    @classmethod
    def _is_a_file(cls, given: object) -> object:
        if isinstance(given, str):
            raise ValueError("It must be a file with a name, as `curl -F file=@report.docx` sends it")
        return given


class Detected(BaseModel):
    confidence: float = Field(description="From 0 to 100.")
    language: str = Field(description="Its code.")


class Translated(BaseModel):
    """Where `q` is an array, each field but `warnings` and `notes` is an array with one entry for each text."""

    translatedText: str | list[str] = Field(description="The recommended translation.")  # noqa: N815
    detectedLanguage: Detected | list[Detected] | None = Field(  # noqa: N815
        default=None, description="Only where `source` is `auto`."
    )
    alternatives: list[str] | list[list[str]] | None = Field(default=None, description="Only where asked for.")
    warnings: list[str] | None = Field(
        default=None, description="Only where there are any: the starter or a weak model served, or a check failed."
    )
    notes: list[str] | None = Field(
        default=None,
        description="Only where there are any: a route failed, or a text is unchanged or does not look like `source`.",
    )


class TranslatedFile(BaseModel):
    translatedFileUrl: str = Field(  # noqa: N815
        description="Where to get it, for 55 minutes. Whoever has this address can read the file."
    )
    detectedLanguage: Detected | None = Field(default=None, description="Only where `source` is `auto`.")  # noqa: N815
    warnings: list[str] | None = Field(default=None, description="Only where there are any, as for `/translate`.")
    notes: list[str] | None = Field(default=None, description="Only where there are any: what is left, and why.")


class Language(BaseModel):
    code: str = Field(description="For `source` and `target`.")
    name: str = Field(description="In English.")
    targets: list[str] = Field(description="With those that are reached through English, and the language itself.")


class FrontendSettings(BaseModel):
    apiKeys: bool = Field(description="Whether the server has a key.")  # noqa: N815
    keyRequired: bool = Field(description="The same, since a key is never optional.")  # noqa: N815
    charLimit: int = Field(description="The most characters of one text.")  # noqa: N815
    suggestions: bool = Field(description="Always false: there is no `/suggest`.")
    filesTranslation: bool = Field(description="Always true.")  # noqa: N815
    supportedFilesFormat: list[str] = Field(description="The endings of files that can be translated.")  # noqa: N815
    frontendTimeout: int = Field(description="Milliseconds to wait after typing, before asking.")  # noqa: N815
    language: dict[str, dict[str, str]] = Field(description="The `source` and `target` to offer first.")


class Health(BaseModel):
    status: Literal["ok"] = Field(description="Always `ok`.")


class Failure(BaseModel):
    error: str = Field(description="The cause, fit to show to a person.")
