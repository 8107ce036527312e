"""Cut speech into subtitles as the trade does: two short lines, broken where a sentence or a clause ends."""

import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from spkplug import Seconds, Segment
from spkplug_formats.assembly import SENTENCE_ENDS, is_abbreviation
from spkplug_formats.prefixes import has_dash, prefix_at
from spkplug_formats.values import one_line

LINE_WIDTH, LINES = 42, 2
LONGEST_CUE: Seconds = 7.0
# A word or two may be said faster than anyone can read them.
SHORTEST_CUE: Seconds = 1.0
# A cue stays until the next across a shorter gap, so that the screen does not flicker.
SHORTEST_GAP: Seconds = 0.5

# What a break costs after a sentence, a clause, a phrase, any word, a word that leans on the next, and
# where the next line would read as another speaker's. A cue costs `_CUE`, and a short one up to twice that.
_SENTENCE, _CLAUSE, _PHRASE, _WORD, _LEANING, _MISLEADING = 0, 4, 9, 18, 28, 80
_CUE = 4
_CLAUSE_ENDS = tuple(",;:—–、，；：")
_CLOSERS = "\"”’'»)]」』"
_OPENS_PHRASE = frozenset(
    """and but or so because although though that which who when where while if unless until
    und aber oder weil dass wenn et mais ou parce qui que quand y pero porque cuando""".split()  # noqa: SIM905
)
_LEANS_ON_NEXT = frozenset(
    """a an the of to in on at for with from by my your his its our their i we they and but or very
    der die das den dem ein eine le la les un une de du des el los las una""".split()  # noqa: SIM905
)
_CHINESE_OR_JAPANESE = "\u3041-\u30ff\u3400-\u9fff"
_TOKEN = rf"[「『（]*[{_CHINESE_OR_JAPANESE}][^\s\w「『（]* ?|[^\s{_CHINESE_OR_JAPANESE}]+ ?"


class Excerpt(NamedTuple):
    """The part of a segment that one cue shows."""

    start: Seconds
    end: Seconds
    text: str


def excerpts(start: Seconds, end: Seconds, segment: Segment, first_label: str, label: str) -> list[Excerpt]:
    """Room is left for `first_label` in the first cue, and for `label` in each of the others."""
    tokens = _tokens(text := one_line(segment.text))
    widths = [_width(token) for token in tokens]
    if not tokens or (end - start <= LONGEST_CUE and _reach(tokens, widths, 0, first_label) == len(tokens)):
        return [Excerpt(start, end, text)]
    starts, ends = _token_times(start, end, segment, tokens)
    breaks = [*_break_costs(tokens), 0]
    for at, (said, following) in enumerate(zip(ends, starts[1:], strict=False)):
        if following - said > SHORTEST_GAP and breaks[at] < _MISLEADING:
            breaks[at] = min(breaks[at], _CLAUSE)
    edges = [0, *accumulate(widths)]
    costs, firsts = [0.0] + [math.inf] * len(tokens), [0] * (len(tokens) + 1)
    for first in range(len(tokens)):
        for last in range(first, _reach(tokens, widths, first, label if first else first_label)):
            if last > first and ends[last] - starts[first] > LONGEST_CUE:
                break
            emptiness = 1 - (edges[last + 1] - edges[first]) / (LINES * LINE_WIDTH)
            if (cost := costs[first] + breaks[last] + _CUE * (1 + emptiness**2)) < costs[last + 1]:
                costs[last + 1], firsts[last + 1] = cost, first
    cuts = [len(tokens)]
    while cuts[-1]:
        cuts.append(firsts[cuts[-1]])
    cues = []
    for first, after in pairwise(cuts[::-1]):
        until = ends[after - 1]
        if after < len(tokens) and starts[after] - until < SHORTEST_GAP:
            until = starts[after]
        until = min(until, round(starts[first] + LONGEST_CUE, 2))
        cues.append(Excerpt(starts[first], until, "".join(tokens[first:after]).rstrip()))
    return cues


def wrapped(label: str, text: str) -> str:
    """The label and the text, on one line if they fit, or else on two of about equal length."""
    indent = _width(label.rpartition("\n")[2])
    tokens = _tokens(text)
    *lengths, total = accumulate(map(_width, tokens), initial=indent)
    if total <= LINE_WIDTH or "\n" in label or not tokens:
        return label + text

    def cost(at: int) -> tuple[int, float]:
        above, below = lengths[at] - (not at or tokens[at - 1].endswith(" ")), total - lengths[at]
        return max(above, below, LINE_WIDTH), breaks[at] + abs(above - below) / 3

    breaks = [_LEANING if label else math.inf, *_break_costs(tokens)]
    at = min(range(len(tokens)), key=cost)
    return "\n".join(filter(None, [(label + "".join(tokens[:at])).rstrip(), "".join(tokens[at:])]))


def _tokens(text: str) -> list[str]:
    """The pieces between which a line may break, each with the space that follows it."""
    return re.findall(r"\S+ ?" if text.isascii() else _TOKEN, text)


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _reach(tokens: Sequence[str], widths: Sequence[int], first: int, label: str) -> int:
    """The first token that no longer fits in a cue that starts at `first`. One always fits."""
    lines, width = 1 + label.count("\n"), _width(label.rpartition("\n")[2])
    for at in range(first, len(tokens)):
        if width and width + widths[at] - (tokens[at][-1] == " ") > LINE_WIDTH:
            lines, width = lines + 1, 0
        if lines > LINES and at > first:
            return at
        width += widths[at]
    return len(tokens)


def _break_costs(tokens: Sequence[str]) -> list[float]:
    """The cost of a break after each token but the last."""
    costs: list[float] = []
    bracketed = 0
    for at, (token, following) in enumerate(pairwise(tokens)):
        word = token.rstrip()
        bracketed = 0 if word[-1] in ")]" else 8 if word[0] in "([" else max(bracketed - 1, 0)
        rest = "".join(tokens[at + 1 : at + 6])
        looks_labelled = ":" in rest and not rest[0].islower() and prefix_at(rest, 0)
        if looks_labelled or (not following[0].isalnum() and has_dash(rest)):
            costs.append(_MISLEADING)
        elif bracketed or is_abbreviation(word) or not any(map(str.isalnum, following)):
            costs.append(_LEANING)
        elif (closed := word.rstrip(_CLOSERS)).endswith(SENTENCE_ENDS):
            costs.append(_SENTENCE)
        elif closed.endswith(_CLAUSE_ENDS):
            costs.append(_CLAUSE)
        elif word.lower() in _LEANS_ON_NEXT or (word.istitle() and following.istitle()):
            costs.append(_LEANING)
        else:
            costs.append(_PHRASE if following.rstrip().lower() in _OPENS_PHRASE else _WORD)
    return costs


def _token_times(
    start: Seconds, end: Seconds, segment: Segment, tokens: Sequence[str]
) -> tuple[list[Seconds], list[Seconds]]:
    """When each token starts and ends. Between known times, the letters are taken to be evenly paced."""
    import numpy as np

    words = segment.words
    edges = np.cumsum([0, *(len(token.strip()) for token in tokens)])
    lengths = np.cumsum([0, *(len(word.text.replace(" ", "")) for word in words)])
    places = edges if len(words) == len(tokens) else lengths * edges[-1] / max(lengths[-1], 1)
    # One word's end and the next one's start lie at the same place in the text, so each is nudged inwards.
    nudge = 1e-6
    known = [(0.0, start)]
    for word, at, until in zip(words, places.tolist(), places[1:].tolist(), strict=False):
        marks = (at + nudge, word.start), (max(until - nudge, at + nudge), word.end)
        known += [(place, time) for place, time in marks if time is not None]
    where, when = np.array([*known, (edges[-1], end)]).T
    where, when = np.maximum.accumulate(where), np.maximum.accumulate(when.clip(start, end))
    starts, ends = (np.interp(at, where, when).round(3) for at in (edges[:-1] + nudge, edges[1:] - nudge))
    return starts.tolist(), ends.tolist()
