"""Rooms, microphones and audiences for simulated episodes."""

import numpy as np
from scipy import signal

from spkplug import SAMPLE_RATE, Floats

Generator = np.random.Generator


def at_level(samples: Floats, decibels: float = 0.0) -> Floats:
    """Scaled so that 0 dB has a root mean square of 1."""
    return (samples * 10 ** (decibels / 20) / (np.sqrt(np.mean(samples**2)) + 1e-9)).astype(np.float32)


def sped(samples: Floats, factor: float) -> Floats:
    """Faster and higher, or slower and lower. A few percent stand in for a change of mood."""
    return signal.resample_poly(samples, 100, round(100 * factor)).astype(np.float32)


def faded(samples: Floats, seconds: float = 0.01) -> Floats:
    steps = np.arange(len(samples), dtype=np.float32)
    return samples * np.minimum(np.minimum(steps, steps[::-1]) / np.float32(seconds * SAMPLE_RATE), 1)


def excerpt(samples: Floats, size: int, rng: Generator) -> Floats:
    """`size` samples from a random place, looping if need be."""
    return samples[(rng.integers(len(samples)) + np.arange(size)) % len(samples)]


def microphone(rng: Generator, decibels: float, telephone: bool = False) -> Floats:
    """A filter with a random smooth response that strays by about `decibels`."""
    hertz = np.array([0, 150, 300, 600, 1200, 2400, 3400, 3900, 5500, 8000])
    gains = 10 ** (rng.normal(0, decibels, len(hertz)) / 20)
    if telephone:
        gains *= (hertz >= 300) & (hertz <= 3400)
    return signal.firwin2(129, hertz, gains, fs=SAMPLE_RATE).astype(np.float32)


def coloured(samples: Floats, response: Floats) -> Floats:
    return signal.oaconvolve(samples, response, mode="same")


def in_room(samples: Floats, rng: Generator, decay_seconds: float, direct_decibels: float) -> Floats:
    """With an echo that falls by 60 dB in `decay_seconds`, that much weaker than the direct sound."""
    times = np.arange(int(decay_seconds * SAMPLE_RATE)) / SAMPLE_RATE
    response = rng.normal(size=len(times)) * 10 ** (-3 * times / decay_seconds) * (times > 0.003)
    response *= 10 ** (-direct_decibels / 20) / np.linalg.norm(response)
    response[0] = 1
    return signal.oaconvolve(samples, response.astype(np.float32))[: len(samples)]


def hiss(size: int, rng: Generator) -> Floats:
    white = rng.standard_normal(size, np.float32)
    return at_level(signal.lfilter([1], [1, -rng.uniform(0, 0.98)], white))


def audience(laughs: list[Floats], rng: Generator, seconds: float = 8.0) -> Floats:
    """From one person laughing to a full studio."""
    size = int(seconds * SAMPLE_RATE)
    people = rng.choice([1, 2, 4, 8, 16, 30])
    chosen = (laughs[index] for index in rng.integers(len(laughs), size=people))
    crowd = sum(excerpt(at_level(sped(laugh, rng.uniform(0.8, 1.3))), size, rng) for laugh in chosen)
    return at_level(coloured(in_room(crowd, rng, 0.7, rng.uniform(-6, 6)), microphone(rng, 5)))
