"""Converts a checkpoint to CTranslate2. A program of its own, so that torch stays out of the serving process.

python -m translator.models.converter CHECKPOINT OUTPUT int8|float32
"""

import errno
import os
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import torch
from ctranslate2.converters.transformers import MarianMTLoader
from ctranslate2.specs.model_spec import LayerSpec, NumpyVariable, Variable, visit_spec
from ctranslate2.specs.transformer_spec import TransformerSpec
from transformers import MarianMTModel, MarianTokenizer

from translator.errors import ModelError
from translator.models.checkpoint import TOKENIZER_FILES
from translator.models.engine import CHECKPOINT_CONFIG
from translator.models.output_layer import unwritten_pieces
from translator.models.reference import load_marian

# x86 processors without VNNI add two 8-bit products in 16 bits, which saturates unless weights stay within this.
INT8_LIMIT = 63


@torch.no_grad()
def convert(checkpoint: Path, output: Path, precision: str) -> None:
    model = load_marian(checkpoint)
    tokenizer = MarianTokenizer(
        str(checkpoint / "source.spm"), str(checkpoint / "target.spm"), str(checkpoint / "vocab.json")
    )
    if tokenizer.pad_token_id != model.config.vocab_size - 1:
        raise ModelError("<pad> is not the last piece of its vocabulary, or the vocabulary belongs to other weights")
    unwritten = unwritten_pieces(model, checkpoint) if precision == "int8" else set()
    _fold_start_into_first_position(model)
    spec = MarianMTLoader()(model, tokenizer)
    if unwritten:
        _narrow_output(spec, unwritten)
    spec.validate()
    spec.optimize(None)
    if precision == "int8":
        visit_spec(spec, _quantize)
    spec.save(str(output))
    shutil.copyfile(checkpoint / "config.json", output / CHECKPOINT_CONFIG)
    for name in TOKENIZER_FILES:
        shutil.copyfile(checkpoint / name, output / name)


def _fold_start_into_first_position(model: MarianMTModel) -> None:
    """transformers starts decoding from the pad row, which fine-tuning moves; CTranslate2 starts from zero.

    Both add position 0 to that vector, so adding the row to the position makes them agree.
    """
    decoder = model.model.decoder
    decoder.embed_positions.weight[0] += decoder.embed_tokens.weight[-1] * decoder.embed_scale


def _narrow_output(spec: TransformerSpec, unwritten: set[str]) -> None:
    """Once and for all. CTranslate2's own shortlist is pooled over a batch, so neighbours would change a result."""
    (pieces,) = spec._vocabularies["target"]
    rows = [row for row, piece in enumerate(pieces) if piece not in unwritten]
    decoder = spec.decoder
    decoder.embeddings.weight = decoder.embeddings.weight[rows]
    decoder.projection.weight = decoder.projection.weight[rows]
    if isinstance(decoder.projection.bias, torch.Tensor):
        decoder.projection.bias = decoder.projection.bias[rows]
    spec._vocabularies["target"] = [[pieces[row] for row in rows]]


def _quantize(layer: LayerSpec, path: str, value: object) -> None:
    # An alias of another matrix is a string, and follows that matrix.
    if not (path.endswith("/weight") and hasattr(layer, "weight_scale") and isinstance(value, Variable)):
        return
    weight = value.numpy()
    largest = np.abs(weight).max(axis=1)
    scale = (INT8_LIMIT / np.where(largest > 1e-20, largest, INT8_LIMIT)).astype(np.float32)
    layer.weight = NumpyVariable(np.rint(weight * scale[:, None]).astype(np.int8))
    layer.weight_scale = NumpyVariable(scale)


def main(checkpoint: str, output: str, precision: str) -> int:
    """Exits with ENOSPC on a full disk. On any other failure, standard output has the cause."""
    os.nice(10)  # Translations that are under way come first.
    try:
        convert(Path(checkpoint), Path(output), precision)
    except pickle.UnpicklingError:
        print("pytorch_model.bin is damaged, or holds more than plain weights")
        return 1
    except Exception as error:  # Damaged files surface as any exception of four libraries.
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return errno.ENOSPC
        print(str(error).strip().partition("\n")[0] or type(error).__name__)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
