"""Subtitles that time each word by showing a cue again and again, with the next word highlighted."""

import re
from itertools import groupby, pairwise
from typing import NamedTuple

import attrs

from spkplug_formats.cues import Cue, TimedSpan
from spkplug_formats.markup import parse, text_of

_HIGHLIGHT = re.compile(
    r"<([ubic]|font)\b[^<>]{0,80}>([^<>]+)</\1>|\{\\[^{}]{1,80}\}([^{}]+)\{\\[^{}]{1,80}\}"
)
# The words of a line follow one another closely. After a longer gap, the line is said again.
_LONGEST_GAP = 5.0


class _Showing(NamedTuple):
    """A cue, its markup without the highlight, and the part of its text that is highlighted."""

    cue: Cue
    markup: str
    span: TimedSpan | None


def without_highlights(cues: list[Cue]) -> list[Cue]:
    """Each line once, with the times of its words."""
    lines: list[list[_Showing]] = []
    for _, same in groupby(map(_showing, cues), lambda showing: showing.markup.replace("\xa0", " ")):
        lines.append([])
        reached = 0
        for showing in same:
            again = showing.span is not None and showing.span.until <= reached
            if again or (lines[-1] and showing.cue.start - lines[-1][-1].cue.end > _LONGEST_GAP):
                lines.append([])
                reached = 0
            lines[-1].append(showing)
            reached = showing.span.until if showing.span else reached
    moving = sum(len(line) for line in lines if sum(showing.span is not None for showing in line) > 1)
    return [_merged(line) for line in lines] if 2 * moving > len(cues) else cues


def _showing(cue: Cue) -> _Showing:
    found = _HIGHLIGHT.findall(cue.markup)
    if len(found) != 1:
        return _Showing(cue, cue.markup, None)
    before, *_, after = _HIGHLIGHT.split(cue.markup)
    word = found[0][1] or found[0][2]
    at, until = (len(text_of(parse(part, cue.dialect))) for part in (before, before + word))
    return _Showing(cue, before + word + after, TimedSpan(at, until, cue.start, cue.end))


def _merged(line: list[_Showing]) -> Cue:
    spans = [showing.span for showing in line if showing.span]
    # Some tools leave the earlier words highlighted.
    spans[1:] = [span._replace(at=max(span.at, before.until)) for before, span in pairwise(spans)]
    end = max(showing.cue.end for showing in line)
    return attrs.evolve(line[0].cue, end=end, markup=line[0].markup, word_spans=tuple(spans))
