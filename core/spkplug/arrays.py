"""The array types and units in signatures, and small numerical functions that plugins share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 16000

Seconds = float
Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


def unit(vectors: Floats) -> Floats:
    """Scale along the last axis to length 1. A zero vector stays zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def sigmoid(log_odds: Floats | float) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * log_odds))


def softmax(scores: Floats) -> Floats:
    """Probabilities along the last axis."""
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return shares


def totals(values: Floats, labels: Ints, count: int = 0) -> Floats:
    """The rows of `values` added up by label, for the labels from 0 to the highest, and at least `count`."""
    order = np.argsort(labels, kind="stable")
    starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    sums = np.zeros((max(count, labels.max(initial=-1) + 1), *values.shape[1:]), values.dtype)
    sums[labels[order[starts]]] = np.add.reduceat(values[order], starts)
    return sums


def best_of_the_others(scores: Floats) -> Floats:
    """[rows, columns]: the highest score of a row outside each column; a score of zero always competes."""
    second, best = np.sort(np.pad(scores, [(0, 0), (1, 0)]), axis=1)[:, -2:].T
    return np.asarray(np.where(scores == best[:, None], second[:, None], best[:, None]))
