"""Cut spans of a recording into clips."""

import io
import wave
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from spkplug import SAMPLE_RATE, Floats, InputError, Seconds
from spkplug.files import atomic_write
from spkplug_media.decode import Audio
from spkplug_media.sources import Mix, Source

Span = tuple[Seconds, Seconds]


def cut(audio: Iterable[Floats], spans: Iterable[Span]) -> list[Floats]:
    """The samples of each span, in one pass that stops after the last.

    It decodes from the start rather than seeking, so that the times are exactly the analysis's.
    """
    bounds = [(round(start * SAMPLE_RATE), round(end * SAMPLE_RATE)) for start, end in spans]
    parts: list[list[Floats]] = [[np.zeros(0, np.float32)] for _ in bounds]
    last = max((end for _, end in bounds), default=0)
    offset = 0
    for chunk in audio if bounds else ():
        for (start, end), gathered in zip(bounds, parts, strict=True):
            if start < offset + len(chunk) and end > offset:
                gathered.append(chunk[max(start - offset, 0) : end - offset].copy())
        offset += len(chunk)
        if offset >= last:
            break
    return [np.concatenate(gathered) for gathered in parts]


def save_clips(audio: Audio | Source | Mix, clips: Mapping[Path, Span]) -> None:
    """Write each span to its path as a WAV file, whole or not at all. If one is empty, none is written."""
    samples = cut(audio, clips.values())
    for (start, end), clip in zip(clips.values(), samples, strict=True):
        if not len(clip):
            raise InputError(
                f"{audio.path}: has no audio from {start:.1f} to {end:.1f} s. "
                "If the file has changed, run spkplug on it again."
            )
    for path, clip in zip(clips, samples, strict=True):
        with atomic_write(path) as file:
            file.write(wav_bytes(clip))


def wav_bytes(samples: Floats) -> bytes:
    """A whole 16-bit WAV file."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as writer:
        writer.setparams((1, 2, SAMPLE_RATE, len(samples), "NONE", ""))
        writer.writeframes(np.round(samples * 32767).astype(np.int16).tobytes())
    return buffer.getvalue()
