"""Section 4: the weights of equation 2 that are most probable under a Gaussian prior."""

from collections import Counter
from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from spkplug import Array, Floats, Ints
from spkplug_names.network import normalised


@attrs.frozen
class Choices:
    """One recording's pairs of a speaker and a name, with each pair's feature values."""

    speaker: Ints
    features: Sequence[Mapping[str, float]]
    right: Array


def fit_weights(
    examples: Sequence[Choices], variance: float, min_count: int, none: float
) -> dict[str, float]:
    """`none` is the score of the candidate "no name": 0, or minus infinity where there is no such candidate.

    L-BFGS stands in for the paper's iterative scaling, and reaches the same optimum.
    """
    from scipy.optimize import minimize
    from scipy.sparse import csr_array

    rows = [features for example in examples for features in example.features]
    counts = Counter(feature for features in rows for feature in features)
    columns = {
        feature: at for at, feature in enumerate(f for f, count in counts.items() if count >= min_count)
    }
    cells = [
        (at, columns[f], value) for at, row in enumerate(rows) for f, value in row.items() if f in columns
    ]
    if not cells:
        return {}
    row, column, value = zip(*cells, strict=True)
    matrix = csr_array((value, (row, column)), (len(rows), len(columns)), float)
    firsts = np.cumsum([0, *(example.speaker.max(initial=0) + 1 for example in examples)])
    speaker = np.concatenate(
        [example.speaker + first for example, first in zip(examples, firsts, strict=False)]
    )
    right, speakers = np.concatenate([example.right for example in examples]), int(firsts[-1])
    answerable = np.bincount(speaker, right, speakers) > 0
    counted = answerable | np.isfinite(none)

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = matrix @ weights
        chosen, nameless = normalised(scores, speaker, speakers, none)
        wanted, _ = normalised(np.where(right, scores, -np.inf), speaker, speakers, -np.inf)
        truth = np.where(answerable, np.bincount(speaker, chosen * right, speakers), nameless)[counted]
        value = -np.log(truth + 1e-300).sum() + weights @ weights / (2 * variance)
        return value, matrix.T @ ((chosen - wanted) * counted[speaker]) + weights / variance

    best = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B").x
    return {feature: round(weight, 4) for feature, weight in zip(columns, best.tolist(), strict=True)}
