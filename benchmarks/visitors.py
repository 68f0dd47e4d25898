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
from pathlib import Path

import httpx2
from workbench import WORK, find_models, german_and_french, spread


@dataclass(frozen=True)
class Reply:
    seconds: float  # Until both columns are whole, or the server has said that it is busy.
    is_busy: bool


class Server:
    def __init__(self) -> None:
        settings = {"HOME": WORK / "home", "MODELS": find_models(), "MODEL_SOURCE": "hub"}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "translator", "serve"],
            env={**os.environ, **{f"TRANSLATOR_{name}": str(value) for name, value in settings.items()}},
            stdout=subprocess.PIPE,
            text=True,
        )
        address = re.search(r"http://\S+", self.process.stdout.readline())[0]
        self._client = httpx2.Client(base_url=address, timeout=300, limits=httpx2.Limits(max_connections=None))
        events = self._client.get("config").json()["dependencies"]
        self._event = next(event["id"] for event in events if event["api_name"] == "translate")

    def press(self, text: str) -> Iterator[str]:
        """What a new visitor is sent."""
        session, press = {"session_hash": uuid.uuid4().hex}, json.dumps({"number": 1, "is_typed": False})
        given = {"data": [text, "auto", "fr", False, press, None], "fn_index": self._event, **session}
        self._client.post("gradio_api/queue/join", json=given).raise_for_status()
        with self._client.stream("GET", "gradio_api/queue/data", params=session) as stream:
            yield from stream.iter_lines()

    def translate(self, text: str) -> Reply:
        started, reply = time.perf_counter(), None
        for message in self.press(text):
            if not reply and ("Copy link" in message or "server is busy" in message):
                reply = Reply(time.perf_counter() - started, "server is busy" in message)
        assert reply, "The server gave no translation."
        return reply

    def memory(self) -> str:
        status, maps = (Path(f"/proc/{self.process.pid}/{name}").read_text() for name in ("status", "maps"))
        peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6
        return f"{peak:,.0f} MB at its peak, {'with' if 'libtorch' in maps else 'without'} torch"


def milliseconds(replies: list[Reply]) -> str:
    times = [1000 * reply.seconds for reply in replies]
    return f"{spread(times, ',.0f')} ms, at worst {max(times):,.0f}"


def measure(server: Server) -> None:
    chance, german = random.Random(0), list(german_and_french("tatoeba"))
    chance.shuffle(german)
    server.translate("Guten Morgen, wie geht es dir heute?")
    print("Alone:", milliseconds([server.translate(german.pop()) for _ in range(30)]))

    started = time.perf_counter()
    with ThreadPoolExecutor(16) as visitors:
        replies = list(visitors.map(server.translate, [german.pop() for _ in range(128)]))
    rate, busy = len(replies) / (time.perf_counter() - started), sum(reply.is_busy for reply in replies)
    print(f"16 at once: {milliseconds(replies)}; {rate:.1f} sentences a second, {busy} refused")

    singles = [german.pop() for _ in range(30)]
    distinct = (f"{chance.choice(('Tom', 'Maria'))} sagt: {a[:-1]}, {b}" for a in german for b in german[:1])
    with ThreadPoolExecutor(1) as other:
        document, replies = other.submit(server.translate, "\n\n".join(distinct)), []
        while singles and not document.done():
            time.sleep(chance.uniform(0.3, 0.6))
            replies.append(server.translate(singles.pop()))
    print(f"Beside a long document: {milliseconds(replies[:-1])}, in {len(replies) - 1} sentences")
    print(f"The document, of {len(german)} sentences: {document.result().seconds:.1f} s")

    with ThreadPoolExecutor(200) as visitors:
        replies = list(visitors.map(server.translate, german[:200]))
    refused = [reply for reply in replies if reply.is_busy]
    print(
        f"200 at once: {len(refused)} are told that it is busy" + (f", in {milliseconds(refused)}" if refused else "")
    )
    print("The others:", milliseconds([reply for reply in replies if not reply.is_busy]))
    server.translate("\n\n".join(list(german_and_french("ntrex"))[:40]))
    print("Memory, after 40 sentences of news too:", server.memory())


if __name__ == "__main__":
    running = Server()
    try:
        measure(running)
    finally:
        running.process.terminate()
