"""What a Hugging Face Space tells a program about itself."""

import os


def is_on_a_space() -> bool:
    return os.environ.get("SYSTEM") == "spaces" or "SPACE_ID" in os.environ


def is_on_zero_gpu() -> bool:
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")
