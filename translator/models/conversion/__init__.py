"""From a checkpoint to the files that ONNX Runtime runs."""

VERSION = 2  # In the names of stored models. Version 1 wrote CTranslate2's format, and had no number there.
