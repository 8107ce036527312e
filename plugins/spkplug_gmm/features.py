"""One table of measurements a frame, and the views of it that each stage uses (the paper's Table 1)."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from spkplug import SAMPLE_RATE, Array, Floats, Ints
from spkplug_media.filterbank import frames, log_mel

WINDOW, HOP = 512, 256
FRAME_SECONDS = HOP / SAMPLE_RATE
BLOCK_FRAMES = 512

# The last two of 42 bands depend on the resampler and the codec more than on the voice.
BANDS, USED_BANDS, CEPSTRA = 42, 40, 28
DYNAMIC_RANGE = 13.0
# Louder samples keep quiet recordings above the filterbank's floor.
GAIN = np.float32(1024)

# Pitch needs three periods of a deep voice, but only the frequencies below 1.3 kHz.
PITCH_WINDOW, PITCH_DECIMATION, PITCH_FFT, PITCH_BINS = 768, 4, 256, 84
PITCH_OCTAVES = np.linspace(-1.35, 1.55, 88, dtype=np.float32)
MIDDLE_HZ = 160

ZCR, ENERGY, PITCH, VOICING, MFCC = range(5)
# A byte a measurement: 7 MB an hour. The steps are a small fraction of each column's spread.
STEPS = np.r_[1 / 127, 1 / 8, 1 / 80, 1 / 127, 0.45 / np.sqrt(np.arange(1, CEPSTRA + 1))].astype(np.float32)
# About 90 dB below full scale.
SILENT_ENERGY = -8.5


def measure(audio: Iterable[Floats]) -> tuple[Array, int]:
    """The int8 table [frames, columns], and the number of samples. Frame i is centred on hop i."""
    margin = (PITCH_WINDOW - HOP) // 2
    size = BLOCK_FRAMES * HOP + 2 * margin
    pending, held, samples, tables = [np.zeros(margin, np.float32)], margin, 0, []
    for chunk in audio:
        pending.append(chunk)
        held, samples = held + len(chunk), samples + len(chunk)
        if held >= size:
            rest = np.concatenate(pending, dtype=np.float32)
            while len(rest) >= size:
                tables.append(_measure_block(rest[:size]))
                rest = rest[BLOCK_FRAMES * HOP :]
            pending, held = [rest], len(rest)
    tables.append(_measure_block(np.concatenate([*pending, np.zeros(margin)], dtype=np.float32)))
    return np.concatenate(tables), samples


def _measure_block(samples: Floats) -> Array:
    count = len(frames(samples, PITCH_WINDOW, HOP))
    if not count:
        return np.zeros((0, len(STEPS)), np.int8)
    samples = np.clip(np.nan_to_num(samples), -1e3, 1e3)
    inner = samples[(PITCH_WINDOW - WINDOW) // 2 :][: (count - 1) * HOP + WINDOW]
    framed = frames(inner, WINDOW, HOP)
    centred = framed - framed.mean(axis=1, keepdims=True)
    signs = centred > 0
    mel = log_mel(inner * GAIN, WINDOW, HOP, BANDS)[:, :USED_BANDS]
    # A floor that follows the frame's level keeps empty bands, as in telephone speech, from dominating.
    mel = np.maximum(mel, mel.max(axis=1, keepdims=True) - DYNAMIC_RANGE)
    table = np.column_stack(
        [
            np.count_nonzero(signs[:, 1:] != signs[:, :-1], axis=1) / WINDOW,
            np.log(np.einsum("ij,ij->i", centred, centred) + 1e-12) + 6,
            *_pitch(samples),
            mel @ _cosines(),
        ]
    )
    return np.asarray(np.clip(np.rint(table / STEPS), -127, 127), np.int8)


def _pitch(samples: Floats) -> tuple[Floats, Floats]:
    """Octaves above `MIDDLE_HZ`, and how periodic the frame is, from the peak of its autocorrelation."""
    whole = len(samples) - len(samples) % PITCH_DECIMATION
    low = samples[:whole].reshape(-1, PITCH_DECIMATION) @ np.ones(PITCH_DECIMATION, np.float32)
    framed = frames(low, PITCH_WINDOW // PITCH_DECIMATION, HOP // PITCH_DECIMATION)
    window, passband, lags = _pitch_basis()
    windowed = (framed - framed.mean(axis=1, keepdims=True)) * window
    # Magnitudes rather than powers, so that one strong harmonic does not decide.
    spectrum = np.abs(np.fft.rfft(windowed, PITCH_FFT, norm="ortho")[:, :PITCH_BINS]) * passband
    correlation = spectrum @ lags
    return PITCH_OCTAVES[correlation.argmax(axis=1)], correlation.max(axis=1) / (spectrum.sum(axis=1) + 1e-9)


@cache
def _pitch_basis() -> tuple[Floats, Floats, Floats]:
    hertz = np.arange(PITCH_BINS) * SAMPLE_RATE / PITCH_DECIMATION / PITCH_FFT
    passband = np.interp(hertz, [40, 120, 900, 1300], [0, 1, 1, 0])
    periods = 1 / (MIDDLE_HZ * 2.0**PITCH_OCTAVES)
    # The window damps long lags. Undoing only part of that guards against halving the pitch.
    lags = np.cos(2 * np.pi * hertz[:, None] * periods) * np.exp((periods / 0.022) ** 2)
    window = np.hanning(PITCH_WINDOW // PITCH_DECIMATION)
    return window.astype(np.float32), passband.astype(np.float32), lags.astype(np.float32)


@cache
def _cosines() -> Floats:
    angles = np.pi / USED_BANDS * np.outer(np.arange(USED_BANDS) + 0.5, np.arange(1, CEPSTRA + 1))
    return np.asarray(np.sqrt(2 / USED_BANDS) * np.cos(angles), np.float32)


def excerpt(table: Array, start: int, stop: int, margin: int) -> Floats:
    """Rows `start - margin` to `stop + margin` in their own units, repeating the recording's ends."""
    return np.asarray(table.take(np.arange(start - margin, stop + margin), axis=0, mode="clip") * STEPS)


def deltas(values: Floats, reach: int) -> Floats:
    """The slope over `reach` frames to each side; that many rows are lost at each end."""
    count = len(values) - 2 * reach
    slope = sum(k * (values[reach + k :][:count] - values[reach - k :][:count]) for k in range(1, reach + 1))
    return np.asarray(slope / np.float32(reach * (reach + 1) * (2 * reach + 1) / 3))


def detection_features(table: Array, start: int, stop: int) -> Floats:
    """SAD: zero-crossing rate, 14 MFCC and their deltas."""
    reach = 3
    rows = excerpt(table, start, stop, reach)
    cepstra = rows[:, MFCC : MFCC + 14]
    return np.column_stack([rows[reach:-reach, ZCR], cepstra[reach:-reach], deltas(cepstra, reach)])


def segmentation_features(table: Array, start: int, stop: int) -> Floats:
    """Segmentation and resegmentation: energy and 12 MFCC."""
    return excerpt(table, start, stop, 0)[:, [ENERGY, *range(MFCC, MFCC + 12)]]


def identification_features(table: Array, start: int, stop: int) -> Floats:
    """SID: 11 MFCC, then the deltas and double deltas of those and of energy."""
    rows = excerpt(table, start, stop, 3)[:, [*range(MFCC, MFCC + 11), ENERGY]]
    slopes = deltas(rows, 2)
    return np.hstack([rows[3:-3, :11], slopes[1:-1], deltas(slopes, 1)])


def timbre_features(table: Array, start: int, stop: int) -> Floats:
    """For gender and CLR, where the naming paper names no features: 20 MFCC, voicing and pitch."""
    rows = excerpt(table, start, stop, 0)
    return np.column_stack([rows[:, MFCC : MFCC + 20], rows[:, VOICING], voiced(rows) * rows[:, PITCH]])


def voiced(rows: Floats) -> Floats:
    """From 0 to 1: how far each frame's pitch can be trusted."""
    return np.asarray(np.clip((rows[:, VOICING] - 0.3) / 0.2, 0, 1))


def blocks(count: int, size: int = 4096) -> Iterator[tuple[int, int]]:
    """Start and stop of consecutive stretches, so that memory does not grow with the recording."""
    return ((start, min(start + size, count)) for start in range(0, count, size))


def frame_spans(spans: Floats, count: int) -> Ints:
    """Spans in seconds as start and stop frames, within a recording of `count` frames."""
    return np.asarray(np.clip(np.rint(np.reshape(spans, (-1, 2)) / FRAME_SECONDS), 0, count), int)


def pieces(bounds: Ints, size: int = 4096) -> Iterator[tuple[int, int]]:
    """The frames of `bounds` [spans, 2], as stretches of at most `size`."""
    for first, last in bounds.tolist():
        for start, stop in blocks(last - first, size):
            yield first + start, first + stop
