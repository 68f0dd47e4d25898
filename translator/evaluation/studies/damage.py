"""The damaged copy of an attention check."""

import random
from collections.abc import Sequence

import regex

from translator.text.characters import UNSPACED


def damage(text: str, donors: Sequence[str], chance: random.Random) -> str:
    """Over half of the text is replaced by words of another sentence, out of order.

    It keeps its length, its beginning and its last punctuation, so that only reading it gives it away.
    """
    body = regex.sub(r"[\p{P}\s]+\Z", "", text)
    is_spaced = " " in body and 4 * len(regex.findall(f"[{UNSPACED}]", body)) < len(body)  # Chinese has the odd space.

    def units(sentence: str) -> list[str]:
        return sentence.split() if is_spaced else regex.findall(r"\X", sentence)

    own = units(body)
    kept = own[: (len(own) - 1) // 2]
    pool = [unit for donor in donors for unit in units(regex.sub(r"\p{P}", "", donor))[1:] if unit not in own]
    pool = [unit for unit in pool if unit.strip()] or [unit[::-1] + "x" for unit in own] or ["x"]
    wanted = max(1, len(own) - len(kept))
    foreign = chance.sample(pool, wanted) if wanted <= len(pool) else chance.choices(pool, k=wanted)
    damaged = (" " if is_spaced else "").join([*kept, *foreign])
    damaged = damaged[0].upper() + damaged[1:] if body[:1].isupper() else damaged
    return damaged + text[len(body) :] + ("x" if damaged == body else "")
