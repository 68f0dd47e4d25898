"""Finds what must not be translated, whatever the model: addresses, placeholders, code, markup and emoji."""

from dataclasses import dataclass

import regex

from translator.text.characters import UNSPACED
from translator.text.marks import MARK, MARKS, Role, read_mark


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    role: Role
    pair: str = ""  # What an opening span has in common with its closing one.
    is_block: bool = False  # No sentence runs across it.


_EMOJI_PART = r"(?:[0-9#*]\ufe0f?\u20e3|\p{Regional_Indicator}|[\p{Extended_Pictographic}--[©®™‼⁉↔-↪]]|.\ufe0f)"
EMOJI = (
    rf"(?:{_EMOJI_PART}[\ufe0e\ufe0f\p{{Emoji_Modifier}}\U000e0020-\U000e007f]*+(?:\u200d\X?)?|\p{{Emoji_Modifier}})++"
)
# Notes, stars and hearts; and an arrow that points out of its sentence, as against one between two words.
ORNAMENT = r"[♩-♬★☆♡]++|(?<![\w\p{Co}] ?)[←-↓]++|[←-↓]++(?! ?[\w\p{Co}])"
# Text without spaces can follow an address directly; it is part of one only after a slash or the like.
_GLUED = rf"[{UNSPACED}\p{{Hangul}}]"
_URL_PART = (
    rf"(?:(?<![A-Za-z0-9]){_GLUED}|"
    rf"[^\s<>\"`()\[\]{{}}|«»“”„\u3000-\u303f\uff00-\uff65\p{{Extended_Pictographic}}{MARKS}{_GLUED}])"
)
_W = rf"[\w--{_GLUED}]"
_URL_REST = rf"(?:{_URL_PART}|\({_URL_PART}*+\)|\[{_URL_PART}*+\]|\{{{_URL_PART}*+\}})*(?<![.,;:!?'’*…])"
_NAME = r"[A-Za-z0-9_]"
_BRACES = r"\{(?:[^{}\n]|\{(?:[^{}\n]|\{[^{}\n]{0,200}+\}){0,200}+\}){0,300}+\}"
_SUFFIXES = (
    "[a-z]{2}|рф|com|org|net|edu|gov|info|biz|dev|app|xyz|html?|s?css|json|ya?ml|toml|xml|ini|cfg|conf|env|lock|txt|rst|"
    "[ct]sv|pdf|docx?|xlsx?|pptx?|png|jpe?g|gif|svg|webp|mp[34]|zip|tar|exe|log|java|cpp|php|sql|[jt]sx|bat|dll"
)
_MAILBOX = rf"(?<![{_W}.+'-])@?{_W}[{_W}.+'%-]{{0,63}}+@[{_W}-]++(?:\.[{_W}-]++)++(?::[\w./-]*\w)?"
_IDENTIFIERS = (
    rf"(?:[A-Za-z0-9-]{{1,63}}+(?:\.[a-z0-9-]{{1,63}}+){{1,5}}+(?<=[a-z]{{2}})|localhost)(?::\d++(?:/{_URL_REST})?|/{_URL_REST})",
    rf"(?:\.{{0,2}}/)?(?:[{_W}.-]{{1,80}}+/){{0,12}}+(?:{_W}[{_W}-]{{1,80}}+|[a-z](?=\.[a-z]{{3}}))"
    rf"(?:\.[{_W}-]{{1,63}}){{0,5}}\.(?:{_SUFFIXES})(?!{_W})",
    rf"(?:~|\.{{1,2}})?(?:/[{_W}.-]*{_W}){{2,}}+/?|(?<!\S)\.[a-z]{{3,}}+",
    rf"{_W}{{1,40}}+(?:\\(?![nrt])[{_W}.-]{{0,40}}{_W}){{2,}}+",
    rf"[A-Z]:(?:\\[{_W} ().-]{{1,40}}+(?=\\))*+\\[{_W}.-]*{_W}",
    rf"[A-Za-z][A-Za-z0-9]{{0,60}}+(?:_[A-Za-z0-9]++)++(?:\(\))?|[A-Za-z]{_NAME}{{0,60}}+\(\)",
    r"__(?:init|name|main|file|all|doc|version|str|repr|call|dict|class|pycache)__(?:\.py)?",
    rf"[@#](?=\p{{L}}){_W}{{2,}}+|--[a-z][a-z-]++",
    r"(?:(?i:ctrl|alt|shift|cmd|fn)|Control|Command|Option|Meta|Super|Win)(?:\+(?:[A-Za-z\d]++|[^\s\w]))++",
)
_PLACEHOLDERS = (
    rf"[$#%]?{_BRACES}|<%[^<>\n]{{0,300}}>|\[\[[^\[\]\n]{{1,100}}\]\]|\[!?[A-Z][A-Z\d_ ]{{1,30}}\](?![(\[])",
    r"%(?![sd]%)[A-Za-z_]\w{1,40}%|\$(?:[A-Za-z_][A-Za-z0-9_]++|\(\w{1,40}\))|(?<![^\s(\"']):[a-z][a-z_]++(?!:)",
    r"(?<!\d)%(?:(?:\(\w{1,40}\)|<\w{1,40}>|\d{1,2}\$)?[-+#0]?\d{0,3}(?:\.\d{1,2})?"
    r"(?:(?:hh?|ll?|[zjtL])?[sdifuxXeEgGcr@]|[nop]\b)|[1-9](?![\d.,]?\d))(?:%%)?",
)
_FORMULAS = (
    r"(?<!\$)\$\$(?=[^$\s]++\$|[^$]{0,200}?[\\=^_+])(?:[^$\n]|\n(?!\s*\n)){1,2000}+\$\$(?!\$)",
    # As in Pandoc, no space is just inside the signs. A number and then a word is a price.
    r"(?<![\w\\$])\$(?![\s{(]|[\d.,]++(?:\W{0,3}|[^$\\]{0,30}?\p{L})\p{L}{2})[^$\n]{1,300}+(?<![\s\\])\$(?![\w{])",
    r"\\\((?:(?!\\[()]).){1,300}+\\\)",
    r"(?s:\\\[(?=[^\[\]]{0,300}?(?:[=^]|\\[a-z]))(?:(?!\\[\[\]]).){1,2000}+\\\])",  # Not Markdown's \[escapes\].
)
_TEX_PROSE = (
    r"\\(?:part|chapter|(?:sub){0,2}section|(?:sub)?paragraph|title|caption|footnote|emph|underline|text[a-z]{2})"
)
_TEX_COMMAND = (
    rf"\\[a-z]{{2,30}}+\*?(?:(?:\[[^\[\]\n]{{0,100}}+\])?{_BRACES})++(?:\[[^\[\]\n]{{0,100}}+\])?"
    r"|(?<![\w.\\])\\(?![nrt])[A-Za-z]{2,30}+"  # A bare one that begins like an escape is taken for that.
)
# What stands between the branches of an ICU message. Each has one that is called "other".
_ICU_BRANCH = r"\s*+=?\w{1,40}+\s*+"
_ICU_SYNTAX = (
    rf"\{{\s*+\w{{1,40}}\s*+,\s*+(?:plural|select|selectordinal)\s*+,(?:\s*+offset:\s*+\d++)?{_ICU_BRANCH}\{{",
    rf"\}}(?:\s*+\}})?(?=(?:{_ICU_BRANCH}{_BRACES}){{0,12}}?\s*+other\s*+\{{){_ICU_BRANCH}\{{",
    rf"\}}(?<=other\s{{0,20}}{_BRACES})\s*+\}}",
)

# Earlier alternatives win. Scans are bounded, or stop at the next opener, so that hostile text takes linear time.
_PATTERNS = {
    "mark": MARK.pattern,
    "element": r"(?is:<(?P<raw>script|style|code|pre|kbd|samp)\b[^<>]*+>(?:(?!<(?P=raw)\b).)*?</(?P=raw)\s*>)",
    "comment": r"(?s:<!--(?:(?!<!--).)*?-->)|<[!?][A-Za-z][^<>]{0,2000}+>",
    "code": (
        r"(?<![`\p{Ll}\p{Lu}])(?P<ticks>`{1,3}+)(?!`|(?<!``) [^`\n]*+\n)"
        r"(?:[^`\n]|\n(?!\s*\n)|(?!(?P=ticks)(?!`))`++){1,2000}+(?P=ticks)"
    ),
    "control": r">>[\w-]{1,20}<<|<(?:unk|pad|mask)>|<\|\w{1,30}\|>",
    "formula": "|".join(_FORMULAS),
    "separator": "|".join(_ICU_SYNTAX) + r"|\\item\b|(?<=[.!?])\|(?=[\w:{\[])",
    "argument": rf"(?:{_TEX_PROSE}\*?|\\(?:href|textcolor){_BRACES})\{{|\}}",
    "command": _TEX_COMMAND,
    "statement": r"\{[%\\#][^{}\n]{1,300}+\}",  # Of a template or a subtitle. It stands for no word.
    "address": (
        rf"<(?:[a-z]{{2,12}}://|mailto:|[\w.+-]{{0,64}}@|#\w|a?:\w)[^\s<>]++>"
        rf"|(?i:https?://|(?<![a-z0-9])(?:[a-z][a-z0-9+]{{1,11}}://|www\.|mailto:)){_URL_REST}"
        rf"|{_MAILBOX}"
    ),
    "tag": r"<(?P<slash>/?)(?P<name>[A-Za-z][\w:.-]{0,40}+|\d)(?:\s(?:\"[^\"<]*+\"|'[^'<]*+'|[^<>])*+)?/?>",
    "bbcode": r"\[(?P<slash>/?)(?P<name>[bius]|url|color|size|quote)(?:=[^\]\n]{1,500}+)?\](?![(])",
    "placeholder": "|".join(_PLACEHOLDERS),
    "link_end": r"\](?:\((?:[^()\n]|\([^()\n]{0,500}+\)){0,2000}+\)|\[[^\[\]\n]{0,100}+\])",
    "note": (r"\[\^[\w-]{1,30}\]|(?:\[(?:\d{1,3}|…|\.{3}|-?@[^\[\]\n]{1,200}+)\])++(?![(\[])|(?<=[.,;!?])[⁰¹²³⁴-⁹]++"),
    "link_start": r"!?\[(?=(?:[^\[\]]|\[[^\[\]]{0,500}+\]){0,1000}+\][(\[])",
    "identifier": rf"(?<![{_W}.@/\\-])(?:{'|'.join(_IDENTIFIERS)})",
    "ornament": ORNAMENT,
    "emoji": EMOJI + r"|¯\\_\(ツ\)_/¯|(?<!\S)(?:[:;]['-]?[)(DPO/|*]++|\^_?\^|[xX]D|<3|:[a-z][a-z_]{1,30}:)(?!\w)",
    "escape": r"&(?:[a-zA-Z]{2,10}|#\d{1,7}|#x[0-9a-fA-F]{1,6});|(?:\\[nrt])++|\\[*_`#\[\]]",
    "accelerator": r"(?<!\S)&(?=\p{L}{2})",
    "colour": r"\x1b\[[\d;]{0,40}[A-Za-z]",
    "filler": rf"(?P<filling>[.\-_=*~#·•…])(?P=filling){{3,}}+|[\p{{Co}}--[{MARKS}]]++",
    "exclamations": r"(?<=[!?])[!?]{2,}+",
    "emphasis": r"\*{1,3}+|_{1,3}+|~~",
}
_SPAN = regex.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()), regex.V1)
_POINTS = {"comment", "statement", "note", "ornament", "emoji", "escape", "accelerator", "colour", "exclamations"}
_BLOCK_TAGS = regex.compile(
    r"(?i)html|head|body|title|meta|link|p|div|br|hr|h[1-6]|[uod]l|li|d[dt]|table|t[rdh]|thead|tbody|tfoot|caption|"
    r"section|article|aside|header|footer|nav|main|blockquote|figure|figcaption|form|button|label|select|option|details|summary"
)
MENU_GAP = r"\s*+[|·•/]?\s*+"  # Links with no more between them are no sentence.
_BEFORE_NEXT_LINK = regex.compile(rf"(?=[^\r\n]{{0,20}}[<\[]){MENU_GAP}(?=<a[ >]|\[[^\[\]]{{1,200}}+\]\()")
_DIALOGUE_DASH = regex.compile(r" ?[-–—] ?(?=[\p{L}¿¡])")  # After a line break, as subtitle editors send it.
_SPACED_WORD = regex.compile(r"[\p{Lu}\p{Ll}\d]")
# Most sentences are words and their punctuation alone. Telling that takes a twentieth of the time of a search.
_PLAIN_WORD = r"(?![xX]D)[\p{L}\d--\p{Extended_Pictographic}]++"
_PLAIN = regex.compile(
    rf"""(?:(?:[¿¡„“"(]?{_PLAIN_WORD}(?:['’-]{_PLAIN_WORD})*+[.,;:!?"“”)]{{0,2}}+|[?!:;«»–])(?:\s++|$))*+""", regex.V1
)


def find_spans(text: str) -> list[Span]:
    if _PLAIN.fullmatch(text):
        return []
    spans = [span for match in _SPAN.finditer(text) if (span := _classify(match, text))]
    paired = pair_up(spans)
    return [_settle(span, text, is_paired=index in paired) for index, span in enumerate(spans)]


def is_one_protected_word(text: str) -> bool:
    return [(span.start, span.end, span.role) for span in find_spans(text)] == [(0, len(text), "word")]


def pair_up(spans: list[Span]) -> dict[int, int]:
    """For each opening or closing span that has a partner, the partner's index."""
    partners: dict[int, int] = {}
    waiting: dict[str, list[int]] = {}
    for index, span in enumerate(spans):
        openers = waiting.setdefault(span.pair, [])
        if span.role == "open":
            openers.append(index)
        elif span.role == "close" and openers:
            partners[index] = opener = openers.pop()
            partners[opener] = index
    return partners


def _classify(match: regex.Match[str], text: str) -> Span | None:
    start, end = match.span()
    kind = next(kind for kind in _PATTERNS if match[kind] is not None)
    is_block = "\n" in match[0] or "\r" in match[0]
    if kind == "mark":
        number, own = read_mark(match[0])
        return Span(start, end, "point", is_block=True) if own == "border" else Span(start, end, own, f"mark {number}")
    if kind in ("tag", "bbcode"):
        if match["name"].lower() == "br" and (dash := _DIALOGUE_DASH.match(text, end)):
            return Span(start, dash.end(), "point", is_block=True)
        role: Role = "close" if match["slash"] else "point" if match[0].endswith("/>") else "open"
        return Span(start, end, role, match["name"].lower(), is_block or _is_block_tag(match, text))
    if kind == "element":
        name = match["raw"].lower()
        return Span(start, end, "point" if name in ("script", "style") else "word", "", is_block or name == "pre")
    if kind in ("link_start", "link_end"):
        return Span(start, end, "open" if kind == "link_start" else "close", "[")
    if kind == "argument":
        return Span(start, end, "close" if match[0] == "}" else "open", "{")
    if kind == "emphasis":
        return _emphasis(text, start, end)
    is_label = kind == "control" and not text[max(0, start - 2) : start].strip(".!?\n ")
    return Span(start, end, "point" if kind in _POINTS or is_label else "word", "", is_block or kind == "separator")


def _is_block_tag(tag: regex.Match[str], text: str) -> bool:
    """A line break before a small letter is inside a sentence."""
    is_soft = tag["name"].lower() == "br" and text[tag.end() : tag.end() + 2].lstrip(" ")[:1].islower()
    return not is_soft and bool(_BLOCK_TAGS.fullmatch(tag["name"]))


def _emphasis(text: str, start: int, end: int) -> Span | None:
    before, after, mark = text[start - 1 : start] or " ", text[end : end + 1] or " ", text[start:end]
    if before.isspace() and after.isspace():
        return None
    if len(mark) == 1 and _SPACED_WORD.match(before) and _SPACED_WORD.match(after):
        return None  # 2*3, or a gender star.
    if before.isspace() or after.isspace() or (before.isalnum() and not after.isalnum()):
        opens = before.isspace()
    else:  # As in a script without spaces: every other one on the line opens.
        opens = text[max(0, start - 500) : start].rpartition("\n")[2].removeprefix("* ").count(mark) % 2 == 0
    return Span(start, end, "open" if opens else "close", mark)


def _settle(span: Span, text: str, *, is_paired: bool) -> Span:
    if span.pair in ("a", "[") and span.role == "close" and (menu := _BEFORE_NEXT_LINK.match(text, span.end)):
        return Span(span.start, menu.end(), "close", span.pair, is_block=True)
    # A lone tag between words is being talked about, as in "use a <div> here".
    is_lone_tag = span.pair and not is_paired and text[span.start] == "<" and span.pair not in ("br", "hr", "img")
    before, after = text[max(0, span.start - 2) : span.start], text[span.end : span.end + 2]
    is_mentioned = regex.fullmatch(r"[\w,:] ", before) and regex.match(r" \w|[.,!?]", after)
    if is_lone_tag and is_mentioned and "\n" not in text[span.start : span.end]:
        return Span(span.start, span.end, "word")
    return span
