import pytest

from transcript_files import parse, result, said, times, write

TURNS = [("Ada Lovelace", "Welcome back."), ("Speaker 2", "See you at 1:30")]
LAYOUTS = {
    "otter": "Ada Lovelace  0:03  \nWelcome back.\n\nSpeaker 2  0:05\nSee you at 1:30\n\nTranscribed by https://otter.ai",
    "otter, spaces squeezed": "Ada Lovelace 0:03\nWelcome back.\n\nSpeaker 2 0:05\nSee you at 1:30",
    "rev": "Ada Lovelace (00:03):\nWelcome back.\n\nSpeaker 2 (00:05):\nSee you at 1:30",
    "zoom": "[Ada Lovelace] 00:00:03\nWelcome back.\n\n[Speaker 2] 00:00:05\nSee you at 1:30",
    "time first": "[00:00:03] Ada Lovelace: Welcome back.\n[00:00:05] Speaker 2: See you at 1:30",
    "bare time": "00:03 Ada Lovelace: Welcome back.\n00:05 Speaker 2: See you at 1:30",
    "time above": "00:03\nAda Lovelace: Welcome back.\n\n00:05\nSpeaker 2: See you at 1:30",
    "time after": "Ada Lovelace: [00:03] Welcome back.\nSpeaker 2: [00:05] See you at 1:30",
    "atrain": "Transcription for 2501011200-show\n\nAda Lovelace\n[00:00:03] - Welcome back.\n\n"
    "Speaker 2\n[00:00:05] - See you at 1:30\n",
    "word": "Audio file\nshow.m4a\nTranscript\n00:00:03 Ada Lovelace\n"
    "Welcome back.\n00:00:05 Speaker 2\nSee you at 1:30",
    "teams": "Show-Meeting Transcript\nJune 3, 2026, 4:00PM\n1m 6s\n\nAda Lovelace started transcription\n\n"
    "Ada Lovelace   0:03\nWelcome back.\n\nSpeaker 2   0:05\nSee you at 1:30\n\n"
    "Ada Lovelace stopped transcription",
    "teams, copied": "AI-generated content may be incorrect\nAL\n\nAda Lovelace\n0 minutes 3 seconds0:03\n"
    "Ada Lovelace 0 minutes 3 seconds\nWelcome back.\nS\n\nSpeaker 2\n0 minutes 5 seconds0:05\n"
    "@1 0 minutes 5 seconds\nSee you at 1:30",
    "noscribe": "Show\n\nTranscribed with noScribe vers. 0.7\nAudio file: ./show.mp3\n\n"
    "Ada Lovelace: [00:00:03] Welcome back.\n\nSpeaker 2: [00:00:05] See you at 1:30",
    "brackets": "[00:03] [Ada Lovelace] Welcome back.\n[00:05] [Speaker 2] See you at 1:30",
    "name above time": "Ada Lovelace\n0:03\nWelcome back.\nSpeaker 2\n0:05\nSee you at 1:30",
    "name below time": "0:03\nAda Lovelace\nWelcome back.\n\n0:05\nSpeaker 2\nSee you at 1:30",
    "no-break spaces": "Ada\xa0Lovelace:\xa0[00:03] Welcome back.\nSpeaker 2: [00:05] See you at 1:30",
    "spans": "[3.00s -> 5.00s] Ada Lovelace: Welcome back.\n[5.00s -> 7.00s] Speaker 2: See you at 1:30",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_timed_layouts(layout):
    found = parse(LAYOUTS[layout], ".txt")
    assert said(found) == TURNS
    assert times(found)[0] == (3, 5)


@pytest.mark.parametrize(
    "text",
    [
        "Ada Lovelace: Welcome back.\nSpeaker 2: See you at 1:30",
        "Ada Lovelace:\nWelcome\nback.\n\nSpeaker 2:\nSee you at 1:30",
        "**Ada Lovelace:** Welcome back.\n\n[Speaker 2]: See you at 1:30",
        "Ada Lovelace\nWelcome back.\n\nSpeaker 2\nSee you at 1:30",
        "Audio file\nshow.m4a\nTranscript\nAda Lovelace\nWelcome back.\nSpeaker 2\nSee you at 1:30",
        "Ada Lovelace:\tWelcome back.\rSpeaker 2:See you at 1:30",
    ],
)
def test_untimed_layouts(text):
    found = parse(text, ".txt")
    assert (said(found), times(found)) == (TURNS, [(None, None)] * 2)


def test_headings_and_colons_in_a_turn_are_not_speakers():
    text = "Date: 5 May\n\nAda: It goes\nas follows: one.\n\nNote: two.\n\n[laughter]\n\n"
    text += "Charles: Yes.\n\nAda: So."
    assert [who for who, _ in said(parse(text, ".txt"))] == [None, "Ada", "Ada", None, "Charles", "Ada"]


def test_prose_has_no_speakers_and_no_times():
    found = parse("We met late.\n10:30 suits me.\nUntil next week (11:00)\nHe said: fine.", ".txt")
    assert (found.speakers, set(times(found)), len(found.segments)) == ((), {(None, None)}, 4)


def test_a_bare_time_in_otter_is_not_the_last_speaker():
    found = parse("Ada  0:00\nOne.\n\n0:04\nTwo.\n\nAda  0:09\nThree.", ".txt")
    assert said(found) == [("Ada", "One."), (None, "Two."), ("Ada", "Three.")]


def test_each_entry_copied_from_teams_has_its_own_time():
    lines = [
        "Ada",
        "59 minutos 58 segundos59:58",
        "Ada 59 minutos 58 segundos",
        "Wait 5 minutes",
        "Ada 1 hora 1 segundo",
    ]
    found = parse(
        "\n".join([*lines, "OK", "Ben", "1 hora 2 minutos1:02:00", "Ben 1 hora 2 minutos", "Fine."]), ".txt"
    )
    assert said(found) == [("Ada", "Wait 5 minutes"), ("Ada", "OK"), ("Ben", "Fine.")]
    assert [start for start, _ in times(found)] == [3598, 3601, 3720]


def test_a_name_on_its_own_line_holds_for_the_lines_under_it():
    text = "SPEAKER_00\n[00:00:00] - One.\n[00:00:02] - Two. [00:00:04] - Three.\n\n"
    found = parse(text + "Speaker undefined\n[00:00:06] - Four.\n\nSPEAKER_01\n[00:00:08] - Five.", ".txt")
    assert [who for who, _ in said(found)] == [*["SPEAKER_00"] * 3, None, "SPEAKER_01"]
    assert [start for start, _ in times(found)] == [0, 2, 4, 6, 8]
    untimed = parse("Ada\nOne.\n\nBen\nTwo.\nThree.\n\nAda\nFour.", ".txt")
    assert said(untimed) == [("Ada", "One."), ("Ben", "Two. Three."), ("Ada", "Four.")]


@pytest.mark.parametrize(
    "text",
    [
        "Introduction\nWe met late.\n\nThe Harbour\nIt rained.\n\nAfterwards\nWe left.",
        "0:01\nSure\n0:02\nWe can go.\n0:03\nMaybe\n0:04\nIf it stops.\n0:05\nSure\n0:06\nWhy not.",
        "Sure\nwe can go\nMaybe\nif it stops\nSure\nwhy not",
        "[00:01] Sure\n[00:02] We can.\n[00:03] Maybe\n[00:04] If it stops.\n[00:05] Sure\n[00:06] Go.",
    ],
)
def test_headings_and_short_lines_are_not_speakers(text):
    assert parse(text, ".txt").speakers == ()


def test_a_line_that_wraps_at_a_title_stays_in_its_turn():
    found = parse("Ada: I saw\nStar Wars: A New Hope.\n\nBen: Good.\n\nAda: Yes.", ".txt")
    assert said(found)[0] == ("Ada", "I saw Star Wars: A New Hope.")


def test_speech_before_the_first_time_is_kept():
    found = parse("Good evening to you all.\n\n[00:30] Ada: One.\n\n[00:40] Ben: Two.", ".txt")
    assert said(found)[0] == (None, "Good evening to you all.")


def test_an_overlap_belongs_to_its_own_speaker():
    text = (
        "S01: [00:00:02] It left //S00: I am Teo. // at noon, see https://example.org // . //S02: No.//\n\n"
    )
    found = parse(text + "//S00: [00:00:12] Oh.//", ".txt")
    assert said(found) == [
        ("S01", "It left"),
        ("S00", "I am Teo."),
        ("S01", "at noon, see https://example.org // ."),
        ("S02", "No."),
        ("S00", "Oh."),
    ]
    assert (times(found)[0][0], times(found)[3][1]) == (2, 12)


def test_turns_are_paragraphs():
    talk = result((0, 1, "a", "One."), (1, 2, "a", "Two."), (2, 3, None, "Three."), a="Ada")
    assert write(talk, "txt") == "Ada: One. Two.\n\n?: Three.\n"
    again = parse(write(talk, "txt", times=True), ".txt")
    assert (said(again), times(again)) == ([("Ada", "One. Two."), (None, "Three.")], [(0, 2), (2, 3)])
