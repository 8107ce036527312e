"""Time `eval`'s scoring as a recording grows.

python tests/benchmarks/scoring.py
"""

import time

import numpy as np

from spkplug import Result, Segment, Speaker
from spkplug_lab import identification_errors

PEOPLE = "abcdefgh"


def talk(turns, seed):
    random = np.random.default_rng(seed)
    starts = np.cumsum(random.uniform(0.5, 3, turns)).tolist()
    segments = (
        Segment(start, start + random.uniform(0.3, 3), random.choice(list(PEOPLE))) for start in starts
    )
    return Result("talk", tuple(segments), tuple(map(Speaker, PEOPLE)))


if __name__ == "__main__":
    identification_errors(talk(1, 0), talk(1, 1))  # The imports are not timed.
    for turns in 1_500, 15_000, 150_000:
        sides = talk(turns, 0), talk(turns, 1)
        started = time.process_time()
        identification_errors(*sides)
        print(f"{turns:>7} turns a side: {time.process_time() - started:.2f} CPU s")
