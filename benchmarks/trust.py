"""How good the recommendation is beside the better route, and how well the confidence tells a bad sentence.

python benchmarks/trust.py
"""

import re
from dataclasses import dataclass
from itertools import permutations
from statistics import fmean

from sacrebleu import CHRF
from scipy.stats import spearmanr
from workbench import WORK, parallel

from translator import Settings, Translator
from translator.results import Comparison

T5, FLAN, STARTER = "google-t5/t5-small", "google/flan-t5-base", "starter"
OTHERS = ("cs", "de", "es", "fr", "ru")
BAD, INVENTED = 35, 15  # Sentence chrF.


@dataclass(frozen=True)
class SetUp:
    title: str
    test_set: str
    lines: int
    pairs: list[tuple[str, str]]
    direct: str
    bridge: tuple[str, ...] = ()  # Its language, and its two models.


SET_UPS = [
    SetUp("starter; starter twice", "tatoeba", 443, list(permutations(OTHERS, 2)), STARTER, ("en", STARTER, STARTER)),
    SetUp("starter", "tatoeba", 443, [pair for x in OTHERS for pair in (("en", x), (x, "en"))], STARTER),
    SetUp("t5-small", "ntrex", 500, [("en", "de"), ("en", "fr")], T5),
    SetUp("t5-small", "tatoeba", 443, [("en", "de"), ("en", "fr")], T5),
    SetUp("t5-small; t5-small, starter", "ntrex", 300, [("en", "de")], T5, ("fr", T5, STARTER)),
    SetUp("t5-small; t5-small, starter", "tatoeba", 443, [("en", "de")], T5, ("fr", T5, STARTER)),
    SetUp("starter; flan, t5-small", "ntrex", 150, [("de", "fr")], STARTER, ("en", FLAN, T5)),
    SetUp("starter; flan, t5-small", "tatoeba", 443, [("de", "fr")], STARTER, ("en", FLAN, T5)),
    SetUp("flan; flan, t5-small", "ntrex", 150, [("de", "fr")], FLAN, ("en", FLAN, T5)),
    SetUp("flan; flan, t5-small", "tatoeba", 443, [("de", "fr")], FLAN, ("en", FLAN, T5)),
]
Judged = list[tuple[Comparison, str]]  # With the reference.


def translated(translator: Translator, set_up: SetUp, source: str, target: str) -> Judged:
    texts, references = zip(*parallel(set_up.test_set, source, target)[: set_up.lines], strict=True)
    via, *bridge = set_up.bridge or (None,)
    models = {"direct": [set_up.direct]} | ({"bridged": bridge} if via else {})
    results = translator.compare_many(texts, target, source, route="both" if via else "direct", via=via, models=models)
    return list(zip(results, references, strict=True))


def recommendation(by_pair: list[Judged]) -> str:
    def chrf(judged: Judged, route: str | None) -> float:
        texts = [(getattr(result, route) if route else result).text for result, _ in judged]
        return CHRF().corpus_score(texts, [[reference for _, reference in judged]]).score

    scores = [[chrf(judged, route) for route in ("direct", "bridged", None)] for judged in by_pair]
    direct, bridged, best = map(fmean, zip(*scores, strict=True))
    gains = [own[2] - max(own[:2]) for own in scores]
    kinds = [verdict.kind for judged in by_pair for result, _ in judged for verdict in result.verdicts]
    return (
        f"direct {direct:.2f}, bridged {bridged:.2f}, recommended {best:.2f}: {best - max(direct, bridged):+.2f}; "
        f"over each pair's better route {fmean(gains):+.2f}, at worst {min(gains):+.2f}; "
        + ", ".join(f"{kind} {kinds.count(kind) / len(kinds):.0%}" for kind in sorted(set(kinds)))
    )


def confidence(by_pair: list[Judged], route: str) -> str:
    """Of the lines that are one sentence."""
    routes = [[(getattr(result, route), reference) for result, reference in judged] for judged in by_pair]
    rows = [[(own.sentences[0], reference) for own, reference in pair if len(own.sentences) == 1] for pair in routes]
    scored = [[(s, CHRF().sentence_score(s.text, [reference]).score) for s, reference in pair] for pair in rows]
    correlations = [spearmanr([s.confidence for s, _ in pair], [chrf for _, chrf in pair])[0] for pair in scored]
    pooled = [row for pair in scored for row in pair]
    flagged = [chrf for sentence, chrf in pooled if sentence.is_doubtful]
    invented = [sentence.is_doubtful for sentence, chrf in pooled if chrf < INVENTED and not sentence.warnings]
    words = [(s, set(re.findall(r"\w+", reference.lower()))) for pair in rows for s, reference in pair]
    marked = [
        word.lower() not in known for s, known in words for word in re.findall(r"\w+", " ".join(s.doubtful_words))
    ]
    every = [word not in known for s, known in words for word in re.findall(r"\w+", s.text.lower())]
    return (
        f"rank correlation {fmean(correlations):.2f} ({min(correlations):.2f} to {max(correlations):.2f}); "
        f"flagged {len(flagged) / len(pooled):.0%} ({len(flagged)}), "
        f"of them bad {fmean([chrf < BAD for chrf in flagged] or [0]):.0%}, "
        f"of all {fmean(chrf < BAD for _, chrf in pooled):.0%}; "
        f"unrelated and past the check: {sum(invented)} of {len(invented)} flagged; "
        f"words marked {len(marked) / len(every):.0%}, "
        f"not in the reference {fmean(marked):.0%}, of all {fmean(every):.0%}"
    )


def main() -> None:
    translator = Translator(Settings(home=WORK / "home", model_source="starter"))
    for set_up in SET_UPS:
        by_pair = [translated(translator, set_up, *pair) for pair in set_up.pairs]
        print(f"\n{set_up.title}, on {set_up.test_set}")
        if set_up.bridge:
            print(f"  chrF: {recommendation(by_pair)}")
        for route in ("direct", "bridged")[: 1 + bool(set_up.bridge)]:
            print(f"  {route}: {confidence(by_pair, route)}", flush=True)


if __name__ == "__main__":
    main()
