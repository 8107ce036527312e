"""Run the networks over a stream, on several cores, holding only a minute or two of audio."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from itertools import chain, islice, pairwise

import numpy as np

from spkplug import SAMPLE_RATE, Analysis, Array, Floats
from spkplug.arrays import unit
from spkplug_media.workers import in_order
from spkplug_neural.segmentation import COLUMNS, Segment, blocks, segmented, windows, with_extra_window
from spkplug_neural.subsegments import cut_up

WINDOWS_AT_ONCE = 4
# Past this many samples, a batch of clips is no faster.
BATCH_SAMPLES = 7 * SAMPLE_RATE
NOTHING: dict[str, Array] = {
    "activity": np.zeros((0, COLUMNS), np.uint8),
    "subsegments": np.zeros((0, 3), np.int32),
    "clips": np.zeros((0, 3), np.float32),
}


def analysis_of(
    audio: Iterable[Floats],
    segmenter: Segment,
    embed: Callable[[Floats], Floats],
    thresholds: tuple[float, float],
    threads: int,
) -> Analysis:
    """The arrays of `cut_up`, and `embeddings` [subsegments, dimensions].

    `thresholds` are those of speech and of overlap. The calling thread decodes while the others run the
    networks.
    """
    samples, parts = 0, [NOTHING]

    def counted() -> Iterator[Floats]:
        nonlocal samples
        for chunk in audio:
            samples += len(chunk)
            yield chunk

    def clips(pool: Executor) -> Iterator[Floats]:
        stream = windows(counted())
        batches = iter(lambda: list(islice(stream, WINDOWS_AT_ONCE)), [])
        done = chain.from_iterable(in_order(pool, partial(segmented, segmenter), batches, ahead=threads))
        pairs = pairwise(chain([None], done))
        done = chain.from_iterable(
            in_order(pool, partial(with_extra_window, segmenter), pairs, ahead=2 * threads)
        )
        for arrays, own in in_order(pool, partial(cut_up, thresholds=thresholds), blocks(done), threads):
            parts.append(arrays)
            yield from own

    def embedded(batch: dict[int, Floats]) -> Iterable[tuple[int, Floats]]:
        found = unit(np.nan_to_num(embed(np.stack(list(batch.values())))))
        return zip(batch, found.astype(np.float16), strict=True)

    with ThreadPoolExecutor(threads) as pool:
        found = dict(
            chain.from_iterable(in_order(pool, embedded, _by_length(clips(pool)), ahead=4 * threads))
        )
    arrays = {key: np.concatenate([part[key] for part in parts]) for key in NOTHING}
    embeddings = np.array([found[number] for number in range(len(found))] or np.zeros((0, 1)), np.float16)
    return Analysis(samples / SAMPLE_RATE, arrays | {"embeddings": embeddings})


def _by_length(clips: Iterable[Floats]) -> Iterator[dict[int, Floats]]:
    """Batches of numbered clips. Each clip waits for others of its length, however far apart they are."""
    waiting: dict[int, dict[int, Floats]] = defaultdict(dict)
    for number, clip in enumerate(clips):
        waiting[len(clip)][number] = clip
        if len(waiting[len(clip)]) * len(clip) >= BATCH_SAMPLES:
            yield waiting.pop(len(clip))
    yield from waiting.values()
