"""Converts a checkpoint. A program of its own, so that torch stays out of the serving process.

python -m translator.models.conversion.converter CHECKPOINT OUTPUT int8|float32
"""

import errno
import os
import pickle
import shutil
import sys
from pathlib import Path

import torch

from translator.engine.onnx.backend import OnnxBackend
from translator.engine.onnx.weights import WEIGHTS_FILE, write_weights
from translator.models.attention import LAYERS_FILE, find_layers
from translator.models.conversion.agreement import TOLERANCES, distance, sample_translations
from translator.models.conversion.outliers import without_outliers
from translator.models.conversion.output_layer import unwritten_pieces
from translator.models.families import family_of
from translator.models.families.family import NoGraphError
from translator.models.families.marian import MARIAN
from translator.models.loaded import DISAGREEMENT_FILE


@torch.no_grad()
def convert(checkpoint: Path, output: Path, precision: str) -> None:
    """Where the result would not agree with transformers, `output` gets the checkpoint instead, and the reason."""
    family = family_of(checkpoint)
    try:
        _convert_and_check(checkpoint, output, precision)
        files = family.small_files(checkpoint)
    except NoGraphError as reason:
        (output / WEIGHTS_FILE).unlink(missing_ok=True)
        (output / DISAGREEMENT_FILE).write_text(str(reason), encoding="utf-8")
        files = family.files(checkpoint)
    for path in files:
        shutil.copyfile(path, output / path.name)


def _convert_and_check(checkpoint: Path, output: Path, precision: str) -> None:
    family = family_of(checkpoint)
    model, tokenizer = family.load(checkpoint, attn_implementation="eager"), family.tokenizer(checkpoint)
    writable = tokenizer.writable()
    if precision == "int8" and family is MARIAN:
        unwritten = unwritten_pieces(family.backend(model, tokenizer, writable), checkpoint)
        writable = [index for index in writable if tokenizer.target_pieces[index] not in unwritten]
    architecture, tensors = family.export(model, tokenizer)
    states: list[torch.Tensor] = []
    model.lm_head.register_forward_pre_hook(lambda _, inputs: states.append(inputs[0][:, 0]))
    expected = sample_translations(family.backend(model, tokenizer, writable), tokenizer)
    if precision == "int8":
        tensors = without_outliers(architecture, tensors, torch.cat(states).numpy())
    write_weights(output, architecture, tensors, writable, in_int8=precision == "int8")
    try:
        found = distance(converted := OnnxBackend(output), expected)
    except Exception as error:  # The checkpoint is sound, since transformers has just run it.
        raise NoGraphError(f"ONNX Runtime failed on it ({type(error).__name__})") from error
    if not found <= TOLERANCES[precision]:
        raise NoGraphError(f"its conversion to {precision} was off by {found:.2g} nats a piece")
    (output / LAYERS_FILE).write_text(find_layers(converted, tokenizer).model_dump_json(), encoding="utf-8")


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
