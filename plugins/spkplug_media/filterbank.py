"""Log mel energies, computed as Kaldi does without dither."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spkplug import SAMPLE_RATE, Floats

FFT_SIZE = 512
PRE_EMPHASIS = np.float32(0.97)
LOWEST_HZ = 20


def frames(samples: Floats, window: int, hop: int) -> Floats:
    """A view [frames, window] of the whole windows, one every `hop` samples."""
    if len(samples) < window:
        return np.zeros((0, window), np.float32)
    return sliding_window_view(samples, window)[::hop]


def log_mel(samples: Floats, window: int = 400, hop: int = 160, bands: int = 80) -> Floats:
    """[frames, bands], from float32 samples in [-1, 1]. `window` and `hop` count samples."""
    framed = frames(samples, window, hop)
    centred = framed - framed.mean(axis=1, keepdims=True)
    padded = np.zeros((len(framed), FFT_SIZE), np.float32)
    # The window is zero at its first sample, so that one needs no pre-emphasis.
    padded[:, 1:window] = (centred[:, 1:] - PRE_EMPHASIS * centred[:, :-1]) * _povey_window(window)[1:]
    spectrum = np.fft.rfft(padded, norm="ortho")  # The default norm computes in float64, 2.6 times slower.
    energies = (spectrum.real**2 + spectrum.imag**2) @ (FFT_SIZE * _mel_filters(bands))
    return np.asarray(np.log(np.maximum(energies, np.finfo(np.float32).eps)))


@cache
def _povey_window(size: int) -> Floats:
    return (np.hanning(size) ** 0.85).astype(np.float32)


@cache
def _mel_filters(bands: int) -> Floats:
    """[frequencies, bands]: triangles, evenly spaced in mel."""
    mels = np.log1p(np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE) / 700)
    edges, width = np.linspace(np.log1p(LOWEST_HZ / 700), mels[-1], bands + 2, retstep=True)
    return np.asarray(np.maximum(1 - np.abs(mels[:, None] - edges[1:-1]) / width, 0), np.float32)
