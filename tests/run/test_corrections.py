"""A correction belongs to one recording and one speaker, however alike another is."""

from pathlib import Path

import pytest

from tone_voices import cli, enroll, labels, record, run, write_transcript

GREETING = (
    "Thank you for calling the help desk, this call may be recorded for training and for quality purposes."
)
SCRIPT = "Can I have your customer number and the first line of your address before we start?"


def call(path, agent, caller):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"SPEAKER_00: {GREETING} {agent} {SCRIPT}\n\nSPEAKER_01: {caller}\n\nSPEAKER_00: Fine.\n")
    return path


@pytest.mark.parametrize(
    ("agent", "caller", "name"),
    [
        ("This is Jane Smith here.", "Hi, I have a question about my router. It is red.", "Jane Smythe"),
        ("This is Jane Smyth here.", "Hi, I have a question about my rooter.", "Jane Smythe"),
        ("This is Tom Reed here.", "Hi, I have a question about my bill.", "SPEAKER_00"),
        ("This is Jane Smith here.", "Hello.", "SPEAKER_00"),
    ],
)
def test_it_survives_an_edit_but_does_not_reach_another_call(home, agent, caller, name):
    first = call(home / "a/call.txt", "This is Jane Smith here.", "Hi, I have a question about my router.")
    enroll(run(first), "SPEAKER_00", "Jane Smythe", "voices")
    assert labels(run(call(home / "b/call.txt", agent, caller), voices="voices"))[0] == name


def test_it_follows_the_words_when_they_are_timed_and_numbered_anew(home):
    enroll(
        run(write_transcript(home / "a/ep.json", [("S0", GREETING), ("S1", SCRIPT)])), "S1", "Gina", "voices"
    )
    again = write_transcript(home / "b/ep.json", [("S1", GREETING), ("S0", SCRIPT)], seconds=20)
    assert labels(run(again, voices="voices")) == ["S1", "Gina"]


def test_untimed_text_may_have_our_own_ids(home):
    Path("talk.txt").write_text("unknown_1: Hello.\nunknown_2: Hi.\nunknown_1: Bye.\n")
    enroll(run("talk.txt"), "unknown_2", "Gina", "voices")
    assert labels(run("talk.txt", voices="voices"))[1] == "Gina"


def test_enrolling_keeps_a_sheet_in_the_run_s_encoding_readable(home):
    Path("voices").mkdir()
    Path("voices/corrections.csv").write_bytes(
        "recording,speaker,name\nep,S0,Michał Wałęsa\n".encode("cp1250")
    )
    path = write_transcript(home / "ep.json", [("S0", "Hello."), ("S1", "Hi.")])
    enroll(run(path, voices="voices", encoding="cp1250"), "S1", "Gina", "voices")
    assert labels(run(path, voices="voices")) == ["Michał Wałęsa", "Gina"]


def test_one_voice_under_two_labels_is_not_learned(home, capsys):
    write_transcript(home / "ep.json", [("Ada Day", "Hello."), ("Ben Ray", "Hi."), ("Cy Young", "Well.")])
    assert cli("run", record(home / "ep.wav", 5, 5, 10), "--voices", "voices", "--learn") == 0
    assert [path.name for path in Path("voices").glob("[!.]*")] == ["Cy Young"]
    assert "Ben Ray has the same voice" in capsys.readouterr().err
