"""Scores many sentences in a child process. In a server's own, that would hold the GIL against every vote."""

import json
import os
import sys
from collections.abc import Mapping, Sequence

from pydantic import TypeAdapter

from translator.children import run_module
from translator.errors import TranslatorError
from translator.evaluation.metrics import Scores, score_systems

AS_SCORES = TypeAdapter(dict[str, Scores])
_FEWEST_OUTPUTS = 1_000  # Fewer are scored before a child would have started.


def score_apart(systems: Mapping[str, Sequence[str]], references: Sequence[str], language: str) -> dict[str, Scores]:
    if len(systems) * len(references) < _FEWEST_OUTPUTS:
        return score_systems(systems, references, language)
    child = run_module(__name__, given=json.dumps([systems, references, language]))
    if child.returncode:
        raise TranslatorError(
            f"Working out BLEU and chrF ended with status {child.returncode}. Is there enough memory?"
        )
    return AS_SCORES.validate_json(child.stdout)


if __name__ == "__main__":
    os.nice(10)
    sys.stdout.buffer.write(AS_SCORES.dump_json(score_systems(*json.load(sys.stdin))))
