"""Find a pretrained model's files: in `SPKPLUG_MODELS`, in a cache, or once from the Hugging Face hub."""

import hashlib
import logging
import os
import queue
import shutil
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import attrs

from spkplug import UnavailableError, UsageError, cache_folder, progress

if TYPE_CHECKING:
    from httpx2 import Response

log = logging.getLogger("spkplug")
T = TypeVar("T")

# The longest wait for an answer or for more data. With start-up, a silent hub then costs under 10 s.
TIMEOUT_SECONDS = 7.0
# After a failure that took time, the hub is left alone this long, so that each file does not wait again.
_RETRY_AFTER_SECONDS = 60.0
# A mirror fetches a large file before it answers. Such a request waits long, once the hub has shown life.
_LARGE_BYTES, _LARGE_TIMEOUT_SECONDS = 100_000_000, 300.0
_STARTED = time.time()


class _DownloadError(Exception):
    """The cause, as a clause for the user's message."""


@attrs.frozen
class Pretrained:
    """One file of a hub repository, at a pinned revision.

    `file_name` is its name in `SPKPLUG_MODELS` and in the cache, and `size` is in bytes. `sha256` is
    checked on downloads only, since users may supply another export of the same weights.
    """

    file_name: str
    repository: str
    revision: str
    hub_path: str
    size: int
    sha256: str

    def find(self) -> Path | None:
        """The file, if it is on this computer already."""
        places = [folder / self.file_name] if (folder := models_folder()) else []
        return next(filter(os.path.isfile, [*places, self.cached, self._in_hub_cache]), None)

    def path(self, extra_space: int = 0) -> Path:
        """The file, downloaded if need be. Raises `UnavailableError`, with the cause, if it cannot be had.

        `extra_space` is the bytes that the caller will then write to the cache, for the check of the disk.
        """
        if found := self.find():
            return found
        try:
            if os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "TRUE", "YES"):
                raise _DownloadError("HF_HUB_OFFLINE is set")
            # The hub's cache serves where spkplug's is read-only.
            target = next(filter(_is_writable, (self.cached, self._in_hub_cache)), self.cached)
            with _locked(target):
                if not target.is_file():
                    self._download(target, extra_space)
            return target
        except (_DownloadError, OSError) as error:
            raise UnavailableError(
                f"{self.file_name} could not be downloaded: {error}. Try again, or get {self.hub_path} from "
                f"the Hugging Face repository {self.repository}, save it as {self.file_name} in a folder, "
                "and set SPKPLUG_MODELS to that folder."
            ) from error

    @property
    def cached(self) -> Path:
        """Where a download is kept."""
        return cache_folder() / "networks" / self.file_name

    @property
    def _in_hub_cache(self) -> Path:
        """Where the hub's own client, and so any other program, keeps the same file."""
        home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "huggingface")
        root = Path(os.environ.get("HF_HUB_CACHE") or Path(home, "hub")).expanduser()
        folder = "--".join(["models", *self.repository.split("/")])
        return root / folder / "snapshots" / self.revision / self.hub_path

    def _download(self, target: Path, extra_space: int) -> None:
        # The hash is in the name, so that part of another revision is never continued.
        partial = target.with_name(f"{target.name}.{self.sha256[:12]}.partial")
        held = _size_of(partial)
        needed, free = self.size - held + extra_space, shutil.disk_usage(target.parent).free
        if needed > free:
            raise _DownloadError(
                f"it needs {_readable(needed)} of disk space, and {target.parent} has {_readable(free)} free "
                "(SPKPLUG_CACHE chooses another folder)"
            )
        with _remembering_slow_failure(target.parent):
            log.warning(
                f"Downloading {self.file_name} ({_readable(self.size)}) from {self.repository} on {_hub()} "
                f"to {target.parent}." + (f" Resuming after {_readable(held)}." if held else "")
            )
            self._complete(partial)
        with partial.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if digest == self.sha256:
            partial.replace(target)
            return
        partial.unlink()
        if not held:
            raise _DownloadError(f"what {_hub()} sent has the wrong SHA-256 hash, and was deleted")
        self._download(target, extra_space)  # The fault may lie in the part from an earlier run.

    def _complete(self, partial: Path) -> None:
        """Fetch what `partial` lacks, connecting again for as long as each connection adds something."""
        with closing(_progress_meter(self.file_name, self.size)) as meter:
            shown = 0
            while (held := _size_of(partial)) < self.size:
                try:
                    for size in self._fetch(partial, held):
                        while shown < size * 100 // self.size:
                            shown = next(meter, shown + 1)
                    return
                except _DownloadError:
                    if _size_of(partial) <= held:
                        raise

    def _fetch(self, partial: Path, held: int) -> Iterator[int]:
        """One connection. Yields the size of `partial` as it grows."""
        folder, timeout = f"{self.repository}/resolve/{self.revision}", TIMEOUT_SECONDS
        if self.size > _LARGE_BYTES:
            with _get(f"{folder}/README.md", 0, timeout):
                timeout = _LARGE_TIMEOUT_SECONDS
        with _get(f"{folder}/{self.hub_path}", held, timeout) as response:
            if not response.is_success:
                status = f"{response.status_code} {response.reason_phrase}".strip()
                raise _DownloadError(f"{_hub()} refused the request (HTTP {status})")
            # A server may ignore the range and send everything.
            size = held if response.status_code == 206 else 0
            with partial.open("ab" if size else "wb") as file:
                for data in response.iter_bytes():
                    size += file.write(data)
                    yield size
                    if size > self.size:  # This is some other file, which may be endless.
                        return


def models_folder() -> Path | None:
    """The folder that `SPKPLUG_MODELS` names. A mistyped one is an error that no fallback catches."""
    if not (named := os.environ.get("SPKPLUG_MODELS")):
        return None
    if not (folder := Path(named).expanduser()).is_dir():
        cause = "is not a folder" if folder.exists() else "does not exist"
        raise UsageError(f"SPKPLUG_MODELS is {named}, which {cause}. Correct it, or unset it.")
    return folder


def _endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def _hub() -> str:
    """For messages: the host, without any password in its address."""
    return _endpoint().split("//")[-1].rpartition("@")[2]


@contextmanager
def _get(resource: str, offset: int, timeout: float) -> Iterator["Response"]:
    """The hub's answer, from byte `offset` if it will. Any failure of the network is a `_DownloadError`."""
    import httpx2

    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={offset}-"} if offset else {})
    try:
        with httpx2.Client(follow_redirects=True, timeout=timeout) as client:
            request = client.build_request("GET", f"{_endpoint()}/{resource}", headers=headers)
            with closing(_within(timeout, lambda: client.send(request, stream=True))) as response:
                yield response
    except (httpx2.TimeoutException, queue.Empty) as error:
        raise _DownloadError(f"{_hub()} timed out, with no answer for {timeout:g} s") from error
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, ImportError) as error:  # Or a bad proxy setting.
        raise _DownloadError(f"the connection to {_hub()} failed ({error})") from error


def _within(timeout: float, call: Callable[[], T]) -> T:
    """Raises `queue.Empty`. A socket's timeout misses DNS, and starts anew for each of a host's addresses."""
    outcome: queue.SimpleQueue[T | Exception] = queue.SimpleQueue()

    def work() -> None:
        try:
            outcome.put(call())
        except Exception as error:
            outcome.put(error)

    threading.Thread(target=work, daemon=True).start()
    if isinstance(value := outcome.get(timeout=timeout), Exception):
        raise value
    return value


@contextmanager
def _remembering_slow_failure(folder: Path) -> Iterator[None]:
    """The note is a file, so that it also spares a process that was waiting for this one's lock."""
    note = folder / f".failed-{hashlib.sha256(_endpoint().encode()).hexdigest()[:12]}"
    with suppress(FileNotFoundError):
        if note.stat().st_mtime > max(_STARTED, time.time() - _RETRY_AFTER_SECONDS):
            raise _DownloadError(note.read_text(encoding="utf-8"))
        note.unlink()
    began = time.monotonic()
    try:
        yield
    except _DownloadError as error:
        if time.monotonic() - began > TIMEOUT_SECONDS / 4:
            note.write_text(str(error), encoding="utf-8")
        raise


@contextmanager
def _locked(target: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.warning(f"Waiting for another process, which is downloading {target.name}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _progress_meter(name: str, size: int) -> Generator[int]:
    """Counts from 1 to 100 percent: a bar on a terminal, and a line for each quarter in a log file."""
    for percent in progress(range(1, 101), 100, name):
        if not percent % 25 and not sys.stderr.isatty():
            log.info(f"{name}: {percent}% of {_readable(size)}")
        yield percent


def _is_writable(path: Path) -> bool:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        return os.access(path.parent, os.W_OK)
    return False


def _size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _readable(size: int) -> str:
    from rich.filesize import decimal

    return decimal(size)
