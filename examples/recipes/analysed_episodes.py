"""Simulated episodes as an extractor hears them, with casts drawn the way users enrol people."""

import json
from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np

import spkplug
from spkplug import Analysis, Extractor, Floats, Result, Voiceprint
from spkplug.arrays import unit
from spkplug.spans import covered
from spkplug_neural.segments import reliability, subsegment_seconds, subsegment_spans

LOOKALIKES = 60


@attrs.frozen
class Analysed:
    """`voices` has a voiceprint of each speaker's enrolment clip. `live` is as in simulate.py's `Style`."""

    analysis: Analysis
    reference: Result
    voices: dict[str, Voiceprint]
    live: bool = False

    def spans_of(self, speaker: str) -> Floats:
        return np.array([turn[:2] for turn in self.reference.turns() if turn[2] == speaker]).reshape(-1, 2)

    def shares(self, spans: Floats) -> Floats:
        """[spans, speakers]: the part of each span in which each of the reference's speakers speaks."""
        seconds = [covered(spans, self.spans_of(speaker.id)) for speaker in self.reference.speakers]
        return np.column_stack(seconds) / np.diff(spans).clip(1e-3)


def analysed(episodes: Path, extractor: Extractor) -> list[Analysed]:
    def heard(folder: Path) -> Analysed:
        clips = {
            path.stem: spkplug.analyze(path, extractor) for path in sorted((folder / "voices").iterdir())
        }
        voices = {name: extractor.voiceprint(clip.analysis) for name, clip in clips.items()}
        return Analysed(
            spkplug.analyze(folder / "episode.wav", extractor).analysis,
            spkplug.read(folder / "episode.rttm"),
            {name: voice for name, voice in voices.items() if voice},
            json.loads((folder / "style.json").read_text("utf-8"))["live"],
        )

    return [heard(folder) for folder in sorted(episodes.iterdir())]


def variations(
    episodes: list[Analysed], count: int, rng: np.random.Generator, lookalikes: float = 0.5
) -> Iterator[Analysed]:
    """Each episode `count` times, with `voices` as a cast: some speakers left out, absent people added."""
    everyone = [pair for episode in episodes for pair in episode.voices.items()]
    population = np.array([voice.vector for _, voice in everyone])
    for _ in range(count):
        for episode in episodes:
            kept = rng.choice([0.0, 0.3, 0.6, 0.8, 1.0], p=[0.1, 0.15, 0.35, 0.28, 0.12])
            cast = {name: voice for name, voice in episode.voices.items() if rng.random() < kept}
            speakers = episode.reference.labels()
            absent = rng.integers(len(everyone), size=rng.choice([0, 0, 1, 2, 4, 8, 16])).tolist()
            for name, voice in episode.voices.items():
                if name not in cast and rng.random() < lookalikes:  # Strangers sound like cast members.
                    absent.append(np.argsort(-population @ voice.vector)[rng.integers(LOOKALIKES)])
            cast |= dict(everyone[index] for index in absent if everyone[index][0] not in speakers)
            varied = attrs.evolve(episode, voices=cast)
            yield _roughened(varied, population, rng) if rng.random() < 0.7 else varied


def with_noises(episode: Analysed, noises: Floats, rng: np.random.Generator) -> Analysed:
    """Some turns become laughter or music that fooled the segmenter.

    The refiner knows the simulated noises too well to let them through, but lets others through.
    """
    spans, turns = subsegment_spans(episode.analysis), episode.reference.segments
    times = np.array([(turn.start, turn.end) for turn in turns])
    apart = episode.shares(times).sum(axis=1) < 1.01
    chosen = apart & (np.diff(times)[:, 0] < 3) & (rng.random(len(times)) < rng.choice([0, 0, 0.05, 0.15]))
    replaced = np.flatnonzero(covered(spans, times[chosen]) > np.diff(spans)[:, 0] / 2)
    alike = np.argsort(-noises @ noises[rng.integers(len(noises))])[: len(noises) // 10]
    vectors = episode.analysis.arrays["vectors"].copy()
    other_voice = vectors[rng.integers(len(vectors), size=len(replaced))] * rng.uniform(
        0, 0.5, (len(replaced), 1)
    )
    vectors[replaced] = unit(noises[rng.choice(alike, len(replaced))] + other_voice)
    analysis = attrs.evolve(episode.analysis, arrays={**episode.analysis.arrays, "vectors": vectors})
    spoken = tuple(turn for turn, gone in zip(turns, chosen, strict=True) if not gone)
    return attrs.evolve(
        episode, analysis=analysis, reference=attrs.evolve(episode.reference, segments=spoken)
    )


def _roughened(episode: Analysed, population: Floats, rng: np.random.Generator) -> Analysed:
    """Real recordings move embeddings more than simulated rooms do. Move them the ways that voices differ.

    The whole series shares one offset, each scene has another, each turn its own, and enrolment is weaker.
    """

    def directions(count: int) -> Floats:
        return unit(
            rng.normal(size=(count, 40)) @ (population[rng.integers(len(population), size=40)] - centre)
        )

    centre = population.mean(axis=0)
    series = directions(1)[0] * rng.uniform(0.15, 0.6)
    arrays, spans = dict(episode.analysis.arrays), subsegment_spans(episode.analysis)
    scenes = (spans[:, 0] // rng.uniform(30, 200)).astype(int)
    turns = np.searchsorted([turn[0] for turn in episode.reference.turns()], spans.mean(axis=1))
    offsets = series + directions(scenes.max(initial=0) + 1)[scenes] * rng.uniform(0, 0.3)
    offsets += directions(turns.max(initial=0) + 1)[turns] * rng.uniform(0, 0.7)
    trust = reliability(subsegment_seconds(episode.analysis))[:, None]
    arrays["vectors"] = unit(arrays["vectors"] + offsets * (0.3 + trust)).astype(np.float16)
    shift, weakness = series * (rng.random() < 0.8), rng.uniform(0, 0.55)
    voices = {
        name: attrs.evolve(
            voice, vector=unit(voice.vector + shift + directions(1)[0] * weakness).astype(np.float32)
        )
        for name, voice in episode.voices.items()
    }
    return attrs.evolve(episode, analysis=attrs.evolve(episode.analysis, arrays=arrays), voices=voices)
