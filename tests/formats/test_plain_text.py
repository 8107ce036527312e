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


def test_turns_are_paragraphs():
    talk = result((0, 1, "a", "One."), (1, 2, "a", "Two."), (2, 3, None, "Three."), a="Ada")
    assert write(talk, "txt") == "Ada: One. Two.\n\n?: Three.\n"
    again = parse(write(talk, "txt", times=True), ".txt")
    assert (said(again), times(again)) == ([("Ada", "One. Two."), (None, "Three.")], [(0, 2), (2, 3)])
