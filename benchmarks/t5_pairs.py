"""Scores the T5 models beside the starter, through the text layer. Prints `translator/routing/data/t5.tsv`.

python benchmarks/t5_pairs.py
"""

from dataclasses import replace
from itertools import permutations

from sacrebleu import CHRF
from workbench import WORK, parallel

from translator import Settings, Translator
from translator.routing.cards import ModelCard
from translator.routing.routes import Step
from translator.text.passage import split_text
from translator.translation.sentence import translate_sentence

# Their vocabulary cannot spell the starter's Czech and Russian.
PAIRS = {
    "google-t5/t5-small": [("en", "de"), ("en", "fr"), ("en", "ro")],
    "google/flan-t5-base": [*permutations(("en", "de", "es", "fr"), 2), ("en", "ro"), ("ro", "en")],
}
LINES = {"ntrex": slice(700, 1000), "tatoeba": slice(None)}


def chrf(translator: Translator, card: ModelCard, source: str, target: str, test_set: str) -> str:
    if "ro" in (source, target) and (card.origin == "starter" or test_set == "tatoeba"):
        return ""
    lines, references = zip(*parallel(test_set, source, target)[LINES[test_set]], strict=True)
    documents, step = [split_text(line, source) for line in lines], Step(card, source, target)
    with translator._library.open(step) as model:
        tasks = (translate_sentence(model, step, text) for document in documents for text in document.unwrapped)
        outcomes = iter(translator._shared.scheduler.finish(tasks))
    texts = [document.join([next(outcomes).text for _ in document.sentences], target) for document in documents]
    return f"{CHRF().corpus_score(texts, [references]).score:.1f}"


def main() -> None:
    translator = Translator(Settings(home=WORK / "home"))
    starter = translator.models.card("starter")
    print("hub_id", "source", "target", "news", "starter_news", "everyday", "starter_everyday", sep="\t")
    for model_id, pairs in PAIRS.items():
        for source, target in pairs:
            card = replace(translator.models.any_card(model_id), source_codes=(source,), target_codes=(target,))
            scores = (chrf(translator, one, source, target, name) for name in LINES for one in (card, starter))
            print(model_id, source, target, *scores, sep="\t", flush=True)


if __name__ == "__main__":
    main()
