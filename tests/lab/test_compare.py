import json
import shutil
import sys

import attrs
import numpy as np
import pytest

from lab_corpus import ToneExtractor, lab_registry, write_corpus
from spkplug import Labeler, Labeling, UnavailableError
from spkplug_crf.loader import FOLDER
from spkplug_lab import compare
from spkplug_lab.folds import bootstrap_interval, split
from spkplug_media.workers import Workers
from spkplug_searn import LeftToRight

TONES = ("--extractor", "tones")


class Memorizer(Labeler):
    """Right on any episode that it has seen, and silent on the others."""

    name = "memorizer"

    def fit(self, examples, seed=0):
        return attrs.evolve(self, weights={str(each.observations.decision): each.truth for each in examples})

    def label(self, observations):
        silent = np.full(len(observations), observations.non_speech)
        return Labeling(self.weights.get(str(observations.decision), silent), np.ones(len(observations)))


class Crasher(Memorizer):
    name = "crasher"

    def label(self, observations):
        raise ZeroDivisionError


class OutOfRange(Memorizer):
    name = "out-of-range"

    def label(self, observations):
        return Labeling(np.full(len(observations), 99), np.ones(len(observations)))


class Absent(Memorizer):
    name = "absent"

    def prepare(self):
        raise UnavailableError("It needs a file.")


@attrs.frozen(kw_only=True, slots=False)
class Eager(LeftToRight):
    """Learns from these few seconds of speech what the default would need minutes for."""

    penalty: float = 0.1
    iterations: int = 3


def scores(found):
    return {each["name"]: each["ier"] for each in found["systems"]}


def compared(corpus, **options):
    options = {"voices": corpus[1], "extractor": "tones", "registry": lab_registry()} | options
    return compare(corpus[0], **options)


@pytest.mark.skipif(not (FOLDER / "__init__.py").exists(), reason="built without pystruct")
def test_prints_the_papers_seven_rows(command, corpus):
    arguments = ("--voices", corpus[1], *TONES, "--set", "labeler.iterations=2", "--json")
    found, notices = command("compare", corpus[0], *arguments, plugins=[Absent])
    searn = [
        f"searn-{order}{oracle}" for order in ("left-to-right", "easy-first") for oracle in ("", "-oracle")
    ]
    assert [name for name in scores(found) if name != "viterbi"] == ["baseline", "svm", "crf", *searn]
    assert "Going on without absent. It needs a file." in notices
    # Only the last speaker tells Cy from Ben.
    assert scores(found)["crf"] < 0.5 * scores(found)["baseline"]
    assert found["folds"][0] == {"train": ["ep1", "ep2"], "test": ["ep0"]}
    crf = found["systems"][2]
    assert crf["ier"] == pytest.approx(np.mean([each["ier"] for each in crf["recordings"]]), abs=0.01)
    assert crf["interval"][0] <= crf["difference"] <= crf["interval"][1] < 0
    assert (crf["against"], found["systems"][4]["against"]) == ("baseline", "searn-left-to-right")
    assert found["versions"]["spkplug"]


def test_no_fold_sees_its_test_episode(corpus):
    assert compared(corpus, labelers=[Memorizer()])["memorizer"].score == 100
    assert compared(corpus, labelers=[Memorizer()], test=corpus[0])["memorizer"].score == pytest.approx(0)


def test_a_template_gets_rows_with_and_without_it(corpus):
    comparison = compared(
        corpus,
        labelers=["baseline", Eager()],
        templates=["last-labels"],
        default_templates=False,
    )
    row = comparison["searn-left-to-right+last-labels"]
    assert row.against == "searn-left-to-right"
    assert row.score < comparison["searn-left-to-right"].score


def test_a_default_template_gets_a_row_without_it(corpus):
    name = lab_registry().of_kind("labeler")["searn-easy-first"].default_templates[0]
    comparison = compared(
        corpus, labelers=["searn-easy-first"], templates=[name], folds=2, options={"labeler.iterations": 1}
    )
    usual, without = (comparison[f"searn-easy-first{tail}"].component for tail in ("", f" without {name}"))
    assert [each.name for each in usual.templates if each not in without.templates] == [name]


class Deaf(ToneExtractor):
    name = "deaf"

    def observe(self, analysis, cast, spans=None):
        seen = super().observe(analysis, cast, spans)
        return attrs.evolve(
            seen,
            probabilities=np.eye(seen.candidates)[[-1] * len(seen)],
            decision=0 * seen.decision + seen.non_speech,
        )


def test_two_extractors_each_get_their_rows(command, corpus):
    chosen = (*TONES, "--extractor", "deaf", "--labeler", "baseline", "--labeler", "memorizer")
    found, _ = command(
        "compare", corpus[0], "--voices", corpus[1], *chosen, "--json", plugins=[Deaf, Memorizer]
    )
    assert {each["name"]: each["against"] for each in found["systems"]} == {
        "tones/baseline": None,
        "tones/memorizer": "tones/baseline",
        "deaf/baseline": "tones/baseline",
        "deaf/memorizer": "tones/memorizer",
    }
    assert scores(found)["tones/baseline"] < 50 < scores(found)["deaf/baseline"]


def test_a_report_without_matplotlib_is_refused_before_any_work(command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "spkplug[plots]" in command("compare", tmp_path / "unread", "--report", tmp_path, status=1)[1]


def test_audio_is_analysed_once(corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("SPKPLUG_CACHE", str(tmp_path))
    calls = []

    class Counting(ToneExtractor):
        def analyze(self, audio, threads=1):
            calls.append(1)
            return super().analyze(audio)

    compared(corpus, extractor=Counting(), labelers=["baseline", "svm"])
    assert len(calls) == 3 + 3


def test_workers_give_the_same_figures(corpus):
    here, there = (compared(corpus, labelers=["baseline"], workers=Workers(n)) for n in (1, 2))
    assert [row.recordings for row in here.systems] == [row.recordings for row in there.systems]


def test_perfect_segmentation_leaves_only_confusion(tmp_path):
    corpus = write_corpus(tmp_path, episodes=2)
    for path in corpus[0].glob("*.rttm"):
        path.write_text(path.read_text().replace(" 1.0 <NA>", " 0.8 <NA>"))
    found, perfect = (compared(corpus, labelers=["baseline"], perfect_segmentation=p) for p in (False, True))
    assert found["baseline"].figures["false_alarm"] == pytest.approx(25, abs=1)
    assert perfect["baseline"].figures["false_alarm"] + perfect["baseline"].figures["miss"] == pytest.approx(
        0
    )


@pytest.mark.parametrize("from_corpus", [False, True])
def test_without_other_voices_an_episode_never_enrols_itself(corpus, tmp_path, from_corpus):
    episodes = shutil.copytree(corpus[0], tmp_path / "episodes")
    for name in "ep0", "ep1":
        labels = episodes / f"{name}.rttm"
        labels.write_text(labels.read_text().replace("guest" if name == "ep0" else "Ada", "Dee"))
    heard = []

    class Spy(ToneExtractor):
        def observe(self, analysis, cast, spans=None):
            heard.append(int(cast["Dee"].vector.argmax()))
            return super().observe(analysis, cast, spans)

    compared((episodes, episodes if from_corpus else None), extractor=Spy(), labelers=["baseline"])
    assert heard[:2] == [3, 20]


@pytest.mark.parametrize("faulty", [Crasher, OutOfRange])
def test_a_failing_labeler_loses_only_its_own_row(command, corpus, faulty):
    arguments = ("--voices", corpus[1], *TONES, "--labeler", "baseline", "--labeler", faulty.name, "--json")
    found, notices = command("compare", corpus[0], *arguments, status=1, plugins=[faulty])
    assert (list(scores(found)), list(found["failed"])) == (["baseline"], [faulty.name])
    assert f"No row for {faulty.name}" in notices


def test_report_draws_the_papers_pictures_and_replaces_only_its_own(command, corpus, tmp_path):
    arguments = ("compare", corpus[0], "--voices", corpus[1], *TONES, "--labeler", "baseline", "--folds", 2)
    out, _ = command(*arguments, "--report", tmp_path, plugins=[Eager])
    assert "mean of 2 folds" in out
    assert "ep2" in out
    for name in "learning-curve.png", "who-follows-whom.png":
        assert (tmp_path / name).read_bytes().startswith(b"\x89PNG")
    curves = json.loads((tmp_path / "compare.json").read_text())["curves"]
    assert curves["learning_curve"]["train"][1] < curves["learning_curve"]["train"][0]
    names, counts = curves["who_follows_whom"].values()
    assert counts[names.index("Ada")][names.index("Ben")] == 0 < counts[names.index("Ada")][names.index("Cy")]
    (tmp_path / "compare.json").write_text("mine")
    assert "--force" in command(*arguments, "--report", tmp_path, status=1)[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--folds", 9), "--folds must be from 2"),
        (("--labeler", "svm", "--template", "last-labels"), "takes no templates"),
        (("--resolver", "maxent", "--extractor", "gmm"), "one extractor at a time"),
        (("--labeler", "nope"), "No labeler is named"),
        (("--labeler", "svm", "--resolver", "maxent"), "--labeler does not apply to resolvers"),
        (("--labeler", "svm", "--set", "resolver.x=1"), "does not apply to labelers"),
        (("--labeler", "svm", "--set", "labeler.x=1"), "no option 'x'"),
    ],
)
def test_options_that_do_not_fit(command, corpus, arguments, message):
    assert message in command("compare", corpus[0], *TONES, *arguments, status=2)[1]


def test_corpora_that_cannot_be_used(command, corpus, tmp_path):
    episodes, _ = write_corpus(tmp_path, episodes=1)
    assert "two labelled recordings" in command("compare", episodes, *TONES, status=1)[1]
    assert "ep01.rttm" in command("compare", corpus[1], *TONES, status=1)[1]
    assert "not a folder" in command("compare", tmp_path / "nowhere", status=1)[1]
    (tmp_path / "strangers").mkdir()
    shutil.copy(corpus[1] / "Ada.wav", tmp_path / "strangers" / "Zed.wav")
    assert (
        "Nobody named"
        in command("compare", corpus[0], *TONES, "--voices", tmp_path / "strangers", status=1)[1]
    )


def test_folds_test_each_recording_once():
    plan = split(23, 0, None, 10, seed=1)
    assert (len(plan), sorted(n for fold in plan for n in fold.test)) == (10, list(range(23)))
    assert all(sorted(fold.train + fold.test) == list(range(23)) for fold in plan)


def test_the_interval_of_a_mean_is_about_two_standard_errors_wide():
    gaps = np.random.default_rng(0).normal(3, 1, 100)
    interval = bootstrap_interval(lambda counts: np.average(gaps, weights=counts), 100, seed=0)
    assert interval == pytest.approx(gaps.mean() + np.array([-1.96, 1.96]) * gaps.std() / 10, abs=0.02)
