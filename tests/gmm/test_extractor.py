"""The extractor and its shipped labeler, on the demo's three voices."""

import subprocess
import sys
from itertools import combinations
from pathlib import Path

import attrs
import numpy as np
import pytest
from scipy import signal

from spkplug import SAMPLE_RATE, Audio, Model, SpeakerCount, read
from spkplug.arrays import unit
from spkplug.identify import identify
from spkplug.spans import covered
from spkplug.testing import assert_conforms
from spkplug_gmm import GmmExtractor, clustering
from spkplug_searn import EasyFirst, LeftToRight

DEMO = Path(__file__).parents[2] / "examples" / "demo"
BENCH = Path(__file__).parents[3] / "shared" / "bench"
NAMES = ("Iris Wexford", "Nora Finch", "Oscar Bramble")
GMM = GmmExtractor()


def enrolled(folder):
    return {
        each.name: GMM.pool([GMM.voiceprint(GMM.analyze(Audio(clip))) for clip in sorted(each.iterdir())])
        for each in sorted(folder.iterdir())
    }


@pytest.fixture(scope="module")
def cast():
    return enrolled(DEMO / "voices")


@pytest.fixture(scope="module")
def samples():
    return Audio(DEMO / "scene.opus").samples()


@pytest.fixture(scope="module")
def scene(samples):
    return GMM.analyze([samples])


@pytest.fixture(scope="module")
def truth():
    turns = read(DEMO / "scene.rttm").turns()
    return {
        name: np.array([turn[:2] for turn in turns if turn[2].replace("_", " ") == name]) for name in NAMES
    }


def label(analysis, cast, kind=EasyFirst):
    """The spans of each speaker, by their name if it is sure enough to be shown."""
    result = identify("scene", analysis, cast, GMM, Model.load(kind.shipped_model("gmm")).component).result
    return {
        speaker.name if speaker.name and speaker.confidence >= 0.9 else f"? {speaker.id}": np.array(
            [(each.start, each.end) for each in result.segments if each.speaker == speaker.id]
        )
        for speaker in result.speakers
    }


def share(spans, of):
    return covered(of, spans).sum() / np.diff(of).sum()


def test_conforms():
    assert_conforms(GMM)


@pytest.mark.parametrize("kind", [EasyFirst, LeftToRight])
@pytest.mark.parametrize("names", [names for size in range(4) for names in combinations(NAMES, size)])
def test_names_the_enrolled_and_tells_strangers_apart(scene, cast, truth, names, kind):
    found = label(scene, {name: cast[name] for name in names}, kind)
    assert len(found) == 3
    for name, spans in truth.items():
        best = max(found, key=lambda speaker: share(found[speaker], spans))
        assert best == name if name in names else best.startswith("?")
        assert share(found[best], spans) > 0.85
        assert share(spans, found[best]) > 0.9


@pytest.mark.parametrize("absent", NAMES)
@pytest.mark.parametrize("alone", [False, True])
def test_an_absent_person_gets_nothing(samples, cast, truth, absent, alone):
    kept = np.ones(len(samples), bool)
    for start, end in (truth[absent] * SAMPLE_RATE).astype(int):
        kept[start:end] = False
    found = label(GMM.analyze([samples[kept]]), {absent: cast[absent]} if alone else cast)
    assert {name for name in found if name in NAMES} == (set() if alone else set(NAMES) - {absent})


SPOILERS = {
    "quiet": lambda samples: samples * 0.003,
    "offset": lambda samples: samples + 0.2,
    "eight bits": lambda samples: np.round(samples * 127) / 127,
    "overloaded": lambda samples: (samples * 8).clip(-1, 1),
    "telephone": lambda samples: signal.sosfilt(
        signal.butter(8, [300, 3400], "band", fs=SAMPLE_RATE, output="sos"), samples
    ),
    "first half": lambda samples: samples[: len(samples) // 2],
}


@pytest.mark.parametrize("spoiler", SPOILERS)
def test_poor_audio_gets_no_wrong_name(samples, cast, truth, spoiler):
    found = label(GMM.analyze([SPOILERS[spoiler](samples).astype(np.float32)]), cast)
    named = set(found) & set(NAMES)
    assert all(share(truth[name], found[name]) > 0.9 for name in named)
    assert len(named) == 3 or spoiler in ("eight bits", "overloaded", "telephone")


def test_noise_and_tones_are_nobody(cast):
    times = np.arange(10 * SAMPLE_RATE) / SAMPLE_RATE
    hiss = np.random.default_rng(0).normal(0, 0.05, len(times))
    breath = np.convolve(hiss, np.hanning(60) / 10, "same") * np.sin(2 * times) ** 4
    for sound in hiss, breath + hiss / 100, 0.3 * np.sin(2 * np.pi * 220 * times):
        assert label(GMM.analyze([sound.astype(np.float32)]), cast) == {}


def test_the_papers_baseline_and_vector(scene, cast, truth):
    seen = GMM.observe(scene, cast)
    right = np.array([covered(seen.spans, truth[name]) for name in NAMES]).argmax(axis=0)
    assert np.average(seen.decision == right, weights=seen.durations) > 0.9
    assert seen.paper_vectors().shape == (len(seen), 2 + 3 + 5)


def test_resegmentation_moves_a_misplaced_change(scene, truth):
    spans = np.array(sorted(np.vstack(list(truth.values())).tolist()))
    speakers = np.array([covered(spans, truth[name]) for name in NAMES]).argmax(axis=0)
    spans[0, 1] = spans[1, 0] = spans[1, 0] + 0.5
    bounds = np.rint(spans / 0.016).astype(int)
    turns = GMM.models.resegmenter.turns(scene.arrays["table"], scene.arrays["ratios"], bounds, speakers)
    assert turns[speakers[1]][0, 0] == pytest.approx(truth[NAMES[speakers[1]]][0, 0], abs=0.1)


def test_given_spans_keep_their_boundaries(scene, cast):
    spans = np.array([[1.0, 3.0], [2.0, 4.0], [11.0, 11.001], [12.0, 15.0], [500.0, 501.0]])
    seen = GMM.observe(scene, cast, spans)
    assert np.isfinite(seen.evidence).all()
    assert seen.decision[[0, 1, 3]].tolist() == [1, 1, 2]
    turns = GMM.turns(scene, seen, np.array([1, 1, -1, 2, -1]))
    assert {speaker: each.tolist() for speaker, each in turns.items()} == {1: [[1, 4]], 2: [[12, 15]]}


def test_compare_and_gender(scene, cast, truth):
    spoken = [GMM.voiceprint(scene, truth[name]) for name in NAMES]
    ratios = GMM.compare(spoken, list(cast.values()))
    assert ((ratios > np.log(9)) == np.eye(3)).all()
    assert np.allclose(GMM.compare(list(cast.values()), spoken), ratios.T, atol=1e-2)
    assert [GMM.female_probability(voice) > 0.5 for voice in spoken] == [True, True, False]
    assert GMM.compare([], spoken).shape == (0, 3)


def test_pooled_voiceprints_equal_one_of_all_the_audio(scene, truth):
    spans = truth["Nora Finch"]
    pooled = GMM.pool([GMM.voiceprint(scene, span[None]) for span in spans])
    whole = GMM.voiceprint(scene, spans)
    assert pooled.seconds == pytest.approx(whole.seconds)
    assert np.allclose(pooled.vector, whole.vector, atol=1e-3)


def test_a_large_cast_is_cut_to_those_who_may_be_there(scene, cast):
    rng = np.random.default_rng(0)
    model = cast["Nora Finch"]
    crowd = {
        f"Extra {n}": attrs.evolve(model, vector=unit(rng.normal(size=model.vector.shape)))
        for n in range(300)
    }
    names = GMM.observe(scene, crowd | cast).names
    assert names[-3:] == NAMES
    assert len(names) < 30


def test_groups_span_the_stretches_of_a_long_recording(samples, monkeypatch):
    monkeypatch.setattr(clustering, "STRETCH_SEGMENTS", 40)
    analysis = GMM.analyze([samples] * 4)
    assert len(set(GMM.observe(analysis, {}).groups)) == 3
    assert sum(array.nbytes for array in analysis.arrays.values()) / analysis.duration * 3600 < 10e6


def test_runs_without_scipy_or_sklearn():
    code = (
        "import sys, numpy, spkplug_gmm; gmm = spkplug_gmm.GmmExtractor();"
        "gmm.observe(gmm.analyze([numpy.zeros(16000, 'f4')]), {});"
        "sys.exit('scipy' in sys.modules or 'sklearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_column_of_evidence_has_its_own_name(scene, cast):
    assert len(set(GMM.evidence_names)) == GMM.observe(scene, cast).evidence.shape[2]


@pytest.mark.parametrize("count", [2, 4])
def test_the_number_of_speakers_is_what_the_user_says(scene, count):
    assert len(label(attrs.evolve(scene, speakers=SpeakerCount(count, count)), {})) == count


def test_one_sure_score_does_not_make_up_for_a_doubtful_one():
    assert max(GMM.name_confidence(12, 1), GMM.name_confidence(2.5, 12)) < 0.9 < GMM.name_confidence(4, 2.5)


@pytest.mark.skipif(not BENCH.is_dir(), reason="needs the benchmark data")
@pytest.mark.parametrize("corpus", ["bbc", "sarawak", "friends"])
def test_on_real_audio_little_of_the_named_speech_is_someone_elses(corpus):
    cast, named, right = enrolled(BENCH / corpus / "voices"), 0, 0
    for path in (BENCH / corpus / "episodes").glob("*.opus"):
        turns = read(path.with_suffix(".rttm")).turns()
        for name, spans in label(GMM.analyze(Audio(path)), cast).items():
            if name in cast:
                named += covered(spans, np.array([turn[:2] for turn in turns])).sum()
                right += covered(spans, np.array([turn[:2] for turn in turns if turn[2] == name])).sum()
    assert right >= 0.94 * named
