"""One run's use of what all runs share: the models, the workers, and recent results."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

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
    picks: SentenceCache[int] = field(default_factory=SentenceCache)
    scope: Hashable = None
    cancellation: Cancellation = field(default_factory=Cancellation)

    @contextmanager
    def open(self, step: Step, report: Report) -> Iterator[LoadedModel]:
        self.cancellation.check()
        with self.library.open(step, report, self.cancellation) as model:
            yield model.in_scope(self.scope)

    def work(self, tasks: Iterable[Task[Result]]) -> Iterator[dict[int, Result]]:
        with closing(self.scheduler.run(tasks, self.cancellation)) as run:
            yield from filter(None, run)
