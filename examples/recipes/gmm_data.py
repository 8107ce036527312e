"""Training material for the gmm extractor: measured sessions of single voices, and measured episodes."""

import copy
import csv
import zlib
from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np

from simulate import Simulator, Turn, loud_frames
from simulate_acoustics import Generator, at_level, coloured, excerpt, hiss, in_room, microphone, sped
from spkplug import SAMPLE_RATE, Array, Floats, covered, read, true_runs
from spkplug_gmm.features import FRAME_SECONDS, measure

SESSION_SECONDS = 9
LONG_SECONDS = 900.0
# A voice played this much faster or slower passes for another person.
SPEEDS = (1.0, 0.88, 1.12)


@attrs.frozen
class Session:
    """One voice through one channel. `speech` [frames] marks the frames of `table` that hold it."""

    speaker: str
    speed: float
    recording: int
    table: Array
    speech: Array


@attrs.frozen
class Measured:
    """An episode and its enrolment clips, as tables of measurements."""

    table: Array
    turns: list[Turn]
    clips: dict[str, Array]

    @property
    def speech(self) -> Array:
        return frames_inside(np.array([turn[:2] for turn in self.turns]), len(self.table))


def frames_inside(spans: Floats, count: int) -> Array:
    edges = np.arange(count + 1) * FRAME_SECONDS
    return covered(np.column_stack([edges[:-1], edges[1:]]), spans) > FRAME_SECONDS / 2


def women(material: Path) -> set[str]:
    with (material / "voices.csv").open(encoding="utf-8") as table:
        return {row["speaker"] for row in csv.DictReader(table) if row["gender"] == "f"}


def split(simulator: Simulator) -> tuple[Simulator, Simulator]:
    """Two thirds of the voices train the models. The rest calibrate them, and must be new to them."""
    parts = copy.copy(simulator), copy.copy(simulator)
    for part, held_out in zip(parts, (False, True), strict=True):
        voices = simulator.voices.items()
        part.voices = {
            name: voice for name, voice in voices if (zlib.crc32(name.encode()) % 3 == 0) == held_out
        }
    return parts


def episodes(simulator: Simulator, count: int, seed: int) -> Iterator[Measured]:
    for number in range(count):
        episode = simulator.episode(np.random.default_rng([seed, number]))
        clips = {name: measure([clip])[0] for name, clip in episode.clips.items()}
        yield Measured(measure([episode.samples])[0], episode.turns, clips)


class FullLength(Simulator):
    """Simulates a quarter of an hour, whatever the voices can fill, since clusters grow with the episode."""

    def __init__(self, simulator: Simulator) -> None:
        vars(self).update(vars(simulator))

    def _timeline(self, name: str, rng: Generator) -> tuple[list[Turn], float]:
        path = self.timelines["series"][rng.integers(len(self.timelines["series"]))]
        turns = [turn for turn in read(path).turns() if turn[0] + 0.15 < turn[1] < LONG_SECONDS]
        return turns, LONG_SECONDS


def held_out_episodes(simulator: Simulator) -> list[Measured]:
    return [*episodes(simulator, 120, seed=2), *episodes(FullLength(simulator), 8, seed=3)]


def sessions(simulator: Simulator, speeds: tuple[float, ...], rng: Generator) -> Iterator[Session]:
    for speaker, recordings in simulator.voices.items():
        seconds = sum(map(len, recordings)) / SAMPLE_RATE
        count = int(np.clip(max(seconds / 7, 2 * len(recordings)), 3, 10))
        for speed in speeds:
            for number in range(count):
                recording = number % len(recordings)
                source = recordings[recording]
                words = excerpt(source, min(len(source), SESSION_SECONDS * SAMPLE_RATE), rng)
                words = sped(words, speed + rng.normal(0, 0.015))
                table, _ = measure([_recorded(words, simulator, rng)])
                loud = np.convolve(loud_frames(words), np.ones(15), "same") > 0
                speech = frames_inside(true_runs(loud) * 0.01, len(table))
                yield Session(speaker, speed, recording, table, speech)


def _recorded(words: Floats, simulator: Simulator, rng: Generator) -> Floats:
    if rng.random() < 0.8:
        words = in_room(words, rng, rng.uniform(0.15, 0.7), rng.uniform(0, 20))
    words = at_level(words) + at_level(hiss(len(words), rng), -rng.uniform(15, 50))
    if rng.random() < 0.5:
        sounds = simulator.sounds[rng.choice(["music", "noise"])]
        words += at_level(excerpt(sounds[rng.integers(len(sounds))], len(words), rng), -rng.uniform(10, 30))
    return at_level(coloured(words, microphone(rng, 3.5, telephone=rng.random() < 0.03)), -26)
