"""Stage 1: speech detection by a 2-state HMM."""

import attrs
import numpy as np

from spkplug import Array, Floats, Ints
from spkplug_gmm.features import ENERGY, PITCH, SILENT_ENERGY, STEPS, VOICING, blocks, detection_features
from spkplug_gmm.hmm import viterbi
from spkplug_gmm.mixture import Mixture

# One odd frame must not outweigh its neighbours.
LARGEST_RATIO = 6.0
RATIO_STEP = np.float32(1 / 16)
SWITCH_PENALTY = 14.0
# Leans to speech: a labeler can reject a segment, but cannot find one that was never offered.
SPEECH_BIAS = -0.3
# In octaves a frame, and as the autocorrelation's peak. Noise seldom passes both.
LARGEST_PITCH_STEP, LEAST_VOICING = 0.09, 0.33
VOWEL_FRAMES = 8


@attrs.frozen(eq=False)
class Detector:
    """The two states, of 64 Gaussians each."""

    non_speech: Mixture
    speech: Mixture

    def ratios(self, table: Array) -> Array:
        """[frames]: the log-likelihood ratio of speech, as int8 in steps of `RATIO_STEP`."""
        ratios = np.zeros(len(table), np.int8)
        for start, stop in blocks(len(table)):
            features = detection_features(table, start, stop)
            ratio = self.speech.log_likelihood(features) - self.non_speech.log_likelihood(features)
            # The features know no level, so they could find a voice in the noise of rounding.
            ratio[table[start:stop, ENERGY] * STEPS[ENERGY] < SILENT_ENERGY] = -LARGEST_RATIO
            ratios[start:stop] = np.rint(ratio.clip(-LARGEST_RATIO, LARGEST_RATIO) / RATIO_STEP)
        return ratios


def speech_frames(ratios: Array) -> Array:
    """[frames]: whether the best path is in the speech state."""
    scores = np.zeros((len(ratios), 2), np.float32)
    scores[:, 1] = ratios * RATIO_STEP + SPEECH_BIAS
    return np.asarray(viterbi(scores, SWITCH_PENALTY) == 1)


def steady_pitch(table: Array) -> Array:
    """[frames]: whether the frame is periodic, at a pitch that goes on before and after it."""
    pitch = table[:, PITCH].astype(np.int16)
    smooth = np.abs(np.diff(pitch, prepend=-1000, append=-1000)) * STEPS[PITCH] < LARGEST_PITCH_STEP
    return np.asarray(smooth[:-1] & smooth[1:] & (table[:, VOICING] * STEPS[VOICING] > LEAST_VOICING))


def near_voicing(table: Array) -> Array:
    """[frames]: whether a vowel is close. Only such frames describe a voice; breath and knocks do not."""
    steady = np.pad(steady_pitch(table), VOWEL_FRAMES + 1)
    vowels = np.cumsum(steady[:-1] & steady[1:], dtype=np.int32)
    return np.asarray(vowels[2 * VOWEL_FRAMES + 1 :] > vowels[: len(table)])


def span_means(values: Array, bounds: Ints) -> Floats:
    """The mean of `values` [frames] in each of `bounds` [spans, 2]; 0 in an empty one."""
    totals = np.r_[0, np.cumsum(values, dtype=float)][bounds]
    return np.asarray(np.diff(totals)[:, 0] / np.maximum(np.diff(bounds)[:, 0], 1))
