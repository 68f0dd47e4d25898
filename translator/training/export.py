"""The trained model as an ordinary transformers folder, with its card and its record."""

import copy
import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import torch

from translator import __version__
from translator.languages import language_name
from translator.models import checkpoint
from translator.models.families import family_of
from translator.models.families.bert import BERT
from translator.models.local import describe
from translator.training.architecture import Network
from translator.training.config import Config, FineTune
from translator.training.preparation import Prepared
from translator.training.run_folder import RunFolder, replace_durably
from translator.training.validation import Validation


def best_of(history: Sequence[Validation]) -> Validation:
    """Step 0 is the base of a fine-tuning, which is there to compare with."""
    return max(
        (validation for validation in history if validation.step),
        key=lambda validation: (validation.chrf, -validation.loss),
    )


def export_model(network: Network, config: Config, run: RunFolder) -> None:
    """Each file is replaced by a rename, so that the folder can be served while training goes on."""
    draft = run.work / "export"
    shutil.rmtree(draft, ignore_errors=True)
    copy.deepcopy(network.model).to("cpu", getattr(torch, config.training.saved_precision)).save_pretrained(draft)
    for path in family_of(run.first_model).small_files(run.first_model):
        if not (draft / path.name).exists():
            shutil.copyfile(path, draft / path.name)
    for path in draft.iterdir():
        shutil.copymode(run.prepared, path)  # safetensors writes files that only their owner can read.
        replace_durably(path, run.path / path.name)


def export_record(
    network: Network, config: Config, run: RunFolder, prepared: Prepared, history: Sequence[Validation], tokens: int
) -> None:
    record = {
        "format": checkpoint.TRAINING_FORMAT,
        "version": __version__,
        "config": run.config,
        "parameters": sum(parameter.numel() for parameter in network.parameters() if parameter.requires_grad),
        "pairs": {"-".join(direction): size for direction, size in prepared.sizes.items()},
        "steps": history[-1].step,
        "target_tokens": tokens,
        "best": asdict(best_of(history)),
        "base": None if history[0].step else asdict(history[0]),
        "history": [{"step": v.step, "loss": v.loss, "chrf": v.chrf} for v in history],
    }
    files = {
        checkpoint.TRAINING_RECORD: json.dumps(record, indent=1) + "\n",
        "README.md": _card(config, run, prepared, record),
    }
    for name, text in files.items():
        (run.work / name).write_text(text, encoding="utf-8")
        replace_durably(run.work / name, run.path / name)


def _card(config: Config, run: RunFolder, prepared: Prepared, record: dict[str, Any]) -> str:
    sources, targets = (sorted(set(side)) for side in zip(*prepared.sizes, strict=True))
    best, is_bert = record["best"], family_of(run.first_model) is BERT
    base = run.config["model"].get("base" if isinstance(config.model, FineTune) else "encoder")
    kind = "BERT encoder-decoder" if is_bert else "Marian model"
    usage = "It loads with transformers' `MarianMTModel` and `MarianTokenizer`."
    if is_bert:
        usage = "It loads with transformers' `EncoderDecoderModel`. `target_tokenizer.json` decodes its output."
    elif token := describe(run.first_model, "own").token(targets[0]):
        usage += f" The source text begins with the target's token, such as `{token}`."
    paragraphs = [
        f"---\nlanguage: {json.dumps(sorted({*sources, *targets}))}\n"
        "pipeline_tag: translation\nlibrary_name: transformers\n---",
        f"# {run.path.name}",
        f"A {kind} of {record['parameters'] / 1e6:.1f} million parameters.\n"
        f"From: {', '.join(map(language_name, sources))}.\nInto: {', '.join(map(language_name, targets))}.",
        usage,
        f"Side-by-Side Translator trained it{f', starting from {base},' if base else ''} for {record['steps']:,} steps "
        f"on {record['target_tokens']:,} target tokens.\nThese are the weights of step {best['step']:,}, the best on "
        f"the validation set. `{checkpoint.TRAINING_RECORD}` has the configuration.",
        config.credit,
        "A direction that is not listed was not trained. The scores are on text like the training data, with greedy "
        "search.\nOn other text, expect less.",
        "\n".join(
            ["| Direction | Pairs | Validation chrF |", "| --- | ---: | ---: |"]
            + [
                f"| {name} | {size:,} | {best['by_direction'].get(name, '')} |"
                for name, size in record["pairs"].items()
            ]
        ),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"
