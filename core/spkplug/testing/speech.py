"""A sentence for recognisers: a line of the demo, in Piper's synthetic voice `en_GB-cori-high`."""

import wave
from pathlib import Path

import numpy as np

from spkplug.arrays import Floats

SENTENCE = "They kept overshooting the flowers and bumping into the roof."


def make_speech() -> Floats:
    """Three seconds at `SAMPLE_RATE` that say `SENTENCE`."""
    with wave.open(str(Path(__file__).with_suffix(".wav"))) as file:
        return np.asarray(np.frombuffer(file.readframes(file.getnframes()), "<i2") / 2**15, np.float32)
