"""What the command line and the page give out for a stored study."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

import sacrebleu

from translator.errors import StorageError
from translator.evaluation.files.reports import write_report
from translator.evaluation.files.writing import Format
from translator.evaluation.metrics import Scores, bootstrap_seed
from translator.evaluation.metrics_child import AS_SCORES, score_apart
from translator.evaluation.records import Contents, fingerprint
from translator.evaluation.statistics.report import AutomaticScore, Scorer, StudyReport, automatic_scores, build_report
from translator.evaluation.statistics.span_report import SpanReport, build_span_report
from translator.evaluation.studies.store import StudyStore, require_study


class Reports:
    """BLEU and chrF take most of a report's time, and no vote changes them. So they are kept with the study."""

    def __init__(self, store: StudyStore) -> None:
        self._store, self._scoring = store, threading.Lock()

    def report(
        self,
        name: str,
        pair: str | None = None,
        *,
        without_flagged: bool = False,
        with_automatic: bool = True,
        by: str | None = None,
    ) -> StudyReport | SpanReport:
        score = partial(self._score, name) if with_automatic else None
        return _build(self._store.load(name), pair, without_flagged, by, score)

    def automatic(self, name: str, pair: str | None = None) -> list[AutomaticScore]:
        return automatic_scores(self._store.load(name), pair, partial(self._score, name))

    def export(
        self, name: str, form: Format, pair: str | None = None, *, without_flagged: bool = False, by: str | None = None
    ) -> Iterator[str]:
        return write_report(self.report(name, pair, without_flagged=without_flagged, by=by).to_dict(), form)

    def paper(
        self, name: str, pair: str | None = None, *, without_flagged: bool = False, by: str | None = None
    ) -> dict[str, bytes]:
        from translator.evaluation.paper import bundle  # It brings Matplotlib.

        contents = self._store.load(name)
        return bundle.of_study(_build(contents, pair, without_flagged, by, partial(self._score, name)), contents)

    def _score(
        self, name: str, systems: Mapping[str, Sequence[str]], references: Sequence[str], language: str
    ) -> dict[str, Scores]:
        key = fingerprint(list(systems.items()), references, language, sacrebleu.__version__, bootstrap_seed())
        if kept := self._kept(name, key):
            return kept
        with self._scoring:  # A reload waits for the first view's work, and does not repeat it.
            if kept := self._kept(name, key):
                return kept
            scores = score_apart(systems, references, language)
            with suppress(StorageError), self._store.database.write() as transaction:
                require_study(transaction, name).put_derived(key, AS_SCORES.dump_json(scores).decode())
        return scores

    def _kept(self, name: str, key: str) -> dict[str, Scores] | None:
        with self._store.database.read() as transaction:
            kept = require_study(transaction, name).find_derived(key)
        return AS_SCORES.validate_json(kept) if kept else None


def _build(
    contents: Contents, pair: str | None, without_flagged: bool, by: str | None, score: Scorer | None
) -> StudyReport | SpanReport:
    build = build_report if contents.study.design.protocol == "pairwise" else build_span_report
    return build(contents, pair=pair or None, without_flagged=without_flagged, score=score, by=by or None)
