"""Freitag and Firat's comparison at our size: does a complete multilingual model need a bridge?

    python benchmarks/experiment.py CORPORA WORK [--news-every N]

CORPORA has train/tatoeba/en-xx.tsv.gz, test/tatoeba-multiway.tsv and test/newstest2013/xx.txt. WORK gets the models
and their outputs, and a second call goes on where the first stopped. The tables go to standard output.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from itertools import permutations
from pathlib import Path
from statistics import mean

from translator import Settings
from translator.comparison import usual_routes
from translator.evaluation.files.test_sets import read_test_set
from translator.evaluation.metrics import score_systems
from translator.evaluation.outputs import translate_all
from translator.evaluation.scoring import Setup
from translator.progress import silent
from translator.routing.routes import Step
from translator.service import for_model
from translator.translation.sentence import translate_bare

CONFIGS = Path(__file__).parents[1] / "assets" / "experiment"
LANGUAGES = ("cs", "de", "en", "es", "fr", "ru")
PAIRS = list(permutations(LANGUAGES, 2))
FOREIGN = [pair for pair in PAIRS if "en" not in pair]
SYSTEMS = {  # The first is what the others are tested against.
    "Complete, direct": ("complete", "direct"),
    "Complete, bridged": ("complete", "bridged"),
    "English-centric, direct": ("english-centric", "direct"),
    "English-centric, bridged": ("english-centric", "bridged"),
}
SINGLE = {("de", "fr"): "de-fr", ("cs", "ru"): "cs-ru", ("en", "de"): "bert-en-de"}


class Experiment:
    def __init__(self, corpora: Path, work: Path, news_every: int) -> None:
        self.work, self.news_every = work, news_every
        (work / "outputs").mkdir(parents=True, exist_ok=True)
        if not (work / "corpora").exists():
            (work / "corpora").symlink_to(corpora.resolve())
        self.tatoeba = read_test_set(corpora / "test" / "tatoeba-multiway.tsv", LANGUAGES).texts
        news = read_test_set(corpora / "test" / "newstest2013", LANGUAGES).texts
        self.news = {language: lines[::news_every] for language, lines in news.items()}
        self._open = cache(
            lambda name, beam: for_model(str(work / "models" / name), Settings(home=work, beam_size=beam))
        )

    def train(self) -> None:
        for config in sorted(CONFIGS.glob("*.json")):
            command = [sys.executable, "-m", "translator", "train", shutil.copy(config, self.work)]
            subprocess.run(command, check=True, stdout=sys.stderr)

    def on_tatoeba(self, model: str, route: str, source: str, target: str) -> list[str]:
        """As `translator evaluate` translates."""

        def translate() -> list[str]:
            translator, card = self._open(model, 4)
            routes = {route: Setup(card).routes(source, target)[route]}
            return translate_all(translator, self.tatoeba[source], (source, target), routes, silent)[route].texts

        return self._kept(f"tatoeba.{model}.{route}.{source}-{target}", translate)

    def on_news(self, model: str, route: str, source: str, target: str) -> list[str]:
        """Greedy, and without the text layer, whose repairs of these models' output on news would take hours."""

        def translate() -> list[str]:
            translator, card = self._open(model, 1)
            step = Step(card, *usual_routes()[route].legs(source, target)[-1])
            texts = self.news[source] if route == "direct" else self.on_news(model, "direct", source, "en")
            with translator._library.open(step) as loaded:
                fits = [text if loaded.tokenizer.count(text) < 500 else text[:450] for text in texts]
                beams = translator._shared.scheduler.finish(translate_bare(loaded, step, text) for text in fits)
            return [beam[0].text for beam in beams]

        return self._kept(f"news{self.news_every}.{model}.{route}.{source}-{target}", translate)

    def _kept(self, name: str, translate: Callable[[], list[str]]) -> list[str]:
        path = self.work / "outputs" / f"{name}.json"
        if not path.exists():
            print(name, file=sys.stderr)
            path.with_suffix(".partial").write_text(json.dumps(translate()))
            path.with_suffix(".partial").rename(path)
        return json.loads(path.read_text())


def score(translate: Callable, references: dict[str, list[str]], pair: tuple[str, str], *, with_single: bool) -> dict:
    existing = [name for name, route in usual_routes().items() if route.legs(*pair)]
    systems = {name: translate(*system, *pair) for name, system in SYSTEMS.items() if system[1] in existing}
    if with_single and pair in SINGLE:
        systems["One pair"] = translate(SINGLE[pair], "direct", *pair)
    return score_systems(systems, references[pair[1]], pair[1])


def print_table(columns: list[str], rows: list[list[str]]) -> None:
    for row in (columns, ["---", *["---:"] * (len(columns) - 1)], *rows):
        print(f"| {' | '.join(row)} |")
    print()


def print_results(experiment: Experiment) -> None:
    tatoeba = {pair: score(experiment.on_tatoeba, experiment.tatoeba, pair, with_single=True) for pair in PAIRS}
    news = {pair: score(experiment.on_news, experiment.news, pair, with_single=False) for pair in FOREIGN}

    def clear(name: str, sign: int) -> int:
        both = ((tatoeba[pair][name], tatoeba[pair]["Complete, direct"]) for pair in FOREIGN)
        return sum(own.chrf_p < 0.05 and sign * (own.chrf - base.chrf) > 0 for own, base in both)

    rows = [
        [
            name,
            *(
                f"{mean(getattr(t[p][name], m) for p in FOREIGN):.1f}"
                for t in (tatoeba, news)
                for m in ("chrf", "bleu")
            ),
            f"{clear(name, 1)} / {clear(name, -1)}" if index else "",
        ]
        for index, name in enumerate(SYSTEMS)
    ]
    print_table(["Mean of 20 pairs", "Tatoeba chrF", "BLEU", "News chrF", "BLEU", "Clearly better / worse"], rows)

    def cell(pair: tuple[str, str], name: str) -> str:
        if not (found := tatoeba[pair].get(name)):
            return ""
        marks = ["*" if p is not None and p < 0.05 else "" for p in (found.chrf_p, found.bleu_p)]
        return f"{found.chrf:.1f}{marks[0]} / {found.bleu:.1f}{marks[1]}".replace("*", r"\*")

    names = [*SYSTEMS, "One pair"]
    ordered = sorted(PAIRS, key=lambda pair: "en" in pair)
    print_table(["chrF / BLEU", *names], [["-".join(pair), *(cell(pair, name) for name in names)] for pair in ordered])

    records = {
        path.parent.name: json.loads(path.read_text()) for path in experiment.work.glob("models/*/training.json")
    }
    rows = [
        [
            name,
            f"{r['parameters'] / 1e6:.1f} M",
            f"{sum(r['pairs'].values()):,}",
            f"{r['steps']:,}",
            f"{r['target_tokens'] / 1e6:.1f} M",
        ]
        for name, r in sorted(records.items())
    ]
    print_table(["Model", "Parameters", "Examples", "Steps", "Target tokens"], rows)
    first = tatoeba[PAIRS[0]]["Complete, direct"]
    print(first.chrf_signature, first.bleu_signature, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--news-every", type=int, default=1, help="Take every Nth line of newstest2013.")
    options = parser.parse_args()
    experiment = Experiment(options.corpora, options.work.resolve(), options.news_every)
    experiment.train()
    print_results(experiment)
