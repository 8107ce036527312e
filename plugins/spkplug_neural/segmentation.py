"""Local segmentation: from a stream of samples to who is active in each frame, on three channels.

A channel is one speaker for as long as one window sees them. Beyond that, it may be someone else.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import permutations

import attrs
import numpy as np

from spkplug import SAMPLE_RATE, Floats, Ints

HOP, RECEPTIVE_FIELD = 270, 991
FRAME_SECONDS = HOP / SAMPLE_RATE
# Where frame 0 starts, taking a frame as one hop around the middle of its receptive field.
FIRST_SAMPLE = (RECEPTIVE_FIELD - HOP) // 2
WINDOW_SAMPLES, WINDOW_FRAMES = 160_000, 589
# Windows share 0.8 s, enough to follow a speaker into the next one.
STEP_FRAMES = 540
SHORTEST_SAMPLES = SAMPLE_RATE // 4
SILENT_PEAK = 1e-4
# With this many frames of likely overlap between two windows' middles, a third window goes there.
EXTRA_WINDOW_FRAMES, EXTRA_WINDOW_OVERLAP = 15, 0.25

CHANNELS, SPEECH, OVERLAP, COLUMNS = slice(0, 3), 3, 4, 5
# The segmenter's classes are nobody, a, b, c, ab, ac, bc.
POWERSET_TO_MULTILABEL = np.array(
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32
)
_ORDERS = np.array(list(permutations(range(3))))

Segment = Callable[[Sequence[Floats]], Floats]


@attrs.frozen(eq=False)
class Stretch:
    """Audio from the frame `first` on.

    `activity` [frames, COLUMNS] has posteriors: of the `CHANNELS` given speech, of `SPEECH`, of `OVERLAP`.
    """

    first: int
    samples: Floats
    activity: Floats = attrs.field(factory=lambda: np.zeros((0, COLUMNS), np.float32))

    def since(self, frame: int) -> "Stretch":
        """Without its first `frame` frames."""
        return Stretch(self.first + frame, self.samples[frame * HOP :], self.activity[frame:])


def frame_times(numbers: Ints) -> Floats:
    return (numbers * HOP + FIRST_SAMPLE) / SAMPLE_RATE


def windows(audio: Iterable[Floats]) -> Iterator[Stretch]:
    """The last one reaches back to be whole, since the network needs its context."""
    held, held_from, first = np.zeros(0, np.float32), 0, 0
    for chunk in audio:
        held = np.concatenate([held, chunk], dtype=np.float32)
        while len(held) >= (first - held_from) * HOP + WINDOW_SAMPLES:
            held, held_from = held[(first - held_from) * HOP :], first
            yield Stretch(first, held[:WINDOW_SAMPLES])
            first += STEP_FRAMES
    last = max(len(held) - WINDOW_SAMPLES, 0) // HOP
    if last or (not first and len(held) >= SHORTEST_SAMPLES):
        yield Stretch(held_from + last, held[last * HOP :][:WINDOW_SAMPLES])


def segmented(segmenter: Segment, batch: Sequence[Stretch]) -> list[Stretch]:
    """The windows with their activity. A silent one gets none: the network would scale it up to noise."""
    count = (len(batch[0].samples) - RECEPTIVE_FIELD) // HOP + 1
    activity = np.zeros((len(batch), count, COLUMNS), np.float32)
    if audible := {
        n: each.samples for n, each in enumerate(batch) if np.abs(each.samples).max() >= SILENT_PEAK
    }:
        for number, classes in zip(audible, segmenter(list(audible.values())), strict=True):
            speech, overlap = 1 - classes[:, :1], classes[:, 4:].sum(axis=1, keepdims=True)
            channels = classes @ POWERSET_TO_MULTILABEL / np.maximum(speech, 1e-4)
            activity[number] = np.hstack([channels, speech, overlap])
    return [
        attrs.evolve(window, activity=own) for window, own in zip(batch, activity.clip(0, 1), strict=True)
    ]


def with_extra_window(segmenter: Segment, pair: tuple[Stretch | None, Stretch]) -> list[Stretch]:
    """The later of two windows, after one that lies between them if speakers overlap there."""
    earlier, later = pair
    if earlier is None or later.first - earlier.first < STEP_FRAMES:
        return [later]
    both = joined(earlier, later).since(STEP_FRAMES // 2)
    if (both.activity[:WINDOW_FRAMES, OVERLAP] > EXTRA_WINDOW_OVERLAP).sum() < EXTRA_WINDOW_FRAMES:
        return [later]
    return [*segmented(segmenter, [Stretch(both.first, both.samples[:WINDOW_SAMPLES])]), later]


def joined(earlier: Stretch, later: Stretch) -> Stretch:
    """Cross-faded, with the later one's channels in the order that fits best where they overlap."""
    later = later.since(max(earlier.first - later.first, 0))
    offset = later.first - earlier.first
    before, activity = earlier.activity[offset:], later.activity.copy()
    shared = activity[: len(before)]
    fit = (before[:, CHANNELS].T * before[:, SPEECH] * shared[:, SPEECH]) @ shared[:, CHANNELS]
    activity[:, CHANNELS] = activity[:, _ORDERS[fit[range(3), _ORDERS].sum(axis=1).argmax()]]
    shared += (before - shared) * np.linspace(1, 0, len(before) + 2, dtype=np.float32)[1:-1, None]
    samples = np.concatenate([earlier.samples[: offset * HOP], later.samples])
    return Stretch(earlier.first, samples, np.vstack([earlier.activity[:offset], activity]))


def blocks(segmented_windows: Iterable[Stretch]) -> Iterator[Stretch]:
    """Successive stretches of about half a minute, cut at pauses."""
    held: Stretch | None = None
    for window in segmented_windows:
        held = window if held is None else joined(held, window)
        settled = len(held.activity) - WINDOW_FRAMES
        if settled >= 3 * STEP_FRAMES:
            cut = settled - int(held.activity[settled - STEP_FRAMES : settled, SPEECH][::-1].argmin())
            yield Stretch(held.first, held.samples[: cut * HOP + RECEPTIVE_FIELD], held.activity[:cut])
            held = held.since(cut)
    if held is not None:
        yield held
