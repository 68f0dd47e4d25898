"""Studies whose outputs say which system made them, and simulated raters."""

import random

import numpy as np

from translator.evaluation.records import Contents, Design, Item, Study, Vote
from translator.evaluation.storage.database import FILE_NAME, Database
from translator.evaluation.studies.answers import Answer
from translator.evaluation.studies.rating import Rating
from translator.evaluation.studies.store import StudyStore

TEXT = "le chat dort sous une grande table pendant que nous mangeons du pain frais avec lui"


def store_at(home, lasting=None):
    return StudyStore(Database(home / FILE_NAME, lasting))


def everything(store):
    return {summary.name: (summary, store.load(summary.name)) for summary in store.summaries()}


def make_items(count, systems=("good", "poor"), identical=0, pair=("de", "fr")):
    def outputs(index):
        text = " ".join(random.Random(index).sample(TEXT.split(), 6))
        return {system: f"{text} {index} {'same' if index < identical else system}." for system in systems}

    return [
        Item(f"{'-'.join(pair)}-{index:04d}", *pair, f"Satz {index}.", "", outputs(index)) for index in range(count)
    ]


def make_study(store, count=20, systems=("good", "poor"), identical=0, name="study", **design):
    """Returns the link."""
    study = Study(name, "own", Design(**design), {system: {"column": system} for system in systems})
    return store.create(Contents(study, make_items(count, systems, identical))).link.removeprefix("/rate/")


class Rater:
    def __init__(self, store, link, name="rater", seed=0):
        self.rating, self.link = Rating(store.database, random.Random(seed)), link
        self.token = self.rating.join(link, name)
        self.intact = {text for item in store.load("study").items for text in item.outputs.values()}

    @property
    def standing(self):
        return self.rating.standing(self.link, self.token)

    def vote(self, choice, number=None, **more):
        answer = Answer(number=number or self.standing.task.number, choice=choice, **more)
        return self.rating.vote(self.link, self.token, answer)

    def careful(self, task):
        return max("ab", key=lambda side: (getattr(task, side) in self.intact, getattr(task, side).endswith("good.")))

    def finish(self, choose=None, **more):
        standing = self.standing
        while standing.task:
            standing = self.vote((choose or self.careful)(standing.task), standing.task.number, **more)


def votes_of(*rows):
    """From (item, rater, system A, system B, choice), and perhaps a dictionary of more."""
    return [
        Vote(f"v{index}", item, rater, rater, a, b, choice, **(more[0] if more else {}))
        for index, (item, rater, a, b, choice, *more) in enumerate(rows)
    ]


def simulate(chance, strengths, sentences, raters, tie_share=0.2, spread=1.5):
    """Votes where a sentence suits some systems better than others, so that the votes on it are not independent."""
    names = list(strengths)
    items = [Item(str(index), "de", "fr") for index in range(sentences)]
    rows = []
    for item in items:
        quality = np.array(list(strengths.values())) + chance.normal(0, spread, len(names))
        for rater in range(chance.choice(raters)):
            a, b = chance.choice(len(names), 2, replace=False)
            wins = chance.random() < 1 / (1 + np.exp(quality[b] - quality[a]))
            choice = "tie" if chance.random() < tie_share else "a" if wins else "b"
            rows.append((item.key, f"r{rater}", names[a], names[b], choice))
    return {item.key: item for item in items}, votes_of(*rows)


def true_preference(lead, spread=1.5):
    """How often a system with this lead wins a decisive vote of `simulate`."""
    points, weights = np.polynomial.hermite_e.hermegauss(60)
    return float(weights @ (1 / (1 + np.exp(-lead - points * spread * np.sqrt(2)))) / weights.sum())
