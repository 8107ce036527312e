"""Training material for the gmm extractor: measured sessions of single voices, and measured episodes."""

import copy
import csv
import zlib
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import attrs
import numpy as np

from gmm_channels import Channel, in_another_domain
from simulate import Simulator, Style, Turn
from simulate_acoustics import Generator, at_level, coloured, excerpt, hiss, in_room, microphone, sped
from spkplug import SAMPLE_RATE, Array, Audio, Floats, name_key, read
from spkplug.spans import covered
from spkplug_gmm.detection import near_voicing
from spkplug_gmm.features import FRAME_SECONDS, measure
from spkplug_media.folders import files_under, is_media

SESSION_SECONDS = 8
LONG_SECONDS = 720.0
# simulate.py changes a mood by changing speed, which moves formants too. Past this it is another voice.
MOST_MOOD = 0.02
ABSENT_PEOPLE = 4
SPEECHLESS_EVERY = 12
# All real audio is from another domain than the simulator's, so most calibration episodes are too.
OTHER_DOMAIN_SHARE = 0.8
# A voice played this much faster or slower passes for another person.
SPEEDS = (1.0, 0.88, 1.12)


@attrs.frozen
class Session:
    """One voice through one channel. `voice` [frames] marks the frames of `table` that hold it."""

    speaker: str
    speed: float
    table: Array
    voice: Array


@attrs.frozen
class Measured:
    """An episode and its enrolment clips, as tables of measurements."""

    table: Array
    turns: list[Turn]
    clips: dict[str, Array]

    def spans_of(self, speaker: str) -> Floats:
        return np.array([turn[:2] for turn in self.turns if turn[2] == speaker]).reshape(-1, 2)

    @property
    def speech(self) -> Array:
        edges = np.arange(len(self.table) + 1) * FRAME_SECONDS
        turns = np.array([turn[:2] for turn in self.turns])
        return covered(np.column_stack([edges[:-1], edges[1:]]), turns) > FRAME_SECONDS / 2


def genders(material: Path) -> dict[str, bool]:
    """Whether each speaker is a woman."""
    with (material / "voices.csv").open(encoding="utf-8") as table:
        return {row["speaker"]: row["gender"] == "f" for row in csv.DictReader(table)}


def split(simulator: Simulator) -> tuple[Simulator, Simulator]:
    """Two thirds of the voices train the models. The rest calibrate them, and must be new to them."""
    parts = copy.copy(simulator), copy.copy(simulator)
    for part, held_out in zip(parts, (False, True), strict=True):
        voices = simulator.voices.items()
        part.voices = {
            name: voice for name, voice in voices if (zlib.crc32(name.encode()) % 3 == 0) == held_out
        }
    return parts


def episodes(simulator: Simulator, count: int, seed: int, held_out: bool) -> Iterator[Measured]:
    """Held-out ones also have clips of people who are absent, recorded like those of the others."""
    earlier: dict[str, Floats] = {}
    for number in range(count):
        if held_out and Style.draw(np.random.default_rng([seed, number])).mood > MOST_MOOD:
            continue
        rng = np.random.default_rng([seed, number])
        episode = simulator.episode(rng)
        music = simulator.sounds["music"][rng.integers(len(simulator.sounds["music"]))]
        if number % SPEECHLESS_EVERY == SPEECHLESS_EVERY - 1:
            music = sped(excerpt(music, 60 * SAMPLE_RATE, rng), rng.uniform(0.75, 1.3))
            episode = attrs.evolve(episode, samples=at_level(music, -26), turns=[])
        absent = rng.permutation([name for name in earlier if name not in episode.clips])[:ABSENT_PEOPLE]
        clips = episode.clips | {str(name): earlier[name] for name in absent} if held_out else {}
        earlier |= episode.clips
        sounds = [episode.samples, *clips.values()]
        if rng.random() < (0.35 if held_out else 0.6):
            channel, shared = Channel.draw(rng), rng.random() < 0.7
            sounds = [(channel if shared else Channel.draw(rng)).record(sound, rng) for sound in sounds]
        tables = [measure([sound])[0] for sound in sounds]
        yield Measured(tables[0], episode.turns, dict(zip(clips, tables[1:], strict=True)))


class FullLength(Simulator):
    """Simulates 12 minutes, whatever the voices can fill, since clusters grow with the episode."""

    def __init__(self, simulator: Simulator) -> None:
        vars(self).update(vars(simulator))

    def _timeline(self, name: str, rng: Generator) -> tuple[list[Turn], float]:
        path = self.timelines[name][rng.integers(len(self.timelines[name]))]
        turns = [turn for turn in read(path).turns() if turn[0] + 0.15 < turn[1] < LONG_SECONDS]
        return turns, max(turn[1] for turn in turns) + 1


def training_episodes(simulator: Simulator, seed: int) -> list[Measured]:
    return list(episodes(simulator, 72, 3 * seed + 1, held_out=False))


def held_out_episodes(simulator: Simulator, seed: int) -> list[Measured]:
    long = episodes(FullLength(simulator), 8, 3 * seed + 3, held_out=True)
    return [*episodes(simulator, 216, 3 * seed + 2, held_out=True), *long]


def domain_shifted(simulated: list[Measured], rng: Generator) -> Iterator[Measured]:
    """An episode and its clips are shifted alike, as when the clips are cut from the same programme."""
    for episode in simulated:
        tables = [episode.table, *episode.clips.values()]
        if rng.random() < OTHER_DOMAIN_SHARE:
            tables = in_another_domain(tables, rng)
        yield Measured(tables[0], episode.turns, dict(zip(episode.clips, tables[1:], strict=True)))


def real_episodes(corpus: Path) -> Iterator[Measured]:
    """`corpus` has episodes/, with an RTTM file beside each recording, and may have voices/<speaker>/."""

    def table_of(paths: Iterable[Path]) -> Array:
        return np.concatenate([measure(Audio(path))[0] for path in paths if is_media(path)])

    clips = {
        name_key(folder.name): table_of(files_under(folder)) for folder in sorted(corpus.glob("voices/*/"))
    }
    for path in filter(is_media, files_under(corpus / "episodes")):
        turns = [(start, end, name_key(who)) for start, end, who in read(path.with_suffix(".rttm")).turns()]
        yield Measured(table_of([path]), turns, clips)


def sessions(simulator: Simulator, rng: Generator) -> Iterator[Session]:
    for speaker, recordings in simulator.voices.items():
        seconds = sum(map(len, recordings)) / SAMPLE_RATE
        count = int(np.clip(max(seconds / 7, 2 * len(recordings)), 4, 10))
        for speed, number in product(SPEEDS, range(count)):
            source = recordings[number % len(recordings)]
            words = excerpt(source, min(len(source), SESSION_SECONDS * SAMPLE_RATE), rng)
            table, _ = measure([_recorded(sped(words, speed + rng.normal(0, 0.015)), simulator, rng)])
            yield Session(speaker, speed, table, near_voicing(table))


def _recorded(words: Floats, simulator: Simulator, rng: Generator) -> Floats:
    if rng.random() < 0.7:
        words = in_room(words, rng, rng.uniform(0.15, 0.7), rng.uniform(0, 20))
    words = at_level(words) + at_level(hiss(len(words), rng), -rng.uniform(18, 55))
    if rng.random() < 0.4:
        sounds = simulator.sounds[rng.choice(["music", "noise", "laugh"], p=[0.4, 0.4, 0.2])]
        words += at_level(excerpt(sounds[rng.integers(len(sounds))], len(words), rng), -rng.uniform(10, 30))
    words = at_level(coloured(words, microphone(rng, 3)), -26)
    return Channel.draw(rng).record(words, rng) if rng.random() < 0.7 else words
