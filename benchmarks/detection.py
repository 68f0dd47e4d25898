"""Fits the detector's weights on the odd lines of each language, or reports on the even ones.

    python benchmarks/detection.py fit|report MAIN.tsv OTHERS.tsv

Both files are `language<TAB>sentence`. OTHERS holds languages outside MAIN, so that the fit cannot gain by ruling
them out. Those that the detector cannot name teach it to doubt.
"""

import json
import resource
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

import translator.detection
from translator.detection import Detector
from translator.detection.evidence import FEATURES, OTHER, Evidence
from translator.detection.sample import take_sample
from translator.detection.words import strip_accents
from translator.languages import writers_of

OTHERS_SHARE, FRAGMENTS_SHARE, UNACCENTED_SHARE, JOINED_SHARE = 0.15, 0.2, 0.1, 0.5


def half(path: str, *, for_fitting: bool) -> list[tuple[str, str]]:
    seen, rows = Counter(), []
    for line in Path(path).read_text(encoding="utf-8").splitlines():
        language, text = line.split("\t")
        seen[language] += 1
        if seen[language] % 2 == for_fitting:
            rows.append((language, text))
    return rows


def fit(main: list[tuple[str, str]], others: list[tuple[str, str]]) -> None:
    import torch

    # People type a word or two mostly in widely written languages, so fragments count by their writers.
    fragments = [
        (language, " ".join(text.split()[:length]), max(writers_of(language), 1e5) ** 0.75)
        for language, text in main + others
        for length in (1, 2)
    ]
    unaccented = [(language, strip_accents(text), 1) for language, text in main if strip_accents(text).isascii()]
    by_language = {}
    for language, text in main + others:
        by_language.setdefault(language, []).append(text)
    joined = [
        (language, " ".join(texts[i : i + 4]))
        for language, texts in by_language.items()
        for i in range(0, len(texts), 4)
    ]
    in_main = {language for language, _ in main}
    groups = [
        (JOINED_SHARE, [(*row, 1 if row[0] in in_main else OTHERS_SHARE) for row in joined]),
        (1, [(*row, 1) for row in main]),
        (OTHERS_SHARE, [(*row, 1) for row in others]),
        (FRAGMENTS_SHARE, fragments),
        (UNACCENTED_SHARE, unaccented),
    ]
    evidence, by_script = Evidence(), {}
    for share, rows in groups:
        total = sum(weight for _, _, weight in rows)
        for language, text, weight in rows:
            if sample := take_sample(text):
                languages, features = evidence.measure(sample)
                if (label := language if language in evidence.languages else OTHER) in languages:
                    example = features, languages.index(label), share * weight / total
                    by_script.setdefault(sample.script, []).append(example)
    batches = [[torch.tensor(np.array(column)) for column in zip(*rows, strict=True)] for rows in by_script.values()]
    weights = torch.zeros(len(FEATURES), dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe")

    def loss():
        optimizer.zero_grad()
        losses = (torch.nn.functional.cross_entropy(x @ weights, y, reduction="none") @ w for x, y, w in batches)
        total = sum(losses) + 1e-5 * weights.square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    fitted = {name: round(weight, 3) for name, weight in zip(FEATURES, weights.tolist(), strict=True)}
    Path(translator.detection.__file__).with_name("weights.json").write_text(json.dumps(fitted, indent=2) + "\n")
    print(fitted)


def report(main: list[tuple[str, str]], others: list[tuple[str, str]]) -> None:
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    detector = Detector()
    found = [detector.detect(text) for _, text in main]
    grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    started = time.perf_counter()
    assert found == [detector.detect(text) for _, text in main]
    print(f"{(time.perf_counter() - started) * 1000 / len(main):.2f} ms a sentence, peak memory up {grown:.0f} MB")

    right = np.array([result.language == language for result, (language, _) in zip(found, main, strict=True)])
    confidence = np.array([result.confidence for result in found])
    print(f"{right.mean():.2%} of {len(main)} right")
    print(
        Counter((row[0], result.language) for result, row in zip(found, main, strict=True) if result.language != row[0])
    )
    for low, high in ((0, 0.6), (0.6, 0.8), (0.8, 0.95), (0.95, 1.01)):
        band = (low <= confidence) & (confidence < high)
        stated, actual = confidence[band].mean(), right[band].mean()
        print(f"| {low:.0%} to {min(high, 1):.0%} | {band.sum()} | {stated:.1%} | {actual:.1%} |")
    known = Evidence().languages
    guesses = [(language, detector.detect(text)) for language, text in others if language not in known]
    unknown = [guess.is_sure and guess.language != language for language, guess in guesses]
    print(f"{np.mean(unknown):.1%} of {len(unknown)} in languages that are no candidates are surely taken for another")
    others = [(language, text) for language, text in others if language in known]
    share = np.mean([detector.detect(text).language == language for language, text in others])
    print(f"{len(known)} candidates; {share:.1%} of {len(others)} in {len(dict(others))} other languages right")


if __name__ == "__main__":
    action, *paths = sys.argv[1:]
    {"fit": fit, "report": report}[action](*(half(path, for_fitting=action == "fit") for path in paths))
