"""Corrections to the log odds of a name. Training on damaged copies leaves the model too unsure.

The offsets are those that best fit transcripts which were held out of training.
"""

import numpy as np

from spkplug import Floats
from spkplug_names.scene import Scene

LONG_TALK_TOKENS, FEW_SPEAKERS = 600, 4
# For someone who says little, and for someone who talks at length. Among many, the second needs none.
OFFSETS = 0.85, 1.0
# A gloss hides whether a person is only discussed, and only long talk has been measured in one.
GLOSS_OFFSETS = 0.0, 1.0
# No held-out recording was this short, so the offsets fade out below it.
MIN_TOKENS = 200


def talk_offsets(scene: Scene) -> Floats:
    """For each speaker."""
    tokens = np.bincount(scene.voices, scene.lengths)
    short, long = GLOSS_OFFSETS if scene.language else OFFSETS
    weight = min(1.0, float(tokens.sum()) / MIN_TOKENS)
    long *= len(scene.speakers) <= FEW_SPEAKERS
    return weight * np.where(tokens < LONG_TALK_TOKENS, short, long)
