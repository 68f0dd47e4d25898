"""A gettext catalogue or template. Only empty entries are written, since polib would wrap all others anew."""

import codecs
import re
from collections.abc import Iterator, Sequence
from functools import partial

import polib

from translator.formats.files import FileError, ParsedFile, TextFile, Wanted
from translator.formats.locales.icu import Choices, Icu
from translator.formats.locales.languages import note_on_other_language
from translator.formats.locales.messages import Message
from translator.formats.locales.plurals import Form, GettextRule
from translator.formats.segments import Composite, Parsed, Part, Translations

_STRING = r'"((?:[^"\\\r\n]++|\\.)*+)"'
_STRINGS = r'(?:\s*+"(?:[^"\\\r\n]++|\\.)*+")++'
_COMMENTS = r"(?:\s*+#[^\r\n]*+)*+\s*+"
_ENTRY = re.compile(
    rf"(?P<comments>{_COMMENTS})(?P<keys>(?P<context>msgctxt{_STRINGS}\s*+)?msgid(?P<id>{_STRINGS})\s*+"
    rf"(?:msgid_plural(?P<plural>{_STRINGS})\s*+)?)(?P<answers>(?:\s*+msgstr(?:\[\d++\])?{_STRINGS})++)"
)
_ANSWER = re.compile(rf"msgstr(?:\[\d++\])?({_STRINGS})")
_FLAGS = re.compile(r"^#,([^\r\n]*+)(?=[\r\n]++(?:#[^~][^\r\n]*+[\r\n]++)*+\Z)", re.MULTILINE)
_CHARSET = re.compile(r"Content-Type:[^\r\n]*?charset=([\w.-]+)")
_NO_POSITIONS = re.compile(r"(?<!no-)(?:python|lua|javascript)-format")  # These know no %2$s.
_CREDITS = ("translator-credits", "translator_credits", "Your names", "Your emails")  # For a translator to sign.


def read(content: bytes, suffix: str, wanted: Wanted) -> ParsedFile:
    file = TextFile(content.removeprefix(codecs.BOM_UTF8), _CHARSET)  # msgfmt refuses the mark.
    entries = list(_entries(file.text))
    header = next((entry for entry in entries if not _text(entry["id"]) and not entry["context"]), None)
    lines = _text(header["answers"]).split("\n") if header else []
    fields = {name.strip(): text.strip() for name, _, text in (line.partition(":") for line in lines) if name.strip()}
    is_filled = any(_text(entry["answers"]) for entry in entries if entry is not header)
    mismatch = note_on_other_language(fields.get("Language"), wanted.target)
    other = mismatch if is_filled else None
    stated = GettextRule.read(fields.get("Plural-Forms", ""))
    is_stale = mismatch or suffix == ".pot" or not (fields.get("Language") or is_filled)
    rule = stated if stated and not is_stale else GettextRule.of(wanted.target or "en")
    changes = {"Plural-Forms": str(rule)} if rule is not stated else {}
    if wanted.target and (is_stale or not fields.get("Language")):
        changes["Language"] = wanted.target.replace("-", "_")
    if not _CHARSET.search(file.text) or "charset=CHARSET" in fields.get("Content-Type", ""):
        changes["Content-Type"] = "text/plain; charset=UTF-8"
    parts: list[Part] = [] if header or not wanted.target else [_header(None, changes, file.newline)]
    samples = rule.samples()
    for entry in entries:
        if entry is header:
            parts.append(_header(entry, changes, file.newline) if wanted.target else entry[0])
        else:
            parts.append(_entry(entry, samples, file.newline, wanted.target, keeps_answers=not other))
    rest = file.text[entries[-1].end() if entries else 0 :]
    return file.read_as(Parsed([*parts, rest]), [other] if other else [])


def _entries(source: str) -> Iterator[re.Match[str]]:
    position = 0
    while entry := _ENTRY.match(source, position):
        yield entry
        position = entry.end()
    if rest := re.sub(_COMMENTS, "", source[position:], count=1):
        line = source.count("\n", 0, len(source) - len(rest)) + 1
        raise FileError(f"is no gettext catalogue, or is damaged: the entry at line {line} cannot be read.")


def _text(strings: str | None) -> str:
    return polib.unescape("".join(re.findall(_STRING, strings or "")))


def _escape(text: str) -> str:
    """What polib does not unescape, such as \\033, must keep its one backslash."""
    return re.sub(r"\\(\\(?:[0-3][0-7]{2}|x[0-9a-fA-F]{2}|a\b))", r"\1", polib.escape(text))


def _header(entry: re.Match[str] | None, changes: dict[str, str], newline: str) -> str:
    if entry and not changes:
        return entry[0]
    lines = [line for line in _text(entry["answers"]).split("\n") if line] if entry else []
    names = [line.partition(":")[0].strip() for line in lines]
    lines = [f"{name}: {changes[name]}" if name in changes else line for name, line in zip(names, lines, strict=True)]
    lines += [f"{name}: {text}" for name, text in changes.items() if name not in names]
    written = newline.join(['msgid ""', 'msgstr ""', *(f'"{polib.escape(line)}\\n"' for line in lines)])
    if not entry:
        return written + 2 * newline
    return re.sub(r"(?m)^#, *fuzzy *\r?\n", "", entry["comments"]) + written  # A fuzzy header counts as none.


def _entry(
    entry: re.Match[str], samples: Sequence[list[int]], newline: str, target: str | None, *, keeps_answers: bool
) -> Part:
    singular, plural = _text(entry["id"]), _text(entry["plural"])
    count = len(samples) if entry["plural"] else 1
    given = [answer[1] if _text(answer[1]) else None for answer in _ANSWER.finditer(entry["answers"])]
    given = (given * keeps_answers + [None] * count)[:count]
    if all(given) or (singular in _CREDITS and keeps_answers):
        return entry[0]
    make = partial(Message, escape=_escape, can_reorder=not _NO_POSITIONS.search(entry["comments"]))
    icu = Icu(target, make, _escape)
    forms: dict[int, Message | Form | Choices] = {
        index: Form(singular, plural, samples[index], make) if entry["plural"] else icu.message(singular)
        for index in range(count)
        if not given[index]
    }

    def write(translations: Translations) -> str:
        written = {index: form.translated(translations) for index, form in forms.items()}
        is_whole = all(text is not None for text in written.values())
        answers = [given[index] or f' "{written[index] if is_whole else ""}"' for index in range(count)]
        keyword = "msgstr[{}]" if entry["plural"] else "msgstr"
        comments = _marked_for_review(entry["comments"], newline) if is_whole else entry["comments"]
        return comments + entry["keys"] + newline.join(keyword.format(n) + answer for n, answer in enumerate(answers))

    return Composite(list(forms.values()), write)


def _marked_for_review(comments: str, newline: str) -> str:
    if flags := _FLAGS.search(comments):
        is_marked = "fuzzy" in map(str.strip, flags[1].split(","))
        return comments if is_marked else f"{comments[: flags.start(1)]} fuzzy,{comments[flags.start(1) :]}"
    previous = re.search(r"^#\|", comments, re.MULTILINE)  # Flags come before the earlier source.
    place = previous.start() if previous else len(comments)
    return f"{comments[:place]}#, fuzzy{newline}{comments[place:]}"
