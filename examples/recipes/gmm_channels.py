"""Rougher recording conditions than simulate.py's, which Gaussian mixtures would take for a voice."""

import attrs
import numpy as np
from scipy import signal

from simulate_acoustics import Generator, at_level, coloured, faded
from spkplug import SAMPLE_RATE, Array, Floats
from spkplug_gmm.features import CEPSTRA, MFCC

HERTZ = np.r_[0, np.geomspace(60, SAMPLE_RATE / 2, 48).round()]
DOMAIN_SHIFT = 0.2, 0.6


def _filter(decibels: Floats) -> Floats:
    return signal.firwin2(513, HERTZ, 10 ** (decibels / 20), fs=SAMPLE_RATE, window="blackman").astype("f4")


def _wandering(rng: Generator, step: float) -> Floats:
    return np.cumsum(rng.normal(0, step, len(HERTZ)))


def bursts(size: int, rng: Generator) -> Floats:
    """Breath on a microphone, knocks and rustling: mostly low, never voiced, and never steady for long."""
    sound = np.zeros(size, np.float32)
    tilt = -rng.uniform(0, 1.3) * np.arange(len(HERTZ))
    for _ in range(int(size / SAMPLE_RATE * rng.uniform(0.2, 1.2))):
        place = sound[rng.integers(size) :][: int(rng.uniform(0.05, 1.5) * SAMPLE_RATE)]
        noise = coloured(rng.standard_normal(len(place), np.float32), _filter(tilt + _wandering(rng, 1.5)))
        flutter = rng.normal(0, rng.uniform(0.2, 1), len(place) // rng.integers(300, 2000) + 2)
        noise *= np.exp(np.interp(np.linspace(0, len(flutter), len(place)), range(len(flutter)), flutter))
        place += faded(at_level(noise, rng.normal(0, 6)), rng.uniform(0.005, 0.2))
    return at_level(sound)


@attrs.frozen
class Channel:
    """A room's resonances, a limited band, a noise floor of any colour, bursts and overload."""

    response: Floats
    floor: Floats
    floor_decibels: float
    burst_decibels: float | None
    ceiling: float

    @classmethod
    def draw(cls, rng: Generator) -> "Channel":
        gains = rng.normal(0, rng.uniform(0, 3), len(HERTZ)) + _wandering(rng, 0.5)
        low, high = rng.choice([(0, 8000), (150, 8000), (0, 5500), (300, 3500)], p=[0.72, 0.14, 0.07, 0.07])
        gains[(low > HERTZ) | (high < HERTZ)] -= 70
        floor = _filter(_wandering(rng, 2) - rng.uniform(0, 1) * np.arange(len(HERTZ)))
        burst_decibels = -rng.uniform(3, 25) if rng.random() < 0.3 else None
        return cls(
            _filter(gains), floor, -rng.uniform(18, 50), burst_decibels, rng.choice([2, 4, *[50] * 10])
        )

    def record(self, samples: Floats, rng: Generator) -> Floats:
        floor = coloured(rng.standard_normal(len(samples), np.float32), self.floor)
        samples = at_level(coloured(samples, self.response)) + at_level(floor, self.floor_decibels)
        if self.burst_decibels is not None:
            samples += bursts(len(samples), rng) * 10 ** (self.burst_decibels / 20)
        return at_level(samples.clip(-self.ceiling, self.ceiling), -26)


def in_another_domain(tables: list[Array], rng: Generator) -> list[Array]:
    """With the cepstra of all the tables mixed by one random matrix.

    A real programme differs from the training set in ways that the projection has not learned to ignore, and
    that raise the scores of all its voices against each other. This stands in for that domain mismatch.
    """
    mixing = np.eye(tables[0].shape[1])
    strength = rng.uniform(*DOMAIN_SHIFT)
    mixing[MFCC:, MFCC:] += rng.normal(0, strength / np.sqrt(CEPSTRA), (CEPSTRA, CEPSTRA))
    return [np.rint(table @ mixing).clip(-127, 127).astype(np.int8) for table in tables]
