"""The time to list other words for one, and to translate the rest from one of them, over that of the sentence.

python benchmarks/editing.py
"""

import random
import time
from collections.abc import Callable
from functools import partial

from workbench import find_t5, forget_sentences, news, open_translator, spread

from translator.text.links import words_of


def main() -> None:
    translator, chance = open_translator(find_t5().parent), random.Random(0)
    translate = partial(translator.translate, target="de", source="en")

    def timed(work: Callable[..., object], *given: object, **options: object) -> tuple[object, float]:
        forget_sentences(translator)
        started = time.perf_counter()
        return work(*given, **options), time.perf_counter() - started

    translate("Good morning.")
    ratios: dict[str, list[float]] = {"Counterparts": [], "Other words": [], "The rest": []}
    for source in chance.sample(news("en"), 60):
        result, whole = timed(translate, source)
        if len(result.direct.sentences) > 1:
            continue
        steps, inspector = result.direct.steps, translator.inspector()
        prefix = result.text[: chance.choice(words_of(result.text))[0]]
        words, listing = timed(inspector.next_words, steps[0], source, prefix)
        ratios["Counterparts"].append(timed(inspector.counterparts, steps, [source, result.text])[1] / whole)
        ratios["Other words"].append(listing / whole)
        ratios["The rest"] += [timed(translate, source, prefix=prefix + word)[1] / whole for word in words[1:2]]
    for title, own in ratios.items():
        print(f"| {title} | {spread(own, '.1f')} | {max(own):.1f} | {len(own)} |")


if __name__ == "__main__":
    main()
