"""Loads a checkpoint into transformers, safely. Importing this brings torch."""

import threading
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers.utils import logging

from translator.errors import ModelError

# Loading patches torch for the whole process, so two loads at once spoil each other.
_LOADING = threading.Lock()


def load_pretrained(class_name: str, folder: Path, **changes: Any) -> Any:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    with _LOADING:
        model, loading = getattr(transformers, class_name).from_pretrained(
            folder, dtype=torch.float32, weights_only=True, local_files_only=True, output_loading_info=True, **changes
        )
    # transformers would fill these with random numbers. Positions are computed, and the bias may be left out.
    if missing := sorted(
        key for key in loading["missing_keys"] if "embed_positions" not in key and "logits" not in key
    ):
        raise ModelError(f"its weights lack {missing[0]} and {len(missing) - 1} more")
    return model.eval()
