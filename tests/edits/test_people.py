from pathlib import Path

import pytest

from edit_helpers import ADA, BEN, CY, LIKE_ADA, edit, files_in, who
from tone_voices import cli, enroll, labels, record, run

VOICES = ("--voices", "voices")


@pytest.fixture
def archive(home):
    """Ada is enrolled under a misspelt name, and speaks in two of three shows."""
    record(home / "shows/ep.wav", ADA, BEN)
    record(home / "shows/old/b.wav", CY, ADA)
    record(home / "shows/c.wav", BEN)
    record(home / "voices/ada_lovlace.wav", ADA).rename("voices/Ada Lovlace.wav")
    enroll(run("shows/ep.wav"), "@1", "Ada Lovlace", "voices")
    assert cli("run", "shows", "-o", "out", "--format", "json", "--format", "rttm", *VOICES) == 0


def test_naming_a_voice_enrols_it_and_undo_takes_that_back(home):
    Path("voices").mkdir()
    Path("voices/corrections.csv").write_text("recording;speaker;name\nother;@3;Cy\n")
    assert cli("run", record(home / "ep.wav", ADA, BEN), "-o", "out") == 0
    before = files_in("out", "voices")
    assert edit("name", "unknown_2", "Ben Day", *VOICES) == ["unknown_1", "Ben Day"]
    assert labels(run(record(home / "next.wav", BEN), voices="voices")) == ["Ben Day"]
    edit("undo")
    assert files_in("out", "voices") == before


def test_undo_keeps_what_was_enrolled_since(home):
    assert cli("run", record(home / "ep.wav", ADA, BEN), "-o", "out") == 0
    edit("name", "unknown_2", "Ben", *VOICES)
    enroll("out/ep.json", "unknown_1", "Ada", "voices")
    edit("undo")
    assert labels(run("ep.wav", voices="voices")) == ["Ada", "unknown_2"]
    assert "Ben" not in Path("voices/corrections.csv").read_text()


@pytest.mark.parametrize("name", ["Ada Lovelace", "ADA LOVLACE", "The Countess", "AC/DC"])
@pytest.mark.parametrize("undone_in", ["out/ep.json", "out/old/b.json"])
def test_renaming_a_person_renames_them_everywhere_and_so_does_undo(archive, name, undone_in):
    before = files_in("out", "voices")
    assert edit("name", "Ada Lovlace", name, *VOICES)[0] == who("out/old/b.json")[1] == name
    assert name.replace(" ", "_") in Path("out/old/b.rttm").read_text()
    assert Path("out/c.json").read_bytes() == before[Path("out/c.json")]
    assert "Ada Lovlace" not in Path("voices/corrections.csv").read_text()
    assert not [*Path("voices").glob("Ada Lovlace*")]
    assert labels(run("shows/old/b.wav", voices="voices"))[1] == name
    edit("undo", result=undone_in)
    assert files_in("out", "voices") == before


def test_renaming_a_person_who_was_learned_here_renames_their_folder(home):
    record(home / "ep.wav", (ADA, "I am Ada Lovlace."), BEN, subtitles=".srt")
    assert cli("run", "ep.wav", "-o", "out", "--learn", *VOICES) == 0
    edit("name", "@1", "Ada Lovelace", *VOICES)
    assert [each.name for each in Path("voices").glob("[!.]*")] == ["Ada Lovelace"]


def test_the_run_s_encoding_holds_for_the_corrections(home):
    Path("voices").mkdir()
    Path("voices/corrections.csv").write_bytes("recording,speaker,name\nep,@1,Jiří\n".encode("cp1250"))
    assert cli("run", record(home / "ep.wav", ADA, BEN), "-o", "out", "--encoding", "cp1250", *VOICES) == 0
    edit("name", "@7", "Ben", *VOICES)
    assert labels(run("ep.wav", voices="voices")) == ["Jiří", "Ben"]


def test_a_misspelling_joins_the_person_whom_the_library_has_already(archive, home):
    record(home / "voices/Ada Lovelace/own.wav", ADA)
    edit("name", "Ada Lovlace", "ada lovelace", *VOICES)
    assert who("out/old/b.json")[1] == labels(run("shows/old/b.wav", voices="voices"))[1] == "Ada Lovelace"


@pytest.mark.parametrize("arguments", [("Cy Young",), ("Her Twin", "--only-here")])
def test_a_voice_that_is_someone_else_leaves_the_person_alone(archive, home, capsys, arguments):
    record(home / "voices/Cy Young.wav", CY)
    before = files_in("voices", "out/old")
    assert edit("name", "Ada Lovlace", *arguments, *VOICES)[0] == arguments[0]
    assert "was not enrolled" in capsys.readouterr().err
    assert files_in("voices", "out/old") == before


def test_a_correction_from_edited_untimed_text_counts_the_lines_of_its_source(home):
    Path("ep.txt").write_text(
        "Ada Byron: Hello. Hi.\nAda Byron: So.\nBen Day: Bye.\nAda Byron: Go.\nBen Day: No."
    )
    assert cli("run", "ep.txt", "-o", "out") == 0
    edit("split", "#1", "Hi"), edit("move", "#2", "Cy"), edit("move", "#1", "Cy"), edit("name", "Ben Day", "")
    edit("name", "unnamed_1", "Bo Lee", *VOICES)
    assert labels(run("ep.txt", voices="voices"))[1:3] == ["Ada Byron", "Bo Lee"]


def test_naming_a_moved_line_does_not_rename_the_voice_that_it_came_from(home):
    assert cli("run", record(home / "ep.wav", ADA, ADA, LIKE_ADA), "-o", "out") == 0
    edit("move", "@12", "")
    edit("name", "@12", "Cy", *VOICES)
    assert len([*Path("voices/Cy").glob("*.wav")]) == 1
    assert not Path("voices/corrections.csv").exists()
