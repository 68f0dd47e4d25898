"""One canonical BCP 47 tag per language, from any code, name or model's spelling."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

import langcodes
from langcodes import Language
from langcodes.data_dicts import MACROLANGUAGES
from language_data.names import code_to_names

from translator.errors import UnknownLanguageError

ENGLISH = "en"

# Varieties that lists offer beside their language. Any other is accepted by its code.
VARIETIES = ("pt-BR", "pt-PT", "es-AR", "es-MX", "fr-CA", "zh-Hant", "sr-Latn")

# Labels in OPUS data, and names, that no registry resolves this way.
ALIASES = {
    "cn": "zh", "ze_zh": "zh", "zhs": "zh-Hans", "zht": "zh-Hant", "zh_yue": "yue", "mandarin": "zh",
    "no": "nb", "nor": "nb", "no_nb": "nb", "pob": "pt-BR", "mol": "ro-MD", "zlm": "ms", "farsi": "fa",
    "bh": "bho", "ns": "nso",
}  # fmt: skip

# CLDR folds these into a neighbour, or away from their two-letter code. OPUS-MT has models for each.
_KEPT_APART = {
    "tl": "tl", "tgl": "tl", "fil": "tl", "tw": "tw", "twi": "tw", "sh": "sh", "hbs": "sh",
    "cnr": "cnr", "prs": "prs", "swc": "swc",
}  # fmt: skip
_NAMES = {
    "tl": "Tagalog", "sh": "Serbo-Croatian", "cnr": "Montenegrin", "prs": "Dari", "swc": "Congo Swahili",
    "bn": "Bengali", "diq": "Dimli", "lah": "Lahnda", "pnb": "Western Panjabi",
    "nb": "Norwegian (Bokmål)", "nn": "Norwegian (Nynorsk)",
}  # fmt: skip

# Here the most populous region is a variety of its own, not just the language.
_PLURICENTRIC = {"pt", "es"}
_RIGHT_TO_LEFT_SCRIPTS = {"Arab", "Hebr", "Syrc", "Thaa", "Nkoo", "Adlm", "Rohg"}
_ASIAN_SCRIPTS = {"Hans", "Hant", "Jpan", "Kore"}
_COMPLEX_SCRIPTS = _RIGHT_TO_LEFT_SCRIPTS | {
    "Beng", "Deva", "Gujr", "Guru", "Khmr", "Knda", "Laoo", "Mlym", "Mymr", "Orya", "Sinh", "Taml", "Telu",
    "Thai", "Tibt",
}  # fmt: skip
_SCRIPTS = {"hbo": "Hebr", "uzs": "Arab", "syc": "Syrc", "grc": "Grek"}  # CLDR has none, or an ancient one.
_LONGEST_NAME = 80


@lru_cache(maxsize=4096)
def tag_of_code(code: str) -> str:
    """The canonical tag of a well-formed code: `deu` is `de`, `cmn_Hant` is `zh-Hant`, `fr_FR` is `fr`."""
    spelled = code.lower().replace("-", "_")
    first, *rest = ALIASES.get(spelled, spelled).replace("_", "-").split("-")
    first = ALIASES.get(first, first)
    parsed = Language.get("-".join([first, *rest]), normalize=first not in _KEPT_APART)
    language = _KEPT_APART.get(first) or _prefer_two_letters(parsed.language or "und")
    usual = Language.make(language=language).maximize()
    region = None if parsed.territory == usual.territory and language not in _PLURICENTRIC else parsed.territory
    implied_script = Language.make(language=language, territory=region).maximize().script
    return "-".join(filter(None, [language, None if parsed.script == implied_script else parsed.script, region]))


def _prefer_two_letters(language: str) -> str:
    wider = Language.make(language=language).prefer_macrolanguage().language or language
    return wider if len(wider) == 2 else language


def parse_language(given: str) -> str:
    """The canonical tag for what a person typed: a code, or a name in any language."""
    text = given.strip()
    hint = ""
    if 0 < len(text) <= _LONGEST_NAME and not re.search("[\ud800-\udfff]", text):
        if tag := _from_code(text):
            return tag
        if tag := next((tag for tag in VARIETIES if language_name(tag).casefold() == text.casefold()), None):
            return tag
        if found := _from_name(text):
            tag = tag_of_code(str(found))
            if _is_name_of(text, found):
                return tag
            hint = f" Did you mean {language_name(tag)} ({tag})?"
    raise UnknownLanguageError(
        f"Unknown language {text[:_LONGEST_NAME]!r}.{hint} "
        "Give a code such as 'de' or a name such as 'German'; `translator languages` lists them."
    )


def parse_pair(given: str) -> tuple[str, str] | None:
    """Two different languages from "de-fr". A tag may have hyphens of its own, as in "de-pt-BR"."""
    parts = given.split("-")
    splits = [("-".join(parts[:at]), "-".join(parts[at:])) for at in range(1, min(len(parts), 4))]
    # In "pt-BR-de" the capitals mark a region, and not Breton.
    for first, second in sorted(splits, key=lambda split: not split[1][:2].islower()):
        with suppress(UnknownLanguageError):
            if (source := parse_language(first)) != (target := parse_language(second)):
                return source, target
    return None


def _from_code(text: str) -> str | None:
    try:
        tag = tag_of_code(text)
    except ValueError:
        return None
    if not langcodes.tag_is_valid(tag) or base_language(tag) in {"und", "mul", "mis", "zxx"}:
        return None
    return None if language_name(tag).startswith("Unknown") else tag  # Private codes are valid, but name nothing.


def _from_name(text: str) -> Language | None:
    if own := next((tag for tag, name in _NAMES.items() if name.casefold() == text.casefold()), None):
        return Language.make(language=own)
    for written_in in (ENGLISH, None):
        with suppress(LookupError):
            return langcodes.find(text, language=written_in)
    return None


def _is_name_of(text: str, language: Language) -> bool:
    """`langcodes.find` also accepts a name's beginning, which would make "Malayalm" Malay."""
    tag = str(language)
    names = {*code_to_names(tag).values(), language.display_name(), language_name(tag)}
    return text.casefold() in {name.casefold() for name in names}


def base_language(tag: str) -> str:
    return tag.partition("-")[0]


def macrolanguage(tag: str) -> str:
    """The language that this one is counted under: `zh` for Cantonese, `no` for Bokmål and Nynorsk."""
    return MACROLANGUAGES.get(base_language(tag), base_language(tag))


@lru_cache(maxsize=4096)
def language_name(tag: str) -> str:
    language = Language.get(tag, normalize=False)
    name = _NAMES.get(base_language(tag)) or language.language_name().removesuffix(" (individual language)")
    details = [language.script and language.script_name(), language.territory and language.territory_name()]
    detail = ", ".join(filter(None, details)).removesuffix(" Han")
    return f"{name} ({detail})" if detail else name


def native_name(tag: str) -> str:
    """What the language's speakers call it, where that is known and is not the English name."""
    return "" if (name := name_in(tag, tag)) == language_name(tag) else name


def name_in(tag: str, language: str) -> str:
    """Empty where it is not known."""
    name: str = code_to_names(tag).get(base_language(language), "")
    return name


def other_names(tag: str) -> list[str]:
    """More that a person may search for: "Farsi", "Brazilian Portuguese", "deu"."""
    names = [alias for alias, meant in ALIASES.items() if meant == tag]
    names += [
        code_to_names(tag).get(ENGLISH, ""),
        Language.get(tag, normalize=False).to_alpha3() if len(tag) == 2 else "",
    ]
    return [name for name in names if name and name != language_name(tag)]


def writers_of(tag: str) -> int:
    """How many people write the language, by CLDR's estimate."""
    return Language.get(base_language(tag)).writing_population()


@lru_cache(maxsize=4096)
def script_of(tag: str) -> str:
    """The ISO 15924 code of the script that the tag states or implies."""
    return _SCRIPTS.get(tag) or Language.get(tag, normalize=False).maximize().script or "Latn"


def language_of_script(script: str) -> str:
    """The language that is most often written in a script."""
    return tag_of_code(Language.make(script=script).maximize().language or "und")


def region_of(tag: str) -> str | None:
    return Language.get(tag, normalize=False).territory


def with_region(tag: str) -> str:
    """As office programs name a language, to find its spelling checker: `de-DE`, `zh-TW`, `sr-Latn-RS`."""
    likely = Language.get(tag, normalize=False).maximize()
    script = None if base_language(tag) == "zh" else Language.get(tag, normalize=False).script
    return "-".join(filter(None, [base_language(tag), script, likely.territory]))


def office_script(tag: str) -> str:
    """Office programs keep a language and a font apart for "asian" and for "complex" scripts. Empty for the rest."""
    script = script_of(tag)
    return "asian" if script in _ASIAN_SCRIPTS else "complex" if script in _COMPLEX_SCRIPTS else ""


def stated_language(code: str | None) -> str | None:
    """The tag for a code in a file, such as `cs_CZ` or `sr@latin`. None for an empty one, or a template's "LL"."""
    return _from_code(re.split("[@.]", code)[0].strip()[:_LONGEST_NAME]) if code else None


def is_right_to_left(tag: str) -> bool:
    return script_of(tag) in _RIGHT_TO_LEFT_SCRIPTS


def closest_tag(tags: Iterable[str], language: str) -> str | None:
    """A variety's own comes first, and then that of its language or of another variety."""
    related = (tag for tag in tags if base_language(tag) == base_language(language))
    return max(related, key=lambda tag: (tag == language, script_of(tag) == script_of(language)), default=None)
