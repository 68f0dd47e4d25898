"""Fetches a checkpoint's files from the hub. A download that is tried again goes on where it stopped.

`hf_hub_download` deletes an unfinished file, so the transfer is made here, on the library's own client.
"""

import hashlib
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import huggingface_hub
from filelock import FileLock, Timeout
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]  # Documented, but not in `__all__`.

from translator.errors import DownloadError, ModelError, RefusedError, StorageError, UnsuitableModelError
from translator.models.checkpoint import CONFIG, TOKENIZER_CONFIG, WEIGHT_FILES, weight_files
from translator.models.disk import require_space
from translator.models.families import family_of
from translator.models.families.family import Family
from translator.models.hub import HUB_FAILURES, explain, file_metadata, status_of
from translator.progress import Progress, Report, silent
from translator.routing.cards import short_name

_KEPT_SECONDS = 7 * 24 * 3600  # How long an unfinished download waits for another try.
_LEAST_METADATA_SECONDS = 15  # The hub has answered once by then, so it is given longer than for its first answer.
_TRIES_WITHOUT_GAIN, _PAUSE_SECONDS = 4, 1.0
_BYTES_A_REPORT = 1_000_000


class Downloads:
    def __init__(self, folder: Path, timeout: float) -> None:
        self._folder, self._timeout = folder, max(timeout, _LEAST_METADATA_SECONDS)

    @contextmanager
    def checkpoint(
        self, model_id: str, family: Family, report: Report, inspect: Callable[[Path], None]
    ) -> Iterator[Path]:
        """A folder with the files, until they have been used. `inspect` sees the small ones before the weights come."""
        report(Progress(f"Downloading {short_name(model_id)}"))
        own = self._folder / model_id.replace("/", "--")
        self._delete_stale()
        with FileLock(f"{own}.lock"):
            try:
                with _explained(model_id):
                    files = _Files(model_id, own, self._timeout, report)
                    small = [*files.require(family.required_files()), *filter(files.has, [TOKENIZER_CONFIG])]
                    weights = files.require([next(filter(files.has, WEIGHT_FILES), WEIGHT_FILES[0])])
                    files.fetch(small)
                    inspect(files.folder)
                    files.fetch(weights)
                    files.fetch(files.require(weight_files(files.folder)[1:]))
                yield files.folder
            except (ModelError, RefusedError, StorageError, OSError):  # These files would not help another try.
                shutil.rmtree(own, ignore_errors=True)
                raise
            shutil.rmtree(own)

    @contextmanager
    def small_files(self, model_id: str) -> Iterator[Path]:
        """Those that tell a model's family and its languages."""
        with tempfile.TemporaryDirectory() as scratch:
            with _explained(model_id):
                files = _Files(model_id, Path(scratch), self._timeout, silent)
                files.fetch([CONFIG, *filter(files.has, [TOKENIZER_CONFIG])])
                files.fetch(files.require(family_of(files.folder).tokenizer_files))
            yield files.folder

    def _delete_stale(self) -> None:
        for own in self._folder.glob("*/"):
            with suppress(Timeout, FileNotFoundError), FileLock(f"{own}.lock", timeout=0):
                if all(path.stat().st_mtime < time.time() - _KEPT_SECONDS for path in own.rglob("*")):
                    shutil.rmtree(own, ignore_errors=True)


class _Files:
    """The files of a model's newest revision. Each revision has its own folder, so that two are never mixed."""

    def __init__(self, model_id: str, parent: Path, timeout: float, report: Report) -> None:
        self._model_id, self._timeout, self._report = model_id, timeout, report
        self._metadata = {CONFIG: file_metadata(model_id, CONFIG, None, timeout)}
        self._revision, self._done = self._metadata[CONFIG].commit_hash, 0
        self.folder = parent / re.sub(r"\W", "", self._revision or "")
        self.folder.mkdir(parents=True, exist_ok=True)

    def has(self, name: str) -> bool:
        try:
            if name not in self._metadata:
                self._metadata[name] = file_metadata(self._model_id, name, self._revision, self._timeout)
        except HUB_FAILURES as error:
            if status_of(error) != 404:
                raise
        return name in self._metadata

    def require(self, names: Sequence[str]) -> Sequence[str]:
        if missing := next((name for name in names if not self.has(name)), None):
            raise UnsuitableModelError(f"it has no {missing} on the hub")
        return names

    @property
    def _total(self) -> int:
        return sum(metadata.size or 0 for metadata in self._metadata.values())

    def fetch(self, names: Sequence[str]) -> None:
        present = sum(path.stat().st_size for path in self.folder.iterdir())
        require_space(self.folder, self._total * 3 // 2 - present)  # The converted copy lies beside it for a moment.
        for name in names:
            if not (path := self.folder / name).exists():
                self._complete(name, part := self.folder / f"{name}.part")
                self._check(name, part)
                part.rename(path)
            self._done += path.stat().st_size

    def _complete(self, name: str, part: Path) -> None:
        part.touch()
        furthest, tries = part.stat().st_size, 0
        while part.stat().st_size != self._metadata[name].size:
            try:
                self._transfer(name, part)
                break
            except (httpx2.TransportError, httpx2.HTTPStatusError) as error:
                size = part.stat().st_size
                furthest, tries = max(size, furthest), 1 if size > furthest else tries + 1
                if status_of(error) and (tries >= _TRIES_WITHOUT_GAIN or status_of(error) not in (408, 429)):
                    raise
                if tries >= _TRIES_WITHOUT_GAIN:
                    is_stalled = isinstance(error, httpx2.TimeoutException)
                    what, remedy = (
                        ("stalled", " or raise HF_HUB_DOWNLOAD_TIMEOUT,") if is_stalled else ("was cut off", "")
                    )
                    raise DownloadError(
                        f"The download of {short_name(self._model_id)} {what}. "
                        f"Check the connection,{remedy} and try again: it goes on where it stopped."
                    ) from error
                time.sleep(_PAUSE_SECONDS * tries)

    def _transfer(self, name: str, part: Path) -> None:
        url = huggingface_hub.hf_hub_url(self._model_id, name, revision=self._revision)
        headers = build_hf_headers()
        if start := part.stat().st_size:
            headers |= {"Range": f"bytes={start}-", "Accept-Encoding": "identity"}
        client, timeout = huggingface_hub.get_session(), huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT
        with client.stream("GET", url, headers=headers, timeout=timeout, follow_redirects=True) as response:
            response.raise_for_status()
            label, reported = f"Downloading {short_name(self._model_id)}", -_BYTES_A_REPORT
            with part.open("ab" if response.status_code == 206 else "wb") as file:  # A server may ignore the range.
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    if file.tell() >= reported + _BYTES_A_REPORT:
                        file.flush()
                        self._report(Progress(label, self._done + (reported := file.tell()), self._total, "bytes"))

    def _check(self, name: str, part: Path) -> None:
        """The ETag of a large file is its SHA-256."""
        metadata = self._metadata[name]
        with part.open("rb") as file:
            is_other = (
                len(metadata.etag or "") == 64 and hashlib.file_digest(file, "sha256").hexdigest() != metadata.etag
            )
        if is_other or metadata.size not in (None, part.stat().st_size):
            raise ModelError(f"{name} did not arrive as the hub describes it")


@contextmanager
def _explained(model_id: str) -> Iterator[None]:
    try:
        yield
    except HUB_FAILURES as error:
        if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError | TimeoutError):
            raise  # The disk's fault, not the hub's.
        raise explain(model_id, error) from error
