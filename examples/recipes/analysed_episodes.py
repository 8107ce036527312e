"""Labelled episodes as an extractor analyses them, with casts drawn the way that users enrol people."""

import hashlib
import pickle
from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np

import spkplug
from simulate import Episode, Simulator
from simulate_acoustics import Generator, telephone
from spkplug import SAMPLE_RATE, Analysis, Extractor, Floats, Result, Voiceprint
from spkplug.arrays import unit
from spkplug.files import atomic_write
from spkplug.spans import covered
from spkplug_media.folders import files_under, is_media
from spkplug_neural.segments import reliability, subsegment_seconds, subsegment_spans

LOOKALIKE_SHARE = 0.04
# The shares of simulated episodes that are calls, and that have a caller. Half of their clips are calls too.
CALLS, CALLERS = 0.2, 0.1


@attrs.frozen
class Analysed:
    """`clips` has the analysis of each speaker's enrolment clip, and `voices` a cast.

    `live` is as in simulate.py's `Style`.
    """

    analysis: Analysis
    reference: Result
    clips: dict[str, Analysis]
    simulated: bool
    live: bool = False
    voices: dict[str, Voiceprint] = attrs.field(factory=dict)

    def spans_of(self, speaker: str) -> Floats:
        return np.array([turn[:2] for turn in self.reference.turns() if turn[2] == speaker]).reshape(-1, 2)

    def shares(self, spans: Floats) -> Floats:
        """[spans, speakers]: the part of each span in which each of the reference's speakers speaks."""
        seconds = [covered(spans, self.spans_of(speaker.id)) for speaker in self.reference.speakers]
        return np.column_stack(seconds) / np.diff(spans).clip(1e-3)

    def enrolled(self, extractor: Extractor) -> "Analysed":
        voices = {name: extractor.voiceprint(clip) for name, clip in self.clips.items()}
        return attrs.evolve(self, voices={name: voice for name, voice in voices.items() if voice})


def simulated(simulator: Simulator, number: int, seed: int, extractor: Extractor, folder: Path) -> Analysed:
    """It is kept in `folder`, for a rerun with the same seed, voices and analysis."""
    key = repr((number, seed, list(simulator.voices), extractor.cache_key()))
    kept = folder / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.pickle"
    if not kept.exists():
        rng = np.random.default_rng([seed, number])
        episode = _over_the_phone(simulator.episode(rng), rng)
        turns = tuple(spkplug.Segment(*turn) for turn in episode.turns)
        reference = Result(str(number), turns, tuple(map(spkplug.Speaker, episode.clips)))
        clips = {name: extractor.analyze([clip]) for name, clip in episode.clips.items()}
        analysed = Analysed(extractor.analyze([episode.samples]), reference, clips, True, episode.style.live)
        with atomic_write(kept) as file:
            pickle.dump(analysed, file)
    return pickle.loads(kept.read_bytes())


def recorded(corpus: Path, extractor: Extractor) -> Iterator[Analysed]:
    """`corpus` has episodes/, with an RTTM file beside each recording, and may have voices/<speaker>/."""
    for path in filter(is_media, files_under(corpus / "episodes")):
        reference = spkplug.read(path.with_suffix(".rttm"))
        speakers = {spkplug.name_key(each.id): each.id for each in reference.speakers}
        clips = {
            speakers[spkplug.name_key(folder.name)]: extractor.analyze(
                chunk for clip in filter(is_media, files_under(folder)) for chunk in spkplug.Audio(clip)
            )
            for folder in sorted(corpus.glob("voices/*/"))
            if spkplug.name_key(folder.name) in speakers
        }
        yield Analysed(spkplug.analyze(path, extractor).analysis, reference, clips, simulated=False)


def _over_the_phone(episode: Episode, rng: Generator) -> Episode:
    """Perhaps the whole episode, or one speaker's turns."""
    chance, samples = rng.random(), episode.samples.copy()
    if chance > CALLS + CALLERS:
        return episode
    callers = list(episode.clips) if chance < CALLS else [rng.choice(list(episode.clips))]
    line = telephone(samples, rng)
    for start, end, who in episode.turns:
        place = slice(int(start * SAMPLE_RATE), int(end * SAMPLE_RATE))
        samples[place] = line[place] if who in callers else samples[place]
    clips = {name: telephone(episode.clips[name], rng) for name in callers} if rng.random() < 0.5 else {}
    return attrs.evolve(episode, samples=line if chance < CALLS else samples, clips=episode.clips | clips)


def variations(
    episodes: list[Analysed], count: int, rng: Generator, lookalikes: float = 0.5
) -> Iterator[Analysed]:
    """Each episode `count` times, with `voices` as a cast: some speakers left out, absent people added.

    Absent people's clips are calls as often as the speakers' are, so that the band says nothing of who it is.
    """
    everyone = [pair for episode in episodes for pair in episode.voices.items()]
    population = np.array([voice.vector for _, voice in everyone])
    calls = np.array([_is_call(voice) for _, voice in everyone])
    for _ in range(count):
        for episode in episodes:
            kept = rng.choice([0.0, 0.3, 0.6, 0.8, 1.0], p=[0.1, 0.15, 0.35, 0.28, 0.12])
            cast = {name: voice for name, voice in episode.voices.items() if rng.random() < kept}
            speakers, absent = episode.reference.labels(), []
            pools = [np.flatnonzero(calls == _is_call(voice)) for voice in episode.voices.values()]
            for _ in range(rng.choice([0, 0, 1, 2, 4, 8, 16]) if pools else 0):
                absent.append(rng.choice(pools[rng.integers(len(pools))]))
            for (name, voice), pool in zip(episode.voices.items(), pools, strict=True):
                if name not in cast and rng.random() < lookalikes:  # Strangers sound like cast members.
                    nearest = pool[np.argsort(-population[pool] @ voice.vector)]
                    absent.append(rng.choice(nearest[: 3 + int(LOOKALIKE_SHARE * len(pool))]))
            cast |= dict(everyone[index] for index in absent if everyone[index][0] not in speakers)
            varied = attrs.evolve(episode, voices=cast)
            yield _roughened(varied, population, rng) if episode.simulated and rng.random() < 0.7 else varied


def _is_call(voice: Voiceprint) -> bool:
    return bool(voice.statistics[0] > voice.seconds / 2)


def with_noises(episode: Analysed, noises: Floats, rng: Generator) -> Analysed:
    """Some turns become laughter or music that fooled the segmenter.

    Real laughter passes the segmenter far more often than the simulated kind does.
    """
    spans, turns = subsegment_spans(episode.analysis), episode.reference.segments
    times = np.array([(turn.start, turn.end) for turn in turns])
    apart = episode.shares(times).sum(axis=1) < 1.01
    chosen = apart & (np.diff(times)[:, 0] < 3) & (rng.random(len(times)) < rng.choice([0, 0, 0.05, 0.15]))
    replaced = np.flatnonzero(covered(spans, times[chosen]) > np.diff(spans)[:, 0] / 2)
    alike = np.argsort(-noises @ noises[rng.integers(len(noises))])[: len(noises) // 10]
    vectors = episode.analysis.arrays["embeddings"].copy()
    other_voice = vectors[rng.integers(len(vectors), size=len(replaced))] * rng.uniform(
        0, 0.5, (len(replaced), 1)
    )
    vectors[replaced] = unit(noises[rng.choice(alike, len(replaced))] + other_voice)
    analysis = attrs.evolve(episode.analysis, arrays={**episode.analysis.arrays, "embeddings": vectors})
    spoken = tuple(turn for turn, gone in zip(turns, chosen, strict=True) if not gone)
    return attrs.evolve(
        episode, analysis=analysis, reference=attrs.evolve(episode.reference, segments=spoken)
    )


def _roughened(episode: Analysed, population: Floats, rng: Generator) -> Analysed:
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
    arrays["embeddings"] = unit(arrays["embeddings"] + offsets * (0.3 + trust)).astype(np.float16)
    shift, weakness = series * (rng.random() < 0.8), rng.uniform(0, 0.55)
    voices = {
        name: attrs.evolve(
            voice, vector=unit(voice.vector + shift + directions(1)[0] * weakness).astype(np.float32)
        )
        for name, voice in episode.voices.items()
    }
    return attrs.evolve(episode, analysis=attrs.evolve(episode.analysis, arrays=arrays), voices=voices)
