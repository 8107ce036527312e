"""An analysis as segments with times, voices and links."""

import attrs
import numpy as np

from spkplug import Analysis, Floats, Ints
from spkplug.arrays import unit
from spkplug_neural.segmentation import (
    FRAME_SECONDS,
    OVERLAP,
    SPEECH,
    STEP_FRAMES,
    WINDOW_FRAMES,
    frame_times,
)

# Speech under another voice shows this much of its own speaker.
OVERLAPPED_WORTH = 0.25
# An embedding of this many seconds is half voice and half noise.
HALF_RELIABLE_SECONDS = 2.0
LINK_REACH = 4


def reliability(seconds: Floats) -> Floats:
    """The cosine to expect between an embedding of that much speech and the voice itself."""
    return np.sqrt(seconds / (seconds + HALF_RELIABLE_SECONDS))


@attrs.frozen(eq=False)
class Segments:
    """All arrays but the links and the subwindows have a row for each segment.

    seconds   how much clean speech the vector is worth
    alone     the share of the embedded audio that has one voice
    activity  [segments, 4]  mean probability of speech, of overlap, and of the channel; peak of speech
    subwindows  the vectors of short parts of the segments `windowed`, which lie under another voice
    """

    spans: Floats
    vectors: Floats
    seconds: Floats
    alone: Floats
    activity: Floats
    same: Ints
    different: Ints
    subwindows: Floats
    windowed: Ints

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def weighted(self) -> Floats:
        """Vectors that add up to a voice."""
        return (self.vectors * self.seconds[:, None]).astype(np.float32)

    def overlaps(self) -> tuple[Ints, Ints, Floats]:
        """Segments, the clearer segments that they lie under, and the share of each that does."""
        under, over = np.where(
            (np.diff(self.seconds[self.different]) >= 0), self.different, self.different[:, ::-1]
        ).T
        starts, ends = self.spans.T
        shares = (np.minimum(ends[under], ends[over]) - np.maximum(starts[under], starts[over])) / (
            ends - starts
        )[under]
        return under[shares > 0], over[shares > 0], shares[shares > 0]


def subsegment_spans(analysis: Analysis) -> Floats:
    return np.minimum(frame_times(analysis.arrays["subsegments"][:, :2].astype(int)), analysis.duration)


def subsegment_seconds(analysis: Analysis) -> Floats:
    heard, alone = analysis.arrays["heard"].T
    return np.asarray(heard * (OVERLAPPED_WORTH + (1 - OVERLAPPED_WORTH) * alone))


def segments_of(analysis: Analysis) -> Segments:
    """One for each embedded subsegment."""
    subsegments, frames = analysis.arrays["subsegments"], analysis.arrays["activity"]
    activity = np.zeros((len(subsegments), 4))
    for row, (start, end, channel) in zip(activity, subsegments.tolist(), strict=True):
        row[:3] = frames[start:end].mean(axis=0)[[SPEECH, OVERLAP, channel]]
        row[3] = frames[start:end, SPEECH].max()
    vectors, alone = analysis.arrays["vectors"].astype(np.float32), analysis.arrays["heard"][:, 1]
    clips = analysis.arrays["clips"]
    subwindows = analysis.arrays["subwindows"], np.repeat(np.arange(len(subsegments)), clips * (clips > 1))
    return Segments(
        subsegment_spans(analysis),
        vectors,
        subsegment_seconds(analysis),
        alone,
        activity / 255,
        *_links(subsegments),
        *subwindows,
    )


def segments_at(analysis: Analysis, spans: Floats) -> Segments:
    """One for each span, put together from the subsegments under it: the audio is not heard again."""
    subsegments = segments_of(analysis)
    starts, ends = subsegments.spans.T
    reaches, weighted = np.maximum.accumulate(ends), subsegments.weighted
    vectors = np.zeros((len(spans), subsegments.vectors.shape[1]), np.float32)
    seconds = np.full(len(spans), FRAME_SECONDS)
    for number, (start, end) in enumerate(spans):
        under = slice(np.searchsorted(reaches, start), np.searchsorted(starts, end))
        shares = (np.minimum(ends[under], end) - np.maximum(starts[under], start)) / (ends - starts)[under]
        shares = shares.clip(0, 1) ** 2
        vectors[number] = shares @ weighted[under]
        seconds[number] += shares @ subsegments.seconds[under]
    vectors[~vectors.any(axis=1)] = 1
    surely_speech, no_links = np.tile([1.0, 0, 1, 1], (len(spans), 1)), np.zeros((0, 2), int)
    alone, no_subwindows = np.ones(len(spans)), (vectors[:0], np.zeros(0, int))
    return Segments(spans, unit(vectors), seconds, alone, surely_speech, no_links, no_links, *no_subwindows)


def _links(subsegments: Ints) -> tuple[Ints, Ints]:
    """Subsegments that one window saw are one voice if they share a channel, and two if they do not."""
    starts, ends, channels = subsegments.T
    half_shared = (WINDOW_FRAMES - STEP_FRAMES) // 2
    first_window, last_window = (starts - half_shared) // STEP_FRAMES, (ends - half_shared) // STEP_FRAMES
    earlier = np.repeat(np.arange(len(subsegments)), LINK_REACH)
    pairs = np.column_stack([earlier, earlier + np.tile(np.arange(1, LINK_REACH + 1), len(subsegments))])
    pairs = pairs[pairs[:, 1] < len(subsegments)]
    pairs = pairs[last_window.clip(0)[pairs[:, 0]] >= first_window[pairs[:, 1]]]
    same = channels[pairs[:, 0]] == channels[pairs[:, 1]]
    return pairs[same], pairs[~same]
