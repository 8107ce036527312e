"""Recordings that are held in memory, and never written to disk."""

import hashlib
import io
import struct
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Literal, Self

import attrs
import numpy as np

from spkplug import Array, InputError, Seconds

MAX_BYTES = 4_000_000_000
MAX_CHANNELS = 32
MIN_RATE, MAX_RATE = 4000, 768_000
_READ_BYTES = 1 << 20
# The RIFF, format and data headers of a WAV file.
_WAVE_HEADER = struct.Struct("<4sI4s4sIHHIIHH4sI")
_WAVE_INTEGERS, _WAVE_FLOATS = 1, 3


@attrs.frozen(eq=False)
class InMemory:
    """The bytes of a media file. It stands wherever this package takes a path; messages call it `name`."""

    data: bytes = attrs.field(repr=False)
    name: str = "audio"
    content_hash: str = attrs.field(init=False)

    @content_hash.default
    def _sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @classmethod
    def from_file(cls, file: BinaryIO, name: str = "audio") -> Self:
        """All of a binary file. One that can seek is read from its start, and left where it was."""
        try:
            seekable = getattr(file, "seekable", bool)()
            position = file.tell() if seekable else 0
            if seekable:
                _check_size(file.seek(0, io.SEEK_END), name)
                file.seek(0)
            if not isinstance(file.read(0), bytes):
                raise InputError(f'{name}: the file is open as text. Open it with mode "rb".')
            gathered = io.BytesIO()
            while data := file.read(_READ_BYTES):
                gathered.write(data)
                _check_size(gathered.tell(), name)
            if seekable:
                file.seek(position)
        except (OSError, ValueError) as error:
            raise InputError(f"{name}: cannot be read ({error}).") from error
        return cls(gathered.getvalue(), name)

    @classmethod
    def from_samples(cls, samples: Any, rate: int, name: str = "audio") -> Self:
        """An array or tensor of [samples], [channels, samples] or [samples, channels]. It is copied."""
        rate, frames = _checked_rate(rate, name), _interleaved(samples, name)
        _check_size(frames.size * (2 if frames.dtype == np.int16 else 4), name)
        frames = np.ascontiguousarray(_as_pcm(frames))
        kind, width = _WAVE_FLOATS if frames.dtype.kind == "f" else _WAVE_INTEGERS, frames.itemsize
        channels, size = frames.shape[1], frames.nbytes
        header = _WAVE_HEADER.pack(
            *(b"RIFF", _WAVE_HEADER.size - 8 + size, b"WAVE"),
            *(b"fmt ", 16, kind, channels, rate, rate * channels * width, channels * width, 8 * width),
            *(b"data", size),
        )
        return cls(header + frames.data, name)

    @property
    def duration(self) -> Seconds | None:
        """From the headers: exact for samples, and an estimate for a file."""
        from spkplug_media.container import probe_media

        return probe_media(self).duration

    def open(self, mode: Literal["rb"]) -> BinaryIO:
        return io.BytesIO(self.data)

    def __str__(self) -> str:
        return self.name


MediaFile = Path | InMemory


def as_media_file(path: MediaFile | str) -> MediaFile:
    return path if isinstance(path, InMemory) else Path(path)


def size_of(path: MediaFile) -> int:
    return len(path.data) if isinstance(path, InMemory) else path.stat().st_size


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name}: larger than {MAX_BYTES / 1e9:g} GB. Save it as a file, and give the path.")


def _checked_rate(rate: Any, name: str) -> int:
    with suppress(TypeError, ValueError, RuntimeError):  # As when the samples and the rate are swapped.
        if MIN_RATE <= rate <= MAX_RATE and rate == int(rate):
            return int(rate)
    raise InputError(
        f"{name}: the sample rate must be a whole number from {MIN_RATE} to {MAX_RATE}, not {rate!r:.40}."
    )


def _interleaved(samples: Any, name: str) -> Array:
    """[samples, channels]. The shorter axis holds the channels."""
    try:
        array = np.asarray(samples.detach().cpu() if hasattr(samples, "detach") else samples)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: the samples cannot be read as an array ({error}).") from error
    if array.dtype.kind not in "fiu":
        raise InputError(f"{name}: samples must be integers or floats, not {array.dtype}.")
    if not array.size:
        raise InputError(f"{name}: holds no samples.")
    if array.ndim not in (1, 2) or (array.ndim == 2 and min(array.shape) > MAX_CHANNELS):
        raise InputError(
            f"{name}: has the shape {array.shape}. Give one recording as [samples], [channels, samples] "
            f"or [samples, channels], with at most {MAX_CHANNELS} channels."
        )
    array = np.atleast_2d(array)
    return array.T if array.shape[0] < array.shape[1] else array


def _as_pcm(samples: Array) -> Array:
    """Little-endian 16-bit integers, or 32-bit floats."""
    if samples.dtype == np.int16:
        return samples.astype("<i2", copy=False)
    if samples.dtype.kind == "f":
        return samples.astype("<f4", copy=False)
    limits, peak = np.iinfo(samples.dtype), max(-int(samples.min()), int(samples.max()))
    half_range = (limits.max - limits.min + 1) / 2
    if limits.min and limits.bits > 16:
        # Wide types, such as a list's int64, often hold 16-bit or 24-bit values.
        half_range = 2.0 ** next(bits for bits in (15, 23, 31, 63) if peak <= 2**bits)
    return np.asarray(samples.astype("<f4") / np.float32(half_range) - np.float32(limits.min == 0))
