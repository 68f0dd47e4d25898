"""Models that need no download: the packaged starter, and the user's folder."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from translator.errors import InputError, ModelError, TranslatorError
from translator.languages import base_language, parse_language, tag_of_code
from translator.models.checkpoint import check_format, missing_files, read_tokenizer_config, read_vocabulary
from translator.models.tokenizer import TARGET_TOKEN
from translator.routing.cards import ModelCard, Origin, languages_of, short_name
from translator.routing.catalogue import Catalogue

STARTER_ID = "starter"
STARTER_FOLDER = Path(__file__).parent / "starter"


@dataclass(frozen=True)
class LocalModels:
    folders: Mapping[str, Path]  # By model id, stand-ins for catalogue models included.
    cards: tuple[ModelCard, ...]  # The starter and the user's own models.
    problems: Mapping[str, str]  # Why a subfolder is not used, by its name.


def find_local_models(user_folder: Path | None, catalogue: Catalogue, extra: Path | None = None) -> LocalModels:
    """`extra` is one more model, whose id is its path."""
    folders = {STARTER_ID: STARTER_FOLDER}
    cards = [describe(STARTER_FOLDER, "starter")]
    problems = {}
    hub_ids = {short_name(hub_id).lower(): hub_id for hub_id in (*catalogue.models, *catalogue.left_out)}
    for folder in _subfolders(user_folder):
        hub_id = hub_ids.get(folder.name.lower())
        if hub_id in catalogue.left_out:
            problems[folder.name] = "the catalogue leaves this model out; rename the folder to use it as your own"
        elif hub_id:
            folders[hub_id] = folder
        elif folder.name.lower() == STARTER_ID:
            problems[folder.name] = "the packaged model has this name; rename the folder"
        else:
            try:
                cards.append(describe(folder, "own"))
                folders[folder.name] = folder
            except (TranslatorError, OSError) as error:
                problems[folder.name] = str(error).rstrip(".")
    if extra:
        try:
            card = catalogue.models.get(hub_ids.get(extra.name.lower(), "")) or describe(extra, "own")
        except (TranslatorError, OSError) as error:
            raise InputError(f"{extra} is no usable model: {str(error).rstrip('.')}.") from None
        cards.append(replace(card, id=str(extra), origin="own"))
        folders[str(extra)] = extra
    return LocalModels(folders, tuple(cards), problems)


def _subfolders(user_folder: Path | None) -> list[Path]:
    if user_folder is None:
        return []
    try:
        return sorted(path for path in user_folder.iterdir() if path.is_dir() and not path.name.startswith("."))
    except OSError as error:
        raise InputError(
            f"TRANSLATOR_MODELS names {user_folder}, which cannot be read as a folder: {error.strerror}."
        ) from None


def describe(folder: Path, origin: Origin) -> ModelCard:
    """A card from the languages in `tokenizer_config.json` and the tokens in the vocabulary."""
    check_format(folder)
    if missing := missing_files(folder):
        raise ModelError(f"it lacks {', '.join(missing)}")
    config = read_tokenizer_config(folder)
    sources, targets = (_stated_languages(config.get(key), key) for key in ("source_lang", "target_lang"))
    tokens = [piece[2:-2] for piece in read_vocabulary(folder) if TARGET_TOKEN.fullmatch(piece)]
    spelled = tuple(code for code in tokens if _is_among(code, languages_of(targets)))
    if len(targets) == 1 and not spelled:
        return ModelCard(folder.name, sources, targets, needs_token=False, origin=origin)
    if tokenless := sorted(languages_of(targets) - languages_of(spelled)):
        raise ModelError(f"it has several targets, but its vocabulary has no token for {', '.join(tokenless)}")
    return ModelCard(folder.name, sources, spelled, needs_token=True, origin=origin)


def _stated_languages(stated: object, key: str) -> tuple[str, ...]:
    codes = re.findall(r"[\w-]+", str(stated or ""))
    if not codes:
        raise ModelError(f'its tokenizer_config.json states no {key}, such as "de" or "de+fr"')
    return tuple(parse_language(code) for code in codes)


def _is_among(code: str, languages: frozenset[str]) -> bool:
    try:
        return base_language(tag_of_code(code)) in languages
    except ValueError:  # Tokens can also mark a domain or a register.
        return False
