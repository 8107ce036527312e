"""Subclass a shipped history template and compare it from Python, with nothing installed.

python examples/compare_template.py CORPUS VOICES [EXTRACTOR]
"""

import sys

import numpy as np

from spkplug import Floats, Ints, Labeling, Observations
from spkplug_lab import compare
from spkplug_templates import LastLabels


class SameAsLastLabels(LastLabels):
    """Whether each of the last K labels is this candidate: the paper's feature, without the names."""

    name = "same-as-last-labels"
    per_label = False

    def features(self, observations: Observations, history: Labeling, positions: Ints) -> Floats:
        one_hot = super().features(observations, history, positions)
        return np.swapaxes(one_hot.reshape(len(positions), self.k, observations.candidates), 1, 2)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    corpus, voices, *extractor = sys.argv[1:]
    compare(
        corpus,
        voices=voices,
        extractor=next(iter(extractor), None),
        labelers=["baseline", "searn-left-to-right"],
        templates=[SameAsLastLabels(k=3)],
    ).show()
