"""One run's use of what all runs share: the models, the workers, and recent results."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

from translator.cancellation import Cancellation
from translator.engine.workers import Result, Scheduler, Task
from translator.models.cache import SentenceCache
from translator.models.library import Library
from translator.models.loaded import LoadedModel
from translator.progress import Report
from translator.routing.routes import Step
from translator.text.translating import Outcome


@dataclass(frozen=True)
class Workspace:
    library: Library
    scheduler: Scheduler
    outcomes: SentenceCache[Outcome] = field(default_factory=SentenceCache)
    scores: SentenceCache[Any] = field(default_factory=SentenceCache)
    scope: Hashable = None
    cancellation: Cancellation = field(default_factory=Cancellation)

    @contextmanager
    def open(self, step: Step, report: Report) -> Iterator[LoadedModel]:
        self.cancellation.check()
        with self.library.open(step, report, self.cancellation) as model:
            yield model.in_scope(self.scope)

    def cached(self, scope: Hashable, text: str, task: Task[Result]) -> Task[Result]:
        """What a model made of a translation. The task runs only if that is not known yet."""
        if (known := self.scores.get((self.scope, scope), text)) is None:
            self.scores.put((self.scope, scope), text, known := ((yield from task),))
        result: Result = known[0]
        return result

    def work(self, tasks: Iterable[Task[Result]]) -> Iterator[dict[int, Result]]:
        with closing(self.scheduler.run(tasks, self.cancellation)) as run:
            yield from filter(None, run)
