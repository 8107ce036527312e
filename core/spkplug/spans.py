"""Arithmetic on time spans, held as arrays [spans, 2] of start and end in seconds."""

import numpy as np

from spkplug.arrays import Array, Floats, Ints, Seconds


def merge_spans(spans: Floats, gap: Seconds = 0.0) -> Floats:
    """The union, sorted, with pauses of up to `gap` closed."""
    spans = np.asarray(spans, float).reshape(-1, 2)
    if not len(spans):
        return spans
    starts, ends = spans[np.argsort(spans[:, 0], kind="stable")].T
    ends = np.maximum.accumulate(ends)
    breaks = starts[1:] > ends[:-1] + gap + 1e-9
    return np.stack([starts[np.r_[True, breaks]], ends[np.r_[breaks, True]]], axis=1)


def covered(spans: Floats, by: Floats) -> Floats:
    """The seconds of each span that lie inside the union of `by`."""
    union = merge_spans(by)
    if not len(union):
        return np.zeros(len(spans))
    lengths = union[:, 1] - union[:, 0]
    totals = np.cumsum(lengths)
    so_far = np.interp(spans, union.ravel(), np.stack([totals - lengths, totals], axis=1).ravel())
    return np.asarray(so_far[:, 1] - so_far[:, 0])


def true_runs(mask: Array) -> Ints:
    """[runs, 2]: the first index of each run of true values, and the index after its last."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
