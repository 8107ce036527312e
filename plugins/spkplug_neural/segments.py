"""An analysis as segments with times, embeddings and links."""

import attrs
import numpy as np

from spkplug import Analysis, Array, Floats, Ints
from spkplug.arrays import sigmoid, unit
from spkplug_neural.scorers import Scorers, logit, stacked
from spkplug_neural.segmentation import (
    FRAME_SECONDS,
    OVERLAP,
    SPEECH,
    STEP_FRAMES,
    WINDOW_FRAMES,
    frame_times,
)

# Overlapped speech shows this much of its own speaker.
OVERLAPPED_WORTH = 0.25
# An embedding of this many seconds is half voice and half noise.
HALF_RELIABLE_SECONDS = 2.0
LINK_REACH = 4
# The usual share of speech that is overlapped, and the frames to each side on which it is measured.
USUAL_OVERLAP, PRIOR_FRAMES = 0.1, 1800


def reliability(seconds: Floats) -> Floats:
    """The cosine to expect between an embedding of that much speech and the voice itself."""
    return np.sqrt(seconds / (seconds + HALF_RELIABLE_SECONDS))


@attrs.frozen(eq=False)
class Segments:
    """All arrays but the links have a row for each segment.

    seconds   how much clean speech the embedding is worth
    alone     the share of the embedded audio that has one speaker
    narrow    the share of it that is narrow-band
    activity  [segments, 4]  mean posterior of speech, of overlap, and of the channel; peak of speech
    voiced    the log-odds that the embedding is of a voice
    same, different  [links, 2]  pairs that the segmenter takes for one speaker, and for two
    """

    spans: Floats
    vectors: Floats
    seconds: Floats
    alone: Floats
    narrow: Floats
    activity: Floats
    voiced: Floats
    same: Ints
    different: Ints

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def weighted(self) -> Floats:
        """Embeddings that add up to a centroid."""
        return (self.vectors * self.seconds[:, None]).astype(np.float32)

    def overlaps(self) -> tuple[Ints, Ints, Floats]:
        """Segments, the clearer segments that they lie under, and the share of each that does."""
        under, over = np.where(
            (np.diff(self.seconds[self.different]) >= 0), self.different, self.different[:, ::-1]
        ).T
        starts, ends = self.spans.T
        shared = np.minimum(ends[under], ends[over]) - np.maximum(starts[under], starts[over])
        shares = shared / (ends - starts)[under]
        return under[shares > 0], over[shares > 0], shares[shares > 0]

    def speech_features(self) -> dict[str, Floats]:
        """For a segment being speech that no other segment already accounts for."""
        speech, overlap, channel, peak = logit(self.activity.T)
        shared, length = 1 - self.alone, np.log(np.diff(self.spans)[:, 0].clip(0.05, 2.5))
        voiced = np.tanh(self.voiced / 4)
        return {
            "posterior": speech,
            "peak": peak,
            "length": length,
            "posterior*length": length * speech,
            "voiced": voiced,
            "unvoiced": np.minimum(voiced, 0),
            "overlapped": shared,
            "overlap*overlapped": shared * overlap,
            "channel*overlapped": shared * channel,
            "voiced*overlapped": shared * voiced,
        }

    def speech(self, scorers: Scorers) -> Floats:
        """The probability of that."""
        return sigmoid(scorers.log_odds("speech", stacked(list(self.speech_features().values()))))


def subsegment_spans(analysis: Analysis) -> Floats:
    return np.minimum(frame_times(analysis.arrays["subsegments"][:, :2].astype(int)), analysis.duration)


def subsegment_seconds(analysis: Analysis) -> Floats:
    seconds, alone, _ = analysis.arrays["clips"].T
    return np.asarray(seconds * (OVERLAPPED_WORTH + (1 - OVERLAPPED_WORTH) * alone))


def segments_of(analysis: Analysis, scorers: Scorers) -> Segments:
    """One for each subsegment."""
    subsegments, frames = analysis.arrays["subsegments"], analysis.arrays["activity"]
    activity = np.zeros((len(subsegments), 4))
    for row, (start, end, channel) in zip(activity, subsegments.tolist(), strict=True):
        row[:3] = frames[start:end].mean(axis=0)[[SPEECH, OVERLAP, channel]]
        row[3] = frames[start:end, SPEECH].max()
    activity /= 255
    activity[:, 1] = sigmoid(logit(activity[:, 1]) + _overlap_prior(frames, subsegments[:, 0]))
    vectors, (_, alone, narrow) = (
        scorers.compensated(analysis.arrays["embeddings"]),
        analysis.arrays["clips"].T,
    )
    spans, seconds = subsegment_spans(analysis), subsegment_seconds(analysis)
    voiced = scorers.voiced(vectors) if len(vectors) else seconds
    return Segments(spans, vectors, seconds, alone, narrow, activity, voiced, *_links(subsegments))


def segments_at(subsegments: Segments, spans: Floats, scorers: Scorers) -> Segments:
    """One for each span, put together from the subsegments under it: the audio is not embedded again."""
    starts, ends = subsegments.spans.T
    reaches, weighted = np.maximum.accumulate(ends), subsegments.weighted
    vectors = np.zeros((len(spans), weighted.shape[1]), np.float32)
    seconds, narrow = np.full(len(spans), FRAME_SECONDS), np.zeros(len(spans))
    for number, (start, end) in enumerate(spans):
        under = slice(np.searchsorted(reaches, start), np.searchsorted(starts, end))
        shares = (np.minimum(ends[under], end) - np.maximum(starts[under], start)) / (ends - starts)[under]
        shares = shares.clip(0, 1) ** 2
        vectors[number] = shares @ weighted[under]
        seconds[number] += shares @ subsegments.seconds[under]
        narrow[number] = shares @ (subsegments.seconds * subsegments.narrow)[under] / seconds[number]
    vectors[~vectors.any(axis=1)] = 1
    vectors, alone, no_links = unit(vectors), np.ones(len(spans)), np.zeros((0, 2), int)
    surely_speech = np.tile([1.0, 0, 1, 1], (len(spans), 1))
    voiced = scorers.voiced(vectors)
    return Segments(spans, vectors, seconds, alone, narrow, surely_speech, voiced, no_links, no_links)


def _overlap_prior(frames: Array, places: Ints) -> Floats:
    """Log-odds. Where people often talk over each other, a doubtful second speaker is likelier to be real."""
    reach = np.array([places - PRIOR_FRAMES, places + PRIOR_FRAMES]).clip(0, len(frames))
    overlap, speech = (
        np.diff(np.r_[0, frames[:, column].cumsum(dtype=float)][reach], axis=0)[0] + 1
        for column in (OVERLAP, SPEECH)
    )
    return np.asarray(np.log(overlap / speech / USUAL_OVERLAP).clip(-1.5, 1.5))


def _links(subsegments: Ints) -> tuple[Ints, Ints]:
    """Subsegments that one window saw are one speaker if they share a channel, and two if they do not."""
    starts, ends, channels = subsegments.T
    half_shared = (WINDOW_FRAMES - STEP_FRAMES) // 2
    first_window, last_window = (starts - half_shared) // STEP_FRAMES, (ends - half_shared) // STEP_FRAMES
    earlier = np.repeat(np.arange(len(starts)), LINK_REACH)
    pairs = np.column_stack([earlier, earlier + np.tile(np.arange(1, LINK_REACH + 1), len(starts))])
    pairs = pairs[pairs[:, 1] < len(starts)]
    pairs = pairs[last_window.clip(0)[pairs[:, 0]] >= first_window[pairs[:, 1]]]
    same = channels[pairs[:, 0]] == channels[pairs[:, 1]]
    return pairs[same], pairs[~same]
