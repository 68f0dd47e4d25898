"""The Hugging Face hub: whether it gives a model, and what to tell a person when it does not."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

import httpx2
import huggingface_hub
from huggingface_hub import errors as hub_errors

from translator.errors import DownloadError, ModelError, NotOnHubError, RefusedError
from translator.models.checkpoint import CONFIG
from translator.models.families import family_of
from translator.routing.cards import short_name

# A failure is remembered this many times as long as it took, so little time goes to waiting for a dead hub.
_MEMORY_FACTOR = 10
_REFUSAL_SECONDS = 600  # Or each text would ask again about every model that is ranked above the one that serves.
_WHOLE_HUB = ""
HUB_FAILURES = (OSError, httpx2.HTTPError)


class Hub:
    def __init__(self, timeout: float, *, on_space: bool = False) -> None:
        self._timeout = timeout
        # A Space preloads models there, whatever HF_HOME says.
        self._caches = [None, Path.home() / ".cache/huggingface/hub"] if on_space else [None]
        self._failures: dict[str, tuple[float, DownloadError]] = {}

    def obstacle(self, model_id: str) -> DownloadError | None:
        """Why the hub does not give this model's `config.json` within the timeout, or None if it does."""
        started = time.monotonic()
        for scope in (_WHOLE_HUB, model_id):
            until, remembered = self._failures.get(scope, (0, None))
            if started < until:
                return remembered
        try:
            _within(self._timeout, lambda: file_metadata(model_id, CONFIG, None, self._timeout))
        except HUB_FAILURES as error:
            failure, now = explain(model_id, error), time.monotonic()
            scope = model_id if status_of(error) else _WHOLE_HUB
            seconds = _REFUSAL_SECONDS if isinstance(failure, RefusedError) else _MEMORY_FACTOR * (now - started)
            self._failures[scope] = (now + seconds, failure)
            return failure
        return None

    def remember(self, model_id: str, refusal: RefusedError) -> None:
        """A hub can give a model's small files, and refuse its weights."""
        self._failures[model_id] = (time.monotonic() + _REFUSAL_SECONDS, type(refusal)(str(refusal)))

    def cached_checkpoint(self, model_id: str) -> Path | None:
        """The model in the user's Hugging Face cache, if all of it is there. That cache is only ever read."""
        for cache in self._caches:
            config = huggingface_hub.try_to_load_from_cache(model_id, CONFIG, cache)
            with suppress(ModelError):
                if isinstance(config, str) and not family_of(folder := Path(config).parent).missing_files(folder):
                    return folder
        return None


def file_metadata(model_id: str, name: str, revision: str | None, timeout: float) -> huggingface_hub.HfFileMetadata:
    # Unlike a download, this call does not sleep through retries.
    url = huggingface_hub.hf_hub_url(model_id, name, revision=revision)
    metadata = huggingface_hub.get_hf_file_metadata(url, timeout=timeout)
    if not metadata.commit_hash:
        raise ConnectionError("something else answers at its address, such as a network's login page")
    return metadata


def _within(seconds: float, call: Callable[[], object]) -> None:
    """An HTTP timeout covers neither name look-ups nor redirects, so wait for a thread instead."""
    outcome: Future[object] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    outcome.result(seconds)


def status_of(error: BaseException | None) -> int | None:
    """huggingface_hub wraps most refusals, with the response on the cause."""
    while error:
        if (response := getattr(error, "response", None)) is not None:
            return int(response.status_code)
        error = error.__cause__
    return None


def explain(model_id: str, error: BaseException) -> DownloadError:
    name, status = short_name(model_id), status_of(error)
    by_hand = f"put the model's files in a folder {model_id.rpartition('/')[2]} under TRANSLATOR_MODELS"
    if status == 404 or type(error) is hub_errors.RepositoryNotFoundError:
        return NotOnHubError(f"The Hugging Face hub does not have {name}. Choose another model, or {by_hand}.")
    if status in (401, 403):
        return RefusedError(
            f"The Hugging Face hub refused {name} (HTTP {status}). Check your proxy and HF_TOKEN, or {by_hand}."
        )
    if status:
        return DownloadError(f"The Hugging Face hub is busy or failing (HTTP {status} for {name}). Try again later.")
    if isinstance(error, hub_errors.OfflineModeIsEnabled):
        return DownloadError(f"HF_HUB_OFFLINE forbids downloads. Unset it, or {by_hand}.")
    if isinstance(error, TimeoutError | httpx2.TimeoutException):
        return DownloadError(
            "The Hugging Face hub did not answer in time. Check the connection, or raise TRANSLATOR_HUB_TIMEOUT."
        )
    cause = str(error.__cause__ or error).partition("\n")[0]
    return DownloadError(f"The Hugging Face hub cannot be reached ({cause}). Check the connection, or {by_hand}.")
