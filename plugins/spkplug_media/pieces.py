"""Decode packets into pieces of a few seconds.

A packet lasts about 20 ms, so each microsecond spent on one costs 0.2 s per audio hour. Hence the
loops here only gather, and all arithmetic is done on whole pieces.
"""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

import attrs
import numpy as np

from spkplug import Floats, Seconds
from spkplug_media.container import Packets

if TYPE_CHECKING:
    from av import AudioFifo, AudioFrame

PIECE_SECONDS = 4
# Timestamps this far from the count of samples are rounding, not a gap.
JITTER: Seconds = 0.04
# Some programs save floats on the scale of 16-bit integers. Anything larger is not sound.
_LARGEST_SAMPLE = 32768.0
_SAMPLE_TYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}


@attrs.frozen(eq=False)
class Piece:
    """Unbroken float32 `samples` [channels, samples]. `start` is the stream's own timestamp, if any."""

    start: Seconds | None
    rate: int
    samples: Floats
    channels: tuple[str, ...] = ()

    @property
    def duration(self) -> Seconds:
        return float(self.samples.shape[1] / self.rate)


def tick(packets: Packets) -> Seconds:
    """The unit of a stream's timestamps."""
    return float(packets.stream.time_base or 1)


def decode_pieces(packets: Packets) -> Iterator[Piece]:
    """A piece ends early where the timestamps jump or the format changes."""
    import av

    unit = tick(packets)
    gathered = av.AudioFifo()
    start: Seconds | None = None
    length = 0.0
    for frame in _frames(packets):
        stamp = frame.pts
        time = None if stamp is None else stamp * unit
        # The queue would insist on timestamps exact to the sample.
        frame.pts = None
        jumps = time is not None and start is not None and abs(time - start - length) > JITTER
        if not length or jumps or length >= PIECE_SECONDS or not _add(gathered, frame):
            yield from _drain(gathered, start)
            start, length = time, 0.0
            if not _add(gathered, frame):
                gathered = av.AudioFifo()
                gathered.write(frame)
        length += frame.samples / frame.sample_rate
    yield from _drain(gathered, start)


def _frames(packets: Packets) -> Iterator["AudioFrame"]:
    import av

    context = packets.stream.codec_context
    assert isinstance(context, av.AudioCodecContext)
    decode = context.decode
    for packet in itertools.chain(packets, [None]):
        try:
            yield from decode(packet)
        except av.FFmpegError:
            packets.damaged += 1


def _add(gathered: "AudioFifo", frame: "AudioFrame") -> bool:
    """False if the frame's rate, sample type or channels differ from those gathered."""
    try:
        gathered.write(frame)
    except ValueError:
        return False
    return True


def _drain(gathered: "AudioFifo", start: Seconds | None) -> Iterator[Piece]:
    if frame := gathered.read():
        names = tuple(channel.name for channel in frame.layout.channels)
        yield Piece(start, frame.sample_rate, _float_samples(frame), names)


def _float_samples(frame: "AudioFrame") -> Floats:
    kind = _SAMPLE_TYPES[frame.format.packed.name]
    planes = [np.frombuffer(memoryview(plane), kind) for plane in frame.planes]
    if frame.format.is_packed:
        samples = planes[0][: frame.samples * frame.layout.nb_channels].reshape(frame.samples, -1).T
    else:
        samples = np.stack([plane[: frame.samples] for plane in planes])
    if samples.dtype.kind == "f":
        # A comparison with NaN is false, so this catches that too.
        if not (samples.min() >= -_LARGEST_SAMPLE and samples.max() <= _LARGEST_SAMPLE):
            samples = np.where(np.abs(samples) <= _LARGEST_SAMPLE, samples, 0)
        return np.ascontiguousarray(samples, np.float32)
    scaled = np.ascontiguousarray(samples, np.float32)
    scaled *= 2.0 ** (1 - 8 * samples.itemsize)
    return scaled - 1 if samples.dtype.kind == "u" else scaled
