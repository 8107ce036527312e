"""The extractor's fitted parameters: small models that turn a few features into calibrated log-odds."""

import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import attrs
import numpy as np

from spkplug import Floats, ModelError
from spkplug.arrays import unit

SHIPPED = Path(__file__).parent / "data" / "scorers.npz"
# These read an embedding's own coordinates, so they serve one embedding model. The others read cosines.
EMBEDDING_SPECIFIC = ("channel", "voiced", "female")
USUALLY_VOICED = 2.0


@attrs.frozen(eq=False)
class Scorers:
    """Each scorer's layers are [inputs + 1, outputs], with the biases in the last row.

    One layer is a logistic regression. `channel` is instead [directions, dimensions].
    """

    layers: dict[str, list[Floats]] = attrs.field(factory=dict)

    @classmethod
    def load(cls, path: Path, without: Sequence[str] = ()) -> "Scorers":
        layers: dict[str, list[Floats]] = {}
        try:
            with np.load(path) as stored:
                for key, layer in stored.items():
                    layers.setdefault(key.partition(".")[0], []).append(layer)
        except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise ModelError(
                f"{path}: not a file of scorers. The recipe train_neural.py makes one."
            ) from error
        return cls({name: each for name, each in layers.items() if name not in without})

    def log_odds(self, name: str, features: Floats) -> Floats:
        """[...], from `features` [..., inputs]."""
        for number, layer in enumerate(self.layers[name]):
            features = (np.maximum(features, 0) if number else features) @ layer[:-1] + layer[-1]
        return features[..., 0]

    def linear(self, name: str, features: Iterable[Floats]) -> Floats:
        """A logistic regression on one feature at a time, for features too large to stack."""
        *weights, bias = self.layers[name][0][:, 0]
        return np.asarray(sum(map(np.multiply, weights, features), bias))

    def voiced(self, embeddings: Floats) -> Floats:
        """The log-odds that an embedding is of a voice, and not of laughter, music or noise."""
        if "voiced" not in self.layers:
            return np.full(len(embeddings), USUALLY_VOICED, np.float32)
        return self.log_odds("voiced", embeddings)

    def compensated(self, embeddings: Floats) -> Floats:
        """Nuisance attribute projection: without the directions in which a telephone line moves them."""
        embeddings = embeddings.astype(np.float32)
        if "channel" not in self.layers or not len(embeddings):
            return embeddings
        (directions,) = self.layers["channel"]
        if directions.shape[1] != embeddings.shape[1]:
            raise ModelError("The scorers were fitted to another embedding model. Drop extractor.scorers.")
        return unit(embeddings - embeddings @ directions.T @ directions)


def stacked(features: Sequence[Floats]) -> Floats:
    return np.stack(np.broadcast_arrays(*features), axis=-1, dtype=np.float32)


def logit(probabilities: Floats) -> Floats:
    return np.asarray(np.log((probabilities + 0.005) / (1.005 - probabilities)))
