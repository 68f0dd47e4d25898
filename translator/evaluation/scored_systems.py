"""The systems of an evaluation, whatever its test set: the routes, and files of output."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from translator.cancellation import Cancellation
from translator.comparison import ROUTE_NAMES, usual_routes
from translator.errors import NoRouteError, TranslatorError
from translator.evaluation.files.system_outputs import OutputFile, Pair
from translator.evaluation.outputs import Outputs, translate_all
from translator.evaluation.records import MadeBy
from translator.languages import language_name
from translator.models.local import STARTER_ID
from translator.progress import Progress, Report
from translator.routing.cards import ModelCard
from translator.service import Translator
from translator.translation.request import RouteRequest
from translator.translation.run import RECOMMENDED

_ROUTES = (*ROUTE_NAMES, RECOMMENDED)
Row = TypeVar("Row")


@dataclass(frozen=True)
class Setup:
    """What is scored."""

    model: ModelCard | None = None  # It takes every step.
    via: str | None = None
    files: tuple[OutputFile, ...] = ()
    only_files: bool = False  # Nothing is translated.

    def routes(self, source: str, target: str) -> dict[str, RouteRequest]:
        if not (model := self.model):
            return usual_routes(self.via)
        return {
            name: replace(route, models=(model,) * len(legs))
            for name, route in usual_routes(self.via).items()
            if (legs := route.legs(source, target)) and all(model.translates(*leg) for leg in legs)
        }


def file_system(file: OutputFile) -> str:
    """A file called direct.txt must not pass for the route."""
    return f"{file.system} (file)" if file.system in _ROUTES else file.system


class Systems:
    """Takes the routes through the pairs of one evaluation, and remembers what there is to say about that."""

    def __init__(
        self,
        translator: Translator,
        setup: Setup,
        pairs: Sequence[Pair],
        report: Report,
        cancellation: Cancellation | None,
    ) -> None:
        self._translator, self._setup, self._pairs = translator, setup, pairs
        self._report, self._cancellation = report, cancellation
        self._made: dict[Pair, dict[str, MadeBy]] = {}
        self._unserved: list[str] = []
        self.failures: list[str] = []

    def each_pair(self, score: Callable[[Pair], list[Row]]) -> list[Row]:
        """A pair that fails is named in `failures`, and the others are kept."""
        rows: list[Row] = []
        for pair in self._pairs:
            try:
                rows += score(pair)
            except TranslatorError as error:
                self.failures.append(f"{'-'.join(pair)}: {error}")
        if not rows:
            raise TranslatorError(self.failures[0])
        return rows

    def translate(self, texts: Sequence[str], pair: Pair, *, recommends: bool) -> dict[str, Outputs]:
        """By route, the direct one first. Where the pair has a file, that is worth scoring even without them."""
        setup, name = self._setup, "-".join(pair)
        if setup.only_files:
            return {}
        label = f"{name}, pair {self._pairs.index(pair) + 1} of {len(self._pairs)}"

        def report(progress: Progress) -> None:
            self._report(
                replace(progress, label=label) if progress.unit == "sentences" and progress.total else progress
            )

        try:
            if not (routes := setup.routes(*pair)) and setup.model:
                raise NoRouteError(f"{setup.model.name} does not translate this pair, directly or through the bridge.")
            among = ROUTE_NAMES if recommends else ()
            outputs = translate_all(
                self._translator,
                texts,
                pair,
                routes,
                report,
                self._cancellation,
                recommends_among=among,
                optional=ROUTE_NAMES,
            )
        except TranslatorError as error:
            if all(file.pair != pair for file in setup.files):
                raise
            if isinstance(error, NoRouteError):
                self._unserved.append(name)
            else:
                self.failures.append(f"{name}, whose files alone were scored: {error}")
            return {}
        self._made[pair] = {route: made.made_by for route, made in outputs.items()}
        return {route: outputs[route] for route in _ROUTES if route in outputs}

    def notes(self) -> list[str]:
        unserved = ", ".join(self._unserved)
        notes = [f"No model serves {unserved}, so only files are scored there."] * bool(unserved)
        if via := self._setup.via:
            others = ", ".join("-".join(pair) for pair in self._pairs if "bridged" not in self._made.get(pair, ()))
            notes.append(f"The bridge is {language_name(via)}." + f" It does not serve {others}." * bool(others))
        models = {step["model"] for own in self._made.values() for made_by in own.values() for step in made_by["steps"]}
        if STARTER_ID in models and not self._setup.model:
            notes.append("Scored with the small starter model, which is far weaker than OPUS-MT.")
        return notes
