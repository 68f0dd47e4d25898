"""A whole HTML page, which also states its language, direction and encoding."""

import re

from translator.formats import html
from translator.formats.files import ParsedFile, TextFile, Wanted
from translator.formats.segments import Composite, Parsed, joined
from translator.languages import base_language, is_right_to_left

DECLARATION = re.compile(r"""(?i)(?:\A<\?xml[^>]*?encoding|<meta\b[^<>]*?charset)\s*=\s*["']?([\w.-]+)""")
_TAG = re.compile(
    r"""(?is)<!--(?:(?!<!--).)*?-->|<(script|style)\b(?:(?!<\1).)*?</\1|<(?P<name>[a-z][\w:-]*+)(?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+>"""
)
_VALUE = r"""\s*=\s*["']?)([\w-]*+)"""
_LANGUAGE, _DIRECTION = re.compile(rf"(?i)(\s(?:xml:)?lang{_VALUE}"), re.compile(rf"(?i)(\sdir{_VALUE}")


def read(content: bytes, suffix: str, wanted: Wanted) -> ParsedFile:
    file = TextFile(content, DECLARATION)
    is_xml = suffix == ".xhtml" or file.text.startswith("<?xml")
    return file.read_as(parse_page(file.text, wanted.target, is_xml=is_xml))


def parse_page(source: str, target: str | None, *, is_xml: bool) -> Parsed:
    if target:
        source = _with_language(source, target)
    if target and not is_xml and not DECLARATION.search(source):  # A browser would guess, and garble the new letters.
        starts = (re.search(rf"(?i)<{name}(?:\s[^<>]*+)?>", source) for name in ("head", "html", "!doctype"))
        if start := next(filter(None, starts), None):  # A fragment takes its page's.
            source = f'{source[: start.end()]}<meta charset="utf-8">{source[start.end() :]}'
    parsed = html.parse(source)
    if not is_xml or "&nbsp;" in source:
        return parsed
    # XML knows that entity only from a DTD.
    page = Composite(parsed.parts, lambda translations: joined(parsed.parts, translations).replace("&nbsp;", "&#160;"))
    return Parsed([page], parsed.left)


def _with_language(source: str, target: str) -> str:
    """On the page, and on each element that repeats the page's language."""
    direction, old = "rtl" if is_right_to_left(target) else "ltr", ""

    def restated(found: re.Match[str]) -> str:
        nonlocal old
        tag, name = found[0], (found["name"] or "").lower()
        stated = _LANGUAGE.search(tag) if name else None
        language = base_language(stated[2].lower()) if stated else ""
        if name in ("html", "body"):
            old = language or old
        elif not (old and language == old):
            return tag
        tag = _LANGUAGE.sub(lambda attribute: attribute[1] + target, tag)
        tag = _DIRECTION.sub(lambda attribute: attribute[1] + direction if attribute[2] else attribute[0], tag)
        added = f' lang="{target}"' * (not stated) + ' dir="rtl"' * (direction == "rtl" and not _DIRECTION.search(tag))
        return tag[:5] + added + tag[5:] if name == "html" else tag

    return _TAG.sub(restated, source)
