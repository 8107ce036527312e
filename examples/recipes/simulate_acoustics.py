"""Rooms, microphones and audiences for simulated episodes."""

import numpy as np
from scipy import signal

from spkplug import SAMPLE_RATE, Floats

Generator = np.random.Generator
CROWD_SAMPLES = 8 * SAMPLE_RATE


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


def telephone(samples: Floats, rng: Generator) -> Floats:
    """Through a narrow-band line: 8 kHz, mostly without the bass, and mostly in 8-bit µ-law."""
    band = [rng.choice([60, 200, 300, 300]), rng.uniform(3300, 3900)]
    line = signal.sosfilt(
        signal.butter(rng.choice([2, 4, 8]), band, "band", fs=SAMPLE_RATE, output="sos"), samples
    )
    line = signal.resample_poly(line, 1, 2).clip(-1, 1)
    if rng.random() < 0.7:
        codes = np.rint(np.log1p(255 * np.abs(line)) / np.log(256) * 127)
        line = np.sign(line) * (256 ** (codes / 127) - 1) / 255
    return signal.resample_poly(line, 2, 1)[: len(samples)].astype(np.float32)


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


def audience(laughs: list[Floats], rng: Generator) -> Floats:
    """From one person laughing to a full studio."""
    return _crowd(laughs, rng.choice([1, 2, 4, 8, 16, 30]), rng)


def ha_ha(voice: Floats, rng: Generator) -> Floats:
    """A laugh in that voice: its loudest vowel again and again, breathy, high at first and then falling."""
    voice, size = excerpt(voice, 2 * SAMPLE_RATE, rng), SAMPLE_RATE // 8
    vowel = max(np.split(voice, len(voice) // size), key=np.std)
    pitch, pause, calls = rng.uniform(1, 1.7), rng.uniform(0.05, 0.15), []
    for number in range(rng.integers(3, 10)):
        call = at_level(sped(vowel, pitch * 0.97**number))
        call += at_level(coloured(hiss(len(call), rng), microphone(rng, 6)), -12)
        calls += [faded(call, 0.03) * 0.88**number, np.zeros(int(pause * SAMPLE_RATE), np.float32)]
    return np.concatenate(calls)


def roar(rng: Generator) -> Floats:
    """An audience so large that its laughter is a wavering band of noise."""
    band = signal.butter(2, [rng.uniform(300, 800), rng.uniform(1200, 3500)], "band", fs=SAMPLE_RATE)
    swell = rng.lognormal(0, rng.uniform(0.1, 0.5), 60)
    envelope = np.interp(np.linspace(0, len(swell) - 1, CROWD_SAMPLES), np.arange(len(swell)), swell)
    return _in_hall((signal.lfilter(*band, hiss(CROWD_SAMPLES, rng)) * envelope).astype(np.float32), rng)


def swelling(speech: Floats, rng: Generator) -> Floats:
    """People who talk stress some words and swallow others, far more than people who read aloud."""
    decibels = rng.normal(0, rng.uniform(3, 7), len(speech) // int(0.4 * SAMPLE_RATE) + 2)
    gains = np.interp(np.linspace(0, len(decibels) - 1, len(speech)), np.arange(len(decibels)), decibels)
    return (speech * 10 ** (gains / 20)).astype(np.float32)


def hummed(speech: Floats, rng: Generator) -> Floats:
    """As if said with closed lips."""
    return signal.lfilter(*signal.butter(2, rng.uniform(300, 600), fs=SAMPLE_RATE), speech).astype(np.float32)


def breaths(size: int, rng: Generator) -> Floats:
    """Breathing and rustling, as close microphones hear it."""
    sound, loudest = np.zeros(size, np.float32), rng.uniform(-35, -12)
    for first in rng.integers(size, size=size // (5 * SAMPLE_RATE)):
        place = sound[first : first + int(rng.uniform(0.05, 0.9) * SAMPLE_RATE)]
        noise = at_level(coloured(hiss(len(place), rng), microphone(rng, 8)), loudest - rng.uniform(0, 15))
        place += faded(noise, rng.uniform(0.01, 0.3))
    return sound


def murmur(voices: list[Floats], rng: Generator) -> Floats:
    """So many people at once that none can be followed."""
    return _crowd([voice[: 3 * SAMPLE_RATE] for voice in voices], rng.integers(12, 30), rng)


def applause(rng: Generator) -> Floats:
    claps = rng.standard_normal(CROWD_SAMPLES) * (rng.random(CROWD_SAMPLES) < 10 ** rng.uniform(-3, 0))
    return _in_hall(claps.astype(np.float32), rng)


def tones(rng: Generator) -> Floats:
    """Beeps, rings and held notes."""
    times = np.arange(CROWD_SAMPLES) / SAMPLE_RATE
    harmonics = np.arange(1, rng.choice([2, 2, 3, 6]))[:, None]
    note = (np.sin(2 * np.pi * rng.uniform(150, 1200) * harmonics * times) / harmonics).sum(axis=0)
    return at_level(note * (times * rng.uniform(0.5, 4) % 1 < rng.uniform(0.5, 1.2)))


def melody(rng: Generator) -> Floats:
    """Up to three parts of held or plucked notes, with a waver like a singer's."""
    times = np.arange(int(rng.uniform(0.15, 0.8) * SAMPLE_RATE), dtype=np.float32) / SAMPLE_RATE
    clock = times + rng.uniform(0, 3e-4) * np.sin(35 * times)
    harmonics = np.arange(1, 8, dtype=np.float32)[:, None]
    timbre = rng.random(harmonics.shape) / harmonics * np.exp(-rng.uniform(0, 8) * times)
    scale = rng.uniform(80, 250) * 2 ** (np.array([0, 2, 4, 7, 9, 12, 14, 16, 19, 21, 24]) / 12)
    notes = np.array(
        [(np.sin(2 * np.pi * hertz * harmonics * clock) * timbre).sum(axis=0) for hertz in scale]
    )
    played = notes[rng.integers(len(notes), size=(rng.integers(1, 4), CROWD_SAMPLES // len(times)))]
    return _in_hall(played.sum(axis=0).ravel().astype(np.float32), rng)


def _crowd(sources: list[Floats], people: int, rng: Generator) -> Floats:
    chosen = (sources[index] for index in rng.integers(len(sources), size=people))
    voices = (at_level(sped(source, rng.uniform(0.8, 1.4)), rng.normal(0, 3)) for source in chosen)
    return _in_hall(sum(excerpt(voice, CROWD_SAMPLES, rng) for voice in voices), rng)


def _in_hall(samples: Floats, rng: Generator) -> Floats:
    heard = coloured(in_room(samples, rng, 0.7, rng.uniform(-6, 6)), microphone(rng, 5))
    band = signal.firwin(
        129, [rng.uniform(50, 400), rng.uniform(2000, 7900)], pass_zero=False, fs=SAMPLE_RATE
    )
    return at_level(coloured(heard, band))
