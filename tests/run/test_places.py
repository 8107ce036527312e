"""Results of separate runs share an output folder."""

import shutil
from pathlib import Path

import pytest

import spkplug
from edit_helpers import ADA, BEN, CY, edit, files_in, who
from tone_voices import cli, record, write_transcript


def run(*arguments):
    assert cli("run", *arguments, "-o", "out") == 0
    return sorted(path.relative_to("out").as_posix() for path in Path("out").rglob("[!.]*") if path.is_file())


@pytest.mark.parametrize("earlier", ["kept", "deleted", "not on record"])
def test_another_recording_with_the_same_stem_gets_a_place_of_its_own(home, capsys, earlier):
    run(record(home / "s1/ep.wav", ADA, BEN))
    edit("name", "@1", "Ada")
    if earlier == "deleted":
        shutil.rmtree("s1")
    if earlier == "not on record":
        manifest = Path("out/.spkplug-manifest")
        manifest.write_text(manifest.read_text().replace('"from"', '"other"'))
    assert run(record(home / "s2/ep.wav", CY)) == ["ep.json", "s2/ep.json"]
    assert f"so this one goes to {Path('out/s2/ep')}" in capsys.readouterr().err
    edit("name", "@1", "Cy", result="out/s2/ep.json")
    assert run("s2") == ["ep.json", "s2/ep.json"]
    assert (who(), who("out/s2/ep.json")) == (["Ada", "unknown_2"], ["Cy"])
    assert run(record(home / "b/s2/ep.wav", BEN)) == ["b/s2/ep.json", "ep.json", "s2/ep.json"]


def test_transcripts_and_other_formats_stay_apart_too(home):
    run(write_transcript(home / "s1/ep.json", [("S1", "One.")]), "--format", "srt")
    assert run(write_transcript(home / "s2/ep.json", [("S1", "Two.")])) == ["ep.srt", "s2/ep.json"]


def test_two_media_files_of_one_folder_stay_apart(home):
    run(record(home / "ep.wav", ADA))
    assert run(record(home / "ep.wave", BEN, CY)) == ["ep.json", "ep.wave.json"]


def test_the_same_recording_replaces_its_own_result(home):
    run(write_transcript(home / "s1/ep.srt", [(None, "Hello.")]))
    assert run(record(home / "s1/ep.wav", ADA)) == ["ep.json"]
    Path("s1/ep.srt").unlink()
    assert (run(record(home / "s1/ep.wav", ADA, BEN)), len(who())) == (["ep.json"], 2)
    assert run(Path("s1").rename("moved")) == ["ep.json"]
    assert run("out/ep.json", "--format", "rttm") == ["ep.json", "ep.rttm"]
    assert (run(record(home / "moved/ep.wav", CY)), len(who())) == (["ep.json", "ep.rttm"], 1)


def test_a_result_as_the_input_keeps_its_voice_ids(home):
    record(home / "voices/Ada.wav", ADA)
    run(record(home / "a.wav", ADA, BEN), record(home / "b.wav", CY, BEN), "--voices", "voices")
    assert cli("run", "out/a.json", "-o", "again.json") == 0
    assert cli("run", "out/a.json", "-o", "without.json", "--cast", "Cy") == 0
    again, other, without = map(spkplug.read, ("again.json", "out/b.json", "without.json"))
    assert [each.voice for each in again.speakers] == ["Ada", other.speakers[1].voice] == ["Ada", "unknown_2"]
    assert again.pipeline["linked"] == other.pipeline["linked"]
    assert [(each.name, each.voice) for each in without.speakers] == [(None, None), (None, "unknown_2")]


def test_a_result_of_version_1_keeps_its_voice_ids_too(home):
    path = Path(__file__).parents[1] / "formats/result_v1.json"
    assert cli("run", path, "-o", "again.json") == 0
    before, after = ([each.voice for each in spkplug.read(file).speakers] for file in (path, "again.json"))
    assert any(before)
    assert after == before


@pytest.mark.parametrize("joined", ["out/all.csv", "all.csv"])
@pytest.mark.parametrize("inputs", [["s1/ep.wav", "s2/ep.wav"], ["out/ep.json", "out/s2/ep.json"]])
def test_a_joined_file_has_the_stored_edits(home, joined, inputs):
    run(record(home / "s1/ep.wav", ADA, BEN)), run(record(home / "s2/ep.wav", CY))
    edit("name", "@1", "Ada"), edit("name", "@1", "Cy", result="out/s2/ep.json")
    before = files_in("out")
    assert cli("run", *inputs, "-o", joined) == 0
    rows = Path(joined).read_text().splitlines()[1:]
    assert [row.split(",")[3] for row in rows] == ['"Ada"', '"unknown_2"', '"Cy"']
    Path(joined).unlink()
    assert files_in("out") == before
