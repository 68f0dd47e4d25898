"""One press of Translate, or one pause in typing, as the series of views that the page shows."""

import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from translator.cancellation import Cancellation
from translator.comparison import DEFAULT_BRIDGE
from translator.errors import DownloadNeededError, InputError, NoRouteError
from translator.evaluation.studies.quick_votes import sightings
from translator.languages import language_name
from translator.models.cache import SentenceCache
from translator.progress import Progress
from translator.results import Translation, Verdict
from translator.service import Translator
from translator.text.characters import weight
from translator.text.fragments import FINAL_PUNCTUATION
from translator.text.grammar import grammar_of
from translator.text.translating import Outcome
from translator.translation.glossary import Glossary
from translator.translation.memory import Memory
from translator.translation.request import TranslationRequest
from translator.translation.source import SourceText
from translator.web.render import notice, render
from translator.web.translate.options import Options
from translator.web.translate.rows import build_rows
from translator.web.translate.visit import DETECT, Column, Visit, build_columns, link_to, linked_choices

_DRAWING_SECONDS = 0.3  # Between two unfinished views. Work that is done sooner shows none, and so does not flicker.
_DRAWING_FACTOR = 5  # A long text's view waits this many times as long as the last one took to draw.
_ASSESSED_UNSEEN = 5  # Sentences. With more, the recommended text is there to copy before they are assessed.
_TELLING_LENGTH = 20  # Characters. The beginning of a sentence often looks like another language.
_KEEP_TYPING = (
    "This needs new models, and the text may yet turn out to be in another language. Go on typing, or press Translate."
)


@dataclass(frozen=True)
class View:
    results: str  # HTML.
    texts: dict[str, str] = field(default_factory=dict)  # To copy, by column; and under "best", to swap in.
    link: dict[str, Any] = field(default_factory=dict)
    is_final: bool = True
    awaits_press: bool = False
    ballot: str = ""  # Sealed, to be sent back with a vote.


class Board:
    def __init__(self, translator: Translator, visit: Visit, text: SourceText) -> None:
        self._translator, self.text, self.via = translator, text, visit.bridge(text)
        self._is_guess = visit.is_typed and visit.source == DETECT and not _is_telling(text)
        self._notices = list(text.partial_notes)
        self.best: Translation | None = None
        self.choosing: Progress | None = None
        self._verdict: Callable[[int], Verdict] | None = None
        try:
            models = linked_choices(visit, text) | visit.models
        except InputError as error:
            models, self._notices = visit.models, [*self._notices, str(error)]
        if visit.via not in (self.via, DEFAULT_BRIDGE):
            self._notices.append(f"{language_name(visit.via)} is the source or the target, so it cannot be the bridge.")
        self.way_out = None if self.via == DEFAULT_BRIDGE else {"via": DEFAULT_BRIDGE, "detour": None}
        if not self._is_guess:
            visit.models, visit.linked_models = models, None
        self._columns = {column.slot: column for column in build_columns(translator, text, self.via, models)}
        self._glossary = Glossary.of(visit.glossary) if visit.glossary else None
        self._memory = Memory.of_units(visit.memory, (text.language, text.target)) if visit.memory else None
        # The page offers the choice only for a target that has one, and keeps it for the next such.
        self.formality = visit.formality if grammar_of(text.target).marks_politeness else "off"
        self.options = Options(translator, text, models)
        self.is_final = False

    @property
    def columns(self) -> list[Column]:
        return [c for c in self._columns.values() if c.legs and not isinstance(c.state.error, NoRouteError)]

    @property
    def why_alone(self) -> str:
        return next((str(c.state.error) for c in self._columns.values() if isinstance(c.state.error, NoRouteError)), "")

    def follow(
        self,
        cancellation: Cancellation,
        scope: Hashable,
        *,
        recommends: bool,
        outcomes: SentenceCache[Outcome] | None = None,
        scores: SentenceCache[Any] | None = None,
    ) -> Iterator[None]:
        """Runs the translation, and pauses whenever a view is worth drawing."""
        routes = {slot: column.route for slot, column in self._columns.items()}
        request = TranslationRequest(
            [self.text],
            routes,
            recommends_at_once=recommends,
            may_download=not self._is_guess,
            outcomes=outcomes,
            scores=scores,
            glossary=self._glossary,
            memory=self._memory,
            formality=self.formality,
        )
        due, has_news = time.monotonic() + _DRAWING_SECONDS, True
        with self._translator.run(replace(request, cancellation=cancellation, cache_scope=scope)) as run:
            while not self.is_final:
                state = run.next_event(max(0, due - time.monotonic()) if has_news else None)
                if state and state.name in routes:
                    self._columns[state.name].state, has_news = state, True
                elif state:
                    self.choosing, has_news = state.progress, has_news or bool(outcomes)
                for result in run.results or ():
                    self.best = result.recommended() if recommends and result.recommended else None
                    self._verdict = result.verdict if recommends else None
                    for slot, translation in result.translations.items():  # These know their confidence.
                        column = self._columns[slot]
                        column.state = replace(column.state, sentences=dict(enumerate(translation.sentences)))
                    if self.best and not outcomes and len(self.best.sentences) > _ASSESSED_UNSEEN:
                        yield
                    self.is_final = True
                # Two whole columns need not wait for the choice between them.
                are_whole = recommends and self.columns and all(column.translation for column in self.columns)
                if self.is_final or (has_news and (are_whole or time.monotonic() >= due)):
                    started = time.monotonic()
                    yield
                    drawing = time.monotonic() - started
                    due, has_news = time.monotonic() + max(_DRAWING_SECONDS, _DRAWING_FACTOR * drawing), False

    def obstacle(self) -> View | None:
        """What stands in place of the columns."""
        errors = [column.state.error for column in self._columns.values()]
        if self._is_guess and (not self.columns or any(isinstance(error, DownloadNeededError) for error in errors)):
            return View(notice(_KEEP_TYPING), is_final=self.is_final, awaits_press=True)
        return None if self.columns else View(notice(self.why_alone, "failure", self.way_out), is_final=self.is_final)

    def view(self, columns: list[Column] | None = None, titles: list[str] | None = None) -> View:
        """After a blind vote the columns are in the ballot's order, under its titles."""
        columns = columns or self.columns
        texts = {column.slot: column.translation.text for column in columns if column.translation}
        best = self.best.text if self.best else next(iter(texts.values()), None)
        texts |= {"best": best} if best is not None and (self.best or self.is_final) else {}
        link = link_to(self.text, self.via, columns)
        link |= {"formality": self.formality} if self.formality in ("formal", "informal") else {}
        return View(self.drawn(columns, titles), texts, link, self.is_final)

    def drawn(
        self,
        columns: list[Column] | None = None,
        titles: list[str] | None = None,
        *,
        places: range | None = None,
        file: object = None,
        is_assessed: bool = True,
    ) -> str:
        """Of a file, only the sentences at `places`. Assessing them takes the models' work."""
        assert self.text.document
        columns, places = columns or self.columns, places or range(len(self.text.document.sentences))
        sentences = [[column.state.sentences.get(place) for place in places] for column in columns]
        return render(
            "translate/results.html",
            board=self,
            columns=list(zip(columns, titles or [column.title for column in columns], strict=True)),
            rows=build_rows(self.text, sentences, places, self._verdict if is_assessed and self.is_final else None),
            best=self.best,
            file=file,
            is_reveal=bool(titles),
            labelled=sightings(
                filter(None, (list(filter(None, row)) for row in zip(*sentences, strict=True))), self.text.target
            ),
        )

    @property
    def shared_warnings(self) -> list[str]:
        """What holds for every column, such as the starter's label, is said once."""
        own = [column.translation.model_warnings if column.translation else () for column in self.columns]
        return [*self._notices, *(warning for warning in own[0] if all(warning in others for others in own))]


def _is_telling(text: SourceText) -> bool:
    """Whether a text that is still being typed tells its language well enough to download models for it."""
    typed = text.text.strip()
    return text.detection.is_sure and (weight(typed) >= _TELLING_LENGTH or bool(FINAL_PUNCTUATION.search(typed)))
