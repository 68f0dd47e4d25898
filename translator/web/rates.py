"""Counts calls against rate limits: in this process, or in Redis for all replicas together."""

import hashlib
import logging
import math
import time

from limits import RateLimitItem
from limits.errors import ConfigurationError, StorageError
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import MovingWindowRateLimiter

from translator.errors import InputError
from translator.settings import Settings

_PATIENCE_SECONDS, _PAUSE_SECONDS = 0.5, 10  # Callers wait for Redis, so one that fails is left alone for a while.


class Rates:
    """While Redis is away, each replica counts for itself: nobody is refused for that, and nobody goes unlimited."""

    def __init__(self, settings: Settings) -> None:
        self._own = MovingWindowRateLimiter(MemoryStorage())
        self._shared = settings.redis_url and MovingWindowRateLimiter(_redis(settings.redis_url.get_secret_value()))
        self._next_try = 0.0

    @property
    def is_shared(self) -> bool:
        return bool(self._shared) and time.monotonic() >= self._next_try

    def count(self, limit: RateLimitItem, kind: str, who: str, cost: int) -> int:
        """The seconds to wait, or 0 if it is within the limit."""
        keys = kind, hashlib.sha256(who.encode()).hexdigest()[:32]  # It may be a rater's token.
        if self._shared and self.is_shared:
            try:
                return _count(self._shared, limit, keys, cost)
            except StorageError as error:
                self._next_try = time.monotonic() + _PAUSE_SECONDS
                message = "Redis does not answer, so this server counts the limits for itself: %s"
                logging.getLogger(__name__).warning(message, error.storage_error)
        return _count(self._own, limit, keys, cost)


def _count(limiter: MovingWindowRateLimiter, limit: RateLimitItem, keys: tuple[str, str], cost: int) -> int:
    if limiter.hit(limit, *keys, cost=cost):
        return 0
    if cost > 1:  # The oldest count alone may not free enough.
        return limit.get_expiry()
    return max(1, math.ceil(limiter.get_window_stats(limit, *keys).reset_time - time.time()))


def _redis(address: str) -> RedisStorage:
    patience = {"socket_timeout": _PATIENCE_SECONDS, "socket_connect_timeout": _PATIENCE_SECONDS}
    try:
        return RedisStorage(address, key_prefix="translator", wrap_exceptions=True, **patience)  # type: ignore[arg-type]
    except ConfigurationError:
        raise InputError("TRANSLATOR_REDIS_URL needs redis. Install the extra: `pip install '.[redis]'`.") from None
    except ValueError:
        raise InputError("TRANSLATOR_REDIS_URL must look like redis://:password@host:6379/0.") from None
