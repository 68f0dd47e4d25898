"""The Hugging Face hub: whether it gives a model, and downloading the few files that are needed."""

import errno
import io
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub
from huggingface_hub import errors as hub_errors
from tqdm import tqdm

from translator.errors import DownloadError, ModelError, NotOnHubError, RefusedError, UnsuitableModelError
from translator.models.checkpoint import CONFIG, TOKENIZER_CONFIG, WEIGHT_FILES, weight_files
from translator.models.disk import require_space
from translator.models.families import family_of
from translator.models.families.family import Family
from translator.progress import Progress, Report, silent
from translator.routing.cards import short_name
from translator.spaces import is_on_a_space

# A failure is remembered this many times as long as it took, so little time goes to waiting for a dead hub.
_MEMORY_FACTOR = 10
_REFUSAL_SECONDS = 600  # Or each text would ask again about every model that is ranked above the one that serves.
_WHOLE_HUB = ""
_METADATA_TIMEOUT = 15
_HUB_FAILURES = (OSError, httpx2.HTTPError)


class Hub:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._failures: dict[str, tuple[float, DownloadError]] = {}

    def obstacle(self, model_id: str) -> DownloadError | None:
        """Why the hub does not give this model's `config.json` within the timeout, or None if it does."""
        started = time.monotonic()
        for scope in (_WHOLE_HUB, model_id):
            until, remembered = self._failures.get(scope, (0, None))
            if started < until:
                return remembered
        try:
            _within(self._timeout, lambda: _metadata(model_id, CONFIG, None, self._timeout))
        except _HUB_FAILURES as error:
            failure, now = _explain(model_id, error), time.monotonic()
            scope = model_id if _status(error) else _WHOLE_HUB
            seconds = _REFUSAL_SECONDS if isinstance(failure, RefusedError) else _MEMORY_FACTOR * (now - started)
            self._failures[scope] = (now + seconds, failure)
            return failure
        return None

    def remember(self, model_id: str, refusal: RefusedError) -> None:
        """A hub can give a model's small files, and refuse its weights."""
        self._failures[model_id] = (time.monotonic() + _REFUSAL_SECONDS, type(refusal)(str(refusal)))


def cached_checkpoint(model_id: str) -> Path | None:
    """The model in the user's Hugging Face cache, if all of it is there. That cache is only ever read."""
    preloaded = [Path.home() / ".cache/huggingface/hub"] if is_on_a_space() else []  # Whatever HF_HOME says.
    for cache in (None, *preloaded):
        config = huggingface_hub.try_to_load_from_cache(model_id, CONFIG, cache)
        with suppress(ModelError):
            if isinstance(config, str) and not family_of(folder := Path(config).parent).missing_files(folder):
                return folder
    return None


def download(model_id: str, family: Family, folder: Path, report: Report, inspect: Callable[[Path], None]) -> None:
    """Fetch a checkpoint into `folder`. `inspect` sees the small files, and can refuse before the weights come."""
    report(Progress(f"Downloading {short_name(model_id)}"))
    with _explained(model_id):
        files = _Files(model_id, folder, report)
        small = [*files.require(family.required_files()), *filter(files.has, [TOKENIZER_CONFIG])]
        weights = files.require([next(filter(files.has, WEIGHT_FILES), WEIGHT_FILES[0])])
        files.fetch(small)
        inspect(folder)
        files.fetch(weights)
        files.fetch(files.require(weight_files(folder)[1:]))


def download_small_files(model_id: str, folder: Path) -> None:
    """Those that tell a model's family and its languages."""
    with _explained(model_id):
        files = _Files(model_id, folder, silent)
        files.fetch([*files.require([CONFIG]), *filter(files.has, [TOKENIZER_CONFIG])])
        files.fetch(files.require(family_of(folder).tokenizer_files))


class _Files:
    """The files of one revision."""

    def __init__(self, model_id: str, folder: Path, report: Report) -> None:
        self._model_id, self._folder, self._report = model_id, folder, report
        self._revision: str | None = None
        self._sizes: dict[str, int] = {}
        self._done = 0

    def has(self, name: str) -> bool:
        try:
            if name not in self._sizes:
                metadata = _metadata(self._model_id, name, self._revision, _METADATA_TIMEOUT)
                self._revision, self._sizes[name] = self._revision or metadata.commit_hash, metadata.size or 0
        except hub_errors.HfHubHTTPError as error:
            if _status(error) != 404 or name == CONFIG:
                raise
        return name in self._sizes

    def require(self, names: Sequence[str]) -> Sequence[str]:
        if missing := next((name for name in names if not self.has(name)), None):
            raise UnsuitableModelError(f"it has no {missing} on the hub")
        return names

    def fetch(self, names: Sequence[str]) -> None:
        total, label = sum(self._sizes.values()), f"Downloading {short_name(self._model_id)}"
        require_space(self._folder, total * 3 // 2 - self._done)  # The converted copy lies beside it for a moment.
        for name in names:
            meter = _meter(self._report, label, self._done, self._sizes[name], total)
            huggingface_hub.hf_hub_download(
                self._model_id, name, revision=self._revision, local_dir=self._folder, tqdm_class=meter
            )
            self._done += self._sizes[name]


@contextmanager
def _explained(model_id: str) -> Iterator[None]:
    try:
        yield
    except _HUB_FAILURES as error:
        if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError | TimeoutError):
            raise  # The disk's fault, not the hub's.
        raise _explain(model_id, error) from error
    except RuntimeError as error:  # How Xet storage reports its failures, the disk's among them.
        if os.strerror(errno.ENOSPC) in str(error):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
        cause = str(error).partition("\n")[0]
        raise DownloadError(
            f"The download of {short_name(model_id)} failed ({cause}). Try again, or set HF_HUB_DISABLE_XET=1."
        ) from error


def _metadata(model_id: str, name: str, revision: str | None, timeout: float) -> huggingface_hub.HfFileMetadata:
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


def _meter(report: Report, label: str, before: int, size: int, total: int) -> type:
    """The progress bar class that huggingface_hub wants, reporting to us instead of drawing."""

    class Meter(tqdm):  # type: ignore[type-arg]  # Generic only in its stubs.
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), file=io.StringIO(), mininterval=3600)
            self.done = self.received = 0

        def update(self, n: float | None = 1) -> None:
            self.done += int(n or 0)
            self.received += max(0, int(n or 0))
            # The library would start again for ever where a server cuts every transfer and cannot resume.
            if size and self.received > 3 * size:
                raise ConnectionResetError("the transfer keeps starting again")
            report(Progress(label, before + min(self.done, size), total, "bytes"))

        # The hub's Xet storage would open a second bar for the network's bytes, unless this one takes them.
        def update_transfer(self, n: int) -> None:
            pass

        def set_transfer_postfix_str(self, text: str, refresh: bool = False) -> None:
            pass

    return Meter


def _status(error: BaseException | None) -> int | None:
    """huggingface_hub wraps most refusals, with the response on the cause."""
    while error:
        if (response := getattr(error, "response", None)) is not None:
            return int(response.status_code)
        error = error.__cause__
    return None


def _explain(model_id: str, error: BaseException) -> DownloadError:
    name, status = short_name(model_id), _status(error)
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
    is_cut = isinstance(error, httpx2.RemoteProtocolError | httpx2.ReadError | ConnectionResetError)
    if is_cut or str(error).startswith("Consistency check failed"):
        return DownloadError(f"The download of {name} was cut off. Check the connection and try again.")
    cause = str(error.__cause__ or error).partition("\n")[0]
    return DownloadError(f"The Hugging Face hub cannot be reached ({cause}). Check the connection, or {by_hand}.")
