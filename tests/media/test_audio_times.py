"""Times are a player's, whatever is wrong with the file."""

import random
import struct

import numpy as np
import pytest

from media_files import BEEPS, beeps, heard, seconds_of, write_media
from spkplug import SAMPLE_RATE, Audio, InputError, probe_media
from spkplug_media import decode

RATE = 48000
CONTAINERS = [("mkv", "flac"), ("mkv", "libopus"), ("mp4", "aac"), ("ts", "mp2"), ("ts", "aac")]


def assert_heard(audio, spans, tolerance=0.045):
    assert heard(audio.samples()) == pytest.approx(np.array(spans), abs=tolerance)


@pytest.mark.parametrize(("suffix", "codec"), CONTAINERS)
def test_audio_that_starts_after_the_picture(tmp_path, suffix, codec):
    audio = Audio(write_media(tmp_path / f"a.{suffix}", beeps(RATE), codec, RATE, start=2.4, video_start=0))
    assert_heard(audio, np.array(BEEPS) + 2.4)
    assert audio.notices == []


@pytest.mark.parametrize(("suffix", "codec"), [("ts", "mp2"), ("mkv", "flac")])
def test_a_broadcasters_clock_starts_at_zero(tmp_path, suffix, codec):
    path = write_media(tmp_path / f"a.{suffix}", beeps(RATE), codec, RATE, start=5001, video_start=5000)
    audio = Audio(path)
    assert_heard(audio, np.array(BEEPS) + 1)
    assert audio.notices == []


def test_a_broadcasters_clock_that_wraps_around(tmp_path):
    assert_heard(
        Audio(write_media(tmp_path / "a.ts", beeps(RATE), "mp2", RATE, start=2**33 / 90_000 - 3)), BEEPS
    )


@pytest.mark.parametrize(("suffix", "codec"), CONTAINERS)
def test_a_gap_becomes_silence(tmp_path, suffix, codec):
    def drop(packets):
        return [packet for packet in packets if not 2.5 < seconds_of(packet) < 4.5]

    options = {"pes_payload_size": "0"} if suffix == "ts" else None
    path = write_media(tmp_path / f"a.{suffix}", beeps(RATE), codec, RATE, edit=drop, options=options)
    audio = Audio(path)
    assert_heard(audio, BEEPS)
    assert ["s counts as silence" in notice for notice in audio.notices] == [True]


def test_audio_that_ends_before_the_picture_is_not_truncated(tmp_path):
    path = write_media(tmp_path / "a.mkv", beeps(), "flac", video_start=0, edit=lambda packets: packets[:9])
    audio = Audio(path)
    assert len(audio.samples()) < 4 * SAMPLE_RATE
    assert audio.notices == []


def test_many_tiny_gaps_do_not_add_up(tmp_path):
    def drop(packets):
        return [packet for n, packet in enumerate(packets) if n % 3 or not 2.5 < seconds_of(packet) < 4.5]

    assert_heard(Audio(write_media(tmp_path / "a.mka", beeps(RATE), "libopus", RATE, edit=drop)), BEEPS)


def test_one_damaged_timestamp_moves_nothing(tmp_path):
    path = write_media(tmp_path / "a.mka", beeps(), "pcm_s16le")
    block = b"\x81" + struct.pack(">h", 500)
    path.write_bytes(path.read_bytes().replace(block, b"\x81" + struct.pack(">h", 30_000), 1))
    assert_heard(Audio(path), BEEPS, 0.001)


@pytest.mark.parametrize(
    ("suffix", "codec"), [("ts", "mp2"), ("opus", "libopus"), ("mp3", "libmp3lame"), ("aac", "aac")]
)
def test_files_joined_end_to_end(tmp_path, suffix, codec):
    parts = [write_media(tmp_path / f"{n}.{suffix}", beeps(RATE), codec, RATE).read_bytes() for n in "ab"]
    (joined := tmp_path / f"joined.{suffix}").write_bytes(b"".join(parts))
    assert_heard(Audio(joined), [*BEEPS, *np.array(BEEPS) + 6], 0.1)


def test_rate_and_channels_change_midway(tmp_path):
    first = write_media(tmp_path / "a.ac3", [beeps(32000)] * 2, "ac3", 32000)
    second = write_media(tmp_path / "b.ac3", [beeps(RATE)] * 6, "ac3", RATE, "5.1")
    (joined := tmp_path / "joined.ac3").write_bytes(first.read_bytes() + second.read_bytes())
    assert_heard(Audio(joined), [*BEEPS, *np.array(BEEPS) + 6], 0.07)


def test_a_splice_of_hours_is_no_gap(tmp_path):
    first = write_media(tmp_path / "a.ts", beeps(RATE), "mp2", RATE)
    second = write_media(tmp_path / "b.ts", beeps(RATE), "mp2", RATE, start=20_000)
    (joined := tmp_path / "joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    assert_heard(Audio(joined), [*BEEPS, *np.array(BEEPS) + 6])


@pytest.mark.parametrize(
    ("suffix", "codec"), [("mka", "libopus"), ("m4a", "aac"), ("mka", "ac3"), ("mka", "libmp3lame")]
)
def test_damaged_frames_are_skipped_in_place(tmp_path, suffix, codec):
    def spoil(packets):
        for packet in packets:
            if 3 < seconds_of(packet) < 4:
                packet.update(b"\xff" * packet.size)
        return packets

    audio = Audio(write_media(tmp_path / f"a.{suffix}", beeps(RATE), codec, RATE, edit=spoil))
    assert_heard(audio, BEEPS)
    assert ["damaged" in notice for notice in audio.notices] == [True]


@pytest.mark.parametrize("size", [0, 32_000, 0xFFFFFFFF])
def test_a_wav_header_left_by_a_crashed_recorder(tmp_path, size):
    data = write_media(tmp_path / "a.wav", beeps()).read_bytes()
    at = data.index(b"data") + 4
    (path := tmp_path / "b.wav").write_bytes(data[:at] + struct.pack("<I", size) + data[at + 4 :])
    audio = Audio(path)
    assert_heard(audio, BEEPS, 0.001)
    assert audio.notices == []


def test_metadata_after_a_wavs_audio_is_not_sound(tmp_path):
    path = write_media(tmp_path / "a.wav", beeps())
    path.write_bytes(path.read_bytes() + b"LIST" + struct.pack("<I", 4000) + b"INFO" * 1000)
    assert len(Audio(path).samples()) == 6 * SAMPLE_RATE


@pytest.mark.parametrize("milliseconds", [1000.0, 1e9])
def test_a_header_with_the_wrong_length(tmp_path, milliseconds):
    path = write_media(tmp_path / "a.mka", beeps(), "flac")
    path.write_bytes(path.read_bytes().replace(struct.pack(">d", 6000), struct.pack(">d", milliseconds)))
    assert probe_media(path).duration == milliseconds / 1000
    assert len(Audio(path).samples()) == 6 * SAMPLE_RATE


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        ("wav", "pcm_s16le"),
        ("aiff", "pcm_s16be"),
        ("avi", "pcm_s16le"),
        ("w64", "pcm_s16le"),
        ("aac", "aac"),
        ("flac", "flac"),
        ("mp3", "libmp3lame"),
        ("opus", "libopus"),
        ("mkv", "aac"),
        ("m4a", "aac"),
    ],
)
def test_a_truncated_file_gives_its_start_and_says_so(tmp_path, suffix, codec):
    noisy = beeps(RATE) + np.random.default_rng(0).normal(0, 0.01, 6 * RATE)
    path = tmp_path / f"a.{suffix}"
    write_media(path, noisy, codec, RATE, options={"movflags": "faststart"} if suffix == "m4a" else None)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    audio = Audio(path)
    assert_heard(audio, BEEPS[:1])
    assert ["truncated" in notice for notice in audio.notices] == [True]


def test_the_duration_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(decode, "MAX_DURATION", 3.0)
    honest = write_media(tmp_path / "a.wav", beeps())
    monkeypatch.setattr(decode, "decode_pieces", None)
    with pytest.raises(InputError, match="longer than"):
        Audio(honest).samples()


def test_the_duration_limit_does_not_rest_on_the_header(tmp_path, monkeypatch):
    monkeypatch.setattr(decode, "MAX_DURATION", 3.0)
    path = write_media(tmp_path / "a.mka", beeps(), "flac", options={"live": "1"})
    assert probe_media(path).duration is None
    with pytest.raises(InputError, match="longer than"):
        Audio(path).samples()


@pytest.mark.parametrize(
    ("suffix", "codec"), [*CONTAINERS, ("wav", "pcm_f32le"), ("opus", "libopus"), ("mp3", "libmp3lame")]
)
def test_random_damage_gives_audio_or_a_message(tmp_path, suffix, codec):
    whole = write_media(tmp_path / f"a.{suffix}", beeps(seconds=1.5), codec).read_bytes()
    choose = random.Random(0)
    decoded = 0
    for _ in range(25):
        data = bytearray(whole)
        for _ in range(choose.choice([1, 5, 50])):
            data[choose.randrange(choose.choice([200, len(data)]))] = choose.randrange(256)
        (path := tmp_path / f"b.{suffix}").write_bytes(data)
        try:
            assert all(np.abs(chunk).max() <= 1 for chunk in Audio(path))
            decoded += 1
        except InputError as error:
            assert str(path) in str(error)
    assert decoded
