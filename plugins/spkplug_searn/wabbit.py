"""Weighted logistic regression on Vowpal Wabbit, with the weights read out for numpy."""

import tempfile
from pathlib import Path

import numpy as np

from spkplug import Floats

PASSES = 40


def logistic_weights(features: Floats, importances: Floats, offsets: Floats, penalty: float) -> Floats:
    """The w that minimises `importances @ log(1 + exp(-offsets - features @ w)) + penalty / 2 * w @ w`."""
    from vowpalwabbit import Workspace

    used = np.flatnonzero(features.any(axis=0))
    weights = np.zeros(features.shape[1])
    if not len(used):
        return weights
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "examples")
        data.write_text(example_lines(features[:, used], importances, offsets), "ascii")
        settings = {
            "--data": data,
            "--cache_file": Path(folder, "cache"),
            "--loss_function": "logistic",
            "--l2": penalty,
            "--passes": PASSES,
            "--termination": 1e-4,
            "--bit_precision": max(len(used).bit_length(), 4),
        }
        flags = ["--bfgs", "--noconstant", "--holdout_off", "--quiet"]
        learner = Workspace(arg_list=[*flags, *(str(word) for pair in settings.items() for word in pair)])
        # A feature that is named by a number hashes to that number.
        weights[used] = [learner.get_weight(number) for number in range(len(used))]
        learner.finish()
    return weights


def example_lines(features: Floats, importances: Floats, offsets: Floats) -> str:
    """Vowpal Wabbit's text format. Every label is 1."""
    rows, columns = np.nonzero(features)
    numbers = np.empty(2 * len(rows), object)
    numbers[::2], numbers[1::2] = columns, features[rows, columns]
    counts = np.bincount(rows, minlength=len(features))
    heads = zip(importances.tolist(), offsets.tolist(), counts.tolist(), strict=True)
    pattern = "".join(
        f"1 {weight:.4g} {offset:.4g} |{' %d:%.4g' * count}\n" for weight, offset, count in heads
    )
    return pattern % tuple(numbers)
