"""All that comes before the first step: the texts, the first model with its tokenizers, and the encoded pairs."""

import json
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from translator.errors import InputError, ModelError
from translator.languages import language_name
from translator.models import checkpoint
from translator.models.families import bert as wordpiece
from translator.models.families import family_of
from translator.models.families.bert import BERT
from translator.models.families.marian import MARIAN
from translator.models.local import describe
from translator.progress import Progress, Report
from translator.routing.cards import ModelCard
from translator.routing.routes import Step
from translator.service import Translator, for_model
from translator.settings import Settings
from translator.training import bert, marian
from translator.training.architecture import Network, Vocabulary
from translator.training.config import Bert, Config, Direction, FineTune, Marian
from translator.training.corpus import shared_language
from translator.training.examples import encode
from translator.training.run_folder import RunFolder
from translator.training.texts import Texts, Translate, open_data, prepare_texts, wanted_directions

_TOKENIZER_SENTENCES = 300_000


@dataclass(frozen=True)
class Prepared:
    sizes: dict[Direction, int]
    validation: dict[Direction, list[tuple[str, str]]]
    notes: list[str]


def open_vocabulary(folder: Path) -> Vocabulary:
    return bert.BertVocabulary(folder) if family_of(folder) is BERT else marian.MarianVocabulary(folder)


def open_network(folder: Path, dropout: float = 0, attention: str = "eager") -> Network:
    return (bert.BertNetwork if family_of(folder) is BERT else marian.MarianNetwork)(folder, dropout, attention)


def read_prepared(run: RunFolder) -> Prepared:
    content = json.loads(run.prepared.read_bytes())
    sizes = {(source, target): size for source, target, size in content["sizes"]}
    validation = {(source, target): [(a, b) for a, b in rows] for source, target, rows in content["validation"]}
    return Prepared(sizes, validation, content["notes"])


def check(config: Config, settings: Settings) -> None:
    """What the configuration names exists, and fits together. This reads only the first lines of each corpus."""
    known = Translator(settings).models.languages()
    readers = open_data(config.data, known)[0]
    shared = shared_language(readers, config.data.shared)
    directions, model = wanted_directions(config.data, readers), config.model
    if untrained := config.data.weights.keys() - set(map("-".join, directions)):
        raise InputError(f"data.weights: {min(untrained)} is not among the directions that are trained.")
    if isinstance(model, FineTune):
        base = for_model(model.base, settings)[1]
        if base.family not in (MARIAN.name, BERT.name):
            raise InputError(f"model.base: {base.name} is a {base.family} model. Marian and BERT models can be tuned.")
        _check_serves("model.base", base, directions)
    if isinstance(model, Bert) and len({target for _, target in directions}) > 1:
        raise InputError('data.directions: a BERT model writes one language. Name the directions, as in ["en-de"].')
    if isinstance(model, Bert) and model.encoder:
        bert.check_encoder(model.encoder, config.data.max_pieces)
    if fill := config.data.fill:
        languages = {language for d in directions for language in d}
        if unknown := set(fill.languages) - (languages - {shared}):
            raise InputError(f"data.fill.languages: {min(unknown)} is not trained, or is the shared language.")
        needed = [(shared, language) for language in languages - {shared}]
        _check_serves("data.fill.model", for_model(fill.model, settings)[1], needed)


def _check_serves(key: str, card: ModelCard, directions: Sequence[Direction]) -> None:
    for source, target in directions:
        if not card.translates(source, target):
            raise InputError(
                f"{key}: {card.name} does not translate {language_name(source)} into {language_name(target)}. "
                'Name what it should learn in data.directions, as in ["de-fr"].'
            )


def prepare(config: Config, settings: Settings, run: RunFolder, report: Report) -> None:
    draft = run.work / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    (folder := draft / run.first_model.name).mkdir(parents=True)
    base = _copy_base(config.model.base, settings, folder, report) if isinstance(config.model, FineTune) else None
    teacher = _teacher(config.data.fill.model, settings, report) if config.data.fill else None
    texts = prepare_texts(config.data, Translator(settings).models.languages(), draft, teacher, report)
    _write_first_model(config, texts, folder, report)
    if base:
        _check_tokens(base, describe(folder, "own"), texts.sizes)

    sizes, too_long = encode(texts, open_vocabulary(folder), config.data, config.seed, report)
    if not all(sizes.values()):
        raise InputError(f"data.max_pieces: every pair of a direction has a side of over {config.data.max_pieces}.")
    content = {
        "format": checkpoint.TRAINING_FORMAT,
        "config": run.config,
        "inputs": run.inputs,
        "sizes": [[*direction, size] for direction, size in sizes.items()],
        "validation": [[*direction, rows] for direction, rows in texts.validation.items()],
        "notes": texts.notes + [f"Left out {too_long:,} examples that are over data.max_pieces."] * bool(too_long),
    }
    (draft / run.prepared.name).write_text(json.dumps(content), encoding="utf-8")
    for path in draft.glob("*.tsv"):
        path.unlink()
    draft.rename(run.data)


def _check_tokens(base: ModelCard, tuned: ModelCard, directions: Iterable[Direction]) -> None:
    for source, target in directions:
        if (token := base.token(target)) != tuned.token(target):
            raise ModelError(
                f"model.base: the vocabulary of {base.name} has no fit token for {source}-{target} ({token})."
            )


def _write_first_model(config: Config, texts: Texts, folder: Path, report: Report) -> None:
    sources, targets = (sorted(set(side)) for side in zip(*texts.sizes, strict=True))
    torch.manual_seed(config.seed)

    def sample(languages: Sequence[str]) -> list[str]:
        report(Progress("Training the tokenizer"))
        return texts.sample(set(languages), _TOKENIZER_SENTENCES, config.seed)

    if isinstance(config.model, Marian):
        marian.create(folder, config.model, sample([*sources, *targets]), targets)
    elif isinstance(config.model, Bert):
        bert.create(folder, config.model, sample(sources), sample(targets))
    marks = {
        "pad_token": wordpiece.PAD,
        "unk_token": wordpiece.UNKNOWN,
        "cls_token": wordpiece.START,
        "sep_token": wordpiece.END,
    }
    kind = (
        {"tokenizer_class": "PreTrainedTokenizerFast", **marks}
        if family_of(folder) is BERT
        else {"tokenizer_class": "MarianTokenizer"}
    )
    languages = {"source_lang": "+".join(sources), "target_lang": "+".join(targets)}
    (folder / "tokenizer_config.json").write_text(json.dumps({**kind, **languages, "model_max_length": 512}))


def _copy_base(name: str, settings: Settings, folder: Path, report: Report) -> ModelCard:
    translator, card = for_model(name, settings)
    translator.models.copy_checkpoint(card, folder, report)
    try:
        open_network(folder)
    except Exception as error:  # Each library has its own exceptions for a file that it cannot read.
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"model.base: {card.name} is corrupt or incomplete: {cause}") from error
    return card


def _teacher(name: str, settings: Settings, report: Report) -> Translate:
    """Greedy, and without the text layer: there are very many sentences, and a broken one is simply dropped."""
    translator, card = for_model(name, settings.model_copy(update={"beam_size": 1}))

    def translate(sentences: list[str], source: str, target: str) -> list[str]:
        written = translator.decode(Step(card, source, target), sentences, report)
        return [best.text if best and best.is_complete else "" for best in written]

    return translate
