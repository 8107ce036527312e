"""The analysed audio as a WAV file that is never stored: any range of its bytes is decoded on demand.

Every browser plays WAV and seeks in it by arithmetic, so the app plays whatever spkplug decodes.
"""

import itertools
import struct
from collections.abc import Iterable, Iterator, Sequence

import attrs
import numpy as np

from spkplug import SAMPLE_RATE, Floats, Result, Seconds
from spkplug_media.recorded import audio_of
from spkplug_media.seeking import decoded_from
from spkplug_media.sources import Mix, Source
from spkplug_review.talk import length

_HEADER = struct.Struct("<4sI4s4sIHHIIHH4sI")
_SAMPLE_BYTES = 2
_BLOCK = SAMPLE_RATE  # Samples that are sent at once.
_UNKNOWN_SIZE = 0xFFFFFFFF  # Past 37 hours the header's fields overflow, and players go by the file's size.


@attrs.frozen
class Wave:
    """The sum of `sources`: one file's track, or a recording's microphones."""

    sources: Sequence[Source]
    duration: Seconds

    @classmethod
    def of(cls, result: Result) -> "Wave":
        """Raises `InputError` if a file is missing, or is not the one that was analysed."""
        audio = audio_of(result)
        return cls(audio.sources if isinstance(audio, Mix) else [audio], length(result))

    @property
    def size(self) -> int:
        return _HEADER.size + _SAMPLE_BYTES * round(self.duration * SAMPLE_RATE)

    def read(self, start: int, stop: int) -> Iterator[bytes]:
        """The file's bytes from `start` to `stop`. Decoding keeps pace with whoever takes them."""
        first, odd = divmod(max(start - _HEADER.size, 0), _SAMPLE_BYTES)
        before = self._header()[start:]
        tracks = [_blocks(decoded_from(each, first / SAMPLE_RATE, self.duration)) for each in self.sources]
        while start < stop:
            samples = np.sum([next(track) for track in tracks], axis=0).clip(-1, 1)
            part = (before + (samples * 32767).astype("<i2").tobytes()[odd:])[: stop - start]
            yield part
            start, before, odd = start + len(part), b"", 0

    def _header(self) -> bytes:
        whole, data = (min(self.size - less, _UNKNOWN_SIZE) for less in (8, _HEADER.size))
        mono_pcm = (16, 1, 1, SAMPLE_RATE, SAMPLE_RATE * _SAMPLE_BYTES, _SAMPLE_BYTES, 8 * _SAMPLE_BYTES)
        return _HEADER.pack(b"RIFF", whole, b"WAVE", b"fmt ", *mono_pcm, b"data", data)


def _blocks(chunks: Iterable[Floats]) -> Iterator[Floats]:
    """Equal blocks for ever: silence follows the end, since one microphone may stop before another."""
    pending = np.zeros(0, np.float32)
    for chunk in itertools.chain(chunks, itertools.repeat(np.zeros(_BLOCK, np.float32))):
        pending = np.concatenate([pending, chunk])
        while len(pending) >= _BLOCK:
            yield pending[:_BLOCK]
            pending = pending[_BLOCK:]
