"""From a stream of samples to who is active in each frame, on three channels.

A channel is one voice for as long as one window sees it. Beyond that, it may be someone else.
"""

from collections.abc import Iterable, Iterator
from itertools import permutations

import attrs
import numpy as np

from spkplug import SAMPLE_RATE, Floats, Ints, log_mel, softmax
from spkplug_neural.networks import Networks

HOP = 270
RECEPTIVE_FIELD = 991
FRAME_SECONDS = HOP / SAMPLE_RATE
# Where frame 0 starts, taking a frame as one hop around the middle of its receptive field.
FIRST_SAMPLE = (RECEPTIVE_FIELD - HOP) // 2
WINDOW_SAMPLES = 160_000
WINDOW_FRAMES = 589
# Windows share 0.8 s, enough to follow a voice into the next one. Sharing more gains under a point.
STEP_FRAMES = 540
SHORTEST_SAMPLES = SAMPLE_RATE // 4
SILENT_PEAK = 1e-4
REFINER_BANDS = 32

CHANNELS, SPEECH, OVERLAP = slice(0, 3), 3, 4
# The network's classes: nobody, a, b, c, ab, ac, bc.
_MEMBERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)
_COUNTS = np.eye(3, dtype=np.float32)[_MEMBERS.sum(axis=1).astype(int)]
_ORDERS = np.array(list(permutations(range(3))))


@attrs.frozen(eq=False)
class Stretch:
    """Audio from the frame `first` on. `activity` is [frames, 5]: `CHANNELS`, `SPEECH` and `OVERLAP`."""

    first: int
    samples: Floats
    activity: Floats = attrs.field(factory=lambda: np.zeros((0, 5), np.float32))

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


def refiner_inputs(classes: Floats, samples: Floats) -> Floats:
    """[frames, 3 + bands]: the odds of 0, 1 and 2 voices, and the spectrum against the window's speech."""
    counts = classes @ _COUNTS
    spectrum = log_mel(samples[(RECEPTIVE_FIELD - 400) // 2 :], 400, HOP, REFINER_BANDS)[: len(counts)]
    spectrum -= np.average(spectrum, axis=0, weights=counts[:, 1] + 1e-3)
    return np.hstack([np.log(counts + 1e-3), spectrum.clip(-9, 5)], dtype=np.float32)


def segmented(networks: Networks, window: Stretch) -> Stretch:
    if np.abs(window.samples).max() < SILENT_PEAK:  # The network would scale it up to noise.
        frames = (len(window.samples) - RECEPTIVE_FIELD) // HOP + 1
        return attrs.evolve(window, activity=np.zeros((frames, 5), np.float32))
    classes = np.exp(networks.segmentation(window.samples[None, None])[0])
    counts = softmax(networks.refiner(refiner_inputs(classes, window.samples)[None])[0])
    channels = classes @ _MEMBERS / np.maximum(1 - classes[:, :1], 1e-4)
    return attrs.evolve(
        window, activity=np.column_stack([channels.clip(0, 1), 1 - counts[:, 0], counts[:, 2]])
    )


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
    """Successive stretches of about half a minute, cut where speech is least likely."""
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
