"""The three kinds of model that the `neural` extractor's scorers are. Each fit gives a list of layers."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from spkplug import Floats

Rows = tuple[Floats, Floats, Floats]


def rows(features: Floats, truth: Floats, weights: Floats | float) -> Rows:
    """Features, the share of each row that is positive, and weights, flattened."""
    truth, weights = (np.broadcast_to(each, features.shape[:-1]).ravel() for each in (truth, weights))
    return features.reshape(-1, features.shape[-1]), truth.astype(float), weights


def classifier(
    parts: Iterable[Rows],
    hidden: tuple[int, ...] = (),
    balanced: bool = False,
    penalty: float = 0.05,
    seed: int = 0,
) -> list[Floats]:
    """A logistic regression, or a perceptron. With `balanced` it gives a likelihood ratio, not odds."""
    features, truth, weights = map(np.concatenate, zip(*parts, strict=True))
    positive, negative = weights * truth.clip(0, 1), weights * (1 - truth.clip(0, 1))
    used = np.flatnonzero(both := np.r_[positive, negative])
    data = features[used % len(truth)], used < len(truth), both[used]
    if hidden:
        settings = {"batch_size": 512, "learning_rate_init": 2e-3, "tol": 2e-4, "n_iter_no_change": 4}
        model = MLPClassifier(hidden, alpha=penalty, random_state=seed, **settings).fit(*data)
        layers = [np.vstack(layer) for layer in zip(model.coefs_, model.intercepts_, strict=True)]
    else:
        model = LogisticRegression(C=1 / penalty, solver="newton-cholesky").fit(*data)
        layers = [np.vstack([model.coef_.T, model.intercept_])]
    layers[-1][-1] -= balanced * np.log(positive.sum() / negative.sum())
    return [layer.astype(np.float32) for layer in layers]


def chooser(parts: Iterable[Rows]) -> list[Floats]:
    """A softmax. A part has features [cases, options, features], the right options, and weights."""
    parts = list(parts)
    features = np.vstack([each.reshape(-1, each.shape[2]) for each, _, _ in parts]).astype(float)
    right = np.concatenate([truth.ravel() for _, truth, _ in parts])
    weights = np.concatenate([each for *_, each in parts])
    options = np.concatenate([np.full(len(truth), truth.shape[1]) for _, truth, _ in parts])
    case = np.repeat(np.arange(len(options)), options)

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        scores = features @ coefficients
        odds = np.exp(scores - np.maximum.reduceat(scores, np.cumsum(options) - options)[case]) + 1e-30
        total, good = np.bincount(case, odds), np.bincount(case, odds * right)
        slope = weights[case] * odds * (1 / total[case] - right / good[case])
        return weights @ np.log(total / good), slope @ features

    found = minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
    return [np.append(found, 0).astype(np.float32)[:, None]]
