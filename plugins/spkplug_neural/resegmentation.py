"""Draw each speaker's turns frame by frame, once the labeler has said whose each segment is.

Knowing the speakers, a pause between two of one person's segments can be closed, a voice can be
followed under another, and the edge of a turn can be trimmed.
"""

from collections.abc import Iterator

import numpy as np

from spkplug import Analysis, Array, Floats, Ints
from spkplug.spans import merge_spans
from spkplug_neural.refining import HOP
from spkplug_neural.scoring import log_odds, logit
from spkplug_neural.segmentation import CUT, FIRST_SAMPLE, FRAME_SECONDS, OVERLAP, SPEECH, frame_times

# How far from a speaker's segments their turn may reach.
MARGIN_FRAMES = 60
NEAR_FRAMES, FAR_FRAMES = 30, 600
SMOOTHING_FRAMES = 5
SHORTEST_PAUSE, SHORTEST_TURN = 0.1, 0.08
# In log-odds. Trimming costs a brief turn a larger share of itself, most of all under another voice.
BRIEF_FRAMES, BRIEF_BIAS, UNDER_BIAS = 60, 0.3, 1.0
ROWS_AT_ONCE = 50_000


def resegment(analysis: Analysis, spans: dict[int, Floats]) -> dict[int, Floats]:
    """`spans` has each speaker's segments, merged."""
    odds: dict[int, list[tuple[Ints, Floats]]] = {speaker: [] for speaker in spans}
    for speaker, frames, features, bias in frame_features(analysis, spans):
        odds[speaker].append((frames, log_odds("boundary", features) + bias))
    turns = {}
    for speaker, parts in odds.items():
        frames, scores = (np.concatenate(each) for each in zip(*parts, strict=True))
        active = frames[_moving_mean(scores, SMOOTHING_FRAMES // 2) > 0]
        found = merge_spans(frame_times(np.column_stack([active, active + 1])), SHORTEST_PAUSE)
        turns[speaker] = found[found[:, 1] - found[:, 0] >= SHORTEST_TURN]
    return turns


def frame_features(
    analysis: Analysis, spans: dict[int, Floats]
) -> Iterator[tuple[int, Ints, Floats, Floats]]:
    """A speaker, some frames in or near their segments, and those frames' features and bias."""
    activity = analysis.arrays["activity"]
    total = len(activity)
    runs = {
        speaker: np.rint(own / FRAME_SECONDS - FIRST_SAMPLE / HOP).astype(int).clip(0, total)
        for speaker, own in spans.items()
    }
    speakers = _counts(np.vstack([np.zeros((0, 2), int), *runs.values()]), total)
    speech, overlap = (activity[:, column] / np.float32(255) for column in (SPEECH, OVERLAP))
    context = [_moving_mean(each, reach) for each in (speech, overlap) for reach in (NEAR_FRAMES, FAR_FRAMES)]
    for speaker, own in runs.items():
        nearby = np.flatnonzero(
            _counts((own + np.array([-MARGIN_FRAMES, MARGIN_FRAMES])).clip(0, total), total)
        )
        for frames in np.array_split(nearby, len(nearby) // ROWS_AT_ONCE + 1):
            place, inside, brief = _place(own, frames)
            others = speakers[frames] - inside
            heard = [logit(each[frames]) / 3 for each in (speech, overlap, *context)]
            third, cut = activity[frames, :3].min(axis=1) / 128, activity[frames, CUT] / 255
            yield (
                speaker,
                frames,
                np.stack([*place, others > 0, others > 1, *heard, third, cut], 1, dtype=np.float32),
                brief * (BRIEF_BIAS + UNDER_BIAS * (others > 0)),
            )


def _place(runs: Ints, frames: Ints) -> tuple[list[Array], Ints, Array]:
    """Features of each frame's place among the runs; whether it is in one; whether the nearest is brief."""
    edges = np.r_[-(10**9), runs.ravel(), 10**9]
    after = np.searchsorted(edges, frames, "right")
    inside = 1 - after % 2
    back, ahead = frames - edges[after - 1], edges[after] - 1 - frames
    nearest = (after - 1 - (back < ahead)).clip(0, runs.size - 1) // 2
    length = np.diff(runs)[nearest, 0]
    reach = [np.log1p(np.minimum(each, 3 * MARGIN_FRAMES)) / 3 for each in (back, ahead, length)]
    features = [inside, *(each * side for each in reach for side in (inside, 1 - inside))]
    return features, inside, length < BRIEF_FRAMES


def _counts(runs: Ints, total: int) -> Ints:
    """[total]: how many of the runs hold each frame."""
    changes = np.zeros(total + 1, np.int16)
    np.add.at(changes, runs[:, 0], 1)
    np.add.at(changes, runs[:, 1], -1)
    return np.cumsum(changes[:-1], dtype=np.int16)


def _moving_mean(values: Floats, reach: int) -> Floats:
    sums, places = np.r_[0, np.cumsum(values, dtype=float)], np.arange(len(values))
    first, last = np.maximum(places - reach, 0), np.minimum(places + reach + 1, len(values))
    return np.asarray((sums[last] - sums[first]) / (last - first), np.float32)
