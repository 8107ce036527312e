"""Tell each microphone's own sound from the bleed, or line echo, of the others.

Everything works on band energies [microphones, frames, bands]. The bleed from one microphone into another
is taken to have a fixed gain in each band, which the recording itself reveals. A microphone has sound of
its own wherever it is clearly louder than its noise and that predicted bleed together.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import attrs
import numpy as np

from spkplug import SAMPLE_RATE, Array, Floats, Seconds
from spkplug.spans import true_runs
from spkplug_media.filterbank import frames
from spkplug_media.level import blocks

FRAME = 512
FRAME_SECONDS: Seconds = FRAME / SAMPLE_RATE
_BAND_EDGES_HZ = np.array([125, 400, 750, 1200, 1800, 2600, 3800])
_SILENCE, _PADDING = 1e-16, 1e-14
_UNBROKEN_SECONDS: Seconds = 10.0

# Ratios of energies.
_ABOVE_NOISE = 5.0
_ABOVE_BLEED = 3.0
_DYNAMIC_RANGE = 1e5  # Nothing this far below a microphone's peaks counts as sound.
_LOUD = 0.03  # Of a microphone's peaks. Softer sound may be a late echo, so it measures no bleed.
_COMPARABLE = 10.0
_OWN_BANDS = 2
_LOW_QUANTILE, _LOW_TO_TYPICAL = 0.1, 1.5

# In frames. Bleed may come late, as line echo and reverberation do, or a little early, as clocks drift.
_BLEED_LAG, _BLEED_LEAD = 16, 3
# The gate opens before a microphone's own sound and closes after it, to spare soft consonants.
_ATTACK, _RELEASE = 5, 7
_SHORTEST_MUTE = 10
_WINDOW = 32
_ENOUGH_FRAMES = 2000
# Frame-to-frame changes of level correlate more than this where two microphones carry the same sound.
_SAME_SOUND = 0.7


def band_energies(streams: Sequence[Iterable[Floats]]) -> Iterator[Floats]:
    """[microphones, frames, bands] for each four seconds. NaN marks a stream that has ended."""
    edges = _BAND_EDGES_HZ * FRAME // SAMPLE_RATE
    taper = np.hanning(FRAME).astype(np.float32)
    for chunks in itertools.zip_longest(*map(blocks, streams), fillvalue=np.zeros(0, np.float32)):
        energies = np.full((len(chunks), max(map(len, chunks)) // FRAME, len(edges) - 1), np.nan, np.float32)
        for row, chunk in zip(energies, chunks, strict=True):
            spectrum = np.fft.rfft(frames(chunk, FRAME, FRAME) * taper, norm="ortho")[:, : edges[-1]]
            power = spectrum.real**2 + spectrum.imag**2
            row[: len(power)] = np.add.reduceat(power, edges[:-1], axis=1) + _SILENCE
        yield energies


@attrs.frozen(eq=False)
class Bleed:
    """`own` and `muted` are [microphones, frames].

    `isolation` [microphones, microphones] is the dB by which two microphones reject each other's sound, as
    the mean of both directions, so that their gains cancel.
    """

    own: Array
    muted: Array
    isolation: Floats

    def muted_spans(self, microphone: int) -> list[list[int]]:
        """In frames."""
        runs = true_runs(self.muted[microphone])
        return list(runs[runs[:, 1] - runs[:, 0] >= _SHORTEST_MUTE].tolist())


def find_bleed(energies: Floats) -> Bleed:
    present = np.array([_switched_on(each.sum(axis=1)) for each in energies])
    smoothed = _smoothed(np.nan_to_num(energies, nan=_SILENCE))
    loudness = smoothed.sum(axis=2)
    peaks = np.array([_peak(row) for row in loudness])
    floors = np.array([_noise_floor(*each) for each in zip(smoothed, present, peaks, strict=True)])
    active = (smoothed > floors[:, None]).sum(axis=2) >= _OWN_BANDS
    relative = loudness / peaks[:, None]
    leads = active & (relative > _LOUD) & (2 * relative >= relative.max(axis=0))
    coupling = _coupling(smoothed, leads, present)
    typical = np.median(coupling, axis=2)
    isolation = -5 * np.log10(typical * typical.T + _SILENCE)
    # Two microphones with the same sound would explain each other away, so the louder one keeps the sound.
    rank = np.argsort(np.argsort(-peaks, kind="stable"))
    coupling[(isolation < 5) & (rank[:, None] > rank)] = 0

    own = np.empty_like(active)
    recent = _widened(smoothed, _BLEED_LEAD, _BLEED_LAG)
    for microphone, floor in enumerate(floors):
        predicted = np.einsum("mfb,mb->fb", recent, coupling[:, microphone])
        own[microphone] = (smoothed[microphone] > _ABOVE_BLEED * predicted + floor).sum(axis=1) >= _OWN_BANDS
    # Sound that reaches two microphones alike, such as an announcement, is kept in one of them.
    for louder, softer in itertools.combinations(np.argsort(rank), 2):
        both = own[louder] & own[softer]
        own[softer] &= ~same_sound(
            energies[[louder, softer]], both, _COMPARABLE, peaks[louder] / peaks[softer]
        )
    # While nobody else speaks the gate stays open longer, so that a soft word in a pause is not lost.
    pause = ~_widened(own.any(axis=0, keepdims=True), _ATTACK, _BLEED_LAG)
    kept = _widened(own, _ATTACK, _RELEASE) | (pause & _widened(own, _WINDOW, _WINDOW))
    return Bleed(own, ~kept, isolation)


def same_sound(pair: Floats, active: Array, tolerance: float, gain: float = 1.0) -> Array:
    """[frames]: whether two microphones rise and fall together at a like level, judged each second.

    Only `active` frames count, whose ratio of energies is within a factor of `tolerance` of `gain`.
    """
    whole = len(active) // _WINDOW * _WINDOW
    windows = np.nan_to_num(pair[:, :whole], nan=_SILENCE).reshape(2, -1, _WINDOW, pair.shape[2])
    first, second = windows.sum(axis=3)
    alike = (first < tolerance * gain * second) & (gain * second < tolerance * first)
    counted = active[:whole].reshape(-1, _WINDOW) & alike
    a, b = np.diff(np.log(windows), axis=2) * counted[:, 1:, None]
    together, spread = (a * b).sum(axis=(1, 2)), np.sqrt((a * a).sum(axis=(1, 2)) * (b * b).sum(axis=(1, 2)))
    same = (together > _SAME_SOUND * spread) & (counted.mean(axis=1) > 0.4)
    return np.pad(np.repeat(same, _WINDOW), (0, len(active) - whole))


def _coupling(smoothed: Floats, leads: Array, present: Array) -> Floats:
    """[from, into, bands]: the energy that bleeds, for each unit in the microphone that `leads`.

    Overlap can only raise the ratio of two microphones, so the bleed shows in its low values. At a wrong
    delay those are lower still, so the delay that makes them highest is the true one.
    """
    count, length, bands = smoothed.shape
    coupling = np.zeros((count, count, bands), np.float32)
    delays = np.arange(-_BLEED_LEAD, _BLEED_LAG)[:, None]
    for source, target in itertools.permutations(range(count), 2):
        if len(times := np.flatnonzero(leads[source] & present[target])):
            times = times[:: len(times) // _ENOUGH_FRAMES + 1]
            ratios = smoothed[target, (times + delays).clip(0, length - 1)] / smoothed[source, times]
            low = np.quantile(ratios, _LOW_QUANTILE, axis=1).max(axis=0)
            coupling[source, target] = _LOW_TO_TYPICAL * low
    return coupling


def _switched_on(loudness: Floats) -> Array:
    """[frames]: before the stream ends, and not in digital silence that pads an unbroken recording.

    Such padding would pass for a microphone without noise or bleed.
    """
    sounding = np.flatnonzero(loudness > _PADDING)
    if len(sounding) * FRAME_SECONDS < _UNBROKEN_SECONDS or len(sounding) < (1 - _LOW_QUANTILE) * np.ptp(
        sounding
    ):
        return ~np.isnan(loudness)
    return np.isin(np.arange(len(loudness)), sounding)


def _peak(loudness: Floats) -> float:
    """The level of the loudest third of a second, so that one click does not set it."""
    return float(np.sort(loudness)[-10:][0])


def _noise_floor(smoothed: Floats, present: Array, peak: float) -> Floats:
    """[bands]: the least energy that counts as sound."""
    noise = np.quantile(smoothed[present], 0.05, axis=0) if present.any() else smoothed[0]
    return np.asarray(_ABOVE_NOISE * noise + peak / _DYNAMIC_RANGE)


def _smoothed(energies: Floats) -> Floats:
    """Each frame added to its neighbours."""
    total = energies.copy()
    total[:, 1:] += energies[:, :-1]
    total[:, :-1] += energies[:, 1:]
    return total


def _widened(values: Array, before: int, after: int) -> Array:
    """A running maximum along axis 1: each value spreads this many frames back, and this many on."""
    widened = values.copy()
    for shift in range(1, before + 1):
        np.maximum(widened[:, :-shift], values[:, shift:], out=widened[:, :-shift])
    for shift in range(1, after + 1):
        np.maximum(widened[:, shift:], values[:, :-shift], out=widened[:, shift:])
    return widened
