"""Live and automatic captions show each line several times."""

from itertools import pairwise

import attrs

from spkplug_formats.cues import Cue
from spkplug_formats.markup import parse, text_of


def unroll(cues: list[Cue]) -> list[Cue]:
    """Captions that roll up, or grow word by word, with each line once, in the cue that first shows it."""
    cues = sorted(cues, key=lambda cue: cue.start)
    lines = [_lines(cue) for cue in cues]
    kept = [0, *(_repeated(before, after) for before, after in pairwise(lines))]
    for number, (before, cue) in enumerate(pairwise(cues), 1):
        kept[number] *= cue.start - before.end < 10
    # A line that is simply said twice is no sign of rolling; one that is followed by a new line is.
    moving = sum(
        0 < count < len(mine) or (count > 0 and mine[count - 1][0] != before[-1][0])
        for count, mine, before in zip(kept[1:], lines[1:], lines, strict=False)
    )
    # Nor is a song that takes up a line now and then: captions that roll do so nearly every time.
    touching = all(cue.start - before.end < 0.2 for before, cue in pairwise(cues))
    steady = moving >= (2 if touching else 3) and sum(map(bool, kept)) >= 0.75 * (len(cues) - 1)
    if not steady and moving < max(len(cues) / 5, 10):
        return cues
    unrolled: list[tuple[Cue, list[str]]] = []
    for number, (cue, mine, count) in enumerate(zip(cues, lines, kept, strict=True)):
        if count and mine[count - 1][0] != lines[number - 1][-1][0]:
            unrolled[-1][1][-1] = mine[count - 1][1]
        if fresh := [markup for _, markup in mine[count:]]:
            unrolled.append((cue, fresh))
        elif count:
            last, markups = unrolled[-1]
            unrolled[-1] = attrs.evolve(last, end=max(last.end, cue.end)), markups
    return [attrs.evolve(cue, markup="\n".join(markups)) for cue, markups in unrolled]


def _lines(cue: Cue) -> list[tuple[str, str]]:
    """The text and the markup of each line that shows."""
    return [
        (text, markup)
        for markup in cue.markup.split("\n")
        if (text := " ".join(text_of(parse(markup, cue.dialect)).split()))
    ]


def _repeated(before: list[tuple[str, str]], after: list[tuple[str, str]]) -> int:
    """How many lines at the top of a cue ended the one before. The last of them may have grown."""
    for count in range(min(len(before), len(after), 4), 0, -1):
        old, new = [text for text, _ in before[-count:]], [text for text, _ in after[:count]]
        if old[:-1] == new[:-1] and f"{new[-1]} ".startswith(f"{old[-1]} "):
            return count
    return 0
