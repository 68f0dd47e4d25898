"""From what a person gives to what will be scored. Bad input is refused here, before anything is translated."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from string import ascii_lowercase

from translator.cancellation import Cancellation
from translator.errors import InputError
from translator.evaluation import scoring
from translator.evaluation.contrastive.results import ContrastiveEvaluation
from translator.evaluation.files.contrastive_sets import ContrastiveSet, read_contrastive
from translator.evaluation.files.system_outputs import Pair, output_files
from translator.evaluation.files.test_sets import MultiwaySet, from_uploads, read_test_set
from translator.languages import base_language, parse_pair
from translator.progress import Report, silent
from translator.service import Translator
from translator.tables.uploads import Upload, read_file

Result = scoring.Evaluation | ContrastiveEvaluation


@dataclass(frozen=True)
class Plan:
    translator: Translator
    test_set: MultiwaySet | ContrastiveSet
    pairs: list[Pair]
    setup: scoring.Setup

    def run(self, report: Report = silent, cancellation: Cancellation | None = None) -> Result:
        if isinstance(self.test_set, MultiwaySet):
            return scoring.evaluate(self.translator, self.test_set, self.pairs, self.setup, report, cancellation)
        from translator.evaluation.contrastive import measuring  # It brings SciPy.

        return measuring.evaluate(self.translator, self.test_set, self.pairs, self.setup, report, cancellation)


def plan(
    translator: Translator,
    test: Path | Sequence[Upload],
    pairs: str | None,
    setup: scoring.Setup,
    outputs: Sequence[Upload] = (),
) -> Plan:
    """With files of `outputs` and no `pairs`, the files' names give the pairs."""
    if setup.only_files and not outputs:
        raise InputError("Only files are to be scored, and none is given. Add a file of output.")
    if setup.only_files and (setup.model or setup.via):
        raise InputError("Only files are to be scored, so a model or a bridge has no use. Leave out one or the other.")
    test_set = _read(test, _languages(translator, pairs) if outputs else translator.models.languages())
    if not outputs:
        return Plan(translator, test_set, scoring.choose_pairs(translator, test_set, pairs, setup), setup)
    named = scoring.named_pairs(test_set, pairs)
    files = output_files(outputs, named or scoring.possible_pairs(test_set))
    chosen = named or list(dict.fromkeys(file.pair for file in files))
    if setup.only_files and (bare := [pair for pair in chosen if all(file.pair != pair for file in files)]):
        raise InputError(f"No file is for {'-'.join(bare[0])}. Name one like system.{'-'.join(bare[0])}.txt.")
    if setup.via:
        scoring.choose_pairs(translator, test_set, ",".join(map("-".join, chosen)), setup)  # It checks the bridge.
    for file in files:
        if isinstance(test_set, MultiwaySet):
            file.outputs(test_set.has_both(file.pair))
        else:
            from translator.evaluation.contrastive import measuring

            measuring.file_outputs(test_set, file)
    return Plan(translator, test_set, chosen, replace(setup, files=tuple(files)))


def _read(test: Path | Sequence[Upload], known: Collection[str]) -> MultiwaySet | ContrastiveSet:
    if isinstance(test, Path) and test.is_dir():
        return read_test_set(test, known)
    uploads = [read_file(test)] if isinstance(test, Path) else test
    return (read_contrastive(uploads[0], known) if len(uploads) == 1 else None) or from_uploads(uploads, known)


def _languages(translator: Translator, pairs: str | None) -> set[str]:
    """Files need no model. Longer codes count only if named, since nearly any three letters are one."""
    named = (tag for name in (pairs or "").replace(",", " ").split() for tag in parse_pair(name) or ())
    return {
        *translator.models.languages(),
        *map("".join, product(ascii_lowercase, repeat=2)),
        *map(base_language, named),
    }
