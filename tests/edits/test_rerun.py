import json
import shutil
from pathlib import Path

import pytest

from edit_helpers import ADA, BEN, CY, LIKE_ADA, edit, files_in, record_tracks, who
from tone_voices import cli, enroll, record, write_transcript

EDITED = ["Ada", "Cy", "unknown_2", "Cy", "Ada"]


def rerun(*more):
    assert cli("run", "shows", "-o", "out", "--format", "json", "--format", "rttm", *more) == 0


@pytest.fixture
def edited(home):
    """What the output folder held before the edits."""
    record(home / "shows/ep.wav", ADA, LIKE_ADA, BEN, LIKE_ADA, ADA)
    rerun()
    before = files_in("out")
    edit("move", "@7", "Cy")
    assert edit("name", "@1", "Ada") == EDITED
    return before


def test_the_same_run_keeps_them_without_the_cache_and_they_can_still_be_undone(edited):
    after = files_in("out")
    shutil.rmtree("../cache")
    rerun()
    assert files_in("out") == after
    edit("undo"), edit("undo")
    rerun()
    assert files_in("out") == edited


def test_new_clips_name_the_others_and_leave_the_edits(edited, home):
    record(home / "voices/Ben.wav", BEN), record(home / "voices/Wrong.wav", ADA)
    rerun("--voices", "voices")
    assert who() == ["Ada", "Cy", "Ben", "Cy", "Ada"]


def test_they_follow_a_moved_recording_but_not_a_copy(edited):
    shutil.copy("shows/ep.wav", "shows/copy.wav")
    rerun()
    assert "Ada" not in who("out/copy.json")
    Path("shows/2020").mkdir()
    shutil.move("shows/ep.wav", "shows/2020/pilot.wav")
    rerun()
    assert who("out/2020/pilot.json") == EDITED


def test_they_follow_the_same_file_to_a_new_place_in_the_output_folder(home):
    assert cli("run", record(home / "shows/s1/ep.wav", ADA, BEN).parent, "-o", "out") == 0
    edit("name", "@1", "Ada")
    rerun()
    assert who("out/s1/ep.json") == ["Ada", "unknown_2"]


def test_another_recording_of_that_name_gets_none_and_none_are_lost(edited, home, capsys):
    shutil.move("shows/ep.wav", "kept.wav")
    record(home / "shows/ep.wav", BEN, CY, BEN)
    rerun()
    assert "Ada" not in Path("out/ep.json").read_text()
    assert "of another recording" in capsys.readouterr().err
    shutil.move("kept.wav", "shows/ep.wav")
    rerun()
    assert who() == EDITED


def test_another_audio_track_gets_none(home):
    Path("shows").mkdir()
    record_tracks("shows/ep.mkv", [ADA, BEN], [CY, BEN])
    rerun()
    edit("name", "@1", "Ada")
    rerun("--track", "1")
    assert who() == ["unknown_1", "unknown_2"]
    rerun()
    assert who() == ["Ada", "unknown_2"]


def test_a_run_on_an_edited_result_keeps_the_effect_and_drops_the_history(home):
    write_transcript(home / "shows/ep.json", [("Napoleon Bonaparte", "Hello."), ("SPEAKER_01", "Hi.")])
    rerun()
    edit("name", "@1", "Ada Byron")
    assert cli("run", "out/ep.json", "-o", "shared.json") == 0
    assert who("shared.json") == ["Ada Byron", "SPEAKER_01"]
    assert "Napoleon" not in Path("shared.json").read_text()


def test_a_later_enrolment_overrules_an_earlier_name(edited):
    enroll("out/ep.json", "Ada", "Augusta", "voices")
    rerun("--voices", "voices")
    assert who()[:2] == ["Augusta", "Cy"]


def test_undo_after_a_run_forgets_the_name_that_the_library_gave(edited):
    edit("name", "unknown_2", "Ben", "--voices", "voices")
    rerun("--voices", "voices")
    assert "Ben" not in edit("undo")


def test_a_damaged_history_is_never_replaced(edited, capsys):
    damaged = json.loads(Path("out/ep.json").read_text()) | {"edits": {"steps": 3}}
    Path("out/ep.json").write_text(json.dumps(damaged))
    assert cli("run", "shows", "-o", "out", "--force") == 1
    assert "may hold edits" in capsys.readouterr().err
    assert json.loads(Path("out/ep.json").read_text()) == damaged


def test_a_transcript_keeps_them_after_a_typo_is_mended_and_another_call_gets_none(home):
    greeting = ("SPEAKER_00", "Thank you for calling the engine works, how can I help you on this fine day?")
    call = [greeting, ("SPEAKER_01", "My loom has eaten all the punched crads that I gave it on Monday.")]
    write_transcript(home / "shows/ep.json", call)
    rerun()
    edit("name", "SPEAKER_01", "Ben")
    write_transcript(home / "shows/ep.json", [greeting, ("SPEAKER_07", call[1][1].replace("crads", "cards"))])
    rerun()
    assert who() == ["SPEAKER_00", "Ben"]
    write_transcript(home / "shows/ep.json", [greeting, ("SPEAKER_01", "I would like to pay a bill.")])
    rerun()
    assert who() == ["SPEAKER_00", "SPEAKER_01"]


@pytest.mark.parametrize("forget", [lambda: edit("undo"), lambda: Path("out/ep.json").unlink()])
@pytest.mark.parametrize("format", ["json", "rttm"])
def test_undone_or_deleted_edits_do_not_come_back(home, forget, format):
    Path("shows").mkdir()
    record_tracks("shows/ep.mkv", [ADA, BEN], [CY, BEN])
    rerun()
    edit("name", "@1", "Wrong")
    assert cli("run", "shows", "-o", "out", "--track", "1", "--format", format) == 0
    if format == "json":
        rerun()
    assert who() == ["Wrong", "unknown_2"]
    forget()
    rerun("--track", "1"), rerun()
    assert who() == ["unknown_1", "unknown_2"]


def test_edits_stay_aside_for_a_run_without_json_and_from_a_copy(home):
    Path("shows").mkdir()
    record_tracks("shows/ep.mkv", [ADA, BEN], [CY, BEN])
    rerun(), edit("name", "@1", "Ada"), rerun("--track", "1")
    assert cli("run", "shows", "-o", "out", "--format", "rttm") == 0
    assert "Ada" in Path("out/ep.rttm").read_text()
    shutil.copy("shows/ep.mkv", "shows/copy.mkv")
    rerun()
    assert (who()[0], who("out/copy.json")[0]) == ("Ada", "unknown_1")
