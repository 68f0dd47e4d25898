"""How much visitors may ask. By default, rates are limited only where other machines can reach the server."""

import ipaddress
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import gradio as gr
from limits import RateLimitItem, RateLimitItemPerHour, RateLimitItemPerMinute
from starlette.requests import HTTPConnection

from translator.errors import TooFastError
from translator.settings import Settings
from translator.web.admission import Admission, Places
from translator.web.rates import Rates

CHARACTERS_A_TRANSLATION = 1_000  # For the rate limit.
_RATERS_AT_AN_ADDRESS, _GLANCES_A_TRANSLATION = 10, 2
_OF_PROXIES = ("x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "forwarded", "via")
_INTERNAL = [
    ipaddress.ip_network(block)
    for block in ("10.0.0.0/8", "100.64.0.0/10", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7")
]


class Limits:
    def __init__(self, settings: Settings, *, is_public: bool) -> None:
        self.is_on = settings.rate_limits == "on" or (settings.rate_limits == "auto" and is_public)
        self._awaits_proxy = settings.rate_limits == "auto"
        self.admission, self._on_space = Admission(), settings.on_space
        self._files, self._transfers = Places(4, 2), Places(16, 4)
        self.rates = Rates(settings)
        self._translations = RateLimitItemPerMinute(settings.translations_a_minute)
        self._glances = RateLimitItemPerMinute(_GLANCES_A_TRANSLATION * settings.translations_a_minute)
        self._votes = RateLimitItemPerMinute(settings.votes_a_minute)
        self._ratings = RateLimitItemPerMinute(_RATERS_AT_AN_ADDRESS * settings.votes_a_minute)
        self._downloads = RateLimitItemPerHour(settings.downloads_an_hour)

    def visitor(self, request: HTTPConnection | gr.Request) -> str:
        """Their address. A Space's proxies add it to whatever the visitor claims, so the last outer one counts."""
        # Whatever came through a proxy on this machine came from outside, and so will more.
        self.is_on |= self._awaits_proxy and _has_passed_a_proxy(request)
        peer = request.client.host if request.client else ""
        forwarded = request.headers.get("x-forwarded-for", "").split(",") if self._on_space else []
        addresses = list(filter(None, map(_parse, [*reversed(forwarded), peer])))
        outside = (address for address in addresses if not _is_internal(address))
        address = next(outside, next(iter(addresses), None))
        if isinstance(address, ipaddress.IPv6Address):  # One household has a whole /64.
            return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))
        return str(address or peer)

    def limited(self, visitor: str) -> str | None:
        """None where visitors have no limits of their own."""
        return visitor if self.is_on else None

    @contextmanager
    def translation(self, visitor: str, characters: int = 0, count: int = 1) -> Iterator[None]:
        """Counts it, and holds a place for it among the server's work."""
        cost = min(count, self._translations.amount)
        with self.admission.place(characters, self.limited(visitor)):
            self._count(self._translations, "translations", visitor, "You are asking for translations too fast.", cost)
            yield

    @contextmanager
    def file(self, visitor: str) -> Iterator[Callable[[int], None]]:
        """Holds a place for a file's translation. What it gives counts the characters, once they are known."""

        def count(characters: int) -> None:
            # At most half a minute's allowance, or whoever had just typed a word could send no long file.
            cost = min(math.ceil(characters / CHARACTERS_A_TRANSLATION), self._translations.amount // 2)
            self._count(self._translations, "translations", visitor, "You are sending files too fast.", max(1, cost))

        with self._files.take(self.limited(visitor)):
            yield count

    @contextmanager
    def transfer(self, visitor: str) -> Iterator[None]:
        """An upload, or the writing of a download."""
        with self._transfers.take(self.limited(visitor)):
            self._count(self._translations, "translations", visitor, "You are sending or fetching files too fast.")
            yield

    @contextmanager
    def glance(self, visitor: str) -> Iterator[None]:
        """A look at one sentence. Moving the mouse down a page makes many, so they are counted apart."""
        with self.admission.place(0, self.limited(visitor)):
            self._count(self._glances, "glances", visitor, "You are looking at sentences too fast.")
            yield

    def vote(self, visitor: str) -> None:
        self._count(self._votes, "votes", visitor, "That came too fast, and was not stored.")

    def rating(self, visitor: str) -> None:
        """Any call of a rater's page. A whole class may share one address."""
        self._count(self._ratings, "ratings", visitor, "Too much has come from your address, and this was not stored.")

    def download(self) -> None:
        """For all visitors together, since it is the server's disk and line that they share."""
        self._count(self._downloads, "downloads", "", "This server has downloaded many new models of late.")

    def _count(self, limit: RateLimitItem, kind: str, visitor: str, refusal: str, cost: int = 1) -> None:
        if self.is_on and (seconds := self.rates.count(limit, kind, visitor, cost)):
            wait = f"{seconds} s" if seconds < 120 else f"{math.ceil(seconds / 60)} minutes"
            raise TooFastError(f"{refusal} Try again in {wait}.", seconds)


def is_loopback(host: str) -> bool:
    address = _parse(host.strip("[]"))
    return address.is_loopback if address else host == "localhost"


def comes_from_inside(request: HTTPConnection) -> bool:
    """Straight from this machine or its private network."""
    address = _parse(request.client.host if request.client else "")
    return bool(address and _is_internal(address)) and not _has_passed_a_proxy(request)


def _has_passed_a_proxy(request: HTTPConnection | gr.Request) -> bool:
    """Left to itself, nginx sets no such header. But it speaks HTTP/1.0, which no browser does."""
    plain = request.request if isinstance(request, gr.Request) else request
    is_old = plain is not None and plain.scope.get("http_version") == "1.0"
    return is_old or any(header in request.headers for header in _OF_PROXIES)


def _is_internal(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> bool:
    return address.is_loopback or any(address in network for network in _INTERNAL)


def _parse(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(text.strip())
    return None
