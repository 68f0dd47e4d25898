"""Every setting, read once from `TRANSLATOR_*` variables."""

import os
from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from pydantic import AliasChoices, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from translator.errors import InputError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TRANSLATOR_", env_ignore_empty=True, frozen=True, validate_by_name=True
    )

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("side-by-side-translator", appauthor=False))
    models: Path | None = None
    default_models: Annotated[tuple[str, ...], NoDecode] = ()
    model_source: Literal["auto", "hub", "starter"] = "auto"
    quality: Literal["balanced", "best"] = "balanced"
    engine: Literal["onnxruntime", "transformers"] = "onnxruntime"
    precision: Literal["int8", "float32"] = "int8"
    beam_size: int = Field(default=4, ge=1, le=16)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    # A Space sees all of its host's cores, and is told its own share in CPU_CORES.
    cores: float | None = Field(
        default=None, gt=0, lt=10_000, validation_alias=AliasChoices("TRANSLATOR_CORES", "CPU_CORES")
    )
    memory_mb: int = Field(default=1_000, ge=0)
    disk_mb: int = Field(default=5_000, ge=0)
    hub_timeout: float = Field(default=4, gt=0, le=600)
    owner_key: SecretStr | None = None
    api_key: SecretStr | None = None
    lasting_folder: Path | None = None
    database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    drain_seconds: float = Field(default=25, ge=0, le=86_400)
    rate_limits: Literal["auto", "on", "off"] = "auto"
    translations_a_minute: int = Field(default=240, ge=1)
    votes_a_minute: int = Field(default=60, ge=1)
    downloads_an_hour: int = Field(default=18, ge=0)
    # What a Hugging Face Space tells a program about itself.
    on_space: bool = Field(default_factory=lambda: os.environ.get("SYSTEM") == "spaces" or "SPACE_ID" in os.environ)
    on_zero_gpu: bool = Field(default=False, validation_alias="SPACES_ZERO_GPU")

    @field_validator("home", "models", "lasting_folder")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @field_validator("default_models", mode="before")
    @classmethod
    def _split_names(cls, names: object) -> object:
        return names.replace(",", " ").split() if isinstance(names, str) else names


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        variable = name if name.isupper() else f"TRANSLATOR_{name}".upper()
        raise InputError(f"{variable} is set to {problem['input']!r}. {problem['msg']}.") from None
