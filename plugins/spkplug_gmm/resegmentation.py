"""Stage 4: move the boundaries with an HMM that has a state for each speaker and one for non-speech."""

import attrs
import numpy as np

from spkplug import Array, Floats, Ints
from spkplug.spans import merge_spans, true_runs
from spkplug_gmm.detection import RATIO_STEP
from spkplug_gmm.features import FRAME_SECONDS, blocks, pieces, segmentation_features
from spkplug_gmm.hmm import viterbi
from spkplug_gmm.mixture import Mixture

NON_SPEECH = -1
# States adapt anew to each stretch of about 9 minutes, which follows rooms and bounds the memory.
STRETCH_FRAMES = 1 << 15
RELEVANCE = 48.0
# A speaker may grow this far beyond their segments.
REACH_FRAMES = 48
SWITCH_PENALTY = 15.0
# Neighbouring frames say nearly the same, so the states' scores count for less than they claim.
ACOUSTIC_WEIGHT = 0.5
DETECTOR_WEIGHT = 0.5
# The labeler had more evidence than these 13 features, so its choice gets this bonus in each frame.
LABEL_BONUS = 0.2
LONGEST_PAUSE = 0.4


def levelled(table: Array, speech: Array) -> Floats:
    """Energy and 12 MFCC, less their mean over `speech`, so that one background fits any channel."""
    features = segmentation_features(table, 0, len(table))
    return np.asarray(features - features[speech].mean(axis=0))


@attrs.frozen(eq=False)
class Resegmenter:
    """Backgrounds of 256 Gaussians, from which each state is adapted."""

    non_speech: Mixture
    speech: Mixture

    def turns(self, table: Array, ratios: Array, bounds: Ints, speakers: Ints) -> dict[int, Floats]:
        """Each speaker's spans in seconds, given a speaker for each of `bounds` and the detector's ratios."""
        labels = np.full(len(table), NON_SPEECH, np.int32)
        for (start, stop), speaker in zip(bounds.tolist(), speakers.tolist(), strict=True):
            labels[start:stop] = speaker
        found: dict[int, list[Ints]] = {}
        stretches = len(table) // STRETCH_FRAMES + 1
        for start, stop in blocks(len(table), len(table) // stretches + 1):
            decoded = self._decode(table[start:stop], ratios[start:stop], labels[start:stop])
            for speaker in np.unique(decoded[decoded != NON_SPEECH]).tolist():
                found.setdefault(speaker, []).append(start + true_runs(decoded == speaker))
        return {
            who: merge_spans(np.vstack(runs) * FRAME_SECONDS, LONGEST_PAUSE) for who, runs in found.items()
        }

    def _decode(self, table: Array, ratios: Array, labels: Ints) -> Ints:
        speaking = labels != NON_SPEECH
        if not speaking.any():
            return labels
        features = levelled(table, speaking)
        states = np.union1d(labels, NON_SPEECH)
        scores = np.full((len(labels), len(states)), -np.inf, np.float32)
        for column, state in enumerate(states):
            own = labels == state
            model = _adapted(self.non_speech if state == NON_SPEECH else self.speech, features[own])
            runs = true_runs(np.ones_like(own) if state == NON_SPEECH else own)
            near = merge_spans(np.add(runs, [-REACH_FRAMES, REACH_FRAMES]).clip(0, len(own)))
            for start, stop in pieces(near.astype(int), 1024):
                scores[start:stop, column] = ACOUSTIC_WEIGHT * model.log_likelihood(features[start:stop])
            scores[own, column] += LABEL_BONUS
        scores[:, 0] -= DETECTOR_WEIGHT * RATIO_STEP * ratios
        return np.asarray(states[viterbi(scores, SWITCH_PENALTY)])


def _adapted(background: Mixture, features: Floats) -> Mixture:
    statistics = np.zeros_like(background.coefficients)
    for start, stop in blocks(len(features), 1024):
        statistics += background.statistics(features[start:stop])
    return background.adapted(statistics, RELEVANCE)
