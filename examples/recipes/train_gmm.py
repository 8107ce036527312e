"""Train the gmm extractor's background models and calibration, and the SEARN models that go with them.

    python examples/recipes/train_gmm.py MATERIAL OUT [--real CORPUS ...] [--seed N]

MATERIAL is what simulate.py takes, with voices.csv, whose columns include speaker and gender (f or m).
A CORPUS has episodes/, with an RTTM file beside each recording, and voices/<speaker>/ with clips from other
recordings. It joins the simulated episodes that fit the calibration and SEARN.
OUT gets background.npz, which ships in plugins/spkplug_gmm/, and gmm.zip and gmm-left-to-right.zip, which
ship in plugins/spkplug_searn/models/.
"""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from pathlib import Path

import attrs
import numpy as np
from scipy import linalg

import gmm_data
from gmm_calibrate import Analysed, Draft, analysed, fit_calibration, fit_variances
from gmm_data import Measured, Session
from gmm_fitting import discriminate, fit_mixture
from simulate import Simulator
from simulate_acoustics import Generator
from spkplug import Example, Floats, HistoryTemplate, Model, Result, Segment, Speaker, default_registry
from spkplug_gmm import GmmExtractor, Models
from spkplug_gmm.detection import Detector
from spkplug_gmm.features import detection_features, timbre_features
from spkplug_gmm.identification import SPECTRAL, TABLE_1, Identifier, frame_columns
from spkplug_gmm.resegmentation import Resegmenter, levelled
from spkplug_gmm.timbre import GenderModels
from spkplug_gmm.vectors import VoiceSpace, supervectors
from spkplug_lab.references import example_from
from spkplug_searn import EasyFirst, LeftToRight

CASTS = 3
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
    episodes = [each for each in episodes if each.turns]
    features = np.vstack([levelled(each.table, each.speech) for each in episodes])
    speech = np.concatenate([each.speech for each in episodes])
    return Resegmenter(fit_mixture(features[~speech], 256, rng), fit_mixture(features[speech], 256, rng))


def train_genders(sessions: Sequence[Session], women: Mapping[str, bool], rng: Generator) -> GenderModels:
    def frames_of(female: bool) -> Floats:
        chosen = (each for each in sessions if each.speed == 1 and women[each.speaker] == female)
        return np.vstack([timbre_features(each.table, 0, len(each.table))[each.voice] for each in chosen])

    return GenderModels(fit_mixture(frames_of(False), 192, rng), fit_mixture(frames_of(True), 192, rng))


def train_identifier(sessions: Sequence[Session], rng: Generator) -> tuple[Identifier, VoiceSpace]:
    columns = np.vstack([frame_columns(each.table, 0, len(each.table))[each.voice][::8] for each in sessions])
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
            each.table, each.voice, np.column_stack([edges[:-1], edges[1:]])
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


def backgrounds(
    episodes: Sequence[Measured], sessions: Sequence[Session], women: Mapping[str, bool], rng: Generator
) -> Models:
    """All but the calibration."""
    rngs = rng.spawn(4)
    identifier, space = train_identifier(sessions, rngs[0])
    detector, resegmenter = train_detector(episodes, rngs[1]), train_resegmenter(episodes, rngs[2])
    return Models(detector, identifier, resegmenter, space, train_genders(sessions, women, rngs[3]), None)


def calibrated(
    models: Models, held_out: Sequence[Measured], women: Mapping[str, bool]
) -> tuple[Models, list[Analysed]]:
    episodes = [analysed(Draft(draft=models), episode) for episode in held_out]
    return attrs.evolve(models, calibration=fit_calibration(Draft(draft=models), episodes, women)), episodes


def with_variances(models: Models, held_out: Sequence[Measured]) -> Models:
    episodes = [analysed(Draft(draft=models), episode) for episode in held_out]
    for _ in range(2):  # The variances set the vectors' lengths, from which they are estimated.
        models = attrs.evolve(models, space=fit_variances(models.space, episodes))
    return models


def examples(extractor: GmmExtractor, episodes: Sequence[Analysed], rng: Generator) -> Iterator[Example]:
    """Each episode under several casts: all or some of those who speak, and none or many who do not."""
    for each in [*episodes] * CASTS:
        talk = each.recording.seconds @ each.truth[:, : len(each.cast)]
        # Those who speak most are enrolled most often.
        chance = rng.choice([0.3, 0.7, 1.0, 3.0]) * (talk / talk.max(initial=1e-6)) ** 0.4
        chance[talk == 0] = rng.choice([0, 0, 0.3, 1])
        cast = dict(compress(each.cast.items(), rng.random(len(talk)) < chance))
        turns = each.episode.turns
        people = tuple(Speaker(name, name) for name in dict.fromkeys(turn[2] for turn in turns))
        reference = Result("episode", tuple(Segment(*turn) for turn in turns), people)
        yield example_from(extractor.observe(each.analysis, cast), reference)


def train_labelers(training: Sequence[Example], folder: Path, seed: int) -> None:
    for kind, file in (EasyFirst, "gmm.zip"), (LeftToRight, "gmm-left-to-right.zip"):
        templates = tuple(default_registry().create(HistoryTemplate, name) for name in kind.default_templates)
        labeler = kind(templates=templates, iterations=3, beta_step=0.5).fit(training, seed)
        # The shipped model keeps the default options, which `spkplug train` goes on from.
        Model(kind(templates=templates, weights=labeler.weights), GmmExtractor()).save(folder / file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("material", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--real", type=Path, nargs="+", default=[], metavar="CORPUS")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    seed, women = arguments.seed, gmm_data.genders(arguments.material)
    real = [episode for corpus in arguments.real for episode in gmm_data.real_episodes(corpus)]
    rngs = np.random.default_rng(seed).spawn(4)
    training, held_out = gmm_data.split(Simulator(arguments.material))
    sessions = list(gmm_data.sessions(training, rngs[0]))
    models = backgrounds(gmm_data.training_episodes(training, seed), sessions, women, rngs[1])
    simulated = gmm_data.held_out_episodes(held_out, seed)
    # A domain shift is shared by an episode and its clips, so it would be counted as the person's variance.
    models = with_variances(models, simulated)
    models, episodes = calibrated(models, [*gmm_data.domain_shifted(simulated, rngs[2]), *real], women)
    models.save(arguments.out / "background.npz")
    train_labelers(list(examples(Draft(draft=models), episodes, rngs[3])), arguments.out, seed)


if __name__ == "__main__":
    main()
