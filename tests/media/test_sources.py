"""Calls and multitrack recordings, simulated from the three voices of the demo."""

import json
import pickle
from pathlib import Path

import attrs
import av
import numpy as np
import pytest
from scipy.signal import fftconvolve, resample_poly

from media_files import encode, write_media
from spkplug import SAMPLE_RATE, Audio, InputError, UsageError
from spkplug_media import sources
from spkplug_media.memory import InMemory
from spkplug_media.sources import Mix, Source, channel_sources, multitrack_sources
from spkplug_media.track_names import people_named_by

SCENE = Path(__file__).parents[2] / "examples" / "demo" / "scene.opus"
SECONDS = 30
# For each voice: (start here, start in the demo, length). The first two overlap from 15 to 17 s.
TURNS = [
    [(0.5, 1, 4), (13, 5, 4), (25, 54.2, 4)],
    [(5, 10.2, 3), (15, 14, 5)],
    [(9, 21.4, 3), (21, 31, 3)],
]


def at(samples, start, end):
    return samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]


def energy(samples, start, end):
    return float(np.square(at(samples, start, end)).sum())


def samples_of(stream):
    return np.concatenate([np.zeros(0, np.float32), *stream])


def hiss(count, level=1e-4):
    return level * np.random.default_rng(0).standard_normal((count, SECONDS * SAMPLE_RATE))


def delayed(samples, seconds):
    return np.roll(samples, round(seconds * SAMPLE_RATE))


def music(root):
    times = np.arange(SECONDS * SAMPLE_RATE) / SAMPLE_RATE
    notes = root * 2 ** (
        np.random.default_rng(root).integers(12, size=SECONDS * 3)[(times * 3).astype(int)] / 12
    )
    return (
        0.1
        * np.exp(-9 * (times % (1 / 3)))
        * sum(np.sin(2 * np.pi * k * notes * times) / k for k in (1, 2, 3))
    )


def in_room(samples, direct, seed):
    tail = np.random.default_rng(seed).standard_normal(5000) * np.exp(-np.arange(5000) / 900) * 0.015
    tail[20 * seed] += direct
    return fftconvolve(samples, tail)[: len(samples)]


def memory(channels):
    return InMemory.from_samples(np.array(channels), SAMPLE_RATE)


@pytest.fixture(scope="module")
def voices():
    scene = Audio(SCENE).samples()
    placed = np.zeros((3, SECONDS * SAMPLE_RATE), np.float32)
    for voice, turns in zip(placed, TURNS, strict=True):
        for start, origin, length in turns:
            turn = at(scene, origin, origin + length)
            at(voice, start, start + length)[:] = 0.05 * turn / turn.std()
    return placed


def assert_only_own_voice(found, voices):
    """Each source keeps all of its voice, overlap included, and is silent under the others."""
    for number, source in enumerate(found):
        kept = np.zeros(SECONDS * SAMPLE_RATE, bool)
        samples = samples_of(source)[: len(kept)]
        kept[: len(samples)] = samples != 0
        assert np.square(voices[number][~kept]).sum() < 0.002 * np.square(voices[number]).sum()
        for other in set(range(len(found))) - {number}:
            start, _, length = TURNS[other][0]
            assert at(kept, start + 0.3, start + length).mean() < 0.02


CALLS = {
    "clean": lambda a, b: [a, b],
    "one side 20 dB softer": lambda a, b: [a, 0.1 * b],
    "the same noise on both sides": lambda a, b: np.array([a, b]) + hiss(1, 2e-3),
    "crosstalk": lambda a, b: [a + 0.1 * b, b + 0.1 * a],
    "late line echo": lambda a, b: [a + 0.18 * delayed(b, 0.3), b + 0.18 * delayed(a, 0.12)],
    "strong echo one way": lambda a, b: [a + 0.4 * delayed(b, 0.2), b],
}


@pytest.mark.parametrize("kind", CALLS)
def test_a_call_gives_each_side_alone(voices, kind):
    found = channel_sources(memory(CALLS[kind](*voices[:2]) + hiss(2)))
    assert [(source.channel, source.name) for source in found] == [(0, None), (1, None)]
    assert_only_own_voice(found, voices)


@pytest.mark.parametrize(
    ("suffix", "codec", "rate"),
    [("wav", "pcm_mulaw", 8000), ("mp3", "libmp3lame", 16000), ("opus", "libopus", 16000)],
)
def test_a_call_as_it_is_saved(tmp_path, voices, suffix, codec, rate):
    sides = resample_poly(voices[:2] + hiss(2, 1e-3), rate, SAMPLE_RATE, axis=1)
    found = channel_sources(write_media(tmp_path / f"a.{suffix}", sides, codec, rate))
    assert len(found) == 2
    assert_only_own_voice(found, voices)


def test_a_side_that_says_one_word_or_plays_hold_music_is_still_a_side(voices):
    word = np.zeros_like(voices[1])
    at(word, 5, 5.6)[:] = at(voices[1], 5, 5.6)
    caller = voices[0] + voices[2]
    _, second = channel_sources(memory(hiss(2) + np.array([caller, word + 0.1 * caller])))
    samples = samples_of(second)
    assert energy(samples, 5, 5.6) > 0.99 * energy(samples, 0, SECONDS)
    hold = music(220) * (np.arange(len(word)) > 20 * SAMPLE_RATE)
    first, _ = channel_sources(memory(hiss(2) + np.array([caller, voices[1] + hold])))
    assert energy(samples_of(first), 21, 29) == pytest.approx(energy(caller, 21, 29), rel=0.01)


def test_an_announcement_on_both_sides_is_kept_once(voices):
    announcement = voices[2] * (np.arange(voices.shape[1]) < 11 * SAMPLE_RATE)
    found = channel_sources(memory(np.hstack([voices[:2] + announcement, voices[:2]])))
    levels = sorted(energy(samples_of(source), 9.4, 10.2) for source in found)
    assert levels == pytest.approx([0, energy(announcement, 9.4, 10.2)], abs=0.1)


STEREO = {
    "dual mono": lambda a, b, c: [a + b + c] * 2,
    "one channel inverted": lambda a, b, c: [a + b, -a - b],
    "one channel unused": lambda a, b, c: [a + b, 0 * a],
    "one channel a faint copy": lambda a, b, c: [a + b, 0.03 * (a + b)],
    "panned": lambda a, b, c: [a + 0.33 * b, b + 0.33 * a],
    "panned wide": lambda a, b, c: [a + 0.25 * b, b + 0.25 * a],
    "left, centre and right": lambda a, b, c: [a + 0.7 * c, b + 0.7 * c],
    "wide music": lambda a, b, c: [a + b + c + music(220), a + b + c + music(311)],
    "spaced microphones": lambda a, b, c: [
        in_room(a, 1, 1) + in_room(b, 0.3, 2),
        in_room(a, 0.3, 3) + in_room(b, 1, 4),
    ],
    "silence": lambda a, b, c: [0 * a] * 2,
}


@pytest.mark.parametrize("noise", [0, 1e-3])
@pytest.mark.parametrize("kind", STEREO)
def test_ordinary_stereo_is_the_usual_mix(voices, kind, noise):
    media = memory(STEREO[kind](*voices) + hiss(2, noise))
    (source,) = channel_sources(media)
    assert source.key == 0
    assert np.array_equal(samples_of(source), Audio(media).samples())


def test_surround_is_never_split(tmp_path, voices):
    channels = [*voices, *np.zeros_like(voices)]
    assert len(channel_sources(write_media(tmp_path / "a.flac", channels, "flac", layout="5.1"))) == 1
    assert [source.channel for source in channel_sources(memory(channels[::-1]))] == [3, 4, 5]


def test_mono_is_not_decoded_and_stereo_only_at_its_start(voices, monkeypatch):
    blocks, measure = [], sources.band_energies
    monkeypatch.setattr(sources, "band_energies", lambda s: (blocks.append(1) or each for each in measure(s)))
    talk = np.tile(voices.sum(axis=0), 10)
    assert len(channel_sources(memory(talk))) == 1 and not blocks
    assert len(channel_sources(memory([talk, 0.7 * talk]))) == 1 and len(blocks) < 25


@pytest.mark.parametrize("length", [1, 300, 600, 20_000])
def test_very_short_recordings(voices, length):
    clip = voices[0, SAMPLE_RATE:][:length]
    media = memory(np.c_[clip, clip][: max(length, 2)].repeat(2, axis=0))
    assert len(channel_sources(media)) == 1
    assert len(samples_of(Mix(multitrack_sources([media, memory(clip)])))) == 2 * length


def with_bleed(voices, share=0.1):
    return voices + share * np.array([delayed(voices.sum(axis=0) - own, 0.005) for own in voices]) + hiss(3)


def test_tracks_of_any_length_rate_and_gain(tmp_path, voices):
    kinds = [("Ada", 48000, 30, 1), ("Ben Okri", 16000, 22, 0.08), ("mic 3", 44100, 26, 2)]
    paths = []
    for track, (stem, rate, seconds, gain) in zip(with_bleed(voices), kinds, strict=True):
        samples = gain * resample_poly(at(track, 0, seconds), rate, SAMPLE_RATE)
        paths.append(write_media(tmp_path / f"{stem}.wav", samples, "pcm_f32le", rate))
    found = multitrack_sources(paths)
    assert [source.name for source in found] == ["Ada", "Ben Okri", None]
    assert len({json.dumps(source.key) for source in found}) == 3
    assert_only_own_voice(found, voices)
    parts = [samples_of(source) for source in found]
    total = sum(np.pad(part, (0, len(parts[0]) - len(part))) for part in parts)
    assert np.array_equal(samples_of(Mix(found)), total.clip(-1, 1))


def test_two_people_who_talk_at_once_throughout_are_both_kept(voices):
    both = np.array([np.tile(at(voices[0], 0.5, 4.5), 5), np.tile(at(voices[1], 15, 20), 4)])
    for source, own in zip(channel_sources(memory(both + 0.1 * both[::-1])), both, strict=True):
        assert np.square(own[samples_of(source) == 0]).sum() < 0.01 * np.square(own).sum()


def test_a_short_track_that_was_padded_with_silence(voices):
    tracks = with_bleed(voices) + hiss(3, 1e-3)
    at(tracks[1], 20.5, SECONDS)[:] = 0
    assert_only_own_voice(multitrack_sources([memory(tracks)]), voices)


def test_a_recorders_own_mix_among_the_tracks_adds_nothing(voices):
    tracks = with_bleed(voices)
    *microphones, mix = multitrack_sources([memory([*tracks, tracks.sum(axis=0)])])
    assert_only_own_voice(microphones, voices)
    assert energy(samples_of(mix), 0, SECONDS) < 0.01 * np.square(voices).sum()


@pytest.mark.parametrize("count", [2, 3])
def test_a_microphone_that_nobody_uses_stays_silent(voices, count):
    used = voices * (np.arange(3) < count - 1)[:, None]
    *others, unused = multitrack_sources([memory(track) for track in with_bleed(used)[:count]])
    assert_only_own_voice(others, voices)
    assert np.abs(samples_of(unused)).max() < 0.002


def test_one_files_tracks_or_channels_are_microphones(tmp_path, voices):
    with av.open(tmp_path / "a.mka", "w") as output:
        streams = [output.add_stream("flac", SAMPLE_RATE, layout="mono") for _ in voices]
        for stream, title in zip(streams, ["Nora", "Track 2", "Iris Wexford"], strict=True):
            stream.metadata["title"] = title
        for stream, track in zip(streams, with_bleed(voices), strict=True):
            output.mux(encode(stream, track))
    found = multitrack_sources([tmp_path / "a.mka"])
    assert [source.name for source in found] == ["Nora", None, "Iris Wexford"]
    assert_only_own_voice(found, voices)
    assert Mix(found).notices == []
    assert_only_own_voice(multitrack_sources([memory(with_bleed(voices))]), voices)


def test_too_few_or_too_many_microphones():
    with pytest.raises(InputError, match="only one microphone"):
        multitrack_sources([SCENE])
    with pytest.raises(UsageError, match="at most 32, and was given 33"):
        multitrack_sources([SCENE] * 33)


def test_a_source_is_plain_data(tmp_path, voices):
    source = channel_sources(write_media(tmp_path / "a.wav", voices[:2]))[1]
    restored = Source(**json.loads(json.dumps(attrs.asdict(source), default=str)))
    assert restored == pickle.loads(pickle.dumps(source)) == source and restored.key == source.key


@pytest.mark.parametrize(
    ("titles", "names"),
    [
        ("Ada|ben|JEAN|Jo|李雷", "Ada|Ben|Jean|Jo|李雷"),
        (
            "Jean-Luc O'Neill|Ursula K. Le Guin|Zoe\u0308 van Dijk",
            "Jean-Luc O'Neill|Ursula K. Le Guin|Zoë van Dijk",
        ),
        ("AdaLovelace|DeShawn MacLeod|Ben2|Guest1|TrL", "Ada Lovelace|DeShawn MacLeod|Ben||"),
        ("Ada Smith|Ben Smith", "Ada Smith|Ben Smith"),
        ("audioAdaLovelace11759316641|audioÉmileMcKay21759316641", "Ada Lovelace|Émile McKay"),
        ("Audio only - Ada Lovelace|Ben's audio", "Ada Lovelace|Ben"),
        ("riverside_ada_king_raw-audio_tea time_0165|riverside_ben_raw-audio_tea time_0166", "Ada King|Ben"),
        ("1-ada_0|2-ben.okri_4821|3-xx_k1ll3r", "Ada|Ben Okri|"),
        ("Tea Time-01-Ada|Tea Time-02-Ben|Tea Time-03-Audio Track", "Ada|Ben|"),
        ("2024-05-01_teatime_ada_final|2024-05-01_teatime_ben (1)", "Ada|Ben"),
        ("Host - Ada|Guest - Mike|Ben mic", "Ada|Mike|Ben"),
        ("Ada take 2 upstairs|Ben", "|Ben"),
        ("track1|ZOOM0001_Tr2|mic 2|left|ZOOM0001_LR|Mic A|SpeakerB|SM7B|Guest 2|b|", "||||||||||"),
        ("teatime-01|teatime-02", "|"),
        ("Mike 1|Mike 2", "|"),
    ],
)
def test_the_person_that_a_track_is_named_after(titles, names):
    assert people_named_by(titles.split("|")) == [name or None for name in names.split("|")]
