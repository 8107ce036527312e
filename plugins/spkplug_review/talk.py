"""When each speaker of a recording talks, and where they are best heard."""

import unicodedata
from collections import defaultdict

import attrs
import numpy as np

from spkplug import Floats, Result, Seconds, Speaker
from spkplug.spans import merge_spans

SAMPLE_SECONDS: Seconds = 8.0
_PAUSE: Seconds = 0.6
# A shorter stretch could be lost to rounding between the page and the result file.
_SHORTEST_SOLO: Seconds = 0.05

Span = tuple[Seconds, Seconds]


@attrs.frozen(eq=False)
class Talker:
    """`number` is the rank by talk time.

    `solo` is their longest unbroken speech with nobody else's, and `passage` the same with pauses allowed.
    """

    speaker: Speaker
    number: int
    spans: Floats
    turns: int
    solo: Span | None
    passage: Span | None

    @property
    def seconds(self) -> Seconds:
        return _total(self.spans)

    @property
    def sample(self) -> Span | None:
        start, end = self.passage or self.solo or _longest(self.spans)
        return (start, min(end, start + SAMPLE_SECONDS)) if end > start else None

    @property
    def handle(self) -> str:
        """How `enroll` is told who is meant. A time outlasts a rerun, which an id may not."""
        return f"@{sum(self.solo) / 2:.2f}" if self.solo else self.speaker.id

    @property
    def initials(self) -> str:
        words = unicodedata.normalize("NFC", self.speaker.name or "").split()
        letters = [word[0].upper() for word in words if word[0].isalpha()]
        return "".join(letters[:1] + letters[1:][-1:]) or "?"


def talkers(result: Result) -> list[Talker]:
    """Every speaker, the most talkative first."""
    times: dict[str, list[Span]] = defaultdict(list)
    for start, end, speaker in result.turns():
        if end > start:
            times[speaker].append((start, end))
    turns: dict[str | None, int] = defaultdict(int)
    previous = None
    for segment in result.segments:
        turns[segment.speaker] += segment.speaker != previous
        previous = segment.speaker
    spans = {speaker.id: merge_spans(np.array(times[speaker.id])) for speaker in result.speakers}
    ranked = sorted(result.speakers, key=lambda speaker: (-_total(spans[speaker.id]), -turns[speaker.id]))
    solos = _longest_solos([spans[speaker.id] for speaker in ranked])
    passages = _longest_solos([merge_spans(spans[speaker.id], _PAUSE) for speaker in ranked])
    return [
        Talker(speaker, number, spans[speaker.id], turns[speaker.id], solos.get(number), passages.get(number))
        for number, speaker in enumerate(ranked)
    ]


def length(result: Result) -> Seconds:
    return max([result.duration or 0, *(segment.end or 0 for segment in result.segments)])


def _total(spans: Floats) -> Seconds:
    return float((spans[:, 1] - spans[:, 0]).sum())


def _longest(spans: Floats) -> Span:
    start, end = max(spans.tolist(), key=lambda span: span[1] - span[0], default=(0.0, 0.0))
    return start, end


def _longest_solos(spans: list[Floats]) -> dict[int, Span]:
    """By position in `spans`, each of which is one speaker's and does not overlap itself."""
    edges = sorted((time, who) for who, own in enumerate(spans) for time in own.ravel().tolist())
    talking: set[int] = set()
    solos: dict[int, Span] = {}
    since = 0.0
    for time, who in edges:
        if len(talking) == 1:
            (alone,) = talking
            start, end = solos.get(alone, (0.0, _SHORTEST_SOLO))
            if time - since > end - start:
                solos[alone] = since, time
        talking ^= {who}
        since = time
    return solos
