"""The extractor's embedded segments, called units here, set against the lines of a result."""

from collections import defaultdict
from itertools import groupby, pairwise

import attrs
import numpy as np

from spkplug import UNDECIDED, Array, Floats, Ints, Result
from spkplug.arrays import totals, unit
from spkplug.spans import covered
from spkplug_align.audio_clock import lag_of
from spkplug_edits.history import SET_BY_USER, state_of
from spkplug_edits.lines import can_cut
from spkplug_edits.records import Followers, Line, Voice

LEAST_INSIDE = 0.5  # A unit that lies less than this in a line is not that line's.
RIVAL = 0.8  # A line that covers this much of what the best one does may hold the unit too.


@attrs.frozen(eq=False)
class Units:
    """Every array has a row for each unit that belongs to one line. `labels` index `ids`.

    fixed        true where the user moved or confirmed the line
    confidences  the line's
    talking      [units, speakers]  the share of the unit during which each speaker has a line
    """

    ids: list[str]
    spans: Floats
    vectors: Floats
    lines: Ints
    labels: Ints
    fixed: Array
    confidences: Floats
    talking: Floats

    @classmethod
    def of(cls, result: Result, spans: Floats, vectors: Floats) -> "Units":
        ids = [each.id for each in result.speakers]
        number = {id: index for index, id in enumerate(ids)}
        owners = np.array([number.get(each.speaker or "", UNDECIDED) for each in result.segments], int)
        times = np.array([(each.start, each.end) for each in result.segments], float).reshape(-1, 2)
        times += np.array([lag_of(each) for each in result.segments])[:, None]
        lines = _lines_of(spans, vectors, np.nan_to_num(times), owners)
        kept = np.flatnonzero(lines != UNDECIDED)
        fixed = np.array([state_of(each) in SET_BY_USER for each in result.segments], bool)
        sure = np.array([1.0 if each.confidence is None else each.confidence for each in result.segments])
        spans, lines, timed = spans[kept], lines[kept], ~np.isnan(times).any(axis=1)
        talking = [covered(spans, times[timed & (owners == each)]) for each in range(len(ids))]
        shares = np.reshape(talking, (len(ids), len(kept))).T / np.diff(spans)
        return cls(ids, spans, vectors[kept], lines, owners[lines], fixed[lines], sure[lines], shares)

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
            cuts = [(self.spans[a[-1], 1] + self.spans[b[0], 0]) / 2 for a, b in pairwise(runs)]
            edges = [line.start, *(round(float(each) - lag_of(line), 3) for each in cuts), line.end]
            for run, (start, end) in zip(runs, pairwise(edges), strict=True):
                if (label := int(labels[run[0]])) != source:
                    confidence = round(float(np.average(confidences[run], weights=self.seconds[run])), 3)
                    parts[source, label].append((whole if len(runs) == 1 else Line(start, end), confidence))
        voices = {each: Voice.of(result, self.ids[each]).brief() for pair in parts for each in pair}
        return tuple(
            Followers(voices[source], voices[to], *zip(*moved, strict=True))
            for (source, to), moved in parts.items()
        )


def _lines_of(spans: Floats, vectors: Floats, times: Floats, owners: Ints) -> Ints:
    """[units]: the line that each lies in, or `UNDECIDED`.

    Of overlapping lines, that is the one with the unit's own extent, or else that of the nearest centroid.
    """
    order = np.flatnonzero(owners != UNDECIDED)
    order = order[np.argsort(times[order, 0], kind="stable")]
    firsts = np.maximum.accumulate(times[order, 1]).searchsorted(spans[:, 0], "right")
    lasts = times[order, 0].searchsorted(spans[:, 1])
    lines, edges = np.full(len(spans), UNDECIDED), times.tolist()
    overlapped = {}
    for number, (start, end) in enumerate(spans.tolist()):
        near = order[firsts[number] : lasts[number]].tolist()
        shared = {line: min(end, edges[line][1]) - max(start, edges[line][0]) for line in near}
        most = max(shared.values(), default=0)
        if most > LEAST_INSIDE * (end - start):
            rivals = [line for line in near if shared[line] >= RIVAL * most]
            filled = [line for line in rivals if shared[line] >= RIVAL * (edges[line][1] - edges[line][0])]
            if len(filled) == 1 and len(rivals) > 1 and shared[filled[0]] >= RIVAL * (end - start):
                rivals = filled
            lines[number] = rivals[0] if len(rivals) == 1 else UNDECIDED
            if len(rivals) > 1:
                overlapped[number] = rivals
    if overlapped:
        clear = np.flatnonzero(lines != UNDECIDED)
        weighted = vectors[clear] * np.diff(spans[clear]).astype(np.float32)
        centroids = unit(totals(weighted, owners[lines[clear]], owners.max() + 1))
        for number, rivals in overlapped.items():
            lines[number] = rivals[(centroids[owners[rivals]] @ vectors[number]).argmax()]
    return lines
