"""Move the times that edits point at, where a new transcript has the same words at other times."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, TypeVar

import attrs

from spkplug import Result, Seconds, Segment
from spkplug_edits.records import Line, Split, Voice

T = TypeVar("T")
LEAST_SHARED = 0.5  # With less of the old words left, those that match may do so by chance.


@attrs.frozen
class Retiming:
    """`starts` and `ends` pair the old time of a line's edge with its new one, in order."""

    starts: Sequence[tuple[Seconds, Seconds]] = ()
    ends: Sequence[tuple[Seconds, Seconds]] = ()

    @classmethod
    def between(cls, old: Result, new: Result) -> "Retiming":
        from spkplug_align.untimed import anchors  # That module is slow to import.

        words = [[word for line in each.segments for word in line.text.split()] for each in (old, new)]
        places = {a + step: b + step for a, b, size in anchors(*words) for step in range(size)}
        if len(places) < LEAST_SHARED * len(words[0]):
            return cls()
        starts, ends = (
            sorted((time, now[places[at]]) for at, time in was.items() if places.get(at) in now)
            for was, now in zip(_edges(old.segments), _edges(new.segments), strict=True)
        )
        return cls(starts, ends) if starts and ends else cls()

    def applied(self, record: T) -> T:
        """A step, or any part of one, on the new clock."""
        changes: dict[str, Any] = {}
        if not self.starts:
            return record
        if isinstance(record, tuple):
            return tuple(map(self.applied, record))  # type: ignore[return-value]
        if not attrs.has(kind := type(record)):
            return record
        if isinstance(record, Line) and record.start is not None and record.end is not None:
            changes["start"], changes["end"] = self._span(record.start, record.end)
        elif isinstance(record, Voice):
            changes["spans"] = tuple(self._span(*span) for span in record.spans)
        elif isinstance(record, Split) and record.time is not None:
            changes["time"] = self._span(record.time, record.time)[0]
        parts = {each.name: self.applied(getattr(record, each.name)) for each in attrs.fields(kind)}
        return kind(**parts | changes)  # type: ignore[return-value]

    def _span(self, start: Seconds, end: Seconds) -> tuple[Seconds, Seconds]:
        """A time inside a line moves with that line."""
        first = self.starts[max(bisect_right(self.starts, start, key=lambda pair: pair[0]) - 1, 0)]
        last = self.ends[min(bisect_left(self.ends, end, key=lambda pair: pair[0]), len(self.ends) - 1)]
        start = round(start + first[1] - first[0], 3)
        return start, max(start, round(end + last[1] - last[0], 3))


def _edges(lines: Sequence[Segment]) -> tuple[dict[int, Seconds], dict[int, Seconds]]:
    """Each line's start by the number of its first word, and its end by that of its last."""
    counts = list(accumulate((len(line.text.split()) for line in lines), initial=0))
    spoken = [(line, counts[at], counts[at + 1] - 1) for at, line in enumerate(lines) if line.text]
    return (
        {first: line.start for line, first, _ in spoken if line.start is not None},
        {last: line.end for line, _, last in spoken if line.end is not None},
    )
