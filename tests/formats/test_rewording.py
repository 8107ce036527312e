"""Corrected words go into their cue, which keeps the rest."""

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from transcript_files import parse, said, srt, write


def corrected(cue, *texts):
    source = parse(srt(cue), ".srt")
    lines = (attrs.evolve(line, text=text) for line, text in zip(source.segments, texts, strict=True))
    return attrs.evolve(source, segments=tuple(lines))


@pytest.mark.parametrize("format", ["srt", "vtt", "ass"])
@pytest.mark.parametrize(
    "text", ["Go into it, Ann.", "Go in to it, A nn.", "go in to it, ANN.", "Go in to it; Ann!"]
)
def test_spacing_case_and_punctuation_reach_the_subtitles(format, text):
    assert said(parse(write(corrected("Go in to it, Ann.", text), format), f".{format}")) == [(None, text)]


@pytest.mark.parametrize(
    ("cue", "texts", "expected"),
    [
        ("{\\an8}<i>We try\npotatos.</i>", ["We try potatoes."], "{\\an8}<i>We try\npotatoes.</i>"),
        ("<i>One two\nthree four</i>", ["Five six seven eight"], "<i>Five six\nseven eight</i>"),
        ("It is <b>very</b> god.", ["So it is very good. Yes."], "So it is <b>very</b> good. Yes."),
        ("<i>Um, er, fine then</i>", ["fine"], "<i>fine</i>"),
        ("Go in\nto it.", ["Go into it."], "Go into\nit."),
        ("JOE: <i>Hi</i>\nANN: Bye.", ["Hi there", "Oh, Bye."], "JOE: <i>Hi there</i>\nANN: Oh, Bye."),
        ("JOE: Hi.\nANN: Bye.", ["Well, hello you.", "So."], "JOE: Well, hello you.\nANN: So."),
        ("<i>Plain.</i>", ["<b>Not</b>"], "<i><\u2060b>Not<\u2060/b></i>"),
    ],
)
def test_styling_labels_and_line_breaks_stay(cue, texts, expected):
    assert write(corrected(cue, *texts), "srt").strip() == srt(expected).strip()


phrase = st.lists(st.sampled_from(["a", "b", "ab", "c."]), min_size=1, max_size=5).map(" ".join)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(phrase, phrase, phrase, phrase, phrase)
def test_each_speaker_keeps_their_own_words(first, wrapped, second, new_first, new_second):
    result = corrected(f"JOE: <i>{first}\n{wrapped}</i>\nANN: {second}", new_first, new_second)
    assert said(parse(written := write(result, "srt"), ".srt")) == said(result)
    assert "<i>" in written
