"""Train the gmm extractor's background models.

    python examples/recipes/train_gmm.py MATERIAL plugins/spkplug_gmm/background.npz

MATERIAL is what simulate.py takes, with voices.csv, whose columns include speaker and gender (f or m).
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import attrs
import numpy as np
from scipy import linalg

import gmm_data
from gmm_calibrate import Draft, fit_calibration, fit_variances, hear
from gmm_data import Measured, Session
from gmm_fitting import discriminate, fit_mixture
from simulate import Simulator
from simulate_acoustics import Generator
from spkplug import Floats
from spkplug_gmm import Models
from spkplug_gmm.detection import Detector
from spkplug_gmm.features import detection_features, timbre_features
from spkplug_gmm.identification import SPECTRAL, TABLE_1, Identifier, frame_columns
from spkplug_gmm.resegmentation import Resegmenter, levelled
from spkplug_gmm.timbre import GenderModels
from spkplug_gmm.vectors import VoiceSpace, supervectors

TRAINING_EPISODES, HELD_OUT_EPISODES = 80, 120
DIMENSIONS = 80
CHUNK_FRAMES = 125
# How far the components' part of the within-speaker covariance is drawn to its diagonal.
SHRINKAGE = 1.0


def train_detector(episodes: Sequence[Measured], rng: Generator) -> Detector:
    features = np.vstack([detection_features(each.table, 0, len(each.table)) for each in episodes])
    speech = np.concatenate([each.speech for each in episodes])
    states = fit_mixture(features[~speech], 64, rng), fit_mixture(features[speech], 64, rng)
    return Detector(*discriminate(states, features, speech, rng))


def train_resegmenter(episodes: Sequence[Measured], rng: Generator) -> Resegmenter:
    features = np.vstack([levelled(each.table, each.speech) for each in episodes])
    speech = np.concatenate([each.speech for each in episodes])
    return Resegmenter(fit_mixture(features[~speech], 256, rng), fit_mixture(features[speech], 256, rng))


def train_genders(sessions: Sequence[Session], women: set[str], rng: Generator) -> GenderModels:
    def frames_of(female: bool) -> Floats:
        chosen = (each for each in sessions if each.speed == 1 and (each.speaker in women) == female)
        return np.vstack([timbre_features(each.table, 0, len(each.table))[each.speech] for each in chosen])

    return GenderModels(fit_mixture(frames_of(False), 192, rng), fit_mixture(frames_of(True), 192, rng))


def train_identifier(sessions: Sequence[Session], rng: Generator) -> tuple[Identifier, VoiceSpace]:
    columns = np.vstack(
        [frame_columns(each.table, 0, len(each.table))[each.speech][::8] for each in sessions]
    )
    identifier = Identifier(fit_mixture(columns[:, TABLE_1], 64, rng))
    shares, _ = identifier.background.align(columns[:, TABLE_1])
    shares /= shares.sum(axis=1, keepdims=True)
    means = shares @ columns[:, SPECTRAL]
    variances = np.maximum(
        shares @ columns[:, SPECTRAL] ** 2 - means**2, 0.1 * columns[:, SPECTRAL].var(axis=0)
    )
    chunks, owners = [], []
    for each in sessions:
        edges = np.linspace(0, len(each.table), max(len(each.table) // CHUNK_FRAMES, 1) + 1).astype(int)
        (statistics,) = identifier.statistics(
            each.table, each.speech, np.column_stack([edges[:-1], edges[1:]])
        )
        chunks.append(supervectors(statistics, means, variances))
        owners += [f"{each.speaker} {each.speed}"] * len(statistics)
    projection, centre, between = _discriminants(np.vstack(chunks), np.array(owners), means.size)
    return identifier, VoiceSpace(
        means, variances, projection, centre, between, between / 4, np.ones(DIMENSIONS)
    )


def _discriminants(chunks: Floats, owners: np.ndarray, shrunk: int) -> tuple[Floats, Floats, Floats]:
    """Linear discriminant analysis: the projection, the projected mean, and the variance between people."""
    mean = chunks.mean(axis=0)
    people = []
    for owner in np.unique(owners):
        own = owners == owner
        centre = chunks[own].mean(axis=0)
        chunks[own] -= centre
        people.append((centre - mean) * np.sqrt(min(own.sum() / 16, 1), dtype=np.float32))
    within = chunks.T @ chunks / len(chunks)
    within[np.diag_indices_from(within)] *= 1 + np.where(np.arange(len(within)) < shrunk, SHRINKAGE, 0.02)
    root = linalg.cholesky(within, lower=True)
    whitened = linalg.solve_triangular(root, np.transpose(people), lower=True)
    directions, lengths, _ = linalg.svd(whitened, full_matrices=False)
    projection = linalg.solve_triangular(root.T, directions[:, :DIMENSIONS])
    return projection, mean @ projection, lengths[:DIMENSIONS] ** 2 / len(people)


def backgrounds(episodes: Sequence[Measured], sessions: Sequence[Session], women: set[str]) -> Models:
    """All but the calibration."""
    rngs = np.random.default_rng(0).spawn(4)
    identifier, space = train_identifier(sessions, rngs[0])
    detector, resegmenter = train_detector(episodes, rngs[1]), train_resegmenter(episodes, rngs[2])
    return Models(detector, identifier, resegmenter, space, train_genders(sessions, women, rngs[3]), None)


def calibrated(models: Models, held_out: Sequence[Measured], women: set[str]) -> Models:
    heard = [hear(Draft(draft=models), episode) for episode in held_out]
    for _ in range(2):  # The variances set the vectors' lengths, from which they are estimated.
        models = attrs.evolve(models, space=fit_variances(models.space, heard))
    draft = Draft(draft=models)
    heard = [hear(draft, episode) for episode in held_out]
    return attrs.evolve(models, calibration=fit_calibration(draft, heard, women))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("material", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    training, held_out = gmm_data.split(Simulator(arguments.material))
    women = gmm_data.women(arguments.material)
    sessions = list(gmm_data.sessions(training, gmm_data.SPEEDS, np.random.default_rng(0)))
    models = backgrounds(list(gmm_data.episodes(training, TRAINING_EPISODES, seed=1)), sessions, women)
    models = calibrated(models, list(gmm_data.episodes(held_out, HELD_OUT_EPISODES, seed=2)), women)
    models.save(arguments.out)


if __name__ == "__main__":
    main()
