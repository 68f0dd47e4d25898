"""A memory from TMX or a table, and as TMX or as the TSV that `translator train` reads."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from translator.errors import InputError
from translator.formats.files import FileError
from translator.languages import stated_language
from translator.tables.cells import escape_cell, unescape_cell
from translator.tables.parallel import KEPT, SOURCE, read_parallel
from translator.tables.uploads import Upload, open_file, read_upload
from translator.translation.memory import MOST_UNITS, USAGE, Memory, Unit, cleaned

if TYPE_CHECKING:
    from translator.formats.xml import Element

GivenMemory = Memory | Mapping[str, str] | str | Path
MOST_BYTES = 200 * 2**20
_NATIVE_CODE = ("bpt", "ept", "it", "ph", "ut")  # These hold the markup of the file that a sentence came from.
_PLACEHOLDER = re.compile(r"\{[^\\]*\}|%\S{1,20}|\$\{?\w+\}?")
_BREAK = re.compile(r"(?i)<(?:br|tab|lb)\b|\\(?:n|t|line|tab)\b|\n")


def as_memory(given: GivenMemory | None) -> Memory | None:
    if given is None or isinstance(given, Memory):
        return given
    if isinstance(given, Mapping):
        return Memory.of(given)
    if not isinstance(given, str | Path):
        raise InputError(USAGE)
    return open_memory(Path(given).expanduser())


def open_memory(path: Path) -> Memory:
    with open_file(path) as stream:
        return _parsed(read_upload(path.name, stream, MOST_BYTES))


@lru_cache(1)  # A program gives the same memory with each text.
def _parsed(upload: Upload) -> Memory:
    return read_memory(upload)


def read_memory(upload: Upload) -> Memory:
    units = _from_tmx(upload) if upload.suffix in (".tmx", ".xml") else _from_table(upload)
    filled = ({language: text for language, text in unit.items() if text} for unit in units)
    if not (memory := Memory([unit for unit in filled if len(unit) > 1])).units:
        raise InputError(f"{upload.name} has no sentence with a translation.")
    return memory


def write_memory(memory: Memory, suffix: str) -> bytes:
    languages = list(dict.fromkeys(language for unit in memory.units for language in unit))
    if SOURCE in languages:
        raise InputError("The memory does not say its languages. Name them in a first row, such as en and de.")
    if suffix.lower() == ".tmx":
        return _as_tmx(memory)
    if suffix.lower() != ".tsv":
        raise InputError("A memory can be written as .tmx or .tsv.")
    rows = [languages, *([_cell(unit.get(language, "")) for language in languages] for unit in memory.units)]
    return "".join("\t".join(row) + "\n" for row in rows).encode()


def _cell(text: str) -> str:
    """As a spreadsheet writes it, since one may open it."""
    return '"{}"'.format(escape_cell(text).replace('"', '""')) if '"' in text else escape_cell(text)


def _from_table(upload: Upload) -> Iterator[Unit]:
    table, roles = read_parallel(upload, MOST_UNITS)
    for _, cells in table.rows:
        named = zip(roles, cells, strict=True)
        yield {role: cleaned(unescape_cell(cell)) for role, cell in named if role and role != KEPT}


def _from_tmx(upload: Upload) -> Iterator[Unit]:
    from translator.formats.xml import parse, value  # Typed text is spared the import.

    try:
        root = parse(upload.text())
    except FileError as error:
        raise InputError(f"{upload.name} {error}") from None
    for unit in root.iter("{*}tu"):
        variants = ((value(own, "xml:lang") or own.get("lang", ""), own.find("{*}seg")) for own in unit.iter("{*}tuv"))
        named = ((stated_language(label), segment) for label, segment in variants if segment is not None)
        yield {language: cleaned(_text_of(segment)) for language, segment in named if language}


def _text_of(element: "Element") -> str:
    if str(element.tag).rpartition("}")[2] in _NATIVE_CODE or not isinstance(element.tag, str):
        code = element.text or ""
        return code if _PLACEHOLDER.fullmatch(code) else " " * bool(_BREAK.search(code))
    return (element.text or "") + "".join(_text_of(child) + (child.tail or "") for child in element)


def _as_tmx(memory: Memory) -> bytes:
    from translator import __version__
    from translator.formats.xml import escape, escape_attribute

    def variants(unit: Unit) -> str:
        return "".join(
            f'<tuv xml:lang="{escape_attribute(language)}"><seg>{escape(text)}</seg></tuv>'
            for language, text in unit.items()
        )

    sources = {next(iter(unit)) for unit in memory.units}
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
        f'<header creationtool="Side-by-Side Translator" creationtoolversion="{__version__}" segtype="sentence" '
        f'o-tmf="TMX" adminlang="en" srclang="{sources.pop() if len(sources) == 1 else "*all*"}" '
        'datatype="plaintext"/>\n<body>\n'
        + "".join(f"<tu>{variants(unit)}</tu>\n" for unit in memory.units)
        + "</body>\n</tmx>\n"
    ).encode()
