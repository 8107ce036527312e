"""Times, shares, paths and shapes as the pages show them."""

import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

import numpy as np

from spkplug import Seconds
from spkplug.spans import merge_spans

# The timeline's width in SVG units: finer than any screen, so that detail below it can be merged.
TIMELINE_WIDTH = 4000
_TICK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_MOST_TICKS = 8


def clock(time: Seconds) -> str:
    """As a player shows it: 1:05, or 1:01:05."""
    minutes, seconds = divmod(int(max(time, 0)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def amount(time: Seconds) -> str:
    if time < 9.95:
        return f"{time:.1f} s"
    minutes, seconds = divmod(round(time), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def percent(probability: float) -> str:
    """Rounded down, so that nothing looks surer than it is."""
    return f"{math.floor(probability * 100 + 1e-9)}%"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def relative_url(target: Path | str, folder: Path) -> str:
    try:
        relative = os.path.relpath(target, folder)
    except ValueError:  # Windows has no relative path between drives.
        return Path(target).absolute().as_uri()
    return quote(os.fsencode(relative.replace(os.sep, "/")))


def ticks(duration: Seconds) -> list[int]:
    """Round times for the timeline's axis, none so late that its label would not fit."""
    hourly = 3600 * math.ceil(duration / _MOST_TICKS / 3600)
    step = next((step for step in _TICK_STEPS if duration / step <= _MOST_TICKS), hourly)
    return list(range(0, math.ceil(duration * 0.95), step))


def lane(spans: Sequence[tuple[Seconds, Seconds]], duration: Seconds) -> str:
    """One SVG path for all of a speaker's turns, since thousands of elements would be slow."""
    scaled = merge_spans(np.array(spans) * TIMELINE_WIDTH / duration, gap=0.5).tolist()
    return "".join(f"M{start:.1f} 0h{max(end - start, 2):.1f}v1H{start:.1f}z" for start, end in scaled)


def cells(numbers: Iterable[int]) -> str:
    """An SVG path with a mark in each of these cells, one unit wide."""
    return "".join(f"M{number}.08 0h.84v1h-.84z" for number in sorted(numbers))
