import pysubs2
import pytest

from spkplug import InputError, OutputError, Timing, UsageError, Word, assign_speakers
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
    *[
        (4, 5, "S2", "Three."),
        (5, 6, "unknown_1", "Four."),
        (6, 7, "unknown_1", "Five."),
        (7, 8, "S2", "Six."),
    ],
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
    assert (cues[1], cues[5]) == ("[Ada]\nTwo.", "[unknown_1]\nFour.")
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


@pytest.mark.parametrize(
    "cues",
    [
        ["Q: Where were you?", "A: At home.", "Q: Alone?", "Q: Well?"],
        ["[SPEAKER_00]: Did you?", "[SPEAKER_00]: Tell me.", "[SPEAKER_01]: No."],
        ["NARRATOR: It was over.", "1995: peace is signed.", "JOE: At last."],
        ["(speaker 0) One.", "(speaker ?) Two.", "(speaker 1) Three."],
        ["1: One.", "2: Two.", "1: Three."],
        [">> One.", "- [Ada] Two.\n- [Ben] Three.", "[door slams]"],
        ["S01: It left //S00: When? // at noon.", "S00: Oh."],
    ],
)
def test_by_default_every_word_and_every_mark_stays(cues):
    assert shown(write(parse(srt(*cues), ".srt"), "srt")) == cues


def test_a_speaker_who_gets_no_name_keeps_the_label():
    found = parse(srt("[SPEAKER_00]: One.", "[SPEAKER_00]: Two.", "[SPEAKER_01]: Three."), ".srt")
    assert shown(write(named(found, {"SPEAKER_00": "Ada"}), "srt")) == [
        "Ada: One.",
        "Ada: Two.",
        "[SPEAKER_01]: Three.",
    ]
    from_json = result((0, 1, "SPEAKER_00", "One."), (1, 2, "SPEAKER_00", "Two."), (2, 3, "0", "Three."))
    assert shown(write(from_json, "srt")) == ["SPEAKER_00: One.", "Two.", "Speaker 0: Three."]
    tagged = "WEBVTT\n\n00:00:00.000 --> 00:00:02.000\n<v Speaker 1>One.\n"
    assert shown(write(parse(tagged, ".vtt"), "srt")) == ["Speaker 1: One."]
    assert write(parse(tagged, ".vtt"), "vtt") == tagged


@pytest.mark.parametrize(
    "cue",
    [
        "HOST (ON PHONE): Good evening.",
        "HOST (WHISPERING): Good evening.",
        "HOST [over radio]: Good evening.",
        "[HOST] Good evening.",
        "JOE: Good //HOST: Yes. // evening.",
    ],
)
def test_a_name_takes_the_place_of_a_role_inside_its_label(cue):
    found = named(parse(srt(cue, "JOE: Hi."), ".srt"), {"HOST": "Nora Finch"})
    assert shown(write(found, "srt")) == [cue.replace("HOST", "Nora Finch"), "JOE: Hi."]


def test_a_voice_holds_until_the_next_where_only_changes_are_tagged():
    def speakers(*cues):
        return [who for who, _ in said(parse(srt(*cues), ".vtt"))]

    cues = [
        "<v Ada>One.",
        "Two.",
        "[music]",
        "Three.",
        "<v Speaker?>Four.",
        "Five.",
        "<v Ben>Six.",
        "- Seven.",
    ]
    assert speakers(*cues) == ["Ada", "Ada", None, "Ada", None, None, "Ben", None]
    assert speakers(*["<v Ada>One."] * 3, "Two.", "<v Ben>Three.") == [*["Ada"] * 3, None, "Ben"]
    assert speakers("<v Ada>One.</v>", "Two.", "<v Ben>Three.</v>") == ["Ada", None, "Ben"]
    assert "<v Speaker?>" in write(parse(srt(*cues), ".vtt"), "vtt")


@pytest.mark.parametrize("tags", ["<u>|</u>", '<font color="#00ff00">|</font>', "<b>|</b>"])
def test_a_cue_that_is_repeated_to_highlight_each_word_is_read_once(tags):
    opening, closing = tags.split("|")
    line = [f"{opening}Route{closing} 66\nagain.", "Route 66\nagain.", f"Route 66\n{opening}again.{closing}"]
    found = parse(srt(*(f"[SPEAKER_00]: {cue}" for cue in [*line, *line, f"{opening}Yes.{closing}"])), ".srt")
    assert [text for _, text in said(found)] == ["Route 66 again.", "Route 66 again.", "Yes."]
    assert found.segments[1].words == (Word("Route", 6, 8), Word("66"), Word("again.", 10, 12))
    assert shown(write(found, "srt"))[0] == "[SPEAKER_00]: Route 66\nagain."


@pytest.mark.parametrize(
    "cues",
    [
        ["Row your boat\nDown the stream", "Down the stream\nLife is a dream", "Thank you."],
        ["Row your boat\nDown the stream", "Down the stream\nLife is a dream"],
        ["Go on\nGo home", "Go home\nGo now", "Stay here\nStay put", "Stay put\nStay down"],
        ["No", "No more.", "Why not?"],
        ["<i>No.</i>", "<i>No.</i>", "<u>No</u> way.", "No way."],
    ],
)
def test_a_line_that_is_really_said_twice_is_kept(cues):
    assert shown(write(parse(srt(*cues), ".srt"), "srt")) == cues


@pytest.mark.parametrize("suffix", [".srt", ".vtt"])
def test_a_number_that_is_said_is_not_the_next_cues_number(suffix):
    text = srt("How many?", "42", "So it is\n7", "Yes.").replace("\n3\n", "\n").replace("\n4\n", "\n")
    assert [text for _, text in said(parse(text, suffix))] == ["How many?", "42", "So it is 7", "Yes."]


@pytest.mark.parametrize("slip", [(3.16, 2.44), (3.16, 3.16), (0.5, 0.2)])
def test_a_cue_that_ends_before_it_starts_keeps_its_place(slip):
    rows = list(zip([(1, 2), slip, (2.44, 3.58)], ["Look", "at", "those."], strict=True))
    files = {
        ".vtt": "WEBVTT\n\n" + "".join(f"{a:.3f} --> {b:.3f}\n{text}\n\n" for (a, b), text in rows),
        ".csv": "start,end,text\n" + "".join(f"{a},{b},{text}\n" for (a, b), text in rows),
        ".json": [{"start": a, "end": b, "text": text} for (a, b), text in rows],
    }
    for suffix, text in files.items():
        assert shown(write(parse(text, suffix), "srt")) == ["Look", "at", "those."]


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
    tags, overrides = ["<i>", "<b>", "<script>", "5.000 --> 0"], ["{\\", "b\\N"]
    for markup in {"srt": tags + overrides, "vtt": tags, "ass": overrides}[name]:
        assert markup not in written
    assert " ".join(text for _, text in said(parse(written, f".{name}"))).endswith(" ".join(HOSTILE.split()))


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
