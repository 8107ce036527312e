"""The linear policy of equations 3 and 4: a score for each segment and candidate."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from spkplug import Floats, HistoryTemplate, Ints, Labeling, ModelError, Observations, PluginError
from spkplug.contracts import blaming

EVIDENCE = "evidence"


def block_of(template: HistoryTemplate) -> str:
    return f"template.{template.name}"


@attrs.frozen
class Policy:
    """`weights` has a block for the evidence and one for each template; a missing block scores zero.

    A block is [features], shared by all candidates, or [candidates, features] for a `per_label` template.
    """

    templates: Sequence[HistoryTemplate]
    weights: Mapping[str, Any]

    def score(self, block: str, features: Floats) -> Floats:
        """[positions, candidates], or [positions, 1] of zeros for a block with no weights yet."""
        weights = self.weights.get(block)
        if weights is None:
            return np.zeros((len(features), 1))
        if weights.shape[-1] != features.shape[-1]:
            raise ModelError(
                f"The model has {weights.shape[-1]} weights for {block}, which gives {features.shape[-1]} "
                "features. It was trained with another extractor or other options; train it again."
            )
        if weights.ndim == 1:
            return np.asarray(features @ weights)
        if features.shape[1] == 1:
            return np.asarray(features[:, 0] @ weights.T)
        return np.asarray(np.einsum("pcf,cf->pc", features, weights))


def history_features(
    template: HistoryTemplate, observations: Observations, history: Labeling, positions: Ints
) -> Floats:
    """The template's features, checked for their shape."""
    with blaming(template):
        features = np.asarray(template.features(observations, history, positions))
    rows = (observations.candidates, 1) if template.per_label else (observations.candidates,)
    if features.ndim != 3 or len(features) != len(positions) or features.shape[1] not in rows:
        raise PluginError(
            f"The template {template.name} returned the shape {features.shape}. Expected "
            f"[positions, candidates, features]: ({len(positions)}, {observations.candidates}, any)."
        )
    return features
