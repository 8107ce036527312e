"""Each stage and equation against a plain, slow statement of it."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import special, stats

from spkplug import SAMPLE_RATE
from spkplug.arrays import unit
from spkplug.testing import make_audio
from spkplug_gmm import features
from spkplug_gmm.calibration import who_probabilities
from spkplug_gmm.detection import near_voicing
from spkplug_gmm.hmm import viterbi
from spkplug_gmm.identification import RELEVANCE, mean_log_ratios
from spkplug_gmm.mixture import Mixture
from spkplug_gmm.models import Models, shipped
from spkplug_gmm.segmentation import PENALTY_WEIGHT, delta_bic, segment
from spkplug_gmm.vectors import Voices


def test_features_and_model_sizes_are_the_papers():
    table, _ = features.measure([make_audio(8)])
    assert len(table) == 2000 // 16
    assert features.detection_features(table, 0, 9).shape == (9, 1 + 14 + 14)
    assert features.segmentation_features(table, 0, 9).shape == (9, 1 + 12)
    assert features.identification_features(table, 0, 9).shape == (9, 2 + 3 * 11)
    models = shipped()
    assert models.detector.speech.means.shape == models.detector.non_speech.means.shape == (64, 29)
    assert models.identifier.background.means.shape == (64, 35)
    assert models.resegmenter.speech.means.shape == models.resegmenter.non_speech.means.shape == (256, 13)
    assert len(models.genders.male.weights) == len(models.genders.female.weights) == 192


def test_features_do_not_depend_on_where_a_block_starts():
    table, _ = features.measure([make_audio(8)])
    for view in features.detection_features, features.identification_features:
        assert np.array_equal(view(table, 0, 100)[40:], view(table, 40, 100))


@pytest.mark.parametrize("hertz", [85, 130, 220, 340])
def test_pitch(hertz):
    times = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    table, _ = features.measure([0.1 * sum(np.sin(2 * np.pi * hertz * k * times) / k for k in range(1, 12))])
    octaves = np.median(table[:, features.PITCH]) * features.STEPS[features.PITCH]
    assert features.MIDDLE_HZ * 2**octaves == pytest.approx(hertz, rel=0.03)
    assert near_voicing(table).all()


def test_rumble_is_not_voiced():
    rumble = np.convolve(np.random.default_rng(0).normal(0, 0.01, 10 * SAMPLE_RATE), np.hanning(60))
    assert near_voicing(features.measure([rumble])[0]).mean() < 0.05


def test_mixture_likelihood_and_adaptation():
    rng = np.random.default_rng(0)
    mixture = Mixture(np.array([0.3, 0.7]), np.array([[-9.0, 0], [9, 0]]), np.array([[1.0, 2], [0.5, 3]]))
    frames = rng.normal([10, 1], 1, (48, 2))
    densities = stats.norm.logpdf(frames[:, None], mixture.means, np.sqrt(mixture.variances)).sum(axis=2)
    expected = special.logsumexp(densities, b=mixture.weights, axis=1)
    assert np.allclose(mixture.log_likelihood(frames), expected, atol=1e-3)
    adapted = mixture.adapted(mixture.statistics(frames), relevance=16)
    assert np.allclose(adapted.means, [[-9, 0], 0.75 * frames.mean(axis=0) + 0.25 * mixture.means[1]])


def test_viterbi_finds_the_best_path_across_its_stretches():
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 1.5, (2000, 3)) + np.eye(3)[rng.integers(3, size=40).repeat(50)]
    best = scores[0]
    for row in scores[1:]:
        best = row + np.maximum(best, best.max() - 8)
    path = viterbi(scores, 8)
    assert scores[np.arange(2000), path].sum() - 8 * np.count_nonzero(np.diff(path)) == pytest.approx(
        best.max()
    )


def test_delta_bic():
    rng = np.random.default_rng(0)
    left, right = rng.normal(0, 3, (80, 4)), rng.normal(2, 5, (60, 4))

    def cost(frames):
        return len(frames) / 2 * np.linalg.slogdet(np.cov(frames.T, bias=True))[1]

    expected = cost(np.vstack([left, right])) - cost(left) - cost(right) - PENALTY_WEIGHT * 7 * np.log(140)
    rows = [np.column_stack([np.ones(len(side)), side]) for side in (left, right)]
    assert delta_bic(*(side.T @ side for side in rows)) == pytest.approx(expected, abs=0.05)


def test_segments_tile_unbroken_speech_and_end_at_changes():
    rng = np.random.default_rng(0)
    changes = np.cumsum(rng.integers(100, 300, 60))
    voices = np.searchsorted(changes, np.arange(changes[-1]), side="right") % 2
    table = rng.normal(80 * voices[:, None], 5, (len(voices), len(features.STEPS))).astype(np.int8)
    bounds = segment(table, np.ones(len(table), bool))
    assert (bounds[0, 0], bounds[-1, 1]) == (0, len(table))
    assert all(first[1] == second[0] for first, second in pairwise(bounds))
    assert np.diff(bounds).min() * features.FRAME_SECONDS >= 0.5
    assert (np.abs(changes[:, None] - bounds[:, 1]).min(axis=1) <= 8).mean() > 0.9
    # A cell that holds both voices may end up in a short segment of its own.
    assert len(bounds) < 2 * len(changes)


def test_ratio_from_statistics_is_the_ratio_over_frames_and_ignores_the_microphone():
    rng = np.random.default_rng(0)
    background = Mixture(np.array([0.5, 0.5]), np.array([[-20.0, 0], [20, 0]]), np.ones((2, 2)))
    shift = np.array([[1, -0.5], [-1, 0.5]])

    def speak(count):
        noise = rng.normal(size=(count, 2, 2))
        return (background.means + shift + noise - noise.mean(axis=0)).reshape(-1, 2)

    def statistics(frames):
        return background.statistics(frames)[None, :, :3]

    clip, spoken = speak(48), speak(30)
    model = Mixture(
        background.weights, background.means + shift * 48 / (48 + RELEVANCE), background.variances
    )
    expected = (model.log_likelihood(spoken) - background.log_likelihood(spoken)).mean()
    for microphone in 0, 3:
        ratio = mean_log_ratios(background, statistics(spoken + microphone), statistics(clip))
        assert ratio[0, 0] == pytest.approx(expected, abs=1e-3)


def test_voice_space_ratio_is_that_of_two_gaussians():
    space = shipped().space
    vectors = unit(np.random.default_rng(0).normal(size=(2, len(space.person))))
    seconds = np.array([2.0, 11.0])
    points, spread = space.points(vectors, seconds)
    together = sum(
        stats.multivariate_normal.logpdf(pair, cov=[[first, shared], [shared, second]])
        for pair, first, second, shared in zip(points.T, *spread, space.person, strict=True)
    )
    expected = together - stats.norm.logpdf(points, scale=np.sqrt(spread)).sum()
    ratios = space.ratios(Voices(vectors, seconds), Voices(vectors, seconds))
    assert [ratios[0, 1], ratios[1, 0]] == pytest.approx([expected, expected], abs=1e-2)


@pytest.mark.parametrize("size", [1, 5, 200])
def test_a_stranger_is_as_likely_in_any_cast(size):
    assert who_probabilities(np.zeros((1, size)), size)[0, -1] == pytest.approx(0.3)


def test_models_survive_saving(tmp_path):
    shipped().save(tmp_path / "models.npz")
    loaded = Models.load(tmp_path / "models.npz")
    assert np.array_equal(loaded.space.projection, shipped().space.projection)
    assert np.array_equal(loaded.calibration.speaker.scores, shipped().calibration.speaker.scores)
