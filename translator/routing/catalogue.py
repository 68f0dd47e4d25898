"""The packaged tables of OPUS-MT models and their published scores."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files

from translator.languages import base_language, tag_of_code
from translator.routing.cards import MARIAN_TOKEN, ModelCard, languages_of

CATCH_ALL_LANGUAGES = 100
_LEFT_OUT = {"broken", "suspect", "bible-only"}
_RELIGIOUS_TEST_SETS = {"jw300", "bible-uedin"}
# Beginnings of test sets' names, the most informative first.
_TEST_SET_ORDER = ("flores", "newstest", "tatoeba-test-v", "tatoeba")


@dataclass(frozen=True)
class Score:
    test_set: str
    chrf: float | None  # 0 to 100.
    bleu: float | None


@dataclass(frozen=True)
class Catalogue:
    models: Mapping[str, ModelCard]
    left_out: Mapping[str, str]  # Id to status, for models that are never used.
    _scores: Mapping[tuple[str, str, str], Mapping[str, Score]]

    def scores(self, model_id: str, source: str, target: str) -> Mapping[str, Score]:
        """A model's scores on a pair, by test set."""
        return self._scores.get((model_id, base_language(source), base_language(target)), {})

    def headline_score(self, model_id: str, source: str, target: str) -> Score | None:
        newest_first = sorted(self.scores(model_id, source, target).values(), key=lambda s: s.test_set, reverse=True)
        return min(newest_first, key=_test_set_rank, default=None)


def _test_set_rank(score: Score) -> tuple[bool, int]:
    matches = (rank for rank, start in enumerate(_TEST_SET_ORDER) if score.test_set.startswith(start))
    return score.test_set in _RELIGIOUS_TEST_SETS, next(matches, len(_TEST_SET_ORDER))


def read_table(name: str) -> Iterator[dict[str, str]]:
    with (files("translator.routing") / "data" / name).open(encoding="utf-8") as table:
        yield from csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)


def load_catalogue() -> Catalogue:
    status = {row["hub_id"]: row["status"] for row in read_table("known-bad.tsv")}
    scores: dict[tuple[str, str, str], dict[str, Score]] = defaultdict(dict)
    test_sets: dict[str, set[str]] = defaultdict(set)
    for row in read_table("scores.tsv"):
        test_sets[row["hub_id"]].add(row["test_set"])
        try:
            source, target = tag_of_code(row["source"]), tag_of_code(row["target"])
        except ValueError:  # A few rows hold an architecture's name in place of a language.
            continue
        chrf, bleu = (float(row[metric]) if row[metric] else None for metric in ("chrf", "bleu"))
        score = Score(row["test_set"], chrf and round(chrf * 100, 1), bleu)
        scores[row["hub_id"], source, target].setdefault(score.test_set, score)

    left_out = {model_id: verdict for model_id, verdict in status.items() if verdict in _LEFT_OUT}
    models = {
        row["hub_id"]: _card(row, status.get(row["hub_id"]), test_sets[row["hub_id"]])
        for row in read_table("models.tsv")
        if row["hub_id"] not in left_out
    }
    return Catalogue(models, left_out, dict(scores))


def _card(row: dict[str, str], status: str | None, test_sets: set[str]) -> ModelCard:
    sources, targets = tuple(row["source_languages"].split()), tuple(row["target_languages"].split())
    if row["hub_id"].endswith("-NORWAY"):
        targets = tuple(code for code in targets if code != "nog")  # Mislabelled Norwegian, not Nogai.
    widest = max(len(languages_of(sources)), len(languages_of(targets)))
    weakness = None
    if widest > CATCH_ALL_LANGUAGES:
        weakness = f"is a catch-all for {widest:,} languages"
    elif status == "bible-tested" or (test_sets and test_sets <= _RELIGIOUS_TEST_SETS):
        weakness = "was tested on religious text alone"
    elif status == "weak":
        weakness = "has low published scores"
    size = row["architecture"] or "base"
    token_form = MARIAN_TOKEN if row["target_tokens"] else None
    return ModelCard(row["hub_id"], sources, targets, token_form, size=size, weakness=weakness)
