import json
import wave
from pathlib import Path

import numpy as np
import pytest

import spkplug
from edit_helpers import ADA, BEN
from spkplug_edits.search import find
from tone_voices import cli, record

WRITABLE = [each for each in spkplug.default_registry().of_kind("format").values() if each.can_write()]


@pytest.fixture
def archive(home):
    record(home / "voices/Zoë Day.wav", ADA)
    record(home / "shows/a.wav", (ADA, "The engine starts."), (BEN, "An engine?"), subtitles=".srt")
    lines = (BEN, "Well."), (ADA, 'A café has "words": [ and },'), (ADA, "Engines are art.")
    record(home / "shows/old/b.wav", *lines, subtitles=".srt")
    assert cli("run", "shows", "-o", "out", "--voices", "voices") == 0
    Path("out/notes.json").write_text("[1, 2")


def found(*arguments):
    return [(each.result.recording, line) for each in find(*arguments) for line in each.lines]


@pytest.mark.parametrize("reformatted", [False, True])
@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("zoë_day", None, [("a", 0), ("b", 1), ("b", 2)]),
        ("Zoë Day", "ENGINE", [("a", 0), ("b", 2)]),
        ("Zoë Day", "art", [("b", 2)]),
        ("Zoë Day", "words cafe", [("b", 1)]),
        ("", "engine", [("a", 0), ("a", 1), ("b", 2)]),
        ("unknown_2", None, [("a", 1), ("b", 0)]),
        ("Zoë", None, []),
    ],
)
def test_lines_by_speaker_and_words(archive, name, text, lines, reformatted):
    for path in map(Path, ("out/a.json", "out/old/b.json") if reformatted else ()):
        path.write_text(json.dumps(json.loads(path.read_bytes()), indent=1, sort_keys=True))
    assert found(name, ["out", "out/a.json"], text) == lines


def test_json_has_each_segment_as_its_result_has_it(archive, capsys):
    capsys.readouterr()
    assert cli("find", "Zoë Day", "out", "--text", "starts", "--format", "json") == 0
    expected = json.loads(Path("out/a.json").read_bytes())["segments"][0] | {"recording": "a"}
    assert json.loads(capsys.readouterr().out) == {"segments": [expected]}


def test_every_format_takes_her_lines_from_several_recordings(archive):
    for format in WRITABLE:
        path = Path(f"{format.name}/zoe{format.suffixes[0]}")
        assert cli("find", "Zoë Day", "out", "--format", format.name, "-o", path) == 0
        assert b"An engine?" not in path.read_bytes()
    cues = spkplug.read("srt/zoe.srt").segments
    assert [(each.start, each.end) for each in cues] == [(0, 5), (5, 10), (10, 15)]
    assert [each.recording for each in spkplug.read_all("csv/zoe.csv")] == ["a", "b"]


def test_the_audio_is_hers_alone(archive):
    assert cli("find", "Zoë Day", "out", "-o", "zoe.wav") == 0
    with wave.open("zoe.wav") as file:
        seconds = np.frombuffer(file.readframes(10**7), np.int16).reshape(15, -1)
    assert set(np.abs(np.fft.rfft(seconds)).argmax(axis=1)) == {100 * ADA}


def test_missing_audio_and_a_torn_result_fail_alone(archive, capsys):
    Path("shows/a.wav").unlink()
    Path("out/torn.json").write_bytes(Path("out/a.json").read_bytes()[:-40])
    assert cli("find", "Zoë Day", "out", "-o", "zoe.wav") == 1
    errors = capsys.readouterr().err
    assert all(each in errors for each in ("a.wav", "torn.json"))
    with wave.open("zoe.wav") as file:
        assert file.getnframes() == 10 * spkplug.SAMPLE_RATE


@pytest.mark.parametrize("path", ["shows/a.wav", "out/a.json", "shows/a.srt"])
def test_it_replaces_nobody_s_file(archive, path):
    before = Path(path).read_bytes()
    assert cli("find", "Zoë Day", "out", "-o", path) == 1
    assert Path(path).read_bytes() == before


def test_a_near_miss_suggests_the_name(archive, capsys):
    assert cli("find", "Zoë", "out") == 0
    assert "Did you mean Zoë Day?" in capsys.readouterr().err
