"""Direct against bridged, and files of output, on a multi-way test set."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, permutations
from statistics import mean
from typing import Any, Literal

from translator.cancellation import Cancellation
from translator.errors import InputError, NoRouteError
from translator.evaluation.files.contrastive_sets import ContrastiveSet
from translator.evaluation.files.system_outputs import Pair
from translator.evaluation.files.test_sets import MultiwaySet, left_out_note
from translator.evaluation.metrics import Scores, score_systems
from translator.evaluation.records import FEWEST_SENTENCES, MadeBy
from translator.evaluation.scored_systems import Setup, Systems, file_system
from translator.languages import language_name, parse_pair
from translator.progress import Report, silent
from translator.service import Translator
from translator.translation.run import RECOMMENDED

__all__ = [
    "METRIC_NAMES",
    "Cell",
    "Evaluation",
    "Metric",
    "RouteScore",
    "Setup",
    "choose_pairs",
    "evaluate",
    "named_pairs",
    "possible_pairs",
]

Metric = Literal["chrf", "bleu"]
METRIC_NAMES: dict[Metric, str] = {"chrf": "chrF", "bleu": "BLEU"}
_MOST_PAIRS_UNASKED = 60  # Each may download a model.


@dataclass(frozen=True)
class RouteScore:
    source: str
    target: str
    route: str  # Direct, bridged, recommended, or the name of a file's system.
    scores: Scores
    made_by: MadeBy

    def to_dict(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "target": self.target,
            "route": self.route,
            **self.scores.to_dict(),
            **self.made_by,
        }


@dataclass(frozen=True)
class Cell:
    """One pair on one metric."""

    direct: float | None
    bridged: float | None
    p_value: float | None  # Of those two.
    recommended: float | None = None
    sentences: int = 0

    @property
    def lead(self) -> float | None:
        return None if self.direct is None or self.bridged is None else self.direct - self.bridged

    @property
    def has_too_few(self) -> bool:
        return self.sentences < FEWEST_SENTENCES

    @property
    def is_clear(self) -> bool:
        return not self.has_too_few and self.p_value is not None and self.p_value < 0.05


@dataclass
class Evaluation:
    test_set: str
    rows: list[RouteScore] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def grid(self, metric: Metric) -> dict[tuple[str, str], Cell]:
        cells: dict[tuple[str, str], Cell] = {}
        for row in self._of_routes():
            cell = cells.get((row.source, row.target), Cell(None, None, None, sentences=row.scores.sentences))
            values = {row.route: getattr(row.scores, metric)}
            if row.route != RECOMMENDED:
                values["p_value"] = getattr(row.scores, f"{metric}_p")
            cells[row.source, row.target] = replace(cell, **values)
        return cells

    def axes(self) -> tuple[list[str], list[str]]:
        rows = self._of_routes()
        return sorted({row.source for row in rows}), sorted({row.target for row in rows})

    def signatures(self, metric: Metric) -> list[str]:
        return list(dict.fromkeys(getattr(row.scores, f"{metric}_signature") for row in self.rows))

    def summary(self, metric: Metric) -> str:
        both = [cell for cell in self.grid(metric).values() if cell.lead is not None]
        if not both:
            return "No pair has both routes."
        leads = [cell.lead or 0 for cell in both if cell.is_clear]
        sizes, few = sorted({cell.sentences for cell in both}), sum(cell.has_too_few for cell in both)
        size = " to ".join(f"{size:,}" for size in dict.fromkeys((sizes[0], sizes[-1])))
        verdict = (
            f"Direct is clearly ahead in {sum(lead > 0 for lead in leads)}, "
            f"bridged in {sum(lead < 0 for lead in leads)}."
        )
        too_few = f"too few sentences to tell which is ahead: that takes {FEWEST_SENTENCES}."
        return (
            f"Mean {METRIC_NAMES[metric]} over the pairs with both routes ({len(both)}), "
            f"on {size} sentence{'s' * (sizes != [1])}{' each' * (len(both) > 1)}: "
            f"direct {mean(cell.direct or 0 for cell in both):.1f}, bridged {mean(c.bridged or 0 for c in both):.1f}, "
            f"recommended {mean(cell.recommended or 0 for cell in both):.1f}. "
            + (f"There are {too_few}" if few == len(both) else verdict + f" In {few} there are {too_few}" * bool(few))
        )

    def _of_routes(self) -> list[RouteScore]:
        return [row for row in self.rows if "file" not in row.made_by]


def possible_pairs(test_set: MultiwaySet | ContrastiveSet) -> list[Pair]:
    only_sources = test_set.unmarked if isinstance(test_set, ContrastiveSet) else ()
    return [(source, target) for source, target in permutations(test_set.texts, 2) if target not in only_sources]


def named_pairs(test_set: MultiwaySet | ContrastiveSet, given: str | None) -> list[Pair]:
    """From a list such as "de-fr,cs-ru"."""
    return list(dict.fromkeys(_pair(name, test_set) for name in (given or "").replace(",", " ").split()))


def choose_pairs(
    translator: Translator, test_set: MultiwaySet | ContrastiveSet, given: str | None, setup: Setup
) -> list[Pair]:
    """The pairs named, as in "de-fr,cs-ru"; else all that there are models for."""
    model = setup.model

    def routes(pair: Pair) -> Collection[str]:
        existing = setup.routes(*pair) if model else vars(translator.route(*pair, via=setup.via))
        return [name for name, route in existing.items() if route]

    named = named_pairs(test_set, given)
    pairs = named or [pair for pair in possible_pairs(test_set) if routes(pair)]
    if not pairs:
        who = f"{model.name} translates" if model else "The models translate"
        raise NoRouteError(f"{who} between none of the languages of {test_set.name}: {', '.join(test_set.texts)}.")
    if setup.via and not any("bridged" in routes(pair) for pair in pairs):
        raise NoRouteError(
            f"None of these pairs has a route through {language_name(setup.via)}. Choose another bridge."
        )
    if len(pairs) > _MOST_PAIRS_UNASKED and not (model or named):
        raise InputError(f"{test_set.name} makes {len(pairs):,} pairs. Name those to score, as in de-fr,cs-ru.")
    return pairs


def evaluate(
    translator: Translator,
    test_set: MultiwaySet,
    pairs: Sequence[Pair],
    setup: Setup,
    report: Report = silent,
    cancellation: Cancellation | None = None,
) -> Evaluation:
    """A pair that fails is named in `failures`, and the others are kept."""
    systems = Systems(translator, setup, pairs, report, cancellation)

    def score(pair: Pair) -> list[RouteScore]:
        if not any(is_used := test_set.has_both(pair)):
            raise InputError("No row has both languages.")
        texts, references = (list(compress(test_set.texts[language], is_used)) for language in pair)
        files = {file_system(file): file.outputs(is_used) for file in setup.files if file.pair == pair}
        outputs = systems.translate(texts, pair, recommends=True) | files
        scores = score_systems({name: made.texts for name, made in outputs.items()}, references, pair[1])
        return [RouteScore(*pair, name, scores[name], made.made_by) for name, made in outputs.items()]

    rows, notes = systems.each_pair(score), [*test_set.notes, *map(left_out_note, test_set.columns)]
    if unused := test_set.texts.keys() - {language for pair in pairs for language in pair}:
        notes.append(f"Not scored: {', '.join(sorted(unused))}.")
    if any(row.scores.sentences < len(test_set.texts[row.source]) for row in rows):
        notes.append("A row with an empty source or reference is left out for that pair.")
    return Evaluation(test_set.name, rows, notes + systems.notes(), systems.failures)


def _pair(name: str, test_set: MultiwaySet | ContrastiveSet) -> Pair:
    if not (pair := parse_pair(name)) or not set(pair) <= test_set.texts.keys():
        raise InputError(
            f"{name[:40]!r} is no pair of {test_set.name}. Join two of {', '.join(test_set.texts)} by a hyphen."
        )
    if isinstance(test_set, ContrastiveSet) and pair[1] in test_set.unmarked:
        raise InputError(f"{test_set.name} has no variants in {pair[1]}, so that can only be a source.")
    return pair
