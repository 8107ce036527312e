"""pystruct's three compiled functions, in numpy."""

import numpy as np

from spkplug import Floats, Ints


def viterbi(unaries: Floats, pairwise: Floats) -> Ints:
    """The best path through `unaries` [nodes, states] and `pairwise` [nodes - 1, from, to]."""
    best = unaries.copy()
    arriving = pairwise.copy()
    for step, before, here in zip(arriving, best[:-1, :, None], best[1:], strict=True):
        step += before
        here += np.maximum.reduce(step)
    path = [int(best[-1].argmax())]
    for sources in reversed(arriving.argmax(axis=1).tolist()):
        path.append(sources[path[-1]])
    return np.array(path[::-1])


def loss_augment_unaries(unaries: Floats, truth: Ints, class_weight: Floats) -> None:
    unaries += class_weight[truth, None] * (np.arange(unaries.shape[1]) != truth[:, None])


def crammer_singer_joint_feature(features: Floats, labels: Ints, out: Floats) -> None:
    np.add.at(out, labels, features)
