"""Cut each channel's speech into subsegments, each with the clips that will be embedded for it."""

from collections.abc import Iterator

import numpy as np

from spkplug import SAMPLE_RATE, Array, Floats
from spkplug.spans import true_runs
from spkplug_media.filterbank import log_mel
from spkplug_neural.refining import HOP
from spkplug_neural.segmentation import CHANNELS, FIRST_SAMPLE, OVERLAP, SPEECH, Stretch

SPEECH_THRESHOLD = 0.5
# Below even odds, since the labeler can still reject a second voice but cannot add one.
OVERLAP_THRESHOLD = 0.25
SMOOTHING_FRAMES = 9
SHORTEST_FRAMES = 6
LONGEST_FRAMES = 150
SHORTEST_SPLIT_FRAMES = 40
# A dip in certainty this deep, and this far from both ends, cuts even a short stretch of speech in two.
DIP, DIP_MARGIN_FRAMES = 0.2, 24
# Clips are counted in filterbank frames of 10 ms. Past 200, CAM++ would pool in parts.
SHORTEST_CLIP, LONGEST_CLIP = 30, 200
# CAM++ pools over time, so only clips of equal length share a batch. Lengths are rounded to this.
CLIP_STEP = 10
# A subsegment mostly under another voice is embedded in subwindows of `SHORTEST_CLIP`, this far apart.
# In some of them its own voice is the louder one.
SUBWINDOW_STEP = 15
MEL_HOP, MEL_WINDOW = 160, 400
# A short clip's own mean spectrum is that of its few sounds. The block's weighs in as this many frames,
# but differs by no more than `FURTHEST_MEAN`, since it may come from another microphone.
BLOCK_MEAN_FRAMES, FURTHEST_MEAN = 50, 2.5


def speaking(activity: Floats) -> Array:
    """[frames, 3]: the likeliest channels, as many as there are voices."""
    padded = np.pad(activity[:, CHANNELS], [(SMOOTHING_FRAMES // 2,) * 2, (0, 0)], "edge")
    smooth = np.lib.stride_tricks.sliding_window_view(padded, SMOOTHING_FRAMES, axis=0).sum(axis=2)
    ranks = (-smooth).argsort(axis=1, kind="stable").argsort(axis=1)
    voices = (activity[:, SPEECH] > SPEECH_THRESHOLD) * (1 + (activity[:, OVERLAP] > OVERLAP_THRESHOLD))
    return np.asarray(ranks < voices[:, None])


def split_at_dips(start: int, end: int, certainty: Floats) -> Iterator[tuple[int, int]]:
    """Where one speaker follows another closely, the segmenter often only falters."""
    if end - start >= 2 * DIP_MARGIN_FRAMES:
        own = certainty[start:end]
        depths = np.minimum(np.maximum.accumulate(own), np.maximum.accumulate(own[::-1])[::-1]) - own
        cut = DIP_MARGIN_FRAMES + int(depths[DIP_MARGIN_FRAMES : len(own) - DIP_MARGIN_FRAMES + 1].argmax())
        if depths[cut] > DIP:
            yield from split_at_dips(start, start + cut, certainty)
            yield from split_at_dips(start + cut, end, certainty)
            return
    yield from split(start, end, certainty)


def split(start: int, end: int, certainty: Floats) -> Iterator[tuple[int, int]]:
    """At the least sure frames, where a change of speaker may have been missed."""
    while end - start > LONGEST_FRAMES:
        first = start + SHORTEST_SPLIT_FRAMES
        last = min(start + LONGEST_FRAMES, end - SHORTEST_SPLIT_FRAMES)
        ideal = start + (end - start) / np.ceil((end - start) / LONGEST_FRAMES)
        cut = first + int((certainty[first:last] + 0.0005 * np.abs(np.arange(first, last) - ideal)).argmin())
        yield start, cut
        start = cut
    yield start, end


def cut_up(block: Stretch) -> tuple[dict[str, Array], list[Floats]]:
    """The block's arrays of an analysis, and its subsegments' clips in order.

    activity  [frames, 6]  as in `Stretch`, in 255ths
    subsegments    [subsegments, 3]  first frame, frame after the last, channel
    heard     [subsegments, 2]  the seconds that were embedded, and the share of them with one voice only
    clips     [subsegments]  how many clips each has
    """
    active = speaking(block.activity)
    alone = active.sum(axis=1) == 1
    subsegments = sorted(
        (*subsegment, channel)
        for channel in range(3)
        for start, end in true_runs(active[:, channel]).tolist()
        if end - start >= SHORTEST_FRAMES
        for subsegment in split_at_dips(start, end, block.activity[:, channel] * block.activity[:, SPEECH])
    )
    clips = [_clip(block.samples, alone, start, end) for start, end, _ in subsegments]
    subwindows = [_subwindows(features) if share < 0.5 else [features] for features, (_, share) in clips]
    arrays = {
        "activity": np.rint(255 * block.activity).astype(np.uint8),
        "subsegments": (
            np.array(subsegments).reshape(-1, 3) + np.array([block.first, block.first, 0])
        ).astype(np.int32),
        "heard": np.array([heard for _, heard in clips], np.float32).reshape(-1, 2),
        "clips": np.array([len(own) for own in subwindows], np.int32),
    }
    return arrays, _centred([clip for own in subwindows for clip in own], [features for features, _ in clips])


def _clip(samples: Floats, alone: Array, start: int, end: int) -> tuple[Floats, tuple[float, float]]:
    """A subsegment's filterbank, without the frames that it shares with another voice if enough is left."""
    seconds = (end - start) * HOP / SAMPLE_RATE
    count = max(round(seconds * 100), SHORTEST_CLIP)
    size = (count - 1) * MEL_HOP + MEL_WINDOW
    first = max(min((start + end) * HOP // 2 + FIRST_SAMPLE - size // 2, len(samples) - size), 0)
    features = log_mel(np.resize(samples[first : first + size], size))
    centres = (first + MEL_WINDOW // 2 - FIRST_SAMPLE + MEL_HOP * np.arange(count)) // HOP
    clean = alone[centres.clip(start, end - 1)]
    if clean.sum() >= max(SHORTEST_CLIP, count // 4):
        features, clean = features[clean], clean[clean]
    length = min(len(features) // CLIP_STEP * CLIP_STEP, LONGEST_CLIP)
    features = features[(len(features) - length) // 2 :][:length]
    return features, (min(length / 100, seconds), float(clean.mean()))


def _subwindows(features: Floats) -> list[Floats]:
    last = len(features) - SHORTEST_CLIP
    firsts = np.linspace(0, last, round(last / SUBWINDOW_STEP) + 1).astype(int)
    return [features[first : first + SHORTEST_CLIP] for first in firsts]


def _centred(clips: list[Floats], speech: list[Floats]) -> list[Floats]:
    """`speech` is all of the block's."""
    usual = np.vstack(speech).mean(axis=0) if speech else 0
    return [
        clip - own + (own - usual).clip(-FURTHEST_MEAN, FURTHEST_MEAN) / (1 + len(clip) / BLOCK_MEAN_FRAMES)
        for clip, own in zip(clips, (clip.mean(axis=0) for clip in clips), strict=True)
    ]
