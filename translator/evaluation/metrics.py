"""BLEU and chrF from sacreBLEU, with its paired bootstrap."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.significance import estimate_ci

from translator.evaluation.records import FEWEST_SENTENCES
from translator.languages import script_of

_RESAMPLES = 1_000
_SENTENCES_AT_ONCE = 500  # A reference's n-grams take 50 kB.
# Japanese would need MeCab and its dictionary. The signature says which was used.
_TOKENIZERS = {"Hans": "zh", "Hant": "zh"} | dict.fromkeys(("Jpan", "Thai", "Khmr", "Laoo", "Mymr", "Tibt"), "char")


@dataclass(frozen=True)
class Scores:
    bleu: float
    chrf: float
    bleu_margin: float  # Half of the 95% interval.
    chrf_margin: float
    bleu_p: float | None  # Against the first system. None for that one, and where there are too few sentences.
    chrf_p: float | None
    sentences: int
    bleu_signature: str
    chrf_signature: str

    def to_dict(self) -> dict[str, Any]:
        """Rounded for export. What shows fewer places starts from the whole figure, or it would round twice."""
        rounded = ("bleu", "chrf", "bleu_margin", "chrf_margin")
        return asdict(self) | {name: round(getattr(self, name), 2) for name in rounded}


def bootstrap_seed() -> str:
    return os.environ.get("SACREBLEU_SEED", "12345").lower()


def score_systems(systems: Mapping[str, Sequence[str]], references: Sequence[str], language: str) -> dict[str, Scores]:
    """As sacreBLEU's `PairedTest`, with the same draws. That one holds them all at once, which takes gigabytes."""
    figures: list[dict[str, Any]] = [{"sentences": len(references)} for _ in systems]
    bleu = BLEU(tokenize=_TOKENIZERS.get(script_of(language), "13a"), force=True)
    for name, metric in (("bleu", bleu), ("chrf", CHRF())):
        counts = _counts(metric, list(systems.values()), references)
        scores, resampled = _scores(metric, counts.sum(axis=0)), _resampled(metric, counts)
        signature = metric.get_signature()
        signature.update("seed", bootstrap_seed())
        signature.update("bs", _RESAMPLES)
        for index, own in enumerate(figures):
            is_tested = index and len(references) >= FEWEST_SENTENCES
            lead, leads = scores[index] - scores[0], resampled[:, index] - resampled[:, 0]
            own[name], own[f"{name}_margin"] = scores[index], float(estimate_ci(resampled[:, index])[1])
            own[f"{name}_p"], own[f"{name}_signature"] = _p_value(lead, leads) if is_tested else None, str(signature)
    return {system: Scores(**own) for system, own in zip(systems, figures, strict=True)}


def _counts(metric: Metric, systems: Sequence[Sequence[str]], references: Sequence[str]) -> NDArray[np.float64]:
    """The matching n-grams and the like, by sentence and system."""
    parts = []
    for start in range(0, len(references), _SENTENCES_AT_ONCE):
        some = slice(start, start + _SENTENCES_AT_ONCE)
        metric._ref_cache = metric._cache_references([references[some]])
        parts.append(np.array([metric._extract_corpus_statistics(texts[some], None) for texts in systems], float))
    return np.ascontiguousarray(np.concatenate(parts, axis=1).swapaxes(0, 1))


def _scores(metric: Metric, totals: NDArray[np.float64]) -> list[float]:
    return [float(metric._compute_score_from_stats(own).score) for own in totals.tolist()]


def _resampled(metric: Metric, counts: NDArray[np.float64]) -> NDArray[np.float64]:
    chance, size = np.random.default_rng(None if (seed := bootstrap_seed()) == "none" else int(seed)), len(counts)
    draws = (np.bincount(chance.integers(size, size=size), minlength=size) for _ in range(_RESAMPLES))
    return np.array([_scores(metric, np.tensordot(drawn, counts, 1)) for drawn in draws])


def _p_value(lead: float, resampled_leads: NDArray[np.float64]) -> float:
    if not lead:  # sacreBLEU counts only resamples that differ by more, so it calls two identical outputs different.
        return 1.0
    sizes = np.abs(resampled_leads)
    return (int((sizes - sizes.mean() > abs(lead)).sum()) + 1) / (len(sizes) + 1)
