"""Stage 2: cut speech where the voice changes, by the Bayesian information criterion."""

from itertools import pairwise

import numpy as np

from spkplug import Array, Floats, Ints
from spkplug.spans import true_runs
from spkplug_gmm.features import segmentation_features

# Changes are sought every 128 ms; resegmentation then places them to the frame.
CELL_FRAMES = 8
SHORTEST_CELLS = 4  # The paper's minimum of 500 ms.
CONTEXT_CELLS = 12
# A missed change costs at most this much (6 s), and unbroken speech is searched this much at a time (65 s).
LONGEST_CELLS, SEARCH_CELLS = 48, 512
# The criterion's lambda. Lower gives purer segments, higher gives each more evidence.
PENALTY_WEIGHT = 1.05


def segment(table: Array, speech: Array) -> Ints:
    """[segments, 2]: start and stop frames that tile the runs of `speech`."""
    bounds: list[tuple[int, int]] = []
    for start, stop in true_runs(speech).tolist():
        cuts = [start]
        while stop - cuts[-1] > SEARCH_CELLS * CELL_FRAMES:
            cuts += _changes(table, cuts[-1], cuts[-1] + SEARCH_CELLS * CELL_FRAMES)
        bounds += pairwise([*cuts, *_changes(table, cuts[-1], stop), stop])
    return np.array(bounds, int).reshape(-1, 2)


def delta_bic(left: Floats, right: Floats) -> Floats:
    """How much better two full-covariance Gaussians fit than one (Chen and Gopalakrishnan, 1998).

    Each side is the sum over its frames of the outer product of [1, features].
    """
    moments = np.array([left + right, left, right])
    counts, size = moments[..., 0, 0], moments.shape[-1] - 1
    # The determinant of these moments is that of the covariance. The ridge is for constant features.
    costs = counts * np.linalg.slogdet(moments / counts[..., None, None] + 1e-3 * _ridge(size))[1] / 2
    parameters = size + size * (size + 1) / 2
    return np.asarray(costs[0] - costs[1] - costs[2] - PENALTY_WEIGHT * parameters / 2 * np.log(counts[0]))


def _ridge(size: int) -> Floats:
    return np.diag([0.0] + [1.0] * size)


def _changes(table: Array, start: int, stop: int) -> list[int]:
    cells = (stop - start) // CELL_FRAMES
    if cells < 2 * SHORTEST_CELLS:
        return []
    features = segmentation_features(table, start, start + cells * CELL_FRAMES)
    rows = np.column_stack([np.ones(len(features)), features]).reshape(cells, CELL_FRAMES, -1)
    sums = np.zeros((cells + 1, rows.shape[2], rows.shape[2]))
    np.cumsum(rows.transpose(0, 2, 1) @ rows, axis=0, out=sums[1:])
    return [start + cut * CELL_FRAMES for cut in _confirmed(sums, _peaks(sums))]


def _confirmed(sums: Floats, peaks: list[int]) -> list[int]:
    """Test each cut between those on either side, dropping the weakest first, until all hold."""
    cuts = np.array([0, *peaks, len(sums) - 1])
    while len(cuts) > 2:
        parts = np.diff(sums[cuts], axis=0)
        gains = np.where(cuts[2:] - cuts[:-2] > LONGEST_CELLS, np.inf, delta_bic(parts[:-1], parts[1:]))
        around = np.pad(gains, 1, constant_values=np.inf)
        weakest = (gains <= 0) & (gains < around[:-2]) & (gains <= around[2:])
        if not weakest.any():
            break
        cuts = np.delete(cuts, 1 + np.flatnonzero(weakest))
    return [int(cut) for cut in cuts[1:-1]]


def _peaks(sums: Floats) -> list[int]:
    """The likeliest changes that leave no segment under the minimum."""
    cells = len(sums) - 1
    places = np.arange(SHORTEST_CELLS, cells - SHORTEST_CELLS + 1)
    before, after = np.maximum(places - CONTEXT_CELLS, 0), np.minimum(places + CONTEXT_CELLS, cells)
    gains = delta_bic(sums[places] - sums[before], sums[after] - sums[places])
    free, peaks = np.ones(cells, bool), []
    for place in places[np.argsort(-gains, kind="stable")].tolist():
        if free[place]:
            peaks.append(place)
            free[place - SHORTEST_CELLS + 1 : place + SHORTEST_CELLS] = False
    return sorted(peaks)
