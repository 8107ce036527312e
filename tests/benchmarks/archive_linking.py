"""Time, memory and accuracy of linking synthetic voices, with the `neural` extractor's own scores.

    python tests/benchmarks/archive_linking.py [RECORDINGS...]

Each recording has one host, who is in 100 of them, and five guests, nine in ten of whom come once.
Voices share a few strong directions, as real embeddings do, so strangers' cosines have a heavy tail.
"""

import resource
import sys
import time

import numpy as np

import spkplug
from spkplug.arrays import unit
from spkplug_voices.linking import link

DIMENSIONS, GUESTS = 192, 5


def archive(recordings, random):
    """Voiceprints, and the recording and the person of each."""
    hosts = max(recordings // 100, 1)
    people = np.empty((recordings, 1 + GUESTS), int)
    people[:, 0] = random.integers(hosts, size=recordings)
    people[:, 1:] = hosts + np.arange(recordings * GUESTS).reshape(-1, GUESTS)
    returning = random.random((recordings, GUESTS)) < 0.1
    people[:, 1:][returning] = random.choice(people[:, 1:].ravel(), returning.sum())
    people = people.ravel()
    spread = (1 + np.arange(DIMENSIONS) / 8) ** -0.6

    def directions(count):
        return unit(random.standard_normal((count, DIMENSIONS), np.float32) * spread)

    seconds = np.exp(random.normal(3.7, 1.0, len(people)))[:, None]
    voices = unit(directions(people.max() + 1) + 0.33 * directions(1))[people]
    noise = np.sqrt(random.uniform(0.15, 0.55, seconds.shape) + 2 / seconds) * directions(len(people))
    vectors = unit(voices + noise).astype(np.float32)
    prints = [
        spkplug.Voiceprint(vector, float(each)) for vector, each in zip(vectors, seconds[:, 0], strict=True)
    ]
    return prints, np.repeat(np.arange(recordings), 1 + GUESTS), people


def links(*labels):
    """The links that joining equal labels takes: one fewer than there are members, for each."""
    return len(labels[0]) - len(np.unique(np.stack(labels), axis=1).T)


def main():
    extractor = spkplug.Components(extractor="neural").create_extractor()
    for recordings in map(int, sys.argv[1:] or (1250, 2500, 5000, 10000)):
        voices, owners, people = archive(recordings, np.random.default_rng(0))
        started = time.process_time()
        groups = link(voices, owners.tolist(), extractor).groups
        seconds, right = time.process_time() - started, links(groups, people)
        sample = np.array([voice.vector for voice in voices[:3000]])
        cosines, same = sample @ sample.T - 2 * np.eye(len(sample)), people[:3000, None] == people[:3000]
        guests = np.arange(len(people)) % (1 + GUESTS) > 0
        print(
            f"{recordings} recordings, {len(voices)} voices: {seconds:.1f} CPU s, "
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB; "
            f"{right / max(links(groups), 1):.2%} of links right, {right / links(people):.1%} found "
            f"(guests' {links(groups[guests], people[guests]) / links(people[guests]):.1%}); "
            f"cosine of one person {cosines[same & (cosines > -0.9)].mean():.2f}, "
            f"of two {cosines[~same].mean():.2f} ± {cosines[~same].std():.2f}"
        )


if __name__ == "__main__":
    main()
