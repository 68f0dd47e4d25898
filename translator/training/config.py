"""A training run's configuration. Paths in it are relative to its own file."""

import json
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from translator.errors import InputError
from translator.languages import parse_language, parse_pair
from translator.tables.uploads import read_file
from translator.training import MOST_TRANSLATIONS

Direction = tuple[str, str]


def _beside_file(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ""), path.expanduser()).resolve()


def _existing(path: Path) -> Path:
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    return path


def _folder_or_name(given: str, info: ValidationInfo) -> str:
    path = _beside_file(Path(given), info)
    return str(_existing(path)) if path.is_dir() or given.startswith((".", "/", "~")) else given


def _language(given: str) -> str:
    try:
        return parse_language(given)
    except InputError:
        raise ValueError(f"{given!r} is no language") from None


def _directions(given: list[str]) -> list[str]:
    if given in (["complete"], ["english-centric"]):
        return given
    pairs = [parse_pair(name) for name in given]
    if not pairs or None in pairs:
        raise ValueError('give "complete", "english-centric", or a list such as ["de-fr", "fr-de"]')
    return sorted({"-".join(pair) for pair in pairs if pair})


def _by_direction(given: dict[str, float]) -> dict[str, float]:
    weights = {}
    for name, weight in given.items():
        if not (pair := parse_pair(name)):
            raise ValueError(f'{name!r} is no direction such as "en-de"')
        if "-".join(pair) in weights:
            raise ValueError(f"{'-'.join(pair)} is there twice")
        weights["-".join(pair)] = weight
    return weights


AsList = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Located = Annotated[Path, Field(strict=False), AfterValidator(_beside_file)]
Files = Annotated[list[Annotated[Located, AfterValidator(_existing)]], AsList]
ModelName = Annotated[str, Field(min_length=1), AfterValidator(_folder_or_name)]
Language = Annotated[str, AfterValidator(_language)]
Share = Annotated[float, Field(ge=0, lt=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Fill(_Section):
    model: ModelName
    languages: list[Language] = Field(min_length=1)


class Phrases(_Section):
    corpora: Files = Field(min_length=1)
    repeats: int = Field(default=5, ge=1, le=1_000)


class Data(_Section):
    train: Files = Field(min_length=1)
    languages: list[Language] | None = Field(default=None, min_length=2)
    columns: list[Annotated[int, Field(ge=1)]] | None = Field(default=None, min_length=2)
    shared: Language | None = None
    directions: Annotated[list[str], AsList, AfterValidator(_directions)] = ["complete"]
    validation: Files = []
    validation_pairs: int = Field(default=100, ge=1, le=5_000)
    exclude: Files = []
    max_translations: int = Field(default=MOST_TRANSLATIONS, ge=1)
    max_pieces: int = Field(default=128, ge=4, le=500)
    sample_by: Literal["pair", "target"] = "pair"
    temperature: float = Field(default=2, gt=0)
    weights: Annotated[dict[str, Annotated[float, Field(gt=0, le=1_000)]], AfterValidator(_by_direction)] = {}
    joined: Share = 0
    copying: Share = 0
    casual: Share = 0
    fill: Fill | None = None
    phrases: Phrases | None = None
    politeness: Literal["matched"] | None = None


class _FromScratch(_Section):
    vocabulary: int = Field(default=8_000, ge=30, le=250_000)
    width: int = Field(default=256, ge=8, le=4_096)
    heads: int = Field(default=4, ge=1)
    feed_forward: int = Field(default=1_024, ge=8, le=32_768)
    encoder_layers: int = Field(default=4, ge=1, le=48)
    decoder_layers: int = Field(default=2, ge=1, le=48)

    @model_validator(mode="after")
    def _divisible(self) -> Self:
        if self.width % self.heads or self.width % 2:
            raise ValueError(f"width ({self.width}) must be even, and a multiple of heads ({self.heads})")
        return self


class Marian(_FromScratch):
    type: Literal["marian"]


class Bert(_FromScratch):
    type: Literal["bert"]
    encoder: ModelName | None = None
    encoder_learning_rate: float = Field(default=5e-5, ge=0, le=1)


class FineTune(_Section):
    type: Literal["fine-tune"]
    base: ModelName


class Training(_Section):
    steps: int = Field(ge=1)
    batch_tokens: int = Field(default=3_000, ge=16)
    optimizer: Literal["adamw", "muon"] | None = None
    learning_rate: float | None = Field(default=None, gt=0, le=1)
    warmup_steps: int = Field(default=200, ge=0)
    weight_decay: Share = 0.01
    dropout: Share = 0.1
    label_smoothing: Share = 0.1
    checkpoint_steps: int = Field(default=1_000, ge=1)
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    saved_precision: Literal["float32", "float16"] = "float32"


class Config(_Section):
    output: Located
    seed: int = Field(default=1, ge=0, lt=2**32)
    credit: str = ""
    data: Data
    model: Annotated[Marian | Bert | FineTune, Field(discriminator="type")]
    training: Training

    @property
    def optimizer(self) -> str:
        """From scratch, AdamW takes far longer to begin attending to the source."""
        return self.training.optimizer or ("adamw" if self.model.type == "fine-tune" else "muon")

    @property
    def learning_rate(self) -> float:
        return self.training.learning_rate or {"marian": 2e-3, "bert": 1e-3, "fine-tune": 5e-5}[self.model.type]


def read_config(path: Path) -> Config:
    def no_twins(items: list[tuple[str, Any]]) -> dict[str, Any]:
        keys = [key for key, _ in items]
        if twin := next((key for key in keys if keys.count(key) > 1), None):
            raise InputError(f"{path} has the key {twin!r} twice.")
        return dict(items)

    try:
        content = json.loads(read_file(path).text(), object_pairs_hook=no_twins)
        return Config.model_validate(content, context={"folder": path.parent})
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path} is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}."
        ) from None
    except ValidationError as error:
        problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise InputError(f"{path}: {' '.join(map(_explain, problems[:5]))}") from None


def _explain(problem: Any) -> str:
    place = [part for part in problem["loc"] if isinstance(part, str) and part not in ("marian", "bert", "fine-tune")]
    key = ".".join(place) or "The file"
    if problem["type"] == "missing":
        return f"{key} is missing."
    if problem["type"] != "extra_forbidden":
        return f"{key}: {problem['msg'].removeprefix('Value error, ')}."
    model: type[BaseModel] = Bert if "bert" in problem["loc"] else Marian if "marian" in problem["loc"] else FineTune
    sections: dict[str, type[BaseModel]] = {
        "": Config,
        "data.": Data,
        "data.fill.": Fill,
        "data.phrases.": Phrases,
        "model.": model,
        "training.": Training,
    }
    keys = {name: prefix + name for prefix, section in sections.items() for name in section.model_fields}
    close = get_close_matches(place[-1], keys, n=1)
    return f"{key} is no known key." + (f" Did you mean {keys[close[0]]}?" if close else "")
