"""Analyses on disk, keyed by content and model. Entries are written whole, so runs can share them."""

import hashlib
import json
import math
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import starmap
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import attrs
import numpy as np

from spkplug import Analysis, Extractor, InputError, Media, OutputError, UsageError, cache_folder
from spkplug.contracts import blaming
from spkplug.files import atomic_write, reading
from spkplug_media.container import MediaInfo, Track, probe_media
from spkplug_media.decode import Audio
from spkplug_media.workers import Progress, available_cores

LAYOUT = 1  # Raise it when decoding, or the shape of an entry, changes.
DEFAULT_LIMIT_GB = 5.0
QUICK_TO_HASH = 1 << 22  # Bytes. Below this, reading the file costs no more than remembering its hash.
CHUNK = 4.0  # Seconds in one of `Audio`'s chunks.
COST_OF_A_FILE = 10.0  # In seconds of audio.
WORTH_WORKERS = 900.0  # Seconds of audio that take some times longer to analyse than workers take to start.

_prepared: "WeakValueDictionary[int, Extractor]" = WeakValueDictionary()


@attrs.frozen
class Analyzed:
    """`notices` says which track was taken, and what decoding found wrong with the file."""

    analysis: Analysis
    media: Media
    notices: tuple[str, ...] = ()


def analyze(
    path: Path | str,
    extractor: Extractor,
    track: int | None = None,
    threads: int = 0,
    progress: Progress | None = None,
) -> Analyzed:
    """The analysis of a media file. Only if the cache lacks it is the extractor prepared and run.

    `threads` is the number of cores to use; 0 takes all.
    """
    path = Path(path)
    content = content_hash(path)
    info = media_info(path, content)
    number = info.audio_track(track).number
    entry = _analysis_entry(content, number, extractor)
    if not (loaded := _load(entry)):
        prepare(extractor)
        audio = Audio(path, number)
        chunks = progress(audio, round((info.duration or 0) / CHUNK), path.name) if progress else audio
        with blaming(extractor):
            analysis = extractor.analyze(chunks, threads or available_cores())
            if not isinstance(analysis, Analysis):
                raise TypeError(f"`analyze` must return an Analysis, not {type(analysis).__name__}")
        loaded = analysis, [each.removeprefix(f"{path}: ") for each in audio.notices]
        header = json.dumps([float(analysis.duration), loaded[1]])
        arrays: dict[str, Any] = {f"array_{name}": array for name, array in analysis.arrays.items()}
        with suppress(OutputError), atomic_write(entry) as file:  # A full or read-only cache only costs time.
            np.savez(file, header=header, **arrays)
    chosen = [notice.removeprefix(f"{path}: ")] if track is None and (notice := info.track_notice()) else []
    media = Media(str(path.parent.resolve() / path.name), content, number)
    return Analyzed(loaded[0], media, (*chosen, *loaded[1]))


def get_ready(paths: Iterable[Path], extractor: Extractor, track: int | None = None) -> bool:
    """Prepare the extractor if any file needs it, and say whether the work is worth several processes."""
    seconds = 0.0
    for path in paths:
        with suppress(InputError):  # It is reported when its turn comes.
            content = content_hash(path)
            info = media_info(path, content)
            if not _analysis_entry(content, info.audio_track(track).number, extractor).exists():
                prepare(extractor)
                seconds += (info.duration or 0) + COST_OF_A_FILE
        if seconds > WORTH_WORKERS:
            return True
    return False


def prepare(extractor: Extractor) -> None:
    """Once for each instance in a process."""
    if id(extractor) not in _prepared:
        extractor.prepare()
        _prepared[id(extractor)] = extractor


def content_hash(path: Path) -> str:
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
        return str(remembered(stamp, compute))


def media_info(path: Path, content: str) -> MediaInfo:
    """Remembered, since opening a short file costs a tenth of analysing it, and a rerun needs no decoder."""
    saved = remembered(("headers and notes", content), lambda: attrs.astuple(probe_media(path))[1:])
    duration, audio, default, subtitles, notes = saved
    return MediaInfo(path, duration, (*starmap(Track, audio),), default, (*starmap(Track, subtitles),), notes)


def remembered(key: object, compute: Callable[[], Any]) -> Any:
    """A JSON value that is slow to get from a file."""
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


def _load(entry: Path) -> tuple[Analysis, list[str]] | None:
    try:
        with entry.open("rb") as file, np.load(file) as saved:
            duration, notices = json.loads(str(saved["header"]))
            arrays = {name.removeprefix("array_"): saved[name] for name in saved if name != "header"}
    except Exception:  # Absent, or damaged in any of the ways that zip's checksums and numpy notice.
        return None
    _mark_used(entry)
    return Analysis(duration, arrays), notices


def _analysis_entry(content: str, track: int, extractor: Extractor) -> Path:
    return _entry((content, track, *extractor.cache_key()), ".npz")


def _entry(key: object, suffix: str) -> Path:
    return cache_folder() / "analyses" / (_digest((LAYOUT, key)) + suffix)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=repr).encode()).hexdigest()[:40]


def _mark_used(entry: Path) -> None:
    with suppress(OSError):
        os.utime(entry)
