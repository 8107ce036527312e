"""The best path through an HMM in which every change of state costs the same."""

import numpy as np

from spkplug import Floats, Ints

# Paths that agree with the evidence meet within a second, so overlapping stretches are decoded side by side.
STRETCH_FRAMES, OVERLAP_FRAMES = 256, 96


def viterbi(scores: Floats, penalty: float) -> Ints:
    """The state of each frame, given log-likelihoods [frames, states]."""
    count = len(scores)
    if not count:
        return np.zeros(0, int)
    offsets = np.arange(-OVERLAP_FRAMES, STRETCH_FRAMES + OVERLAP_FRAMES)
    times = offsets[:, None] + np.arange(0, count, STRETCH_FRAMES)
    totals = scores.take(times, axis=0, mode="clip")
    totals[(times < 0) | (times >= count)] = 0
    for step in range(len(totals)):
        if step:
            totals[step] += np.maximum(totals[step - 1], -penalty)
        totals[step] -= totals[step].max(axis=1, keepdims=True)
    path = totals.argmax(axis=2)
    stretches = np.arange(times.shape[1])
    for step in range(len(totals) - 2, OVERLAP_FRAMES - 1, -1):
        later = path[step + 1]
        np.copyto(path[step], later, where=totals[step, stretches, later] >= -penalty)
    return np.asarray(path[OVERLAP_FRAMES:-OVERLAP_FRAMES].T.ravel()[:count])
