"""The further columns of a study's items: as groups to break results down by, and as metrics' scores."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from translator.errors import InputError
from translator.evaluation.records import Item

MetricScores = dict[tuple[str, str], float]  # By item and system.
DOCUMENT, BLANK, OTHERS = "document", "(none)", "(others)"
_MOST_NUMBERS, _MOST_GROUPS = 8, 200
_MISSING = {"", "-", "–", "na", "n/a", "#n/a", "nan", "none", "null"}
_WORD = re.compile(r"[^\W_]+")
_BREAK = r"(?:[\W_]+|(?-i:(?<=[a-z0-9])(?=[A-Z])))"  # A separator, or the hump in cometDirect.


def column_names(items: Collection[Item]) -> list[str]:
    names = {name for item in items for name, value in item.columns.items() if value.strip()}
    return sorted(names | ({DOCUMENT} if any(item.document for item in items) else set()))


def column_named(name: str, items: Collection[Item]) -> str:
    names = column_names(items)
    if found := [own for own in names if own == name] or [own for own in names if own.casefold() == name.casefold()]:
        return found[0]
    remedy = f"Choose from: {', '.join(names)}." if names else "These sentences have no further columns."
    raise InputError(f"There is no column {name!r} to break the results down by. {remedy}")


def groups(items: Collection[Item], column: str) -> dict[str, list[Item]]:
    """The items by their value, in the order to show. Many numbers go into quartiles, and rare values together."""
    cells = {item.key: _cell(item, column) for item in items}
    numbers = {} if column == DOCUMENT else _numbers(cells)
    if len(set(numbers.values())) > _MOST_NUMBERS:
        labels = _quartiles(numbers)
    else:
        sizes = Counter(filter(None, cells.values()))
        common = set(sorted(sizes, key=lambda value: (-sizes[value], value))[:_MOST_GROUPS])
        labels = {key: cell if cell in common else OTHERS for key, cell in cells.items() if cell}

    def place(item: Item) -> tuple[object, ...]:
        label = labels.get(item.key, BLANK)
        return label in (BLANK, OTHERS), numbers.get(item.key, math.inf), label, item.key

    found = defaultdict(list)
    for item in sorted(items, key=place):
        found[labels.get(item.key, BLANK)].append(item)
    return dict(found)


def metric_columns(items: Collection[Item], systems: Iterable[str]) -> dict[str, MetricScores]:
    """Columns of numbers that are named after a metric and a system, such as comet:direct or "Direct (COMET)"."""
    # The longest first, or "comet bridged es" would be the metric "comet bridged" of a system "es".
    patterns = {system: _patterns(system) for system in sorted(systems, key=lambda name: (-len(name), name))}
    names: dict[str, str] = {}
    found: dict[str, MetricScores] = defaultdict(dict)
    for column in column_names(items):
        fits = ((system, own.fullmatch(column)) for system, either in patterns.items() for own in either)
        system, metric = next(((system, fit[1]) for system, fit in fits if fit), ("", ""))
        if metric and (numbers := _numbers({item.key: _cell(item, column) for item in items})):
            name = names.setdefault("".join(_WORD.findall(metric.casefold())) + "+" * metric.count("+"), metric)
            found[name] |= {(key, system): number for key, number in numbers.items()}
    return dict(found)


def _patterns(system: str) -> list[re.Pattern[str]]:
    name, metric = r"[\W_]*".join(_WORD.findall(system)), r"([^\W_](?:.*?[^\W_])??\+*)"
    orders = (metric + _BREAK + name, name + _BREAK + metric) if name else ()
    return [re.compile(rf"[\W_]*{order}[\W_]*", re.IGNORECASE) for order in orders]


def _cell(item: Item, column: str) -> str:
    return ((column == DOCUMENT and item.document) or item.columns.get(column, "")).strip()


def _numbers(cells: Mapping[str, str]) -> dict[str, float]:
    """Empty unless all that is filled in is a number."""
    filled = {key: cell for key, cell in cells.items() if cell.casefold() not in _MISSING}
    if any("_" in cell for cell in filled.values()):  # Python would read the id 12_3 as 123.
        return {}
    try:
        numbers = {key: float(cell.replace(",", ".").replace("−", "-")) for key, cell in filled.items()}
    except ValueError:
        return {}
    return {key: number for key, number in numbers.items() if math.isfinite(number)}


def _quartiles(numbers: Mapping[str, float]) -> dict[str, str]:
    values = np.array(list(numbers.values()))
    quarters = np.searchsorted(np.quantile(values, (0.25, 0.5, 0.75)), values)
    names = {q: f"Q{q + 1}: {values[quarters == q].min():g} to {values[quarters == q].max():g}" for q in set(quarters)}
    return {key: names[quarter] for key, quarter in zip(numbers, quarters, strict=True)}
