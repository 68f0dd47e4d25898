"""How often a translation has the address that is asked for, or its source's; and how well gender is told.

    python benchmarks/politeness.py

A translation addresses someone if it has a pronoun of address, or a phrase that the human translators marked. It is
right if all of those are of the wanted kind. This judge shares nothing with the product's rules.
"""

import re

from sacrebleu import CHRF
from workbench import WORK, shared_data

from translator import Settings, Translator
from translator.text.gender import contrast_in_gender, gender_in

T5 = "google-t5/t5-small"
KINDS, GENDERS = ("formal", "informal"), ("feminine", "masculine")
_MARKED = re.compile(r"\[F\](.*?)\[/F\]")
_PRONOUNS = {
    "cs": ("vy|vás|vám|vámi|váš|vaš\\w+|jste|byste", "tě|tebe|tobě|tebou|tvůj|tvoj\\w+|tv[áéý]\\w{0,2}|tvou|jsi|bys"),
    "de": ("(?-i:(?<=[\\w,] )(?:Sie|Ihnen|Ihr\\w*))", "du|dich|dir|dein\\w*"),
    "es": ("usted", "t[uú]|tus|te|ti|contigo"),
    "fr": ("vous|votre|vos", "tu|te|t(?=['’])|toi|ton|ta|tes"),
    "ru": ("вы|вас|вам|вами|ваш\\w*", "ты|теб[яе]|тобой|тво[йяеёию]\\w{0,2}"),
}


def table(name: str) -> list[dict[str, str]]:
    header, *lines = (shared_data() / "corpora/contrastive" / name).read_text(encoding="utf-8").splitlines()
    return [dict(zip(header.split("\t"), line.split("\t"), strict=True)) for line in lines]


def kinds_in(text: str, row: dict[str, str], language: str) -> set[str]:
    formal, informal = (set(_MARKED.findall(row.get(f"{language}.{kind}", ""))) for kind in KINDS)
    signs = zip(KINDS, _PRONOUNS[language], (formal - informal, informal - formal), strict=True)
    patterns = {kind: "|".join([pronouns, *(f"(?-i:{re.escape(p)})" for p in own)]) for kind, pronouns, own in signs}
    return {kind for kind, pattern in patterns.items() if re.search(rf"\b(?:{pattern})\b", text, re.IGNORECASE)}


def share(texts: list[str], rows: list[dict[str, str]], language: str, kind: str | None) -> str:
    """Without a kind, of those that keep to one."""
    found = [kinds for text, row in zip(texts, rows, strict=True) if (kinds := kinds_in(text, row, language))]
    right = sum(kinds == {kind} if kind else len(kinds) == 1 for kinds in found)
    return f"{right / len(found):.1%} of {len(found)}"


def chrf(texts: list[str], rows: list[dict[str, str]], column: str) -> str:
    references = [_MARKED.sub(r"\1", row.get(column, "")) for row in rows]
    return f"{CHRF().corpus_score(texts, [references]).score:.1f}" if column in rows[0] else ""


def asked(translator: Translator, rows: list[dict[str, str]]) -> None:
    print("| From English | Asked for | Right | Unasked | chrF | Unasked | Warned |")
    for model, target in [(T5, "de"), (T5, "fr"), *(("starter", target) for target in _PRONOUNS)]:
        results = {
            kind: translator.compare_many(
                [row["en"] for row in rows], target, "en", route="direct", models={"direct": [model]}, formality=kind
            )
            for kind in ("off", "auto", *KINDS)
        }
        texts = {kind: [result.text for result in own] for kind, own in results.items()}
        for kind in KINDS:
            cells = [share(texts[own], rows, target, kind) for own in (kind, "off")]
            cells += [chrf(texts[own], rows, f"{target}.{kind}") for own in (kind, "off")]
            warned = sum("could not be made" in " ".join(result.warnings) for result in results[kind])
            print(f"| {model}, {target} | {kind} | {' | '.join(cells)} | {warned} |", flush=True)
        print(
            f"  consistent: {share(texts['auto'], rows, target, None)}; off: {share(texts['off'], rows, target, None)}"
        )


def kept(translator: Translator, rows: list[dict[str, str]]) -> None:
    print("\n| The starter, German to French | formality | Direct | Bridged | Recommended |")
    for kind in KINDS:
        sources = [_MARKED.sub(r"\1", row[f"de.{kind}"]) for row in rows]
        for formality in ("auto", "off"):
            results = translator.compare_many(sources, "fr", "de", formality=formality)
            versions = zip(*((own.direct.text, own.bridged.text, own.text) for own in results), strict=True)
            print(f"| {kind} | {formality} | {' | '.join(share(list(own), rows, 'fr', kind) for own in versions)} |")


def gender(rows: list[dict[str, str]], others: list[dict[str, str]]) -> None:
    """On the human translations. The formal and the informal version of a text do not differ in gender."""
    for language in ("de", "fr"):
        pairs = [(row[f"{language}.feminine"], row[f"{language}.masculine"]) for row in rows]
        sources = (gender_in(row["en.feminine"], "en") for row in rows)
        contrasts = [
            contrast_in_gender(a, b, language, own) for (a, b), own in zip(pairs, sources, strict=True) if a != b
        ]
        seen = sum(bool(contrast and contrast.genders[0] == "feminine") for contrast in contrasts)
        alike = ([_MARKED.sub(r"\1", row[f"{language}.{kind}"]) for kind in KINDS] for row in others)
        false = sum(bool(contrast_in_gender(*pair, language, None)) for pair in alike)
        told = [(gender_in(text, language), own) for pair in pairs for text, own in zip(pair, GENDERS, strict=True)]
        right, wrong = (sum(bool(found) and (found == own) == test for found, own in told) for test in (True, False))
        print(
            f"\n{language}: {seen} of {len(contrasts)} differences in gender seen, and {false} in {len(others)} pairs "
            f"without one. Of {len(told)} sources, {right} are told rightly and {wrong} wrongly."
        )


def main() -> None:
    translator, rows = Translator(Settings(home=WORK / "home", model_source="starter")), table("formality.tsv")
    asked(translator, rows)
    kept(translator, rows)
    gender(table("gender.tsv"), rows)


if __name__ == "__main__":
    main()
