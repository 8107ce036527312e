import importlib.util
from pathlib import Path

import numpy as np
import pytest

import spkplug
from lab_corpus import write_rttm
from spkplug_lab import evaluate

BENCH = Path(__file__).parents[3] / "shared" / "bench"


@pytest.fixture
def pair(tmp_path):
    reference = write_rttm(tmp_path / "ref" / "a.rttm", [(0, 10, "Ada"), (10, 20, "guest")])
    return reference, write_rttm(tmp_path / "hyp" / "a.rttm", [(1, 10, "Ada"), (10, 22, "unknown_1")])


def rates(found):
    return [found[key] for key in ("ier", "miss", "false_alarm", "confusion")]


def test_two_files_whatever_their_names(command, pair):
    found, _ = command("eval", pair[0], pair[1].rename(pair[1].with_name("other.rttm")), "--json")
    assert rates(found) == [65, 5, 10, 50]


def test_voices_make_strangers_one_label(command, pair, corpus):
    assert rates(command("eval", *pair, "--voices", corpus[1], "--json")[0]) == [15, 5, 10, 0]


def test_collar_and_uem(command, pair, tmp_path):
    (uem := tmp_path / "all.uem").write_text("a 1 0 10\nb 1 0 99\n")
    found, _ = command("eval", *pair, "--uem", uem, "--collar", "1", "--json")
    assert (found["speech"], found["ier"]) == (9, pytest.approx(100 * 0.5 / 9, abs=1e-3))


def test_folders_pair_by_stem_and_pool_their_seconds(command, pair, tmp_path):
    write_rttm(tmp_path / "ref" / "b.rttm", [(0, 80, "Ben")])
    write_rttm(tmp_path / "hyp" / "deep" / "B.rttm", [(0, 80, "ben")])
    write_rttm(tmp_path / "ref" / "lonely.rttm", [(0, 5, "Ben")])
    (tmp_path / "ref" / "a.wav").write_bytes(b"not read")
    (tmp_path / "hyp" / "notes.txt").write_text("Some prose that is no transcript of anything.")
    found, notices = command("eval", tmp_path / "ref", tmp_path / "hyp", "--json")
    assert found["ier"] == 13
    assert [(each["recording"], each["ier"]) for each in found["recordings"]] == [("a", 65), ("b", 0)]
    assert found["unpaired"] == ["lonely"]
    assert "lonely" in notices


def test_namesakes_in_different_seasons_stay_apart(tmp_path):
    for side in "ref", "hyp":
        for season, who in ("s1", "Ada"), ("s2", "Ben"):
            write_rttm(tmp_path / side / season / "ep1.rttm", [(0, 1, who)])
    evaluation = evaluate(tmp_path / "ref", tmp_path / "hyp")
    assert (list(evaluation.recordings), evaluation.total.ier) == (["s1/ep1", "s2/ep1"], 0)


def test_one_file_with_several_recordings(pair, tmp_path):
    second = [write_rttm(tmp_path / side / "b.rttm", [(0, 80, "Ben")]) for side in ("ref", "hyp")]
    (both := tmp_path / "all.rttm").write_text(pair[0].read_text() + second[0].read_text())
    assert evaluate(both, tmp_path / "hyp").total.ier == 13


def test_an_empty_hypothesis_misses_everything(pair):
    pair[1].write_text("")
    assert evaluate(pair[0].parent, pair[1].parent).total.rates()["miss"] == 100


def test_a_result_object_and_a_result_file(pair, tmp_path):
    result = spkplug.read(pair[1])
    pair[1].unlink()
    pair[1].with_suffix(".json").write_text(
        spkplug.default_registry().of_kind("format")["json"]().write(result)
    )
    assert evaluate(pair[0], result).total.ier == evaluate(tmp_path / "ref", tmp_path / "hyp").total.ier == 65


def test_table_shows_each_file_and_the_total(command, pair):
    lines = command("eval", *pair)[0].splitlines()
    assert ["Total", "20.0", "65.0", "5.0", "10.0", "50.0", "15.0", "13.3"] in [
        line.split() for line in lines
    ]


def test_anonymous_labels_get_a_notice_and_their_diarization_error(command, pair):
    assert command("eval", *pair)[1] == ""
    write_rttm(pair[1], [(1, 10, "SPEAKER_00"), (10, 22, "SPEAKER_01")])
    found, notice = command("eval", *pair, "--json")
    assert (found["ier"], found["der"], found["jer"]) == (
        110,
        15,
        pytest.approx(50 * (1 / 10 + 2 / 12), abs=1e-3),
    )
    assert "No speaker label in" in notice


def test_several_systems_are_scored_on_the_recordings_that_all_have(command, tmp_path):
    for number in range(6):
        write_rttm(tmp_path / "ref" / f"{number}.rttm", [(0, 10, "Ada")])
        write_rttm(tmp_path / "named" / f"{number}.rttm", [(number, 10, "Ada")])
        write_rttm(tmp_path / "anonymous" / f"{number}.rttm", [(number + 1, 10, "S1")])
    (tmp_path / "anonymous" / "5.rttm").unlink()
    folders = [tmp_path / name for name in ("ref", "named", "anonymous")]
    found, notices = command("eval", *folders, "--json")
    first, second = found["systems"]
    assert (found["options"]["metric"], first["der"], second["der"]) == ("der", 20, 30)
    # The recordings differ far more than the systems, so only a paired interval is this narrow.
    assert (second["against"], second["difference"], second["interval"]) == (first["name"], 10, [10, 10])
    assert "with no hypothesis in" in notices
    assert command("eval", *folders, "--metric", "ier", "--json")[0]["systems"][1]["difference"] == 80
    assert "+10.0 to +10.0" in command("eval", *folders)[0]


def test_bad_input_is_explained(command, pair, tmp_path):
    assert "missing.rttm" in command("eval", pair[0], tmp_path / "missing.rttm", status=1)[1]
    assert "collar" in command("eval", *pair, "--collar=-1", status=2)[1]
    assert "no voices" in command("eval", *pair, "--voices", tmp_path / "nowhere", status=2)[1]
    (empty := tmp_path / "empty").mkdir()
    assert "no recording in common" in command("eval", pair[0], empty, status=1)[1]
    pair[1].write_text("SPEAKER a 1 soon 2 <NA> <NA> Ada <NA> <NA>\n")
    assert "a.rttm" in command("eval", pair[0].parent, pair[1].parent, status=1)[1]


@pytest.mark.skipif(not BENCH.exists(), reason="needs the benchmark data")
@pytest.mark.parametrize("name", ["sitcom", "meeting", "ami"])
def test_agrees_with_the_independent_scorer(name, tmp_path):
    spec = importlib.util.spec_from_file_location("score", BENCH / "score.py")
    spec.loader.exec_module(score := importlib.util.module_from_spec(spec))
    random = np.random.default_rng(0)
    for path in sorted((BENCH / name / "episodes").glob("*.rttm")):
        turns = score.read_rttm(path)
        wrong = [
            (
                a + random.uniform(0, 0.3),
                b + random.uniform(0.3, 0.8),
                turns[max(n - random.poisson(0.3), 0)][2],
            )
            for n, (a, b, _) in enumerate(turns)
        ]
        write_rttm(tmp_path / path.name, wrong)
    ours = evaluate(BENCH / name / "episodes", tmp_path, voices=BENCH / name / "voices").total.rates()
    assert rates(ours) == pytest.approx(rates(score.ier(BENCH / name, tmp_path)), abs=0.1)
