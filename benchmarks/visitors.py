"""The real server under load, through the requests that the page sends.

    python benchmarks/visitors.py

It reports one visitor alone, 16 at once, one beside another's long document, a flood, and the server's memory.
"""

import json
import os
import random
import re
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from urllib.request import Request, urlopen

from workbench import WORK, everyday_german, news, require_models, spread


@dataclass(frozen=True)
class Reply:
    seconds: float  # Until both columns are whole, or the server has said that it is busy.
    is_busy: bool


class Server:
    def __init__(self) -> None:
        settings = {"HOME": WORK / "home", "MODELS": require_models(), "MODEL_SOURCE": "hub"}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "translator", "serve"],
            env={**os.environ, **{f"TRANSLATOR_{name}": str(value) for name, value in settings.items()}},
            stdout=subprocess.PIPE,
            text=True,
        )
        self._address = re.search(r"http://\S+", self.process.stdout.readline())[0]
        with urlopen(f"{self._address}config") as reply:
            events = json.load(reply)["dependencies"]
        self._events = {event["api_name"]: event["id"] for event in events}

    def call(self, session: str, event: str, details: object) -> Iterator[str]:
        given = {"data": [], "event_data": details, "fn_index": self._events[event], "session_hash": session}
        queue = f"{self._address}gradio_api/queue"
        urlopen(Request(f"{queue}/join", json.dumps(given).encode(), {"Content-Type": "application/json"})).close()
        with urlopen(f"{queue}/data?session_hash={session}") as stream:
            yield from map(bytes.decode, stream)

    def memory(self) -> str:
        status, maps = (Path(f"/proc/{self.process.pid}/{name}").read_text() for name in ("status", "maps"))
        peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6
        return f"{peak:,.0f} MB at its peak, {'with' if 'libtorch' in maps else 'without'} torch"


class Visitor:
    """One who has the page open."""

    def __init__(self, server: Server) -> None:
        self._server, self._session, self._presses = server, uuid.uuid4().hex, count(1)

    def translate(self, text: str) -> Reply:
        visit = {"number": next(self._presses), "text": text}
        started, reply = time.perf_counter(), None
        for message in self._server.call(self._session, "translate", {"visit": visit}):
            if not reply and ("Copy link" in message or "server is busy" in message):
                reply = Reply(time.perf_counter() - started, "server is busy" in message)
        assert reply, "The server gave no translation."
        return reply


def milliseconds(replies: list[Reply]) -> str:
    times = [1000 * reply.seconds for reply in replies]
    return f"{spread(times, ',.0f')} ms, at worst {max(times):,.0f}"


def at_once(visitors: list[Visitor], texts: list[list[str]]) -> list[Reply]:
    """Each sends their next text as soon as the last is done."""
    with ThreadPoolExecutor(len(visitors)) as threads:
        replies = threads.map(lambda visitor, own: list(map(visitor.translate, own)), visitors, texts)
        return [reply for own in replies for reply in own]


def measure(server: Server) -> None:
    chance, german = random.Random(0), everyday_german()
    chance.shuffle(german)
    visitors = [Visitor(server) for _ in range(64)]
    first, second = visitors[:2]
    first.translate("Guten Morgen, wie geht es dir heute?")
    print("Alone:", milliseconds([first.translate(german.pop()) for _ in range(30)]))

    started = time.perf_counter()
    replies = at_once(visitors[:16], [[german.pop() for _ in range(8)] for _ in range(16)])
    rate, busy = len(replies) / (time.perf_counter() - started), sum(reply.is_busy for reply in replies)
    print(f"16 at once: {milliseconds(replies)}; {rate:.1f} sentences a second, {busy} refused")

    replies = at_once(visitors, [[german.pop()] for _ in visitors])
    for name, some in (
        ("served", [r for r in replies if not r.is_busy]),
        ("refused", [r for r in replies if r.is_busy]),
    ):
        print(f"{len(visitors)} at once: {len(some)} {name}" + (f", in {milliseconds(some)}" if some else ""))

    singles = [german.pop() for _ in range(30)]
    with ThreadPoolExecutor(1) as other:
        text = "\n\n".join(f"{name}: {sentence}" for name in ("Tom", "Maria") for sentence in german)
        document, replies = other.submit(second.translate, text), []
        while singles and not document.done():
            time.sleep(chance.uniform(0.3, 0.6))
            replies.append(first.translate(singles.pop()))
    print(f"Beside a long document: {milliseconds(replies[:-1])}, in {len(replies) - 1} sentences")

    first.translate("\n\n".join(news("de")[:40]))
    print("Memory, after 40 sentences of news too:", server.memory())


if __name__ == "__main__":
    running = Server()
    try:
        measure(running)
    finally:
        running.process.terminate()
