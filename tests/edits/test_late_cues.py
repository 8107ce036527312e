"""Subtitles that lag their speech: edits hear the right audio, and outlast a resync."""

from itertools import accumulate
from pathlib import Path

import attrs
import numpy as np
import pytest

import spkplug
from edit_helpers import ADA, BEN, CY, edit, who
from spkplug_align.speaker_times import solo_spans
from spkplug_lab.corpus import sources_in
from spkplug_media.clips import wav_bytes
from spkplug_voices.corrections import load_corrections
from spkplug_voices.library import Library
from tone_voices import cli, tone
from transcript_files import result, said, write

VOICES = [ADA, BEN, CY, BEN, ADA, CY] * 4
LENGTHS = np.random.default_rng(0).uniform(1.6, 3.6, len(VOICES)).round(1).tolist()
STARTS = list(accumulate((each + 0.5 for each in LENGTHS), initial=0))


def run_with_cues(moved):
    turns = enumerate(zip(STARTS, LENGTHS, strict=False))
    cues = result(*((moved(at), moved(at + length), None, f"This is line {n}.") for n, (at, length) in turns))
    Path("ep.srt").write_text(write(cues, "srt"))
    assert cli("run", "ep.wav", "-o", "out", "--format", "json", "--format", "html") == 0
    return spkplug.read("out/ep.json")


@pytest.fixture
def late(home):
    parts = [part for turn in zip(VOICES, LENGTHS, strict=True) for part in (tone(*turn), tone(0, 0.5))]
    Path("ep.wav").write_bytes(wav_bytes(np.concatenate([*parts, tone(0, 4)])))
    return run_with_cues(lambda time: time + 3)


def test_confirming_a_right_line_changes_no_other(late):
    right = who()
    assert len(set(zip(right, VOICES, strict=True))) == 3
    assert edit("confirm", "#1") == right


def test_clips_and_found_audio_are_cut_where_the_speech_is(late):
    id, own = late.segments[0].speaker, [at for at, voice in enumerate(VOICES) if voice == ADA]
    assert solo_spans(late, {id})[:, 0] == pytest.approx([STARTS[at] for at in own], abs=0.25)
    assert cli("find", id, "out", "-o", "ada.wav") == 0
    samples = np.frombuffer(Path("ada.wav").read_bytes()[44:], np.int16).astype(float)
    pitch = np.abs(np.fft.rfft(tone(ADA, 1))).argmax()
    power, hertz = np.abs(np.fft.rfft(samples)) ** 2, np.fft.rfftfreq(len(samples), 1 / spkplug.SAMPLE_RATE)
    assert power[np.abs(hertz - pitch) < 20].sum() > 0.95 * power.sum()


def test_the_page_plays_a_line_from_its_speech(late):
    line = late.segments[5]
    assert line.start + line.extra["lag"] == pytest.approx(STARTS[5], abs=0.25)
    assert f'data-at="{round(line.start + line.extra["lag"], 3)}"' in Path("out/ep.html").read_text()


@pytest.mark.parametrize("moved", [lambda time: time, lambda time: time * 1.002 + 0.1])
def test_edits_follow_their_lines_into_a_resynced_file(late, moved):
    edit("name", "@4", "Ada", "Lovelace")
    edit("text", "#2", "This is the second line.")
    edit("split", "#3", "line 2")
    edit("move", "#4", "Dee")
    edited = said(spkplug.read("out/ep.json"))
    assert [edited[0][0], edited[1][1], edited[3]] == [
        "Ada Lovelace",
        "This is the second line.",
        ("Dee", "line 2."),
    ]
    for _ in range(2):
        resynced = run_with_cues(moved)
        assert said(resynced) == edited
    assert not any("lag" in each.extra for each in resynced.segments)
    edit("undo")
    assert said(spkplug.read("out/ep.json"))[:3] == edited[:3] and "Dee" not in who()


def test_an_index_beyond_the_lines_is_an_error_of_spkplug(late):
    short = attrs.evolve(late, segments=late.segments[:2])
    for make in (spkplug.Line.of, spkplug.Move.confirming):
        with pytest.raises(spkplug.SpkplugError, match=r"no line at index 2\. It has 2, counted from 0"):
            make(short, 2)


def test_training_labels_lie_on_the_speech(late):
    (source,) = sources_in(Path("out"), None, None, spkplug.default_registry())
    assert [each.start for each in source.reference.segments] == pytest.approx(STARTS[:-1], abs=0.25)


def test_a_name_in_the_library_stays_with_its_person_after_a_resync(late):
    edit("name", "@4", "Ada Lovelace", "--voices", "voices")
    (correction,) = load_corrections(Library.scan(Path("voices")))
    resynced = run_with_cues(lambda time: time)
    assert correction.speaker_in(resynced, correction.content) == resynced.segments[0].speaker
