"""How well t5-small follows a glossary, and what a large one costs.

    python benchmarks/glossary.py [--set terms|word-formatting] [--sentences N] [--show]

Each sentence's glossary is the words that its tags enclose, with those that they enclose in the human translation.
"""

import argparse
import random
import re
import string
import time
from concurrent.futures import ThreadPoolExecutor
from difflib import SequenceMatcher

import sacrebleu
from workbench import find_t5, forget_sentences, news, open_translator, shared_data, spread

from translator import Translator

_PAIR, _TAG = re.compile(r'<g id="(\d+)">([^<]*)</g>'), re.compile(r"<[^<>]*>")
_TERM = re.compile(r"[^\W\d]{3,}(?:[ '’-][^\W\d]+){0,3}")


def terms_of(line: str, reference: str) -> dict[str, str]:
    wanted = {name: words.strip() for name, words in _PAIR.findall(reference)}
    pairs = ((words.strip(), wanted.get(name, "")) for name, words in _PAIR.findall(line))
    return {term: translation for term, translation in pairs if _TERM.fullmatch(term) and _TERM.fullmatch(translation)}


def is_added(term: str, plain: str, output: str) -> bool:
    """Whether it only stands among the words that were there, and took the place of none."""
    old, new = (re.findall(r"\w+", text.lower()) for text in (plain, output))
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    first = re.findall(r"\w+", term.lower())[0]
    kinds = {kind for kind, _, _, start, end in changes if any(word.startswith(first) for word in new[start:end])}
    return kinds == {"insert"} and not any(kind == "delete" for kind, *_ in changes)


def measure(translator: Translator, target: str, rows: list[tuple[str, str]], *, show: bool) -> None:
    cases = [(_TAG.sub("", a), _TAG.sub("", b), terms) for a, b in rows if (terms := terms_of(a, b))]

    def run(has_glossary: bool) -> tuple[list[str], float]:
        def one(case: tuple[str, str, dict[str, str]]) -> str:
            return translator.translate(case[0], target, "en", glossary=case[2] if has_glossary else None).text

        forget_sentences(translator)
        started = time.perf_counter()
        with ThreadPoolExecutor(16) as pool:
            return list(pool.map(one, cases)), time.perf_counter() - started

    (plain, plain_seconds), (outputs, seconds) = run(False), run(True)
    total = before = after = added = 0
    for (source, _, terms), old, new in zip(cases, plain, outputs, strict=True):
        for term in terms.values():
            was_there, is_there = (term.lower().replace("’", "'") in t.lower().replace("’", "'") for t in (old, new))
            total, before, after = total + 1, before + was_there, after + is_there
            added += is_there and not was_there and is_added(term, old, new)
        if show and old != new:
            print(f"{terms}\n  {source}\n  {old}\n  {new}")
    scores = [sacrebleu.corpus_chrf(texts, [[case[1] for case in cases]]).score for texts in (plain, outputs)]
    print(
        f"en-{target}: {after / total:.1%} of {total} terms appear ({before / total:.1%} without a glossary), "
        f"{added} of them merely added; chrF {scores[1]:.2f} ({scores[0]:.2f}); "
        f"{seconds / plain_seconds:.1f} times the time",
        flush=True,
    )


def cost(translator: Translator) -> None:
    """Of 10,000 terms that do not occur."""
    letters = random.Random(0)
    terms = {"".join(letters.choices(string.ascii_lowercase, k=9)): "Wort" for _ in range(10_000)}
    for count, repeats in ((1, 15), (30, 5)):
        ratios = []
        for start in range(repeats):
            text, times = " ".join(news("en")[start * count : (start + 1) * count]), []
            for glossary in (None, terms):
                forget_sentences(translator)
                started = time.perf_counter()
                translator.translate(text, "de", "en", glossary=glossary)
                times.append(time.perf_counter() - started)
            ratios.append(times[1] / times[0])
        print(f"10,000 terms, {count} news sentence(s): {spread(ratios)} times the time", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=("terms", "word-formatting"), default="terms")
    parser.add_argument("--sentences", type=int)
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    text = (shared_data() / "corpora" / "markup" / f"{options.set}.tsv").read_text(encoding="utf-8")
    header, *rows = (line.split("\t") for line in text.splitlines())
    translator = open_translator(find_t5().parent)
    translator.translate("The model is loaded.", "de")
    for column, target in enumerate(header[1:], start=1):
        pairs = [(row[0], row[column]) for row in rows if len(_PAIR.sub("", row[0]).split()) > 3]
        pairs = [pair for pair in pairs if terms_of(*pair)]
        measure(translator, target, pairs[: options.sentences], show=options.show)
    cost(translator)


if __name__ == "__main__":
    main()
