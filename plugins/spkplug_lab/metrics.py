"""Identification error rate (the first paper's equation 5), in time linear in the number of turns."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice

import attrs
import numpy as np

from spkplug import Floats, Result, Seconds, name_key
from spkplug.spans import merge_spans

OTHER = "_other"  # No name's key holds an underscore.
# pyannote.metrics is quadratic in the segments of one call.
SITUATIONS_A_CALL = 40

Track = tuple[str, Floats]
Situation = tuple[tuple[str, ...], tuple[str, ...]]


@attrs.frozen
class Errors:
    """Seconds of reference speech and of each kind of error. They add up over recordings."""

    speech: Seconds = 0.0
    miss: Seconds = 0.0
    false_alarm: Seconds = 0.0
    confusion: Seconds = 0.0

    def __add__(self, other: "Errors") -> "Errors":
        return Errors(*(a + b for a, b in zip(attrs.astuple(self), attrs.astuple(other), strict=True)))

    @property
    def ier(self) -> float:
        """In percent."""
        return self.rates()["ier"]

    def rates(self) -> dict[str, float]:
        """Percentages of the speech. With no speech any error is 100, as in pyannote.metrics."""
        parts = {"miss": self.miss, "false_alarm": self.false_alarm, "confusion": self.confusion}
        parts = {"ier": sum(parts.values())} | parts
        return {
            key: 100 * (part / self.speech if self.speech else float(part > 0)) for key, part in parts.items()
        }

    def to_json(self) -> dict[str, float]:
        return {key: round(value, 3) for key, value in (self.rates() | {"speech": self.speech}).items()}


def identification_errors(
    reference: Result,
    hypothesis: Result,
    known: Iterable[str] | None = None,
    uem: Floats | None = None,
    collar: Seconds = 0.0,
) -> Errors:
    """Overlap is scored. Given `known`, everyone else is one label, on both sides.

    Only the spans `uem` count, if given, less a `collar` of that total width at each reference boundary.
    """
    from pyannote.core import Annotation, Segment, Timeline
    from pyannote.metrics.identification import IdentificationErrorRate

    keys = None if known is None else {name_key(name) for name in known}
    situations = iter(_situations(_tracks(reference, keys), _tracks(hypothesis, keys), uem, collar).items())
    metric = IdentificationErrorRate()
    # The error does not depend on the order of time, so each situation stands once, at its total length.
    while batch := list(islice(situations, SITUATIONS_A_CALL)):
        sides, clock = (Annotation(), Annotation()), 0.0
        for situation, seconds in batch:
            for annotation, labels in zip(sides, situation, strict=True):
                for track, label in enumerate(labels):
                    annotation[Segment(clock, clock + seconds), track] = label
            clock += seconds
        metric(*sides, uem=Timeline([Segment(0, clock)]))
    return Errors(
        *(float(metric[part]) for part in ("total", "missed detection", "false alarm", "confusion"))
    )


def speaker_spans(result: Result) -> dict[str, Floats]:
    """Each person's speech by `name_key`, with turns that touch or overlap made one."""
    keys = {id: name_key(label) for id, label in result.labels().items()}
    turns = defaultdict(list)
    for start, end, speaker in result.turns():
        if end > start:
            turns[keys[speaker]].append((start, end))
    return {key: merge_spans(np.array(spans)) for key, spans in turns.items()}


def _tracks(result: Result, known: set[str] | None) -> list[Track]:
    return [
        (key if known is None or key in known else OTHER, spans)
        for key, spans in speaker_spans(result).items()
    ]


def _situations(
    reference: list[Track], hypothesis: list[Track], uem: Floats | None, collar: Seconds
) -> dict[Situation, Seconds]:
    """For how long each set of true speakers meets each set of proposed ones."""
    boundaries = np.concatenate([np.zeros(0), *(spans.ravel() for _, spans in reference)])
    collars = merge_spans(boundaries[:, None] + [-collar / 2, collar / 2]) if collar else np.zeros((0, 2))
    scored = np.zeros((0, 2)) if uem is None else merge_spans(uem)
    events = sorted(
        (time, step, layer, label)
        for layer, tracks in enumerate([reference, hypothesis, [("", collars)], [("", scored)]])
        for label, spans in tracks
        for step, times in zip((1, -1), spans.T.tolist(), strict=True)
        for time in times
    )
    layers = truth, proposal, in_collar, in_uem = [Counter[str]() for _ in range(4)]
    seconds: dict[Situation, Seconds] = defaultdict(float)
    clock = 0.0
    for time, step, layer, label in events:
        if time > clock and (truth or proposal) and not in_collar and (in_uem or uem is None):
            seconds[tuple(sorted(truth.elements())), tuple(sorted(proposal.elements()))] += time - clock
        clock = time
        layers[layer][label] += step
        if not layers[layer][label]:
            del layers[layer][label]
    return seconds
