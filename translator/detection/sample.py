"""The part of a text that tells its language: words of its main script, without addresses, code or markup."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import regex

from translator.text.layout import prose_of

_SCRIPTS = (  # noqa: SIM905
    "Latn Cyrl Hani Hira Kana Hang Arab Hebr Grek Deva Beng Thai Armn Geor Ethi Gujr Guru Knda Mlym Orya Sinh Taml "
    "Telu Khmr Laoo Mymr Tibt Thaa Syrc Cher Cans Mong Nkoo Tfng Olck Copt Goth Yiii Vaii Adlm Limb Java Bali Mtei"
).split()
_RUN = regex.compile("|".join(rf"(?P<{script}>\p{{sc={script}}}[\p{{sc={script}}}\p{{M}}]*+)" for script in _SCRIPTS))
_SLICES, _SLICE_LENGTH = 4, 300
_SYLLABIC = {"Hani", "Hira", "Kana", "Hang"}
_KANA_SHARE = 0.1  # Japanese has more than this; Chinese borrows a character now and then.


@dataclass(frozen=True)
class Sample:
    text: str
    script: str  # ISO 15924, with Jpan for Han mixed with kana.


def take_sample(text: str) -> Sample | None:
    """None where the text has no words."""
    prose = prose_of(text).strip()
    if len(prose) > _SLICES * _SLICE_LENGTH:
        starts = (index * (len(prose) - _SLICE_LENGTH) // (_SLICES - 1) for index in range(_SLICES))
        prose = " ".join(prose[start : start + _SLICE_LENGTH] for start in starts)
    shares: Counter[str] = Counter()
    for run in _RUN.finditer(prose):
        shares[run.lastgroup or ""] += len(run[0]) * _weight(run.lastgroup or "", run[0])
    if not shares:
        return None
    kana = shares.pop("Hira", 0) + shares.pop("Kana", 0)
    if kana > _KANA_SHARE * shares["Hani"]:
        shares["Jpan"] = kana + shares.pop("Hani", 0)
    script = max(sorted(shares), key=shares.__getitem__)
    return Sample(" ".join(_other_letters(script).sub(" ", prose).split()), script)


def _weight(script: str, run: str) -> int:
    """Latin words, and names most of all, turn up in texts of every script."""
    if script == "Latn":
        return 2 if run.islower() else 1
    return 9 if script in _SYLLABIC else 3


@lru_cache(maxsize=len(_SCRIPTS))
def _other_letters(script: str) -> regex.Pattern[str]:
    kept = ("Hani", "Hira", "Kana") if script == "Jpan" else (script,)
    own = "".join(rf"\p{{scx={name}}}" for name in kept)
    return regex.compile(rf"[[\p{{L}}\p{{C}}\d]--[{own}\u200c\u200dʻʼ]]++", regex.V1)
