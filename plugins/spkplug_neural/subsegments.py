"""Cut each channel's speech into subsegments, each with the clip of audio that is embedded for it."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from spkplug import SAMPLE_RATE, Array, Floats
from spkplug.spans import true_runs
from spkplug_media.filterbank import log_mel
from spkplug_neural.segmentation import CHANNELS, FIRST_SAMPLE, HOP, OVERLAP, SPEECH, Stretch

SMOOTHING_FRAMES = 9
SHORTEST_FRAMES, SHORTEST_SPLIT_FRAMES, LONGEST_FRAMES = 6, 40, 150
# A dip in activity this deep, and this far from both ends, cuts even a short stretch of speech in two.
DIP, DIP_MARGIN_FRAMES = 0.2, 24
# In samples. Only clips of equal length share a batch, so lengths are rounded to the step. The margin makes
# whole filterbank frames, and past 200 of those CAM++ would pool in parts.
SHORTEST_CLIP, LONGEST_CLIP, CLIP_STEP, CLIP_MARGIN = 4800, 32_000, 1600, 240
# Narrow-band audio has this much less energy, in nats, from 4.7 to 6.7 kHz than from 0.7 to 2.8 kHz.
NARROW_BAND_DROP, HIGH_BANDS, MIDDLE_BANDS = 7.0, slice(66, 76), slice(20, 50)
# An embedding model has met noise in its training, but no empty bands. This is 35 dB under the speech.
DITHER = 0.018


def active_channels(activity: Floats, speech_threshold: float, overlap_threshold: float) -> Array:
    """[frames, 3]: the likeliest channels, as many as there are speakers."""
    padded = np.pad(activity[:, CHANNELS], [(SMOOTHING_FRAMES // 2,) * 2, (0, 0)], "edge")
    smooth = np.lib.stride_tricks.sliding_window_view(padded, SMOOTHING_FRAMES, axis=0).sum(axis=2)
    ranks = (-smooth).argsort(axis=1, kind="stable").argsort(axis=1)
    speakers = (activity[:, SPEECH] > speech_threshold) * (1 + (activity[:, OVERLAP] > overlap_threshold))
    return np.asarray(ranks < speakers[:, None])


def split_at_dips(start: int, end: int, activity: Floats) -> Iterator[tuple[int, int]]:
    """Where one speaker follows another closely, the channel's activity often only dips."""
    if end - start >= 2 * DIP_MARGIN_FRAMES:
        own = activity[start:end]
        depths = np.minimum(np.maximum.accumulate(own), np.maximum.accumulate(own[::-1])[::-1]) - own
        cut = DIP_MARGIN_FRAMES + int(depths[DIP_MARGIN_FRAMES : len(own) - DIP_MARGIN_FRAMES + 1].argmax())
        if depths[cut] > DIP:
            yield from split_at_dips(start, start + cut, activity)
            yield from split_at_dips(start + cut, end, activity)
            return
    yield from split(start, end, activity)


def split(start: int, end: int, activity: Floats) -> Iterator[tuple[int, int]]:
    """At the least active frames, where a change of speaker may have been missed."""
    while end - start > LONGEST_FRAMES:
        first = start + SHORTEST_SPLIT_FRAMES
        last = min(start + LONGEST_FRAMES, end - SHORTEST_SPLIT_FRAMES)
        ideal = start + (end - start) / np.ceil((end - start) / LONGEST_FRAMES)
        cut = first + int((activity[first:last] + 0.0005 * np.abs(np.arange(first, last) - ideal)).argmin())
        yield start, cut
        start = cut
    yield start, end


def cut_up(block: Stretch, thresholds: tuple[float, float]) -> tuple[dict[str, Array], list[Floats]]:
    """The block's arrays of an analysis, and its subsegments' clips in order.

    activity     [frames, COLUMNS]  as in `Stretch`, in 255ths
    subsegments  [subsegments, 3]  first frame, frame after the last, channel
    clips        [subsegments, 3]  the seconds that are embedded, the share of them with one speaker only,
                 and whether they are narrow-band
    """
    active = active_channels(block.activity, *thresholds)
    alone = active.sum(axis=1) == 1
    subsegments = sorted(
        (*subsegment, channel)
        for channel in range(3)
        for start, end in true_runs(active[:, channel]).tolist()
        if end - start >= SHORTEST_FRAMES
        for subsegment in split_at_dips(start, end, block.activity[:, channel] * block.activity[:, SPEECH])
    )
    clips = [_clip(block.samples, alone, start, end) for start, end, _ in subsegments]
    offsets = np.array([block.first, block.first, 0], np.int32)
    arrays = {
        "activity": np.rint(255 * block.activity).astype(np.uint8),
        "subsegments": np.array(subsegments, np.int32).reshape(-1, 3) + offsets,
        "clips": np.array([facts for _, facts in clips], np.float32).reshape(-1, 3),
    }
    return arrays, [clip for clip, _ in clips]


def _clip(samples: Floats, alone: Array, start: int, end: int) -> tuple[Floats, tuple[float, float, bool]]:
    """A subsegment's audio, without the frames that it shares with another speaker if enough is left."""
    size = max((end - start) * HOP, SHORTEST_CLIP) + CLIP_MARGIN
    first = max(min((start + end) * HOP // 2 + FIRST_SAMPLE - size // 2, len(samples) - size), 0)
    clip, single = np.resize(samples[first : first + size], size), float(alone[start:end].mean())
    if 0 < single < 1:
        clean = clip[alone[((first - FIRST_SAMPLE + np.arange(size)) // HOP).clip(start, end - 1)]]
        if len(clean) >= max(SHORTEST_CLIP + CLIP_MARGIN, size // 4):
            clip, single = clean, 1.0
    length = min((len(clip) - CLIP_MARGIN) // CLIP_STEP * CLIP_STEP, LONGEST_CLIP)
    clip, narrow = dithered(clip[(len(clip) - length - CLIP_MARGIN) // 2 :][: length + CLIP_MARGIN])
    return clip, (min(length, (end - start) * HOP) / SAMPLE_RATE, single, narrow)


def dithered(clip: Floats) -> tuple[Floats, bool]:
    """A copy of the clip, with faint noise if it is narrow-band, and whether it is."""
    level = clip.std() + np.float32(1e-9)
    energies = np.exp(log_mel(clip / level, hop=800)).mean(axis=0)
    narrow = bool(np.log(energies[MIDDLE_BANDS].mean() / energies[HIGH_BANDS].mean()) > NARROW_BAND_DROP)
    return (clip + level * _noise()[: len(clip)] if narrow else clip.copy()), narrow


@cache
def _noise() -> Floats:
    return DITHER * np.random.default_rng(0).standard_normal(LONGEST_CLIP + CLIP_MARGIN, np.float32)
