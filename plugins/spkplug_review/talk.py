"""How long each speaker of a recording talks, and where they are best heard."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

import attrs

from spkplug import Result, Seconds, Speaker
from spkplug_align.audio_clock import on_audio_clock

SAMPLE_SECONDS: Seconds = 8.0
_LONGEST_PAUSE: Seconds = 0.6  # Inside one sample.
_SHORTEST_SAMPLE: Seconds = 0.05

Span = tuple[Seconds, Seconds]
Line = tuple[Seconds | None, Seconds | None, str | None]  # A segment's start, end and speaker id.


@attrs.frozen(eq=False)
class Talker:
    """A speaker as the pages show them. `number` is their place on the page, and picks their colour."""

    speaker: Speaker
    number: int
    seconds: Seconds
    turns: int
    sample: Span | None
    sample_overlaps: bool

    @property
    def label(self) -> str:
        """The same on every page: an unnamed voice goes by its id across recordings."""
        return self.speaker.name or self.speaker.voice or self.speaker.id

    @property
    def initials(self) -> str:
        words = unicodedata.normalize("NFC", self.speaker.name or "").split()
        letters = [word[0].upper() for word in words if word[0].isalpha()]
        return "".join(letters[:1] + letters[1:][-1:]) or "?"


def lines_of(result: Result) -> list[Line]:
    return [(each.start, each.end, each.speaker) for each in on_audio_clock(result).segments]


def talkers(result: Result, order: Iterable[str] = (), lines: Sequence[Line] = ()) -> list[Talker]:
    """Every speaker: first the ids in `order`, then the rest by talk time."""
    lines = lines or lines_of(result)
    turns = [
        (start, end, who) for start, end, who in lines if who and start is not None and end and end > start
    ]
    seconds, solos = _talk_times_and_solos(turns)
    counts = Counter(who for who, _ in groupby(lines, itemgetter(2)))
    places = {id: place for place, id in enumerate(order)}
    ranked = sorted(
        result.speakers,
        key=lambda each: (places.get(each.id, len(places)), -seconds[each.id], -counts[each.id]),
    )
    found = []
    for number, speaker in enumerate(ranked):
        own = ((start, end) for start, end, who in reversed(turns) if who == speaker.id)
        span = solos.get(speaker.id) or max(own, key=lambda span: span[1] - span[0], default=None)
        sample = span and (span[0], min(span[1], span[0] + SAMPLE_SECONDS))
        overlaps = speaker.id not in solos
        found.append(Talker(speaker, number, seconds[speaker.id], counts[speaker.id], sample, overlaps))
    return found


def length(result: Result, lines: Sequence[Line] = ()) -> Seconds:
    return max([result.duration or 0, *(end or 0 for _, end, _ in lines or lines_of(result))])


def _talk_times_and_solos(
    turns: Iterable[tuple[Seconds, Seconds, str]],
) -> tuple[dict[str, Seconds], dict[str, Span]]:
    """One sweep in plain Python: an index has thousands of short results, where numpy's calls cost most.

    A speaker's solo is their longest passage in which nobody else talks.
    """
    edges = sorted(edge for start, end, who in turns for edge in ((start, 1, who), (end, -1, who)))
    seconds: dict[str, Seconds] = defaultdict(float)
    solos: dict[str, Span] = {}
    open_turns: dict[str, int] = {}
    alone, began, ended, previous = None, 0.0, 0.0, 0.0
    for time, step, who in edges:
        if time > previous and len(open_turns) > 1:
            alone = None
        elif time > previous and open_turns:
            (talking,) = open_turns
            if talking != alone or previous - ended > _LONGEST_PAUSE:
                alone, began = talking, previous
            ended = time
            start, end = solos.get(talking, (0.0, _SHORTEST_SAMPLE))
            if ended - began > end - start:
                solos[talking] = began, ended
        before = open_turns.pop(who, 0)
        if before + step:
            open_turns[who] = before + step
        if not (before and before + step):
            seconds[who] -= step * time
        previous = time
    return seconds, solos
