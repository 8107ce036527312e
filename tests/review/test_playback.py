"""The app's WAV stream has the analysed audio at the analysis's times, from any byte on."""

import io
import wave

import av
import numpy as np
import pytest

from media_files import amplitude_at, beeps, encode, heard, write_media
from spkplug import SAMPLE_RATE, Audio, InputError, Media, Result
from spkplug_media.sources import Source
from spkplug_media.store import content_hash
from spkplug_review.playback import Wave

HEADER = 44


def wave_of(path, track=0, **extra):
    duration = len(Audio(path, track).samples()) / SAMPLE_RATE
    return Wave.of(
        Result("ep", duration=duration, media=Media(str(path), content_hash(path), track), extra=extra)
    )


def samples(stream, start, end):
    data = b"".join(stream.read(*(HEADER + 2 * round(time * SAMPLE_RATE) for time in (start, end))))
    return np.frombuffer(data, "<i2") / 32767


@pytest.mark.parametrize(
    ("name", "codec", "rate", "settings"),
    [
        ("a.wav", "pcm_s16le", 8000, {}),
        ("a.flac", "flac", 16000, {}),
        ("a.mp3", "libmp3lame", 16000, {}),
        ("a.opus", "libopus", 16000, {}),
        ("a.m4a", "aac", 16000, {}),
        ("a.aac", "aac", 16000, {}),
        ("a.webm", "libopus", 16000, {}),
        ("a.mkv", "ac3", 32000, {"start": 1.5, "video_start": 0}),
        ("a.ts", "mp2", 16000, {"start": 100}),
    ],
)
def test_a_seek_lands_where_the_analysis_heard_the_sound(tmp_path, monkeypatch, name, codec, rate, settings):
    path = write_media(tmp_path / name, beeps(rate, [(1, 2), (16, 17)], 20), codec, rate, **settings)
    stream, analysed = wave_of(path), heard(Audio(path).samples())[1]
    monkeypatch.delattr(Source, "__iter__")  # Which would decode from the start.
    assert heard(samples(stream, 15, 19.5)) + 15 == pytest.approx(analysed[None], abs=0.04)


def test_streams_joined_end_to_end_keep_the_analysis_s_clock(tmp_path):
    parts = [write_media(tmp_path / f"{n}.ts", beeps(spans=[(n, n + 1)], seconds=10), "mp2") for n in (1, 6)]
    (path := tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    analysed = heard(Audio(path).samples())[1]
    assert heard(samples(wave_of(path), 15, 19)) + 15 == pytest.approx(analysed[None], abs=0.02)


def test_the_whole_is_a_wav_file_and_any_range_is_a_part_of_it(tmp_path):
    stream = wave_of(write_media(tmp_path / "a.wav", beeps()))
    whole = b"".join(stream.read(0, stream.size))
    with wave.open(io.BytesIO(whole)) as file:
        assert file.getparams()[:4] == (1, 2, SAMPLE_RATE, 6 * SAMPLE_RATE)
    for start, stop in [(0, 1), (7, 45), (43, 40_001), (32_101, 32_102), (161_001, stream.size)]:
        assert b"".join(stream.read(start, stop)) == whole[start:stop]


def test_the_analysed_track_plays_and_microphones_are_summed(tmp_path):
    with av.open(str(path := tmp_path / "two.mka"), "w") as output:
        tracks = {hertz: output.add_stream("flac", SAMPLE_RATE, layout="mono") for hertz in (440, 880)}
        for hertz, track in tracks.items():
            output.mux(encode(track, beeps(hertz=hertz)))
    short = write_media(tmp_path / "short.wav", beeps(seconds=3, hertz=660))
    microphones = [{"path": each.name, "hash": content_hash(each), "track": 0} for each in (path, short)]

    def levels(stream, start, end):
        return [amplitude_at(samples(stream, start, end), hertz, 0, end - start) for hertz in (440, 660, 880)]

    assert levels(wave_of(path, 1), 5, 5.5) == pytest.approx([0, 0, 0.3], abs=0.02)
    assert levels(wave_of(path, microphones=microphones), 1, 2) == pytest.approx([0.3, 0.3, 0], abs=0.02)
    assert levels(wave_of(path, microphones=microphones), 5, 5.5) == pytest.approx([0.3, 0, 0], abs=0.02)


def test_another_file_in_the_recording_s_place_is_refused(result):
    write_media(result.media.path, beeps())
    with pytest.raises(InputError, match="moved or changed"):
        Wave.of(result)
