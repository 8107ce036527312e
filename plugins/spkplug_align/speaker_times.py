"""When a speaker talks: alone, for how long, or at a given time."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from spkplug import Floats, Result, Seconds
from spkplug.spans import covered, merge_spans
from spkplug_align.audio_clock import on_audio_clock

PAUSE: Seconds = 0.3  # A turn goes on across a pause this short.
NEAR: Seconds = 1.0  # A time read off a player may miss the turn by this much.
WORDS_PER_SECOND = 2.7


def solo_spans(result: Result, ids: Collection[str]) -> Floats:
    """[spans, 2]: where in the audio the speaker with these ids talks and nobody else does."""
    return solo_lines(on_audio_clock(result), ids)


def solo_lines(result: Result, ids: Collection[str]) -> Floats:
    """The same at the lines' own times, which may lag the audio."""
    turns = result.turns()
    times = np.array([turn[:2] for turn in turns]).reshape(-1, 2)
    theirs = np.array([turn[2] in ids for turn in turns], bool)
    own = merge_spans(times[theirs], PAUSE)
    edges = np.unique(times)
    pieces = np.stack([edges[:-1], edges[1:]], axis=1)
    return merge_spans(pieces[(covered(pieces, own) > 1e-6) & (covered(pieces, times[~theirs]) < 1e-6)])


def neighbourhoods(result: Result) -> dict[str, Result]:
    """By speaker id, only the turns near theirs. Asking these about every speaker takes linear time."""
    timed = (each for each in result.segments if None not in (each.start, each.end, each.speaker))
    segments = sorted(timed, key=lambda each: (each.start, each.end, each.speaker))
    turns = Result("", tuple(segments)).turns()
    starts = np.array([turn[0] for turn in turns])
    reaches = np.maximum.accumulate([turn[1] for turn in turns])
    near: dict[str, set[int]] = defaultdict(set)
    for start, end, id in turns:
        near[id].update(range(reaches.searchsorted(start - PAUSE), starts.searchsorted(end + PAUSE, "right")))
    return {id: Result("", tuple(segments[at] for at in sorted(own))) for id, own in near.items()}


def clearest_times(result: Result, ids: Collection[str], count: int) -> list[Seconds]:
    """The middles of the speaker's longest turns, which are theirs however the edges move."""
    solo = solo_lines(result, ids).tolist()
    own = [(start, end) for start, end, id in result.turns() if id in ids]
    longest = sorted(solo or own, key=lambda span: span[0] - span[1])[:count]
    return [round((start + end) / 2, 2) for start, end in longest]


def speakers_at(result: Result, time: Seconds) -> list[str]:
    """The ids of those who talk at `time`, or else of whoever does nearest to it."""
    distances = [(max(start - time, time - end, 0), id) for start, end, id in result.turns()]
    least = min((distance for distance, _ in distances), default=0)
    return sorted({id for distance, id in distances if distance == least <= NEAR})


def timed_talk(result: Result) -> dict[str, Seconds]:
    """How long each speaker talks, by id. Overlap with oneself counts once. Empty for untimed text."""
    totals: dict[str, Seconds] = {}
    reached: dict[str, Seconds] = {}
    for start, end, id in sorted(result.turns()):
        since = max(start, reached.get(id, start))
        reached[id] = max(since, end)
        totals[id] = totals.get(id, 0.0) + reached[id] - since
    return {speaker.id: totals.get(speaker.id, 0.0) for speaker in result.speakers if totals}


def talk_time(result: Result) -> dict[str, Seconds]:
    """The same for any id, with an estimate from the words where a turn has no length."""
    totals: dict[str, Seconds] = defaultdict(float, timed_talk(result))
    for segment in result.segments:
        if segment.speaker is not None and (segment.start is None or segment.end in (None, segment.start)):
            totals[segment.speaker] += len(segment.text.split()) / WORDS_PER_SECOND
    return totals


def parse_time(text: str) -> Seconds:
    """83.5, 1:23.5 or 0:01:23,5. Raises ValueError."""
    parts = [float(part) for part in text.replace(",", ".").split(":")]
    if len(parts) > 3 or not all(0 <= part < 1e9 for part in parts):
        raise ValueError(text)
    return float(sum(part * 60**power for power, part in enumerate(reversed(parts))))
