"""How many ratings and rater-hours a difference between two systems needs. benchmarks/planning.py checks it."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from translator.errors import InputError
from translator.evaluation.records import FEWEST_SENTENCES, LONGEST_DOCUMENT, Design, Protocol

_ALPHA = 0.05  # The report's. The modules that state it import SciPy.
_SMALLEST_DIFFERENCE, _MOST_SYSTEMS, _MOST_PAIRS = 0.01, 20, 1_000
_TIES = 0.13  # Among differing outputs, in WMT15's Finnish-English rankings.
# A winner needs both the rank test and the interval, and ranks miss a lead that comes from a few very bad outputs.
_MARGIN = 1.25  # What that cost in simulations on WMT24's English-Chinese ratings.
_z = NormalDist().inv_cdf


@dataclass(frozen=True)
class _Scale:
    unit: str
    usual_difference: float
    largest_difference: float
    seconds: float  # For one output, or for a pairwise vote.
    origin: str
    spread: float = 0  # The standard deviation of the difference between two systems' scores for a segment.
    likeness: float = 0  # The correlation of those differences within a document.


_SCALES: dict[Protocol, _Scale] = {
    "esa": _Scale("ESA points", 5, 100, 38, "WMT24's English-Chinese ratings", spread=21, likeness=0.28),
    "mqm": _Scale("MQM points", 1, 25, 49, "Google's Chinese-English ratings of 2023", spread=5.2, likeness=0.12),
    "pairwise": _Scale("points of preference over 50%", 10, 49, 20, "WMT15's Finnish-English rankings"),
}


@dataclass(frozen=True)
class Plan:
    protocol: Protocol
    difference: float
    unit: str
    power: float
    segments: int  # In each language pair, rated for every system.
    ratings: int  # Tasks in all, with second opinions, repeats and checks. Side by side, one has two outputs.
    raters: int
    rater_hours: float
    assumptions: tuple[str, ...]

    def __str__(self) -> str:
        return (
            f"To find a difference of {self.difference:g} {self.unit if self.difference != 1 else self._one} with a "
            f"chance of {self.power * 100:g}%, rate {self.segments:,} sentences in each language pair. That is "
            f"{self.ratings:,} ratings by {self.raters:,} rater{'s' * (self.raters != 1)}, and about "
            f"{self.rater_hours:,.1f} rater-hours."
        )

    @property
    def _one(self) -> str:
        return self.unit.replace("points", "point")


def plan(
    design: Design,
    difference: float | None,
    systems: int,
    pairs: int,
    power: float = 0.8,
    *,
    document_length: float = 1,
) -> Plan:
    """`power` is the chance that the report names the better of two given systems, in one language pair.

    `document_length` is that of the document that a sentence is in, on average: 1 where sentences stand alone.
    """
    scale = _SCALES[design.protocol]
    difference = scale.usual_difference if difference is None else difference
    _check(f"The difference, in {scale.unit},", difference, _SMALLEST_DIFFERENCE, scale.largest_difference)
    _check("The number of systems", systems, 2, _MOST_SYSTEMS)
    _check("The number of language pairs", pairs, 1, _MOST_PAIRS)
    _check("The power", power, 0.5, 0.999)
    _check("The number of sentences in a document", document_length, 1, LONGEST_DOCUMENT)
    matches = math.comb(systems, 2)
    if design.protocol == "pairwise":
        segments = _segments_for_votes(difference / 100, matches, document_length, power)
    else:
        segments = _segments_for_scores(scale, difference, document_length, power)

    tasks = segments * (matches if design.shows_two else systems)
    # Raters are counted for each pair, since few know two.
    firsts, share = tasks + _part(design.overlap, tasks), min(design.per_rater, tasks)
    full_shares, rest = divmod(firsts, share)
    ratings = pairs * (full_shares * _with_extras(design, share) + _with_extras(design, rest))
    seconds = scale.seconds * (2 if design.side_by_side and design.protocol != "pairwise" else 1)
    return Plan(
        protocol=design.protocol,
        difference=difference,
        unit=scale.unit,
        power=power,
        segments=segments,
        ratings=ratings,
        raters=pairs * (full_shares + bool(rest)),
        rater_hours=round(max(0.1, ratings * seconds / 3600), 1),
        assumptions=_assumptions(design.protocol, seconds, document_length),
    )


def _check(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise InputError(f"{name} must be from {least:,g} to {most:,g}, and not {value}.")


def _segments_for_votes(lead: float, matches: int, length: float, power: float) -> int:
    """The sign test, at the strictest of Holm's levels. The last term allows for wins being whole numbers."""
    decided = ((_z(1 - _ALPHA / 2 / matches) / 2 + _z(power) * math.sqrt(0.25 - lead**2)) / lead) ** 2 + 1 / lead
    alone = max(decided, FEWEST_SENTENCES) / (1 - _TIES)
    return math.ceil(max(alone * (1 + (length - 1) * _SCALES["esa"].likeness), FEWEST_SENTENCES * length))


def _segments_for_scores(scale: _Scale, difference: float, length: float, power: float) -> int:
    """A paired test of the documents' means. The last term allows for estimating their spread."""
    variance = _MARGIN * scale.spread**2 * (scale.likeness + (1 - scale.likeness) / length)
    documents = variance * ((_z(1 - _ALPHA / 2) + _z(power)) / difference) ** 2 + _z(1 - _ALPHA / 2) ** 2 / 2
    return max(math.ceil(documents * length), FEWEST_SENTENCES)


def _part(share: float, count: int) -> int:
    return math.ceil(round(share * count, 6))


def _with_extras(design: Design, firsts: int) -> int:
    return firsts + _part(design.checks, firsts) + _part(design.repeats, firsts)


def _assumptions(protocol: Protocol, seconds: float, length: float) -> tuple[str, ...]:
    scale = _SCALES[protocol]
    if protocol == "pairwise":
        return (
            f"{_TIES:.0%} of the votes are ties, as in {scale.origin}.",
            "Sentences with identical outputs come on top. A document's votes are taken to be as alike as ESA scores.",
            f"A vote takes {seconds:g} seconds. That is a guess.",
        )
    return (
        f"Two systems' scores for a sentence differ with a standard deviation of {scale.spread:g}, as in "
        f"{scale.origin}.",
        f"Documents have {length:.3g} sentences, whose differences correlate at {scale.likeness:g}."
        if length > 1
        else "Sentences stand alone. In documents they are alike, and more are needed.",
        f"A rating takes {seconds:g} seconds, going by the same data.",
    )
