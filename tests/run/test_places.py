"""Results of separate runs share an output folder."""

import json
import shutil
from pathlib import Path

import pytest

import spkplug
from edit_helpers import ADA, BEN, CY, edit, files_in, record_tracks, who
from tone_voices import cli, record, write_transcript


def run(*arguments):
    assert cli("run", *arguments, "-o", "out") == 0
    files = (path.relative_to("out").as_posix() for path in Path("out").rglob("[!.]*") if path.is_file())
    return sorted(each for each in files if not each.startswith("."))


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


def test_two_folders_run_one_after_the_other_keep_both_results(home):
    record(home / "jan/ep.wav", ADA, BEN), record(home / "feb/ep.wav", CY)
    run("jan")
    assert run("feb") == ["ep.json", "feb/ep.json"]
    assert run("jan", "feb") == run("jan") == ["feb/ep.json", "jan/ep.json"]
    assert (len(who("out/jan/ep.json")), len(who("out/feb/ep.json"))) == (2, 1)


def test_a_result_moves_with_its_recording_with_all_its_formats_and_edits(home):
    record(home / "shows/2025/ep.wav", ADA, BEN), record(home / "shows/other.wav", CY)
    run("shows", "--format", "html", "--format", "rttm")
    edit("name", "@1", "Ada", result="out/2025/ep.json")
    Path("shows/2025").rename("shows/radio")
    files = [each for each in run("shows", "--format", "rttm") if "other" not in each]
    assert files == ["index.html", "radio/ep.html", "radio/ep.json", "radio/ep.rttm"]
    assert who("out/radio/ep.json") == ["Ada", "unknown_3"]
    assert len(spkplug.find("Ada", "out")) == 1
    assert not Path("out/2025").exists()
    index = Path("out/index.html").read_text(encoding="utf-8")
    assert "radio/ep.html" in index and "2025/ep.html" not in index


def test_a_file_alone_and_its_folder_share_one_result(home):
    run(path := record(home / "shows/2024/ep.wav", ADA, BEN))
    edit("name", "@1", "Ada")
    assert run("shows") == run(path) == ["2024/ep.json"]
    assert who("out/2024/ep.json") == ["Ada", "unknown_2"]


def test_files_that_the_user_changed_outlast_a_move(home):
    run(record(home / "a.wav", ADA), "--format", "json", "--format", "rttm")
    mine = {path: path.read_text() + "\n" for path in (Path("out/a.json"), Path("out/a.rttm"))}
    for path, text in mine.items():
        path.write_text(text)
    assert run(Path("a.wav").rename("b.wav")) == ["a.json.old", "a.rttm", "b.json", "b.rttm"]
    assert [Path(each).read_text() for each in ("out/a.json.old", "out/a.rttm")] == [*mine.values()]


def test_edits_that_a_new_export_cannot_take_outlast_a_move(home):
    run(record(home / "shows/1/ep.wav", ADA, BEN))
    edit("name", "@1", "Ada")
    first = Path("shows/1/ep.wav").read_bytes()
    record(home / "shows/1/ep.wav", CY)
    assert (run("shows"), who("out/1/ep.json")) == (["1/ep.json"], ["unknown_1"])
    Path("shows/1/ep.wav").write_bytes(first)
    assert (run("shows"), who("out/1/ep.json")) == (["1/ep.json"], ["Ada", "unknown_2"])


def test_copies_named_files_and_other_output_folders_are_left_alone(home):
    run(record(home / "shows/a.wav", ADA))
    for output in ("out/mine.json", "out/trial/"):
        assert cli("run", "shows/a.wav", "-o", output) == 0
    kept = ["a.json", "b.json", "mine.json", "trial/a.json"]
    assert run(shutil.copy("shows/a.wav", "shows/b.wav")) == run("shows") == kept


@pytest.mark.parametrize("format", ["json", "srt"])
@pytest.mark.parametrize("name", ["ep.wav", "renamed.wav"])
def test_recognised_words_are_not_replaced_by_none(home, capsys, format, name):
    words = {"segments": [{"start": 0, "end": 5, "text": "Hello."}], "language": "en"}
    Path("words.json").write_text(json.dumps(words))
    run(record(home / "ep.wav", ADA), "--transcript", "words.json", "--format", format)
    run("ep.wav", "--format", "rttm")
    before = files_in("out")
    assert cli("run", Path("ep.wav").rename(name), "-o", "out", "--format", format) == 1
    assert "Add --transcribe" in capsys.readouterr().err
    assert files_in("out") == before
    assert run(name, "--format", format, "--force") == run(name, "--format", format)


@pytest.mark.parametrize("name", ["new.mkv", "s2/new.mkv"])
@pytest.mark.parametrize("last", ["0", "1"])
def test_the_edits_of_every_track_follow_a_rename(home, name, last):
    Path("shows/s2").mkdir(parents=True)
    record_tracks("shows/ep.mkv", [ADA, BEN], [CY, BEN])
    run("shows", "--track", "1"), edit("name", "@1", "Cy"), run("shows", "--track", last)
    Path("shows/ep.mkv").rename(f"shows/{name}")
    result = name.replace(".mkv", ".json")
    assert (run("shows"), who(f"out/{result}")) == ([result], ["unknown_1", "unknown_2"])
    assert (run("shows", "--track", "1"), who(f"out/{result}")) == ([result], ["Cy", "unknown_2"])
    assert not list(Path("out").rglob(".spkplug-edits/*"))


@pytest.mark.parametrize("moves", [[(2, 3), (1, 2)], [(1, 0), (2, 1)], [(1, 9), (2, 1), (9, 2)]])
def test_renumbered_episodes_keep_one_result_each(home, moves):
    run(record(home / "shows/ep1.wav", ADA), record(home / "shows/ep2.wav", BEN))
    names = {1: "Ada", 2: "Ben"}
    for number, name in names.items():
        edit("name", "@1", name, result=f"out/ep{number}.json")
    for old, new in moves:
        Path(f"shows/ep{old}.wav").rename(f"shows/ep{new}.wav")
        names[new] = names.pop(old)
    assert {each: who(f"out/{each}") for each in run("shows")} == {f"ep{n}.json": [names[n]] for n in names}
    assert not list(Path("out").rglob(".spkplug-edits/*"))


@pytest.mark.parametrize("formats", [["--format", "rttm"], ["--format", "rttm", "--format", "json"]])
def test_a_file_that_was_left_behind_is_reported_once(home, capsys, formats):
    run(record(home / "ep.wav", ADA), *formats)
    Path("out/ep.rttm").write_text("mine")
    run(Path("ep.wav").rename("new.wav"), *formats)
    assert "has moved" in capsys.readouterr().err
    Path("deep").mkdir()
    for folder in ("out", "deep/out"):
        assert cli("run", "new.wav", "-o", Path("out").rename(folder), *formats) == 0
        assert "has moved" not in capsys.readouterr().err
    assert Path("deep/out/ep.rttm").read_text() == "mine"


def test_two_renamed_copies_keep_their_own_edits(home):
    shutil.copy(record(home / "shows/one.wav", ADA), "shows/two.wav")
    run("shows")
    for name in ("one", "two"):
        edit("name", "@1", name, result=f"out/{name}.json")
        Path(f"shows/{name}.wav").rename(f"shows/take {name}.wav")
    found = {each: who(f"out/{each}") for each in run("shows")}
    assert found == {"take one.json": ["one"], "take two.json": ["two"]}
