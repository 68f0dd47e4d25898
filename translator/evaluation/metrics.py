"""BLEU and chrF from sacreBLEU, with its paired bootstrap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.significance import PairedTest

from translator.languages import script_of

_RESAMPLES = 1_000
_MOST_DRAWS = 10_000_000  # sacreBLEU holds all resamples at once, at 80 bytes a sentence drawn.
# Japanese would need MeCab and its dictionary. The signature says which was used.
_TOKENIZERS = {"Hans": "zh", "Hant": "zh"} | dict.fromkeys(("Jpan", "Thai", "Khmr", "Laoo", "Mymr", "Tibt"), "char")


@dataclass(frozen=True)
class Scores:
    bleu: float
    chrf: float
    bleu_margin: float  # Half of the 95% interval.
    chrf_margin: float
    bleu_p: float | None  # Against the first system, which has None.
    chrf_p: float | None
    sentences: int
    bleu_signature: str
    chrf_signature: str


def score_systems(systems: Mapping[str, Sequence[str]], references: Sequence[str], language: str) -> dict[str, Scores]:
    bleu = BLEU(tokenize=_TOKENIZERS.get(script_of(language), "13a"), force=True, references=[references])
    resamples = min(_RESAMPLES, _MOST_DRAWS // len(references))
    metrics = {"bleu": bleu, "chrf": CHRF(references=[references])}
    outcome: Any = PairedTest(list(systems.items()), metrics, None, "bs", resamples)()
    signatures, results = outcome
    scores = {}
    baseline = results["BLEU"][0], results["chrF2"][0]
    for name, *both in zip(systems, results["BLEU"], results["chrF2"], strict=True):
        # sacreBLEU counts only resamples that differ by more, so it calls two identical outputs different.
        bleu_p, chrf_p = (
            None if own is base else 1.0 if own.score == base.score else float(own.p_value)
            for own, base in zip(both, baseline, strict=True)
        )
        scores[name] = Scores(
            bleu=round(both[0].score, 2),
            chrf=round(both[1].score, 2),
            bleu_margin=round(float(both[0].ci), 2),
            chrf_margin=round(float(both[1].ci), 2),
            bleu_p=bleu_p,
            chrf_p=chrf_p,
            sentences=len(references),
            bleu_signature=str(signatures["BLEU"]),
            chrf_signature=str(signatures["chrF2"]),
        )
    return scores
