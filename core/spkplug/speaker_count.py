"""Make the number of speakers what the user says it is, from any extractor's embeddings."""

import numpy as np

from spkplug.arrays import Array, Floats, Ints, totals, unit
from spkplug.observations import Observations, SpeakerCount

# Two sets of segments are two voices if they are less alike than this share of their likeness within.
TWO_VOICES, PLAINLY_TWO_VOICES, PLAIN_SECONDS = 0.75, 0.6, 4.0
# An enrolled speaker is merged away as reluctantly as a stranger who talks this many times as long.
ENROLLED_WORTH = 3.0


def with_count(seen: Observations, speakers: Ints, count: SpeakerCount) -> tuple[Ints, tuple[str, ...]]:
    """`speakers` [segments] is -1 for no speech. Gives the new ones, and a notice if the audio disagrees."""
    speakers, weighted = speakers.copy(), seen.vectors * seen.durations[:, None]
    found, plain = len(np.unique(speakers[speakers >= 0])), False
    while len(present := np.unique(speakers[speakers >= 0])) > count.most:
        # The merge that risks the least: of a speaker who says little, or who is like another.
        centroids = unit(totals(weighted, speakers + 1)[present + 1])
        seconds = np.bincount(speakers + 1, seen.durations)[present + 1]
        cosines = centroids @ centroids.T - 9 * np.eye(len(present))
        worth = seconds * np.where(present < seen.other, ENROLLED_WORTH, 1)
        gone = (worth * (1 - cosines.max(axis=1)) ** 2).argmin()
        own, nearest = speakers == present[gone], speakers == present[cosines[gone].argmax()]
        plain |= seconds[gone] >= PLAIN_SECONDS and _similarity(seen, own, nearest) < PLAINLY_TWO_VOICES
        speakers[own] = np.delete(present, gone)[
            (seen.vectors[own] @ np.delete(centroids, gone, 0).T).argmax(1)
        ]
    while 0 < len(present := np.unique(speakers[speakers >= 0])) < count.least:
        splits = [_split(seen, speakers == each) for each in present if (speakers == each).sum() > 1]
        similarity, part = min(splits, key=lambda split: split[0], default=(1, None))
        plain |= similarity >= TWO_VOICES
        if part is None:
            break
        speakers[part] = max(present.max(), seen.other + seen.groups.max()) + 1
    asked = f"at most {count.most}" if found > count.most else f"at least {count.least}"
    notice = (
        f"sounds like {found} speaker{'s' * (found != 1)}, but --speakers asks for {asked}. Check the number."
    )
    return speakers, (notice,) * bool(plain)


def _split(seen: Observations, own: Array) -> tuple[float, Array]:
    """The similarity of a speaker's two halves, and the smaller. Of one voice, only the oddest segment."""
    vectors, weights = seen.vectors[own], seen.durations[own]
    centred = (vectors - np.average(vectors, 0, weights)) * weights[:, None]
    side = centred @ np.linalg.svd(centred, full_matrices=False)[2][0] > 0
    for _ in range(5):
        side = np.diff(vectors @ unit(totals(vectors * weights[:, None], side.astype(int), 2)).T)[:, 0] > 0
    part = own.copy()
    part[own] = side if weights @ side < weights @ ~side else ~side
    if (similarity := _similarity(seen, part, own & ~part)) >= TWO_VOICES:
        part[own] = np.arange(len(weights)) == np.linalg.norm(centred, axis=1).argmax()
    return similarity, part


def _similarity(seen: Observations, first: Array, second: Array) -> float:
    """The mean cosine between two sets of segments, over that within them. It is near 1 for one voice."""
    sums: list[Floats] = [seen.durations[each] @ seen.vectors[each] for each in (first, second)]
    sizes, squares = (np.array([first, second]) @ seen.durations**power for power in (1, 2))
    within, pairs = sum(each @ each for each in sums) - squares.sum(), (sizes**2 - squares).sum()
    return float(sums[0] @ sums[1] / sizes.prod() * pairs / within) if sizes.all() and within > 1e-4 else 1.0
