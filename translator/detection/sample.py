"""The part of a text that tells its language: words of its main script, without addresses, code or markup."""

from collections import defaultdict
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
_LETTERS_A_WORD = {"Hani": 1.8, "Hira": 2, "Kana": 4, "Thai": 4, "Laoo": 4, "Khmr": 4, "Mymr": 4}
# Inside a sentence: "Game of Thrones", "Google Chrome".
_NAME_OR_TITLE = regex.compile(r"(?<=[\p{Ll},]) \p{Lu}\p{L}++(?: (?:of |the ){0,2}\p{Lu}\p{L}++)++")
_LOWER_CASE_WORD = regex.compile(r"\b\p{Ll}{3}")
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
    shares: dict[str, float] = defaultdict(float)
    runs = [(run.lastgroup or "", run[0]) for run in _RUN.finditer(prose)]
    if not runs:
        return None
    for script, run in runs:
        shares[script] += _words_in(script, run)
    # A sentence mostly begins in its own script, unless with a brand's name.
    if runs[0][0] != "Latn" or any(script == "Latn" and run.islower() for script, run in runs):
        shares[runs[0][0]] += 1
    kana = shares.pop("Hira", 0) + shares.pop("Kana", 0)
    if kana > _KANA_SHARE * shares["Hani"]:
        shares["Jpan"] = kana + shares.pop("Hani", 0)
    script = max(sorted(shares), key=shares.__getitem__)
    words = " ".join(_other_letters(script).sub(" ", prose).split())
    if script == "Hani" and _has_only_japanese_forms(words):
        script = "Jpan"
    plain = _NAME_OR_TITLE.sub("", words)
    return Sample(plain if _LOWER_CASE_WORD.search(plain) else words, script)


def _has_only_japanese_forms(text: str) -> bool:
    """Japan's character set holds all of the text, and some character is in neither Chinese set: 駅, 図."""
    han = regex.findall(r"\p{Han}", text)
    is_japanese = all(char.encode("shift_jis", "ignore") for char in han)
    return is_japanese and not all(char.encode("gb2312", "ignore") or char.encode("big5", "ignore") for char in han)


def _words_in(script: str, run: str) -> float:
    """Latin names turn up in texts of every script, so they count for little."""
    if script == "Latn":
        return 1 if run.islower() else 0.25
    return max(1.1, len(run) / _LETTERS_A_WORD[script]) if script in _LETTERS_A_WORD else 1.1


@lru_cache(maxsize=len(_SCRIPTS))
def _other_letters(script: str) -> regex.Pattern[str]:
    kept = ("Hani", "Hira", "Kana") if script == "Jpan" else (script,)
    own = "".join(rf"\p{{scx={name}}}" for name in kept)
    return regex.compile(rf"[[\p{{L}}\p{{C}}\d]--[{own}\u200c\u200dʻʼ]]++", regex.V1)
