import json
import unicodedata
from pathlib import Path

import pytest

import spkplug
from spkplug_outputs.manifest import Manifests
from spkplug_outputs.shell import command_line
from tone_voices import cli, labels, record, run, tone_registry, write_transcript

LINES = [("S1", "Hello there.")]
RTTM = "SPEAKER ep 1 0 5 <NA> <NA> Reference <NA> <NA>\n"


def planned(*inputs, **settings):
    batch = spkplug.Batch(inputs, spkplug.Settings(**settings), spkplug.Components(registry=tone_registry()))
    return {job.place.as_posix(): job.transcript and job.transcript.name for job in batch.jobs}


def test_media_takes_the_best_transcript_beside_it(home):
    for stem in ("a", "b", "c", "d", "d.bob", "Zoë", "f"):
        record(home / f"in/{stem}.wav", 5)
    decomposed = unicodedata.normalize("NFD", "Zoë.SRT")
    for name in ("a.de.srt", "a.en.forced.srt", "a.en-US.srt", "b.srt", "d.bob.srt", decomposed, "f.wav.srt"):
        write_transcript(home / "in" / name, LINES)
    word = {"word": "Hi", "start": 0, "end": 1}
    Path("in/b.json").write_text(json.dumps({"segments": [{"text": "Hi", "words": [word]} | word]}))
    Path("in/c.txt").write_text("Ada: untimed\nBen: text\nAda: here\n")
    Path("in/c.rttm").write_text(RTTM)
    expected = {"a": "a.en-US.srt", "b": "b.json", "c": None, "d": None, "d.bob": "d.bob.srt"}
    assert planned("in") == expected | {"Zoë": decomposed, "f": "f.wav.srt"}


def test_the_search_skips_what_is_not_an_input(home, capsys):
    for name in ("ep.MP3", ".hidden.wav", ".git/x.wav", "voices/Ada.wav"):
        record(home / "in" / name, 5)
    Path("in/notes.txt").write_text("Remember to buy milk.\n")
    Path("in/package.json").write_text("{}")
    Path("in/cover.jpg").write_bytes(b"jpg")
    Path("in/loop").symlink_to(home / "in")
    assert cli("run", "in", "--voices", "in/voices", "-o", "out", "--dry-run") == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[:2] == [str(Path("in/ep.MP3")), f"  -> {Path('out/ep.json')}"]
    assert sorted(Path(line.split()[1].rstrip(":")).name for line in lines[2:]) == [
        "cover.jpg",
        "notes.txt",
        "package.json",
    ]
    assert not Path("out").exists()


def test_labels_are_read_only_from_the_transcript_option(home):
    media = record(home / "ep.wav", 5)
    Path("ep.rttm").write_text(RTTM)
    assert labels(run(media)) == ["unknown_1"]
    assert labels(run(media, transcript="ep.rttm")) == ["Reference"]
    with pytest.raises(spkplug.InputError, match="--transcript"):
        run("ep.rttm")


def test_a_transcript_folder_never_lends_another_show_s_episode(home):
    for name in ("a/ep1.wav", "b/ep1.wav", "b/ep2.wav"):
        record(home / "in" / name, 5)
    write_transcript(home / "subs/a/ep1.srt", LINES)
    write_transcript(home / "subs/ep2.srt", LINES)
    assert planned("in", transcript="subs") == {"a/ep1": "ep1.srt", "b/ep1": None, "b/ep2": "ep2.srt"}


def test_inputs_with_one_stem_get_their_own_destinations(home):
    for name in ("a/ep.wav", "b/ep.wav", "b/x.wav", "b/X.mp3"):
        record(home / name, 5)
    assert set(planned("a", "b", "a/ep.wav")) == {"a/ep", "b/ep", "x.wav", "X.mp3"}


def test_a_pattern_that_the_shell_left_is_expanded(home):
    for name in ("one.wav", "two.wav", "[x].wav"):
        record(home / name, 5)
    assert set(planned("*o*.wav", "[x].wav")) == {"one", "two", "[x]"}


def test_one_bad_file_does_not_stop_a_batch(home, capsys):
    record(home / "in/good.wav", 5)
    Path("in/bad.mp3").write_text("not audio")
    Path("in/torn.srt").write_text("nothing like subtitles")
    Path("in/cut.json").write_text('{"segments": [{"start": 0, ')
    assert cli("run", "in", "absent.wav", "-o", "out") == 1
    errors = [line for line in capsys.readouterr().err.splitlines() if line.startswith("error")]
    assert all(any(name in line for line in errors) for name in ("bad.mp3", "torn.srt", "cut.json", "absent"))
    assert [path.name for path in Path("out").glob("[!.]*")] == ["good.json"]


@pytest.mark.parametrize("output", ["in", "in/out"])
def test_a_rerun_does_not_read_its_own_results(home, output):
    record(home / "in/show/ep.1.wav", 5)
    arguments = ("run", "in", "-o", output, "--format", "srt", "--format", "json", "--format", "rttm")
    assert cli(*arguments) == 0
    first = {path: path.read_bytes() for path in home.rglob("*.*") if path.name != ".spkplug-lock"}
    assert Path(output, "show/ep.1.srt").exists()
    assert cli(*arguments) == 0
    assert {path: path.read_bytes() for path in home.rglob("*.*") if path.name != ".spkplug-lock"} == first


def test_only_an_untouched_result_is_replaced(home, capsys):
    media, out = record(home / "ep.wav", 5), Path("out/ep.rttm")
    assert cli("run", media, "-o", out) == 0
    record(media, 5, 10)
    assert cli("run", media, "-o", out) == 0
    assert "unknown_2" in out.read_text()
    out.write_text("my edits")
    assert cli("run", media, "-o", out) == 1
    assert "was edited" in capsys.readouterr().err
    assert out.read_text() == "my edits"
    assert cli("run", media, "-o", out, "--force") == 0
    assert "unknown_2" in out.read_text()


def test_a_reference_is_safe_and_checked_before_any_analysis(home):
    Path("ep.rttm").write_text(RTTM)
    assert cli("run", record(home / "ep.wav", 5), "-o", ".", "--format", "rttm") == 1
    assert Path("ep.rttm").read_text() == RTTM
    assert not list(home.parent.rglob("*.npz"))


def test_not_even_force_replaces_an_input(home):
    path = write_transcript(home / "talk.srt", LINES)
    before = path.read_bytes()
    assert cli("run", path, "-o", "talk.srt", "--force") == 1
    assert path.read_bytes() == before


def test_a_full_disk_leaves_the_old_result_and_nothing_else(home, monkeypatch):
    media = record(home / "ep.wav", 5)
    assert cli("run", media, "-o", "out") == 0
    before = Path("out/ep.json").read_bytes()
    record(media, 5, 10)

    def full(self, target):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", full)
        assert cli("run", media, "-o", "out") == 1
    assert Path("out/ep.json").read_bytes() == before
    assert not list(home.parent.rglob("*.partial"))
    assert cli("run", media, "-o", "out") == 0


@pytest.mark.parametrize(("name", "start"), [("x.vtt", "WEBVTT"), ("x.podcast.json", '{\n "version"')])
def test_a_file_s_name_chooses_its_format(home, name, start):
    assert cli("run", write_transcript(home / "talk.json", LINES), "-o", name) == 0
    assert Path(name).read_text().startswith(start)


def test_pages_come_with_their_results_and_an_index(home):
    for name in ("index", "ep"):
        record(home / f"in/{name}.wav", 5)
    assert cli("run", "in", "-o", "out", "--format", "html") == 0
    written = {path.name for path in Path("out").glob("[!.]*")}
    assert written == {"ep.html", "ep.json", "index.html", "index.json", "_index.html"}


def test_a_result_that_cannot_be_written_names_its_input(home):
    Path("talk.txt").write_text("Ada: Hello.\nBen: Hi.\nAda: Bye.\n")
    with pytest.raises(spkplug.OutputError, match=r"^talk\.txt: the transcript has no times"):
        run("talk.txt", output="out.srt")


def test_an_index_keeps_the_results_of_earlier_runs(home):
    for name in ("first", "second", "third"):
        record(home / f"in/{name}.wav", 5)
    assert cli("run", "in/first.wav", "in/second.wav", "-o", "out", "--format", "html") == 0
    assert cli("run", "in/third.wav", "-o", "out", "--format", "html") == 0
    assert all(f"{name}.html" in Path("out/index.html").read_text() for name in ("first", "second", "third"))
    linked = [spkplug.read(f"out/{name}.json").pipeline["linked"] for name in ("first", "second", "third")]
    assert linked[0] == linked[1] != linked[2]


def test_a_rewritten_file_keeps_its_permissions_and_its_link(home):
    media = record(home / "ep.wav", 5)
    assert cli("run", media, "-o", "out") == 0
    Path("out/ep.json").rename("kept.json")
    Path("kept.json").chmod(0o600)
    Path("out/ep.json").symlink_to(home / "kept.json")
    assert cli("run", record(media, 5, 10), "-o", "out") == 0
    assert Path("out/ep.json").is_symlink()
    assert (Path("kept.json").stat().st_mode & 0o777, len(spkplug.read("kept.json").speakers)) == (0o600, 2)


def test_a_name_too_long_for_its_output_fails_alone(home, capsys):
    for stem in ("x" * 251, "short"):
        record(home / f"in/{stem}.wav", 5)
    assert cli("run", "in", "-o", "out") == 1
    assert "too long" in capsys.readouterr().err
    assert [path.name for path in Path("out").glob("[!.]*")] == ["short.json"]


@pytest.mark.parametrize("name", ["talk.pdf", "talk.XLSX", "talk.mp4", "talk.odt"])
def test_a_file_that_cannot_be_written_is_an_error_but_a_folder_may_have_any_name(home, capsys, name):
    path = write_transcript(home / "talk.json", LINES)
    assert cli("run", path, "-o", name) == 2
    assert ".docx, " in capsys.readouterr().err and not Path(name).exists()
    assert cli("run", path, "-o", f"{name}/") == cli("run", path, "-o", name) == 0
    assert Path(name, "talk.json").is_file()


def test_several_inputs_go_to_one_csv(home):
    inputs = [write_transcript(home / f"{name}.json", LINES) for name in ("one", "two")]
    assert cli("run", *inputs, "-o", "all.csv") == 0
    assert [each.recording for each in spkplug.read_all("all.csv")] == ["one", "two"]


def test_an_audio_only_result_is_read_back(home):
    assert cli("run", record(home / "ep.wav", 5, 10), "-o", "out") == 0
    assert cli("run", "out/ep.json", "-o", "again.rttm") == 0
    assert spkplug.read("again.rttm").turns() == spkplug.read("out/ep.json").turns() != []


def test_the_manifest_gives_the_command_again_and_holds_no_local_path(home, monkeypatch):
    record(home / "my shows/ep.wav", 5)
    assert cli("run", home / "my shows", "-o", "out", "--cast", "Ada Lovelace", "--force") == 0
    assert str(home) not in Path("out/.spkplug-manifest").read_text()
    command = command_line(*Manifests().command_of(Path("out/ep.json")))
    assert command == "spkplug run 'my shows' --cast 'Ada Lovelace' -o out"


def test_recordings_with_one_stem_stay_apart_in_one_file(home):
    for name in ("s1/ep", "s2/ep", "s2/other"):
        write_transcript(home / f"in/{name}.json", LINES)
    assert cli("run", "in", "-o", "all.rttm") == 0
    assert [each.recording for each in spkplug.read_all("all.rttm")] == ["s1/ep", "s2/ep", "other"]


def test_an_odd_name_or_a_link_to_itself_stops_nothing(home, capsys):
    write_transcript(home / "~draft.json", LINES)
    write_transcript(home / "in/ep.json", LINES)
    Path("in/loop.srt").symlink_to("loop.srt")
    assert cli("run", "~draft.json", "in", "-o", "out") == 1
    assert "loop.srt: cannot be read" in capsys.readouterr().err
    assert {path.name for path in Path("out").glob("[!.]*")} == {"~draft.json", "ep.json"}
