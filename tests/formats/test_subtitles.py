import attrs
import pysubs2
import pytest

from spkplug import InputError, OutputError, Result, Segment, Timing, UsageError, Word, assign_speakers
from transcript_files import named, parse, result, said, srt, times, write

VTT = """WEBVTT - a title

STYLE
::cue(.loud) { color: red }

intro
00:00:01.000 --> 00:00:02.000 line:0 align:start
<c.loud>Fish &amp; chips</c>

NOTE checked twice

00:00:03.000 --> 00:00:04.000
<i>Two</i>
lines

NOTE the end
"""
ASS = r"""[Script Info]
; A comment
ScriptType: v4.00+

[V4+ Styles]
Format: Name, Fontname, Italic
Style: Sign,Georgia,1

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 1,0:00:03.00,0:00:04.00,Sign,,10,0,0,,{\pos(4,5)\c&H0000FF&}Well, {\i1}no{\i0}.\NNever.
Comment: 0,0:00:00.00,0:00:01.00,Sign,,0,0,0,,Not spoken
Dialogue: 0,0:00:01.00,0:00:02.00,Sign,,0,0,0,,{\p1}m 0 0 l 9 9{\p0}

[Fonts]
fontname: x.ttf
"""
SRT = srt('{\\an8}<font color="#ff0000">Red</font> <b>and</b>\n<i>slanted</i>', "1 < 2 & <unk>", "42", "")


def shown(text):
    return [block.split("\n", 2)[2] for block in text.strip().split("\n\n")]


@pytest.mark.parametrize(("name", "text"), [("vtt", VTT), ("ass", ASS), ("srt", SRT)])
def test_subtitles_come_back_as_they_were_even_by_way_of_json(name, text):
    found = parse(text, f".{name}")
    assert write(found, name) == text
    assert write(parse(write(found, "json"), ".json"), name) == text


def test_text_is_plain():
    assert said(parse(VTT, ".vtt")) == [(None, "Fish & chips"), (None, "Two lines")]
    assert said(parse(ASS, ".ass")) == [(None, ""), (None, "Well, no. Never.")]
    assert [text for _, text in said(parse(SRT, ".srt"))] == ["Red and slanted", "1 < 2 & <unk>", "42", ""]


def test_styling_crosses_formats():
    assert r"{\an8}{\c&H0000ff&}Red{\c} {\b1}and{\b0}\N{\i1}slanted{\i0}" in write(parse(SRT, ".srt"), "ass")
    assert "\nRed <b>and</b>\n<i>slanted</i>\n" in write(parse(SRT, ".srt"), "vtt")
    assert '<font color="#FF0000">Well, <i>no</i>.\nNever.</font>' in write(parse(ASS, ".ass"), "srt")


TALK = result(
    *[(0, 1, "S1", "One."), (1, 2, "S1", "Two."), (2, 3, "S2", "[laughs]"), (3, 4, "S2", "♪ La la ♪")],
    *[(4, 5, "S2", "Three."), (5, 6, "S3", "Four."), (6, 7, "S3", "Five."), (7, 8, "S2", "Six.")],
    S1="Ada",
    S2="Charles",
)


def test_names_show_when_the_speaker_changes():
    expected = [
        "Ada: One.",
        "Two.",
        "[laughs]",
        "♪ La la ♪",
        "Charles: Three.",
        "- Four.",
        "Five.",
        "Charles: Six.",
    ]
    assert shown(write(TALK, "srt")) == expected
    speakers = [who for who, _ in said(parse(write(TALK, "srt"), ".srt"))]
    assert speakers == ["Ada", "Ada", None, None, "Charles", None, None, "Charles"]


def test_the_user_sets_the_pattern():
    cues = shown(write(TALK, "srt", pattern="[{name}]\\n", ids=True, every_cue=True))
    assert (cues[1], cues[5]) == ("[Ada]\nTwo.", "[S3]\nFour.")
    with pytest.raises(UsageError, match="must hold"):
        write(TALK, "srt", pattern="NAME: ")


def test_a_label_is_replaced_or_kept_but_never_doubled():
    found = parse(
        srt("[SPEAKER_00]: <i>One.</i>", "[SPEAKER_00]: Two.", "JOE: Three.", "HOST: Four."), ".srt"
    )
    cues = shown(write(named(found, {"SPEAKER_00": "Ada", "JOE": "Joe", "HOST": "Mary"}), "srt"))
    assert cues == ["Ada: <i>One.</i>", "Two.", "JOE: Three.", "Mary: Four."]
    assert shown(write(result((0, 1, "S", "[Ada] Hush."), S="Ada Lovelace"), "srt")) == ["[Ada] Hush."]


@pytest.mark.parametrize("name", ["srt", "vtt", "ass"])
def test_writing_what_was_written_changes_nothing(name):
    once = write(TALK, name)
    assert write(parse(once, f".{name}"), name) == once


def test_voice_tags_follow_the_names():
    found = parse("WEBVTT\n\n0.000 --> 3.000\n<v.soft S1>One.</v> <v\xa0S2>Two.", ".vtt")
    assert said(found) == [("S1", "One."), ("S2", "Two.")]
    again = parse(write(named(found, {"S1": "Ada", "S2": "R&D <Lab>"}), "vtt"), ".vtt")
    assert said(again) == [("Ada", "One."), ("R&D <Lab>", "Two.")]


def test_a_cue_that_two_people_share_stays_one_cue():
    heard = result((0, 0.6, "a"), (0.8, 2, "b"), a="Ada", b="Charles")
    aligned = assign_speakers(parse(srt("{\\an8}- <i>Ready?</i>\n- Not yet."), ".srt"), heard).result
    assert write(aligned, "srt") == srt("{\\an8}- Ada: <i>Ready?</i>\n- Charles: Not yet.")


def test_with_no_words_cues_hold_only_names():
    turns = [(0, 1, "a"), (1, 2, "unknown_1"), (2, 3, "a")]
    assert shown(write(result(*turns, a="Ada"), "srt")) == ["Ada", "Ada"]


def test_a_long_turn_is_cut_only_at_word_times():
    words = tuple(Word(f"word{n:02d}", n, n + 0.9) for n in range(60))
    turn = Segment(0, 60, None, " ".join(word.text for word in words), words=words)
    cut = parse(write(Result("show", (turn,)), "srt"), ".srt")
    assert times(cut) == [(0, 12), (12, 24), (24, 36), (36, 48), (48, 60)]
    assert " ".join(segment.text for segment in cut.segments) == turn.text
    assert len(shown(write(Result("show", (attrs.evolve(turn, words=()),)), "srt"))) == 1


def test_rolling_captions_give_each_line_once():
    cues = [
        ("00:00.000 --> 00:02.000", " \nso<00:00:01.000><c> today</c>"),
        ("00:02.000 --> 00:02.010", "so today\n "),
        ("00:02.010 --> 00:04.000", "so today\nwe<00:00:03.000><c> build</c>"),
        ("00:04.000 --> 00:04.010", "we build\n "),
        ("00:04.010 --> 00:06.000", "we build\nan<00:00:05.000><c> engine</c>"),
    ]
    found = parse("WEBVTT\nKind: captions\n\n" + "\n\n".join(map("\n".join, cues)), ".vtt")
    assert [text for _, text in said(found)] == ["so today", "we build", "an engine"]
    assert Timing.of(found) == Timing.WORDS


def test_growing_captions_merge_but_a_repeated_line_stays():
    assert said(parse(srt("We", "We build", "We build it."), ".srt")) == [(None, "We build it.")]
    assert len(parse(srt("No.", "No.", "No."), ".srt").segments) == 3


@pytest.mark.parametrize(
    "text",
    [
        "1\n0:0:1.5 -> 0:0:2.0\nOne.\n2\n00:00:03,000-->00:00:04,000\nTwo.",
        "2\r\n00:00:03,000 --> 00:00:04,000\r\nTwo.\r\n\r\n"
        "\ufeff1\r\n00:00:01:500 --> 00:00:02:000\r\nOne.\r\n",
        "1\n\n00:00:01,500 --> 00:00:02,000\n\nOne.\n\n\n2\n\n00:00:03,000 --> 00:00:04,000\n\nTwo.\n",
        "WEBVTT\n\n00:01.500 --> 00:02.000\nOne.\n\n00:03.000 --> 00:04.000\nTwo.\n",
    ],
)
@pytest.mark.parametrize("suffix", [".srt", ".srt.txt"])
def test_untidy_subtitles_read_like_tidy_ones(text, suffix):
    found = parse(text, suffix)
    assert (said(found), times(found)) == ([(None, "One."), (None, "Two.")], [(1.5, 2), (3, 4)])


def test_damaged_times_name_their_line():
    with pytest.raises(InputError, match=r"show\.srt, line 6: .* are not times"):
        parse(srt("One.", "Two.").replace("00:00:04,000", "00:00:O4,000"), ".srt")


def test_untimed_text_cannot_be_subtitles():
    with pytest.raises(OutputError, match="has no times"):
        write(parse("Ada: One.\nCharles: Two.", ".txt"), "srt")


HOSTILE = "<i>a</i> <script> &amp; {\\b1}b\\N c\n\n00:00:05.000 --> 00:00:06.000\nDialogue: d"


@pytest.mark.parametrize("name", ["srt", "vtt", "ass"])
def test_text_stays_text(name):
    written = write(result((0, 1, "S", HOSTILE), S="Lovelace, <b>Ada</b> {\\an8}"), name)
    tags, overrides = ["<i>", "<b>", "<script>", "5.000 --> 0"], ["{\\", "\\N"]
    for markup in {"srt": tags + overrides, "vtt": tags, "ass": overrides}[name]:
        assert markup not in written
    assert parse(written, f".{name}").segments[0].text.endswith(" ".join(HOSTILE.split()))


@pytest.mark.parametrize("name", ["srt", "vtt", "ass"])
def test_another_parser_sees_the_same_cues(name):
    events = pysubs2.SSAFile.from_string(write(TALK, name))
    assert [(event.start / 1000, event.end / 1000) for event in events] == times(TALK)
    assert events[4].plaintext == "Charles: Three."


def test_a_line_that_looks_like_times_starts_no_cue():
    text = "00:00:05,000 -> 00:00:06,000"
    assert said(parse(write(result((0, 1, None, text)), "srt"), ".srt")) == [(None, text)]


def test_two_people_in_one_cue_survive_ass():
    found = parse(srt("ELLIOT: Look.\nJOE: Yes?"), ".srt")
    assert said(parse(write(found, "ass"), ".ass")) == said(found)


@pytest.mark.parametrize("part", ["JOE: Yes.\n", "<v Joe>Yes. ", "- Yes. "])
def test_a_cue_of_hundreds_of_speakers_is_not_copied_for_each(part):
    aligned = assign_speakers(parse(srt(part * 300), ".srt"), result((0, 2, "a"))).result
    assert [segment.text.count("Yes.") for segment in aligned.segments] == [300]
