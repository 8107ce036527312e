"""A world small enough for quick tests: a voice is a tone, and people say "I am Ada Lovelace"."""

import json
import re

import attrs
import numpy as np

import spkplug
from spkplug import SAMPLE_RATE, Candidate, Evidence
from spkplug.arrays import softmax, unit
from spkplug.cli.main import main
from spkplug.spans import true_runs
from spkplug_media.clips import wav_bytes

STEP = 0.1
PITCHES = 60


def tone(voice, seconds):
    """A voice is a number from 2 to 59, or a mix of them, {number: loudness}."""
    time = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    mix = voice if isinstance(voice, dict) else {voice: 1.0}
    return sum(0.2 * loudness * np.sin(2 * np.pi * 100 * pitch * time) for pitch, loudness in mix.items())


def record(path, *turns, seconds=5.0, subtitles=None):
    """Each turn, a voice or a voice and a line, lasts `seconds`. Half a second of silence follows."""
    turns = [turn if isinstance(turn, tuple) else (turn, "Well, yes.") for turn in turns]
    samples = np.concatenate([part for voice, _ in turns for part in (tone(voice, seconds), tone(0, 0.5))])
    samples[: len(path.name)] += np.frombuffer(path.name.encode()[: len(path.name)], np.uint8) / 1e4
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(wav_bytes(samples))
    if subtitles:
        write_transcript(path.with_suffix(subtitles), [(None, line) for _, line in turns], seconds)
    return path


def write_transcript(path, lines, seconds=5.0):
    """WhisperX's JSON or SubRip, from (speaker, text) pairs, timed as `record` times its turns."""
    rows = [(n * (seconds + 0.5), n * (seconds + 0.5) + seconds, *line) for n, line in enumerate(lines)]
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".json":
        segments = [{"start": a, "end": b, "text": text, "speaker": who} for a, b, who, text in rows]
        path.write_text(json.dumps({"segments": segments}))
    else:
        cues = (f"{n}\n{_stamp(a)} --> {_stamp(b)}\n{text}\n\n" for n, (a, b, _, text) in enumerate(rows, 1))
        path.write_text("".join(cues), encoding="utf-8")
    return path


def _stamp(time):
    return f"00:{int(time // 60):02}:{time % 60:06.3f}".replace(".", ",")


@attrs.frozen(kw_only=True, slots=False)
class Tones(spkplug.Extractor):
    """Tells tones apart."""

    name = "neural"
    role = "default"
    floor: float = spkplug.option(1.0, "quieter frames are silence")

    def analyze(self, audio, threads=1):
        samples, size = np.concatenate([np.zeros(0), *audio]), round(STEP * SAMPLE_RATE)
        frames = samples[: len(samples) // size * size].reshape(-1, size)
        spectra = np.abs(np.fft.rfft(frames))[:, : 10 * PITCHES : 10]
        heard = np.where(spectra.max(axis=1, keepdims=True) > self.floor, unit(spectra), 0)
        return spkplug.Analysis(len(samples) / SAMPLE_RATE, {"spectra": heard.astype(np.float32)})

    def voiceprint(self, analysis, spans=None):
        spectra = analysis.arrays["spectra"]
        if spans is not None:
            parts = [spectra[round(start / STEP) : round(end / STEP)] for start, end in spans]
            spectra = np.concatenate([spectra[:0], *parts])
        seconds = float(spectra.any(axis=1).sum() * STEP)
        return spkplug.Voiceprint(unit(spectra.sum(axis=0)), seconds) if seconds else None

    def compare(self, first, second):
        one, other = (np.array([voice.vector for voice in side], float) for side in (first, second))
        return 40 * (one @ other.T - 0.6)

    def observe(self, analysis, cast, spans=None):
        spans = true_runs(analysis.arrays["spectra"].any(axis=1)) * STEP if spans is None else spans
        voices = [self.voiceprint(analysis, [span]) for span in spans]
        scores = np.zeros((len(spans), len(cast) + 2))
        if cast and voices:
            scores[:, :-2] = self.compare(voices, list(cast.values()))
        scores[:, -1] = -20
        vectors = np.array([voice.vector for voice in voices]).reshape(-1, PITCHES)
        return spkplug.Observations(
            names=tuple(cast),
            spans=spans,
            probabilities=softmax(scores),
            decision=scores.argmax(axis=1),
            evidence=scores[:, :, None],
            vectors=vectors,
            groups=np.unique(vectors.argmax(axis=1), return_inverse=True)[1],
        )


@attrs.frozen(kw_only=True, slots=False)
class Plain(spkplug.Labeler):
    """Takes the extractor's word."""

    name = "baseline"
    role = "fallback"

    def label(self, observations):
        return spkplug.Labeling(observations.decision, observations.probabilities.max(axis=1))


@attrs.frozen(kw_only=True, slots=False)
class Introductions(spkplug.NameResolver):
    """Believes "I am Ada Lovelace." at 0.995, or at the percentage that follows the name."""

    name = "maxent"
    role = "default"

    def resolve(self, conversation):
        found = {}
        for each in conversation.segments:
            match = re.search(r"I am (.+?)(?: (\d+)%)?\.$", each.text)
            if match and match[1] not in conversation.known.values():
                confidence = int(match[2]) / 100 if match[2] else 0.995
                why = (Evidence(start=each.start, text=each.text),)
                found.setdefault(each.speaker, []).append(Candidate(match[1], confidence, why))
        return found


def tone_registry(*others):
    """The installed formats and commands, with these components in place of the default ones."""
    registry = spkplug.Registry(
        {kind: dict(spkplug.default_registry().of_kind(kind)) for kind in ("format", "command")}
    )
    for cls in (Tones, Plain, Introductions, *others):
        registry.of_kind(cls.kind)[cls.name] = cls
    return registry


def cli(*arguments, registry=None):
    return main([str(each) for each in arguments], registry or tone_registry())


def run(path, **options):
    return spkplug.run(path, **{"registry": tone_registry(), **options})


def run_all(paths, **options):
    """The results by recording."""
    batch = spkplug.run_all(paths, **{"registry": tone_registry(), **options})
    assert not batch.failures
    return {result.recording: result for result in batch.results.values()}


def enroll(*arguments, **options):
    return spkplug.enroll(*arguments, registry=tone_registry(), **options)


def labels(result):
    """Who speaks each turn."""
    return [result.labels().get(segment.speaker) for segment in result.segments]
