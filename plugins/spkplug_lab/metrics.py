"""The identification error rate (the SEARN paper's equation 5), and the diarization and Jaccard error rates.

The work is linear in the number of turns.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice, product

import attrs
import numpy as np

from spkplug import Floats, Result, Seconds, name_key
from spkplug.spans import merge_spans

OTHER = "_other"  # No name's key holds an underscore.
# pyannote.metrics is quadratic in the segments of one call.
SITUATIONS_A_CALL = 40

# The reference's speakers and the hypothesis's speakers who are active at one moment.
Situation = tuple[tuple[str, ...], tuple[str, ...]]


@attrs.frozen
class Errors:
    """Seconds of reference speech and of each kind of error. They add up over recordings.

    `confusion` compares labels by name, and `mapped_confusion` after the best one-to-one mapping.
    `jaccard` is the sum of the Jaccard errors of the reference's `speakers`, each from 0 to 1.
    """

    speech: Seconds = 0.0
    miss: Seconds = 0.0
    false_alarm: Seconds = 0.0
    confusion: Seconds = 0.0
    mapped_confusion: Seconds = 0.0
    speakers: int = 0
    jaccard: float = 0.0

    def __add__(self, other: "Errors") -> "Errors":
        return Errors(*(a + b for a, b in zip(attrs.astuple(self), attrs.astuple(other), strict=True)))

    @property
    def ier(self) -> float:
        """In percent."""
        return self.rates()["ier"]

    def rates(self) -> dict[str, float]:
        """Percentages. Where the reference has no speech, any error is 100, as in pyannote.metrics."""
        parts = {"miss": self.miss, "false_alarm": self.false_alarm, "confusion": self.confusion}
        parts = {
            "ier": sum(parts.values()),
            **parts,
            "der": self.miss + self.false_alarm + self.mapped_confusion,
        }
        shares = {key: part / self.speech if self.speech else float(part > 0) for key, part in parts.items()}
        shares["jer"] = self.jaccard / self.speakers if self.speakers else shares["der"]
        return {key: 100 * share for key, share in shares.items()}

    def to_json(self) -> dict[str, float]:
        return {key: round(value, 3) for key, value in (self.rates() | {"speech": self.speech}).items()}


def identification_errors(
    reference: Result,
    hypothesis: Result,
    known: Iterable[str] | None = None,
    uem: Floats | None = None,
    collar: Seconds = 0.0,
) -> Errors:
    """Overlap is scored. Given `known`, everyone else is one label on both sides, for the IER alone.

    Only the spans `uem` count, if given, less a `collar` of that total width at each reference boundary.
    """
    situations = _situations(speaker_spans(reference), speaker_spans(hypothesis), uem, collar)
    errors = _errors_by_name(situations if known is None else _pooling_strangers(situations, known))
    matched, jaccard = _best_mapping(situations)
    return attrs.evolve(
        errors,
        mapped_confusion=max(errors.speech - errors.miss - matched, 0.0),
        speakers=len(jaccard),
        jaccard=float(jaccard.sum()),
    )


def _errors_by_name(situations: Mapping[Situation, Seconds]) -> Errors:
    from pyannote.core import Annotation, Segment, Timeline
    from pyannote.metrics.identification import IdentificationErrorRate

    metric, remaining = IdentificationErrorRate(), iter(situations.items())
    # The error does not depend on the order of time, so each situation stands once, at its total length.
    while batch := list(islice(remaining, SITUATIONS_A_CALL)):
        sides, clock = (Annotation(), Annotation()), 0.0
        for situation, seconds in batch:
            for annotation, labels in zip(sides, situation, strict=True):
                for track, label in enumerate(labels):
                    annotation[Segment(clock, clock + seconds), track] = label
            clock += seconds
        metric(*sides, uem=Timeline([Segment(0, clock)]))
    speech, miss, false_alarm, confusion = (
        float(metric[part]) for part in ("total", "missed detection", "false alarm", "confusion")
    )
    return Errors(speech, miss, false_alarm, confusion)


def _best_mapping(situations: Mapping[Situation, Seconds]) -> tuple[Seconds, Floats]:
    """The seconds that the best one-to-one mapping gets right, and each true speaker's Jaccard error."""
    from scipy.optimize import linear_sum_assignment

    talk: tuple[dict[str, Seconds], ...] = defaultdict(float), defaultdict(float)
    for situation, seconds in situations.items():
        for totals, labels in zip(talk, situation, strict=True):
            for label in labels:
                totals[label] += seconds
    rows, columns = ({label: number for number, label in enumerate(sorted(totals))} for totals in talk)
    together = np.zeros((len(rows), len(columns)))
    for situation, seconds in situations.items():
        for true, proposed in product(*situation):
            together[rows[true], columns[proposed]] += seconds
    true_seconds, proposed_seconds = (np.array([totals[key] for key in sorted(totals)]) for totals in talk)
    people, partners = linear_sum_assignment(together, maximize=True)
    shared, jaccard = together[people, partners], np.ones(len(rows))
    jaccard[people] -= shared / (true_seconds[people] + proposed_seconds[partners] - shared)
    return float(shared.sum()), jaccard


def speaker_spans(result: Result) -> dict[str, Floats]:
    """Each person's speech by `name_key`, with turns that touch or overlap made one."""
    keys = {id: name_key(label) for id, label in result.labels().items()}
    turns = defaultdict(list)
    for start, end, speaker in result.turns():
        if end > start:
            turns[keys[speaker]].append((start, end))
    return {key: merge_spans(np.array(spans)) for key, spans in turns.items()}


def _pooling_strangers(
    situations: Mapping[Situation, Seconds], known: Iterable[str]
) -> dict[Situation, Seconds]:
    keys = {name_key(name) for name in known}
    pooled: dict[Situation, Seconds] = defaultdict(float)
    for situation, seconds in situations.items():
        true, proposed = (tuple(sorted(key if key in keys else OTHER for key in side)) for side in situation)
        pooled[true, proposed] += seconds
    return pooled


def _situations(
    reference: Mapping[str, Floats], hypothesis: Mapping[str, Floats], uem: Floats | None, collar: Seconds
) -> dict[Situation, Seconds]:
    """For how long each set of true speakers meets each set of proposed ones."""
    boundaries = np.concatenate([np.zeros(0), *(spans.ravel() for spans in reference.values())])
    collars = merge_spans(boundaries[:, None] + [-collar / 2, collar / 2]) if collar else np.zeros((0, 2))
    scored = np.zeros((0, 2)) if uem is None else merge_spans(uem)
    events = sorted(
        (time, step, layer, label)
        for layer, tracks in enumerate([reference, hypothesis, {"": collars}, {"": scored}])
        for label, spans in tracks.items()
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
