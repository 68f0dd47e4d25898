"""How often the check objects to good translations, and how often it catches spoilt ones.

    python benchmarks/checks.py [--half development|report] [--show]

Rules are developed on the odd lines of each file of real output. The even ones, and NTREX, are for the report.
"""

import argparse
import gzip
import random
import re
from statistics import mean

from workbench import parallel, shared_data

from translator import Translator


def with_a_digit_changed(source: str, output: str, chance: random.Random) -> str | None:
    """In a number that both have."""
    shared = [found for found in re.finditer(r"[0-9]+", output) if found[0] in re.findall(r"[0-9]+", source)]
    if not shared:
        return None
    place = chance.randrange(*chance.choice(shared).span())
    return (
        output[:place]
        + chance.choice([digit for digit in "0123456789" if digit != output[place]])
        + output[place + 1 :]
    )


def measure(translator: Translator, pair: list[str], rows: list[tuple[str, str]], shows: bool) -> list[float]:
    def objects(text: str, translation: str) -> list[str]:
        return translator.check(text, translation, source=pair[0], target=pair[1])

    chance, refused = random.Random(0), [(row, warnings) for row in rows if (warnings := objects(*row))]
    changed = [(text, spoilt) for text, output in rows if (spoilt := with_a_digit_changed(text, output, chance))]
    for row, warnings in refused if shows else ():
        print(warnings, *row, sep="\n    ")
    caught = mean(bool(objects(*row)) for row in changed), mean(bool(objects(text, text)) for text, _ in rows)
    return [len(refused) / len(rows), *caught]


def table(title: str, rates: dict[str, list[float]]) -> None:
    print(f"\n| {title} | Objected to | A changed digit caught | Untranslated caught |\n| --- | ---: | ---: | ---: |")
    for name, row in {**rates, "Mean": list(map(mean, zip(*rates.values(), strict=True)))}.items():
        print(f"| {name} | {' | '.join(f'{rate:.2%}' for rate in row)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["development", "report"], default="report")
    parser.add_argument("--show", action="store_true", help="print what is objected to")
    options, translator, rates = parser.parse_args(), Translator(), {}
    for path in sorted((shared_data() / "corpora" / "outputs").glob("*.tsv.gz")):
        name, lines = path.name.partition(".")[0], gzip.decompress(path.read_bytes()).decode().rstrip("\n").split("\n")
        rows = [tuple(line.split("\t")) for line in lines[options.half == "report" :: 2]]
        rates[name] = measure(translator, name.split("-"), rows, options.show)
    table("Real systems", rates)
    if options.half == "report":
        pairs = [[source, "en"] for source in ("ar", "de", "hi", "ja", "ko", "ru", "tr", "zh")]
        table("NTREX's translators", {"-".join(p): measure(translator, p, parallel("ntrex", *p), False) for p in pairs})


if __name__ == "__main__":
    main()
