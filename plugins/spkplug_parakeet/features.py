"""Parakeet's input: log mel energies on Slaney's scale, normalised over each chunk."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spkplug import SAMPLE_RATE, Floats

BANDS = 128
HOP, WINDOW, FFT_SIZE = 160, 400, 512
PRE_EMPHASIS = np.float32(0.97)


def features(samples: Floats) -> Floats:
    """[frames, bands], a frame every 10 ms, from at least 20 ms of samples."""
    emphasised = np.append(samples[:1], samples[1:] - PRE_EMPHASIS * samples[:-1])
    frames = sliding_window_view(np.pad(emphasised, WINDOW // 2), WINDOW)[::HOP][: len(samples) // HOP]
    # The default norm computes in float64, which is slower.
    spectrum = np.fft.rfft(frames * np.hanning(WINDOW).astype(np.float32), FFT_SIZE, norm="ortho")
    logs = np.log((spectrum.real**2 + spectrum.imag**2) @ (FFT_SIZE * _mel_filters()) + 2**-24)
    centred = logs - logs.mean(axis=0, dtype=float)
    return np.asarray(centred / (centred.std(axis=0, ddof=1) + 1e-5), np.float32)


@cache
def _mel_filters() -> Floats:
    """[frequencies, bands]: triangles of equal area. The scale is linear up to 1 kHz, which is 15 mel."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, BANDS + 2)
    edges = 1000 * np.where(mels < 15, mels / 15, np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
    triangles = [np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    return np.asarray(np.transpose(triangles) * 2 / (edges[2:] - edges[:-2]), np.float32)
