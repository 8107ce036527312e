"""Fit the gmm extractor's variances and calibration, on episodes of held-out speakers."""

from collections.abc import Iterator, Mapping, Sequence

import attrs
import numpy as np
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from gmm_data import Measured
from spkplug import Analysis, Array, Floats, Voiceprint
from spkplug.spans import covered
from spkplug_gmm import GmmExtractor, Models
from spkplug_gmm.calibration import Calibration, Isotonic
from spkplug_gmm.clustering import cluster_voices
from spkplug_gmm.evidence import speech_scores, together_terms
from spkplug_gmm.features import FRAME_SECONDS
from spkplug_gmm.scoring import Recording, score, statistics_of
from spkplug_gmm.vectors import VoiceSpace, effective_seconds

# No score alone is surer than this.
SUREST = 0.998
# A comparison weighs as much as the seconds that hang on it, up to this.
LONGEST_TRIAL = 30.0


@attrs.frozen(kw_only=True, slots=False)
class Draft(GmmExtractor):
    """The extractor with models that are not yet shipped."""

    draft: Models

    @property
    def models(self) -> Models:
        return self.draft


@attrs.frozen
class Analysed:
    """An episode with its analysis, the voiceprints of its clips (`cast`), and those of its speakers.

    `truth` [segments, people] is the share of each segment that each person speaks, with the cast first.
    """

    analysis: Analysis
    cast: dict[str, Voiceprint]
    spoken: dict[str, Voiceprint]
    truth: Floats
    episode: Measured

    @property
    def recording(self) -> Recording:
        return Recording.of(self.analysis)


def analysed(extractor: GmmExtractor, episode: Measured) -> Analysed:
    def analysis_of(table: Array) -> Analysis:
        return Analysis(len(table) * FRAME_SECONDS, extractor.arrays_from(table))

    analysis = analysis_of(episode.table)
    voices = {name: extractor.voiceprint(analysis_of(clip)) for name, clip in episode.clips.items()}
    cast = {name: voice for name, voice in voices.items() if voice}
    people = list(dict.fromkeys([*cast, *(turn[2] for turn in episode.turns)]))
    spans = Recording.of(analysis).spans
    truth = np.array([covered(spans, episode.spans_of(name)) for name in people]).T / np.diff(spans)
    # Overlapped segments are left out of a person's voiceprint.
    alone = truth.sum(axis=1, keepdims=True) - truth < 0.3
    found = (extractor.voiceprint(analysis, spans[own]) for own in ((truth > 0.5) & alone).T)
    spoken = {name: voice for name, voice in zip(people, found, strict=True) if voice}
    return Analysed(analysis, cast, spoken, truth, episode)


def fit_variances(space: VoiceSpace, episodes: Sequence[Analysed]) -> VoiceSpace:
    """By moments: what a person shares across recordings, what within one, and what is left."""
    across, within, squares, noisiness = [], [], [], []
    for episode in episodes:
        recording = episode.recording
        points = space.points(recording.vectors, recording.seconds)[0]
        pure = (episode.truth > 0.8) & (episode.truth.sum(axis=1, keepdims=True) < 1.1)
        for voice, own in zip(
            episode.cast.values(), (pure & (recording.seconds[:, None] > 0.5)).T, strict=False
        ):
            if (count := own.sum()) >= 2:
                total, square = points[own].sum(axis=0), (points[own] ** 2).sum(axis=0)
                across.append(
                    space.points(voice.vector[None], np.array([voice.seconds]))[0][0] * total / count
                )
                within.append((total**2 - square) / (count * (count - 1)))
                squares.append(square / count)
                noisiness.append((1 / effective_seconds(recording.seconds[own])).mean())
    variance = np.mean(squares, axis=0)
    ranks = np.log1p(np.arange(len(variance)))

    def smooth_share(products: list[Floats]) -> Floats:
        return np.polyval(np.polyfit(ranks, np.mean(products, axis=0) / variance, 3), ranks).clip(0.01, 0.95)

    person = smooth_share(across)
    shared = np.maximum(smooth_share(within), 1.1 * person)
    parts = variance * np.array([person, shared - person, (1 - shared) / np.mean(noisiness)], np.float32)
    return attrs.evolve(space, person=parts[0], recording=parts[1], noise=parts[2])


def fit_calibration(
    extractor: GmmExtractor, episodes: Sequence[Analysed], women: Mapping[str, bool]
) -> Calibration:
    trials: dict[str, list[tuple[Floats, Floats, Floats]]] = {}
    for episode in episodes:
        for name, scores, truth, weights in _trials(extractor, episode, women):
            weights = np.broadcast_to(weights, truth.shape).ravel()
            flat = scores.reshape(truth.size, scores.shape[-1])
            trials.setdefault(name, []).append((flat, truth.ravel().clip(0, 1), weights))
    fitted = {}
    for name, parts in trials.items():
        scores, truth, weights = map(np.concatenate, zip(*parts, strict=True))
        # Each trial is a match and a mismatch in proportion; all but speech are weighed to even odds.
        weights = np.array([1 - truth, truth]) * weights
        if name != "speech":
            weights *= len(truth) / 2 / weights.sum(axis=1, keepdims=True)
        fit = _isotonic if name in ("speech", "speaker") else _logistic
        fitted[name] = fit(np.tile(scores, (2, 1)), np.repeat([0, 1], len(truth)), weights.ravel())
    return Calibration(**fitted)


def _trials(
    extractor: GmmExtractor, episode: Analysed, women: Mapping[str, bool]
) -> Iterator[tuple[str, Floats, Floats, Floats]]:
    """For each part of the calibration: scores [..., terms], how true each trial is, and its weight."""
    models, recording, cast = extractor.models, episode.recording, episode.cast
    speaking = episode.truth.sum(axis=1, keepdims=True)
    yield "speech", speech_scores(recording)[:, None, None], speaking, np.diff(recording.spans)
    if not (episode.spoken and cast):
        return
    scores = score(models, recording, list(cast.values()))
    truth = episode.truth / np.maximum(speaking, 1e-6)
    seconds = recording.seconds[:, None] * speaking.clip(0, 1)
    yield "speaker", scores.paper[..., None], truth[:, : len(cast)], seconds
    yield "segment", scores.segments, truth[:, : len(cast)], seconds
    clusters = cluster_voices(models.space, recording.segments, recording.clusters, recording.shares)
    owners = np.eye(truth.shape[1])[recording.cluster_means(truth).argmax(axis=1)]
    weights = np.sqrt(clusters.seconds)[:, None] * (recording.cluster_means(speaking) > 0.5)
    yield "cluster", scores.clusters, owners[:, : len(cast)], weights
    yield "together", together_terms(models, clusters), owners @ owners.T, np.triu(weights * weights.T, 1)
    voices = list(episode.spoken.values())
    same = np.equal.outer(list(episode.spoken), list(cast)).astype(float)
    is_woman = np.array([women.get(name, 0) for name in episode.spoken], float)
    talk = np.array([[min(voice.seconds, LONGEST_TRIAL)] for voice in voices])
    yield "comparison", extractor.comparison_terms(voices, list(cast.values())), same, talk
    female = models.genders.female_scores(statistics_of(models, voices)[1])
    yield (
        "gender",
        np.column_stack([female, np.ones(len(female))]),
        is_woman,
        np.isin(list(episode.spoken), list(women)),
    )


def _isotonic(scores: Floats, truth: Floats, weights: Floats) -> Isotonic:
    fit = IsotonicRegression(y_min=1 - SUREST, y_max=SUREST).fit(scores[:, 0], truth, weights)
    # One knot in the middle of each step, so that scores within a step keep their order.
    steps, step_of = np.unique(fit.y_thresholds_, return_inverse=True)
    return Isotonic(np.bincount(step_of, fit.X_thresholds_) / np.bincount(step_of), steps)


def _logistic(terms: Floats, truth: Floats, weights: Floats) -> Floats:
    fit = LogisticRegression(C=10, fit_intercept=False, solver="newton-cholesky")
    return fit.fit(terms, truth, weights).coef_[0]
