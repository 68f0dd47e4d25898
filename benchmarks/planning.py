"""How often the report names the better system in studies of the size that `study plan` asks for.

    python benchmarks/planning.py [--trials N] [FILE]...

Each trial takes two real systems, plans for their difference in the whole file, and draws a study of that size from
their judgements. Nothing is shifted or invented. The files are any that `study import` reads. For each it also prints
the spread and likeness that the plan's constants stand for.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pandas as pd
from workbench import shared_data

from translator.evaluation.assessments import assessed
from translator.evaluation.files.imports import read_judgements
from translator.evaluation.records import Contents, Design, Item, Vote
from translator.evaluation.statistics.matches import matches
from translator.evaluation.statistics.planning import plan
from translator.evaluation.statistics.segments import Floats, Segments, segments
from translator.evaluation.statistics.standings import standings
from translator.evaluation.statistics.tally import tally

FILES = ("wmt15.fre-eng.collapsed.csv.gz", "mqm-ted.en-de.tsv.gz", "esa-wmt24.en-zh.csv.gz")
DIFFERENCES = {"pairwise": (5, 15), "esa": (2.5, 8), "mqm": (0.5, 2)}  # Around the defaults.
FEWEST_DOCUMENTS = 20  # To draw from.


def pairwise_trials(contents: Contents, systems: int, chance: random.Random) -> Iterator[bool]:
    votes: dict[tuple[str, ...], list[Vote]] = defaultdict(list)
    for vote in contents.votes:
        if "+" not in vote.system_a + vote.system_b:  # Identical outputs, which WMT joins so, are not dealt here.
            votes[vote.comparison[1:]].append(vote)
    leads, (least, most) = {}, DIFFERENCES["pairwise"]
    for two, given in votes.items():
        wins = Counter(vote.winner for vote in given if vote.winner)
        winner, count = wins.most_common(1)[0]
        if least <= (lead := 100 * count / wins.total() - 50) <= most:
            leads[two] = winner, lead
    names = sorted({name for two in votes for name in two})
    while True:
        two, (winner, lead) = chance.choice(list(leads.items()))
        size = plan(Design(), lead, systems, 1).segments
        chosen = sorted([*two, *chance.sample([name for name in names if name not in two], systems - 2)])
        items = {str(number): Item(str(number), "de", "fr") for number in range(size)}
        drawn = [replace(chance.choice(votes[match]), item=key) for match in combinations(chosen, 2) for key in items]
        yield any(m.winner == winner and m.opponent in two for m in matches(tally(items, drawn)))


def span_trials(table: Segments, in_documents: bool, chance: random.Random) -> Iterator[bool]:
    least, most = DIFFERENCES[table.protocol]
    leads = {
        two: lead
        for two in permutations(range(len(table.systems)), 2)
        if least <= (lead := float(np.nanmean(differences(table, *two)))) <= most
    }
    while True:
        two, lead = chance.choice(list(leads.items()))
        units = defaultdict(list)
        for row in np.flatnonzero(~np.isnan(differences(table, *two))).tolist():
            units[table.items[row].document if in_documents else str(row)].append(row)
        documents = list(units.values())
        length = sum(len(rows) ** 2 for rows in documents) / sum(map(len, documents))
        size = plan(Design(protocol=table.protocol), lead, 2, 1, document_length=length).segments
        drawn: list[tuple[int, str]] = []
        while len(drawn) < size:
            name = str(len(drawn)) * in_documents
            drawn += [(row, name) for row in chance.choice(documents)]
        items = [Item(str(number), "de", "fr", document=name) for number, (_, name) in enumerate(drawn[:size])]
        scores = table.scores[np.ix_([row for row, _ in drawn[:size]], two)]
        _, (duel,) = standings(Segments("de-fr", table.protocol, items, ["better", "worse"], scores), as_wmt=False)
        yield duel.winner == "better"


def differences(table: Segments, first: int, second: int) -> Floats:
    return table.sign * (table.scores[:, first] - table.scores[:, second])


def constants(table: Segments) -> str:
    """The medians over each two systems."""
    found = []
    for two in combinations(range(len(table.systems)), 2):
        leads = pd.Series(differences(table, *two), [item.document for item in table.items]).dropna()
        leads -= leads.mean()
        documents = leads.groupby(level=0)
        products, count = (documents.sum() ** 2).sum() - (leads**2).sum(), (documents.size() ** 2).sum() - len(leads)
        found.append((leads.std(), products / max(count, 1) / leads.var()))
    return "spread {:.1f}, likeness {:.2f}".format(*np.nanmedian(found, axis=0))


def settings(contents: Contents) -> Iterator[tuple[str, Iterator[bool]]]:
    chance, protocol = random.Random(0), contents.study.design.protocol
    if protocol == "pairwise":
        ties = np.mean([vote.winner is None for vote in contents.votes])
        yield from ((f"{n} systems (ties {ties:.2f})", pairwise_trials(contents, n, chance)) for n in (2, 3))
        return
    # One rating of each output, as a planned study is sure to have.
    firsts = {(r.vote.item, r.system): r for r in reversed(list(assessed(contents.votes))) if r.vote.kind == "first"}
    for table in segments({item.key: item for item in contents.items}, firsts.values(), protocol):
        yield f"{table.pair} sentences ({constants(table)})", span_trials(table, False, chance)
        if len({item.document for item in table.items}) >= FEWEST_DOCUMENTS:
            yield f"{table.pair} documents", span_trials(table, True, chance)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--trials", type=int, default=200)
    arguments = parser.parse_args()
    for path in arguments.files or [shared_data() / "corpora" / "judgements" / name for name in FILES]:
        with path.open("rb") as stream:
            contents = read_judgements("simulated", path.name, stream)
        for setting, trials in settings(contents):
            power = np.mean([next(trials) for _ in range(arguments.trials)])
            print(f"{path.name}, {setting}: {power:.0%} of a planned 80%", flush=True)


if __name__ == "__main__":
    main()
