"""WMT's relative rankings, as published for 2015: one comparison a row, where the lower rank wins."""

from collections import Counter
from functools import cache

from translator.errors import InputError
from translator.evaluation.records import Choice, Contents, Item, Study, Vote, fingerprint
from translator.languages import parse_language
from translator.tables.reading import Table, plain_name

COLUMNS = (
    "srclang", "trglang", "srcindex", "judgeid", "system1id", "system1rank", "system2id", "system2rank", "rankingid",
)  # fmt: skip


def column_key(name: str) -> str:
    return plain_name(name).replace(" ", "")


def read_wmt(name: str, file_name: str, table: Table) -> Contents:
    by_key = {column_key(column): column for column in table.columns}
    if missing := [column for column in COLUMNS if column not in by_key]:
        raise InputError(f"{file_name} looks like WMT's judgements, but lacks the column {missing[0]}.")
    language = cache(parse_language)
    items: dict[str, Item] = {}
    votes = []
    occurrences: Counter[str] = Counter()
    rows = zip(*(table.column(by_key[column]) for column in COLUMNS), strict=True)
    for (line, _), row in zip(table.rows, rows, strict=True):
        place = f"Line {line} of {file_name}"
        if "" in row:
            raise InputError(f"{place} has nothing in the column {by_key[COLUMNS[row.index('')]]}.")
        source, target, index, judge, system_a, rank_a, system_b, rank_b, screen = row
        if system_a == system_b:
            raise InputError(f"{place} compares {system_a} with itself.")
        key = f"{language(source)}-{language(target)}/{whole_number(index, 'srcIndex', place)}"
        items.setdefault(key, Item(key, language(source), language(target)))
        choice = _choice(whole_number(rank_a, "rank", place), whole_number(rank_b, "rank", place))
        identity = fingerprint(key, judge, screen, system_a, system_b)
        occurrences[identity] += 1
        vote_id = f"w{identity}-{occurrences[identity]}"
        votes.append(Vote(vote_id, key, judge, judge, system_a, system_b, choice, screen=screen))
    return Contents(Study(name, "wmt"), list(items.values()), votes)


def whole_number(text: str, name: str, place: str) -> int:
    whole = text.removesuffix(".0")
    if not (whole.isdecimal() and len(whole) < 10):
        raise InputError(f"{place} has the {name} {text[:20]!r}, which is no whole number.")
    return int(whole)


def _choice(rank_a: int, rank_b: int) -> Choice:
    return "tie" if rank_a == rank_b else "a" if rank_a < rank_b else "b"
