"""Error on SIMULATED calls and multitrack recordings, beside that on their mono mix.

    python tests/benchmarks/channels.py TRAINING [RECORDINGS]

TRAINING has voices.csv, voices/ and sounds/music/. Each kind of recording is made RECORDINGS times (3),
about 80 s long, from voices of one corpus and gender. "wrong" is the share of the detected speech that has
the wrong speaker, and "DER" the diarization error, both with overlap scored and no collar.
"""

import csv
import sys
import tempfile
import time
import wave
from functools import cache
from pathlib import Path

import numpy as np
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate
from scipy import signal

import spkplug
from spkplug import SAMPLE_RATE, Audio
from spkplug_media.sources import channel_sources

sys.path.insert(0, str(Path(__file__).parents[1]))
from media_files import write_media

SECONDS = 80
SIZE = SECONDS * SAMPLE_RATE
LEVEL = 0.04
TELEPHONE = signal.butter(4, [300, 3400], "bandpass", fs=SAMPLE_RATE, output="sos")


@cache
def speech_of(folder):
    """All of a person's recordings at one level, with long pauses cut out."""
    parts = []
    for path in sorted(folder.iterdir()):
        samples = Audio(path).samples()[:SIZE]
        blocks = samples[: len(samples) // 3200 * 3200].reshape(-1, 3200)
        kept = blocks[blocks.std(axis=1) > 0.1 * blocks.std()].ravel()
        parts.append(kept * LEVEL / kept.std())
    return np.concatenate(parts)


class Scene:
    """A conversation with short replies and overlap, and the effects to put it through."""

    def __init__(self, training, seed):
        self.training, self.random = training, np.random.default_rng(seed)
        with (training / "voices.csv").open() as file:
            rows = [row for row in csv.DictReader(file) if float(row["seconds"]) >= 35]
        corpus, gender = ["libri", "vox", "so"][seed % 3], "fm"[seed % 2]
        alike = [
            row["speaker"] for row in rows if row["speaker"].startswith(corpus) and row["gender"] == gender
        ]
        self.people = [training / "voices" / name for name in self.random.permutation(alike)]

    def talk(self, people, quiet=None):
        """[people, samples]. `people` may hold one voice twice, and `quiet` gives only short replies."""
        voices, self.reference = np.zeros((len(people), SIZE)), Annotation()
        used, ends, now, who = dict.fromkeys(people, 0), [0.0] * len(people), 0.5, 0
        while now < SECONDS - 8:
            is_reply = who == quiet or self.random.random() < 0.25
            start, length = max(now, ends[who]), self.random.uniform(*(0.4, 0.9) if is_reply else (2, 7))
            samples = np.arange(round(length * SAMPLE_RATE))
            speech = speech_of(self.people[people[who]]).take(used[people[who]] + samples, mode="wrap")
            gain = 10 ** (self.random.normal(0, 2.5) / 20)
            voices[who, round(start * SAMPLE_RATE) + samples] = (
                gain * speech * signal.windows.tukey(len(speech), 0.02)
            )
            used[people[who]] += len(samples)
            ends[who] = start + length
            self.reference[Segment(start, ends[who]), who] = str(who)
            now = max(ends) + self.random.uniform(-1.0, 0.9)
            who = (who + self.random.integers(1, len(people))) % len(people)
        return voices

    def room(self, samples, gain, reverberant_share=0.5):
        """As heard from a distance: late, coloured and reverberant, with `gain` in all."""
        response = self.random.standard_normal(6400) * np.exp(-np.arange(6400) / 1000)
        response = signal.lfilter([1], [1, -0.5], response)
        response *= np.sqrt(reverberant_share) / np.linalg.norm(response)
        response[0] += np.sqrt(1 - reverberant_share)
        late = np.pad(response, (self.random.integers(30, 160), 0))
        return gain * signal.fftconvolve(samples, late)[:SIZE]

    def music(self):
        path = self.random.choice(sorted((self.training / "sounds" / "music").iterdir()))
        samples = np.roll(np.resize(Audio(path).samples(), SIZE), self.random.integers(SIZE))
        return samples * LEVEL / samples.std()

    def noisy(self, channels, below=40):
        return channels + self.random.standard_normal(np.shape(channels)) * LEVEL * 10 ** (-below / 20)

    def echoed(self, sides, gain):
        delays = self.random.integers(SAMPLE_RATE // 20, SAMPLE_RATE * 4 // 10, 2)
        return sides + gain * np.array(
            [np.roll(side, delay) for side, delay in zip(sides[::-1], delays, strict=True)]
        )

    def held(self):
        """The second side plays music wherever its person is silent for the middle third."""
        sides = self.talk([0, 1])
        sides[1, SIZE // 3 : SIZE * 2 // 3] = 0.7 * self.music()[: SIZE * 2 // 3 - SIZE // 3]
        for turn, who in list(self.reference.itertracks()):
            if who == 1:
                del self.reference[turn, who]
                for part in Timeline([turn]).extrude(Segment(SECONDS / 3, SECONDS * 2 / 3)):
                    self.reference[part, who] = "1"
        return sides

    def bled(self, voices, gain):
        tracks = [
            own + sum(self.room(other, gain) for other in np.delete(voices, n, 0))
            for n, own in enumerate(voices)
        ]
        return self.noisy(np.array(tracks), 45) * 10 ** self.random.uniform(-0.5, 0.3, (len(voices), 1))

    def panned(self, angles):
        return np.array([np.cos(np.radians(angles)), np.sin(np.radians(angles))]) @ self.talk(
            [0, 1, 2][: len(angles)]
        )

    def spaced(self, far):
        a, b = self.talk([0, 1])
        return np.array([self.room(a, 1, 0.2) + self.room(b, far), self.room(a, far) + self.room(b, 1, 0.2)])


CALLS = {
    "Call": lambda s: s.noisy(s.talk([0, 1])),
    "Call, the same voice on both sides": lambda s: s.noisy(s.talk([0, 0])),
    "Call, line echo at -15 dB": lambda s: s.noisy(s.echoed(s.talk([0, 1]), 0.18)),
    "Call, noisy, one side 12 dB softer": lambda s: s.noisy(s.talk([0, 1]) * [[1], [0.25]], 27),
    "Call, one side nearly silent": lambda s: s.noisy(s.echoed(s.talk([0, 1], quiet=1), 0.06)),
    "Call, hold music": lambda s: s.noisy(s.held()),
    "Call, two people on one side": lambda s: s.noisy([[1, 0, 0], [0, 1, 1]] @ s.talk([0, 1, 2])),
}
TRACKS = {
    "Three tracks, bleed at -20 dB": lambda s: s.bled(s.talk([0, 1, 2]), 0.1),
    "Three tracks, bleed at -12 dB": lambda s: s.bled(s.talk([0, 1, 2]), 0.25),
    "Three tracks, one nearly silent": lambda s: s.bled(s.talk([0, 1, 2], quiet=2), 0.1),
}
STEREO = {
    "Panned": lambda s: s.noisy(s.panned([20, 70])),
    "Left, centre and right": lambda s: s.noisy(s.panned([0, 45, 90])),
    "Spaced microphones, 4 dB apart": lambda s: s.noisy(s.spaced(0.6)),
    "Spaced microphones, 10 dB apart": lambda s: s.noisy(s.spaced(0.32)),
    "Speech over wide music": lambda s: s.talk([0, 1]).sum(axis=0) + 0.5 * np.array([s.music(), s.music()]),
}


def save_call(folder, sides):
    """Telephone band, 8 kHz, mu-law."""
    narrow = signal.resample_poly(signal.sosfilt(TELEPHONE, sides), 1, 2, axis=1)
    return [
        write_media(folder / f"{name}.wav", each, "pcm_mulaw", 8000)
        for name, each in (("call", narrow), ("mix", narrow.mean(axis=0)))
    ]


def save_tracks(folder, tracks):
    paths = [write_media(folder / f"track{number}.wav", track) for number, track in enumerate(tracks)]
    return paths, write_media(folder / "mix.wav", tracks.mean(axis=0))


def diarized(paths):
    result = spkplug.run(paths, multitrack=True) if isinstance(paths, list) else spkplug.run(paths)
    annotation = Annotation()
    for number, segment in enumerate(result.segments):
        annotation[Segment(segment.start, segment.end), number] = segment.speaker
    return annotation


def rates(metric):
    detected = metric["total"] - metric["missed detection"]
    return f"{100 * metric['confusion'] / detected:6.2f} {100 * abs(metric):6.1f}"


def time_the_check(training, path):
    """CPU seconds of `channel_sources`, on one scene repeated for 4 minutes, an hour and four hours."""
    for kind, make in (("Call", CALLS["Call"]), ("Dual mono", lambda s: [s.talk([0, 1]).sum(axis=0)] * 2)):
        scene = (np.transpose(make(Scene(training, 0))) * 32767).astype("<i2").tobytes()
        for repeats in (3, 45, 180):
            with wave.open(str(path), "wb") as file:
                file.setparams((2, 2, SAMPLE_RATE, 0, "NONE", ""))
                for _ in range(repeats):
                    file.writeframes(scene)
            start = time.process_time()
            count = len(channel_sources(path))
            cost = time.process_time() - start
            print(f"{kind}, {repeats * SECONDS // 60} min: {count} sources in {cost:.2f} CPU s")


def main(training, count=3):
    print(f"{'':38} {'wrong':>6} {'DER':>6} {'count':>6} | mix: wrong, DER")
    with tempfile.TemporaryDirectory() as scratch:
        for kinds, save in ((CALLS, save_call), (TRACKS, save_tracks)):
            for number, (kind, make) in enumerate(kinds.items()):
                metrics, counted = [DiarizationErrorRate(), DiarizationErrorRate()], 0
                for seed in range(number * count, (number + 1) * count):
                    scene = Scene(training, seed)
                    found = [diarized(paths) for paths in save(Path(scratch), make(scene))]
                    counted += len(found[0].labels()) == len(scene.reference.labels())
                    for metric, hypothesis in zip(metrics, found, strict=True):
                        metric(scene.reference, hypothesis, uem=Timeline([Segment(0, SECONDS)]))
                print(f"{kind:38} {rates(metrics[0])} {counted:4}/{count} | {rates(metrics[1])}", flush=True)
        for kind, make in STEREO.items():
            paths = (
                write_media(Path(scratch, "a.wav"), make(Scene(training, seed))) for seed in range(count)
            )
            print(f"{kind:38} split in {sum(len(channel_sources(path)) > 1 for path in paths)} of {count}")
        time_the_check(training, Path(scratch, "long.wav"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
