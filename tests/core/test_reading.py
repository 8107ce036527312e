import attrs
import pytest

import spkplug
from spkplug import Format, InputError, PluginError, Registry, Timing, document
from transcript_files import parse, said, srt

WESTERN = ["Zoë: Café’s open — it’s “fine”.", "René: Où est la bibliothèque ?"]
RUSSIAN = ["Иван: Привет, как твои дела сегодня?", "Мария: Спасибо, всё хорошо, а у тебя?"]


@pytest.mark.parametrize(
    ("encoding", "lines"),
    [
        *((name, WESTERN) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        ("cp1251", RUSSIAN),
        ("cp1250", ["Paweł: Dzień dobry, jak się pani dziś czuje?", "Małgorzata: Dziękuję, już lepiej."]),
        ("cp1252", ["Hélène: Hello.", "Bob: Hi."]),
        ("cp1252", ["Zoë: Hello.", "Bob: Hi."]),
    ],
)
def test_usual_encodings(tmp_path, encoding, lines):
    path = tmp_path / "Épisode 一.SRT"
    path.write_bytes(srt(*lines).replace("\n", "\r\n").encode(encoding))
    found = spkplug.read(path)
    assert (found.recording, [": ".join(turn) for turn in said(found)]) == ("Épisode 一", lines)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.srt", srt("Hello."), ("transcript", Timing.CUES, "srt")),
        ("a.json", '[{"word": "Hi", "start": 0, "end": 1}]', ("transcript", Timing.WORDS, "whisper")),
        ("a.txt", "Ada: Hello.", ("transcript", Timing.UNTIMED, "txt")),
        ("a.rttm", "SPEAKER a 1 0 1 <NA> <NA> Ada", ("labels", Timing.CUES, "rttm")),
        ("a.txt", "0.0\t1.0\tAda\n", ("labels", Timing.CUES, "audacity")),
        ("a.srt", "Not subtitles", (None, Timing.UNTIMED, "srt")),
        ("a.json", '{"title": "A download"}', (None, Timing.UNTIMED, None)),
        ("a.json", '{"segments": [{"sta', (None, Timing.UNTIMED, "json")),
        ("a.csv", "name,gender\nAda,f", (None, Timing.UNTIMED, None)),
        ("a.mp3", "", (None, Timing.UNTIMED, None)),
    ],
)
def test_probe(tmp_path, name, text, expected):
    (tmp_path / name).write_text(text)
    found = spkplug.probe(tmp_path / name)
    assert (found.kind, found.timing, found.format) == expected
    assert found.result is not None if found.kind else name in found.problem


def test_several_recordings_in_one_file(tmp_path):
    (tmp_path / "all.rttm").write_text("SPEAKER a 1 0 1 <NA> <NA> x\nSPEAKER b 1 2 1 <NA> <NA> y")
    assert [result.recording for result in spkplug.read_all(tmp_path / "all.rttm")] == ["a", "b"]
    assert spkplug.read(tmp_path / "all.rttm", "b").turns() == [(2, 3, "y")]


def test_uem(tmp_path):
    path = tmp_path / "all.uem"
    path.write_text(";; scored\nmy show 1 0 10.5\nmy show\tNA\t20,5\t30\n")
    assert spkplug.read_uem(path) == {"my show": [(0, 10.5), (20.5, 30)]}
    path.write_text("show 1 0\n")
    with pytest.raises(InputError, match="line 1"):
        spkplug.read_uem(path)


@pytest.mark.parametrize(
    ("data", "message"), [(None, "cannot be read"), (bytes(range(256)), "not a text file")]
)
def test_unreadable_files(tmp_path, data, message):
    if data:
        (tmp_path / "a.srt").write_bytes(data)
    with pytest.raises(InputError, match=message):
        spkplug.read(tmp_path / "a.srt")


def test_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(document, "MAX_BYTES", 2_000_000)
    (tmp_path / "a.srt").write_bytes(b" " * 2_000_001)
    with pytest.raises(InputError, match="larger than 2 MB"):
        spkplug.read(tmp_path / "a.srt")


@pytest.mark.parametrize("depth", [document.MAX_NESTING + 1, 200_000])
def test_the_nesting_limit(depth):
    with pytest.raises(InputError, match="nested more than 100 deep"):
        parse("[" * depth + "]" * depth, ".json")


def test_a_later_format_is_asked_first_and_named_when_it_fails():
    @attrs.frozen(kw_only=True, slots=False)
    class Faulty(Format):
        name = "faulty"
        suffixes = (".txt",)

        def recognizes(self, document):
            return True

        def read(self, document):
            raise KeyError("oops")

    registry = Registry({"format": {**spkplug.default_registry().of_kind("format"), "faulty": Faulty}})
    with pytest.raises(PluginError, match=r"format faulty failed.*oops"):
        spkplug.read_text("Ada: Hello.", ".txt", "show", registry)
