import itertools
import os
import re
import shlex
import shutil
import unicodedata
from pathlib import Path

import pytest

import spkplug
from edit_helpers import record_tracks
from tone_voices import Tones, cli, enroll, labels, record, run, run_all, write_transcript

ADA, BEN = 5, 10
TALK = [
    ("SPEAKER_00", "I am Napoleon Bonaparte."),
    ("SPEAKER_01", "That is a thing that I have never said before."),
]


@pytest.fixture
def episode(home):
    assert cli("run", record(home / "ep.wav", ADA, BEN, ADA), "-o", "out") == 0
    return "out/ep.json"


@pytest.mark.parametrize("speaker", ["unknown_2", "@7", "@0:07.5", "@10.7"])
def test_an_enrolled_speaker_is_known_in_other_recordings(home, episode, speaker):
    assert cli("enroll", episode, speaker, "Ben Day", "--voices", "voices") == 0
    assert labels(run(record(home / "next.wav", BEN, ADA), voices="voices")) == ["Ben Day", "unknown_2"]
    assert run("ep.wav", voices="voices").speakers[1].source == "correction"


@pytest.mark.parametrize(("speaker", "status"), [("unknown_9", 1), ("@99", 1), ("@soon", 2)])
def test_a_speaker_who_is_not_there_changes_nothing(episode, speaker, status):
    assert cli("enroll", episode, speaker, "Ben", "--voices", "voices") == status
    assert not Path("voices").exists()


def test_a_rerun_after_a_correction_decodes_nothing(episode, monkeypatch):
    enroll(episode, "unknown_1", "Ada", "voices")
    monkeypatch.setattr("av.open", lambda *args, **options: pytest.fail("opened a media file"))
    assert labels(run("ep.wav", voices="voices")) == ["Ada", "unknown_2", "Ada"]


def test_it_stops_when_the_user_s_clips_disagree(home, episode):
    clip = record(home / "voices/Ada/own.wav", ADA)
    before = clip.read_bytes()
    with pytest.raises(spkplug.InputError, match=r'does not match the clips of Ada.*"Ada \(2\)"'):
        enroll(episode, "unknown_2", "ada", "voices")
    with pytest.raises(spkplug.InputError, match="matches the clips of Ada"):
        enroll(episode, "unknown_1", "Ben", "voices")
    assert sorted(home.glob("voices/**/*")) == [clip.parent, clip]
    enroll(episode, "unknown_2", "Ada (2)", "voices")
    assert labels(run("ep.wav", voices="voices")) == ["Ada", "Ada (2)", "Ada"]
    enroll(episode, "unknown_1", "Her Twin", "voices", force=True)
    assert labels(run("ep.wav", voices="voices"))[0] == "Her Twin"
    assert clip.read_bytes() == before


@pytest.mark.parametrize("enrolled", [False, True])
def test_a_moment_that_sounds_like_someone_else_points_to_a_move(home, capsys, enrolled):
    assert (
        cli("run", record(home / "ep.wav", ADA, {ADA: 1, 20: 0.95, 30: 0.95, 40: 0.95}, ADA), "-o", "out")
        == 0
    )
    if enrolled:
        record(home / "voices/Ada.wav", ADA)
    assert cli("enroll", "out/ep.json", "@7", "Cy Young", "--voices", "voices") == 1
    message = capsys.readouterr().err
    assert "spkplug edit out/ep.json move @7 'Cy Young'" in message
    assert "--force would rename all 15 s of unknown_1's speech" in message
    assert not Path("voices/Cy Young").exists()


@pytest.mark.parametrize("earlier", [(), ("--voices", "old")])
def test_it_prints_the_command_that_applies_the_correction(home, capsys, earlier):
    Path("old").mkdir()
    assert cli("run", record(home / "my ep.wav", ADA), "-o", "out", "--format", "html", *earlier) == 0
    assert cli("enroll", "out/my ep.json", "@1", "Ada", "--voices", "my voices") == 0
    _, *command = shlex.split(capsys.readouterr().err.splitlines()[-1])
    assert command[-2:] == ["--voices", "my voices"]
    assert "old" not in command
    assert cli(*command) == 0
    assert "Ada" in Path("out/my ep.html").read_text("utf-8")


@pytest.mark.parametrize("command", ["enroll", "learn"])
@pytest.mark.parametrize("renames", range(4))
def test_after_being_cut_short_a_rerun_leaves_what_one_whole_run_would(home, monkeypatch, command, renames):
    def carry_out(voices):
        if command == "learn":
            return run("ep.wav", voices=voices, learn=True)
        return enroll(result, "@1", "Ada", voices)

    def held(voices):
        return {
            path.relative_to(voices): path.is_file() and path.read_bytes() for path in Path(voices).rglob("*")
        }

    def replace(source, target, real=os.replace):
        if Path(target).absolute().is_relative_to(home / "cut") and next(countdown) == renames:
            shutil.copytree("cut", "killed")  # What a kill leaves, before any clearing up.
            raise KeyboardInterrupt
        return real(source, target)

    result = run(record(home / "ep.wav", (ADA, "I am Ada Lovelace."), BEN, ADA, BEN, ADA, subtitles=".srt"))
    carry_out("whole")
    countdown = itertools.count()
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        with pytest.raises(KeyboardInterrupt):
            carry_out("cut")
    carry_out("killed")
    assert held("killed") == held("whole")


def test_force_takes_back_an_earlier_enroll(home, episode):
    own = record(home / "voices/Ada/own.wav", ADA)
    mistake = enroll(episode, "unknown_2", "Ada", "voices", force=True)
    assert len(enroll(episode, "unknown_2", "Ben", "voices", force=True).retired) == len(mistake.clips) == 1
    assert list(own.parent.glob("*.wav")) == [own]
    assert labels(run(record(home / "next.wav", BEN, ADA), voices="voices")) == ["Ben", "Ada"]


def test_an_empty_name_leaves_that_voice_unnamed(home):
    first = record(home / "shows/a.wav", (ADA, "I am Napoleon Bonaparte."), subtitles=".srt")
    record(home / "shows/b.wav", ADA)
    enroll(run(first), "Napoleon Bonaparte", "", "voices")
    results = run_all("shows", voices="voices", learn=True, min_confidence=0)
    assert labels(results["a"]) == labels(results["b"]) == ["unknown_1"]
    assert [path.name for path in Path("voices").glob("[!.]*")] == ["corrections.csv"]


def test_a_result_run_again_does_not_show_a_withdrawn_name_as_the_id(home):
    record(home / "ep.wav", ADA, 20, subtitles=".srt")
    record(home / "voices/Napoleon Bonaparte.wav", ADA)
    assert labels(run("ep.wav", voices="voices", output="out")) == ["Napoleon Bonaparte", "unknown_2"]
    enroll("out/ep.json", "Napoleon Bonaparte", "", "voices")
    after = run("out/ep.json", voices="voices", output="again")
    assert labels(after) == ["unnamed_1", "unknown_2"]
    assert "Napoleon" not in Path("again/ep.json").read_text()


def test_a_label_that_was_withdrawn_from_untimed_text_can_be_corrected_again(home):
    Path("talk.txt").write_text(
        "Ben Day: Hello.\nNapoleon Bonaparte: Hi.\nBen Day: Bye.\nNapoleon Bonaparte: Bye."
    )
    enroll(run("talk.txt"), "Napoleon Bonaparte", "", "voices")
    unnamed = run("talk.txt", voices="voices")
    assert labels(unnamed)[:2] == ["Ben Day", "unnamed_1"]
    enroll(unnamed, "unnamed_1", "Ada Lovelace", "voices")
    assert labels(run("talk.txt", voices="voices"))[:2] == ["Ben Day", "Ada Lovelace"]


def test_renaming_a_folder_renames_a_person_and_deleting_it_forgets_them(episode):
    enroll(episode, "unknown_1", "Ada Lovlace", "voices")
    Path("voices/Ada Lovlace").rename("voices/Ada Lovelace")
    assert labels(run("ep.wav", voices="voices"))[0] == "Ada Lovelace"
    shutil.rmtree("voices/Ada Lovelace")
    assert labels(run("ep.wav", voices="voices"))[0] == "unknown_1"


@pytest.mark.parametrize(
    "name", ["Robert Downey Jr.", "AC/DC", "CON", "..", "=1+1", "'t Hart", "50%25", "李, 雷"]
)
def test_any_name_survives_the_folder_and_the_spreadsheet(home, episode, name):
    [folder] = {path.parent for path in enroll(episode, "unknown_1", name, "voices").clips}
    assert folder.parent == Path("voices")
    assert not folder.name.endswith(".")
    assert folder.name != "CON"
    assert ",=" not in Path("voices/corrections.csv").read_text(encoding="utf-8")
    assert labels(run("ep.wav", voices="voices"))[0] == name
    assert labels(run(record(home / "next.wav", ADA), voices="voices")) == [name]


def test_a_changed_recording_is_refused(home, episode):
    record(home / "ep.wav", BEN, ADA)
    with pytest.raises(spkplug.InputError, match="changed"):
        enroll(episode, "unknown_1", "Ada", "voices")


def test_a_transcript_s_correction_follows_it_and_no_other(home):
    assert cli("run", write_transcript(home / "a/talk.json", TALK), "-o", "out") == 0
    enroll("out/talk.json", "Napoleon Bonaparte", "Cy", "voices")
    enroll("out/talk.json", "SPEAKER_00", "Ada", "voices")
    enroll("out/talk.json", "SPEAKER_01", "Ben", "voices")
    assert labels(run(write_transcript(home / "moved.json", TALK), voices="voices")) == ["Ada", "Ben"]
    edited = write_transcript(
        home / "a/talk.json", [("SPEAKER_01", "I am Napoleon Bonaparte, yes"), ("SPEAKER_02", TALK[1][1])]
    )
    assert labels(run(edited, voices="voices")) == ["SPEAKER_01", "Ben"]
    other = write_transcript(home / "b/talk.json", [("SPEAKER_00", "Hi."), ("SPEAKER_01", "Bye.")])
    assert labels(run(other, voices="voices")) == ["SPEAKER_00", "SPEAKER_01"]


def test_a_shared_greeting_does_not_carry_a_correction_to_another_call(home):
    greeting = (
        "Thank you for calling Acme support, this call may be recorded for quality and training purposes."
    )
    first = [("SPEAKER_00", f"{greeting} Jane here."), ("SPEAKER_01", "Hi, my router is broken.")]
    second = [("SPEAKER_00", f"{greeting} Tom here."), ("SPEAKER_01", "Hi Tom, I have a billing question.")]
    enroll(run(write_transcript(home / "q1/call.json", first)), "SPEAKER_00", "Jane Smith", "voices")
    assert labels(run("q1/call.json", voices="voices"))[0] == "Jane Smith"
    assert labels(run(write_transcript(home / "q2/call.json", second), voices="voices"))[0] == "SPEAKER_00"


@pytest.mark.parametrize("released", [False, True])
def test_a_correction_stays_on_its_audio_track(home, released):
    enroll(run(record_tracks("film.mkv", [ADA, BEN], [20, 30])), "@1", "Ada", "voices")
    if released:  # Version 0.1 wrote no track.
        rows = Path("voices/corrections.csv").read_text().splitlines()
        Path("voices/corrections.csv").write_text("\n".join(",".join(row.split(",")[:7]) for row in rows))
    assert run("film.mkv", voices="voices").speakers[0].source == "correction"
    assert labels(run("film.mkv", voices="voices", track=1)) == ["unknown_1", "unknown_2"]


def test_a_typed_line_says_what_it_renamed_or_that_it_matched_nothing(home, capsys):
    Path("voices").mkdir()
    Path("voices/corrections.csv").write_text("recording,speaker,name\nep,@1,Ada\nep,@99,Ben\nother,#1,Cy\n")
    assert cli("run", record(home / "ep.wav", ADA, BEN, ADA), "--voices", "voices", "-o", "out") == 0
    notices = capsys.readouterr().err
    assert re.search(r"line 2\b.*10(\.0)? s", notices)
    assert "line 3: not applied, since ep has no speaker @99" in notices
    assert "line 4 (other)" in notices


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_corrections_may_be_typed_in_a_spreadsheet(home, delimiter, encoding):
    rows = [
        "Recording,Speaker,Name,My notes",
        "talk,SPEAKER_00,Zoë Müller,für später",
        ",,,",
        "talk,@0:07,Ben,",
    ]
    Path("voices").mkdir()
    Path("voices/corrections.csv").write_bytes("\r\n".join(rows).replace(",", delimiter).encode(encoding))
    path = write_transcript(home / "talk.json", TALK)
    assert labels(run(path, voices="voices")) == ["Zoë Müller", "Ben"]
    enroll(run(path), "SPEAKER_01", "Cy", "voices")
    assert labels(run(path, voices="voices")) == ["Zoë Müller", "Cy"]
    assert "für später" in Path("voices/corrections.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("line", ["talk,@soon,Ada", "talk,unknown_2,Ada", "talk,S1,Lovelace, Ada"])
def test_an_unclear_correction_is_an_error_that_gives_its_line(home, line):
    Path("voices").mkdir()
    Path("voices/corrections.csv").write_text(f"recording,speaker,name\n{line}\n")
    with pytest.raises(spkplug.InputError, match="line 2"):
        run(write_transcript(home / "talk.json", TALK), voices="voices")


def test_a_voices_folder_as_people_keep_it(home, caplog):
    record(home / "voices" / unicodedata.normalize("NFD", "Zoë") / "old/1.WAV", ADA)
    record(home / "voices/Zoë.wav", ADA)
    record(home / "voices/meeting.wav", 15, 20, 25)
    rows = ((0, "Cy_Young"), (5.5, "MEE009"), (11, "SPEAKER_02"))
    Path("voices/meeting.rttm").write_text(
        "".join(f"SPEAKER meeting 1 {t} 5 <NA> <NA> {n}\n" for t, n in rows)
    )
    record(home / "voices/Mute.wav", 0)
    record(home / "voices/Brief.wav", 30, seconds=0.7)
    record(home / "voices/Echo.wav", ADA)
    Path("voices/Empty").mkdir()
    for name in (".DS_Store", "._Zoë.wav", "Zoë.txt", "Torn.mp3"):
        Path("voices", name).write_text("some notes")
    assert list(spkplug.load_cast("voices", Tones())) == ["Brief", "Cy Young", "Echo", "MEE009", "Zoë"]
    notices = "\n".join(caplog.messages)
    assert len(caplog.messages) == 4
    assert all(each in notices for each in ("Mute.wav: silent", "Brief: 0.7 s", "sounds like", "Torn.mp3"))
