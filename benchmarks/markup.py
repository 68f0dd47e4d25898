"""How often a tag encloses exactly the right words, where the model wrote those of the human translation.

python benchmarks/markup.py [--set terms|word-formatting] [--model t5-small|starter] [--show]
"""

import argparse
import re
import time

from workbench import WORK, find_t5, forget_sentences, open_translator, shared_data

from translator import Settings, Translator

_PAIR, _TAG = re.compile(r'<g id="(\d+)">([^<]*)</g>'), re.compile(r"<[^<>]*>")


def measure(translator: Translator, target: str, lines: list[str], references: list[str], *, show: bool) -> str:
    def timed(texts: list[str]) -> tuple[list[str], float]:
        forget_sentences(translator)
        started = time.perf_counter()
        results = translator.compare_many(texts, target, "en", route="direct")
        return [result.text for result in results], time.perf_counter() - started

    timed(lines[:1])
    (outputs, tagged), (_, plain) = timed(lines), timed([_TAG.sub("", line) for line in lines])
    right = judged = total = 0
    for line, output, reference in zip(lines, outputs, references, strict=True):
        enclosed = dict(_PAIR.findall(output))
        for name, words in _PAIR.findall(reference):
            total += 1
            if re.search(r"\w", words) and re.search(rf"(?<!\w){re.escape(words.strip())}(?!\w)", _TAG.sub("", output)):
                judged += 1
                right += (is_right := enclosed.get(name, "").strip() == words.strip())
                if show and not is_right:
                    print(f"{name}: {words!r}\n  {line}\n  {output}")
    return f"{right / judged:.1%} of {judged} (of {total} tags), in {tagged / plain:.2f} times the time without tags"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=("terms", "word-formatting"), default="terms")
    parser.add_argument("--model", choices=("t5-small", "starter"), default="t5-small")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    text = (shared_data() / "corpora" / "markup" / f"{options.set}.tsv").read_text(encoding="utf-8")
    header, *rows = (line.split("\t") for line in text.splitlines())
    # A tag around a whole line needs no placing.
    rows = [
        row for row in rows if _PAIR.search(row[0]) and re.search(r"\w\w \w\w", _TAG.sub("", _PAIR.sub("", row[0])))
    ]
    if options.model == "starter":
        translator = Translator(Settings(home=WORK / "home", model_source="starter"))
    else:
        translator = open_translator(find_t5().parent)
    for column, target in enumerate(header[1:], start=1):
        lines, references = [row[0] for row in rows], [row[column] for row in rows]
        print(f"en-{target}:", measure(translator, target, lines, references, show=options.show), flush=True)


if __name__ == "__main__":
    main()
