"""Models that need no download: the packaged starter, and the user's folder."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from translator.errors import InputError, ModelError, TranslatorError
from translator.models.checkpoint import check_format
from translator.models.families import family_of
from translator.routing.cards import ModelCard, Origin

STARTER_ID = "starter"
STARTER_FOLDER = Path(__file__).parent / "starter"


@dataclass(frozen=True)
class LocalModels:
    folders: Mapping[str, Path]  # By model id, stand-ins for catalogue models included.
    cards: tuple[ModelCard, ...]  # The starter and the user's own models.
    problems: Mapping[str, str]  # Why a subfolder is not used, by its name.


def find_local_models(
    user_folder: Path | None, listed: Mapping[str, ModelCard], left_out: Collection[str], extra: Path | None = None
) -> LocalModels:
    """`extra` is one more model, whose id is its path."""
    folders = {STARTER_ID: STARTER_FOLDER}
    cards = [describe(STARTER_FOLDER, "starter")]
    problems = {}
    hub_ids = {hub_id.rpartition("/")[2].lower(): hub_id for hub_id in (*listed, *left_out)}
    for folder in _subfolders(user_folder):
        hub_id = hub_ids.get(folder.name.lower())
        if hub_id in left_out:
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
            card = listed.get(hub_ids.get(extra.name.lower(), "")) or describe(extra, "own")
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
    check_format(folder)
    family = family_of(folder)
    if missing := family.missing_files(folder):
        raise ModelError(f"it lacks {', '.join(missing)}")
    return family.describe(folder, folder.name, origin)
