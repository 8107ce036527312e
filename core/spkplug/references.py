"""Turn reference labels into what a labeler learns from."""

import numpy as np

from spkplug.arrays import Floats
from spkplug.observations import Example, Observations
from spkplug.result import Result, name_key
from spkplug.spans import covered


def example_from(observations: Observations, reference: Result, labelled: Floats | None = None) -> Example:
    """Cost each label by the seconds of identification error that it would cause.

    Outside the spans `labelled`, if given, the reference's silence says nothing.
    """
    index = {name_key(name): number for number, name in enumerate(observations.names)}
    candidate = {id: index.get(name_key(name), observations.other) for id, name in reference.labels().items()}
    turns = reference.turns()
    times = np.array([turn[:2] for turn in turns]).reshape(-1, 2)
    who = np.array([candidate[turn[2]] for turn in turns])
    spans = observations.spans
    scored = observations.durations if labelled is None else covered(spans, np.vstack([labelled, times]))
    right = np.stack([covered(spans, times[who == each]) for each in range(observations.non_speech)], axis=1)
    return Example(observations, np.column_stack([scored[:, None] - right, covered(spans, times)]).round(6))
