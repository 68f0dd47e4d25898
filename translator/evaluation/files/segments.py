"""What Google's MQM files and Appraise's ESA files share: numbered segments, and one rating of one output at a time."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from translator.errors import InputError
from translator.evaluation.assessments import Assessed, assessed
from translator.evaluation.records import Assessment, Contents, Item, Protocol, Vote, fingerprint
from translator.languages import parse_pair

CANARY = "canary"  # The document of a line that WMT plants in its test sets, to find them in training data.
_KEY = re.compile(r"[^/]+/(\d{9})/")


def segment_key(pair: str, number: int, document: str) -> str:
    """Padded, so that keys sort in the document's order. Some files count anew in each document."""
    return f"{pair}/{number:09d}/{document}"


def segment_numbers(items: Sequence[Item]) -> dict[str, int]:
    """By key. Imported segments keep their numbers, and others count from 1 in each pair."""
    counts: Counter[str] = Counter()
    numbers = {}
    for item in sorted(items, key=lambda item: item.key):
        counts[item.pair] += 1
        numbers[item.key] = int(given[1]) if (given := _KEY.match(item.key)) else counts[item.pair]
    return numbers


def imported_vote(item: str, rater: str, system: str, assessment: Assessment, *, is_check: bool = False) -> Vote:
    """Its id is the same in any file that has this rating."""
    return Vote(
        f"i{fingerprint(item, rater, system, is_check)}", item, rater, rater, system, "", "",
        kind="check" if is_check else "first", damaged_side="a" if is_check else "", assessment_a=assessment,
    )  # fmt: skip


def languages_of(pair: str) -> tuple[str, str]:
    if not (languages := parse_pair(pair.strip())):
        raise InputError(f"{pair[:40]!r} is no language pair. Give --pair two codes, such as en-de.")
    return languages


def part_in_pair(contents: Contents, pair: str | None) -> Contents:
    if not pair:
        return contents
    wanted = "-".join(languages_of(pair))
    if not (items := {item.key: item for item in contents.items if item.pair == wanted}):
        pairs = ", ".join(sorted({item.pair for item in contents.items}))
        raise InputError(f"There are no sentences in {wanted}, only in {pairs}.")
    return replace(contents, items=list(items.values()), votes=[vote for vote in contents.votes if vote.item in items])


def require_protocol(contents: Contents, protocol: Protocol, form: str) -> None:
    if (actual := contents.study.design.protocol) != protocol:
        fitting = {"pairwise": "csv or jsonl", "esa": "appraise, csv or jsonl", "mqm": "mqm, csv or jsonl"}[actual]
        raise InputError(
            f"The format {form} holds {protocol.upper()} ratings, and the protocol of {contents.study.name} is "
            f"{actual}. Export it as {fitting}."
        )


def named_ratings(votes: Sequence[Vote]) -> Iterator[tuple[str, Assessed]]:
    """First ratings and damaged copies, each with a name for its rater under which no reader merges it with another."""
    namesakes = defaultdict(set)
    for vote in votes:
        namesakes[vote.rater_name].add(vote.rater)
    seen: Counter[tuple[str, str, str, bool]] = Counter()
    for rating in assessed(votes):
        vote = rating.vote
        if vote.blind and (vote.kind == "first" or rating.is_damaged):
            name = vote.rater_name if len(namesakes[vote.rater_name]) == 1 else f"{vote.rater_name} ({vote.rater})"
            # Side by side, a rater meets an output once for each other system.
            seen[which := (name, vote.item, rating.system, rating.is_damaged)] += 1
            yield name + f" #{seen[which]}" * (seen[which] > 1), rating
