"""Containers, codecs, channels and levels."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from media_files import BEEPS, amplitude_at, beeps, heard, write_media
from spkplug import SAMPLE_RATE, Audio
from spkplug_media import opus
from spkplug_media.container import MEDIA_SUFFIXES
from spkplug_media.level import steady_level

SCENE = Path(__file__).parents[2] / "examples" / "demo" / "scene.opus"


@pytest.fixture(scope="module")
def speech():
    return Audio(SCENE).samples()


@pytest.mark.parametrize(
    ("suffix", "codec", "rate", "channels"),
    [
        ("wav", "pcm_u8", 11025, 1),
        ("wav", "pcm_s16le", 16000, 1),
        ("wav", "pcm_s24le", 96000, 2),
        ("wav", "pcm_s32le", 44100, 2),
        ("wav", "pcm_s64le", 16000, 2),
        ("wav", "pcm_f32le", 192000, 1),
        ("wav", "pcm_f64le", 22050, 2),
        ("wav", "pcm_mulaw", 8000, 1),
        ("wav", "pcm_alaw", 8000, 2),
        ("wav", "adpcm_ima_wav", 8000, 1),
        ("w64", "pcm_s16le", 48000, 2),
        ("aiff", "pcm_s16be", 44100, 2),
        ("au", "pcm_mulaw", 8000, 1),
        ("caf", "alac", 44100, 2),
        ("flac", "flac", 48000, 2),
        ("mp3", "libmp3lame", 44100, 2),
        ("mp3", "libmp3lame", 22050, 1),
        ("m4a", "aac", 44100, 2),
        ("aac", "aac", 48000, 1),
        ("ogg", "vorbis", 44100, 2),
        ("opus", "libopus", 48000, 2),
        ("opus", "libopus", 16000, 1),
        ("webm", "libopus", 48000, 1),
        ("mp4", "libopus", 48000, 2),
        ("mka", "flac", 32000, 1),
        ("mka", "eac3", 48000, 2),
        ("ac3", "ac3", 48000, 2),
        ("ts", "mp2", 48000, 2),
        ("mpg", "mp2", 44100, 2),
        ("avi", "pcm_s16le", 44100, 1),
        ("mov", "pcm_s24be", 48000, 2),
        ("wv", "wavpack", 44100, 1),
    ],
)
def test_any_container_rate_and_depth(tmp_path, suffix, codec, rate, channels):
    audio = Audio(write_media(tmp_path / f"a.{suffix}", [beeps(rate)] * channels, codec, rate))
    samples = audio.samples()
    assert f".{suffix}" in MEDIA_SUFFIXES
    assert samples.dtype == np.float32
    assert heard(samples) == pytest.approx(np.array(BEEPS), abs=0.035)
    assert amplitude_at(samples, 440, 1.2, 1.8) == pytest.approx(0.3, rel=0.08)
    assert len(samples) / SAMPLE_RATE == pytest.approx(6, abs=0.13)
    assert audio.notices == []


@pytest.mark.parametrize("suffix", ["opus", "webm"])
@pytest.mark.parametrize("channels", [1, 2])
def test_direct_opus_agrees_with_ffmpeg(tmp_path, monkeypatch, speech, suffix, channels):
    path = write_media(tmp_path / f"a.{suffix}", [speech[:90_001]] * channels, "libopus")
    assert opus._libopus() is not None
    direct = Audio(path).samples()
    monkeypatch.setattr(opus, "_libopus", lambda: None)
    general = Audio(path).samples()
    assert len(direct) == pytest.approx(len(general), abs=16)
    assert np.corrcoef(direct[-89_000:], general[-89_000:])[0, 1] > 0.98


def test_stereo_with_one_person_on_each_side(tmp_path):
    sides = [beeps(spans=BEEPS[:1]), beeps(spans=BEEPS[1:])]
    assert heard(Audio(write_media(tmp_path / "a.wav", sides)).samples()).tolist() == [[1, 2], [5, 5.5]]


def test_stereo_whose_channels_cancel(tmp_path, speech):
    voice = speech[:160_000]
    hiss = np.random.default_rng(0).normal(0, 1e-3, (2, len(voice)))
    samples = Audio(write_media(tmp_path / "a.wav", np.stack([voice, -voice]) + hiss)).samples()
    assert np.std(samples - voice) < 0.05 * voice.std()


def test_only_one_persons_microphone_is_inverted(tmp_path):
    first, second = beeps(spans=[(0.6, 1.6), (3, 3.6)]), beeps(spans=[(2, 2.6)])
    samples = Audio(write_media(tmp_path / "a.wav", [first + second, first - second])).samples()
    assert samples == pytest.approx(first + second, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "codec", "layout"),
    [
        ("a.wav", "pcm_s16le", "5.1"),
        ("a.mkv", "pcm_s16le", "5.1"),
        ("a.mkv", "ac3", "5.1(side)"),
        ("a.m4a", "aac", "5.1"),
        ("a.opus", "libopus", "5.1"),
        ("a.flac", "flac", "7.1"),
        ("a.wv", "wavpack", "7.1"),
    ],
)
def test_surround_gives_the_centre(tmp_path, name, codec, layout):
    channels = [beeps(48000, [(0, 3)], 3, hertz=1000)] * (int(layout[0]) + 1)
    channels[2] = beeps(48000, seconds=3)
    samples = Audio(write_media(tmp_path / name, channels, codec, 48000, layout)).samples()
    assert amplitude_at(samples, 440, 1.2, 1.8) == pytest.approx(0.3, rel=0.1)
    assert amplitude_at(samples, 1000, 1.2, 1.8) < 0.01


def test_surround_with_an_unused_centre(tmp_path):
    channels = [beeps()] * 2 + [beeps() * 0] * 4
    samples = Audio(write_media(tmp_path / "a.flac", channels, "flac", layout="5.1")).samples()
    assert heard(samples).tolist() == [[1, 2], [5, 5.5]]


@pytest.mark.parametrize("count", [4, 6, 16])
def test_a_recorders_microphones_count_alike(tmp_path, count):
    channels = [beeps(hertz=200 * (number + 1)) for number in range(count)]
    samples = Audio(write_media(tmp_path / "a.wav", channels, layout=f"{count} channels")).samples()
    found = [amplitude_at(samples, 200 * (number + 1), 1, 2) for number in range(count)]
    assert min(found) > 0.95 * max(found) > 0.01


def test_a_usual_level_passes_unchanged(tmp_path, speech):
    assert np.array_equal(Audio(write_media(tmp_path / "a.wav", speech, "pcm_f32le")).samples(), speech)


@pytest.mark.parametrize("scale", [3e-2, 1e-3, 1e-4, 20_000])
def test_an_unusual_level_gets_one_steady_gain(tmp_path, speech, scale):
    hiss = np.random.default_rng(0).normal(0, 1e-3, 20 * SAMPLE_RATE)
    recorded = np.concatenate([hiss, speech, *[hiss] * 5, speech / 2])
    samples = Audio(write_media(tmp_path / "a.wav", recorded * scale, "pcm_f32le")).samples()
    gain = samples.std() / recorded.std()
    assert 0.3 < gain < 1.5
    assert np.abs(samples - gain * recorded).max() < 1e-4


def test_a_loud_jingle_does_not_keep_quiet_speech_down(speech):
    jingle = beeps(seconds=8, amplitude=0.9)
    samples = np.concatenate(list(steady_level([jingle, speech / 500])))
    assert np.array_equal(samples[: len(jingle)], jingle)
    assert samples[-30 * SAMPLE_RATE :].std() > 0.02


def test_silence_and_hiss_are_not_lifted():
    hiss = np.random.default_rng(0).normal(0, 1e-4, 30 * SAMPLE_RATE).astype(np.float32)
    recorded = np.concatenate([np.zeros(90_000, np.float32), hiss])
    assert np.array_equal(np.concatenate(list(steady_level([recorded]))), recorded)


def test_clipped_audio_stays_in_range(tmp_path):
    clipped = beeps(44100, amplitude=20).clip(-1, 1)
    samples = Audio(write_media(tmp_path / "a.mp3", clipped, "libmp3lame", 44100)).samples()
    assert np.abs(samples).max() == 1
    assert heard(samples) == pytest.approx(np.array(BEEPS), abs=0.015)


@pytest.mark.parametrize("rate", [16000, 44100])
def test_non_finite_samples_poison_nothing(tmp_path, rate):
    spoilt = np.stack([beeps(rate)] * 2)
    spoilt[0, 100:104] = np.nan, np.inf, -np.inf, 3e38
    clean = Audio(write_media(tmp_path / "a.wav", [beeps(rate)] * 2, "pcm_f32le", rate)).samples()
    assert np.array_equal(Audio(write_media(tmp_path / "b.wav", spoilt, "pcm_f32le", rate)).samples(), clean)


@pytest.mark.parametrize("count", [1, 100, 8000])
def test_a_moment_of_audio(tmp_path, count):
    assert len(Audio(write_media(tmp_path / "a.wav", np.full(count, 0.1))).samples()) == count


def test_memory_does_not_follow_the_length(tmp_path):
    long_gap = write_media(tmp_path / "b.mkv", beeps(), "flac", start=1800, video_start=0)
    tracemalloc.start()
    count = sum(map(len, Audio(long_gap)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1806 * SAMPLE_RATE
    assert peak < 8_000_000
