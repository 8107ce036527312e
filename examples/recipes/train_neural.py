"""Calibrate the `neural` extractor, and train its SEARN models.

    python examples/recipes/train_neural.py MATERIAL EPISODES [--seed N]

MATERIAL and EPISODES are simulate.py's input and output. The outcome replaces
plugins/spkplug_neural/data/{calibration.json,boundaries.npz} and plugins/spkplug_searn/models/neural*.zip.
"""

import argparse
import csv
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from analysed_episodes import Analysed, analysed, variations
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

import spkplug
from spkplug import Floats
from spkplug_neural import NeuralExtractor, boundaries, scoring
from spkplug_neural.grouping import group_voices, totals
from spkplug_neural.segmentation import FRAME_SECONDS, frame_times
from spkplug_neural.segments import Segments, segments_of
from spkplug_searn import EasyFirst, LeftToRight
from spkplug_searn.labelers import MODELS

CASTS_FOR_AN_EPISODE = 3
FRAME_STRIDE = 3
Rows = tuple[Floats, Floats, Floats]


def rows(features: list[Floats], truth: Floats, weights: Floats) -> Rows:
    """Features, the share of each row that is positive, and weights, flattened."""
    *features, truth, weights = np.broadcast_arrays(*features, truth, weights)
    return np.stack(features, -1).reshape(-1, len(features)), truth.ravel(), weights.ravel()


def fitted(parts: list[Rows], balanced: bool = False, penalty: float = 0.05) -> list[float]:
    """Coefficients, then the constant. With `balanced` they give a likelihood ratio, not odds."""
    features, truth, weights = map(np.concatenate, zip(*parts, strict=True))
    positive, negative = weights * truth.clip(0, 1), weights * (1 - truth.clip(0, 1))
    model = LogisticRegression(C=1 / penalty, solver="newton-cholesky")
    model.fit(np.vstack([features] * 2), np.repeat([1, 0], len(truth)), np.r_[positive, negative])
    prior = np.log(positive.sum() / negative.sum()) * balanced
    return np.r_[model.coef_[0], model.intercept_ - prior].round(4).tolist()


def speech_rows(episode: Analysed, segments: Segments) -> Rows:
    """A second voice is only right where the reference has two."""
    voices = episode.shares(segments.spans).sum(axis=1)
    return rows(
        scoring.speech_features(segments), voices - (1 - segments.alone), np.diff(segments.spans)[:, 0]
    )


def voice_rows(episode: Analysed, segments: Segments) -> dict[str, list[Rows]]:
    speakers, shares = list(episode.reference.labels()), episode.shares(segments.spans)
    is_voice = np.array([[speaker == name for name in episode.voices] for speaker in speakers])
    voices = np.array([voice.vector for voice in episode.voices.values()])
    enrolled = np.array([voice.seconds for voice in episode.voices.values()])

    def match(vectors: Floats, seconds: Floats, speaker: Floats, weights: Floats) -> Rows:
        return rows(
            scoring.match_features(vectors @ voices.T, seconds, enrolled), is_voice[speaker], weights[:, None]
        )

    pure = (shares.max(axis=1) > 0.8) & (shares.sum(axis=1) < 1.2 * shares.max(axis=1))
    owner = shares.argmax(axis=1)
    owners, labels = np.unique(owner[pure], return_inverse=True)
    found = {
        "match": [
            match(segments.vectors[pure], segments.seconds[pure], owner[pure], np.full(pure.sum(), 0.1))
        ]
    }
    if pure.any():
        whole = spkplug.unit(totals(segments.weighted[pure], labels))
        found["match"].append(
            match(whole, totals(segments.seconds[pure], labels), owners, np.ones(len(owners)))
        )
    groups = group_voices(segments)
    spoken = np.zeros((len(groups.sums), len(speakers)))
    np.add.at(
        spoken, groups.choices[:, 0], (np.eye(len(speakers))[owner] * shares) * segments.seconds[:, None]
    )
    seconds = spoken.sum(axis=1, keepdims=True)
    features = scoring.group_features(groups, voices, enrolled)
    return found | {"group": [rows(features, spoken @ is_voice / seconds.clip(1e-6), np.sqrt(seconds))]}


def female_rows(episodes: list[Analysed], material: Path) -> list[Rows]:
    with (material / "voices.csv").open(encoding="utf-8", newline="") as table:
        female = {row["speaker"]: row["gender"] == "f" for row in csv.DictReader(table)}
    heard = defaultdict(list)
    for episode in episodes:
        for name, voice in episode.voices.items():
            heard[name].append(voice.vector)
    return [
        rows(list(np.transpose(vectors)), np.array(float(female[name])), np.array(1 / len(vectors)))
        for name, vectors in heard.items()
    ]


def calibrate(episodes: list[Analysed], varied: list[Analysed], material: Path) -> None:
    parts = defaultdict(list)
    for episode in varied:
        if len(segments := segments_of(episode.analysis)):
            parts["speech"].append(speech_rows(episode, segments))
            for name, found in voice_rows(episode, segments).items() if episode.voices else ():
                parts[name] += found
    calibration = {name: fitted(found, balanced=name == "match") for name, found in parts.items()}
    calibration["female"] = fitted(female_rows(episodes, material), balanced=True)
    lines = (f"{json.dumps(name)}: {json.dumps(values)}" for name, values in calibration.items())
    scoring.CALIBRATION.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    scoring.coefficients.cache_clear()


def train_boundaries(episodes: list[Analysed], extractor: NeuralExtractor, seed: int) -> None:
    """From segments that bear their true speakers, so that it learns edges and not who is who."""
    inputs, targets = [], []
    for episode in episodes:
        seen = extractor.observe(episode.analysis, episode.voices)
        truth = spkplug.example_from(seen, episode.reference).truth
        spans = {who: spkplug.merge_spans(seen.spans[truth == who]) for who in set(truth[truth < seen.other])}
        for who, frames, features in boundaries.frame_features(episode.analysis, spans):
            times = frame_times(np.column_stack([frames, frames + 1])[::FRAME_STRIDE])
            inputs.append(features[::FRAME_STRIDE])
            targets.append(spkplug.covered(times, episode.spans_of(seen.names[who])) > FRAME_SECONDS / 2)
    network = MLPClassifier(
        (32, 16), batch_size=1024, learning_rate_init=2e-3, tol=3e-4, n_iter_no_change=3, random_state=seed
    )
    network.fit(np.vstack(inputs), np.concatenate(targets))
    layers = {"weights": network.coefs_, "biases": network.intercepts_}
    np.savez(
        boundaries.WEIGHTS, **{f"{kind}{n}": each for kind in layers for n, each in enumerate(layers[kind])}
    )
    boundaries.layers.cache_clear()


def train_labelers(varied: list[Analysed], extractor: NeuralExtractor, seed: int) -> None:
    examples = [
        spkplug.example_from(extractor.observe(each.analysis, each.voices), each.reference) for each in varied
    ]
    registry = spkplug.default_registry()
    for cls, file in [(EasyFirst, "neural.zip"), (LeftToRight, "neural-left-to-right.zip")]:
        templates = tuple(registry.create(spkplug.HistoryTemplate, name) for name in cls.default_templates)
        spkplug.Model(cls(templates=templates).fit(examples, seed), extractor).save(MODELS / file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("material", type=Path)
    parser.add_argument("episodes", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    extractor = NeuralExtractor()
    episodes = analysed(arguments.episodes, extractor)
    varied = list(variations(episodes, CASTS_FOR_AN_EPISODE, np.random.default_rng(arguments.seed)))
    calibrate(episodes, varied, arguments.material)
    train_boundaries(episodes, extractor, arguments.seed)
    train_labelers(varied, extractor, arguments.seed)


if __name__ == "__main__":
    main()
