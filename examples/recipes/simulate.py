"""Simulate varied episodes from folders of voices, sounds and timelines.

    python examples/recipes/simulate.py MATERIAL OUT [--episodes N] [--seed N]

MATERIAL has voices/<speaker>/<recordings>, sounds/{laugh,music,noise}/ and
timelines/{series,meetings,broadcast}/*.rttm.
Each OUT/<number>/ gets episode.wav, episode.rttm, style.json, and voices/<speaker>.wav for each speaker.
An enrolment clip shares no audio with its episode.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np

import simulate_acoustics as acoustics
from simulate_acoustics import Generator, at_level, coloured, faded, in_room, microphone, sped
from spkplug import SAMPLE_RATE, Audio, Floats
from spkplug.spans import merge_spans, true_runs
from spkplug_media.clips import wav_bytes
from spkplug_media.filterbank import frames

FRAME = 160
LONGEST_PAUSE_FRAMES = 30
# Hearing the same words again makes a voice too easy to match, so a recording is used at most this often.
MOST_REUSE = 1.6
# Television has the shortest turns and the most errors, so it is drawn most often.
GENRES = {"series": 0.5, "meetings": 0.32, "broadcast": 0.18}

Turn = tuple[float, float, str]


@attrs.frozen
class Style:
    """`natural` turns run from pause to pause, hesitate, and swell and fade. `live` ones also have hums.

    `mood` is how much a voice changes between turns. From 0 to 1, `harshness` is how bad the rooms are,
    and `pausing` how much people pause within a turn.
    """

    genre: str
    natural: bool
    live: bool
    mood: float
    harshness: float
    pausing: float

    @classmethod
    def draw(cls, rng: Generator) -> "Style":
        genre = str(rng.choice(list(GENRES), p=list(GENRES.values())))
        natural = rng.random() < (0.4 if genre == "series" else 0.6)
        live = natural and genre != "series"
        mood, harshness = rng.choice([0, 0.015, 0.03, 0.05]), rng.random() ** (2 if natural else 1)
        return cls(genre, natural, live, mood, harshness, rng.random())


@attrs.frozen
class Episode:
    samples: Floats
    turns: list[Turn]
    clips: dict[str, Floats]
    style: Style


def loud_frames(samples: Floats) -> np.ndarray:
    level = 10 * np.log10((frames(samples, FRAME, FRAME) ** 2).mean(axis=1) + 1e-10)
    quiet, loud = np.percentile(level[level > -99], [5, 95])
    return level > min(max(loud - 28, quiet + 6), loud - 12)


def without_pauses(samples: Floats, longest: int = LONGEST_PAUSE_FRAMES) -> Floats:
    keep = np.convolve(loud_frames(samples), np.ones(longest), "same") > 0
    return at_level(frames(samples, FRAME, FRAME)[keep].ravel())


def hesitant(speech: Floats, rng: Generator, pausing: float) -> Floats:
    """With some pauses drawn out. A listener marks such a pause as part of the turn."""
    pauses = true_runs(~loud_frames(speech))
    chosen = pauses[(np.diff(pauses)[:, 0] > 8) & (rng.random(len(pauses)) < 0.2 + 0.7 * pausing)]
    starts, ends = np.repeat(chosen, rng.exponential(30, len(chosen)).clip(0, 100).astype(int), axis=0).T
    framed = frames(speech, FRAME, FRAME)
    return np.insert(framed, (starts + ends) // 2, framed[rng.integers(starts + 3, ends - 2)], axis=0).ravel()


def utterances(speech: Floats, rng: Generator, sizes: list[int], style: Style) -> Iterator[Floats]:
    """Successive stretches of at most those sizes.

    Natural ones run from pause to pause where they can, with the margin that a listener would mark.
    The others are cut off anywhere, as by an editor.
    """
    if style.natural:
        speech = hesitant(speech, rng, style.pausing * (1 if style.live else 0.5))
    else:
        speech = without_pauses(speech, round(8 + 22 * style.pausing))
    loud = loud_frames(speech)
    phrases = merge_spans(true_runs(loud), gap=5).astype(int)
    cursor = rng.choice(phrases[:, 0])
    for size in sizes:
        count = max(size // FRAME, 1)
        if style.natural:
            cursor = phrases[np.searchsorted(phrases[:, 0], cursor) % len(phrases), 0] - rng.integers(2, 7)
            lengths = (phrases[:, 1] + rng.integers(4, 20 if style.live else 12) - cursor) % len(loud)
            fitting = lengths[(lengths <= count) & (lengths > max(count // 2, 20))]
            count = fitting.max() if len(fitting) else count
        else:
            cursor += np.roll(loud, -cursor).argmax()
        chosen = (cursor + np.arange(count)) % len(loud)
        cursor = chosen[-1]
        yield frames(speech, FRAME, FRAME)[chosen].ravel()


class Simulator:
    def __init__(self, material: Path) -> None:
        def load(folder: Path) -> list[Floats]:
            return [Audio(path).samples() for path in sorted(folder.iterdir())]

        self.sounds = {kind: load(material / "sounds" / kind) for kind in ("laugh", "music", "noise")}
        self.voices = {
            folder.name: [without_pauses(recording) for recording in load(folder)]
            for folder in sorted((material / "voices").iterdir())
        }
        self.timelines = {genre: sorted((material / "timelines" / genre).glob("*.rttm")) for genre in GENRES}

    def episode(self, rng: Generator) -> Episode:
        style = Style.draw(rng)
        timeline, seconds = self._timeline(style.genre, rng)
        speech = np.zeros(int(seconds * SAMPLE_RATE), np.float32)
        turns, clips = [], {}
        for role, name in self._casting(timeline, rng).items():
            clips[name], material = self._split(self.voices[name], style.mood, rng)
            spans = merge_spans(np.array([turn[:2] for turn in timeline if turn[2] == role]))
            own_level = rng.normal(0, 4 if style.live else 2.5)
            sizes = (np.diff(spans)[:, 0] * SAMPLE_RATE).astype(int).tolist()
            lines = utterances(material, rng, sizes, style)
            for (start, end), size, words in zip(spans, sizes, lines, strict=True):
                first, level = (
                    int(start * SAMPLE_RATE),
                    own_level + rng.normal(0, 3.5 if style.natural else 2),
                )
                others = sum(a < (start + end) / 2 < b for a, b, who in timeline if who != role)
                if style.live and end - start < 1.5:  # "Mm-hm" is said softly, more so under another voice.
                    level -= rng.uniform(0, 18 if others else 10)
                    words = acoustics.hummed(words, rng) if end - start < 1 and rng.random() < 0.4 else words
                elif style.live and others:  # Two people seldom talk over each other at full voice.
                    level -= rng.uniform(0, 8)
                if style.live and end - start < 4 and others >= 2 and rng.random() < 0.5:
                    # References of meetings count laughing along as speech.
                    words = acoustics.excerpt(self._laugh(material, rng), size, rng)
                words = acoustics.swelling(words, rng) if style.natural else words
                words = sped(words, 1 + rng.normal(0, style.mood))[: min(size, len(speech) - first)]
                words = coloured(words, microphone(rng, 1 + 60 * style.mood))
                speech[first : first + len(words)] += at_level(faded(words), level)
                turns.append((start, start + len(words) / SAMPLE_RATE, name))
        channel = microphone(rng, 3, telephone=rng.random() < 0.05)
        shared = rng.random() < 0.5  # Clips cut from the same series sound like it.
        for name, clip in clips.items():
            clips[name] = self._recorded(clip, channel if shared else microphone(rng, 3), rng)
        mixed = coloured(self._staged(speech, turns, style, rng), channel)
        return Episode(_peaking(mixed), sorted(turns), clips, style)

    def _laugh(self, voice: Floats, rng: Generator) -> Floats:
        laughs = self.sounds["laugh"]
        return laughs[rng.integers(len(laughs))] if rng.random() < 0.5 else acoustics.ha_ha(voice, rng)

    def _timeline(self, name: str, rng: Generator) -> tuple[list[Turn], float]:
        """An excerpt of a real timeline, short enough for the voices to fill."""
        genre = self.timelines[name]
        rows = [line.split() for line in genre[rng.integers(len(genre))].read_text("utf-8").splitlines()]
        whole = [(float(row[3]), float(row[3]) + float(row[4]), row[7]) for row in rows]
        start = whole[rng.integers(max(len(whole) * 3 // 4, 1))][0] - rng.uniform(0, 3)
        seconds = min(rng.choice([30, 60, 120, 200, 300, 480]), max(turn[1] for turn in whole) - start + 1)
        longest = np.percentile([sum(map(len, voice)) for voice in self.voices.values()], 96) / SAMPLE_RATE
        while True:
            turns = [(max(a - start, 0), min(b - start, seconds), who) for a, b, who in whole]
            turns = [turn for turn in turns if turn[1] - turn[0] > 0.15]
            if not turns:
                return self._timeline(name, rng)
            if max(_talk_times(turns).values()) < longest * MOST_REUSE:
                return turns, seconds
            seconds *= 0.8

    def _casting(self, timeline: list[Turn], rng: Generator) -> dict[str, str]:
        free = {name: sum(map(len, voice)) / SAMPLE_RATE * 0.75 for name, voice in self.voices.items()}
        free = {name: seconds for name, seconds in free.items() if seconds > 3}
        casting = {}
        for role, needed in _talk_times(timeline).most_common():
            able = [name for name in free if free[name] * MOST_REUSE >= needed] or [
                max(free, key=free.__getitem__)
            ]
            # People heard in several recordings show best how a voice varies.
            odds = np.array([min(len(self.voices[name]), 3) ** 1.5 for name in able])
            casting[role] = able[rng.choice(len(able), p=odds / odds.sum())]
            del free[casting[role]]
        return casting

    def _split(self, recordings: list[Floats], mood: float, rng: Generator) -> tuple[Floats, Floats]:
        """An enrolment clip, and the rest of the speaker's audio."""
        first, *rest = (recordings[index] for index in rng.permutation(len(recordings)))
        size = min(int(rng.uniform(3, 15) * SAMPLE_RATE), len(first) if rest else len(first) * 2 // 5)
        if not rest or sum(map(len, rest)) < len(first) - size:
            # With no other day to enrol from, a change of pitch stands in for one.
            rest, mood = [first[size:], *rest], mood + 0.02
        return sped(first[:size], 1 + rng.normal(0, 0.7 * mood)), np.concatenate(rest)

    def _recorded(self, clip: Floats, channel: Floats, rng: Generator) -> Floats:
        clip = at_level(
            in_room(np.pad(clip, SAMPLE_RATE // 5), rng, rng.uniform(0.1, 0.5), rng.uniform(5, 25))
        )
        return _peaking(
            coloured(clip + at_level(acoustics.hiss(len(clip), rng), -rng.uniform(15, 45)), channel)
        )

    def _staged(self, speech: Floats, turns: list[Turn], style: Style, rng: Generator) -> Floats:
        """Scenes, each with its room and background, and laughter or music in the pauses."""
        scenes = np.array_split(speech, max(round(len(speech) / SAMPLE_RATE / rng.uniform(40, 150)), 1))
        mixed = np.concatenate([self._scene(scene, style, rng) for scene in scenes])
        everyone = [voice[0] for voice in self.voices.values()]
        laughs = [self._laugh(everyone[index], rng) for index in rng.integers(len(everyone), size=12)]
        crowds = [acoustics.audience(laughs, rng) for _ in range(3)] + [acoustics.roar(rng) for _ in range(2)]
        crowds += [acoustics.murmur(everyone, rng), acoustics.applause(rng)]
        pieces = [sped(piece[: 40 * SAMPLE_RATE], rng.uniform(0.7, 1.4)) for piece in self.sounds["music"]]
        pieces += [acoustics.tones(rng), acoustics.melody(rng)]
        laughter, music = rng.choice([0, 0.3, 0.6, 0.8]), rng.choice([0, 0.6])
        if style.genre == "meetings":
            laughter = music = 0
        talk = merge_spans(np.array([turn[:2] for turn in turns]))
        for start, end in zip(talk[:, 1], [*talk[1:, 0], len(speech) / SAMPLE_RATE], strict=True):
            if end - start > 3 and rng.random() < music:
                sources, longest = pieces, 20.0
            elif end - start > 0.6 and rng.random() < laughter:
                sources, longest = crowds, rng.uniform(1, 5)
            else:
                continue
            first = max(int((start + rng.uniform(-0.2, 0.2)) * SAMPLE_RATE), 0)
            lingering = rng.uniform(-0.2, 0.5 if rng.random() < 0.75 else 1.5)
            place = mixed[first : int(min(end + lingering, start + longest) * SAMPLE_RATE)]
            sound = acoustics.excerpt(sources[rng.integers(len(sources))], len(place), rng)
            place += faded(at_level(sound, rng.uniform(-12, 1)), rng.uniform(0.02, 0.4))
        return mixed

    def _scene(self, speech: Floats, style: Style, rng: Generator) -> Floats:
        harshness = style.harshness
        scene = in_room(
            speech,
            rng,
            rng.uniform(0.15, 0.35 + 0.45 * harshness),
            rng.uniform(12, 30 - 10 * harshness) - 14 * harshness,
        )
        scene += at_level(acoustics.hiss(len(scene), rng), -rng.uniform(35, 50) + 20 * harshness)
        if rng.random() < (0.25 if style.live else 0.7):
            sources = self.sounds["music" if rng.random() < 0.35 else "noise"]
            background = acoustics.excerpt(sources[rng.integers(len(sources))], len(scene), rng)
            scene += at_level(background, -rng.uniform(20, 32) + 12 * harshness)
        if rng.random() < 0.4:
            scene += acoustics.breaths(len(scene), rng)
        return coloured(scene, microphone(rng, 1.5))


def _talk_times(turns: list[Turn]) -> Counter:
    times: Counter = Counter()
    for start, end, who in turns:
        times[who] += end - start
    return times


def _peaking(samples: Floats) -> Floats:
    return samples * np.float32(0.8 / np.abs(samples).max())


def write_episode(folder: Path, episode: Episode) -> None:
    (folder / "voices").mkdir(parents=True, exist_ok=True)
    (folder / "episode.wav").write_bytes(wav_bytes(episode.samples))
    (folder / "style.json").write_text(json.dumps(attrs.asdict(episode.style)))
    for name, clip in episode.clips.items():
        (folder / "voices" / f"{name}.wav").write_bytes(wav_bytes(clip))
    lines = (
        f"SPEAKER episode 1 {a:.3f} {b - a:.3f} <NA> <NA> {who} <NA> <NA>\n" for a, b, who in episode.turns
    )
    (folder / "episode.rttm").write_text("".join(lines), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("material", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--episodes", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    simulator = Simulator(arguments.material)
    for number in range(arguments.episodes):
        episode = simulator.episode(np.random.default_rng([arguments.seed, number]))
        write_episode(arguments.out / f"{number:04d}", episode)


if __name__ == "__main__":
    main()
