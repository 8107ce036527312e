import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import attrs
import pytest

import spkplug
from edit_helpers import ADA, BEN, CY, LIKE_ADA, edit, files_in, who
from spkplug_edits import store
from spkplug_edits.records import Line, Reword
from spkplug_edits.teaching import doubtful_lines
from spkplug_formats import Json
from tone_voices import cli, record, tone_registry

FORMATS = ("--format", "html", "--format", "srt", "--format", "rttm")


@pytest.fixture
def episode(home):
    turns = [(ADA, "It is an engine."), (BEN, "Is it? Yes, indeed."), (CY, "Hm."), (ADA, "It weaves.")]
    assert cli("run", record(home / "ep.wav", *turns, subtitles=".srt"), "-o", "out", *FORMATS) == 0


@pytest.fixture
def merged(home):
    turns = (ADA, LIKE_ADA, ADA, LIKE_ADA, BEN, ADA, LIKE_ADA, ADA)
    assert cli("run", record(home / "ep.wav", *turns), "-o", "out") == 0
    assert who() == ["unknown_1"] * 4 + ["unknown_2"] + ["unknown_1"] * 3


def test_each_edit_rewrites_every_format_and_each_undo_restores_every_byte(episode):
    states = [files_in("out")]
    for arguments, shown in [
        (("name", "unknown_1", "Ada Lovelace"), "Ada Lovelace"),
        (("name", "@7", "Ben Day"), "Ben Day"),
        (("split", "@7", "yes"), "Yes, indeed."),
        (("text", "@18", "It weaves patterns."), "It weaves patterns."),
        (("move", "#3", "Zoë"), "Zoë"),
        (("merge", "unknown_3", "ada lovelace"), "Hm."),
    ]:
        edit(*arguments)
        assert all(shown in Path(f"out/ep.{each}").read_text("utf-8") for each in ("srt", "html", "json"))
        states.append(files_in("out"))
    assert who() == ["Ada Lovelace", "Ben Day", "Zoë", "Ada Lovelace", "Ada Lovelace"]
    assert Path("out/ep.rttm").read_text("utf-8").count("Ada_Lovelace") == 3
    for state in reversed(states[:-1]):
        edit("undo")
        assert files_in("out") == state
    assert cli("edit", "out/ep.json", "undo") == 1


def test_a_file_that_the_user_changed_is_left_alone_with_a_notice(episode, capsys):
    Path("out/ep.srt").write_text("mine")
    edit("name", "unknown_1", "Ada")
    assert Path("out/ep.srt").read_text() == "mine"
    assert "ep.srt was not updated" in capsys.readouterr().err
    assert "Ada" in Path("out/ep.rttm").read_text()


def test_the_index_shows_an_edit(home):
    record(home / "shows/ep.wav", ADA), record(home / "shows/other.wav", BEN)
    assert cli("run", "shows", "-o", "out", "--format", "html") == 0
    edit("name", "@1", "Ada Lovelace")
    assert "Ada Lovelace" in Path("out/index.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("name", "unknown_9", "Ada"), 1, "has no speaker unknown_9"),
        (("name", "unknown_1", "A" * 300), 1, "longer than"),
        (("move", "@99", "Ada"), 1, "nobody talks"),
        (("move", "@soon", "Ada"), 2, "is no time"),
        (("move", "#9", "Ada"), 1, "has no line #9"),
        (("merge", "unknown_1", "@1"), 1, "nothing to merge"),
        (("split", "@1", "loom"), 1, "does not come after"),
    ],
)
def test_a_bad_edit_changes_nothing(episode, capsys, arguments, status, message):
    before = files_in("out")
    assert cli("edit", "out/ep.json", *arguments) == status
    assert message in capsys.readouterr().err
    assert files_in("out") == before


@pytest.mark.parametrize("path", ["out/ep.srt", "ep.wav", "out", "nowhere.json"])
def test_only_a_result_can_be_edited(episode, capsys, path):
    assert cli("edit", path, "undo") == 1
    assert path in capsys.readouterr().err


def test_writers_at_the_same_time_lose_nothing(episode):
    shown, registry = spkplug.read("out/ep.json"), tone_registry()
    records = [Reword(Line.of(shown, index), f"Line {index}.") for index in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda each: store.edit("out/ep.json", each, registry=registry), records))
    for path in ("out/ep.json", "out/ep.srt"):
        assert all(each.text in Path(path).read_text("utf-8") for each in records)


def test_a_moved_line_pulls_that_person_s_other_lines_and_one_undo_returns_them(merged, capsys):
    before = files_in("out")
    assert [at for at, each in enumerate(edit("move", "@7", "Cy")) if each == "Cy"] == [1, 3, 6]
    shown = capsys.readouterr().out
    assert all(each in shown for each in ("2 lines followed", "0:16.5", "0:33.0"))
    edit("undo")
    assert files_in("out") == before


def test_a_confirmed_line_never_follows(merged):
    edit("confirm", "@18")
    after = edit("move", "@7", "Cy")
    assert (after[1], after[3]) == ("Cy", "unknown_1")


def test_a_line_that_sounds_like_its_old_speaker_moves_alone(home):
    assert cli("run", record(home / "ep.wav", *[ADA] * 5, BEN), "-o", "out") == 0
    assert edit("move", "@7", "Cy").count("Cy") == 1


def test_a_line_that_holds_two_people_is_cut_where_they_change(home):
    record(home / "ep.wav", LIKE_ADA, ADA, LIKE_ADA, ADA, ADA)
    assert cli("run", "ep.wav", "-o", "out") == 0
    result = spkplug.read("out/ep.json")
    joined = (result.segments[0], attrs.evolve(result.segments[1], end=27.0))
    Path("out/ep.json").write_text(Json().write(attrs.evolve(result, segments=joined), Path("out/ep.json")))
    assert edit("move", "@1", "Cy") == ["Cy", "unknown_1", "Cy", "unknown_1"]
    assert [each.start for each in spkplug.read("out/ep.json").segments] == [0, 5.5, 10.75, 16.25]


def test_the_doubtful_lines_come_by_their_expected_wrong_seconds():
    rows = [(0, 1, 0.5), (1, 21, 0.9), (21, 23, 0.99), (23, 33, 0.2), (33, 34, None)]
    result = spkplug.Result("ep", tuple(spkplug.Segment(a, b, "u", confidence=sure) for a, b, sure in rows))
    result = attrs.evolve(result, speakers=(spkplug.Speaker("u"),))
    assert doubtful_lines(result) == [3, 1, 0]
    assert doubtful_lines(spkplug.apply(result, [spkplug.Move.confirming(result, 3)])) == [1, 0]


@pytest.mark.parametrize("lost", ["../cache", "ep.wav"])
def test_without_the_media_or_the_cache_only_the_line_moves(merged, capsys, lost):
    shutil.move(lost, "../away")
    assert edit("move", "@7", "Cy").count("Cy") == 1
    assert "Only this line changed" in capsys.readouterr().err


def test_untimed_text_is_edited_by_line_number(home, capsys):
    Path("ep.txt").write_text("Ada Byron: Hello.\nBen Day: Hi.\nAda Byron: Bye.\nBen Day: Bye.")
    assert cli("run", "ep.txt", "-o", "out") == 0
    assert edit("move", "#4", "Cy") == ["Ada Byron", "Ben Day", "Ada Byron", "Cy"]
    assert edit("name", "Ada Byron", "Ada King") == ["Ada King", "Ben Day", "Ada King", "Cy"]
    assert cli("edit", "out/ep.json", "move", "@3", "Cy") == 1
    assert "has no times" in capsys.readouterr().err
