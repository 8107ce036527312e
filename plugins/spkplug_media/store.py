"""The cache folder's entries, keyed by content. They are written whole, so runs can share them."""

import hashlib
import json
import math
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import starmap
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from spkplug import Array, InputError, OutputError, UsageError, cache_folder
from spkplug.files import atomic_write, reading
from spkplug_media.container import MediaInfo, Track, probe_media
from spkplug_media.memory import InMemory, MediaFile

LAYOUT = 2  # Raise it when decoding, or the shape of an entry, changes.
DEFAULT_LIMIT_GB = 5.0
QUICK_TO_HASH = 1 << 22  # Bytes. Below this, reading the file costs no more than remembering its hash.


def content_hash(path: MediaFile, cache: bool = True) -> str:
    if isinstance(path, InMemory):
        return path.content_hash

    def compute() -> str:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    with reading(path):
        status = path.stat()
        if not path.is_file():
            raise InputError(f"{path}: not an ordinary file.")
        if status.st_size < QUICK_TO_HASH:
            return compute()
        stamp = (str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
        return str(remembered(stamp, compute, cache))


def media_info(path: MediaFile, content: str, cache: bool = True) -> MediaInfo:
    """Remembered, since opening a short file costs a tenth of analysing it, and a rerun needs no decoder."""
    saved = remembered(("headers", content), lambda: attrs.astuple(probe_media(path))[1:], cache)
    duration, audio, default, subtitles, notes = saved
    return MediaInfo(path, duration, (*starmap(Track, audio),), default, (*starmap(Track, subtitles),), notes)


def remembered(key: object, compute: Callable[[], Any], cache: bool = True) -> Any:
    """A JSON value that is slow to get from a file."""
    if not cache:
        return compute()
    entry = _entry(key, ".json")
    with suppress(OSError, ValueError, TypeError):
        value, check = json.loads(entry.read_bytes())
        if check == _digest(value):
            _mark_used(entry)
            return value
    value = compute()
    with suppress(OutputError), atomic_write(entry) as file:
        file.write(json.dumps([value, _digest(value)]).encode())
    return value


def size_limit() -> float:
    """In bytes."""
    with suppress(ValueError):
        if 0 <= (gigabytes := float(os.environ.get("SPKPLUG_CACHE_GB") or DEFAULT_LIMIT_GB)) < math.inf:
            return gigabytes * 1e9
    raise UsageError("SPKPLUG_CACHE_GB must be a number of gigabytes, such as 20.")


def prune(started: float) -> None:
    """Drop the entries longest unused until the cache fits, but none used since the time `started`."""
    entries = []
    for entry in (cache_folder() / "analyses").glob("*"):
        with suppress(OSError):  # Another run may be pruning too.
            status = entry.stat()
            entries.append((status.st_mtime, status.st_size, entry))
    excess = sum(size for _, size, _ in entries) - size_limit()
    for used, size, entry in sorted(entries):
        if excess <= 0 or used >= started - 0.05:  # File times run a tick behind the clock.
            break
        with suppress(OSError):
            entry.unlink()
        excess -= size


def has_arrays(key: object) -> bool:
    return _entry(key, ".npz").exists()


def load_arrays(key: object) -> tuple[Any, dict[str, Array]] | None:
    """What `save_arrays` was given, or None."""
    try:
        with (entry := _entry(key, ".npz")).open("rb") as file, np.load(file) as saved:
            header = json.loads(str(saved["header"]))
            arrays = {name.removeprefix("array_"): saved[name] for name in saved if name != "header"}
    except Exception:  # Absent, or damaged in any of the ways that zip's checksums and numpy notice.
        return None
    _mark_used(entry)
    return header, arrays


def save_arrays(key: object, header: Any, arrays: Mapping[str, Array]) -> None:
    """`header` is a JSON value. A full or read-only cache only costs time."""
    members: dict[str, Any] = {f"array_{name}": array for name, array in arrays.items()}
    with suppress(OutputError), atomic_write(_entry(key, ".npz")) as file:
        np.savez(file, header=json.dumps(header), **members)


def _entry(key: object, suffix: str) -> Path:
    return cache_folder() / "analyses" / (_digest((LAYOUT, key)) + suffix)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=repr).encode()).hexdigest()[:40]


def _mark_used(entry: Path) -> None:
    with suppress(OSError):
        os.utime(entry)
