"""Subtitles that are made from words, and not from another subtitle file."""

import pysubs2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spkplug import Result, Segment, Speaker, Word
from transcript_files import parse, result, said, srt, write

SPEAKERS = (
    Speaker("a", "Ada Augusta Lovelace"),
    Speaker("b", "Ben"),
    Speaker("SPEAKER_02"),
    Speaker("unknown_1"),
)
VOCABULARY = "the ferry left, and I came back. Better You: why? extraordinarily [laughs] Dr. 1995 -".split()  # noqa: SIM905


def timed(start, speaker, text, pace=0.3):
    words = tuple(
        Word(word, round(start + n * pace, 2), round(start + (n + 0.8) * pace, 2))
        for n, word in enumerate(text.split())
    )
    return Segment(start, words[-1].end, speaker, text, words=words)


def cues(talk, name="srt", **options):
    return [
        (cue.start / 1000, cue.end / 1000, cue.plaintext)
        for cue in pysubs2.SSAFile.from_string(write(talk, name, **options))
    ]


@st.composite
def talks(draw):
    segments, now = [], 0
    for _ in range(draw(st.integers(1, 4))):
        text = " ".join(draw(st.lists(st.sampled_from(VOCABULARY), min_size=1, max_size=45)))
        who = draw(st.sampled_from([None, *(speaker.id for speaker in SPEAKERS)]))
        segment = timed(now, who, text, draw(st.sampled_from([0.2, 0.9])))
        segments.append(segment if draw(st.booleans()) else Segment(segment.start, segment.end, who, text))
        now = round(max(segment.end + draw(st.sampled_from([-4, 0, 2])), now + 0.1), 2)
    return Result("show", tuple(segments), SPEAKERS)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("srt", {}),
        ("vtt", {}),
        ("ass", {"ids": True}),
        ("srt", {"pattern": "[{name}]\\n"}),
        ("srt", {"every_cue": True}),
    ],
)
@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(talks())
def test_no_cue_passes_two_lines_of_42_characters_or_7_seconds(name, options, talk):
    shown = cues(talk, name, **options)
    for start, end, text in shown:
        assert 0 < round(end - start, 3) <= 7
        assert len(text.split("\n")) <= 2
        assert max(map(len, text.split("\n"))) <= 42
    words = [word for *_, text in shown for word in text.split() if word in VOCABULARY and word != "-"]
    assert sorted(words) == sorted(word for s in talk.segments for word in s.text.split() if word != "-")


def test_cues_and_lines_break_at_the_ends_of_sentences_and_clauses():
    text = "It left on time on Tuesday, and it came back with a goat. "
    text += "Nobody in the village knows whose goat it is."
    assert cues(Result("show", (timed(0, "b", text),), SPEAKERS)) == [
        (0, 3.9, "Ben: It left on time on Tuesday,\nand it came back with a goat."),
        (3.9, 6.54, "Nobody in the village\nknows whose goat it is."),
    ]


def test_a_cue_does_not_stay_through_a_long_silence():
    words = (Word("Wait", 0, 0.5), Word("here", 0.5, 1), Word("please.", 20, 21))
    talk = Result("show", (Segment(0, 21, None, "Wait here please.", words=words),))
    assert cues(talk) == [(0, 1, "Wait here"), (20, 21, "please.")]


def test_a_short_cue_stays_for_a_second_or_until_the_next():
    talk = Result(
        "show", (timed(0, None, "Yes."), timed(0.6, None, "No."), timed(5, None, "Well.")), duration=5.5
    )
    assert cues(talk) == [(0, 0.6, "Yes."), (0.6, 1.6, "No."), (5, 5.5, "Well.")]


def test_chinese_is_broken_between_characters_that_count_double():
    lines = ["今天早上渡轮准时离开了港口，", "回来的时候船上多了一只谁也不认识的山羊。"]
    assert cues(result((0, 6, None, "".join(lines)))) == [(0, 6, "\n".join(lines))]


def test_no_line_opens_with_what_would_read_as_a_label():
    talk = result(
        (0, 3, "a", "Have you read my new book? Better You: Ten Steps."), (3, 4, "b", "No."), a="Ada", b="Ben"
    )
    assert said(parse(write(talk, "srt"), ".srt")) == said(talk)


def test_cues_from_a_subtitle_file_stay_as_long_as_they_were():
    text = srt("This line is a good deal longer than forty-two characters,\nand there\nare three.").replace(
        "02,000", "20,000"
    )
    assert write(parse(text, ".srt"), "srt") == text
