"""The analysed audio as a WAV file that is never stored: any range of its bytes is decoded on demand.

Every browser plays WAV and seeks in it by arithmetic, so the app plays whatever spkplug decodes.
"""

import itertools
import struct
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import attrs
import numpy as np

from spkplug import SAMPLE_RATE, Floats, InputError, Media, Result, Seconds
from spkplug_media.cache import content_hash
from spkplug_review.seeking import decoded_from
from spkplug_review.talk import length

_HEADER = struct.Struct("<4sI4s4sIHHIIHH4sI")
_SAMPLE_BYTES = 2
_BLOCK = SAMPLE_RATE  # Samples that are sent at once.
_UNKNOWN_SIZE = 0xFFFFFFFF  # Past 37 hours the header's fields overflow, and players go by the file's size.


@attrs.frozen
class Wave:
    """The sum of `sources`: one file's track, or a recording's microphones."""

    sources: Sequence[Media]
    duration: Seconds

    @classmethod
    def of(cls, result: Result) -> "Wave":
        """Raises `InputError` if a file is missing, or is not the one that was analysed."""
        if not result.media:
            raise InputError(f"{result.recording} has no audio.")
        folder = Path(result.media.path).parent
        try:
            listed = result.extra.get("microphones") or ()
            sources = [Media(str(folder / each["path"]), each["hash"], int(each["track"])) for each in listed]
        except (TypeError, LookupError, ValueError) as error:
            raise InputError(
                f"{result.recording}: its `microphones` are damaged. Run spkplug again."
            ) from error
        return cls([checked(each) for each in sources or [result.media]], length(result))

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


def checked(media: Media) -> Media:
    path = Path(media.path)
    if not path.is_file():
        raise InputError(
            f"{path}: the recording is no longer there. Put it back, or run spkplug on it again."
        )
    if content_hash(path) != media.hash:
        raise InputError(f"{path}: this is not the file that was analysed. Run spkplug on it again.")
    return media


def _blocks(chunks: Iterable[Floats]) -> Iterator[Floats]:
    """Equal blocks for ever: silence follows the end, since one microphone may stop before another."""
    pending = np.zeros(0, np.float32)
    for chunk in itertools.chain(chunks, itertools.repeat(np.zeros(_BLOCK, np.float32))):
        pending = np.concatenate([pending, chunk])
        while len(pending) >= _BLOCK:
            yield pending[:_BLOCK]
            pending = pending[_BLOCK:]
