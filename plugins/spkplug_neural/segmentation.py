"""From a stream of samples to who is active in each frame, on three channels.

A channel is one voice for as long as one window sees it. Beyond that, it may be someone else.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations

import attrs
import numpy as np

from spkplug import SAMPLE_RATE, Floats, Ints
from spkplug_neural.networks import Networks
from spkplug_neural.refining import (
    HOP,
    KINDS,
    POWERSET_TO_MULTILABEL,
    RECEPTIVE_FIELD,
    KindTracker,
    posteriors,
)

FRAME_SECONDS = HOP / SAMPLE_RATE
# Where frame 0 starts, taking a frame as one hop around the middle of its receptive field.
FIRST_SAMPLE = (RECEPTIVE_FIELD - HOP) // 2
WINDOW_SAMPLES = 160_000
WINDOW_FRAMES = 589
# Windows share 0.8 s, enough to follow a voice into the next one.
STEP_FRAMES = 540
SHORTEST_SAMPLES = SAMPLE_RATE // 4
SILENT_PEAK = 1e-4

# With this many frames of likely overlap between two windows' middles, a third window goes there.
SECOND_LOOK_FRAMES, SECOND_LOOK_OVERLAP = 15, 0.3

CHANNELS, SPEECH, OVERLAP, CUT, COLUMNS = slice(0, 3), 3, 4, 5, 6
_ORDERS = np.array(list(permutations(range(3))))


@attrs.frozen(eq=False)
class Stretch:
    """Audio from the frame `first` on.

    A block's `activity` is [frames, 6]: `CHANNELS`, `SPEECH`, `OVERLAP` and `CUT`. A window's has all of the
    refiner's `posteriors` after the channels.
    """

    first: int
    samples: Floats
    activity: Floats = attrs.field(factory=lambda: np.zeros((0, COLUMNS), np.float32))

    def since(self, frame: int) -> "Stretch":
        """Without its first `frame` frames."""
        return Stretch(self.first + frame, self.samples[frame * HOP :], self.activity[frame:])


def frame_times(frames: Ints) -> Floats:
    return (frames * HOP + FIRST_SAMPLE) / SAMPLE_RATE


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


def segmented(networks: Networks, batch: Sequence[Stretch]) -> list[Stretch]:
    """The windows with their activity. A silent one gets none: the network would scale it up to noise."""
    frames = (len(batch[0].samples) - RECEPTIVE_FIELD) // HOP + 1
    activity = np.zeros((len(batch), frames, 3 + 3 * len(KINDS)), np.float32)
    if audible := {
        n: each.samples for n, each in enumerate(batch) if np.abs(each.samples).max() >= SILENT_PEAK
    }:
        for number, classes, states in zip(audible, *networks.segmenter(list(audible.values())), strict=True):
            channels = (classes @ POWERSET_TO_MULTILABEL / np.maximum(1 - classes[:, :1], 1e-4)).clip(0, 1)
            activity[number] = np.hstack(
                [channels, posteriors(networks.refiner, classes, states, audible[number])]
            )
    return [attrs.evolve(window, activity=own) for window, own in zip(batch, activity, strict=True)]


def with_second_look(networks: Networks, pair: tuple[Stretch | None, Stretch]) -> list[Stretch]:
    """The later of two windows, after one that lies between them if voices overlap there."""
    earlier, later = pair
    if earlier is None or later.first - earlier.first < STEP_FRAMES:
        return [later]
    both = joined(earlier, later).since(STEP_FRAMES // 2)
    overlap = both.activity[:WINDOW_FRAMES, OVERLAP::3].mean(axis=1)
    if (overlap > SECOND_LOOK_OVERLAP).sum() < SECOND_LOOK_FRAMES:
        return [later]
    return [*segmented(networks, [Stretch(both.first, both.samples[:WINDOW_SAMPLES])]), later]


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
    """Successive stretches of about half a minute, with one fusion on speech and overlap."""
    tracker = KindTracker()
    for block in _cut_at_pauses(segmented_windows):
        fusion = tracker.fusion(block.activity[:, SPEECH:])
        yield attrs.evolve(block, activity=np.hstack([block.activity[:, CHANNELS], fusion]))


def _cut_at_pauses(segmented_windows: Iterable[Stretch]) -> Iterator[Stretch]:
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
