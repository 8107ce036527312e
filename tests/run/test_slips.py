"""A command that is nearly right gets a message that names the cure."""

from pathlib import Path

import pytest

import spkplug
from edit_helpers import ADA, BEN
from tone_voices import cli, record


@pytest.mark.parametrize(
    ("arguments", "status", "cure"),
    [
        ("Ada.wav Ben.wav -o talk.docx", 2, "add --multitrack"),
        ("Ada.wav script.txt -o t.srt", 2, "If script.txt is the recording's text, put --transcript before"),
        ("Ada.wav --transcript script.txt -o t.srt", 1, "add --transcribe"),
        ("Ada.wav --cast Peter Smith -o t.json", 2, '--cast "Peter Smith"'),
        ("--cast Peter Smith Ada.wav -o t.json", 2, '--cast "Peter Smith"'),
        ("Ada.wav --casting Peter", 2, "unrecognized arguments: --casting"),
        ("Ada.wav -o z.str", 2, "cannot write .str"),
    ],
)
def test_nothing_is_written(home, capsys, arguments, status, cure):
    record(home / "Ada.wav", ADA), record(home / "Ben.wav", BEN)
    Path("script.txt").write_text("Hello there. This is what was said.")
    assert cli("run", *arguments.split()) == status
    assert cure in capsys.readouterr().err
    assert len(list(home.iterdir())) == 3


def test_the_printed_placeholder_is_not_enrolled(home, capsys):
    assert cli("run", record(home / "a.wav", ADA), "-o", "out", record(home / "b.wav", BEN)) == 0
    command = capsys.readouterr().err.splitlines()[-1].split()
    assert cli(*command[1:]) == 2
    assert "in place of NAME" in capsys.readouterr().err
    assert not Path("voices").exists()


def test_microphones_take_the_title_of_the_file_that_they_go_to(home):
    microphones = record(home / "Ada.wav", ADA, 0), record(home / "Ben.wav", 0, BEN)
    assert cli("run", "--multitrack", *microphones, "-o", "talk.json") == 0
    assert spkplug.read("talk.json").recording == "talk"


def test_a_run_that_learns_says_that_another_may_name_more(home, capsys):
    (
        record(home / "shows/a.wav", (ADA, "I am Ada Lovelace."), subtitles=".srt"),
        record(home / "shows/b.wav", BEN),
    )
    for is_first in (True, False):
        assert cli("run", "shows", "--voices", "voices", "--learn", "-o", "out") == 0
        assert ("may name some of these (Ada Lovelace)" in capsys.readouterr().err) == is_first
