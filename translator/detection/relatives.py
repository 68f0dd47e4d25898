"""Languages that no detector of ours has, and that would pass for a close relative: told by what the relative lacks."""

from collections import Counter

import regex

# The language, those that it is taken for, and common words or spellings of its own. The lists are model-written.
_TELLTALES = {
    "ay": ("qu", r"jaqi\w*|taqi\w*|ukham\w+|ukat\w*|jani|janiw\w*|\w+naka\w*|\w+[aiu]xa|\w+ñap\w+"),
    "bho": ("hi", "बा|बाटे|बाड़े|बानी|ओकर|ओकरा|एकर|एगो|सभ|केहू|केहु|रउआ|हमनी|नइखे|होखे|कइल|भइल|गइल|आउर|जाला|कवनो|कौनो"),
    "ceb": (
        "tl",
        "ug|usa|dili|kini|kana|niini|adunay|unsa|ngano|kaayo|gikan|tanan|matag|iyang|naa|karon|tawo|alang|usab|"
        "pinaagi|apan|kinsa|nimo|nako|nga|og|ganahan|gyud|unya",
    ),
    "co": ("it", r"hè|ùn|cù|ellu|incù|micca|ghj\w+|chj\w+"),
    "crs": ("ht", "ganny|bann|napa|akoz|drwa|dimoun|zot"),
    "iu": ("cr", r"\w*[\u157f-\u1585\u158f-\u1596\u1671-\u1676]\w*"),
    "mfe": ("ht", "enn|bann|dimoun|dimounn|finn|ena|zot|mo"),
    "nr": ("zu xh", r"namkha|begodu|nanyana|\w*tj\w+"),
    "rn": ("rw", r"canke|cane|ico|\w*vy\w+|\w*fise"),
    "sco": ("en", "tae|frae|nae|hae|ony|onie|ane|oot|aboot|richts?|fowk|ither|maun|awbody|athoot|dinnae?|cannae?|wis"),
    "ss": ("zu", r"nobe|\w*(?:ts(?!h)|dz|tf|dv)\w+"),
    "ti": ("am", r"እዩ|እያ|እዮም|ናይ|ምስ|ካብ|እዚ|እቲ|ኩሉ|ከምኡ\w*|ኣ\w+|\w*[ቐ-ቖ]\w*"),
    "tn": ("nso st", r"mongwe|sengwe|kgotsa|jaaka|jwa|fa|\w*tlh\w+"),
    "war": ("tl", "han|hin|ngan|nga|hiya|hira|waray|diri|ini|adto|gud|kan|ira|tagsa|mayda|hit|hini"),
}
_RELATIVES = {
    language: (others.split(), regex.compile(f"(?i){words}")) for language, (others, words) in _TELLTALES.items()
}
_WORD = regex.compile(r"\w+")
# The odds against the relative: at first, and their factors for each telltale and for each other word.
_PRIOR, _FOR_TELLTALE, _FOR_OTHER = 0.01, 60.0, 0.87
_MOST_COUNTED = 3  # Of one word, which may be a name.


def with_relatives(shares: dict[str, float], text: str) -> dict[str, float]:
    """Divides the likeliest language's share between it and its relatives."""
    best = max(shares, key=shares.__getitem__)
    odds, words = {best: 1.0}, Counter(_WORD.findall(text))
    for language, (others, telltale) in _RELATIVES.items():
        if best in others and (found := sum(min(n, _MOST_COUNTED) for w, n in words.items() if telltale.fullmatch(w))):
            odds[language] = _PRIOR * _FOR_TELLTALE ** min(found, 100) * _FOR_OTHER ** (words.total() - found)
    return shares | {language: shares[best] * own / sum(odds.values()) for language, own in odds.items()}
