"""The extractor's embedded segments, called units here, set against the lines of a result."""

from collections import defaultdict
from itertools import groupby

import attrs
import numpy as np

from spkplug import UNDECIDED, Array, Floats, Ints, Result
from spkplug_edits.history import SET_BY_USER, state_of
from spkplug_edits.lines import can_cut
from spkplug_edits.records import Followers, Line, Voice

LEAST_INSIDE = 0.5  # A unit that lies less than this in a line is not that line's.
RIVAL = 0.6  # A unit that another speaker's line covers this nearly as much may be either's.


@attrs.frozen(eq=False)
class Units:
    """Every array has a row for each unit that belongs to one line. `labels` index `ids`.

    `fixed` is true where the user moved or confirmed the line.
    """

    ids: list[str]
    spans: Floats
    vectors: Floats
    lines: Ints
    labels: Ints
    fixed: Array
    numbers: Ints

    @classmethod
    def of(cls, result: Result, spans: Floats, vectors: Floats) -> "Units":
        ids = [each.id for each in result.speakers]
        number = {id: index for index, id in enumerate(ids)}
        owners = np.array([number.get(each.speaker or "", UNDECIDED) for each in result.segments], int)
        times = np.array([(each.start, each.end) for each in result.segments], float).reshape(-1, 2)
        lines = _lines_of(spans, np.nan_to_num(times), owners)
        kept = np.flatnonzero(lines != UNDECIDED)
        fixed = np.array([state_of(each) in SET_BY_USER for each in result.segments], bool)
        lines = lines[kept]
        return cls(ids, spans[kept], vectors[kept], lines, owners[lines], fixed[lines], kept)

    @property
    def seconds(self) -> Floats:
        return self.spans[:, 1] - self.spans[:, 0]

    def followers(self, result: Result, labels: Ints, confidences: Floats) -> tuple[Followers, ...]:
        """What must move for the units to have these labels. A line is cut only where it can be."""
        parts: dict[tuple[int, int], list[tuple[Line, float]]] = defaultdict(list)
        for index in np.unique(self.lines[labels != self.labels]).tolist():
            own, line = np.flatnonzero(self.lines == index), result.segments[index]
            source, whole = int(self.labels[own[0]]), Line.of(result, index)
            runs = [np.array([*run]) for _, run in groupby(own, labels.__getitem__)]
            if not can_cut(line):
                best = np.bincount(labels[own], self.seconds[own]).argmax()
                runs = [own[labels[own] == best]]
            for at, run in enumerate(runs):
                start = line.start if at == 0 else round(float(self.spans[run[0], 0]), 3)
                end = line.end if at == len(runs) - 1 else round(float(self.spans[run[-1], 1]), 3)
                if (label := int(labels[run[0]])) != source:
                    confidence = round(float(np.average(confidences[run], weights=self.seconds[run])), 3)
                    parts[source, label].append((whole if len(runs) == 1 else Line(start, end), confidence))
        voices = {each: Voice.of(result, self.ids[each]).brief() for pair in parts for each in pair}
        return tuple(
            Followers(voices[source], voices[to], *zip(*moved, strict=True))
            for (source, to), moved in parts.items()
        )


def _lines_of(spans: Floats, times: Floats, owners: Ints) -> Ints:
    """[units]: the line that each lies in, or `UNDECIDED`."""
    order = np.flatnonzero(owners != UNDECIDED)
    order = order[np.argsort(times[order, 0], kind="stable")]
    firsts = np.maximum.accumulate(times[order, 1]).searchsorted(spans[:, 0], "right")
    lasts = times[order, 0].searchsorted(spans[:, 1])
    lines = np.full(len(spans), UNDECIDED)
    edges, speakers = times.tolist(), owners.tolist()
    for unit, (start, end) in enumerate(spans.tolist()):
        near = order[firsts[unit] : lasts[unit]].tolist()
        shared = {line: min(end, edges[line][1]) - max(start, edges[line][0]) for line in near}
        if shared and shared[best := max(shared, key=shared.__getitem__)] > LEAST_INSIDE * (end - start):
            rivals = (shared[line] for line in near if speakers[line] != speakers[best])
            if max(rivals, default=0) < RIVAL * shared[best]:
                lines[unit] = best
    return lines
