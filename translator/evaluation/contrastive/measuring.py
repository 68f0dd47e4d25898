"""Each system's accuracy on a contrastive set. A row's variants share their wording, so the row is the unit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from translator.cancellation import Cancellation
from translator.errors import InputError
from translator.evaluation.contrastive.matching import Outcome, clues, unmarked, words
from translator.evaluation.contrastive.results import ContrastiveEvaluation, Estimate, PairedTest, RouteAccuracy, Tally
from translator.evaluation.files.contrastive_sets import ContrastiveSet
from translator.evaluation.files.system_outputs import OutputFile, Pair
from translator.evaluation.outputs import Outputs
from translator.evaluation.records import FEWEST_SENTENCES
from translator.evaluation.scored_systems import Setup, Systems, file_system
from translator.evaluation.statistics.shares import share, sign_flip_test
from translator.progress import Report, silent
from translator.service import Translator

Outcomes = NDArray[np.str_]  # By variant and row.


def evaluate(
    translator: Translator,
    test_set: ContrastiveSet,
    pairs: Sequence[Pair],
    setup: Setup,
    report: Report = silent,
    cancellation: Cancellation | None = None,
) -> ContrastiveEvaluation:
    """A pair that fails is named in `failures`, and the others are kept."""
    result = ContrastiveEvaluation(test_set.name, notes=list(test_set.notes))
    systems = Systems(translator, setup, pairs, report, cancellation)
    files = [(file, file_outputs(test_set, file)) for file in setup.files]

    def measure(pair: Pair) -> list[RouteAccuracy]:
        source, target = pair
        is_used = _is_used(test_set, pair)
        filled = [row for row, used in enumerate(is_used) if used]
        found = [clues({variant: own[row] for variant, own in test_set.texts[target].items()}) for row in filled]
        told = {index: own for index, own in enumerate(found) if own}
        if not told:
            raise InputError("No row has a source, and references that can be told apart.")
        sources = [[unmarked(own[filled[index]]) for index in told] for own in test_set.texts[source].values()]
        distinct = {text: at for at, text in enumerate(dict.fromkeys(text for own in sources for text in own))}
        outputs = {
            name: Outputs([made.texts[distinct[text]] for own in sources for text in own], made.made_by)
            for name, made in systems.translate(list(distinct), pair, recommends=False).items()
        }
        places = [variant * len(filled) + index for variant in range(len(sources)) for index in told]
        for file, made in files:
            if file.pair == pair:
                outputs[file_system(file)] = Outputs([made.texts[place] for place in places], made.made_by)
        wanted = [(own, variant) for variant in test_set.variants for own in told.values()]
        outcomes = {
            name: np.reshape(
                [own.judge(text, variant) for (own, variant), text in zip(wanted, made.texts, strict=True)],
                (len(sources), -1),
            )
            for name, made in outputs.items()
        }
        is_marked, first = source not in test_set.unmarked, next(iter(outcomes))
        counts = {
            "left out for an empty cell": len(is_used) - len(filled),
            "left out, since the references cannot be told apart": len(filled) - len(told),
            "with the same source for every variant": is_marked
            * sum(len({*own}) == 1 for own in zip(*sources, strict=True)),
        }
        result.notes += [f"{source}-{target}: {count:,} row(s) {cause}." for cause, count in counts.items() if count]
        return [
            RouteAccuracy(
                source,
                target,
                name,
                tally(own),
                {variant: tally(own[[index]]) for index, variant in enumerate(test_set.variants)},
                is_marked,
                None if name == first else paired_test(own, outcomes[first], first),
                outputs[name].made_by,
            )
            for name, own in outcomes.items()
        ]

    result.rows = systems.each_pair(measure)
    result.notes += systems.notes()
    result.failures = systems.failures
    return result


def tally(outcomes: Outcomes) -> Tally:
    def estimate(among: NDArray[np.bool_]) -> Estimate | None:
        found = share((outcomes == "right").sum(axis=0), among.sum(axis=0))
        return Estimate(**asdict(found)) if found else None

    counts = Counter(outcomes.ravel().tolist())
    right, wrong, both, neither = (counts[outcome] for outcome in get_args(Outcome))
    everything = np.ones(outcomes.shape, bool)
    return Tally(outcomes.size, right, wrong, both, neither, estimate(_is_decided(outcomes)), estimate(everything))


def paired_test(own: Outcomes, other: Outcomes, against: str) -> PairedTest:
    """An output in other words than the references' is no mistake, so it neither wins nor loses."""
    shared = _is_decided(own) & _is_decided(other)
    margins = ((own == "right").astype(int) - (other == "right")) * shared
    rows = int(shared.any(axis=0).sum())
    p_value = sign_flip_test(margins.sum(axis=0)) if rows >= FEWEST_SENTENCES else None
    return PairedTest(against, int(shared.sum()), rows, int((margins > 0).sum()), int((margins < 0).sum()), p_value)


def file_outputs(test_set: ContrastiveSet, file: OutputFile) -> Outputs:
    """Those of the used rows, one variant after the other. A source without variants has a line for each row."""
    is_used, variants = _is_used(test_set, file.pair), len(test_set.variants)
    if file.pair[0] in test_set.unmarked:
        made = file.outputs(is_used)
        return Outputs(made.texts * variants, made.made_by)
    order = f"all the {test_set.variants[0]} ones first, then the {', then the '.join(test_set.variants[1:])} ones"
    made = file.outputs(is_used * variants, order=order)
    columns = test_set.texts[file.pair[1]].values()
    references = [[set(words(text)) for text, used in zip(own, is_used, strict=True) if used] for own in columns]

    def overlap(groups: Sequence[Sequence[set[str]]]) -> int:
        flat = (reference for group in groups for reference in group)
        return sum(len(own.intersection(words(text))) for own, text in zip(flat, made.texts, strict=True))

    # The other natural order has as many lines, and would give a plausible figure.
    if overlap(list(zip(*references, strict=True))) > 1.5 * overlap(references):
        raise InputError(f"{file.upload.name} seems to have each row's variants together. It needs {order}.")
    return made


def _is_used(test_set: ContrastiveSet, pair: Pair) -> list[bool]:
    columns = [own for language in pair for own in test_set.texts[language].values()]
    return [all(map(unmarked, row)) for row in zip(*columns, strict=True)]


def _is_decided(outcomes: Outcomes) -> NDArray[np.bool_]:
    return np.isin(outcomes, ("right", "wrong"))
