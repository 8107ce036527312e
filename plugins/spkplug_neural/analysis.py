"""Run the networks over a stream, on several cores, holding only a minute or two of audio."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import numpy as np

from spkplug import SAMPLE_RATE, Analysis, Array, Floats
from spkplug_neural.networks import Networks
from spkplug_neural.pieces import DIMENSIONS, embedded
from spkplug_neural.segmentation import blocks, segmented, windows

T = TypeVar("T")
R = TypeVar("R")

NOTHING: dict[str, Array] = {
    "activity": np.zeros((0, 5), np.uint8),
    "pieces": np.zeros((0, 3), np.int32),
    "vectors": np.zeros((0, DIMENSIONS), np.float16),
    "heard": np.zeros((0, 2), np.float32),
}


def analysis_of(networks: Networks, audio: Iterable[Floats], threads: int) -> Analysis:
    """The calling thread decodes while the others run the networks."""
    samples = 0

    def counted() -> Iterator[Floats]:
        nonlocal samples
        for chunk in audio:
            samples += len(chunk)
            yield chunk

    with ThreadPoolExecutor(threads) as pool:
        heard = _in_order(pool, partial(segmented, networks), windows(counted()), ahead=3 * threads)
        parts = [NOTHING, *_in_order(pool, partial(embedded, networks.speaker), blocks(heard), ahead=threads)]
    return Analysis(
        samples / SAMPLE_RATE, {key: np.concatenate([part[key] for part in parts]) for key in NOTHING}
    )


def _in_order(pool: Executor, work: Callable[[T], R], items: Iterable[T], ahead: int) -> Iterator[R]:
    """Like `pool.map`, which would read all the items at once."""
    pending: deque[Future[R]] = deque()
    for item in items:
        pending.append(pool.submit(work, item))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
