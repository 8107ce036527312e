"""Mix any channels down to one without losing a voice."""

from collections.abc import Iterable, Iterator, Sequence

import attrs
import numpy as np

from spkplug import Floats
from spkplug_media.pieces import Piece

# A centre with less than this share of the front's energy is unused, as when stereo is saved as 5.1.
_UNUSED_CENTRE = 1e-3
_CENTRE = 2
# Field recorders write these, one microphone to a channel.
_RECORDER_FORMATS = ("aiff", "caf", "nistsphere", "w64", "wav")
_POLARITY_CHECKS_PER_SECOND = 5
# Between these correlations a channel keeps its polarity, so that pauses and wide music change nothing.
_INVERTED, _UPRIGHT = -0.7, 0.3


def one_channel(pieces: Iterable[Piece], channel: int) -> Iterator[Piece]:
    """Where a broadcast changes to fewer channels midway, the last stands in for those that it lacks."""
    for piece in pieces:
        number = min(channel, len(piece.samples) - 1)
        yield attrs.evolve(piece, samples=piece.samples[None, number].copy(), channels=())


def mix_down(pieces: Iterable[Piece], format: str) -> Iterator[Piece]:
    """`format` is FFmpeg's name for the container."""
    polarities: dict[int, float] = {}
    for piece in pieces:
        samples = piece.samples
        if is_surround(piece.channels, format) and _uses_centre(samples):
            samples = samples[None, _CENTRE]
        elif len(samples) > 1:
            samples = _average(samples, piece.rate // _POLARITY_CHECKS_PER_SECOND + 1, polarities)
        yield attrs.evolve(piece, samples=samples, channels=())


def is_surround(channels: Sequence[str], format: str) -> bool:
    """Whether channels of these names are a film's, as opposed to microphones."""
    if "FL" in channels:
        return len(channels) >= 5 and channels[_CENTRE] == "FC"
    return format not in _RECORDER_FORMATS and len(channels) in (6, 8)


def _uses_centre(samples: Floats) -> bool:
    energies = np.einsum("ij,ij->i", samples[:3], samples[:3])
    return bool(energies[_CENTRE] > _UNUSED_CENTRE * energies.sum())


def _average(samples: Floats, window: int, polarities: dict[int, float]) -> Floats:
    """[1, samples]. A channel is turned over wherever it would cancel the sum of those before it."""
    total: Floats = samples[0].copy()
    for number, channel in enumerate(samples[1:]):
        signs = []
        sign = polarities.get(number, 1.0)
        for correlation in _correlations(total, channel, window).tolist():
            sign = -1.0 if correlation < _INVERTED else 1.0 if correlation > _UPRIGHT else sign
            signs.append(sign)
        polarities[number] = sign
        if -1.0 in signs:
            total += channel * np.repeat(np.array([*signs, sign], np.float32), window)[: len(channel)]
        else:
            total += channel
    total /= len(samples)
    return total[None]


def _correlations(first: Floats, second: Floats, window: int) -> Floats:
    """One for each whole window, about the mean, since an offset says nothing of polarity."""
    whole = len(first) // window * window
    a, b = first[:whole].reshape(-1, window), second[:whole].reshape(-1, window)
    sum_a, sum_b = np.einsum("ij->i", a).astype(float), np.einsum("ij->i", b).astype(float)
    covariance = np.vecdot(a, b) - sum_a * sum_b / window
    spread = (np.vecdot(a, a) - sum_a**2 / window) * (np.vecdot(b, b) - sum_b**2 / window)
    return np.asarray(covariance / np.sqrt(np.maximum(spread, 1e-40)))
