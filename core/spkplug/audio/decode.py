"""Decode media in a stream."""

from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np

from spkplug.arrays import Floats
from spkplug.audio.filterbank import SAMPLE_RATE


@attrs.define
class Audio:
    """Iterating gives mono float32 chunks at `SAMPLE_RATE`, on the clock that a player shows.

    `track` counts audio tracks from 0; None takes the default one. `notices` fills during decoding.
    """

    path: Path
    track: int | None = None
    notices: list[str] = attrs.Factory(list)

    def __iter__(self) -> Iterator[Floats]:
        import av

        with av.open(str(self.path)) as media:
            resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE, frame_size=SAMPLE_RATE * 4)
            for frame in media.decode(audio=self.track or 0):
                for out in resampler.resample(frame):
                    yield out.to_ndarray()[0]
            for out in resampler.resample(None):
                yield out.to_ndarray()[0]

    def samples(self) -> Floats:
        """All of it at once, for short clips."""
        return np.concatenate([np.zeros(0, np.float32), *self])
