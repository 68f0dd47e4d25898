"""How many greetings, single words and stock phrases a model gets right, typed as people type them.

python benchmarks/first_words.py [--model starter] [--show]

A translation is right if it is among the accepted ones, ignoring case, spaces and punctuation.
"""

import argparse
import csv
from pathlib import Path

import regex
from workbench import ROOT, WORK

from translator import Settings, TranslatorError
from translator.service import for_model


def key(text: str) -> str:
    return regex.sub(r"\W", "", text.casefold().replace("ё", "е"))


def read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="starter")
    parser.add_argument("--set", type=Path, default=ROOT / "benchmarks" / "data" / "first-words.tsv")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    translator, _ = for_model(options.model, Settings(home=WORK / "home", model_source="starter"))
    rows = read(options.set)
    phrases = [row for path in (ROOT / "assets" / "starter").glob("*.tsv") for row in read(path)]
    taught = {(code, key(text)) for row in phrases for code, text in row.items()}

    def is_right(row: dict[str, str], source: str | None) -> bool:
        try:
            text = translator.translate(row["text"], row["target"], source).text
        except TranslatorError as error:
            text = str(error)
        if not (is_accepted := key(text) in map(key, row["accepted"].split("|"))) and options.show:
            print(f"{source or 'detected'}-{row['target']}\t{row['text']}\t{text}")
        return is_accepted

    given = [is_right(row, row["source"]) for row in rows]
    untaught = [
        right for row, right in zip(rows, given, strict=True) if (row["source"], key(row["text"])) not in taught
    ]
    detected = [is_right(row, None) for row in rows]
    for name, found in {
        "Source given": given,
        "  of those not among its phrases": untaught,
        "Source detected": detected,
    }.items():
        print(f"{name}: {sum(found)} of {len(found)} ({sum(found) / len(found):.1%})")


if __name__ == "__main__":
    main()
