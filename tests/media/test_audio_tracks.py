"""Choosing tracks, reading subtitles, cutting clips, and refusing what is not a media file."""

import os
import select
import socket
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pysubs2
import pytest
from av.stream import Disposition

from media_files import add_video, beeps, encode, encode_video, heard, write_media
from spkplug import Audio, InputError, probe_media, read_subtitles, save_clips

NONE = Disposition(0)


def write_tracks(path, dispositions):
    """Track n beeps from second n + 1."""
    with av.open(path, "w", options={"default_mode": "passthrough"}) as output:
        streams = [output.add_stream("flac", 16000, layout="mono") for _ in dispositions]
        for stream, disposition, language in zip(streams, dispositions, ["fra", "eng", "deu"], strict=False):
            stream.disposition, stream.metadata["language"] = disposition, language
        for number, stream in enumerate(streams):
            output.mux(encode(stream, beeps(spans=[(number + 1, number + 2)])))
    return path


@pytest.mark.parametrize(
    ("dispositions", "expected"),
    [
        ([NONE, Disposition.default, NONE], 1),
        ([NONE, NONE], 0),
        ([Disposition.default, Disposition.default], 0),
        ([Disposition.comment, Disposition.visual_impaired, NONE], 2),
    ],
)
def test_the_default_track_is_taken_and_named(tmp_path, dispositions, expected):
    audio = Audio(write_tracks(tmp_path / "a.mkv", dispositions))
    assert heard(audio.samples()).tolist() == [[expected + 1, expected + 2]]
    (notice,) = audio.notices
    assert f"using audio track {expected} ({['fra', 'eng', 'deu'][expected]}, flac). --track" in notice


def test_a_chosen_track(tmp_path):
    path = write_tracks(tmp_path / "a.mkv", [NONE, Disposition.default])
    audio = Audio(path, 0)
    assert heard(audio.samples()).tolist() == [[1, 2]]
    assert audio.notices == []
    for missing in (2, -1):
        with pytest.raises(InputError, match=r"--track can be 0 \(fra, flac\), 1 \(eng, flac\)"):
            Audio(path, missing).samples()


def test_a_video_without_audio(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as output:
        output.mux(encode_video(add_video(output), 1))
    with pytest.raises(InputError, match=r"a\.mp4: has no audio track"):
        Audio(tmp_path / "a.mp4").samples()


def test_tags_in_another_encoding(tmp_path):
    path = write_tracks(tmp_path / "a.mkv", [NONE])
    path.write_bytes(path.read_bytes().replace(b"fra", b"\xe9\xe8\xff").replace(b"Lavf", b"\xe9avf"))
    assert heard(Audio(path).samples()).tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "is empty"), (b"<html>Not found</html>" * 99, "not audio or video")]
)
@pytest.mark.parametrize("suffix", ["mp3", "wav", "mp4", "opus", "mkv"])
def test_a_file_that_is_not_media(tmp_path, content, cause, suffix):
    (path := tmp_path / f"a.{suffix}").write_bytes(content)
    with pytest.raises(InputError, match=f"a.{suffix}: .*{cause}"):
        Audio(path).samples()


@pytest.fixture
def server():
    """The address of a listening socket. The test fails if anything connected to it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        assert not select.select([listener], [], [], 0)[0]


HLS = "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n{}\n#EXT-X-ENDLIST\n"
CONCAT = "ffconcat version 1.0\nfile {}\n"


@pytest.mark.parametrize(
    ("name", "template"), [("a.m3u8", HLS), ("a.mp3", HLS), ("a.ffconcat", CONCAT), ("a.mp4", CONCAT)]
)
@pytest.mark.parametrize("target", ["other.ts", "http://{}/other.ts"])
def test_a_playlist_opens_nothing(tmp_path, server, name, template, target):
    write_media(tmp_path / "other.ts", beeps(), "mp2")
    (tmp_path / name).write_text(template.format(target.format(server)))
    with pytest.raises(InputError, match="playlist"):
        Audio(tmp_path / name).samples()


@pytest.mark.parametrize("name", ["http://{}/a.wav", "tcp://{}", "concat:other.wav", "file:other.wav"])
def test_an_address_is_not_a_file(tmp_path, monkeypatch, server, name):
    monkeypatch.chdir(tmp_path)
    write_media(tmp_path / "other.wav", beeps())
    with pytest.raises(InputError, match="no such file"):
        Audio(name.format(server)).samples()


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such names")
@pytest.mark.parametrize("name", ["concat:other.wav", "tcp:{}.wav", "100%d #1?.wav", "Zoe\u0308 会议.WAV"])
def test_a_file_with_an_odd_name_is_that_file(tmp_path, monkeypatch, server, name):
    monkeypatch.chdir(tmp_path)
    write_media(tmp_path / "other.wav", beeps())
    write_media(tmp_path / name.format(server), beeps(spans=[(3, 4)]))
    assert heard(Audio(Path(name.format(server))).samples()).tolist() == [[3, 4]]


def with_subtitles(path, suffix, text):
    (source := path.with_suffix(suffix)).write_text(text, "utf-8")
    with av.open(source) as subtitles, av.open(path, "w") as output:
        audio = output.add_stream("flac", 16000, layout="mono")
        copy = output.add_stream_from_template(subtitles.streams.subtitles[0])
        output.mux(encode(audio, beeps()))
        for packet in subtitles.demux():
            if packet.size:
                packet.stream = copy
                output.mux(packet)
    return path


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".srt", "1\n00:00:01,000 --> 00:00:02,500\n<i>Hi,</i> Zoë.\n- Two\n\n"),
        (".vtt", "WEBVTT\n\n01:00:01.000 --> 01:00:02.500\n<v Zoë>Hi.\n\n"),
    ],
)
def test_a_subtitle_track_comes_out_as_it_went_in(tmp_path, suffix, text):
    subtitles = read_subtitles(with_subtitles(tmp_path / "a.mkv", suffix, text))
    assert (subtitles.suffix, subtitles.text) == (suffix, text)


def test_an_ass_track_keeps_names_and_styles(tmp_path):
    source = pysubs2.SSAFile()
    source.styles["Aside"] = pysubs2.SSAStyle(italic=True)
    source.append(pysubs2.SSAEvent(1000, 2500, r"{\b1}One,\Ntwo", layer=2, style="Aside", name="Zoë"))
    subtitles = read_subtitles(with_subtitles(tmp_path / "a.mkv", ".ass", source.to_string("ass")))
    assert pysubs2.SSAFile.from_string(subtitles.text, "ass").equals(source)


def with_packet(path, codec, payload):
    with av.open(path, "w") as output:
        audio = output.add_stream("aac", 16000, layout="mono")
        stream = output.add_mux_stream(codec)
        packet = av.Packet(payload)
        packet.stream, packet.time_base = stream, Fraction(1, 1000)
        packet.pts, packet.dts, packet.duration = 1000, 1000, 1500
        output.mux([*encode(audio, beeps()), packet])
    return path


def test_an_mp4s_own_subtitles(tmp_path):
    subtitles = read_subtitles(with_packet(tmp_path / "a.mp4", "mov_text", b"\0\x08Hi, Zo\xc3\xab"))
    events = pysubs2.SSAFile.from_string(subtitles.text, "ass")
    assert [(event.start, event.end, event.plaintext) for event in events] == [(1000, 2500, "Hi, Zoë")]


def test_subtitles_that_are_pictures_or_missing(tmp_path):
    path = with_packet(tmp_path / "a.mkv", "dvdsub", bytes(20))
    assert [track.is_text for track in probe_media(path).subtitles] == [False]
    with pytest.raises(InputError, match="does not hold text"):
        read_subtitles(path, 0)
    with pytest.raises(InputError, match="no subtitle track 1"):
        read_subtitles(path, 1)


def test_clips_hold_exactly_their_spans(tmp_path):
    audio = Audio(write_media(tmp_path / "a.flac", beeps(44100), "flac", 44100))
    whole = audio.samples()
    clips = {tmp_path / "Zoë" / "late.wav": (3.5, 9.0), tmp_path / "early.wav": (0.5, 4.25)}
    save_clips(audio, clips)
    for path, (start, end) in clips.items():
        assert np.abs(Audio(path).samples() - whole[int(start * 16000) : int(end * 16000)]).max() < 1e-4


def test_no_clip_is_written_if_one_lies_past_the_end(tmp_path):
    audio = Audio(write_media(tmp_path / "a.wav", beeps()))
    with pytest.raises(InputError, match=r"no audio from 7\.0 to 8\.0 s"):
        save_clips(audio, {tmp_path / "1.wav": (1, 2), tmp_path / "2.wav": (7, 8)})
    assert list(tmp_path.iterdir()) == [audio.path]
