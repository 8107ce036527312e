import json
from pathlib import Path

import attrs
import pytest

import spkplug
from spkplug import Candidate, Evidence, InputError, Media, Speaker, Word
from spkplug_formats import Json
from transcript_files import parse, result, write

# Every release must open this file. Never change it; add one for each new version.
VERSION_1 = Path(__file__).with_name("result_v1.json").resolve()


def test_a_version_1_result_opens():
    found = spkplug.read(VERSION_1)
    penny, ada, stranger = found.speakers
    assert found.media == Media(str(VERSION_1.parent.parent / "shows" / "ep01.mkv"), "9f2c", 1)
    assert (found.recording, found.duration, found.pipeline["extractor"]) == ("ep01", 1319.8, "neural")
    assert penny.evidence == (Evidence(score=0.71),)
    assert (ada.id, ada.name, ada.source, ada.voice) == ("SPEAKER_01", "Ada Lovelace", "text", "unknown_4")
    assert stranger.candidates == (Candidate("Sam", 0.6),)
    assert found.segments[1].words == (Word("Thanks,", 5.0, 5.4, "SPEAKER_01", {"score": 0.9}), Word("007."))
    assert "Penny: Joining me now is\n<i>Ada Lovelace.</i>" in write(found, "srt")


def test_it_is_written_back_whole_with_timed_talk_added():
    written = json.loads(Json().write(spkplug.read(VERSION_1), VERSION_1))
    assert all(speaker.pop("seconds") >= 0 for speaker in written["speakers"])
    assert written == json.loads(VERSION_1.read_text(encoding="utf-8"))


def test_talk_time_counts_overlap_with_oneself_once():
    talk = result((0, 4, "a"), (1, 2, "a"), (3, 5, "a"), (4, 6.5, "b"), (9, 10, "a"))
    assert [row["seconds"] for row in json.loads(write(talk, "json"))["speakers"]] == [6, 2.5]
    untimed = json.loads(write(result((None, None, "a", "Hi.")), "json"))
    assert untimed["speakers"][0]["seconds"] is None


def test_the_language_and_a_spelling_by_ear_are_kept():
    talk = attrs.evolve(
        result((0, 1, "a")), speakers=(Speaker("a", "Elsa", spelt_by_ear=True),), language="de"
    )
    assert parse(write(talk, "json"), ".json") == talk
    assert parse({"format": "spkplug", "version": 1, "language": "english"}, ".json").language == "en"


def test_the_media_path_is_relative_to_the_destination(tmp_path):
    show = attrs.evolve(result(), media=Media(str(tmp_path.resolve() / "shows" / "é.mkv"), "h"))
    written = Json().write(show, tmp_path / "out" / "s1" / "é.json")
    assert json.loads(written)["media"]["path"] == "../../shows/é.mkv"


def test_a_newer_version_asks_for_an_upgrade():
    with pytest.raises(InputError, match=r"show\.json.*version 2.*Upgrade spkplug"):
        parse({"format": "spkplug", "version": 2, "segments": "another shape"}, ".json")


@pytest.mark.parametrize("cue", [5, {"number": "x"}, {"number": 0, "dialect": "srt", "markup": "Old words"}])
def test_edited_text_wins_over_the_cue_that_it_came_from(cue):
    segment = {"start": 0, "end": 1, "text": "New words", "cue": cue}
    edited = parse({"format": "spkplug", "version": 1, "segments": [segment]}, ".json")
    assert write(edited, "srt") == "1\n00:00:00,000 --> 00:00:01,000\nNew words\n\n"
