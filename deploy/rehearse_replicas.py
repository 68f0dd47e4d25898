"""Two replicas behind nginx, with PostgreSQL and Redis, all on loopback. It exits with 1 if a promise is broken.

    python -m deploy.rehearse_replicas

It needs Linux, two cores, the development environment, and the programs nginx, postgres and redis-server.
"""

import asyncio
import os
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles

import httpx2
import typer

from deploy import crowd
from deploy.services import MissingProgramError, Nginx, Postgres, Redis, Replica
from translator.evaluation.storage.database import Database
from translator.evaluation.studies.store import StudyStore

MODEL = "google-t5/t5-small"
_PER_RATER, _VOTES_A_COMPARISON, _LEAST_GAIN = 20, 4, 1.7
_VISITORS_A_REPLICA = 12


class Site(ExitStack):
    def __init__(self, postgres: Postgres, cores: Sequence[int | None], **variables: object) -> None:
        """A replica for each core."""
        super().__init__()
        self.postgres, self.url = postgres, postgres.create(f"site_{time.time_ns()}")
        try:
            self.redis = self.enter_context(Redis())
            shared = {"TRANSLATOR_DATABASE_URL": self.url, "TRANSLATOR_REDIS_URL": self.redis.url}
            self.replicas = [Replica({**shared, "TRANSLATOR_CORES": 1, **variables}, core) for core in cores]
            for replica in self.replicas:
                replica.launch()
                self.push(replica)
            for replica in self.replicas:
                replica.wait()
            self.nginx = self.enter_context(Nginx([replica.port for replica in self.replicas]))
            self.address = self.nginx.address
            self.store = StudyStore(Database(self.url))
            self.callback(self.store.database.close)
            self.key = self.store.database.secret("owner")
        except BaseException:
            self.close()
            raise


def rate(site: Site, name: str, count: int, per_rater: int, *, with_faults: bool) -> list[str]:
    """Returns the promises that were broken."""
    sentences, faults = count * per_rater // _VOTES_A_COMPARISON, []

    def restart_postgres() -> None:
        site.postgres.stop()
        site.postgres.start()

    def on_vote(so_far: int) -> None:
        if with_faults and so_far == count * per_rater // 3:
            site.replicas[0].stop(signal.SIGKILL)
        if with_faults and so_far == 2 * count * per_rater // 3:
            faults.append(threading.Thread(target=restart_postgres))
            faults[0].start()

    raters = crowd.Raters(crowd.create_study(site.address, site.key, name, sentences, per_rater), on_vote)
    started = time.perf_counter()
    asyncio.run(raters.rate(count))
    seconds = time.perf_counter() - started
    for fault in faults:
        fault.join()
    votes = site.store.load(name).votes
    stored = Counter((vote.comment, vote.choice) for vote in votes)
    lost, extra = (given := Counter(raters.acknowledged.items())) - stored, stored - given
    coverage = Counter(vote.item for vote in votes if vote.kind == "first")
    fewest, most = min(coverage.values()) * (len(coverage) == sentences), max(coverage.values())
    print(
        f"{name}: {raters.finished} of {count} raters finished. {len(raters.acknowledged):,} votes acknowledged, "
        f"{lost.total()} lost, {extra.total()} doubled. Each comparison has {fewest} to {most} raters.\n"
        f"  {len(votes) / seconds:.0f} votes a second. A vote took {median(raters.waits):.2f} s, "
        f"{quantiles(raters.waits, n=100)[-1]:.2f} s at the 99th percentile and {max(raters.waits):.2f} s at worst. "
        f"Raters had to send {raters.sent_again} calls again.",
        flush=True,
    )
    promises = {
        "no acknowledged vote is lost": not lost,
        "no vote is doubled": not extra,
        "coverage is even": max(most - _VOTES_A_COMPARISON, _VOTES_A_COMPARISON - fewest) <= 1,
        "every rater finishes": raters.finished == count,
    }
    return [promise for promise, is_kept in promises.items() if not is_kept]


def translate(site: Site, rounds: int, seconds: float) -> list[str]:
    """One replica and two take turns, so that a slow minute of the machine falls on both."""
    for replica in site.replicas:
        asked = {"q": "Good morning.", "source": "en", "target": "de"}
        reply = httpx2.post(f"{replica.address}compare", json=asked, timeout=900).raise_for_status()
    print(f"Translating news with {reply.json()['direct']['steps'][0]['model']}, a sentence at a time:", flush=True)
    broken = []
    with Nginx([site.replicas[0].port]) as alone:
        for name, way in (("API", crowd.by_api), ("page", crowd.by_page)):
            rates = [
                [
                    asyncio.run(
                        crowd.translations_a_second(address, way, _news(turn), _VISITORS_A_REPLICA * n, seconds)
                    )
                    for n, address in ((1, alone.address), (2, site.address))
                ]
                for turn in range(rounds)
            ]
            gains = [two / one for one, two in rates]
            one, two = map(median, zip(*rates, strict=True))
            print(
                f"  {name}: {one:.1f} a second on one replica, {two:.1f} on two: "
                f"{median(gains):.2f} times ({min(gains):.2f} to {max(gains):.2f}).",
                flush=True,
            )
            broken += [f"two replicas do {_LEAST_GAIN} times as much by the {name}"] * (median(gains) < _LEAST_GAIN)
    return broken


def _news(seed: int) -> Iterator[str]:
    """Of like length, so that a turn's rate does not depend on how far it gets."""
    header, *rows = (Path(__file__).parents[1] / "benchmarks/data/news.tsv").read_text(encoding="utf-8").splitlines()
    texts = [text for row in rows if 15 <= len((text := row.split("\t")[header.split("\t").index("en")]).split()) <= 25]
    return cycle(random.Random(seed).sample(texts, len(texts)))


def main(raters: int = 200, rounds: int = 3, seconds: float = 16) -> None:
    """With --rounds 0, nothing is translated."""
    if len(cores := sorted(os.sched_getaffinity(0))[:2]) < 2:
        sys.exit("The rehearsal needs two cores.")
    for name in [name for name in os.environ if name.startswith("TRANSLATOR_")]:
        del os.environ[name]
    try:
        with (
            tempfile.TemporaryDirectory() as home,
            Postgres() as postgres,
            Site(postgres, cores, TRANSLATOR_HOME=home, TRANSLATOR_DEFAULT_MODELS=MODEL) as site,
        ):
            broken = translate(site, rounds, seconds) if rounds else []
            broken += rate(site, "Undisturbed", raters, _PER_RATER, with_faults=False)
            broken += rate(site, "With a replica killed and the database crashed", raters, _PER_RATER, with_faults=True)
    except MissingProgramError as error:
        sys.exit(f"{error}. On Debian: apt-get install nginx-light postgresql redis-server")
    sys.exit(f"Not so: {'; '.join(broken)}." if broken else 0)


if __name__ == "__main__":
    typer.run(main)
