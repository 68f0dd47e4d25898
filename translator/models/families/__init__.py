"""The kinds of model that run here, one module each. None imports torch until it loads a checkpoint."""

from pathlib import Path

from translator.errors import UnsuitableModelError
from translator.models.checkpoint import CONFIG, TOKENIZER_CONFIG, read_json_if_any
from translator.models.families.bert import BERT
from translator.models.families.family import Family
from translator.models.families.m2m100 import M2M100, NLLB
from translator.models.families.marian import MARIAN
from translator.models.families.t5 import T5

FAMILIES: dict[str, Family] = {family.name: family for family in (MARIAN, BERT, T5, NLLB, M2M100)}


def family_of(folder: Path) -> Family:
    """By what a checkpoint's two configurations say that it is."""
    config, tokenizer_config = (read_json_if_any(folder / name) for name in (CONFIG, TOKENIZER_CONFIG))
    model_type = config.get("model_type", MARIAN.model_type)
    tokenizer_class = str(tokenizer_config.get("tokenizer_class") or config.get("tokenizer_class"))
    for family in FAMILIES.values():
        if family.model_type == model_type and tokenizer_class.startswith(family.tokenizer_class):
            return family
    raise UnsuitableModelError(
        f"it is a {model_type} model; only Marian, T5, M2M-100 and NLLB models run, and BERT ones trained here"
    )
