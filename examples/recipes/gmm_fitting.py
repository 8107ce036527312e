"""Fit Gaussian mixtures."""

import attrs
import numpy as np

from spkplug import Array, Floats
from spkplug.arrays import sigmoid
from spkplug_gmm.features import blocks
from spkplug_gmm.mixture import Mixture, powers


def fit_mixture(features: Floats, components: int, rng: np.random.Generator, rounds: int = 12) -> Mixture:
    """Expectation-maximisation from random frames; the early rounds see only a sample."""
    features = rng.permutation(features)
    spread = features.var(axis=0)
    mixture = Mixture(
        np.full(components, 1 / components), features[:components], np.tile(spread, (components, 1))
    )
    for count in [150 * components] * rounds + [1500 * components] * (rounds // 2):
        sample = features[:count]
        statistics = sum(mixture.statistics(sample[start:stop]) for start, stop in blocks(len(sample)))
        mixture = mixture.adapted(statistics, relevance=1.0)
        mixture = attrs.evolve(mixture, variances=np.maximum(mixture.variances, 0.03 * spread))
    return mixture


def discriminate(
    pair: tuple[Mixture, Mixture], features: Floats, second: Array, rng: np.random.Generator
) -> tuple[Mixture, Mixture]:
    """Move two mixtures so that their log-likelihood ratio predicts `second` [frames].

    This is maximum mutual information training, by Adam, on log weights, means and log variances.
    """
    steps, batch = 3000, 2048
    mixtures = list(pair)
    velocity, energy = np.zeros((2, 2, *pair[0].coefficients.shape))
    for step in range(1, steps + 1):
        chosen = rng.integers(len(features), size=batch)
        frames = features[chosen]
        shares, likelihoods = zip(*(mixture.align(frames) for mixture in mixtures), strict=True)
        error = (second[chosen] - sigmoid(likelihoods[1] - likelihoods[0])).astype(np.float32)
        weighted = powers(frames) * error[:, None]
        gradient = np.array([_gradient(mixtures[k], shares[k] @ weighted * (2 * k - 1)) for k in (0, 1)])
        velocity += 0.1 * (gradient - velocity)
        energy += max(0.01, 1 / step) * (gradient**2 - energy)
        moves = 0.02 * (1 - step / steps) * velocity / (np.sqrt(energy) + 1e-3)
        mixtures = [_moved(mixture, move) for mixture, move in zip(mixtures, moves, strict=True)]
    return mixtures[0], mixtures[1]


def _gradient(mixture: Mixture, statistics: Floats) -> Floats:
    counts = statistics[:, :1]
    sums, squares = np.hsplit(statistics[:, 1:], 2)
    means, variances = mixture.means, mixture.variances
    scatter = (squares - 2 * means * sums + counts * means**2) / variances
    by_weight = counts - mixture.weights[:, None] * counts.sum()
    return np.hstack([by_weight, (sums - counts * means) / np.sqrt(variances), (scatter - counts) / 2])


def _moved(mixture: Mixture, move: Floats) -> Mixture:
    weights = mixture.weights * np.exp(move[:, 0])
    shift, growth = np.hsplit(move[:, 1:], 2)
    means = mixture.means + shift * np.sqrt(mixture.variances)
    return Mixture(weights / weights.sum(), means, mixture.variances * np.exp(growth))
