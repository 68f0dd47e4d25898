"""Scripted raters and visitors, who send what the pages send. Each has a loopback address of their own."""

import asyncio
import json
import secrets
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import httpx2

_RETRY_SECONDS, _GIVING_UP_SECONDS = 0.5, 120


def client_of(number: int, address: str) -> httpx2.AsyncClient:
    transport = httpx2.AsyncHTTPTransport(local_address=f"127.0.{1 + number // 250}.{1 + number % 250}", verify=False)
    return httpx2.AsyncClient(base_url=address, transport=transport, timeout=120)


def create_study(address: str, key: str, name: str, sentences: int, per_rater: int) -> str:
    """As the owner does, from a file with two systems' outputs. Returns the raters' link."""
    rows = "".join(f"Das ist Satz {n}.\tVoici la phrase {n}.\tC'est la phrase numéro {n}.\n" for n in range(sentences))
    form = {"name": name, "source": "de", "target": "fr", "system": ["one", "two"], "per_rater": per_rater}
    with httpx2.Client(base_url=f"{address}studies/", headers={"Authorization": f"Bearer {key}"}, timeout=60) as owner:
        files = {"file": ("study.tsv", f"source\tone\ttwo\n{rows}".encode())}
        job = owner.post("create", data=form, files=files).raise_for_status().json()["go"]
        while "data-poll" in (page := owner.get("view", params=job).raise_for_status().text):
            time.sleep(0.2)
    return address + page.partition('data-address="../')[2].partition('"')[0]


@dataclass
class Raters:
    """When a call fails they send it again, as the page asks them to."""

    link: str
    on_vote: Callable[[int], None] = lambda _: None  # With the number acknowledged so far.
    acknowledged: dict[str, str] = field(default_factory=dict)  # Each vote's choice, by its comment.
    waits: list[float] = field(default_factory=list)
    sent_again: int = 0
    finished: int = 0

    async def rate(self, count: int) -> None:
        await asyncio.gather(*map(self._rate, range(count)))

    async def _rate(self, number: int) -> None:
        async with client_of(number, f"{self.link}/") as client:
            joined = await self._call(client, "join", {"name": f"rater {number}"})
            client.headers["Authorization"] = f"Bearer {joined['token']}"
            standing = await self._call(client, "standing", {})
            while task := standing["task"]:
                choice, comment, started = secrets.choice("ab"), f"{number}/{task['number']}", time.perf_counter()
                answer = {"number": task["number"], "choice": choice, "comment": comment}
                standing = await self._call(client, "vote", answer)
                if comment in self.acknowledged or standing["was_answered"]:
                    raise AssertionError(f"Rater {number} was given task {task['number']} twice.")
                self.waits.append(time.perf_counter() - started)
                self.acknowledged[comment] = choice
                self.on_vote(len(self.acknowledged))
            self.finished += 1

    async def _call(self, client: httpx2.AsyncClient, action: str, body: dict) -> dict:
        deadline = time.monotonic() + _GIVING_UP_SECONDS
        while (reply := await client.post(action, json=body)).status_code > 500 and time.monotonic() < deadline:
            self.sent_again += 1
            await asyncio.sleep(_RETRY_SECONDS)
        return reply.raise_for_status().json()


async def by_api(client: httpx2.AsyncClient, text: str, _: int) -> None:
    (await client.post("translate", json={"q": text, "source": "en", "target": "de"})).raise_for_status()


async def by_page(client: httpx2.AsyncClient, text: str, event: int) -> None:
    """`event` is Gradio's number for translating."""
    visit, session = {"number": 1, "text": text, "source": "en", "target": "de"}, {"session_hash": secrets.token_hex(8)}
    asked = {"data": [], "event_data": {"visit": visit}, "fn_index": event, **session}
    (await client.post("gradio_api/queue/join", json=asked)).raise_for_status()
    if "Copy link" not in (views := (await client.get("gradio_api/queue/data", params=session)).text):
        raise AssertionError(f"The page gave no translation: {views[:500]}")


async def translations_a_second(
    address: str, translate: Callable, texts: Iterator[str], visitors: int, seconds: float
) -> float:
    """Each visitor sends the next text as soon as the last is done. Only the time when all are at it counts."""
    ends: list[float] = []

    async def visit(number: int) -> None:
        async with client_of(number, address) as client:
            while time.perf_counter() < last:
                await translate(client, next(texts), event)
                ends.append(time.perf_counter())

    events = json.loads(httpx2.get(f"{address}config", timeout=60).content)["dependencies"]
    event = next(each["id"] for each in events if each["api_name"] == "translate")
    last = (first := time.perf_counter() + seconds / 4) + seconds
    await asyncio.gather(*map(visit, range(visitors)))
    return sum(first < end <= last for end in ends) / seconds
