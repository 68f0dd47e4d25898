"""Direct against bridged on a multi-way test set."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from statistics import mean
from typing import Any, Literal

from translator.cancellation import Cancellation
from translator.comparison import ROUTE_NAMES, usual_routes
from translator.errors import InputError, NoRouteError, TranslatorError
from translator.evaluation.files.test_sets import MultiwaySet
from translator.evaluation.metrics import Scores, score_systems
from translator.evaluation.outputs import translate_all
from translator.evaluation.records import MadeBy
from translator.languages import language_name, parse_pair
from translator.models.local import STARTER_ID
from translator.progress import Progress, Report, silent
from translator.routing.cards import ModelCard
from translator.service import Translator
from translator.translation.request import RouteRequest
from translator.translation.run import RECOMMENDED

Metric = Literal["chrf", "bleu"]
METRIC_NAMES: dict[Metric, str] = {"chrf": "chrF", "bleu": "BLEU"}
_MOST_PAIRS_UNASKED = 60  # Each may download a model.


@dataclass(frozen=True)
class Setup:
    """What is scored."""

    model: ModelCard | None = None  # It takes every step.
    via: str | None = None

    def routes(self, source: str, target: str) -> dict[str, RouteRequest]:
        if not (model := self.model):
            return usual_routes(self.via)
        return {
            name: replace(route, models=(model,) * len(legs))
            for name, route in usual_routes(self.via).items()
            if (legs := route.legs(source, target)) and all(model.translates(*leg) for leg in legs)
        }


@dataclass(frozen=True)
class RouteScore:
    source: str
    target: str
    route: str  # Direct, bridged or recommended.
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

    @property
    def lead(self) -> float | None:
        return None if self.direct is None or self.bridged is None else self.direct - self.bridged

    @property
    def is_clear(self) -> bool:
        return self.p_value is not None and self.p_value < 0.05


@dataclass
class Evaluation:
    test_set: str
    rows: list[RouteScore] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def grid(self, metric: Metric) -> dict[tuple[str, str], Cell]:
        cells: dict[tuple[str, str], Cell] = {}
        for row in self.rows:
            cell = cells.get((row.source, row.target), Cell(None, None, None))
            values = {row.route: getattr(row.scores, metric)}
            if row.route != RECOMMENDED:
                values["p_value"] = getattr(row.scores, f"{metric}_p")
            cells[row.source, row.target] = replace(cell, **values)
        return cells

    def axes(self) -> tuple[list[str], list[str]]:
        return sorted({row.source for row in self.rows}), sorted({row.target for row in self.rows})

    def signatures(self, metric: Metric) -> list[str]:
        return list(dict.fromkeys(getattr(row.scores, f"{metric}_signature") for row in self.rows))

    def summary(self, metric: Metric) -> str:
        both = [cell for cell in self.grid(metric).values() if cell.lead is not None]
        if not both:
            return "No pair has both routes."
        leads = [cell.lead or 0 for cell in both if cell.is_clear]
        return (
            f"Mean {METRIC_NAMES[metric]} over the pairs with both routes ({len(both)}): "
            f"direct {mean(cell.direct or 0 for cell in both):.1f}, bridged {mean(c.bridged or 0 for c in both):.1f}, "
            f"recommended {mean(cell.recommended or 0 for cell in both):.1f}. "
            f"Direct is clearly ahead in {sum(lead > 0 for lead in leads)}, "
            f"bridged in {sum(lead < 0 for lead in leads)}."
        )


def choose_pairs(
    translator: Translator, test_set: MultiwaySet, given: str | None, setup: Setup
) -> list[tuple[str, str]]:
    """The pairs named, as in "de-fr,cs-ru"; else all that there are models for."""
    model, names = setup.model, (given or "").replace(",", " ").split()

    def routes(pair: tuple[str, str]) -> Collection[str]:
        existing = setup.routes(*pair) if model else vars(translator.route(*pair, via=setup.via))
        return [name for name, route in existing.items() if route]

    named = list(dict.fromkeys(_pair(name, test_set) for name in names))
    pairs = named or [pair for source, target in permutations(test_set.texts, 2) if routes(pair := (source, target))]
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
    pairs: Sequence[tuple[str, str]],
    setup: Setup,
    report: Report = silent,
    cancellation: Cancellation | None = None,
) -> Evaluation:
    """A pair that fails is named in `failures`, and the others are kept."""
    evaluation = Evaluation(test_set.name, notes=list(test_set.notes))
    covered = {language for pair in pairs for language in pair}
    if len(covered) < len(test_set.texts):
        evaluation.notes.append(f"Not scored: {', '.join(sorted(test_set.texts.keys() - covered))}.")
    for index, (source, target) in enumerate(pairs):

        def report_pair(
            progress: Progress, label: str = f"{source}-{target}, pair {index + 1} of {len(pairs)}"
        ) -> None:
            report(replace(progress, label=label) if progress.unit == "sentences" and progress.total else progress)

        try:
            evaluation.rows += _score_pair(translator, test_set, (source, target), setup, report_pair, cancellation)
        except TranslatorError as error:
            evaluation.failures.append(f"{source}-{target}: {error}")
    if not evaluation.rows:
        raise TranslatorError(evaluation.failures[0])
    rows = len(next(iter(test_set.texts.values())))
    if any(row.scores.sentences < rows for row in evaluation.rows):
        evaluation.notes.append("A row with an empty source or reference is left out for that pair.")
    if setup.via:
        bridged = {(row.source, row.target) for row in evaluation.rows if row.route == "bridged"}
        others = ", ".join("-".join(pair) for pair in pairs if pair not in bridged)
        evaluation.notes.append(
            f"The bridge is {language_name(setup.via)}." + f" It does not serve {others}." * bool(others)
        )
    if not setup.model:
        starter = any(step["model"] == STARTER_ID for row in evaluation.rows for step in row.made_by["steps"])
        evaluation.notes += ["Scored with the small starter model, which is far weaker than OPUS-MT."] * starter
    return evaluation


def _score_pair(
    translator: Translator,
    test_set: MultiwaySet,
    pair: tuple[str, str],
    setup: Setup,
    report: Report,
    cancellation: Cancellation | None,
) -> list[RouteScore]:
    source, target = pair
    rows = [row for row in zip(test_set.texts[source], test_set.texts[target], strict=True) if all(row)]
    if not rows:
        raise InputError("No row has both languages.")
    texts, references = zip(*rows, strict=True)
    routes = setup.routes(source, target)
    if setup.model and not routes:
        raise NoRouteError(f"{setup.model.name} does not translate this pair, directly or through the bridge.")
    outputs = translate_all(
        translator, texts, pair, routes, report, cancellation, recommends_among=ROUTE_NAMES, optional=ROUTE_NAMES
    )
    scores = score_systems({kind: made.texts for kind, made in outputs.items()}, references, target)
    return [RouteScore(source, target, kind, scores[kind], made.made_by) for kind, made in outputs.items()]


def _pair(name: str, test_set: MultiwaySet) -> tuple[str, str]:
    if (pair := parse_pair(name)) and set(pair) <= test_set.texts.keys():
        return pair
    raise InputError(
        f"{name[:40]!r} is no pair of {test_set.name}. Join two of {', '.join(test_set.texts)} by a hyphen."
    )
