"""Bring a very quiet recording up to a usual level. A usual one passes unchanged.

The gain follows minutes of sound, never a sentence or a pause, so the balance of near and far voices
and of speech and noise stays as it was recorded.
"""

from collections import deque
from collections.abc import Iterable, Iterator

import attrs
import numpy as np

from spkplug import SAMPLE_RATE, Floats

_BLOCK = 4 * SAMPLE_RATE
_FRAME = SAMPLE_RATE // 20
# In blocks. A longer memory is steadier, but slower to follow a real change of level.
_LOOK_AHEAD, _MEMORY = 8, 45
# Levels are the RMS of a block's louder frames. Those in `_USUAL` are left alone.
_USUAL = (0.01, 1.0)
_TARGET = 0.05
_CEILING = 0.3
_MIN_LEVEL = 1e-6
# Speech rises and falls by more than this ratio within a block. Hiss and hum do not.
_SPEECH_MODULATION = 2.0
# The gain stays until it is off by this ratio.
_HYSTERESIS = 3.0


@attrs.frozen(eq=False)
class _Block:
    samples: Floats
    level: float
    modulated: bool


def steady_level(chunks: Iterable[Floats]) -> Iterator[Floats]:
    """Blocks of four seconds, within [-1, 1]."""
    gain = 1.0
    before = None
    for block, following, typical in _with_context(map(_measure, blocks(chunks))):
        if typical is not None:
            gain = _next_gain(gain, typical)
        # Something loud amid the quiet, such as a jingle, is not driven into clipping.
        loudest = max(block.level, following.level, _MIN_LEVEL)
        after = min(gain, max(_CEILING / loudest, 1.0))
        samples = block.samples
        if before is not None and before != after:
            samples = samples * np.geomspace(before, after, len(samples), dtype=np.float32)
        elif after != 1:
            samples = samples * np.float32(after)
        before = after
        yield samples.clip(-1, 1)


def _next_gain(gain: float, typical: float) -> float:
    if gain == 1 and _USUAL[0] <= typical <= _USUAL[1]:
        return 1.0
    if _TARGET / _HYSTERESIS <= typical * gain <= _TARGET * _HYSTERESIS:
        return gain
    return 1.0 if _USUAL[0] <= typical <= _USUAL[1] else _TARGET / typical


def _with_context(measured: Iterable[_Block]) -> Iterator[tuple[_Block, _Block, float | None]]:
    """Each block, the one after it, and the typical level of modulated sound around them, if any."""
    waiting: deque[_Block] = deque()
    levels: deque[float] = deque(maxlen=_MEMORY)

    def release() -> tuple[_Block, _Block, float | None]:
        block = waiting.popleft()
        typical = sorted(levels)[len(levels) * 2 // 3] if levels else None
        return block, waiting[0] if waiting else block, typical

    for block in measured:
        waiting.append(block)
        if block.modulated:
            levels.append(block.level)
        if len(waiting) > _LOOK_AHEAD:
            yield release()
    while waiting:
        yield release()


def _measure(samples: Floats) -> _Block:
    frames = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)
    centred = frames - np.einsum("ij->i", frames)[:, None] / _FRAME
    levels = np.sort(np.sqrt(np.vecdot(centred, centred) / _FRAME))
    # Digital silence is left out, or the edge of a gap would make hiss look modulated.
    levels = levels[levels > _MIN_LEVEL / 100]
    if not len(levels):
        return _Block(samples, 0.0, False)
    soft, loud = levels[len(levels) // 10], levels[len(levels) * 9 // 10]
    return _Block(samples, float(loud), bool(loud > max(soft * _SPEECH_MODULATION, _MIN_LEVEL)))


def blocks(chunks: Iterable[Floats]) -> Iterator[Floats]:
    """The same samples in blocks of four seconds; the last may be shorter."""
    pending: list[Floats] = []
    size = 0
    for chunk in chunks:
        pending.append(chunk)
        size += len(chunk)
        if size >= _BLOCK:
            joined = np.concatenate(pending)
            size %= _BLOCK
            yield from joined[: len(joined) - size].reshape(-1, _BLOCK)
            pending = [joined[len(joined) - size :]]
    if size:
        yield np.concatenate(pending)
