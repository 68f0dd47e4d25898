"""How often the starter's French keeps the politeness of a German source, by route.

    python benchmarks/politeness.py

A translation counts if it has a pronoun of address or a phrase that the human translators marked. It matches if all
are of the source's kind.
"""

import re

from workbench import WORK, shared_data

from translator import Settings, Translator

_MARKED = re.compile(r"\[F\](.*?)\[/F\]")
_PRONOUN = {"formal": r"\b(?:vous|votre|vos)\b", "informal": r"\b(?:tu|te|t(?=['’])|toi|ton|ta|tes)\b"}


def kinds_in(text: str, row: dict[str, str]) -> set[str]:
    def has(kind: str) -> bool:
        phrases = (rf"\b{re.escape(phrase)}\b" for phrase in _MARKED.findall(row[f"fr.{kind}"]))
        return bool(re.search("|".join([_PRONOUN[kind], *phrases]), text, re.IGNORECASE))

    return set(filter(has, _PRONOUN))


def main() -> None:
    header, *lines = (shared_data() / "corpora/contrastive/formality.tsv").read_text(encoding="utf-8").splitlines()
    rows = [dict(zip(header.split("\t"), line.split("\t"), strict=True)) for line in lines]
    translator = Translator(Settings(home=WORK / "home", model_source="starter"))
    for kind in _PRONOUN:
        results = translator.compare_many([_MARKED.sub(r"\1", row[f"de.{kind}"]) for row in rows], "fr", "de")
        for route in ("direct", "bridged", None):
            texts = [(getattr(result, route) if route else result).text for result in results]
            found = list(filter(None, map(kinds_in, texts, rows)))
            print(f"{kind}, {route or 'recommended'}: {found.count({kind}) / len(found):.0%} of {len(found)}")


if __name__ == "__main__":
    main()
