"""What is said of the routes' translations once they are there: the recommendation, confidences and verdicts.

Each takes a model's work, so none is made before it is read.
"""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate

from translator.engine.workers import Result, Task
from translator.errors import TranslatorError, as_translator_error
from translator.progress import Progress, Report, silent
from translator.results import DOUBTFUL, Difference, Later, Sentence, Translation, Trust, Verdict
from translator.routing.routes import Route
from translator.text import politeness
from translator.text.gender import loses_feminine
from translator.translation.confidence import assess
from translator.translation.document import Document
from translator.translation.formality import Formality
from translator.translation.recommendation import Choice, Judges, Row, choose, shortlist
from translator.translation.workspace import Workspace

ASSESSED_AT_ONCE = 100  # Sentences. Reading one confidence of a book must not cost the whole book's.


class Jury:
    def __init__(
        self,
        documents: Sequence[Document],
        rivals: Mapping[str, Sequence[Translation]],
        formality: Formality,
        space: Workspace,
        report: Report = silent,
    ) -> None:
        """`rivals` has each route's translations of the documents."""
        self._documents, self._formality, self._space, self._report = documents, formality, space, report
        self._names, self._routes = list(rivals), [Route(own[0].steps) for own in rivals.values()]
        self._starts = list(accumulate((len(document.sentences) for document in documents), initial=0))
        self._trusts: dict[int, list[Trust]] = {}
        self._lock = threading.Lock()
        self.translations = {
            name: tuple(map(partial(self._with_trust, route), own, self._starts))
            for route, (name, own) in enumerate(rivals.items())
        }

    def recommended(self, index: int) -> Translation:
        """Of one document. It has the steps and the warnings of all the routes."""
        versions = [own[index] for own in self.translations.values()]
        if len(versions) == 1:
            return versions[0]
        places = range(self._starts[index], self._starts[index + 1])
        sentences = tuple(self._rows[place].sentences[self._choices[place].route] for place in places)
        steps = tuple(step for version in versions for step in version.steps)
        warnings = tuple(dict.fromkeys(warning for version in versions for warning in version.model_warnings))
        text = self._documents[index].join([sentence.marked.text for sentence in sentences], steps[-1].target)
        return Translation(text, steps, sentences, max(version.seconds for version in versions), warnings)

    def verdict(self, index: int, place: int) -> Verdict:
        row, choice = self._rows[place := self._starts[index] + place], self._choices[place]
        verdict = partial(Verdict, self._names[choice.route], differences=tuple(_differences(row)))
        is_doubtful = all(sentence.confidence < DOUBTFUL for sentence in row.sentences)
        if row.sentences[0].is_remembered:
            return verdict("same" if len(row.routes) > 1 else "only", "From your memory")
        if all(loses_feminine(own.source, own.text, row.languages) and not own.language for own in row.sentences):
            return verdict("neither", "The source is feminine, and this seems masculine")
        if len(row.routes) == 1:
            return verdict("only", "Doubtful: have it checked" if is_doubtful else "There is one route only")
        if is_doubtful:
            return verdict("neither", "Trust neither")
        if row.are_same:
            return verdict("same", "Both routes agree")
        return verdict("better", choice.reason) if choice.reason else verdict("too_close", "Too close to call")

    def _with_trust(self, route: int, translation: Translation, start: int) -> Translation:
        def with_trust(sentence: Sentence, place: int) -> Sentence:
            """One from another language has been assessed with the models that translated it."""
            return sentence if sentence.language else replace(sentence, trust=Later(partial(self._trust, place, route)))

        return replace(
            translation, sentences=tuple(with_trust(s, p) for p, s in enumerate(translation.sentences, start))
        )

    @cached_property
    def _rows(self) -> list[Row]:
        target, rows = self._routes[0].steps[-1].target, list[Row]()
        for document, *versions in zip(self._documents, *self.translations.values(), strict=True):
            addresses = document.addresses
            if self._formality in ("formal", "informal"):
                addresses = [self._formality] * len(addresses)
            elif self._formality == "auto" and len(versions) > 1 and len(addresses) > 1 and not any(addresses):
                # Each route is consistent in itself, and so must the mix of them be.
                shown = (politeness.address_in(sentence.text, target) for sentence in versions[0].sentences)
                usual, spoken = politeness.prevailing(shown), politeness.to_the_reader(document.sentences)
                addresses = [
                    usual if text == own else None for text, own in zip(spoken, document.sentences, strict=True)
                ]
            by_place = zip(*(version.sentences for version in versions), strict=True)
            rows += map(partial(Row, self._routes), by_place, addresses)
        return rows

    @cached_property
    def _choices(self) -> list[Choice]:
        shortlists = list(map(shortlist, self._rows))
        choices = [Choice(routes[0], reason) for routes, reason in shortlists]
        undecided = [place for place, (routes, _) in enumerate(shortlists) if len(routes) > 1]

        def task(place: int, judges: Judges) -> Task[Choice]:
            return choose(self._rows[place], shortlists[place][0], judges, self._space)

        for done, (place, choice) in enumerate(self._judged(undecided, task, self._report), start=1):
            choices[place] = choice
            if done % 20 == 1 and done < len(undecided):
                self._report(Progress("Choosing the better sentences", done, len(undecided)))
        return choices

    def _trust(self, place: int, route: int) -> Trust:
        with self._lock:
            if place not in self._trusts:
                start = place - place % ASSESSED_AT_ONCE
                places = range(start, min(start + ASSESSED_AT_ONCE, len(self._rows)))
                own = [p for p in places if not self._rows[p].sentences[0].language]
                found = dict(self._judged(own, lambda p, judges: assess(self._rows[p], judges, self._space), silent))
                self._trusts |= {p: found.get(p) or [Trust(0)] * len(self._routes) for p in places}
        return self._trusts[place][route]

    def _judged(
        self, places: Sequence[int], task: Callable[[int, Judges], Task[Result]], report: Report
    ) -> Iterator[tuple[int, Result]]:
        """A model that is gone by now, or fails on one sentence, is no reason to give no translation."""

        def guarded(place: int) -> Task[Result | None]:
            try:
                return (yield from task(place, judges))
            except Exception as error:
                as_translator_error(error)
                return None

        with suppress(TranslatorError), ExitStack() as in_use:
            steps = dict.fromkeys(route.steps[-1] for route in self._routes if places)
            judges = {step: in_use.enter_context(self._space.open(step, report)) for step in steps}
            for results in self._space.work(map(guarded, places)):
                yield from ((places[index], result) for index, result in results.items() if result)


def _differences(row: Row) -> Iterator[Difference]:
    first, last, target = row.sentences[0].text, row.sentences[-1].text, row.languages[1]
    if first != last and (words := politeness.contrast_in_address(first, last, target)):
        yield Difference("politeness", words)
    if first != last and (contrast := row.contrast_in_gender):
        yield Difference("gender", contrast.words)
