"""A glossary from CSV, TSV, xlsx or TBX."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from translator.errors import InputError
from translator.formats.files import FileError
from translator.languages import stated_language
from translator.tables.parallel import KEPT, read_parallel
from translator.tables.uploads import Upload, read_file
from translator.translation.glossary import MOST_TERMS, Entry, Glossary, checked_term

GivenGlossary = Glossary | Mapping[str, str | None] | str | Path
_YES, _NO = ("x", "y", "yes", "1", "true", "dnt"), ("", "-", "n", "no", "0", "false")


def as_glossary(given: GivenGlossary | None) -> Glossary | None:
    if given is None or isinstance(given, Glossary):
        return given
    if isinstance(given, Mapping):
        are_texts = all(isinstance(wanted, str | None) for wanted in given.values())
        return _of_pairs(tuple(given.items())) if are_texts else Glossary.of(given)
    if not isinstance(given, str | Path):
        raise InputError('Give a glossary as {"term": "its translation"}, or as the path of a file.')
    return _parsed(read_file(Path(given).expanduser()))


# A program gives the same glossary with each text.
@lru_cache(2)
def _of_pairs(pairs: tuple[tuple[str, str | None], ...]) -> Glossary:
    return Glossary.of(dict(pairs))


@lru_cache(2)
def _parsed(upload: Upload) -> Glossary:
    return read_glossary(upload)


def read_glossary(upload: Upload) -> Glossary:
    entries = list(_from_tbx(upload) if upload.suffix in (".tbx", ".xml") else _from_table(upload))
    if not entries:
        raise InputError(f"{upload.name} has no terms.")
    return Glossary(entries)


def _from_table(upload: Upload) -> Iterator[Entry]:
    table, roles = read_parallel(upload, MOST_TERMS)
    is_pair = len(set(roles) - {None, KEPT}) == 2 and KEPT not in roles
    for line, cells in table.rows:
        filled = {role: checked_term(cell) for role, cell in zip(roles, cells, strict=True) if role and cell.strip()}
        if (flag := filled.pop(KEPT, "").lower()) not in (*_YES, *_NO):
            raise InputError(f"Line {line} of {upload.name} has {flag!r} under “do not translate”. Write yes or no.")
        is_alone = list(filled) == [next(filter(None, roles))]
        is_kept = flag in _YES or (is_pair and (is_alone or len({*filled.values()}) < len(filled)))
        if filled and (is_kept or len(filled) > 1):
            yield Entry({role: (term,) for role, term in filled.items()}, is_kept)


def _from_tbx(upload: Upload) -> Iterator[Entry]:
    from translator.formats.xml import Xml, text_of, value  # Typed text is spared the import.

    try:
        root = Xml(upload.text()).root
    except FileError as error:
        raise InputError(f"{upload.name} {error}") from None
    for concept in root.iter("{*}termEntry", "{*}conceptEntry"):
        terms: dict[str, list[str]] = {}
        notes = {term: " ".join(map(text_of, term.itersiblings())) for term in concept.iter("{*}term")}
        for term in sorted(
            notes, key=lambda term: bool(re.search("deprecated|superseded", notes[term])) - ("preferred" in notes[term])
        ):
            language = stated_language(value(next(term.iterancestors("{*}langSet", "{*}langSec"), None), "xml:lang"))
            if language and (text := checked_term(text_of(term))):
                terms.setdefault(language, []).append(text)
        if len(terms) > 1:
            yield Entry(terms)
