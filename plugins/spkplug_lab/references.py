"""Turn reference labels into what a labeler learns from."""

import numpy as np

from spkplug import Example, Floats, Observations, Result, name_key
from spkplug.spans import covered, merge_spans


def example_from(observations: Observations, reference: Result, labelled: Floats | None = None) -> Example:
    """Cost each label by the seconds of identification error that it would cause.

    Outside the spans `labelled`, if given, the reference's silence says nothing.
    """
    index = {name_key(name): number for number, name in enumerate(observations.names)}
    people = {id: name_key(name) for id, name in reference.labels().items()}
    turns, spans = reference.turns(), observations.spans
    times = np.array([turn[:2] for turn in turns]).reshape(-1, 2)
    names, who = np.unique([people[turn[2]] for turn in turns], return_inverse=True)
    speech = [merge_spans(times[who == person]) for person in range(len(names))]
    right, spoken = _claims(spans, speech), covered(spans, times)
    scored = observations.durations if labelled is None else covered(spans, np.vstack([labelled, times]))
    gains = np.zeros((len(spans), observations.non_speech))
    for name, seconds in zip(names, right.T, strict=True):
        gains[:, index.get(name, observations.other)] += seconds
    missed = np.minimum(right.sum(axis=1), spoken)
    return Example(observations, np.column_stack([(scored[:, None] - gains).clip(0), missed]).round(6))


def _claims(spans: Floats, speech: list[Floats]) -> Floats:
    """[segments, people]: each person's seconds in a segment, less those that another segment has taken.

    Where two people talk at once, both segments hold both. The one with the clearer owner takes that person.
    """
    seconds = np.column_stack([np.zeros((len(spans), 0)), *(covered(spans, own) for own in speech)])
    if not seconds.size:
        return seconds
    second, first = np.sort(np.pad(seconds, [(0, 0), (1, 0)]), axis=1)[:, -2:].T
    reaches, settled = np.maximum.accumulate(spans[:, 1]), np.zeros(len(spans), bool)
    for segment in np.lexsort((-first, (second - first).round(3))).tolist():
        start, end = spans[segment]
        owner, settled[segment] = seconds[segment].argmax(), True
        for rival in range(np.searchsorted(reaches, start, "right"), np.searchsorted(spans[:, 0], end)):
            shared = np.array([[max(start, spans[rival, 0]), min(end, spans[rival, 1])]])
            if not settled[rival] and shared[0, 1] > shared[0, 0]:
                seconds[rival, owner] -= min(covered(shared, speech[owner])[0], seconds[rival, owner])
    return seconds
