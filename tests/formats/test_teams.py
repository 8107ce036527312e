import pytest

from spkplug import read

CUES = [
    ("0:0:0.0 --> 0:0:1.250", "Lovelace, Ada (Guest)", "Is x<y & y>z?"),
    ("0:0:2.90 --> 0:0:4.480", "Charles Babbage", "Yes."),
    ("0:0:5.0 --> 0:1:5.7", "Charles Babbage", "Note: it is."),
]


def segments(tmp_path, text, name="meeting.txt"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return read(tmp_path / name).segments


@pytest.mark.parametrize(("within", "between"), [("\n", "\n"), ("\n", "\n\n"), ("\n\n", "\n\n")])
def test_the_text_export_has_its_speaker_above_the_words(tmp_path, within, between):
    found = segments(tmp_path, between.join(within.join(cue) for cue in CUES))
    assert [(segment.speaker, segment.text) for segment in found] == [cue[1:] for cue in CUES]
    assert [(segment.start, segment.end) for segment in found] == [(0, 1.25), (2.09, 4.48), (5, 65.007)]


def test_the_vtt_export_counts_milliseconds_too(tmp_path):
    [found] = segments(tmp_path, "WEBVTT\n\n0:0:2.90 --> 0:0:5.320\n<v Ada>Hello.</v>\n", "meeting.vtt")
    assert (found.start, found.end, found.speaker) == (2.09, 5.32, "Ada")


def test_an_export_without_speakers_keeps_its_words(tmp_path):
    found = segments(tmp_path, "0:0:0.0 --> 0:0:1.250\nGood Morning\n0:0:2.0 --> 0:0:3.0\nYes.\n")
    assert [(segment.speaker, segment.text) for segment in found] == [(None, "Good Morning"), (None, "Yes.")]


def test_a_wrapped_subtitle_has_no_speaker(tmp_path):
    [found] = segments(tmp_path, "00:00:01.500 --> 00:00:02.250\nAda Lovelace\nwrote it.\n")
    assert (found.start, found.speaker, found.text) == (1.5, None, "Ada Lovelace wrote it.")
