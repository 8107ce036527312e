"""What the pages say, without a browser."""

import re

import attrs
import pytest

from spkplug import Media, Result, Segment, Speaker, default_registry
from spkplug_review import Html, display
from spkplug_review.people import Recording, people
from spkplug_review.talk import talkers


def result_of(turns, *speakers):
    ids = dict.fromkeys(turn[2] for turn in turns)
    return Result("ep", tuple(Segment(*turn) for turn in turns), speakers or tuple(map(Speaker, ids)))


def test_the_format_is_registered_and_brings_the_json():
    assert default_registry().of_kind("format")["html"].companions == ("json",)


def test_a_sample_is_where_only_that_speaker_talks():
    result = result_of([(0, 30, "a"), (2, 27, "b"), (10, 12, "c"), (29, 31, "d"), (31, 32, "b")])
    found = {talker.speaker.id: talker.sample for talker in talkers(result)}
    assert found == {"a": (0, 2), "b": (31, 32), "c": (10, 12), "d": (30, 31)}


def test_a_sample_runs_across_pauses():
    (talker,) = talkers(result_of([(0, 3, "a"), (3.5, 6, "a"), (6.4, 9, "a"), (20, 24, "a")]))
    assert talker.sample == (0, 8)


def test_talk_time_counts_a_speakers_own_overlap_once():
    result = result_of([(0, 3, "a"), (4, 9, "b"), (5, 10, "b"), (11, 11, "a")])
    assert [(each.speaker.id, each.seconds, each.turns) for each in talkers(result)] == [
        ("b", 6, 1),
        ("a", 3, 2),
    ]


def test_media_is_referenced_by_a_relative_escaped_path(tmp_path):
    media = Media(str(tmp_path.resolve() / "shows" / "Zoë #1 100%.mkv"), "hash")
    result = Result("ep", media=media)
    page = Html().write(result, tmp_path / "out" / "ep.html")
    assert 'src="../shows/Zo%C3%AB%20%231%20100%25.mkv"' in page
    assert str(tmp_path) not in page
    assert not re.search(r"https?:|url\(", page)


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        (Speaker("a", voice="unknown_1"), Speaker("b", voice="unknown_1"), 1),
        (Speaker("SPEAKER_00"), Speaker("SPEAKER_00"), 2),
        (Speaker("a", "Ada Lovelace", 1, "text"), Speaker("b", "ada lovelace", 1, "text"), 1),
        (Speaker("a", "Sam", 1, "text", "unknown_1"), Speaker("a", "Sam", 1, "text", "unknown_2"), 2),
        (Speaker("a", "Sam", 1, "text", "unknown_1"), Speaker("b", "Sam", 1, "text", "unknown_1"), 1),
        (Speaker("Penny", "Penny", 1, "voice"), Speaker("a", "Penny", 1, "transcript"), 1),
    ],
)
def test_who_counts_as_one_person_in_the_index(first, second, count):
    results = [result_of([(0, 1, speaker.id)], speaker) for speaker in (first, second)]
    recordings = [Recording.of(each, "ep", f"{n}.html", None) for n, each in enumerate(results)]
    assert len(people(recordings)) == count


def test_voice_ids_of_different_runs_are_different_people():
    result = result_of([(0, 1, "a")], Speaker("a", voice="unknown_1"))
    runs = [attrs.evolve(result, pipeline={"linked": run}) for run in ("first", "first", "second")]
    recordings = [Recording.of(each, "ep", f"{n}.html", None) for n, each in enumerate(runs)]
    assert [person.numbers for person in people(recordings)] == [{0, 1}, {2}]


@pytest.mark.parametrize(
    ("show", "value", "expected"),
    [
        (display.clock, 59.99, "0:59"),
        (display.clock, 3725, "1:02:05"),
        (display.amount, 2.44, "2.4 s"),
        (display.amount, 59.7, "1 min 0 s"),
        (display.amount, 7500, "2 h 5 min"),
        (display.percent, 0.9999, "99%"),
        (display.percent, 0.57, "57%"),
        (display.ticks, 60.5, [0, 10, 20, 30, 40, 50]),
        (display.ticks, 36_000, [0, 7200, 14_400, 21_600, 28_800]),
    ],
)
def test_display(show, value, expected):
    assert show(value) == expected
