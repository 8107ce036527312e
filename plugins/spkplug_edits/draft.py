"""A result while it is being edited, and where a record's anchors lie in it.

In the result that a record was made from, an anchor matches exactly. After a run with another model the
lines and voices differ, and it takes what covers the same speech.
"""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches

import attrs
import numpy as np

from spkplug import Result, Seconds, Segment, name_key
from spkplug.spans import covered
from spkplug_edits.history import ids_in
from spkplug_edits.lines import cut_at_time
from spkplug_edits.records import Line, Voice

SLACK: Seconds = 0.3  # A line that reaches no further than this beyond an anchor is not cut.
ALIKE_TEXT = 0.85  # An untimed line is still found after a typo in the transcript was mended.


class Draft:
    """`times` [lines, 2] follows `lines`, with NaN where a line is untimed."""

    def __init__(self, result: Result) -> None:
        self.source = result
        self.lines = list(result.segments)
        self.speakers = {each.id: each for each in result.speakers}
        self.times = np.array([(each.start, each.end) for each in self.lines], float).reshape(-1, 2)

    def result(self) -> Result:
        """Without the speakers who have lost their last line."""
        gone = ids_in(self.source.segments) - ids_in(self.lines)
        speakers = tuple(each for each in self.speakers.values() if each.id not in gone)
        return attrs.evolve(self.source, segments=tuple(self.lines), speakers=speakers)

    def named(self, name: str) -> str | None:
        """The id of the speaker with this name."""
        wanted = name_key(name)
        return next((s.id for s in self.speakers.values() if s.name and name_key(s.name) == wanted), None)

    def speaker(self, voice: Voice) -> str | None:
        """The id of whoever has most of the voice's speech."""
        votes: Counter[str | None] = Counter()
        if voice.spans:
            seconds = covered(np.nan_to_num(self.times), np.array(voice.spans))
            for index in np.flatnonzero(seconds > 0).tolist():
                votes[self.lines[index].speaker] += seconds[index]
        for line in voice.lines:
            votes.update(self.lines[index].speaker for index in self.find(line)[:1])
        found = [id for id in votes if id is not None]
        if not voice.spans and not voice.lines and voice.id in self.speakers:
            return voice.id
        return max(found, key=lambda id: (round(votes[id], 3), id == voice.id), default=None)

    def exactly(self, line: Line) -> int | None:
        if line.start is None or line.end is None:
            same = [index for index, each in enumerate(self.lines) if each.text == line.text]
            same = [index for index in same if self.lines[index].start is None] or same
        else:
            close = (np.abs(self.times - (line.start, line.end)) < 1e-3).all(axis=1)
            same = [index for index in np.flatnonzero(close).tolist() if self.lines[index].text == line.text]
        return same[min(line.repeat, len(same) - 1)] if same else None

    def find(self, line: Line, speaker: str | None = None) -> list[int]:
        """The lines that hold this speech, best fit first. Of overlapping lines, only the better fit."""
        if (index := self.exactly(line)) is not None and speaker in (None, self.lines[index].speaker):
            return [index]
        if line.start is None or line.end is None or np.isnan(self.times).all():
            texts = [each.text for each in self.lines]
            return [texts.index(each) for each in get_close_matches(line.text, texts, 1, ALIKE_TEXT) if each]
        starts, ends = self.times.T
        shared = np.minimum(ends, line.end) - np.maximum(starts, line.start)
        fit = shared / (np.maximum(ends, line.end) - np.minimum(starts, line.start)).clip(1e-6)
        found: list[int] = []
        for index in sorted(np.flatnonzero(shared > 0).tolist(), key=lambda index: -fit[index]):
            inside = self.times[[index]].clip(line.start, line.end)
            is_free = covered(inside, self.times[found])[0] <= shared[index] / 2
            if is_free and speaker in (None, self.lines[index].speaker):
                found.append(index)
        return found

    def isolate(self, line: Line, speaker: str | None = None) -> list[int]:
        """Like `find`, but a longer line is cut where it can be, and lines mostly outside are left out."""
        found = self.find(line, speaker)
        if line.start is None or line.end is None or np.isnan(self.times[found]).any():
            return found
        if self.exactly(line) in found:
            return found
        for edge in (line.end, line.start):
            for index in self.find(line, speaker):
                start, end = self.times[index]
                beyond, inside = (end - edge, edge - start)[:: 1 if edge == line.end else -1]
                worth_it = beyond > SLACK and inside > min(SLACK, (line.end - line.start) / 2)
                if worth_it and (parts := cut_at_time(self.lines[index], edge)):
                    self.split(index, parts)
                    break
        found = self.find(line, speaker)
        shared = covered(self.times[found], np.array([[line.start, line.end]]))
        mostly = 2 * shared >= np.diff(self.times[found])[:, 0]
        return [index for index, keep in zip(found, mostly, strict=True) if keep]

    def split(self, index: int, parts: Sequence[Segment]) -> None:
        """The second part goes after any overlapping lines that start before it."""
        first, second = parts
        place = index + 1
        while second.start is not None and place < len(self.lines) and self.times[place, 0] < second.start:
            place += 1
        self.lines[index] = first
        self.lines.insert(place, second)
        self.times[index] = np.array([first.start, first.end], float)
        self.times = np.insert(self.times, place, np.array([second.start, second.end], float), axis=0)
