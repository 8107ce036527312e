"""Fit the `neural` scorers that need no speakers told apart: channel, voiced, speech and female."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import simulate_acoustics as acoustics
from analysed_episodes import Analysed
from simulate import Simulator
from simulate_acoustics import Generator
from spkplug import SAMPLE_RATE, Floats
from spkplug.arrays import unit
from spkplug_neural import NeuralExtractor
from spkplug_neural.scorers import Scorers, stacked
from spkplug_neural.segments import segments_of
from spkplug_neural.subsegments import LONGEST_CLIP, dithered
from train_neural_fitting import Rows, rows

CHANNEL_DIRECTIONS = 2
NOISE_CLIPS = 1000


def embedded(clip: Floats, extractor: NeuralExtractor) -> Floats:
    return unit(extractor.embed(dithered(clip.astype(np.float32))[0][None])[0])


def channel_directions(simulator: Simulator, extractor: NeuralExtractor, rng: Generator) -> Floats:
    """[directions, dimensions]: the main ways in which a telephone line moves an embedding."""
    clips = (acoustics.excerpt(voice[0], LONGEST_CLIP, rng) / 20 for voice in simulator.voices.values())
    moves = [
        embedded(acoustics.telephone(each, rng), extractor) - embedded(each, extractor) for each in clips
    ]
    return np.linalg.svd(moves, full_matrices=False)[2][:CHANNEL_DIRECTIONS]


def noises(simulator: Simulator, rng: Generator) -> Iterator[Floats]:
    """What a segmenter takes for speech: laughter, applause, music, tones and noise."""
    laughs, music, others = (list(simulator.sounds[kind]) for kind in ("laugh", "music", "noise"))
    crowds = [acoustics.audience(laughs, rng) for _ in range(60)] + [acoustics.roar(rng) for _ in range(20)]
    music += [acoustics.melody(rng) for _ in range(3)]
    others += [acoustics.applause(rng) for _ in range(10)] + [acoustics.tones(rng) for _ in range(20)]
    for _ in range(NOISE_CLIPS):
        sources = (crowds, music, others)[rng.choice(3, p=[0.5, 0.3, 0.2])]
        size = int(rng.uniform(0.3, 2) * SAMPLE_RATE)
        sound = acoustics.excerpt(sources[rng.integers(len(sources))], size, rng)
        sound = acoustics.at_level(acoustics.sped(sound, rng.uniform(0.8, 1.25)), -25)[:LONGEST_CLIP]
        sound += acoustics.at_level(acoustics.hiss(len(sound), rng), -rng.uniform(35, 75))
        yield acoustics.telephone(sound, rng) if rng.random() < 0.2 else sound


def voiced_rows(episodes: list[Analysed], noise: Floats, scorers: Scorers) -> Iterator[Rows]:
    """Whether an embedding is of a voice at all."""
    yield rows(scorers.compensated(noise), 0, 1.0)
    for episode in episodes:
        segments = segments_of(episode.analysis, scorers)
        voices = episode.shares(segments.spans).sum(axis=1)
        yield rows(segments.vectors, voices > 0.5, ((voices < 0.1) | (voices > 0.9)) * 0.5)


def speech_rows(episode: Analysed, scorers: Scorers) -> Rows:
    """A second speaker is only right where the reference has two."""
    segments = segments_of(episode.analysis, scorers)
    voices = episode.shares(segments.spans).sum(axis=1)
    features = stacked(list(segments.speech_features().values()))
    return rows(features, voices - (1 - segments.alone), np.diff(segments.spans)[:, 0])


def female_rows(episodes: list[Analysed], material: Path) -> Iterator[Rows]:
    with (material / "voices.csv").open(encoding="utf-8", newline="") as table:
        female = {row["speaker"]: row["gender"] == "f" for row in csv.DictReader(table)}
    vectors = defaultdict(list)
    for episode in episodes:
        for name in episode.voices.keys() & female.keys():
            vectors[name].append(episode.voices[name].vector)
    return (rows(np.array(own), female[name], 1 / len(own)) for name, own in sorted(vectors.items()))
